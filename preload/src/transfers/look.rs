//! Reads a device's bytes back and compares them, at the point in the queue where a copy is about to go.
//!
//! Every wait has a limit, since the queue may be held up by something that the program has yet to do. A copy that
//! could not be looked at is not a finding, and the user is told that there were some.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use xpuprof_api::Handle;
use xxhash_rust::xxh3::xxh3_64;

use super::late::{Late, Unfinished};
use super::ledger;
use super::step::{Spot, Step};
use super::suspicion::{Bytes, Suspicion};
use crate::process::lock;
use crate::scope::Scope;
use crate::watch::{Probe, patience};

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
    fn settle(&mut self, scope: &Scope, waits: &[Handle], limit: Duration) -> bool;

    /// `device` is null for the queue's.
    fn fetch(
        &mut self,
        scope: &Scope,
        from: Spot,
        device: Handle,
        into: &mut [u8],
        limit: Duration,
    ) -> Fetched;

    /// Gives back what it has made.
    fn close(&mut self, _scope: &Scope) {}

    /// Whether the thread may be holding up the work that it would wait for.
    fn is_in_callback(&self) -> bool {
        false
    }
}

/// Its flags are `Relaxed`: each stands alone, and a thread that misses one only waits or tells once more.
#[derive(Default)]
pub struct Looks {
    /// Where pieces land, kept so that its pages need not be faulted in again.
    spare: Mutex<[Vec<u8>; 2]>,
    /// A long wait has run out, so the program may be holding its queues up in a way that we do not see.
    is_weary: AtomicBool,
    has_told: AtomicBool,
    pub late: Late,
}

/// How far the looks of one call have come.
pub struct Visit {
    pub reader: Box<dyn Reader>,
    /// The events that its steps so far wait for, and that have not been seen to happen.
    waits: Vec<Handle>,
    is_settled: bool,
    /// A look has failed, or could only come too early. No more are made.
    is_over: bool,
}

impl Visit {
    pub fn new(reader: Box<dyn Reader>) -> Self {
        Self { reader, waits: Vec::new(), is_settled: false, is_over: false }
    }

    pub fn reach(&mut self, step: &Step) {
        self.waits.extend(&step.waits);
        self.is_over |= step.is_gated;
    }

    fn settle(&mut self, scope: &Scope, limit: Duration) -> bool {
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

impl Looks {
    /// The first of the suspicions that the bytes bear out.
    pub fn prove(
        &self,
        scope: &Scope,
        visit: &mut Visit,
        bytes: u64,
        suspicions: Vec<Suspicion>,
    ) -> Option<Suspicion> {
        if suspicions.is_empty() {
            return None;
        }
        let proved =
            (!visit.is_over && self.late.collect(scope)).then(|| self.look(scope, visit, bytes, suspicions));
        proved.flatten().unwrap_or_else(|| {
            visit.is_over = true;
            self.tell(scope)
        })
    }

    /// The outer `None` is for bytes that cannot be had.
    fn look(
        &self,
        scope: &Scope,
        visit: &mut Visit,
        bytes: u64,
        suspicions: Vec<Suspicion>,
    ) -> Option<Option<Suspicion>> {
        let is_held =
            visit.reader.is_in_callback() || self.is_weary.load(Relaxed) || !ledger(scope).gates.is_empty();
        let ((limit, _), since) = (patience(false, || is_held), Instant::now());
        let mut spare = std::mem::take(&mut *lock(&self.spare));
        let search = || {
            visit.settle(scope, limit).then_some(())?;
            for suspicion in suspicions {
                if compare(scope, &mut *visit.reader, &suspicion, bytes, &mut spare, limit)?
                    && (!suspicion.needs_variety || has_variety(suspicion.pair[0], bytes))
                {
                    return Some(Some(suspicion));
                }
            }
            Some(None)
        };
        let proved = search();
        *lock(&self.spare) = spare;
        self.is_weary.fetch_or(proved.is_none() && !is_held && since.elapsed() >= limit, Relaxed);
        proved
    }

    fn tell<T>(&self, scope: &Scope) -> Option<T> {
        if !self.has_told.swap(true, Relaxed) {
            scope.outlet.notice(
                "--check-transfers could not read back the destination of some copies, because their queue was held \
                 up or the driver refused. They are not among the findings.",
            );
        }
        None
    }
}

/// Keeps other threads from freeing the suspicion's holder during `look`. If one writes it, the look shows nothing.
fn pinning(scope: &Scope, suspicion: &Suspicion, look: impl FnOnce() -> Option<bool>) -> Option<bool> {
    let Some(holder) = &suspicion.holder else { return look() };
    let mut known = ledger(scope);
    if !known.still_holds(holder) {
        return Some(false);
    }
    known.pinned.push(holder.place.buffer);
    drop(known);
    let is_equal = look();
    let mut known = ledger(scope);
    known.unpin(holder.place.buffer);
    Some(is_equal? && known.still_holds(holder))
}

/// `None` if the bytes cannot be had.
fn compare(
    scope: &Scope,
    reader: &mut dyn Reader,
    suspicion: &Suspicion,
    bytes: u64,
    spare: &mut [Vec<u8>; 2],
    limit: Duration,
) -> Option<bool> {
    let mut is_equal = |done: u64, length: u64| {
        let mut pieces = [&[][..]; 2];
        for ((side, room), piece) in suspicion.pair.into_iter().zip(spare.iter_mut()).zip(&mut pieces) {
            *piece = match side {
                Bytes::Host(address) => host(address + done, length)?,
                Bytes::Device { spot, buffer, device } => {
                    room.resize(room.len().max(length as usize), 0);
                    let from = Spot { at: spot.at + done, ..spot };
                    match reader.fetch(scope, from, device, &mut room[..length as usize], limit) {
                        Fetched::Done => &room[..length as usize],
                        Fetched::Refused => return None,
                        Fetched::Pending(work) => {
                            let source = (spot.object == Handle::NULL).then_some(buffer);
                            scope.process().transfers.looks.late.keep(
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
        if !pinning(scope, suspicion, || is_equal(done, length))? {
            return Some(false);
        }
        done += length;
    }
    Some(true)
}
