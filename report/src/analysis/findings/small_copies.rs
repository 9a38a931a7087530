//! `small-copies`: a row of copies, each so small that its time is all latency.
//!
//! One copy in their place would save the time of all but the first, and the gaps between them but for what the
//! host spent in its own code, which may have been making the data. Timing each copy adds to those gaps, so what
//! the tracer measured of that is taken off.

use rustc_hash::FxHashMap;

use super::book::{Book, Claim, Entry, Topic};
use super::step::Step;
use super::timed::Timed;
use crate::model::event::{Command, Direction, End, Role, Work};
use crate::model::finding::{Finding, Rule};
use crate::model::units::count;

const MOST_BYTES: u64 = 16 << 10;
const LEAST_IN_A_ROW: usize = 8;
/// A copy that takes longer to start is held up by something else, as one large copy would be.
const MOST_LATENCY_NS: u64 = 1_000_000;

#[derive(Default)]
pub struct Watch {
    length: usize,
    /// The claims of a row that is still too short.
    /// Each that won its gap has whether its copy blocked.
    held: Vec<(Claim, Option<bool>)>,
    /// The copies whose gaps are in each finding.
    gaps: FxHashMap<Topic, Timed>,
    /// The latest copy's own time, which is no part of any gap.
    copy_ns: u64,
}

fn small(work: &Work) -> Option<Direction> {
    match work.command {
        Command::Copy { direction, bytes: Some(..=MOST_BYTES), .. } => Some(direction),
        _ => None,
    }
}

/// Whether both are small copies that could be one.
pub fn continues_row(before: &Work, work: &Work) -> bool {
    small(work).is_some() && small(before) == small(work) && before.queue == work.queue
}

impl Watch {
    /// The claim is on the gap alone. Once that is settled, it goes to [`Self::hold`].
    #[inline]
    pub fn step(&mut self, step: &Step) -> Option<Claim> {
        let direction = small(step.work)?;
        let topic = Topic::SmallCopies(direction);
        if !step.previous.is_some_and(|before| continues_row(before, step.work)) {
            (self.length, self.copy_ns) = (0, 0);
            self.held.clear();
            return Some(step.claim(topic, 0));
        }
        self.copy_ns = step.alone_ns();
        let mut other_ns = 0;
        step.idle_calls(|call, ns| {
            other_ns += if matches!(call.role, Role::Submit | Role::Sync) { 0 } else { ns }
        });
        let latency_ns = step.own_ns().map_or(0, |own_ns| step.gap_ns().saturating_sub(own_ns + other_ns));
        Some(step.claim(topic, latency_ns.min(MOST_LATENCY_NS)))
    }

    pub fn hold(&mut self, book: &mut Book, step: &Step, claim: Claim) {
        self.length += 1;
        self.held.push((
            Claim { ns: claim.ns.saturating_add(self.copy_ns), ..claim },
            (claim.ns > 0).then(|| step.blocked()),
        ));
        if self.length >= LEAST_IN_A_ROW {
            for (claim, blocked) in self.held.drain(..) {
                if let Some(blocked) = blocked {
                    self.gaps.entry(claim.topic).or_default().add(blocked);
                }
                book.enter(&claim);
            }
        }
    }

    /// The part of a finding's gaps that went on timing its copies.
    pub fn timing_ns(&self, direction: Direction, end: &End) -> u64 {
        self.gaps.get(&Topic::SmallCopies(direction)).map_or(0, |copies| copies.cost_ns(end))
    }
}

pub fn finding(entry: &Entry, direction: Direction) -> Finding {
    let what = format!(
        "{} copies ({}) of at most 16 KiB ran in rows of {LEAST_IN_A_ROW} or more.",
        count(entry.count),
        direction.label()
    );
    entry.finding(Rule::SmallCopies, what, "Pack each row's data, and copy it at once.")
}
