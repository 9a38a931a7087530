//! The buffers that CUPTI fills with activity records, and how far it has flushed them.
//!
//! CUPTI makes a command's record during the call that submits it, and gives a buffer back only when every record in it
//! and before it is complete. So all that was submitted before the oldest outstanding buffer was asked for has been
//! described. For the same reason buffers are kept small: about what one flush finds, and down to one record where
//! kernels are so long that one is always running.

use std::alloc::Layout;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use xpuprof_api::Handle;
use xpuprof_wire::clock::{Ticks, monotonic_ns};

use super::functions::{Cupti, checked};
use super::guest_buffers;
use crate::sys::heap::guarded;
use crate::sys::sync::lock;
use crate::transport;

/// About a kernel's record.
const SMALLEST: usize = 256;
/// Any record of a guest's must fit, so a buffer has at least this room, and a smaller size limits its records.
const LEAST_ROOM: usize = 8 << 10;
const LARGEST: usize = 1 << 20;
/// The program waits while CUPTI has more than this, but not for longer than [`PATIENCE`].
const MOST_BYTES: usize = 32 << 20;
const PATIENCE: Duration = Duration::from_secs(1);
/// A few flushes' time.
const STUCK_NS: u64 = 150_000_000;

/// The size of the next buffer; since the last flush, the bytes of records that have come and the buffers that have been
/// given. Relaxed: they only steer that size.
static NEXT_BYTES: AtomicUsize = AtomicUsize::new(SMALLEST);
static FILLED: AtomicUsize = AtomicUsize::new(0);
static GIVEN: AtomicUsize = AtomicUsize::new(0);
/// The size of all that CUPTI has, and how much that may be. Relaxed: they only make the program wait.
static HELD_BYTES: AtomicUsize = AtomicUsize::new(0);
static ALLOWED_BYTES: AtomicUsize = AtomicUsize::new(MOST_BYTES);
/// When a buffer last came back, on the monotonic clock; and whether a thread waits for buffers that are held up by another
/// stream's command. Relaxed: they only bring about a forced flush.
static TAKEN_AT_NS: AtomicU64 = AtomicU64::new(0);
pub static IS_STUCK: AtomicBool = AtomicBool::new(false);
/// Each buffer that CUPTI has, its size, and when CUPTI asked for it.
static OUTSTANDING: Mutex<Vec<(usize, usize, Ticks)>> = Mutex::new(Vec::new());
/// Held across a flush, so that one that returns has seen the end of any other.
static FLUSHING: Mutex<()> = Mutex::new(());
/// The process is exiting, so a guest's objects may be gone. Relaxed: the flush that follows takes locks.
pub static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// CUPTI is giving this thread a buffer back, so the thread cannot flush.
    pub static IS_TAKING: Cell<bool> = const { Cell::new(false) };
}

/// Each record of a buffer, with its kind.
#[derive(Clone)]
pub struct Records<'a> {
    cupti: &'a Cupti,
    buffer: &'a [u8],
    next: Option<usize>,
}

/// The library's own part in a buffer that is full. It also gets the number of records that CUPTI has dropped.
pub type Reader = fn(Records, usize);
pub static READER: OnceLock<Reader> = OnceLock::new();

impl<'a> Records<'a> {
    fn of(cupti: &'a Cupti, buffer: &'a [u8]) -> Self {
        let records = Self { cupti, buffer, next: None };
        Self { next: records.after(None), ..records }
    }

    fn after(&self, offset: Option<usize>) -> Option<usize> {
        let start = self.buffer.as_ptr().cast_mut();
        let mut record = offset.map_or(std::ptr::null_mut(), |offset| start.wrapping_add(offset));
        // SAFETY: the buffer is one that CUPTI has filled, and the record is null or one that it gave.
        checked(unsafe { (self.cupti.cuptiActivityGetNextRecord)(start, self.buffer.len(), &mut record) })
            .ok()?;
        Some(record as usize - start as usize)
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = (u32, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.next?;
        self.next = self.after(Some(start));
        let record = self.buffer.get(start..self.next.unwrap_or(self.buffer.len()))?;
        Some((u32::from_ne_bytes(*record.first_chunk()?), record))
    }
}

pub fn now() -> Ticks {
    transport::settings().map_or(Ticks(0), |settings| settings.clock.now_ordered())
}

fn layout(bytes: usize) -> Layout {
    Layout::array::<u64>(bytes / 8).expect("a buffer is small")
}

unsafe extern "C" fn give(start: *mut *mut u8, size: *mut usize, most_records: *mut usize) {
    // A burst asks for many buffers before the next flush can tell, and a stalled device gives none back.
    let doublings = GIVEN.fetch_add(1, Relaxed) / 8;
    let wanted =
        (NEXT_BYTES.load(Relaxed) << doublings.min(12)).max(HELD_BYTES.load(Relaxed) / 2048 * 8).min(LARGEST);
    let allocate = || {
        let mut outstanding = lock(&OUTSTANDING);
        outstanding.reserve(1);
        let bytes = wanted.max(LEAST_ROOM);
        // SAFETY: the size is not zero.
        let buffer = unsafe { std::alloc::alloc(layout(bytes)) };
        (!buffer.is_null()).then(|| {
            outstanding.push((buffer as usize, bytes, now()));
            HELD_BYTES.fetch_add(bytes, Relaxed);
            (buffer, bytes)
        })
    };
    // SAFETY: CUPTI gives three places.
    unsafe {
        (*start, *size) = guarded(allocate).flatten().unwrap_or((std::ptr::null_mut(), 0));
        *most_records = if wanted < LEAST_ROOM { wanted / SMALLEST } else { 0 };
    }
}

unsafe extern "C" fn take(context: Handle, stream: u32, start: *mut u8, _: usize, used: usize) {
    let Some(cupti) = Cupti::chosen().filter(|_| !start.is_null()) else { return };
    IS_TAKING.set(true);
    guarded(|| {
        // SAFETY: CUPTI has filled this much of the buffer.
        let records = Records::of(cupti, unsafe { std::slice::from_raw_parts(start, used) });
        if let Some(read) = READER.get() {
            let mut dropped = 0;
            // SAFETY: the place is writable.
            unsafe { (cupti.cuptiActivityGetNumDroppedRecords)(context, stream, &mut dropped) };
            read(records.clone(), dropped);
        }
        guest_buffers::gather(records);
        if !IS_EXITING.load(Relaxed) {
            guest_buffers::hand_over_if_many();
        }
    });
    IS_TAKING.set(false);
    TAKEN_AT_NS.store(monotonic_ns(), Relaxed);
    FILLED.fetch_add(used, Relaxed);
    let mut outstanding = lock(&OUTSTANDING);
    if let Some(at) = outstanding.iter().position(|&(buffer, ..)| buffer == start as usize) {
        let (_, bytes, _) = outstanding.swap_remove(at);
        HELD_BYTES.fetch_sub(bytes, Relaxed);
        // SAFETY: `give` allocated it with this size, and CUPTI is done with it.
        unsafe { std::alloc::dealloc(start, layout(bytes)) };
    }
}

pub fn register(cupti: &Cupti) -> Result<(), u32> {
    // SAFETY: the library is never unloaded.
    checked(unsafe { (cupti.cuptiActivityRegisterCallbacks)(give, take) })
}

/// Has CUPTI give back its buffers. Returns a time by which all that was submitted has been described.
pub fn flush(cupti: &Cupti, flags: u32) -> Result<Ticks, u32> {
    let _flushing = lock(&FLUSHING);
    let began = now();
    // SAFETY: this is no callback of CUPTI's about buffers.
    checked(unsafe { (cupti.cuptiActivityFlushAll)(flags) })?;
    let through = lock(&OUTSTANDING).iter().map(|&(.., asked)| asked).fold(began, Ticks::min);
    guest_buffers::drained(through.0);
    Ok(through)
}

/// Sizes later buffers by what has come since the last call. They shrink slowly, since under `--sample` records come in
/// bursts, and each new buffer costs the program's thread several microseconds.
pub fn resize() {
    let wanted = (FILLED.swap(0, Relaxed).next_power_of_two() / 2).max(NEXT_BYTES.load(Relaxed) / 64 * 56);
    GIVEN.store(0, Relaxed);
    NEXT_BYTES.store(wanted.clamp(SMALLEST, LARGEST), Relaxed);
}

pub fn held_bytes() -> usize {
    HELD_BYTES.load(Relaxed)
}

#[inline]
pub fn are_piling_up() -> bool {
    HELD_BYTES.load(Relaxed) > ALLOWED_BYTES.load(Relaxed)
}

/// Whether they are piling up, and none has come back lately.
pub fn are_stuck() -> bool {
    are_piling_up() && monotonic_ns().saturating_sub(TAKEN_AT_NS.load(Relaxed)) > STUCK_NS
}

/// Lets CUPTI have twice as much.
pub fn allow_more() {
    ALLOWED_BYTES.fetch_max(2 * HELD_BYTES.load(Relaxed), Relaxed);
}

/// `has_caught_up` tells whether the device has done all that the thread gave it. If it has not and no room comes, the
/// device may be waiting for this very thread.
pub fn wait_for_room(has_caught_up: impl Fn() -> bool) {
    let started = Instant::now();
    while are_piling_up() {
        if started.elapsed() > PATIENCE {
            allow_more();
        } else if are_stuck() && has_caught_up() {
            IS_STUCK.store(true, Relaxed);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
