//! Runs the [`Trackers`] on a thread of their own, for a reader that has more events than one core keeps up with.
//!
//! They get every event, in order, so their results are those of a live run. A few batches go round between
//! the two threads, and the reader waits when it is ahead, so memory is bounded.

use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use super::trackers::Trackers;
use crate::model::event::Event;

/// Enough that waking a thread costs little beside a batch's work.
const BATCH_EVENTS: usize = 4096;
const SPARE_BATCHES: usize = 3;

/// If it is dropped, its thread ends by itself.
pub struct TrackerThread {
    batch: Vec<Event>,
    full: Sender<Vec<Event>>,
    emptied: Receiver<Vec<Event>>,
    thread: JoinHandle<Trackers>,
}

impl TrackerThread {
    /// `None` if there is one core, or no thread to be had.
    pub fn start(mut trackers: Trackers) -> Option<Self> {
        thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
        let ((full, batches), (done, emptied)) = (channel::<Vec<Event>>(), channel());
        (0..SPARE_BATCHES).for_each(|_| _ = done.send(Vec::new()));
        let track = move || {
            for mut batch in batches {
                batch.iter().for_each(|event| trackers.event(event));
                batch.drain(..).for_each(Event::discard);
                _ = done.send(batch);
            }
            trackers
        };
        let thread = thread::Builder::new().name("trackers".into()).spawn(track).ok()?;
        Some(Self { batch: Vec::new(), full, emptied, thread })
    }

    /// The event is made in its place, which spares a copy.
    #[inline(always)]
    pub fn push(&mut self, event: impl FnOnce() -> Event) {
        self.batch.extend(std::iter::once_with(event));
        if self.batch.len() == BATCH_EVENTS {
            self.hand_over();
        }
    }

    /// The channels fail only if the thread has panicked, which [`Self::finish`] passes on.
    #[cold]
    fn hand_over(&mut self) {
        _ = self.full.send(std::mem::take(&mut self.batch));
        self.batch = self.emptied.recv().unwrap_or_default();
    }

    /// The trackers, once they have had every event.
    pub fn finish(self) -> Trackers {
        _ = self.full.send(self.batch);
        drop(self.full);
        self.thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    }
}
