//! Readbacks that timed out. Each keeps the memory that the device may yet touch, until it is seen to have ended.

use std::sync::Mutex;

use super::buffers::BufferId;
use super::ledger;
use crate::intercept::driver::Driver;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// An API's hold on work of ours.
pub trait Unfinished: Send {
    /// Does not wait. Once the work has ended, this gives back what was made for it, and is not called again.
    fn has_ended(&self, scope: &CallScope) -> bool;
}

struct Read {
    work: Box<dyn Unfinished>,
    driver: &'static Driver,
    /// It is pinned. `None` for a memory object, which its driver keeps for as long as a command needs it.
    source: Option<BufferId>,
    _room: Vec<u8>,
}

#[derive(Default)]
pub struct LateReads(Mutex<Reads>);

#[derive(Default)]
struct Reads {
    waiting: Vec<Read>,
    /// How many more a thread has taken out to ask about.
    taken: usize,
    abandoned: Vec<BufferId>,
}

impl Reads {
    fn forget_abandoned(&mut self) {
        let is_abandoned =
            |read: &mut Read| read.source.is_some_and(|buffer| self.abandoned.contains(&buffer));
        self.waiting.extract_if(.., is_abandoned).for_each(std::mem::forget);
    }
}

impl LateReads {
    pub fn keep(
        &self,
        scope: &CallScope,
        work: Box<dyn Unfinished>,
        source: Option<BufferId>,
        room: Vec<u8>,
    ) {
        ledger(scope).pinned.extend(source);
        lock(&self.0).waiting.push(Read { work, driver: scope.driver, source, _room: room });
    }

    /// Lets go of those that have ended. Returns whether all have.
    pub fn collect(&self, scope: &CallScope) -> bool {
        // The lock is not held over a driver's call, which may run a callback of the program's.
        let mut all = lock(&self.0);
        let mut reads = std::mem::take(&mut all.waiting);
        let count = reads.len();
        all.taken += count;
        drop(all);
        for read in
            reads.extract_if(.., |read| scope.with_driver(read.driver, |scope| read.work.has_ended(scope)))
        {
            read.source.into_iter().for_each(|buffer| ledger(scope).unpin(buffer));
        }
        let mut all = lock(&self.0);
        all.waiting.append(&mut reads);
        all.taken -= count;
        all.forget_abandoned();
        all.waiting.is_empty() && all.taken == 0
    }

    /// Never asks about the reads of `buffer` again, since their context may go with it.
    pub fn abandon(&self, buffer: BufferId) {
        let mut all = lock(&self.0);
        all.abandoned.push(buffer);
        all.forget_abandoned();
    }
}
