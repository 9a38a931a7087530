//! Turns the library's ticks into the run's time.
//!
//! Ticks are paired with `CLOCK_MONOTONIC` at every drain, and placed between the pairs around them, so no
//! rate is assumed. `CLOCK_REALTIME` is read once: a step in it cannot bend a trace.

use std::cell::Cell;
use std::time::{SystemTime, UNIX_EPOCH};

use xpuprof_report::model::event::{Start, Time};
use xpuprof_wire::clock::{Clock, Ticks, monotonic_ns};

use super::thinning;

/// With this many anchors, the older half is thinned.
const MAX_ANCHORS: usize = 4096;

#[derive(Clone, Copy, Default)]
struct Anchor {
    ticks: Ticks,
    time: Time,
}

/// From one anchor up to the next.
#[derive(Clone, Copy, Default)]
struct Interval {
    from: Anchor,
    ticks: u64,
    ns_per_tick: f64,
}

impl Interval {
    fn between(from: Anchor, to: Anchor) -> Self {
        let ticks = to.ticks.0 - from.ticks.0;
        Self { from, ticks, ns_per_tick: (to.time.0 - from.time.0) as f64 / ticks as f64 }
    }

    #[inline]
    fn time(self, ticks: Ticks) -> Option<Time> {
        let passed = ticks.0.wrapping_sub(self.from.ticks.0);
        (passed < self.ticks).then(|| Time(self.from.time.0 + (passed as f64 * self.ns_per_tick) as i64))
    }
}

/// Two clocks at one moment: the tightest of a few pairings, since any one may be interrupted.
fn tightest<T>(one: impl Fn() -> u64, other: impl Fn() -> T) -> (u64, T) {
    let pairing = |_| {
        let (before, reading, after) = (one(), other(), one());
        (after.wrapping_sub(before), (before.midpoint(after), reading))
    };
    (0..3).map(pairing).min_by_key(|(width, _)| *width).expect("there are three").1
}

pub struct HostClock {
    pub source: Clock,
    pub base_ns: i64,
    /// The run's time when `CLOCK_MONOTONIC` was zero.
    monotonic_zero: i64,
    /// Never empty, and strictly rising in both ticks and time.
    anchors: Vec<Anchor>,
    /// That in which the latest ticks fell, as the next nearly always do.
    interval: Cell<Interval>,
}

impl HostClock {
    pub fn new(source: Clock) -> Self {
        let (monotonic, real) = tightest(monotonic_ns, SystemTime::now);
        let real = real.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64);
        let base_ns = Start::base_before(real);
        let mut clock = Self {
            source,
            base_ns,
            monotonic_zero: real - base_ns - monotonic as i64,
            anchors: Vec::new(),
            interval: Cell::default(),
        };
        clock.anchors.push(clock.sample());
        clock
    }

    pub fn now(&self) -> Time {
        self.at_monotonic(monotonic_ns())
    }

    pub fn at_monotonic(&self, ns: u64) -> Time {
        Time(self.monotonic_zero.saturating_add_unsigned(ns))
    }

    fn sample(&self) -> Anchor {
        let (ticks, time) = tightest(|| self.source.now_ordered().0, || self.now());
        Anchor { ticks: Ticks(ticks), time }
    }

    /// Makes all ticks up to now convertible, and returns now.
    pub fn anchor(&mut self) -> Ticks {
        let anchor = self.sample();
        self.add(anchor);
        anchor.ticks
    }

    fn add(&mut self, anchor: Anchor) {
        if self.anchors.len() == MAX_ANCHORS {
            self.interval.take();
            self.anchors.retain(thinning::older_half(MAX_ANCHORS));
        }
        let last = self.last();
        if anchor.ticks > last.ticks && anchor.time > last.time {
            self.anchors.push(anchor);
        }
    }

    fn last(&self) -> Anchor {
        self.anchors[self.anchors.len() - 1]
    }

    /// Never falls as `ticks` rises. Ticks from outside the run are taken to its nearer end.
    #[inline]
    pub fn time(&self, ticks: Ticks) -> Time {
        self.interval.get().time(ticks).unwrap_or_else(|| self.search(ticks))
    }

    #[inline(never)]
    fn search(&self, ticks: Ticks) -> Time {
        let after = self.anchors.partition_point(|anchor| anchor.ticks <= ticks);
        let before = self.anchors[after.saturating_sub(1)];
        if let Some(&after) = self.anchors.get(after).filter(|_| after > 0) {
            self.interval.set(Interval::between(before, after));
        }
        self.interval.get().time(ticks).unwrap_or(before.time)
    }

    /// A number of ticks in nanoseconds, at the run's mean rate.
    pub fn duration_ns(&self, ticks: u64) -> u64 {
        (ticks as f64 * Interval::between(self.anchors[0], self.last()).ns_per_tick) as u64
    }

    /// What the part of a wrapper costs that the library does not time: hardly more than two readings.
    pub fn wrapper_cost_ns(&self) -> u64 {
        const WRAPPERS: u64 = 16;
        let trial = |_| {
            let readings = [(); 2 * WRAPPERS as usize + 1].map(|()| std::hint::black_box(self.source.now()));
            readings[readings.len() - 1].0.saturating_sub(readings[0].0)
        };
        self.duration_ns((0..3).map(trial).min().unwrap_or(0)) / WRAPPERS
    }

    pub fn elapsed_ticks(&self) -> u64 {
        self.last().ticks.0 - self.anchors[0].ticks.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_ticks_keep_their_times_in_bounded_memory_when_the_rate_changes() {
        let mut clock = HostClock::new(Clock::Monotonic);
        clock.anchors = vec![Anchor { ticks: Ticks(0), time: Time(0) }];
        for n in 1..=100_000 {
            let time = if n <= 99_000 { n * 1000 } else { 99_000_000 + (n - 99_000) * 1001 };
            clock.add(Anchor { ticks: Ticks(n as u64 * 4000), time: Time(time) });
        }
        assert!(clock.anchors.len() <= MAX_ANCHORS);
        assert_eq!(clock.time(Ticks(4_000_400)), Time(1_000_100));
        assert_eq!(clock.time(Ticks(99_500 * 4000)), Time(99_500_500));
        assert_eq!(clock.time(Ticks(u64::MAX)), Time(100_001_000));
    }

    #[test]
    fn a_reading_falls_between_the_times_around_it() {
        let mut clock = HostClock::new(Clock::best());
        let (before, ticks, after) = (clock.now(), clock.source.now_ordered(), clock.now());
        clock.anchor();
        assert!((before.0 - 1000..after.0 + 1000).contains(&clock.time(ticks).0));
    }
}
