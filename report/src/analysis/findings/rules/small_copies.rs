//! `small-copies`: copies that follow each other, each so small that its time is all latency.
//!
//! One copy in their place would save the time of all but the first, and the gaps between them. A short stretch of the
//! host's own code there is the loop that makes the copies, and goes too; a long one may be making the data, and stays.
//! Timing and tracing each copy add to those gaps, and are taken off.

use rustc_hash::FxHashMap;

use crate::analysis::findings::command::{MIN_GAP_NS, TimedCommand};
use crate::analysis::findings::copies::{TimedCopies, could_be_one_copy, is_scalar_read, small};
use crate::analysis::findings::rule::{Advice, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::Role;
use crate::model::units::count;

const MIN_IN_A_ROW: usize = 8;
/// A copy that takes longer to start is held up by something else, as one large copy would be.
const MAX_LATENCY_NS: u64 = 1_000_000;

#[derive(Clone, Default)]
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
    const IS_FOR_LOOPS: bool = true;

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        small(timed.work).map(|direction| self.at_a_small_copy(timed, Subject::Copies(direction)))
    }

    /// Holds claims back until their row is long enough.
    #[cold]
    fn settle_gap(&mut self, timed: &TimedCommand, &claim: &Claim, mut account: Account) {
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

    fn unsaved_ns(&self, all: &Saving, run: &RunEnd) -> u64 {
        self.gaps.get(&all.subject).map_or(0, |copies| copies.cost_ns(run.end))
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let Subject::Copies(direction) = saving.subject else { return None };
        let what = format!(
            "{} copies ({}) of at most 16 KiB came one after another.",
            count(saving.count),
            direction.label()
        );
        let fix = match run.framework().is_torch() {
            true => "Join the tensors first, with torch.stack or torch.cat, and move them at once.",
            false => "Put their data side by side, and copy it at once.",
        };
        (saving.count >= MIN_IN_A_ROW as u64).then_some(Advice { what, fix })
    }
}

impl SmallCopies {
    #[cold]
    fn at_a_small_copy(&mut self, timed: &TimedCommand, subject: Subject) -> Claim {
        // Numbers that are waited for one by one are `scalar-reads`.
        let is_next = |before| {
            could_be_one_copy(before, timed.work) && !(is_scalar_read(before) && timed.follows_wait())
        };
        if !timed.previous.is_some_and(is_next) {
            (self.length, self.copy_ns) = (0, 0);
            self.held.clear();
            return timed.claim(subject, 0);
        }
        self.copy_ns = timed.alone_ns();
        let mut other_ns = 0;
        timed.idle_calls(|call, ns| {
            other_ns += if matches!(call.role, Role::Submit | Role::Sync) { 0 } else { ns }
        });
        let kept_ns = |own_ns: u64| other_ns + if own_ns < MIN_GAP_NS { timed.checking_ns() } else { own_ns };
        let latency_ns = timed.own_ns().map_or(0, |own_ns| timed.gap_ns().saturating_sub(kept_ns(own_ns)));
        timed.claim(subject, latency_ns.min(MAX_LATENCY_NS))
    }
}
