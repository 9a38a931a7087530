//! Whether an event may yet get a [proxy](super::proxy), or give up the one that it has.
//!
//! Either is safe only while nothing that the driver already has depends on what later happens to the event.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, MutexGuard};

use super::Handle;
use super::abi::EventDesc;
use crate::sys::sync::lock;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It stays as it is, with a proxy or without.
    Closed,
    /// It has no proxy, and may get one.
    Open,
    /// It has a proxy that is reset, and that no unfinished command names.
    Idle,
    /// It has a proxy that was idle, and has since been given one signal. That may be on its way.
    Due,
}

#[derive(Default)]
pub struct Origin {
    pub pool: Handle,
    /// The event's index and scopes in that pool.
    pub place: [u32; 3],
    /// A proxy that it has given up, or null. An in-order list that signalled it may still be waiting for it.
    pub retired: Handle,
}

#[derive(Default)]
pub struct Candidacy {
    /// It is stored under the lock, with `Release`, once any proxy is in place or gone. So a thread that finds a stage
    /// is redirected to suit it.
    stage: AtomicU8,
    /// It is held while a proxy is made or retired.
    origin: Mutex<Origin>,
}

impl Candidacy {
    /// For an event that has just been made.
    pub fn open(&self, pool: Handle, desc: EventDesc) {
        let mut origin = self.hold();
        *origin = Origin { pool, place: [desc.index, desc.signal, desc.wait], retired: Handle::NULL };
        self.enter(&origin, Stage::Open);
    }

    #[inline]
    pub fn stage(&self) -> Stage {
        [Stage::Closed, Stage::Open, Stage::Idle, Stage::Due][usize::from(self.stage.load(Acquire) % 4)]
    }

    pub fn hold(&self) -> MutexGuard<'_, Origin> {
        lock(&self.origin)
    }

    pub fn enter(&self, _held: &MutexGuard<Origin>, stage: Stage) {
        self.stage.store(stage as u8, Release);
    }

    /// Comes before the call that signals the event, and after any change to its state. Another thread's decision is then
    /// either carried out, or will see the change.
    #[inline]
    pub fn note_signal(&self) {
        self.step(Stage::Due, Stage::Closed);
    }

    /// The same, for a reset by the host. A signal that `may_be_in_flight` would still come after it.
    #[inline]
    pub fn note_reset(&self, may_be_in_flight: bool) {
        self.step(Stage::Idle, if may_be_in_flight { Stage::Closed } else { Stage::Idle });
    }

    #[inline]
    fn step(&self, from_idle: Stage, from_due: Stage) {
        if self.stage() != Stage::Closed {
            let origin = self.hold();
            match self.stage() {
                Stage::Idle => self.enter(&origin, from_idle),
                Stage::Due => self.enter(&origin, from_due),
                Stage::Closed | Stage::Open => {}
            }
        }
    }

    /// Before the event is used in a way that could not be redirected later.
    #[inline]
    pub fn close(&self) {
        if self.stage() != Stage::Closed {
            self.enter(&self.hold(), Stage::Closed);
        }
    }
}
