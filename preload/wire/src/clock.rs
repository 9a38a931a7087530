//! The clock that stamps records. It is the same on every core and in every process of a run.

/// A reading of a [`Clock`]. Only the CLI knows how long a tick is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticks(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Clock {
    /// The x86 timestamp counter, at a fraction of the cost of `clock_gettime`.
    Counter,
    Monotonic,
}

impl Clock {
    /// The counter if the kernel keeps its own time by it, which it does only when all cores agree.
    pub fn best() -> Self {
        let source = std::fs::read("/sys/devices/system/clocksource/clocksource0/current_clocksource");
        if cfg!(target_arch = "x86_64") && source.is_ok_and(|name| name == b"tsc\n") {
            Self::Counter
        } else {
            Self::Monotonic
        }
    }

    #[inline(always)]
    pub fn now(self) -> Ticks {
        #[cfg(target_arch = "x86_64")]
        if self == Self::Counter {
            // SAFETY: every x86-64 processor has the instruction.
            return Ticks(unsafe { std::arch::x86_64::_rdtsc() });
        }
        Ticks(monotonic_ns())
    }

    /// Like [`Self::now`], but not before earlier loads: for a stamp that must follow another thread's.
    #[inline]
    pub fn now_ordered(self) -> Ticks {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction.
        unsafe {
            std::arch::x86_64::_mm_lfence();
        }
        self.now()
    }
}

#[inline(never)]
pub fn monotonic_ns() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable. The call cannot fail for this clock, so `errno` is left alone.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
