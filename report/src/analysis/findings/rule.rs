//! The trait that every rule implements.
//!
//! A gap is a time in which no device ran anything. A rule claims the part of a gap that its remedy would close.
//! Every rule may count the command that ends a gap, but no part of the gap goes to two of them, so savings add up.

use super::allocations::Allocations;
use super::call_history::CallHistory;
use super::command::TimedCommand;
use super::growth::Growths;
use super::places::{Framework, Places};
use super::savings::{Account, Claim, Saving, Subject};
use super::wasted_copies::WastedCopy;
use crate::model::event::{Call, End, Kernel, Time};
use crate::model::finding::Finding;
use crate::model::memory::MemoryOwners;
use crate::model::totals::CallTotals;

/// How a rule's remedy closes a gap. Claims are served in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    /// It does away with calls or copies that took part of the gap.
    Removes,
    /// It does away with a wait, so that the host's work in the gap is done while the device is still busy.
    RunsAhead,
    /// It leaves fewer commands to submit.
    Fuses,
    /// It shortens the host's work. It gets what the others leave, and their share too if that is the smaller part.
    Fallback,
}

/// How the lines at which a rule has claims become findings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lines {
    /// Each is mended by itself, and has a finding. Those that are too small for that share one.
    Apart,
    /// Mending one moves its cost to the next, so they have one finding, and even the cheap ones are named.
    Linked,
    /// One change mends them all, and they have one finding.
    Together,
}

/// Detects one kind of waste and words it. Most rules need only [`Self::claim_gap`] and [`Self::advice`].
///
/// Calls and commands come in order of start, up to the first command that was not timed. A rule's memory must not
/// grow with their number. The hooks of all rules are inlined into one function, which is quick for a launch that
/// follows a launch only if what they do for other commands is `#[cold]`.
pub trait Rule: Clone + Default {
    /// As reports show it and traces store it.
    const NAME: &'static str;
    const REMEDY: Remedy = Remedy::Removes;
    /// If false, the time in its claims only finds the worst range and line, and no minimum applies to it.
    const ESTIMATES_SAVING: bool = true;
    /// Its remedy pays in a loop, and not in code that sets the loop up, such as the upload of a model.
    const IS_FOR_LOOPS: bool = false;

    /// Sees each host call, except those that only submit work. The [`CallHistory`] has those too.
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

    /// Gets that claim back, cut down to its share of the gap.
    #[inline(always)]
    fn settle_gap(&mut self, _timed: &TimedCommand, claim: &Claim, mut account: Account) {
        account.add(claim);
    }

    /// Sees each copy that `--check-transfers` found to be wasted.
    fn wasted_copy(&mut self, _copy: &WastedCopy, _account: Account) {}

    /// Claims what it had held back for a later command, once there is none.
    fn flush(&mut self, _history: &CallHistory, _account: Account) {}

    /// The part of all lines' claims on a subject that the remedy would not save, beside the tracing of calls.
    fn unsaved_ns(&self, _all: &Saving, _run: &RunEnd) -> u64 {
        0
    }

    fn lines(_subject: Subject) -> Lines {
        Lines::Apart
    }

    /// Whether it is about what the program does once, so that its saving is not one of each step.
    fn is_start_up(&self, saving: &Saving, run: &RunEnd) -> bool {
        run.is_early(saving, START_UP_PART)
    }

    /// Words a finding whose saving is large enough to matter. `None` drops it. The engine names its line.
    fn advice(&self, _saving: &Saving, _run: &RunEnd) -> Option<Advice> {
        None
    }

    /// Findings that rest on the state at the end of the run, not on claims.
    fn findings_at_exit(&self, _run: &RunEnd) -> Vec<Finding> {
        Vec::new()
    }
}

/// What happened and what to change, as sentences.
pub struct Advice {
    pub what: String,
    pub fix: &'static str,
}

/// A saving matters from this much, and from this part of the run.
const MIN_SAVING_NS: u64 = 1_000_000;
const MIN_PART: u64 = 100;
/// Waste that recurs also matters from this part of a loop that lasts this long, however long start-up took.
const MIN_LOOP_PART: u64 = 20;
const MIN_LOOP_NS: u64 = 100_000_000;
/// Waste that ends within this part of the run's commands is no cost of a steady step.
const START_UP_PART: u64 = 4;
/// What happens less often is a seam between a program's phases.
pub const MIN_RECURRENCES: u64 = 8;

/// The least time that matters in a run of this length.
pub fn least_saving_ns(wall_ns: u64) -> u64 {
    MIN_SAVING_NS.max(wall_ns / MIN_PART)
}

/// What a rule may consult once the run is over.
pub struct RunEnd<'a> {
    pub start: Time,
    pub end: &'a End,
    /// The calls that were only counted, and are not on the timeline.
    pub tallies: &'a [CallTotals],
    pub history: &'a CallHistory,
    pub places: &'a Places,
    pub allocations: &'a Allocations,
    pub growths: &'a Growths,
    pub owners: &'a [MemoryOwners],
    /// By kernel id.
    pub kernels: &'a [Kernel],
    /// The length of the run, or of its window, without what `--check-transfers` took.
    pub wall_ns: u64,
    /// From the first command to the end of the last, without warm-up.
    pub loop_ns: u64,
    /// The program went on to repeat itself, so the gaps before first uses were warm-up.
    pub had_warm_up: bool,
    pub all_timed: bool,
    /// What tracing adds to a call.
    pub call_overhead_ns: u64,
}

impl RunEnd<'_> {
    pub fn framework(&self) -> Framework {
        self.places.framework
    }

    pub fn matters(&self, saving: &Saving) -> bool {
        let recurs = saving.count >= MIN_RECURRENCES && self.loop_ns >= MIN_LOOP_NS;
        saving.ns >= least_saving_ns(self.wall_ns) || (recurs && self.slows_the_loop(saving))
    }

    /// The bar for patterns of which a sound program has a little.
    pub fn slows_the_loop(&self, saving: &Saving) -> bool {
        saving.ns >= self.loop_ns / MIN_LOOP_PART
    }

    /// Whether all of it came within the first part of the run's commands.
    pub fn is_early(&self, saving: &Saving, part: u64) -> bool {
        saving.last_command <= self.history.commands / part
    }
}

/// `part` in `whole` of `value`.
pub fn share(value: u64, part: u64, whole: u64) -> u64 {
    (u128::from(value) * u128::from(part) / u128::from(whole.max(1))).try_into().unwrap_or(u64::MAX)
}
