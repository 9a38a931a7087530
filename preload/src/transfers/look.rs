//! Reads a device's bytes back and compares them, at the point in the queue where a copy is about to go.
//!
//! Every wait has a limit, since the queue may be held up by something that the program has yet to do. A copy that
//! could not be looked at is not a finding, and the user is told that there were some.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use xpuprof_api::Handle;
use xxhash_rust::xxh3::xxh3_64;

use super::buffers::End;
use super::ledger;
use super::step::Spot;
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
    /// The device may yet write there, so the memory must never be freed.
    Pending,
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
}

/// The host's memory, unless its first or last byte cannot be read: the driver has yet to accept the pointer.
fn host<'a>(address: u64, bytes: u64) -> Option<&'a [u8]> {
    let (mut probe, last) = (Probe::new(), address.checked_add(bytes.checked_sub(1)?)?);
    let is_readable = [address, last].into_iter().all(|at| !probe.read(at as usize, 1).is_empty());
    // SAFETY: the program has given these bytes to a copy. If the device is writing them, a hash is merely wrong.
    is_readable.then(|| unsafe { std::slice::from_raw_parts(address as *const u8, bytes as usize) })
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
        reader: &mut dyn Reader,
        waits: &[Handle],
        bytes: u64,
        suspicions: Vec<Suspicion>,
    ) -> Option<Suspicion> {
        if suspicions.is_empty() {
            return None;
        }
        let is_held =
            reader.is_in_callback() || self.is_weary.load(Relaxed) || !ledger(scope).gates.is_empty();
        let ((limit, _), since) = (patience(false, || is_held), std::time::Instant::now());
        if !reader.settle(scope, waits, limit) {
            self.is_weary.fetch_or(!is_held && since.elapsed() >= limit, Relaxed);
            return self.tell(scope);
        }
        let mut spare = std::mem::take(&mut *lock(&self.spare));
        let proved = suspicions.into_iter().find(|suspicion| {
            let compare = || compare(scope, reader, suspicion.pair, bytes, &mut spare, limit);
            pinning(scope, suspicion, compare).or_else(|| self.tell(scope)).unwrap_or(false)
                && (!suspicion.needs_variety || has_variety(suspicion.pair[0], bytes))
        });
        *lock(&self.spare) = spare;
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

/// Keeps other threads from freeing the suspicion's holder during `look`.
fn pinning(scope: &Scope, suspicion: &Suspicion, look: impl FnOnce() -> Option<bool>) -> Option<bool> {
    let Some((spot, place)) = suspicion.holder else { return look() };
    let mut known = ledger(scope);
    if known.buffers.resolve(spot) != End::Device(place) {
        return Some(false);
    }
    known.pinned.push(place.buffer);
    drop(known);
    let is_equal = look();
    let pinned = &mut ledger(scope).pinned;
    pinned.iter().position(|&buffer| buffer == place.buffer).map(|index| pinned.swap_remove(index));
    is_equal
}

/// `None` if the bytes cannot be had.
fn compare(
    scope: &Scope,
    reader: &mut dyn Reader,
    pair: [Bytes; 2],
    bytes: u64,
    spare: &mut [Vec<u8>; 2],
    limit: Duration,
) -> Option<bool> {
    let mut done = 0;
    while done < bytes {
        let length = (bytes - done).min(if done == 0 { FIRST_PIECE } else { PIECE } as u64);
        let mut pieces = [&[][..]; 2];
        for ((side, room), piece) in pair.into_iter().zip(spare.iter_mut()).zip(&mut pieces) {
            *piece = match side {
                Bytes::Host(address) => host(address + done, length)?,
                Bytes::Device(spot, device) => {
                    room.resize(room.len().max(length as usize), 0);
                    let from = Spot { at: spot.at + done, ..spot };
                    match reader.fetch(scope, from, device, &mut room[..length as usize], limit) {
                        Fetched::Done => &room[..length as usize],
                        Fetched::Refused => return None,
                        Fetched::Pending => {
                            std::mem::take(room).leak();
                            return None;
                        }
                    }
                }
            };
        }
        if pieces[0] != pieces[1] {
            return Some(false);
        }
        done += length;
    }
    Some(true)
}
