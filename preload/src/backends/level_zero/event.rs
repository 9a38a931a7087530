//! Tracks the program's events: which command's timestamps each holds, and which commands have ended once it is
//! signalled.
//!
//! A command *claims* an event until its timestamps have been read. Anything that would overwrite them, on the host
//! or on a device, first ends the claim.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::candidacy::Candidacy;
use super::completion;
use super::completion::Submitted;
use super::entry_points::*;
use super::event_kind::Kind;
use super::event_pool::PooledEvent;
use super::queue::Mark;
use super::{Handle, proxy, sync};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

#[derive(Default)]
pub struct Event {
    /// A device has been told to signal it, and no poll has seen that since. Relaxed: the program orders a
    /// submission before the poll that looks for it.
    pub awaited: AtomicBool,
    pub state: Mutex<EventState>,
    pub candidacy: Candidacy,
    /// The event of ours that has the timestamps of the command that this one stands for.
    pub substitute: Mutex<Option<Arc<PooledEvent>>>,
}

#[derive(Clone, Copy, Default)]
pub struct EventState {
    pub handle: Handle,
    /// `None` once it is destroyed.
    pub kind: Option<Kind>,
    /// Rises whenever the handle comes to stand for other timestamps than a recorded command's.
    pub life: u64,
    /// Its life when it was made.
    pub born: u64,
    /// It may be signalled already, so that its being signalled says nothing of a new command.
    pub spent: bool,
    /// Where the command that claims it is, and its id.
    pub claim: Option<(Mark, u64)>,
    /// What has ended once it is signalled.
    pub covers: Option<Mark>,
    /// The capture into a graph in which it was last signalled.
    pub capture: u64,
}

impl Event {
    #[inline]
    pub fn find(scope: &CallScope, handle: Handle) -> Option<&'static Self> {
        if handle == Handle::NULL { None } else { scope.process().level_zero().events.get(handle) }
    }

    #[inline]
    pub fn now(&self) -> EventState {
        *lock(&self.state)
    }

    pub fn define(scope: &CallScope, handle: Handle, kind: Kind) -> &'static Self {
        let event = scope.process().level_zero().events.entry(handle);
        let mut state = lock(&event.state);
        if kind.borrows_stamps() {
            scope.process().level_zero().borrowers.fetch_add(1, Relaxed);
        }
        let life = state.life + 1;
        *state = EventState { handle, kind: Some(kind), life, born: life, ..EventState::default() };
        event
    }

    /// Notes that an immediate list is to signal it.
    #[inline]
    pub fn note_append(&self, covers: Option<Mark>, claim: Option<(Mark, u64)>) {
        let mut state = lock(&self.state);
        let Some(kind) = state.kind else { return };
        (state.covers, state.claim) = (covers.filter(|_| !state.spent), claim);
        state.life += u64::from(kind.counter_based);
        state.spent = !kind.counter_based;
        self.awaited.store(true, Relaxed);
    }

    /// Notes where the timestamps are of the command that it has just been bound to: in `substitute`, or in itself.
    pub fn lend(&self, substitute: Option<Arc<PooledEvent>>) {
        let earlier = std::mem::replace(&mut *lock(&self.substitute), substitute);
        drop(earlier);
    }

    /// Notes that a run of a regular list or of a graph is to signal it.
    pub fn note_run(&self) {
        let mut state = lock(&self.state);
        (state.covers, state.spent) = (None, state.kind.is_some_and(|kind| !kind.counter_based));
        self.awaited.store(true, Relaxed);
    }

    /// Ends the claim on it. Returns the command if that has not ended; it is then the caller's to finish.
    #[inline]
    pub fn release(&self, scope: &CallScope) -> Option<Submitted> {
        let (mark, id) = lock(&self.state).claim?;
        let command =
            mark.withdraw(|command| command.id == id && !completion::try_finish(scope, command, None));
        // One that did end is still in the queue, with nothing left to read.
        lock(&self.state).claim = None;
        command.into_iter().next()
    }

    /// Before its timestamps are lost, as when the host wipes or signals it.
    #[inline]
    pub fn settle(&self, scope: &CallScope) {
        if let Some(mut command) = self.release(scope) {
            completion::finish_now(scope, &mut command);
        }
    }

    fn forget(&self, scope: &CallScope) {
        self.settle(scope);
        proxy::forget(scope, self);
        let mut state = lock(&self.state);
        let EventState { kind, handle, .. } = *state;
        *state = EventState { life: state.life + 1, ..EventState::default() };
        drop(state);
        if kind.is_some_and(Kind::borrows_stamps) {
            scope.process().level_zero().borrowers.fetch_sub(1, Relaxed);
            self.lend(None);
            sync::tidy_if_exiting(scope);
        }
        // A list that has named it sees by its life that it is gone, whichever handle it comes to serve.
        self.awaited.store(false, Relaxed);
        scope.process().level_zero().events.remove(handle);
    }
}

/// Resets or signals an event from the host, which leaves it `spent` or not.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
#[inline(always)]
unsafe fn overwrite<R: EntryPoint<Output = i32>>(
    scope: &CallScope,
    args: R,
    handle: Handle,
    spent: bool,
) -> i32 {
    if let Some(event) = Event::find(scope, handle) {
        let mut state = lock(&event.state);
        // The driver refuses this for a counter-based event.
        if state.kind.is_some_and(|kind| !kind.counter_based) {
            (state.spent, state.covers) = (spent, None);
            let is_claimed = state.claim.is_some();
            drop(state);
            if is_claimed {
                scope.guarded(|| event.settle(scope));
            }
            match spent {
                true => event.candidacy.note_signal(),
                false => event.candidacy.note_reset(event.awaited.load(Relaxed)),
            }
        }
    }
    // SAFETY: the caller's promise.
    unsafe { scope.call(args) }
}

impl zeEventHostReset {
    #[inline]
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { overwrite(scope, self, self.hEvent, false) }
    }
}

impl zeEventHostSignal {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { overwrite(scope, self, self.hEvent, true) }
    }
}

impl zeEventDestroy {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // Before the call, after which another thread may be given the same handle.
        if let Some(event) = Event::find(scope, self.hEvent) {
            scope.guarded(|| event.forget(scope));
        }
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}
