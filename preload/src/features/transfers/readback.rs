//! Reads a device's bytes back and compares them, at the point in the queue where a copy is about to go.
//!
//! Every wait has a limit, since the queue may be held up by something that the program has yet to do. A copy that
//! could not be read back is not a finding, and the user is told that there were some.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use xpuprof_api::Handle;
use xxhash_rust::xxh3::xxh3_64;

use super::candidate::{Bytes, Candidate};
use super::late::{LateReads, Unfinished};
use super::ledger;
use super::step::{MemoryRef, Step};
use crate::features::serialize::block::wait_limit;
use crate::intercept::scope::CallScope;
use crate::sys::probe::Probe;
use crate::sys::sync::lock;

/// Data that differs mostly does so at once, so the first piece is small.
const FIRST_PIECE: usize = 4 << 10;
const PIECE: usize = 4 << 20;

pub enum Fetched {
    Done,
    Refused,
    /// The device may yet read the source, and write where it was told to.
    Pending(Box<dyn Unfinished>),
}

/// An API's way to the bytes, for one call.
pub trait Reader {
    /// Waits until a command with these `waits` could start on the call's queue. Returns whether it could.
    fn settle(&mut self, scope: &CallScope, waits: &[Handle], limit: Duration) -> bool;

    /// `device` is null for the queue's.
    fn fetch(
        &mut self,
        scope: &CallScope,
        from: MemoryRef,
        device: Handle,
        into: &mut [u8],
        limit: Duration,
    ) -> Fetched;

    /// Gives back what it has made.
    fn close(&mut self, _scope: &CallScope) {}

    /// Whether the thread may be holding up the work that it would wait for.
    fn is_in_callback(&self) -> bool {
        false
    }
}

/// Its flags are `Relaxed`: each stands alone, and a thread that misses one only waits or tells once more.
#[derive(Default)]
pub struct Readbacks {
    /// Where pieces land, kept so that its pages need not be faulted in again.
    spare: Mutex<[Vec<u8>; 2]>,
    /// A long wait has run out, so the program may be holding its queues up in a way that we do not see.
    has_timed_out: AtomicBool,
    has_told: AtomicBool,
    pub late: LateReads,
}

/// How far the readbacks of one call have come.
pub struct CallReadback {
    pub reader: Box<dyn Reader>,
    /// The events that its steps so far wait for, and that have not been seen to happen.
    waits: Vec<Handle>,
    is_settled: bool,
    /// A readback has failed, or could only come too early. No more are made.
    is_over: bool,
}

impl CallReadback {
    pub fn new(reader: Box<dyn Reader>) -> Self {
        Self { reader, waits: Vec::new(), is_settled: false, is_over: false }
    }

    pub fn reach(&mut self, step: &Step) {
        self.waits.extend(&step.waits);
        self.is_over |= step.is_gated;
    }

    fn settle(&mut self, scope: &CallScope, limit: Duration) -> bool {
        let waits = std::mem::take(&mut self.waits);
        self.is_settled = self.is_settled && waits.is_empty() || self.reader.settle(scope, &waits, limit);
        self.is_settled
    }
}

/// The host's memory, unless some of it cannot be read: the driver has yet to accept the pointer. If the device is
/// writing it, a hash is merely wrong.
fn host<'a>(address: u64, bytes: u64) -> Option<&'a [u8]> {
    Probe::new().read_whole(address as usize, bytes as usize)
}

pub fn hash(address: u64, bytes: u64) -> Option<u64> {
    host(address, bytes).map(xxh3_64)
}

/// Whether the host's bytes are more than one value over and over.
fn has_variety(side: Bytes, bytes: u64) -> bool {
    const WIDEST_VALUE: usize = 16;
    let Bytes::Host(address) = side else { return false };
    host(address, bytes).and_then(|all| Some(!all.starts_with(all.get(WIDEST_VALUE..)?))).unwrap_or(false)
}

impl Readbacks {
    /// The first of the candidates that the bytes bear out.
    pub fn prove(
        &self,
        scope: &CallScope,
        progress: &mut CallReadback,
        bytes: u64,
        candidates: Vec<Candidate>,
    ) -> Option<Candidate> {
        if candidates.is_empty() {
            return None;
        }
        let proved = (!progress.is_over && self.late.collect(scope))
            .then(|| self.read_back(scope, progress, bytes, candidates));
        proved.flatten().unwrap_or_else(|| {
            progress.is_over = true;
            self.tell(scope)
        })
    }

    /// The outer `None` is for bytes that cannot be had.
    fn read_back(
        &self,
        scope: &CallScope,
        progress: &mut CallReadback,
        bytes: u64,
        candidates: Vec<Candidate>,
    ) -> Option<Option<Candidate>> {
        let is_held = progress.reader.is_in_callback()
            || self.has_timed_out.load(Relaxed)
            || !ledger(scope).gates.is_empty();
        let ((limit, _), since) = (wait_limit(false, || is_held), Instant::now());
        let mut spare = std::mem::take(&mut *lock(&self.spare));
        let search = || {
            progress.settle(scope, limit).then_some(())?;
            for candidate in candidates {
                if compare(scope, &mut *progress.reader, &candidate, bytes, &mut spare, limit)?
                    && (!candidate.needs_variety || has_variety(candidate.pair[0], bytes))
                {
                    return Some(Some(candidate));
                }
            }
            Some(None)
        };
        let proved = search();
        *lock(&self.spare) = spare;
        self.has_timed_out.fetch_or(proved.is_none() && !is_held && since.elapsed() >= limit, Relaxed);
        proved
    }

    fn tell<T>(&self, scope: &CallScope) -> Option<T> {
        if !self.has_told.swap(true, Relaxed) {
            scope.writer.notice(
                "--check-transfers could not read back the destination of some copies, because their queue was held \
                 up or the driver refused. They are not among the findings.",
            );
        }
        None
    }
}

/// Keeps other threads from freeing the candidate's holder during `readback`. If one writes it, the readback shows
/// nothing.
fn pinning(scope: &CallScope, candidate: &Candidate, compare: impl FnOnce() -> Option<bool>) -> Option<bool> {
    let Some(holder) = &candidate.holder else { return compare() };
    let mut known = ledger(scope);
    if !known.still_holds(holder) {
        return Some(false);
    }
    known.pinned.push(holder.place.buffer);
    drop(known);
    let is_equal = compare();
    let mut known = ledger(scope);
    known.unpin(holder.place.buffer);
    Some(is_equal? && known.still_holds(holder))
}

/// `None` if the bytes cannot be had.
fn compare(
    scope: &CallScope,
    reader: &mut dyn Reader,
    candidate: &Candidate,
    bytes: u64,
    spare: &mut [Vec<u8>; 2],
    limit: Duration,
) -> Option<bool> {
    let mut is_equal = |done: u64, length: u64| {
        let mut pieces = [&[][..]; 2];
        for ((side, room), piece) in candidate.pair.into_iter().zip(spare.iter_mut()).zip(&mut pieces) {
            *piece = match side {
                Bytes::Host(address) => host(address + done, length)?,
                Bytes::Device { spot, buffer, device } => {
                    room.resize(room.len().max(length as usize), 0);
                    let from = MemoryRef { at: spot.at + done, ..spot };
                    match reader.fetch(scope, from, device, &mut room[..length as usize], limit) {
                        Fetched::Done => &room[..length as usize],
                        Fetched::Refused => return None,
                        Fetched::Pending(work) => {
                            let source = (spot.object == Handle::NULL).then_some(buffer);
                            scope.process().features().transfers.readbacks.late.keep(
                                scope,
                                work,
                                source,
                                std::mem::take(room),
                            );
                            return None;
                        }
                    }
                }
            };
        }
        Some(pieces[0] == pieces[1])
    };
    let mut done = 0;
    while done < bytes {
        let length = (bytes - done).min(if done == 0 { FIRST_PIECE } else { PIECE } as u64);
        // Piece by piece, so that a free waits for only one, and none is read after it.
        if !pinning(scope, candidate, || is_equal(done, length))? {
            return Some(false);
        }
        done += length;
    }
    Some(true)
}
