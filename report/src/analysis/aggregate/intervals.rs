//! The union of a stream of intervals, in bounded memory.
//!
//! Recent intervals are kept one by one. Older ones are folded into bins, whose width doubles as the run
//! grows, and which remember only how much of them was covered. The union is exact unless an interval comes
//! so late that it begins or ends inside such a bin; what that leaves unknown is counted as error.

use crate::model::event::{Span, Time};
use crate::model::totals::Busy;

const BINS: u64 = 1024;
/// This many of the latest segments are never folded.
const RECENT: usize = 4096;
const MAX_SEGMENTS: usize = 3 * RECENT;

/// Of the time from `start` to `end`, between `least` and `most` nanoseconds are covered.
#[derive(Clone, Copy, Debug)]
struct Segment {
    start: i64,
    end: i64,
    least: u64,
    most: u64,
}

impl Segment {
    fn solid(start: i64, end: i64) -> Self {
        Self { start, end, least: end.abs_diff(start), most: end.abs_diff(start) }
    }

    /// What is known of the part from `start` to `end`, which lies within the segment.
    fn part(self, start: i64, end: i64) -> Self {
        let length = end.abs_diff(start);
        let rest = self.end.abs_diff(self.start) - length;
        Self { start, end, least: self.least.saturating_sub(rest), most: self.most.min(length) }
    }

    fn append(&mut self, next: Self) {
        self.end = next.end;
        self.least += next.least;
        self.most += next.most;
    }
}

#[derive(Clone, Debug, Default)]
pub struct IntervalUnion {
    /// In order, and disjoint.
    segments: Vec<Segment>,
}

impl IntervalUnion {
    #[inline(always)]
    pub fn add(&mut self, span: Span) {
        let (start, end) = (span.start.0, span.end.0);
        if start == end {
            return;
        }
        if self.segments.last().is_none_or(|last| last.end <= start) {
            // Made in its place: a copy would have to wait for the stores that made it.
            self.segments.extend(std::iter::once_with(|| Segment::solid(start, end)));
        } else {
            self.insert(start, end);
        }
        if self.segments.len() > MAX_SEGMENTS {
            self.fold();
        }
    }

    #[inline(never)]
    fn insert(&mut self, start: i64, end: i64) {
        let new = Segment::solid(start, end);
        let from = self.segments.partition_point(|segment| segment.end <= new.start);
        let to = from + self.segments[from..].iter().take_while(|segment| segment.start < new.end).count();
        let mut joined = new;
        if from < to {
            let (first, last) = (self.segments[from], self.segments[to - 1]);
            if first.start < new.start {
                joined = first.part(first.start, new.start);
                joined.append(new);
            }
            if new.end < last.end {
                joined.append(last.part(new.end, last.end));
            }
            if from + 1 == to {
                // Adding to one segment uncovers nothing, and covers no more than was added.
                joined.least = joined.least.max(first.least);
                joined.most = joined.most.min(first.most.saturating_add(new.most));
            }
        }
        self.segments.splice(from..to, [joined]);
    }

    #[cold]
    fn fold(&mut self) {
        let (old, origin) = (self.segments.len() - RECENT, self.segments[0].start);
        let width = (self.segments[old].start.abs_diff(origin) / BINS + 1).next_power_of_two();
        let (mut folded, mut next) = (0, 0);
        while next < old {
            let mut bin = self.segments[next];
            let bin_end = origin.saturating_add_unsigned(bin.start.abs_diff(origin) | (width - 1));
            next += 1;
            for segment in self.segments[next..old].iter().take_while(|segment| segment.end <= bin_end) {
                bin.append(*segment);
                next += 1;
            }
            self.segments[folded] = bin;
            folded += 1;
        }
        self.segments.drain(folded..old);
    }

    /// From its first start to its last end.
    pub fn extent(&self) -> Option<Span> {
        Some(Span { start: Time(self.segments.first()?.start), end: Time(self.segments.last()?.end) })
    }

    pub fn busy(&self) -> Busy {
        self.busy_within(None)
    }

    pub fn busy_within(&self, window: Option<Span>) -> Busy {
        let (from, to) = window.map_or((i64::MIN, i64::MAX), |window| (window.start.0, window.end.0));
        let overlapping = self.segments.iter().filter(|segment| segment.start < to && from < segment.end);
        let parts = overlapping.map(|segment| segment.part(segment.start.max(from), segment.end.min(to)));
        let (least, most) = parts.fold((0, 0), |(least, most), part| (least + part.least, most + part.most));
        Busy { ns: least + (most - least) / 2, error_ns: (most - least).div_ceil(2) }
    }

    /// The covered percentage of each of `cells` equal parts of `over`, rounded up so that a brief burst shows.
    pub fn activity(&self, over: Span, cells: usize) -> Vec<u8> {
        let width = over.duration_ns().max(1) as f64 / cells as f64;
        let position = |time: i64| time.saturating_sub(over.start.0) as f64 / width;
        let mut covered = vec![0.0; cells];
        for segment in &self.segments {
            let (from, to) = (position(segment.start), position(segment.end));
            let density =
                segment.least.midpoint(segment.most) as f64 / segment.end.abs_diff(segment.start) as f64;
            for (cell, sum) in covered.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
                *sum += density * (to.min(cell as f64 + 1.0) - from.max(cell as f64));
            }
        }
        covered.iter().map(|share: &f64| (share * 100.0).ceil().min(100.0) as u8).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn span(start: i64, end: i64) -> Span {
        Span { start: Time(start), end: Time(end) }
    }

    /// 3 ns in every 10, for 1 ms.
    fn long_run() -> IntervalUnion {
        let mut union = IntervalUnion::default();
        (0..100_000).for_each(|i| union.add(span(i * 10, i * 10 + 3)));
        union
    }

    #[test]
    fn a_long_run_is_exact_in_bounded_memory() {
        let union = long_run();
        assert_eq!(union.busy(), Busy { ns: 300_000, error_ns: 0 });
        assert!(union.segments.len() <= MAX_SEGMENTS);
        assert!(union.activity(span(0, 1_000_000), 8).iter().all(|cell| (30..=31).contains(cell)));
    }

    #[test]
    fn a_late_interval_that_covers_whole_bins_is_exact() {
        let mut union = long_run();
        union.add(span(0, 999_000));
        assert_eq!(union.busy(), Busy { ns: 999_300, error_ns: 0 });
    }

    proptest! {
        #[test]
        fn any_order_gives_the_union(spans in prop::collection::vec((0..500i64, 0..40i64), 0..60)) {
            let mut union = IntervalUnion::default();
            spans.iter().for_each(|&(start, length)| union.add(span(start, start + length)));
            let truth = (0..540).filter(|t| spans.iter().any(|&(s, l)| (s..s + l).contains(t))).count();
            prop_assert_eq!(union.busy(), Busy { ns: truth as u64, error_ns: 0 });
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(8))]
        #[test]
        fn very_late_intervals_stay_within_the_stated_error(
            spans in prop::collection::vec((0..900_000i64, 1..3000i64), 1..60),
        ) {
            let mut union = long_run();
            let mut covered: Vec<bool> = (0..1_000_000).map(|t| t % 10 < 3).collect();
            for (start, length) in spans {
                union.add(span(start, start + length));
                covered[start as usize..(start + length) as usize].fill(true);
            }
            let (busy, truth) = (union.busy(), covered.iter().filter(|&&is| is).count() as u64);
            prop_assert!(busy.ns.abs_diff(truth) <= busy.error_ns && busy.error_ns < truth / 10);
        }
    }
}
