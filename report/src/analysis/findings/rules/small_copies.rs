//! `small-copies`: a row of copies, each so small that its time is all latency.
//!
//! One copy in their place would save the time of all but the first, and the gaps between them but for what the
//! host spent in its own code, which may have been making the data. Timing each copy adds to those gaps, so what
//! the tracer measured of that is taken off.

use rustc_hash::FxHashMap;

use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::copies::{TimedCopies, could_be_one_copy, small};
use crate::analysis::findings::rule::{Advice, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::Role;
use crate::model::units::count;

const MIN_IN_A_ROW: usize = 8;
/// A copy that takes longer to start is held up by something else, as one large copy would be.
const MAX_LATENCY_NS: u64 = 1_000_000;

#[derive(Default)]
pub struct SmallCopies {
    length: usize,
    /// The claims of a row that is still too short.
    /// Each that won its gap has whether its copy blocked.
    held: Vec<(Claim, Option<bool>)>,
    /// The copies whose gaps are in each finding.
    gaps: FxHashMap<Subject, TimedCopies>,
    /// The latest copy's own time, which is no part of any gap.
    copy_ns: u64,
}

impl Rule for SmallCopies {
    const NAME: &'static str = "small-copies";

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let subject = Subject::Copies(small(timed.work)?);
        if !timed.previous.is_some_and(|before| could_be_one_copy(before, timed.work)) {
            (self.length, self.copy_ns) = (0, 0);
            self.held.clear();
            return Some(timed.claim(subject, 0));
        }
        self.copy_ns = timed.alone_ns();
        let mut other_ns = 0;
        timed.idle_calls(|call, ns| {
            other_ns += if matches!(call.role, Role::Submit | Role::Sync) { 0 } else { ns }
        });
        let latency_ns = timed.own_ns().map_or(0, |own_ns| timed.gap_ns().saturating_sub(own_ns + other_ns));
        Some(timed.claim(subject, latency_ns.min(MAX_LATENCY_NS)))
    }

    /// Holds claims back until their row is long enough.
    fn settle_gap(&mut self, timed: &TimedCommand, claim: Claim, mut account: Account) {
        self.length += 1;
        self.held.push((
            Claim { ns: claim.ns.saturating_add(self.copy_ns), ..claim },
            (claim.ns > 0).then(|| timed.blocked()),
        ));
        if self.length >= MIN_IN_A_ROW {
            for (claim, blocked) in self.held.drain(..) {
                if let Some(blocked) = blocked {
                    self.gaps.entry(claim.subject).or_default().add(blocked);
                }
                account.add(&claim);
            }
        }
    }

    /// The part of a finding's gaps that went on timing its copies.
    fn unsaved_ns(&self, subject: Subject, run: &RunEnd) -> u64 {
        self.gaps.get(&subject).map_or(0, |copies| copies.cost_ns(run.end))
    }

    fn advice(&self, saving: &Saving, _: &RunEnd) -> Option<Advice> {
        let Subject::Copies(direction) = saving.subject else { return None };
        let what = format!(
            "{} copies ({}) of at most 16 KiB ran in rows of {MIN_IN_A_ROW} or more.",
            count(saving.count),
            direction.label()
        );
        Some(Advice { what, fix: "Pack each row's data, and copy it at once." })
    }
}
