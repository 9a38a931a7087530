//! Runs the [`RuleEngine`] on a thread of its own, for a reader that has more events than one core keeps up with. The
//! rules are about half of the work, and need nothing of the aggregator but its events.
//!
//! The engine gets every event, in order, so its findings are those of a live run. A few batches go round between
//! the two threads, and the reader waits when it is ahead, so memory is bounded.

use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use crate::analysis::findings::RuleEngine;
use crate::model::event::{Call, Event, Work};

/// Enough that waking a thread costs little beside a batch's work.
const BATCH_EVENTS: usize = 4096;
const SPARE_BATCHES: usize = 3;

#[derive(Clone, Copy)]
enum Kind {
    Call,
    Work,
    Other,
}

/// Each kind of event has a list of its own, so that none takes the room of the largest.
#[derive(Default)]
struct Batch {
    order: Vec<Kind>,
    calls: Vec<Call>,
    work: Vec<Work>,
    others: Vec<Event>,
}

impl Batch {
    fn empty_into(&mut self, engine: &mut RuleEngine) {
        let (mut calls, mut work, mut others) = (self.calls.iter(), self.work.iter(), self.others.iter());
        for kind in self.order.drain(..) {
            match kind {
                Kind::Call => calls.next().into_iter().for_each(|call| engine.call(call)),
                Kind::Work => work.next().into_iter().for_each(|work| engine.work(work)),
                Kind::Other => others.next().into_iter().for_each(|event| engine.other(event)),
            }
        }
        self.calls.clear();
        self.work.clear();
        self.others.clear();
    }
}

/// If it is dropped, its thread ends by itself.
pub struct EngineThread {
    batch: Batch,
    full: Sender<Batch>,
    emptied: Receiver<Batch>,
    thread: JoinHandle<RuleEngine>,
}

impl EngineThread {
    /// `None` if there is one core, or no thread to be had.
    pub fn start() -> Option<Self> {
        thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
        let ((full, batches), (done, emptied)) = (channel::<Batch>(), channel());
        (0..SPARE_BATCHES).for_each(|_| _ = done.send(Batch::default()));
        let find = move || {
            let mut engine = RuleEngine::default();
            for mut batch in batches {
                batch.empty_into(&mut engine);
                _ = done.send(batch);
            }
            engine
        };
        let thread = thread::Builder::new().name("findings".into()).spawn(find).ok()?;
        Some(Self { batch: Batch::default(), full, emptied, thread })
    }

    #[inline(always)]
    pub fn call(&mut self, call: &Call) {
        self.batch.calls.extend_from_slice(std::slice::from_ref(call));
        self.count(Kind::Call);
    }

    #[inline(always)]
    pub fn work(&mut self, work: &Work) {
        // Unlike `push`, this copies it only once.
        self.batch.work.extend_from_slice(std::slice::from_ref(work));
        self.count(Kind::Work);
    }

    pub fn other(&mut self, event: &Event) {
        self.batch.others.push(event.clone());
        self.count(Kind::Other);
    }

    #[inline(always)]
    fn count(&mut self, kind: Kind) {
        self.batch.order.push(kind);
        if self.batch.order.len() == BATCH_EVENTS {
            self.hand_over();
        }
    }

    /// The channels fail only if the thread has panicked, which [`Self::finish`] passes on.
    #[cold]
    fn hand_over(&mut self) {
        _ = self.full.send(std::mem::take(&mut self.batch));
        self.batch = self.emptied.recv().unwrap_or_default();
    }

    /// The engine, once it has had every event.
    pub fn finish(self) -> RuleEngine {
        _ = self.full.send(self.batch);
        drop(self.full);
        self.thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    }
}
