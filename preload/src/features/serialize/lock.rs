//! `--serialize lock`: threads enter the driver one at a time, in the order in which they came.
//!
//! The thread whose turn it is may be waiting, inside the driver, for one that is in line. So a turn lasts only
//! so long while others wait, and then passes on as if the call had returned.

use std::cell::Cell;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use xpuprof_api::Class;
use xpuprof_wire::Settings;

use crate::intercept::layer::{Call, CallLayer};
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;
use crate::sys::syscall::uncancelled;

const TIMEOUT: Duration = Duration::from_secs(2);
const BUILD_TIMEOUT: Duration = Duration::from_secs(60);

thread_local! {
    /// The thread has a turn, so this call is from a callback that runs inside another.
    static IN_TURN: Cell<bool> = const { Cell::new(false) };
}

pub struct Lock;

impl CallLayer for Lock {
    fn is_on(&self, settings: &Settings) -> bool {
        settings.layers.lock
    }

    unsafe fn around(&self, call: &mut Call) -> u64 {
        let (arguments, roles) = (call.arguments, call.arguments.roles());
        let waits = roles.class == Class::Sync || roles.blocking.is_some_and(|at| arguments.count(at) != 0);
        let mut turn = if waits { None } else { call.before(|scope, _| take_turn(scope, roles.class)) };
        // SAFETY: the caller's promise.
        let output = unsafe { call.proceed() };
        if turn.is_some() && !call.after(|_, _| turn = None) {
            std::mem::forget(turn);
        }
        output
    }
}

/// Waits for the thread's turn, if threads take turns. The library's own calls of the driver need one too.
pub fn take_turn(scope: &CallScope, class: Class) -> Option<Turn<'static>> {
    scope.process().settings.layers.lock.then(|| scope.process().features().turns.take(scope, class))?
}

#[derive(Default)]
pub struct Turns {
    line: Mutex<Line>,
    moved: Condvar,
}

#[derive(Default)]
struct Line {
    issued: u64,
    serving: u64,
    /// When the turn that is being served runs out; `None` until its thread has woken.
    deadline: Option<Instant>,
}

/// It ends when it is dropped.
pub struct Turn<'a> {
    turns: &'a Turns,
    ticket: u64,
}

impl Turns {
    /// Waits for a turn for a call of this class. `None` if the thread has one.
    fn take(&self, scope: &CallScope, class: Class) -> Option<Turn<'_>> {
        if IN_TURN.replace(true) {
            return None;
        }
        let mut line = lock(&self.line);
        let (ticket, mut ran_out) = (line.issued, false);
        line.issued += 1;
        while line.serving != ticket {
            let left = line.deadline.map_or(TIMEOUT, |at| at.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                self.advance(&mut line);
                ran_out = true;
            } else {
                line = uncancelled(|| self.moved.wait_timeout(line, left))
                    .unwrap_or_else(PoisonError::into_inner)
                    .0;
            }
        }
        line.deadline = Some(Instant::now() + if class == Class::Build { BUILD_TIMEOUT } else { TIMEOUT });
        drop(line);
        if ran_out {
            scope.writer.notice(
                "--serialize let a second thread into the driver: the first had been in one call for over 2 s.",
            );
        }
        Some(Turn { turns: self, ticket })
    }

    fn advance(&self, line: &mut Line) {
        (line.serving, line.deadline) = (line.serving + 1, None);
        if line.serving != line.issued {
            self.moved.notify_all();
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        IN_TURN.set(false);
        let mut line = lock(&self.turns.line);
        if line.serving == self.ticket {
            self.turns.advance(&mut line);
        }
    }
}
