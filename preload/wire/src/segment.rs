//! The layout of a process's shared memory: a sealed memfd that holds a slot for each of a few threads.
//!
//! ```text
//!   segment:  [ mode | out of memory | execs ] [ slot ] [ slot ] ...
//!   slot:     [ open call | losses ] [ a tally for each entry point ] [ ring ]
//! ```
//!
//! Both sides change `mode`, and the CLI stores the rings' tails.
//! All else is stored by the thread that has the slot, which
//! passes it on when it ends. Only the pages that are touched take memory. Everything is an atomic for
//! which any bits are a value, and `Relaxed` is enough outside the ring and the open call: each word stands
//! by itself, and tallies are read once their writer has stopped.

use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::clock::Ticks;
use crate::ring::Ring;

pub const SLOTS: usize = 16;
/// 2 MiB: some ten thousand launches, or many times the CLI's longest nap.
pub const RING_WORDS: usize = 1 << 18;
/// Room for the entry points of every API.
pub const FUNCTIONS: usize = 1024;

const CLOSED: u64 = Mode::Closed as u64;
/// The bit of `mode` by which the process pauses itself.
const SELF_PAUSED: u64 = 4;
/// A value that no stray write is likely to leave.
const OUT_OF_MEMORY: u64 = u64::from_le_bytes(*b"starved!");

#[repr(C)]
pub struct Segment {
    mode: AtomicU64,
    out_of_memory: AtomicU64,
    /// How many threads of the process are in `exec`. After one that succeeds it stays above zero.
    pub execs: AtomicU64,
    slots: [Slot; SLOTS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Capturing,
    /// Outside the capture window: only definitions, allocations and completions are wanted.
    Paused,
    /// Nobody reads the rings.
    Closed,
}

impl Segment {
    pub const BYTES: usize = size_of::<Self>();

    /// Maps a memfd that is sealed at [`Self::BYTES`]. It stays mapped until the caller unmaps it.
    pub fn map(fd: std::os::fd::BorrowedFd) -> std::io::Result<NonNull<Self>> {
        use std::os::fd::AsRawFd;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        let address = unsafe {
            libc::mmap(std::ptr::null_mut(), Self::BYTES, access, libc::MAP_SHARED, fd.as_raw_fd(), 0)
        };
        NonNull::new(address.cast())
            .filter(|_| address != libc::MAP_FAILED)
            .ok_or_else(std::io::Error::last_os_error)
    }

    #[inline(always)]
    pub fn mode(&self) -> Mode {
        match self.mode.load(Relaxed) {
            0 => Mode::Capturing,
            2 => Mode::Closed,
            _ => Mode::Paused,
        }
    }

    pub fn set_mode(&self, mode: Mode) {
        self.change_mode(|word| if mode == Mode::Closed { CLOSED } else { word & SELF_PAUSED | mode as u64 });
    }

    /// The process's own pause. While it lasts, the segment is paused whatever the CLI sets.
    pub fn set_self_paused(&self, paused: bool) {
        self.change_mode(|mode| mode & !SELF_PAUSED | if paused { SELF_PAUSED } else { 0 });
    }

    /// Closes the segment, and tells the CLI that the library has run out of memory.
    pub fn report_out_of_memory(&self) {
        self.out_of_memory.store(OUT_OF_MEMORY, Relaxed);
        self.set_mode(Mode::Closed);
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.out_of_memory.load(Relaxed) == OUT_OF_MEMORY
    }

    /// The CLI and the process each have their bit, and neither undoes the other's. A closed segment stays so.
    fn change_mode(&self, change: impl Fn(u64) -> u64) {
        let _ = self.mode.fetch_update(Relaxed, Relaxed, |word| {
            let sane = if word & !(SELF_PAUSED | Mode::Paused as u64) == 0 { word } else { 0 };
            Some(change(sane)).filter(|&new| new != word && word != CLOSED)
        });
    }

    /// A thread starts its slot with a record. Each record stores the ring's head anew, so no scribble hides a slot.
    pub fn slots_in_use(&self) -> usize {
        self.slots.iter().rposition(|slot| slot.ring.is_used()).map_or(0, |last| last + 1)
    }

    pub fn slot(&self, index: usize) -> &Slot {
        &self.slots[index]
    }
}

#[repr(C)]
pub struct Slot {
    /// When the call that the thread is in began; zero if it is in none.
    /// Release and Acquire: whoever no longer sees a call here sees its record in the ring.
    open_since: AtomicU64,
    open_function: AtomicU64,
    /// Records that found no room.
    pub lost: Sum,
    /// Ticks spent waiting for room.
    pub stalled: Sum,
    /// Ticks spent in the library's own work, that wait included.
    pub own_work: Sum,
    pub tallies: [Tally; FUNCTIONS],
    pub ring: Ring<RING_WORDS>,
}

impl Slot {
    #[inline(always)]
    pub fn set_open_call(&self, function: u16, since: Ticks) {
        self.open_function.store(function.into(), Relaxed);
        self.open_since.store(since.0, Release);
    }

    #[inline(always)]
    pub fn clear_open_call(&self) {
        self.open_since.store(0, Release);
    }

    pub fn open_call(&self) -> Option<(u16, Ticks)> {
        let since = self.open_since.load(Acquire);
        Some((self.open_function.load(Relaxed).try_into().ok()?, Ticks(since))).filter(|_| since != 0)
    }
}

/// A counter with one writer, which therefore needs no locked instruction.
#[repr(transparent)]
pub struct Sum(AtomicU64);

impl Sum {
    #[inline(always)]
    pub fn add(&self, amount: u64) {
        self.0.store(self.get().wrapping_add(amount), Relaxed);
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// One thread's calls to one cheap entry point. Durations are in ticks.
#[repr(C)]
pub struct Tally {
    pub count: Sum,
    pub total: Sum,
    /// The complement of the shortest, so that zero means none yet.
    not_min: AtomicU64,
    max: AtomicU64,
    pub errors: Sum,
    last_error: AtomicU64,
}

impl Tally {
    /// The count goes up before the errors and after the rest, so a killed writer leaves figures that agree.
    #[inline(always)]
    pub fn add(&self, ticks: u64, error: i32) {
        self.total.add(ticks);
        if ticks > self.max() {
            self.max.store(ticks, Relaxed);
        }
        if ticks < self.min() {
            self.not_min.store(!ticks, Relaxed);
        }
        self.count.add(1);
        if error != 0 {
            self.last_error.store(error as u64, Relaxed);
            self.errors.add(1);
        }
    }

    #[inline(always)]
    pub fn min(&self) -> u64 {
        !self.not_min.load(Relaxed)
    }

    #[inline(always)]
    pub fn max(&self) -> u64 {
        self.max.load(Relaxed)
    }

    pub fn last_error(&self) -> i32 {
        self.last_error.load(Relaxed) as i32
    }
}
