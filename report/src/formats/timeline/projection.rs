//! Projects host ranges onto device queues: from the start of a range's first command to the end of its last.
//!
//! Projections on one lane nest or follow each other, as viewers require.

use std::collections::BTreeMap;
use std::io;

use super::lanes::Lanes;
use crate::formats::external_sort::ExternalSort;
use crate::formats::range_matcher::{OpenRange, RangeMatcher, RangeVisitor, span_of_words, span_words};
use crate::model::event::{LabelId, QueueId, Span, Time};

/// Each of these is tried in turn. On further lanes nothing nests, so a free one needs no search.
const NESTING_LANES: usize = 64;

pub struct Projected {
    pub queue: QueueId,
    /// Counts up from zero in each queue.
    pub lane: usize,
    pub label: LabelId,
    pub span: Span,
}

/// What a range's commands cover, not counting those of the ranges inside it that are still open.
type Extents = BTreeMap<QueueId, Span>;

fn widen(extents: &mut Extents, (&queue, &span): (&QueueId, &Span)) {
    let extent = extents.entry(queue).or_insert(span);
    *extent = Span { start: extent.start.min(span.start), end: extent.end.max(span.end) };
}

struct Projector(ExternalSort<5>);

impl RangeVisitor for Projector {
    type State = Extents;

    fn begin(&mut self, _: LabelId, _: Span) -> Extents {
        Extents::new()
    }

    fn command(&mut self, innermost: &mut OpenRange<Extents>, queue: u64, ran: Option<Span>) {
        ran.iter().for_each(|span| widen(&mut innermost.state, (&QueueId(queue as u32), span)));
    }

    fn end(&mut self, mut range: OpenRange<Extents>, open: &mut [OpenRange<Extents>], depth: usize) {
        let (outer, inner) = open.split_at_mut(depth);
        if let Some(parent) = outer.last_mut() {
            range.state.iter().for_each(|extent| widen(&mut parent.state, extent));
        }
        inner.iter().flat_map(|inner| &inner.state).for_each(|extent| widen(&mut range.state, extent));
        for (queue, span) in range.state {
            let [start, length] = span_words(span);
            self.0.push([queue.0.into(), start, length, depth as u64, range.label.0.into()]);
        }
    }
}

/// Hands over the projections one queue after another, in order of start, the outer before the inner.
pub fn project(matcher: RangeMatcher, mut emit: impl FnMut(Projected)) -> io::Result<()> {
    let mut projector = Projector(ExternalSort::default());
    matcher.walk(&mut projector)?;
    // By lane, the end and the depth on the host of each slice that is open.
    let (mut lanes, mut current) = (Vec::<Vec<(Time, u64)>>::new(), 0);
    let mut further = Lanes::default();
    projector.0.finish(|[queue, start, length, depth, label]| {
        if std::mem::replace(&mut current, queue) != queue {
            (lanes, further) = Default::default();
        }
        let span = span_of_words([start, length]);
        let fits = |open: &mut Vec<(Time, u64)>| {
            while open.pop_if(|(end, _)| *end <= span.start).is_some() {}
            // A range must not look as if it were part of its sibling.
            open.last().is_none_or(|&(end, outer_depth)| span.end <= end && outer_depth < depth)
        };
        let mut lane = lanes.iter_mut().position(fits).unwrap_or(lanes.len());
        if lane < NESTING_LANES {
            lanes.resize_with(lanes.len().max(lane + 1), Vec::new);
            lanes[lane].push((span.end, depth));
        } else {
            lane += further.place(span);
        }
        emit(Projected { queue: QueueId(queue as u32), lane, label: LabelId(label as u32), span });
    })
}
