//! `--serialize lock`: threads enter the driver one at a time, in the order in which they came.
//!
//! The thread whose turn it is may be waiting, inside the driver, for one that is in line. So a turn lasts only
//! so long while others wait, and then passes on as if the call had returned.

use std::cell::Cell;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use xpuprof_api::Class;

use crate::link::uncancelled;
use crate::process::lock;
use crate::scope::Scope;

const PATIENCE: Duration = Duration::from_secs(2);
const PATIENCE_WITH_BUILDS: Duration = Duration::from_secs(60);

thread_local! {
    /// The thread has a turn, so this call is from a callback that runs inside another.
    static IN_TURN: Cell<bool> = const { Cell::new(false) };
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
    pub fn take(&self, scope: &Scope, class: Class) -> Option<Turn<'_>> {
        if IN_TURN.replace(true) {
            return None;
        }
        let mut line = lock(&self.line);
        let (ticket, mut ran_out) = (line.issued, false);
        line.issued += 1;
        while line.serving != ticket {
            let left = line.deadline.map_or(PATIENCE, |at| at.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                self.advance(&mut line);
                ran_out = true;
            } else {
                line = uncancelled(|| self.moved.wait_timeout(line, left))
                    .unwrap_or_else(PoisonError::into_inner)
                    .0;
            }
        }
        line.deadline =
            Some(Instant::now() + if class == Class::Build { PATIENCE_WITH_BUILDS } else { PATIENCE });
        drop(line);
        if ran_out {
            scope.outlet.notice(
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
