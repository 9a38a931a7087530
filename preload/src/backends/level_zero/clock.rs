//! Reads a device's counter beside the host's clock, so that the CLI can place the device's timestamps.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Reading, Record};

use super::Handle;
use super::abi::{DeviceProperties, INTEL};
use super::entry_points::zeDeviceGetGlobalTimestamps;
use crate::intercept::scope::CallScope;

/// A clock is read again once this many of the host's ticks have passed: 10 to 50 ms.
const READING_LASTS: u64 = 50_000_000;
/// The same, where a reading is a submission.
const SUBMITTED_READING_LASTS: u64 = 10 * READING_LASTS;
/// Linux gives this many bits of an Intel GPU's counter. On Xe2 the driver says 64, and makes up the others.
const INTEL_BITS: u32 = 36;

/// All of its atomics are relaxed: each stands by itself, and a second reading does no harm.
pub struct Clock {
    device: Handle,
    ticks_per_second: u64,
    /// How many of the counter's bits both a reading and a command's timestamps have.
    bits: u32,
    /// When it was last read.
    read_at: AtomicU64,
    /// To read it, the driver submits a command and waits, as on a virtual function of SR-IOV.
    waits: AtomicBool,
    /// It has shown something other than zero.
    keeps_time: AtomicBool,
}

impl Clock {
    pub fn new(device: Handle, properties: &DeviceProperties) -> Self {
        let most = if properties.vendor == INTEL { INTEL_BITS } else { u64::BITS };
        Self {
            device,
            ticks_per_second: properties.ticks_per_second,
            bits: properties.kernel_bits.min(properties.device_bits).min(most),
            read_at: AtomicU64::new(0),
            waits: AtomicBool::new(false),
            keeps_time: AtomicBool::new(false),
        }
    }

    /// Intel's NPU has none.
    #[inline]
    pub fn exists(&self) -> bool {
        self.bits != 0
    }

    #[inline]
    pub fn keeps_time(&self) -> bool {
        self.keeps_time.load(Relaxed)
    }

    /// Roughly how far apart two timestamps are, if the counter has wrapped at most once.
    pub fn duration_ns(&self, start: u64, end: u64) -> u64 {
        let ticks = end.wrapping_sub(start) & u64::MAX >> (64 - self.bits.clamp(1, 64));
        (ticks as f64 * 1e9 / self.ticks_per_second as f64) as u64
    }

    /// Makes sure that the CLI has a reading from shortly before `now`, or later, unless that could wait.
    #[inline]
    pub fn refresh(&self, scope: &CallScope, now: Ticks) {
        if self.age(now) > READING_LASTS && !self.waits.load(Relaxed) {
            self.read(scope);
        }
    }

    /// Whether it is time for a reading that may be taken only while the device is idle.
    #[inline]
    pub fn wants_idle_reading(&self, now: Ticks) -> bool {
        self.waits.load(Relaxed) && self.age(now) > SUBMITTED_READING_LASTS
    }

    #[inline]
    fn age(&self, now: Ticks) -> u64 {
        now.0.saturating_sub(self.read_at.load(Relaxed))
    }

    /// Publishes the tighter of two readings, since either may be interrupted.
    #[cold]
    pub fn read(&self, scope: &CallScope) {
        let read = |_| {
            let (mut host, mut count, before) = (0, 0, scope.writer.clock.now_ordered());
            let args = zeDeviceGetGlobalTimestamps {
                hDevice: self.device,
                hostTimestamp: &mut host,
                deviceTimestamp: &mut count,
            };
            // SAFETY: the device is the driver's, and both pointers are to words. `errno` is this thread's, and
            // the caller's scope puts the program's back.
            let errno = unsafe {
                *libc::__errno_location() = 0;
                scope.own_call(args)?;
                *libc::__errno_location()
            };
            let after = scope.writer.clock.now_ordered();
            // Intel's driver submits when the kernel gives it this error, and has no other way to tell us.
            self.waits.fetch_or(errno == libc::EOPNOTSUPP, Relaxed);
            Some(Reading { before, after, count, ticks_per_second: self.ticks_per_second, bits: self.bits })
        };
        self.read_at.store(scope.writer.clock.now().0, Relaxed);
        if !self.exists() {
            return;
        }
        if let Some(reading) =
            (0..2).map_while(read).min_by_key(|reading| reading.after.0.wrapping_sub(reading.before.0))
        {
            self.keeps_time.fetch_or(reading.count != 0, Relaxed);
            scope.writer.define(Record::Counter { counter: self.device.key(), reading }, &[]);
        }
    }
}
