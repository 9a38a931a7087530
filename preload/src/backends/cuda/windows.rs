//! Switches activity records on for as long as they are wanted: while capture is on, and under `--sample` in windows.
//!
//! Each launch costs over a microsecond more while any kind of record is on, and CUPTI cannot be asked for one launch's
//! alone. So `--sample` cuts time into slices, and times all commands in a slice, or none, by chance. A kernel, a shape, a
//! size or a graph that is new opens a window for certain, so that none goes without a time.
//!
//! A copy that may involve the host is always timed. Copies' records come on for it, and go off a few launches later.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use xpuprof_wire::clock::monotonic_ns;

use super::functions::Cupti;
use super::kinds::{self, COMMANDS, COPIES};
use crate::features::sampling::mix;
use crate::sys::sync::lock;

pub const SLICE: Duration = Duration::from_millis(10);
/// How many slices a new kernel keeps the window open for.
const CERTAIN_SLICES: u32 = 10;
/// Records stay on for so many slices of a pause, since programs pause and resume in loops.
const LINGERING_SLICES: u32 = 10;
/// Copies' records stay on for so many launches, which then cost about as much as switching them off and on again.
const LINGERING_LAUNCHES: u32 = 12;
const MAX_ONE_IN: f64 = 32.0;
/// How much of the past each timed slice leaves in the estimate of the rate.
const MEMORY: f64 = 0.9;

/// The atomics are Relaxed: a launch that meets a change is at worst not sampled, and CUPTI's locks order the rest.
#[derive(Default)]
pub struct Windows {
    /// Some kind of record may be on.
    is_open: AtomicBool,
    /// A [`Window`]. Its chance is set after all records are switched on, and cleared before they are switched off.
    window: AtomicU32,
    /// The program has submitted something in this slice.
    is_busy: AtomicBool,
    /// Kernels' records since the last slice.
    records: AtomicU64,
    /// How many more launches keep copies' records on.
    lingering_launches: AtomicU32,
    /// It is held across each switch.
    schedule: Mutex<Schedule>,
}

/// The low byte is the chance by which commands are being timed, or zero if they are not. The rest counts the windows
/// that have closed.
#[derive(Clone, Copy, Default)]
pub struct Window(u32);

impl Window {
    #[inline]
    pub fn one_in(self) -> u32 {
        self.0 & 0xff
    }
}

#[derive(Default)]
struct Schedule {
    certain_slices: u32,
    paused_slices: u32,
    /// The calls in progress whose copies are timed for certain.
    open_copies: u32,
    /// Decaying sums over the slices that were timed and busy. Idle ones would have each burst start with all timed.
    records: f64,
    slices: f64,
}

impl Windows {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.is_open.load(Relaxed)
    }

    #[inline]
    pub fn current(&self) -> Window {
        Window(self.window.load(Relaxed))
    }

    /// Whether all records have been on ever since `window` was current. A launch that waits for room in the
    /// driver's queue may see them go off and on again.
    #[inline]
    pub fn has_lasted(&self, window: Window) -> bool {
        window.one_in() != 0 && self.current().0 >> 8 == window.0 >> 8
    }

    /// The caller holds `schedule`.
    fn set_one_in(&self, one_in: u32) {
        let closed = (self.current().0 >> 8) + u32::from(one_in == 0);
        self.window.store(closed << 8 | one_in, Relaxed);
    }

    #[inline]
    pub fn note_submission(&self) {
        if !self.is_busy.load(Relaxed) {
            self.is_busy.store(true, Relaxed);
        }
    }

    pub fn count(&self, kernels: u64) {
        self.records.fetch_add(kernels, Relaxed);
    }

    /// Times all that follows, for a while at least.
    #[cold]
    pub fn open(&self, cupti: &Cupti) -> Result<(), u32> {
        let mut schedule = lock(&self.schedule);
        (schedule.certain_slices, schedule.paused_slices) = (CERTAIN_SLICES, 0);
        kinds::set_ours(cupti, COMMANDS, true)?;
        self.set_one_in(1);
        self.is_open.store(true, Relaxed);
        Ok(())
    }

    /// Begins the next slice. `period_ns` is how much time there must be for each timing, or zero to time all.
    pub fn advance(&self, cupti: &Cupti, is_capturing: bool, period_ns: u64) {
        let mut schedule = lock(&self.schedule);
        schedule.paused_slices = if is_capturing { 0 } else { schedule.paused_slices.saturating_add(1) };
        if self.is_open() && schedule.paused_slices > LINGERING_SLICES {
            self.set_one_in(0);
            let _ = kinds::set_ours(cupti, COMMANDS, false);
            self.is_open.store(false, Relaxed);
        }
        if !self.is_open() || period_ns == 0 {
            return;
        }
        if self.is_busy.swap(false, Relaxed) && self.current().one_in() != 0 {
            (schedule.records, schedule.slices) = (schedule.records * MEMORY, schedule.slices * MEMORY + 1.0);
        }
        schedule.records += self.records.swap(0, Relaxed) as f64;
        schedule.certain_slices = schedule.certain_slices.saturating_sub(1);
        let needed_ns = schedule.records / schedule.slices.max(1.0) * period_ns as f64;
        let one_in = match schedule.certain_slices {
            0 => (needed_ns / SLICE.as_nanos() as f64).round().clamp(1.0, MAX_ONE_IN) as u32,
            _ => 1,
        };
        let is_timed = mix(0, monotonic_ns()).is_multiple_of(one_in.into());
        if !is_timed {
            self.set_one_in(0);
            self.switch_off(cupti, &schedule);
        } else if kinds::set_ours(cupti, COMMANDS, true).is_ok() {
            self.set_one_in(one_in);
        }
    }

    /// Switches off all records that no copy needs.
    fn switch_off(&self, cupti: &Cupti, schedule: &Schedule) {
        let keeps_copies = schedule.open_copies != 0 || self.lingering_launches.load(Relaxed) != 0;
        let _ = kinds::set_ours(cupti, if keeps_copies { COMMANDS & !COPIES } else { COMMANDS }, false);
    }

    /// Has the copy of a call that is beginning timed, in a window or not. [`Self::end_copy`] must follow the call.
    #[inline(never)]
    pub fn begin_copy(&self, cupti: &Cupti) {
        let mut schedule = lock(&self.schedule);
        schedule.open_copies += 1;
        self.lingering_launches.store(LINGERING_LAUNCHES, Relaxed);
        let _ = kinds::set_ours(cupti, COPIES, self.is_open());
    }

    #[inline(never)]
    pub fn end_copy(&self) {
        lock(&self.schedule).open_copies -= 1;
    }

    /// Comes before each call whose commands are left to chance.
    #[inline]
    pub fn begin_launch(&self, cupti: &Cupti) {
        if self.lingering_launches.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)) == Ok(1) {
            let schedule = lock(&self.schedule);
            if self.current().one_in() == 0 {
                self.switch_off(cupti, &schedule);
            }
        }
    }
}
