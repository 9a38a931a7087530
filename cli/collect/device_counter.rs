//! Turns the values of a device's counter, which wraps and drifts, into times on the host's clock.
//!
//! The library reads the counter beside the host's clock now and then. Those readings say what it showed at
//! any time, and so which period a command's timestamps are from, and whether they can be true at all. Durations
//! are at the rate that the driver states, as far as they fit: see [`MAX_LATE_NS`].

use std::collections::VecDeque;

use xpuprof_report::model::event::{Span, Time};

use super::device_clock::{HostBounds, HostTiming, QueueEnd};
use super::thinning;

/// With this many readings, every other one of the older half is forgotten.
const MAX_READINGS: usize = 1024;
/// A driver may work a reading out from an earlier one, and be this wrong.
const SLACK_NS: f64 = 1e6;
/// The true rate differs from the stated one by less than this part.
const DRIFT: f64 = 0.01;
/// At the stated rate, a fast counter's durations add up to more than the time that passed, and would push a busy
/// queue's commands ever later. One that would end later than this loses its excess.
const MAX_LATE_NS: i64 = 20_000;
/// Counts start here, so that none is negative.
const ORIGIN_SECONDS: i128 = 1000;

#[derive(Clone, Copy)]
struct Reading {
    time: Time,
    /// Half the time that the reading took.
    uncertainty_ns: u64,
    /// Unwrapped.
    count: i128,
}

pub struct DeviceCounter {
    ticks_per_second: u64,
    /// How many values it has.
    period: i128,
    /// What it showed when its unwrapped count was zero.
    zero: i128,
    /// Never empty, and rising in time.
    readings: VecDeque<Reading>,
    /// The part of each duration that is excess by the readings, and that is even if they are [`SLACK_NS`] wrong.
    /// A command that nothing pushes loses only the second.
    excess: f64,
    sure_excess: f64,
}

impl DeviceCounter {
    /// From a first reading, taken `during` a span. `None` if no counter is like that.
    pub fn new(ticks_per_second: u64, bits: u32, during: Span, shown: u64) -> Option<Self> {
        if !(1000..1 << 40).contains(&ticks_per_second) || !(1..=64).contains(&bits) {
            return None;
        }
        let count = ORIGIN_SECONDS * i128::from(ticks_per_second);
        let (zero, readings) = (i128::from(shown) - count, [Reading::new(during, count)].into());
        Some(Self { ticks_per_second, period: 1 << bits, zero, readings, excess: 0.0, sure_excess: 0.0 })
    }

    pub fn add(&mut self, during: Span, shown: u64) {
        let mut reading = Reading::new(during, 0);
        if self.readings.back().is_some_and(|last| last.time >= reading.time) {
            return;
        }
        let expected = self.count_at(reading.time).0;
        reading.count = self.at_or_after(expected - self.period / 2, shown);
        if self.readings.len() == MAX_READINGS {
            self.readings.retain(thinning::older_half(MAX_READINGS));
        }
        self.readings.push_back(reading);

        let first = self.readings[0];
        let longest_ns = reading.time.0.abs_diff(first.time.0) as f64
            + (first.uncertainty_ns + reading.uncertainty_ns) as f64;
        let stated_ns = (reading.count - first.count - 1) as f64 * 1e9 / self.ticks_per_second as f64;
        let excess =
            |ns: f64| Some(1.0 - ns / stated_ns).filter(|part| (0.0..DRIFT).contains(part)).unwrap_or(0.0);
        (self.excess, self.sure_excess) = (excess(longest_ns), excess(longest_ns + SLACK_NS));
    }

    /// The first count from `floor` on at which the counter shows `shown`.
    fn at_or_after(&self, floor: i128, shown: u64) -> i128 {
        floor + ((i128::from(shown) - self.zero - floor) & (self.period - 1))
    }

    /// The reading nearest to some point, and the counts in a nanosecond there. `distance` is a reading's
    /// from that point, and negative for one before it.
    fn near(&self, distance: impl Fn(&Reading) -> i128) -> (Reading, f64) {
        let last = self.readings.len() - 1;
        // The two readings around the point, or the two nearest to it. Nearly all points are recent.
        let is_recent = distance(&self.readings[last.saturating_sub(1)]) <= 0;
        let second = if is_recent {
            last
        } else {
            self.readings.partition_point(|reading| distance(reading) <= 0).max(1).min(last)
        };
        let (from, to) = (self.readings[second.saturating_sub(1)], self.readings[second]);
        let stated = self.ticks_per_second as f64 / 1e9;
        let measured = (to.count - from.count) as f64 / to.time.0.abs_diff(from.time.0) as f64;
        let rate = if (measured / stated - 1.0).abs() < DRIFT { measured } else { stated };
        (if distance(&from).abs() < distance(&to).abs() { from } else { to }, rate)
    }

    /// The count at a time, and by how many it may be off.
    fn count_at(&self, time: Time) -> (i128, i128) {
        let (near, rate) = self.near(|reading| i128::from(reading.time.0) - i128::from(time.0));
        let elapsed = (time.0 - near.time.0) as f64;
        let uncertainty_ns = SLACK_NS + near.uncertainty_ns as f64 + elapsed.abs() * DRIFT;
        (near.count + (elapsed * rate) as i128, (uncertainty_ns * rate) as i128)
    }

    fn time_at(&self, count: i128) -> Time {
        let (near, rate) = self.near(|reading| reading.count - count);
        Time(near.time.0.saturating_add(((count - near.count) as f64 / rate) as i64))
    }

    /// `None` if the command cannot have started and ended when the counter showed these values. Otherwise it
    /// lies between its call's start and the moment when it was seen to be complete.
    pub fn place(
        &self,
        start: u64,
        end: u64,
        host_bounds: HostBounds,
        queue: &mut QueueEnd,
    ) -> Option<HostTiming> {
        let HostBounds { call, complete_by } = host_bounds;
        let ((submitted, early), (seen, late)) = (self.count_at(call.start), self.count_at(complete_by));
        let first = self.at_or_after(submitted - early, start);
        let length = i128::from(end.wrapping_sub(start)) & (self.period - 1);
        let (rate, window) = (i128::from(self.ticks_per_second), complete_by.0 - call.start.0);
        let duration = (length * 1_000_000_000 + rate / 2) / rate;
        // An event that nothing has written shows one value twice.
        if length == 0
            || first + length > seen + late
            || window < 0
            || duration as f64 > window as f64 * (1.0 + DRIFT) + 1e9 / rate as f64
        {
            return None;
        }
        // Neither a new reading nor rounding may make commands overlap that did not.
        let clear = if first as u64 >= queue.device { queue.host } else { call.start };
        let began = self.time_at(first);
        let is_pushed = clear > began.max(call.start);
        let excess = (duration as f64 * if is_pushed { self.excess } else { self.sure_excess }) as i64;
        let late = clear.0.saturating_sub(began.0).max(0).saturating_add(excess);
        let duration =
            (duration - i128::from((late - MAX_LATE_NS).clamp(0, excess))).min(window.into()) as i64;
        let start = began.max(clear).clamp(call.start, Time(complete_by.0 - duration));
        let span = Span { start, end: Time(start.0 + duration) };
        *queue = QueueEnd { device: (first + length) as u64, host: span.end };
        Some(HostTiming { span, queued_ns: Some(start.0.abs_diff(call.start.0)) })
    }
}

impl Reading {
    fn new(during: Span, count: i128) -> Self {
        let uncertainty_ns = during.duration_ns() / 2;
        Self { time: Time(during.start.0.saturating_add_unsigned(uncertainty_ns)), uncertainty_ns, count }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: i64 = 1_000_000_000;

    /// 32 bits at 12 MHz, 500 millionths fast, which wrap one second in and then every 358.
    fn shown(ns: i64) -> u64 {
        (i128::from(ns - SECOND) * 12_006_000 / i128::from(SECOND)) as u64 & 0xffff_ffff
    }

    fn instant(ns: i64) -> Span {
        Span { start: Time(ns - 500), end: Time(ns + 500) }
    }

    /// A command that is submitted at `at`, and is seen to have ended 3 ms later.
    fn place(counter: &mut DeviceCounter, at: i64, start: u64, end: u64) -> Option<Span> {
        counter.add(instant(at + 3_001_000), shown(at + 3_001_000));
        let host_bounds = HostBounds {
            call: Span { start: Time(at), end: Time(at + 2000) },
            complete_by: Time(at + 3_000_000),
        };
        counter.place(start, end, host_bounds, &mut QueueEnd::default()).map(|placed| placed.span)
    }

    fn counter() -> DeviceCounter {
        DeviceCounter::new(12_000_000, 32, instant(0), shown(0)).unwrap()
    }

    #[test]
    fn commands_keep_their_times_across_a_wrap_and_after_whole_laps_of_silence() {
        let mut counter = counter();
        for at in [SECOND / 2, SECOND - 1_000_000, 2 * SECOND, 1500 * SECOND] {
            let span = place(&mut counter, at, shown(at + 500_000), shown(at + 1_500_000)).unwrap();
            assert!(span.start.0.abs_diff(at + 500_000) <= 200, "{span:?} at {at}");
            assert!(span.duration_ns().abs_diff(1_000_500) <= 84, "{span:?} at {at}");
        }
    }

    /// Kernels of 20 ms, 1 µs apart, which are submitted at once. The counter is read before and after all.
    fn busy_queue(millionths_fast: i64, last_reading: impl Fn(i64) -> Span) -> Vec<(i64, Span)> {
        let shown = |ns: i64| (i128::from(ns) * i128::from(1_000_000 + millionths_fast) / 100_000_000) as u64;
        let (mut counter, end) = (DeviceCounter::new(10_000_000, 64, instant(0), 0).unwrap(), 2_000_300_000);
        counter.add(last_reading(end), shown(end));
        let host_bounds = HostBounds { call: instant(1000), complete_by: Time(end) };
        let mut queue = QueueEnd::default();
        let mut place =
            |at| counter.place(shown(at), shown(at + 20_000_000), host_bounds, &mut queue).unwrap();
        (0..100).map(|n| 100_000 + n * 20_001_000).map(|at| (at, place(at).span)).collect()
    }

    #[test]
    fn a_fast_counter_neither_pushes_a_busy_queue_along_nor_makes_it_overlap() {
        for millionths in [-2000, 100, 2000, 8000] {
            let kernels = busy_queue(millionths, instant);
            // The first keeps what a wrong reading could explain: 1 ms in 2 s.
            for (at, span) in &kernels {
                assert!((-200..=MAX_LATE_NS + 11_000).contains(&(span.start.0 - at)), "{span:?} at {at}");
                let (truth, stated) = (20_000_000, 20_000_000 + 20 * millionths);
                let between = truth.min(stated) - 100..=truth.max(stated) + 100;
                assert!(between.contains(&(span.duration_ns() as i64)), "{span:?} at {at}");
            }
            assert!(kernels.windows(2).all(|two| two[0].1.end <= two[1].1.start), "{millionths}");
        }
    }

    #[test]
    fn an_interrupted_reading_shortens_no_command() {
        let kernels = busy_queue(0, |end| Span { start: Time(end - 5_000_000), end: Time(end) });
        assert!(kernels.iter().all(|(_, span)| span.duration_ns() == 20_000_000));
    }

    #[test]
    fn a_wrong_reading_shortens_no_command_that_has_room() {
        let mut counter = DeviceCounter::new(10_000_000, 64, instant(0), 0).unwrap();
        counter.add(instant(200_000_000), 2_009_000);
        let host_bounds = HostBounds { call: instant(1000), complete_by: Time(200_000_000) };
        let placed = counter.place(500_000, 1_500_000, host_bounds, &mut QueueEnd::default()).unwrap();
        assert_eq!(placed.span.duration_ns(), 100_000_000);
    }

    #[test]
    fn values_from_outside_the_commands_life_are_refused_even_for_the_first() {
        let at = SECOND / 2;
        let moved = |by: i64| (shown(at + by + 500_000), shown(at + by + 1_500_000));
        for (start, end) in
            [(0, 0), (1, 1), (moved(0).1, moved(0).0), moved(120 * SECOND), moved(-10_000_000)]
        {
            assert_eq!(place(&mut counter(), at, start, end), None, "{start}..{end}");
        }
    }
}
