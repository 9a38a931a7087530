//! Attributes wasted time to the innermost range that was open on its thread.

use rustc_hash::FxHashMap;

use crate::formats::range_matcher::{OpenRange, RangeMatcher, RangeVisitor};
use crate::model::event::{Event, LabelId, Span, ThreadId, Time};
use crate::model::totals::add;

/// Each stretch of wasted time enters the matcher as a command, tagged with its saving.
#[derive(Default)]
pub struct TimeByRange(RangeMatcher);

#[derive(Default)]
struct Sums(FxHashMap<(u32, LabelId), u64>);

impl TimeByRange {
    /// Takes labels and ranges.
    pub fn event(&mut self, event: &Event) {
        self.0.event(event);
    }

    #[inline]
    pub fn note(&mut self, thread: ThreadId, time: Time, tag: u32, ns: u64) {
        let end = Time(time.0.saturating_add_unsigned(ns));
        self.0.command(thread, time, tag.into(), Some(Span { start: time, end }));
    }

    /// The time of each tag in each label's ranges. Empty unless every stretch could be placed.
    pub fn finish(self) -> FxHashMap<(u32, LabelId), u64> {
        let mut sums = Sums::default();
        if self.0.has_gaps || self.0.walk(&mut sums).is_err() { FxHashMap::default() } else { sums.0 }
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
