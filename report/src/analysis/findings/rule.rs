//! The trait that every rule implements.
//!
//! A gap is a time in which no device ran anything. A rule claims the part of a gap that its remedy would close.
//! Every rule may count the command that ends a gap, but only the largest claim keeps its time, so savings add up.

use super::allocations::Allocations;
use super::call_history::CallHistory;
use super::command::TimedCommand;
use super::savings::{Account, Claim, Saving, Subject};
use super::wasted_copies::WastedCopy;
use crate::model::event::{Call, End, Kernel};
use crate::model::finding::Finding;
use crate::model::totals::CallTotals;

/// Detects one kind of waste and words it. Most rules need only [`Self::claim_gap`] and [`Self::advice`].
///
/// Calls and commands come in order of start, up to the first command that was not timed. A rule's memory must not
/// grow with their number.
pub trait Rule: Default {
    /// As reports show it and traces store it.
    const NAME: &'static str;
    /// Its claim counts only if it is more than twice that of any other rule, and then it takes the gap.
    const IS_FALLBACK: bool = false;
    /// If false, the time in its claims only finds the worst range and call site, and no minimum applies to it.
    const ESTIMATES_SAVING: bool = true;

    /// Sees each host call.
    #[inline(always)]
    fn call(&mut self, _call: &Call, _history: &CallHistory, _account: Account) {}

    /// Sees each command, to claim time that is no part of a gap.
    #[inline(always)]
    fn command(&mut self, _timed: &TimedCommand, _account: Account) {}

    /// Sees each command, to claim part of the gap before it.
    #[inline(always)]
    fn claim_gap(&mut self, _timed: &TimedCommand) -> Option<Claim> {
        None
    }

    /// Gets that claim back, with no time if another rule won the gap.
    #[inline(always)]
    fn settle_gap(&mut self, _timed: &TimedCommand, claim: Claim, mut account: Account) {
        account.add(&claim);
    }

    /// Sees each copy that `--check-transfers` found to be wasted.
    fn wasted_copy(&mut self, _copy: &WastedCopy, _account: Account) {}

    /// The part of the claimed time that the remedy would not save, such as the profiler's own overhead.
    fn unsaved_ns(&self, _subject: Subject, _run: &RunEnd) -> u64 {
        0
    }

    /// Words the finding for one subject whose saving is large enough to matter. `None` drops it.
    fn advice(&self, _saving: &Saving, _run: &RunEnd) -> Option<Advice> {
        None
    }

    /// Findings that rest on the state at the end of the run, not on claims. Asked only if every command was timed.
    fn findings_at_exit(&self, _run: &RunEnd) -> Vec<Finding> {
        Vec::new()
    }
}

/// What happened and what to change, as sentences.
pub struct Advice {
    pub what: String,
    pub fix: &'static str,
}

/// What a rule may consult once the run is over.
pub struct RunEnd<'a> {
    pub end: &'a End,
    /// The calls that were only counted, and are not on the timeline.
    pub tallies: &'a [CallTotals],
    pub history: &'a CallHistory,
    pub allocations: &'a Allocations,
    /// By kernel id.
    pub kernels: &'a [Kernel],
    /// The least saving that matters in a run of this length.
    pub least_ns: u64,
    pub all_timed: bool,
}
