//! When a thread may go on.
//!
//! A thread that waited for another's signal waits for it again, however long that takes. Beyond that, calls return in
//! their recorded order as far as the program lets them. That keeps a runtime's races on their recorded path, but it
//! cannot be insisted on: the thread whose turn it is may need a lock that the waiting one holds.

use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use xpuprof_tape::entry::{CompletionId, StreamId};

use super::delivery::late_bystanders;
use super::script::Moment;
use super::session::{Session, State};
use crate::message::say;

/// After this long, the user is told what a thread is waiting for.
const LONG: Duration = Duration::from_secs(10);

/// How long a thread waits for something that may never come. Each wait in vain halves it, and each other doubles it.
struct Patience {
    now: Duration,
    least: Duration,
    most: Duration,
}

impl Patience {
    fn between(least: Duration, most: Duration) -> Self {
        Self { now: most, least, most }
    }

    fn left(&self, since: Instant) -> Option<Duration> {
        self.now.checked_sub(since.elapsed())
    }

    fn shrink(&mut self) {
        self.now = (self.now / 2).max(self.least);
    }

    fn grow(&mut self) {
        self.now = (self.now * 2).min(self.most);
    }
}

pub struct Patiences {
    turn: Patience,
    /// For a callback that had returned by then. The program may well count on that.
    callback: Patience,
    /// For the next call of a thread whose own writes may be among a wait's data.
    bystander: Patience,
}

impl Default for Patiences {
    fn default() -> Self {
        Self {
            turn: Patience::between(Duration::from_micros(100), Duration::from_millis(50)),
            callback: Patience::between(Duration::from_millis(50), Duration::from_secs(2)),
            bystander: Patience::between(Duration::from_micros(100), Duration::from_secs(1)),
        }
    }
}

impl Patiences {
    fn of(&mut self, earlier: Earlier) -> &mut Patience {
        match earlier {
            Earlier::Call => &mut self.turn,
            Earlier::Callback => &mut self.callback,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Earlier {
    Call,
    Callback,
}

impl State {
    /// What came before `moment` in another stream, and is still to come.
    fn earlier(&self, own: Option<StreamId>, moment: Moment) -> Option<Earlier> {
        let is_earlier = |other: Moment| self.excused < other && other < moment;
        let mut behind = self.returning.iter().any(|&other| is_earlier(other)).then_some(Earlier::Call);
        let streams = self.script.streams.iter().take_while(|(_, stream)| stream.born < moment);
        for (_, stream) in streams.filter(|&(&id, _)| Some(id) != own) {
            if let Some(run) =
                stream.run.as_ref().filter(|run| self.excused_callbacks < run.ended && run.ended < moment)
                && (run.has_started || self.registrations.contains_key(&run.callback.registration))
            {
                return Some(Earlier::Callback);
            }
            let next = stream.cues.get(stream.cues.partition_point(|cue| cue.left <= self.excused));
            if next.is_some_and(|cue| is_earlier(cue.left)) {
                behind = Some(Earlier::Call);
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
        own: Option<StreamId>,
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
        self.await_bystanders(state, own, needs)
    }

    /// To give a thread its own writes early would spoil what it has yet to read. By its next call it has made them.
    /// But they may be a kernel's after all, and the thread be idle, or waiting for this one.
    fn await_bystanders<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        own: Option<StreamId>,
        needs: Option<CompletionId>,
    ) -> MutexGuard<'a, State> {
        let (since, mut has_waited) = (Instant::now(), false);
        while let late @ [_, ..] = &late_bystanders(&state.script, own, needs)[..] {
            let Some(left) = state.patiences.bystander.left(since) else {
                state.patiences.bystander.shrink();
                for id in late {
                    state.script.streams.entry(*id).and_modify(|stream| stream.is_idle = true);
                }
                return state;
            };
            (state, has_waited) = (self.wait(state, left), true);
        }
        if has_waited {
            state.patiences.bystander.grow();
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
        // What is being waited for, and since when.
        let (mut waiting, mut progress) = (None, state.progress);
        loop {
            let earlier = state.earlier(own, moment);
            if let Some((came, _)) = waiting.take_if(|(what, _)| Some(*what) != earlier) {
                state.patiences.of(came).grow();
            }
            let Some(earlier) = earlier else { return state };
            let (_, since) = waiting.get_or_insert_with(|| (earlier, Instant::now()));
            if std::mem::replace(&mut progress, state.progress) != state.progress && earlier == Earlier::Call
            {
                *since = Instant::now();
            }
            if let Some(left) = state.patiences.of(earlier).left(*since) {
                state = self.wait(state, left);
                continue;
            }
            state.patiences.of(earlier).shrink();
            waiting = None;
            match earlier {
                Earlier::Call => state.excused = moment,
                Earlier::Callback => state.excused_callbacks = moment,
            }
        }
    }
}
