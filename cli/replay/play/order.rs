//! When a thread may go on.
//!
//! A thread that waited for another's signal waits for it again, however long that takes. Beyond that, calls return in
//! their recorded order as far as the program lets them. That keeps a runtime's races on their recorded path, but it
//! cannot be insisted on: the thread whose turn it is may need a lock that the waiting one holds.

use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use xpuprof_tape::entry::{CompletionId, StreamId};

use super::delivery::lacks_bystander;
use super::script::Moment;
use super::session::{Session, State};
use crate::message::say;

/// The most and the least that a thread waits for its turn. Each wait in vain halves it, and each other doubles it.
pub const PATIENCE: Duration = Duration::from_millis(50);
const LEAST_PATIENCE: Duration = Duration::from_micros(100);
/// For a callback that had returned by then. The program may well count on that.
pub const CALLBACK_PATIENCE: Duration = Duration::from_secs(2);
/// For the next call of a thread whose own writes may be among a wait's data. It halves and doubles as the first does.
pub const BYSTANDER_PATIENCE: Duration = Duration::from_secs(1);
/// After this long, the user is told what a thread is waiting for.
const LONG: Duration = Duration::from_secs(10);

impl State {
    /// Whether something that came before `moment` in another stream is still to come; and whether that is a callback.
    fn is_ahead(&self, own: Option<StreamId>, moment: Moment) -> Option<bool> {
        let is_earlier = |other: Moment| self.excused < other && other < moment;
        let mut behind = self.returning.iter().any(|&other| is_earlier(other)).then_some(false);
        let streams = self.script.streams.iter().take_while(|(_, stream)| stream.born < moment);
        for (_, stream) in streams.filter(|&(&id, _)| Some(id) != own) {
            if let Some(run) =
                stream.run.as_ref().filter(|run| self.excused_callbacks < run.ended && run.ended < moment)
                && (run.has_started || self.registrations.contains_key(&run.callback.registration))
            {
                return Some(true);
            }
            let next = stream.cues.get(stream.cues.partition_point(|cue| cue.left <= self.excused));
            if next.is_some_and(|cue| is_earlier(cue.left)) {
                behind = Some(false);
            }
        }
        behind
    }
}

impl Session {
    pub fn wait<'a>(&self, state: MutexGuard<'a, State>, limit: Duration) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, limit).unwrap_or_else(|poisoned| poisoned.into_inner()).0
    }

    /// Waits until the program has given every signal that the completion depends on, and then for its bystanders.
    pub fn await_signals<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        needs: Option<CompletionId>,
    ) -> MutexGuard<'a, State> {
        let mut since = Some(Instant::now());
        while state.deliveries.awaited_signal(&state.script, needs).is_some() {
            state = self.wait(state, LONG);
            if since.take_if(|since| since.elapsed() >= LONG).is_some() && !self.is_debugged() {
                say(format_args!(
                    "a thread of process {} is waiting for another to signal an event, as it did in the recording",
                    self.pid
                ));
            }
        }
        self.await_bystanders(state, needs)
    }

    /// To give a thread its own writes early would spoil what it has yet to read. By its next call it has made them.
    /// But they may be a kernel's after all, and the thread be waiting for this one.
    fn await_bystanders<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        needs: Option<CompletionId>,
    ) -> MutexGuard<'a, State> {
        let (since, patience, mut has_waited) = (Instant::now(), state.bystander_patience, false);
        while lacks_bystander(&state.script, needs) {
            let Some(left) = patience.checked_sub(since.elapsed()) else {
                state.bystander_patience = (patience / 2).max(LEAST_PATIENCE);
                return state;
            };
            (state, has_waited) = (self.wait(state, left), true);
        }
        if has_waited {
            state.bystander_patience = (state.bystander_patience * 2).min(BYSTANDER_PATIENCE);
        }
        state
    }

    /// Waits, for a while, for all that came before `moment`.
    pub fn await_turn<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        own: Option<StreamId>,
        moment: Moment,
    ) -> MutexGuard<'a, State> {
        let (mut since, mut progress, mut has_waited) = (Instant::now(), state.progress, false);
        while let Some(is_callback) = state.is_ahead(own, moment) {
            if std::mem::replace(&mut progress, state.progress) != state.progress && !is_callback {
                since = Instant::now();
            }
            let patience = if is_callback { state.callback_patience } else { state.patience };
            match patience.checked_sub(since.elapsed()) {
                Some(left) => (state, has_waited) = (self.wait(state, left), true),
                None if is_callback => {
                    (state.excused_callbacks, state.callback_patience) =
                        (moment, (patience / 2).max(PATIENCE))
                }
                None => {
                    (state.excused, state.patience, has_waited) =
                        (moment, (patience / 2).max(LEAST_PATIENCE), false)
                }
            }
        }
        if has_waited {
            state.patience = (state.patience * 2).min(PATIENCE);
        }
        state
    }
}
