//! Copies activity records into the buffers of a guest, as CUPTI would have filled them.
//!
//! The library flushes many times a second, and a guest such as Kineto allows itself only a few large buffers. So its
//! records are gathered here, and handed over when there are many, or when it flushes. No lock is held across one of
//! its callbacks.

use std::sync::Mutex;

use xpuprof_api::Handle;

use super::abi::{GiveBuffer, TakeBuffer};
use super::kinds::{COMMANDS, Kinds, MIGRATIONS, only};
use crate::sys::sync::lock;

/// With this much gathered, it is handed over unasked. It is just under what Kineto's buffers hold.
const GATHERED_BYTES: usize = 3 << 20;

#[derive(Clone, Copy)]
struct Buffer {
    start: usize,
    bytes: usize,
    most_records: usize,
}

struct Guest {
    callbacks: Option<(GiveBuffer, TakeBuffer)>,
    /// Kineto skips its flush unless it has a buffer out.
    held: Option<Buffer>,
    enabled: Kinds,
    /// Kinds that it has disabled, and of which records may still be on their way.
    draining: Kinds,
    /// When it last disabled one, in ticks.
    disabled_at: u64,
    records: Vec<u8>,
    sizes: Vec<usize>,
}

static GUEST: Mutex<Guest> = Mutex::new(Guest {
    callbacks: None,
    held: None,
    enabled: 0,
    draining: 0,
    disabled_at: 0,
    records: Vec::new(),
    sizes: Vec::new(),
});

pub fn register(give: GiveBuffer, take: TakeBuffer) {
    hand_over(Held::GoesBack);
    lock(&GUEST).callbacks = Some((give, take));
    hold_a_buffer();
}

pub fn enable(kind: u32) {
    lock(&GUEST).enabled |= only(kind);
    hold_a_buffer();
}

pub fn disable(kind: u32, now: u64) {
    let mut guest = lock(&GUEST);
    guest.draining |= guest.enabled & only(kind);
    guest.enabled &= !only(kind);
    guest.disabled_at = now;
}

/// Every record from before `through` has come, so later ones of a kind that the guest has disabled are not its.
pub fn drained(through: u64) {
    let mut guest = lock(&GUEST);
    if through > guest.disabled_at {
        guest.draining = 0;
    }
}

/// Keeps those of a buffer's records that the guest wants.
pub fn gather<'a>(records: impl Iterator<Item = (u32, &'a [u8])>) {
    let mut guest = lock(&GUEST);
    if guest.callbacks.is_some() {
        // One kind may bring others along, so only the library's own are withheld.
        let unwanted = (COMMANDS | MIGRATIONS) & !(guest.enabled | guest.draining);
        for (_, record) in records.filter(|&(kind, _)| only(kind) & unwanted == 0) {
            guest.records.extend_from_slice(record);
            guest.sizes.push(record.len());
        }
    }
}

pub fn hand_over_if_many() {
    if lock(&GUEST).records.len() >= GATHERED_BYTES {
        hand_over(Held::Stays);
    }
}

/// The guest has flushed.
pub fn flush() {
    hand_over(Held::GoesBack);
    hold_a_buffer();
}

fn ask(give: GiveBuffer) -> Option<Buffer> {
    let (mut start, mut bytes, mut most_records) = (std::ptr::null_mut(), 0, 0);
    // SAFETY: the guest gave the function for this, and the places are writable.
    unsafe { give(&mut start, &mut bytes, &mut most_records) };
    let most_records = if most_records == 0 { usize::MAX } else { most_records };
    (!start.is_null()).then_some(Buffer { start: start as usize, bytes, most_records })
}

fn give_back(take: TakeBuffer, buffer: Buffer, used: usize) {
    // SAFETY: the buffer is the guest's, and holds whole records up to `used`.
    unsafe { take(Handle::NULL, 0, buffer.start as _, buffer.bytes, used) }
}

fn hold_a_buffer() {
    let needed = |guest: &Guest| guest.callbacks.filter(|_| guest.enabled != 0 && guest.held.is_none());
    let Some((give, take)) = needed(&lock(&GUEST)) else { return };
    let spare = ask(give).and_then(|buffer| lock(&GUEST).held.replace(buffer));
    spare.into_iter().for_each(|buffer| give_back(take, buffer, 0));
}

/// What becomes of the buffer that is held. It stays out until the guest flushes, even once all kinds are disabled.
#[derive(PartialEq)]
enum Held {
    Stays,
    GoesBack,
}

/// Gives the guest all that has been gathered. As with CUPTI, what finds no room is dropped.
fn hand_over(fate: Held) {
    let (callbacks, mut held, records, sizes) = {
        let guest = &mut *lock(&GUEST);
        (
            guest.callbacks,
            guest.held.take_if(|_| fate == Held::GoesBack),
            std::mem::take(&mut guest.records),
            std::mem::take(&mut guest.sizes),
        )
    };
    let Some((give, take)) = callbacks else { return };
    let (mut records, mut sizes) = (&records[..], &sizes[..]);
    while let Some(buffer) = held.take().or_else(|| sizes.first().and_then(|_| ask(give))) {
        let (mut count, mut used) = (0, 0);
        while count < sizes.len().min(buffer.most_records) && used + sizes[count] <= buffer.bytes {
            used += sizes[count];
            count += 1;
        }
        // SAFETY: the buffer has room for `used` bytes, and is ours until it is given back.
        unsafe { std::ptr::copy_nonoverlapping(records.as_ptr(), buffer.start as *mut u8, used) };
        give_back(take, buffer, used);
        (records, sizes) = (&records[used..], &sizes[count..]);
        if count == 0 {
            break;
        }
    }
}
