//! The queue in which replayed threads wait for their turns, and the limits on those waits.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar};
use std::time::{Duration, Instant};

use super::schedule::EntryIndex;

/// How long a thread waits for something that may never come. A timeout halves it, and a success doubles it.
pub struct AdaptiveTimeout {
    now: Duration,
    least: Duration,
    most: Duration,
}

impl AdaptiveTimeout {
    fn between(least: Duration, most: Duration) -> Self {
        Self { now: most, least, most }
    }

    pub fn left(&self, since: Instant) -> Option<Duration> {
        self.now.checked_sub(since.elapsed())
    }

    pub fn shrink(&mut self) {
        self.now = (self.now / 2).max(self.least);
    }

    pub fn grow(&mut self) {
        self.now = (self.now * 2).min(self.most);
    }
}

pub struct Timeouts {
    turn: AdaptiveTimeout,
    /// For a callback that had returned by then. The program may well count on that.
    callback: AdaptiveTimeout,
    /// For the next call of a thread whose own writes may be among a wait's data.
    pub concurrent_writer: AdaptiveTimeout,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            turn: AdaptiveTimeout::between(Duration::from_micros(100), Duration::from_millis(50)),
            callback: AdaptiveTimeout::between(Duration::from_millis(50), Duration::from_secs(2)),
            concurrent_writer: AdaptiveTimeout::between(Duration::from_micros(100), Duration::from_secs(1)),
        }
    }
}

/// What a thread is waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Earlier {
    Call,
    Callback,
}

impl Timeouts {
    pub fn of(&mut self, earlier: Earlier) -> &mut AdaptiveTimeout {
        match earlier {
            Earlier::Call => &mut self.turn,
            Earlier::Callback => &mut self.callback,
        }
    }
}

/// The threads that wait for their turns, by their entries and then by their arrival.
#[derive(Default)]
pub struct WaitQueue {
    pub waiting: BTreeMap<(EntryIndex, u64), Arc<Condvar>>,
    pub arrivals: u64,
}

impl WaitQueue {
    pub fn wake_first(&self) {
        self.waiting.values().take(1).for_each(|first| first.notify_one());
    }
}
