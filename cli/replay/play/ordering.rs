//! When a replayed call may return.
//!
//! A thread that waited for another's signal waits for it again, however long that takes. Beyond that, calls return in
//! their recorded order as far as the program lets them. That keeps a runtime's races on their recorded path, but it
//! cannot be insisted on: the thread whose turn it is may need a lock that the waiting one holds.
//!
//! No thread's turn comes before that of one that waits for an earlier moment. So only the first in the queue is woken.

use std::ops::Bound::{self, Excluded, Included};
use std::sync::{Arc, Condvar, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use xpuprof_replay_wire::entry::{CompletionId, StreamId};

use super::delivery::late_writers;
use super::schedule::{EntryIndex, Schedule};
use super::session::{Session, State};
use super::waits::Earlier;
use crate::terminal::message::say;

/// After this long, the user is told what a thread is waiting for.
const LONG: Duration = Duration::from_secs(10);

/// The keys after `from` and before `to`.
fn between(from: EntryIndex, to: EntryIndex) -> (Bound<EntryIndex>, Bound<EntryIndex>) {
    if from < to { (Excluded(from), Excluded(to)) } else { (Included(to), Excluded(to)) }
}

impl State {
    /// What came before `moment` in another stream, and is still to come.
    fn earlier(&self, own: Option<StreamId>, moment: EntryIndex) -> Option<Earlier> {
        let Schedule { streams, returns, callback_ends, unstarted, .. } = &self.schedule;
        let is_other = |&(_, &id): &(_, &StreamId)| Some(id) != own;
        let will_end = |(_, id): (_, &StreamId)| {
            let run = streams.get(id).and_then(|stream| stream.run.as_ref());
            !unstarted.contains(id)
                || run.is_some_and(|run| self.registrations.contains_key(&run.callback.registration))
        };
        if callback_ends.range(between(self.given_up_callbacks, moment)).filter(is_other).any(will_end) {
            return Some(Earlier::Callback);
        }
        let calls = between(self.given_up_calls, moment);
        (self.returning.range(calls).next().is_some() || returns.range(calls).any(|call| is_other(&call)))
            .then_some(Earlier::Call)
    }
}

impl Session {
    /// Wakes the threads that may be able to go on, but for those that wait for a signal.
    pub fn announce(&self, state: &State) {
        state.wait_queue.wake_first();
        self.changed.notify_all();
    }

    pub fn wait<'a>(&self, state: MutexGuard<'a, State>, limit: Duration) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, limit).unwrap_or_else(|poisoned| poisoned.into_inner()).0
    }

    /// Waits until the program has given every signal that the completion depends on, and then for its concurrent writers.
    pub fn await_signals<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        own: Option<StreamId>,
        needs: Option<CompletionId>,
    ) -> MutexGuard<'a, State> {
        let mut since = Some(Instant::now());
        while state.deliveries.awaited_signal(&state.schedule, needs).is_some() {
            state = self.signalled.wait_timeout(state, LONG).unwrap_or_else(PoisonError::into_inner).0;
            if since.take_if(|since| since.elapsed() >= LONG).is_some() && !self.is_debugged() {
                say(format_args!(
                    "a thread of process {} is waiting for another to signal an event, as it did in the recording",
                    self.pid
                ));
            }
        }
        self.await_concurrent_writers(state, own, needs)
    }

    /// To give a thread its own writes early would spoil what it has yet to read. By its next call it has made them.
    /// But they may be a kernel's after all, and the thread be idle, or waiting for this one.
    fn await_concurrent_writers<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        own: Option<StreamId>,
        needs: Option<CompletionId>,
    ) -> MutexGuard<'a, State> {
        let (since, mut has_waited) = (Instant::now(), false);
        while let late @ [_, ..] = &late_writers(&state.schedule, own, needs)[..] {
            let Some(left) = state.timeouts.concurrent_writer.left(since) else {
                state.timeouts.concurrent_writer.shrink();
                for id in late {
                    state.schedule.streams.entry(*id).and_modify(|stream| stream.is_idle = true);
                }
                return state;
            };
            (state, has_waited) = (self.wait(state, left), true);
        }
        if has_waited {
            state.timeouts.concurrent_writer.grow();
        }
        state
    }

    /// Waits, for a while, for all that came before `moment`.
    pub fn await_turn<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        own: Option<StreamId>,
        moment: EntryIndex,
    ) -> MutexGuard<'a, State> {
        if state.earlier(own, moment).is_none() {
            return state;
        }
        state.wait_queue.arrivals += 1;
        let (place, wakeup) = ((moment, state.wait_queue.arrivals), Arc::new(Condvar::new()));
        state.wait_queue.waiting.insert(place, wakeup.clone());
        // What is being waited for, and since when.
        let (mut waiting, mut progress) = (None, state.progress);
        loop {
            let earlier = state.earlier(own, moment);
            if let Some((came, _)) = waiting.take_if(|(what, _)| Some(*what) != earlier) {
                state.timeouts.of(came).grow();
            }
            let Some(earlier) = earlier else {
                state.wait_queue.waiting.remove(&place);
                state.wait_queue.wake_first();
                return state;
            };
            if state.wait_queue.waiting.keys().next() != Some(&place) {
                (state, waiting) = (wakeup.wait(state).unwrap_or_else(PoisonError::into_inner), None);
                continue;
            }
            let (_, since) = waiting.get_or_insert_with(|| (earlier, Instant::now()));
            if std::mem::replace(&mut progress, state.progress) != state.progress && earlier == Earlier::Call
            {
                *since = Instant::now();
            }
            if let Some(left) = state.timeouts.of(earlier).left(*since) {
                state = wakeup.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
                continue;
            }
            state.timeouts.of(earlier).shrink();
            waiting = None;
            match earlier {
                Earlier::Call => state.given_up_calls = moment,
                Earlier::Callback => state.given_up_callbacks = moment,
            }
        }
    }
}
