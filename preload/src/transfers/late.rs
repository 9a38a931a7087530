//! Read-backs that outlasted their look. Each keeps what the device may yet touch, until it is seen to have ended.

use std::sync::Mutex;

use super::buffers::BufferId;
use super::ledger;
use crate::driver::Driver;
use crate::process::lock;
use crate::scope::Scope;

/// An API's hold on work of ours.
pub trait Unfinished: Send {
    /// Does not wait. Once the work has ended, this gives back what was made for it, and is not called again.
    fn has_ended(&self, scope: &Scope) -> bool;
}

struct Read {
    work: Box<dyn Unfinished>,
    driver: &'static Driver,
    /// It is pinned. `None` for a memory object, which its driver keeps for as long as a command needs it.
    source: Option<BufferId>,
    _room: Vec<u8>,
}

#[derive(Default)]
pub struct Late(Mutex<Vec<Read>>);

impl Late {
    pub fn keep(&self, scope: &Scope, work: Box<dyn Unfinished>, source: Option<BufferId>, room: Vec<u8>) {
        ledger(scope).pinned.extend(source);
        lock(&self.0).push(Read { work, driver: scope.driver, source, _room: room });
    }

    /// Lets go of those that have ended. Returns whether all have.
    pub fn collect(&self, scope: &Scope) -> bool {
        // The lock is not held over a driver's call, which may run a callback of the program's.
        let mut reads = std::mem::take(&mut *lock(&self.0));
        for read in
            reads.extract_if(.., |read| scope.with_driver(read.driver, |scope| read.work.has_ended(scope)))
        {
            read.source.into_iter().for_each(|buffer| ledger(scope).unpin(buffer));
        }
        let mut all = lock(&self.0);
        all.append(&mut reads);
        all.is_empty()
    }

    /// Never asks about the reads of `buffer` again, since their context may go with it.
    pub fn abandon(&self, buffer: BufferId) {
        lock(&self.0).extract_if(.., |read| read.source == Some(buffer)).for_each(std::mem::forget);
    }
}
