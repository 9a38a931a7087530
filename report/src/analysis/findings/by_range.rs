//! Attributes wasted time to the innermost range that was open on its thread.

use rustc_hash::FxHashMap;

use super::rule::share;
use super::savings::Claim;
use crate::formats::range_matcher::{OpenRange, Outstanding, RangeMatcher, RangeVisitor};
use crate::model::event::{Event, LabelId, Span, Time};
use crate::model::totals::add;

/// A claim that is spread over a stretch is noted at a point in each part of this length, and at most at so many.
const PART_NS: u64 = 250_000;
const MAX_POINTS: u64 = 16;

/// Each stretch of wasted time enters the matcher as a command, tagged with its saving.
#[derive(Default)]
pub struct TimeByRange {
    matcher: RangeMatcher,
    /// How far into its part a point lies. It moves on by the golden ratio, so that no range is always hit or missed.
    phase: u16,
    /// Of what is settled.
    sums: Sums,
    /// How far the next settling goes.
    due: Option<Time>,
}

#[derive(Default)]
struct Sums(FxHashMap<(u32, LabelId), u64>);

/// Its records may be in a file. A copy is for a view of a run that is still going on, whose findings name no range.
impl Clone for TimeByRange {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl TimeByRange {
    /// Takes labels and ranges.
    pub fn event(&mut self, event: &Event) {
        self.matcher.event(event);
    }

    #[inline(always)]
    pub fn note(&mut self, claim: &Claim, tag: u32) {
        match claim.spread_ns {
            0 => self.point(claim, claim.time, claim.ns, tag),
            _ => self.spread(claim, tag),
        }
    }

    #[inline(never)]
    fn spread(&mut self, claim: &Claim, tag: u32) {
        let points = (claim.spread_ns / PART_NS).clamp(1, MAX_POINTS);
        let part_ns = claim.spread_ns / points;
        self.phase = self.phase.wrapping_add(40_503);
        let first_ns = share(part_ns, self.phase.into(), 1 << 16);
        for point in 0..points {
            let time = Time(claim.time.0.saturating_add_unsigned(first_ns + point * part_ns));
            self.point(claim, time, claim.ns / points, tag);
        }
    }

    #[inline(always)]
    fn point(&mut self, claim: &Claim, time: Time, ns: u64, tag: u32) {
        let end = Time(time.0.saturating_add_unsigned(ns));
        self.matcher.command(claim.thread, time, tag.into(), Some(Span { start: time, end }));
    }

    /// Whether it is time to [`Self::settle`]. One that is asked this writes no file from then on.
    pub fn is_filling(&mut self) -> bool {
        self.matcher.stay_in_memory();
        self.matcher.is_filling()
    }

    /// Rules claim time in hindsight, so it stays one turn behind `until`. A still later claim counts for no range.
    pub fn settle(&mut self, until: Time, outstanding: &Outstanding) {
        let until = self.due.replace(until).unwrap_or(Time(i64::MIN));
        self.matcher.has_gaps |= self.matcher.settle(until, outstanding, &mut self.sums).is_err();
    }

    /// The time of each tag in each label's ranges. Empty unless every stretch could be placed.
    pub fn finish(self) -> FxHashMap<(u32, LabelId), u64> {
        let mut sums = self.sums;
        if self.matcher.has_gaps || self.matcher.walk(&mut sums).is_err() {
            FxHashMap::default()
        } else {
            sums.0
        }
    }
}

impl RangeVisitor for Sums {
    type State = ();

    fn begin(&mut self, _: LabelId, _: Span) {}

    fn command(&mut self, innermost: &mut OpenRange<()>, tag: u64, ran: Option<Span>) {
        add(self.0.entry((tag as u32, innermost.label)).or_default(), ran.map_or(0, Span::duration_ns));
    }

    fn end(&mut self, _: OpenRange<()>, _: &mut [OpenRange<()>], _: usize) {}
}
