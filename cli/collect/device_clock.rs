//! Places a device's timestamps on the host's clock, assuming nothing of the clock that they come from.
//!
//! Each command bounds the offset between the two clocks: it started after its call began, and ended before
//! it was seen to be complete. Where the driver stamps the queueing, that happened inside the call, which
//! is much tighter. The offset starts as low as the first command allows, and moves only as far as a later
//! command's bounds force it. So it settles within a microsecond or so, follows drift, and leaves
//! durations and gaps as the device gave them.
//!
//! NVIDIA's driver stamps the queueing late, after the call, if a user event holds the command back. So a stamp of
//! the queueing never moves the offset far down.

use xpuprof_report::model::event::{Span, Time};

/// Two clocks' rates differ by less than one part in this many.
const DRIFT: i64 = 1000;
/// A device's clock may be this coarse.
const RESOLUTION_NS: i128 = 1000;
/// A clock that moves by more than this, beyond its drift, has jumped.
const JUMP_NS: i128 = 1_000_000;
/// A stamp of the queueing that falls this far after its call, beyond the drift, was taken late.
const LATE_NS: i128 = 50_000;

/// A command's times on the device's clock, in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamps {
    pub queued: Option<u64>,
    pub start: u64,
    pub end: u64,
}

/// What the host saw of a command.
#[derive(Clone, Copy, Debug)]
pub struct HostBounds {
    /// The call that submitted it.
    pub call: Span,
    pub complete_by: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostTiming {
    pub span: Span,
    pub queued_ns: Option<u64>,
}

/// Where a queue's latest command ended, on both clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct QueueEnd {
    pub device: u64,
    pub host: Time,
}

/// A range of offsets, from device time to host time.
#[derive(Clone, Copy, Debug)]
struct Bounds {
    low: i128,
    high: i128,
}

#[derive(Clone, Copy, Debug)]
struct Calibration {
    /// The offset in use, and the highest that the commands so far allow.
    bounds: Bounds,
    /// The highest offset at which the latest command was queued inside its call.
    in_call: i128,
    /// The latest command.
    stamps: Timestamps,
    host_bounds: HostBounds,
}

impl Calibration {
    /// What it becomes with another command, unless that disagrees with it.
    #[inline(always)]
    fn with(&self, next: Self) -> Option<Self> {
        let (old, new) = (self.host_bounds, next.host_bounds);
        let elapsed = old.complete_by.max(new.complete_by).0 - old.call.start.min(new.call.start).0;
        let drift = i128::from(elapsed / DRIFT);
        let stands_still = (next.stamps.start, next.stamps.end) == (self.stamps.start, self.stamps.end)
            && i128::from(new.call.start.0 - old.call.start.0) > RESOLUTION_NS
            && new.call.start > old.complete_by;
        let jumped = next.bounds.low > self.bounds.high + drift + JUMP_NS
            || next.bounds.high < self.bounds.low - drift - JUMP_NS;
        let is_late = self.bounds.low > next.in_call + drift + LATE_NS;
        let low =
            self.bounds.low.clamp(next.bounds.low, if is_late { next.bounds.high } else { next.in_call });
        let high = (self.bounds.high + drift).clamp(low, next.bounds.high);
        (!stands_still && !jumped).then_some(Self { bounds: Bounds { low, high }, ..next })
    }
}

#[derive(Default)]
pub struct DeviceClock {
    current: Option<Calibration>,
    /// From the last command that disagreed. If another agrees with it, the clock has been set.
    candidate: Option<Calibration>,
}

impl DeviceClock {
    /// `None` if the stamps cannot be true.
    pub fn place(
        &mut self,
        stamps: Timestamps,
        host_bounds: HostBounds,
        queue: &mut QueueEnd,
    ) -> Option<HostTiming> {
        let at = |time: Time| i128::from(time.0);
        let (start, end) = (i128::from(stamps.start), i128::from(stamps.end));
        let window = host_bounds.complete_by.0.checked_sub(host_bounds.call.start.0)?;
        let (window, longest) =
            (i128::from(window), i128::from(window) + i128::from(window / DRIFT) + RESOLUTION_NS);
        // No real clock is in its first microsecond: drivers that keep no time count 0, 1, 2, 3.
        if start < RESOLUTION_NS || end < start || window < 0 || end - start > longest {
            return None;
        }
        let duration = (end - start).min(window);
        let hard = Bounds {
            low: at(host_bounds.call.start) - start,
            high: at(host_bounds.complete_by) - duration - start,
        };

        let queued =
            stamps.queued.map(i128::from).filter(|&queued| queued <= start && start - queued <= longest);
        let tight = queued.map_or(hard, |queued| Bounds {
            low: (at(host_bounds.call.start) - queued).clamp(hard.low, hard.high),
            high: (at(host_bounds.call.end) - queued).clamp(hard.low, hard.high),
        });
        let bounds = Bounds { low: tight.low, high: hard.high };
        let offset = self.calibrate(Calibration { bounds, in_call: tight.high, stamps, host_bounds })?;

        // A correction backwards must not make commands overlap that did not.
        let clear = if stamps.start >= queue.device { at(queue.host) - start } else { offset };
        let host_start = (start + offset.max(clear.min(hard.high))) as i64;
        let span = Span { start: Time(host_start), end: Time(host_start + duration as i64) };
        *queue = QueueEnd { device: stamps.end, host: span.end };
        let late_by = (offset - tight.high).max(0);
        Some(HostTiming { span, queued_ns: queued.map(|queued| (start - queued + late_by) as u64) })
    }

    fn calibrate(&mut self, next: Calibration) -> Option<i128> {
        let Some(current) = &mut self.current else {
            self.current = Some(next);
            return Some(next.bounds.low);
        };
        if let Some(agreed) = current.with(next) {
            *current = agreed;
        } else if let Some(agreed) = self.candidate.and_then(|candidate| candidate.with(next)) {
            // Commands from before the change may yet arrive.
            self.candidate = Some(std::mem::replace(current, agreed));
        } else {
            self.candidate = Some(next);
            return None;
        }
        Some(current.bounds.low)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const EPOCH: i64 = 1_700_000_000_000_000_000;

    /// A command whose call takes 4 µs, which is queued after 1 and runs from 10 to 60, seen complete at 70.
    fn place(clock: &mut DeviceClock, at: i64, device: impl Fn(i64) -> i64) -> Option<HostTiming> {
        let stamp = |after| device(at + after) as u64;
        let stamps = Timestamps { queued: Some(stamp(1000)), start: stamp(10_000), end: stamp(60_000) };
        let host_bounds = HostBounds {
            call: Span { start: Time(at), end: Time(at + 4000) },
            complete_by: Time(at + 70_000),
        };
        clock.place(stamps, host_bounds, &mut QueueEnd::default())
    }

    #[test]
    fn a_drifting_clock_is_followed_to_within_the_length_of_a_call() {
        for parts_per_million in [-400, 0, 400] {
            let mut clock = DeviceClock::default();
            for at in (0..1000).map(|n| n * 1_000_000_000) {
                let placed =
                    place(&mut clock, at, |time| EPOCH + time + time / 1000 * parts_per_million / 1000)
                        .unwrap();
                assert!((placed.span.start.0 - (at + 10_000)).abs() <= 4000, "{placed:?} at {at}");
                assert!(placed.span.duration_ns().abs_diff(50_000) <= 21);
            }
        }
    }

    #[test]
    fn a_clock_that_is_set_costs_one_command() {
        let mut clock = DeviceClock::default();
        let timed =
            |n: i64| place(&mut clock, n * 100_000, |time| EPOCH + time + n / 3 * 5_000_000_000).is_some();
        assert_eq!((0..6).map(timed).collect::<Vec<_>>(), [true, true, true, false, true, true]);
    }

    /// The figures are an H100's. Its driver stamps the queueing when a user event lets the command go.
    #[test]
    fn a_command_that_is_held_back_stays_where_it_ran() {
        let held = |clock: &mut DeviceClock, n: i64| {
            let (called, released) = (333_000 + n * 7000, 22_712_000 + n * 12_000);
            let [queued, start, end] = [0, 7000, 13_000].map(|after| (EPOCH + released + after) as u64);
            let call = Span { start: Time(called), end: Time(called + 7000) };
            let host_bounds = HostBounds { call, complete_by: Time(26_384_000) };
            let stamps = Timestamps { queued: Some(queued), start, end };
            (clock.place(stamps, host_bounds, &mut QueueEnd::default()).unwrap(), called, released + 7000)
        };
        let mut clock = DeviceClock::default();
        place(&mut clock, 0, |time| EPOCH + time).unwrap();
        for n in 0..300 {
            let (placed, called, started) = held(&mut clock, n);
            assert!(placed.span.start.0.abs_diff(started) <= 4000, "{placed:?} at {n}");
            assert!(placed.queued_ns.unwrap().abs_diff((started - called) as u64) <= 11_000);
        }

        // As a device's first, it costs no later command its time.
        let mut clock = DeviceClock::default();
        held(&mut clock, 0);
        let next = place(&mut clock, 27_000_000, |time| EPOCH + time).unwrap();
        assert!(next.span.start.0.abs_diff(27_010_000) <= 4000);
    }

    #[test]
    fn nonsense_is_untimed() {
        let fresh = |device: fn(i64) -> i64| place(&mut DeviceClock::default(), 0, device);
        assert_eq!(fresh(|time| time / 20_000), None, "counts 0 to 3");
        assert_eq!(fresh(|time| EPOCH - time), None, "runs backwards");
        assert_eq!(fresh(|time| EPOCH + time * 2), None, "lasts longer than the host waited");
        let mut clock = DeviceClock::default();
        let stuck = |n: i64| place(&mut clock, n * 100_000, |time| EPOCH + time % 100_000).is_some();
        assert_eq!((0..4).map(stuck).collect::<Vec<_>>(), [true, false, false, false]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn whatever_the_stamps_placed_work_lies_between_its_call_and_its_sync(
            commands in prop::collection::vec(
                (prop_oneof![any::<u64>(), 0..200_000u64], 0..9000u64, 0..9000u64, [0..100_000i64, 0..9000, 0..50_000]),
                1..40,
            ),
        ) {
            let (mut clock, mut queue) = (DeviceClock::default(), QueueEnd::default());
            for (start, waited, duration, [begin, call, rest]) in commands {
                let stamps = Timestamps { queued: start.checked_sub(waited), start, end: start.wrapping_add(duration) };
                let host_bounds = HostBounds { call: Span { start: Time(begin), end: Time(begin + call) }, complete_by: Time(begin + rest) };
                if let Some(HostTiming { span, .. }) = clock.place(stamps, host_bounds, &mut queue) {
                    prop_assert!(host_bounds.call.start <= span.start && span.start <= span.end && span.end <= host_bounds.complete_by);
                }
            }
        }
    }
}
