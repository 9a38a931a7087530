//! `idle-gap`: the device had nothing to run, because the host had not yet submitted the next command.
//!
//! Time in a wait is never a cause, nor is the driver's delay between taking a command and starting it.

use crate::analysis::findings::call_history::PastCall;
use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::rule::{Advice, Rule, RunEnd};
use crate::analysis::findings::savings::{Claim, Saving, Subject};
use crate::model::event::{Role, Time};
use crate::model::totals::CallTotals;
use crate::model::units::plural;

/// Shorter gaps are the ordinary cost of submitting, and of tracing.
const MIN_NS: u64 = 50_000;

/// Its subject is the function in which the submitting thread spent most of a gap, or the run for time outside calls.
#[derive(Default)]
pub struct IdleGap;

impl Rule for IdleGap {
    const NAME: &'static str = "idle-gap";
    const IS_FALLBACK: bool = true;

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        if timed.gap_ns() < MIN_NS { None } else { explain(timed) }
    }

    /// The tracer works between calls, where it looks like the program's own code.
    fn unsaved_ns(&self, subject: Subject, run: &RunEnd) -> u64 {
        let tracing_ns = run.end.tracing_ns.unwrap_or(0).saturating_sub(run.history.checks.total_ns);
        if subject == Subject::Run { tracing_ns } else { 0 }
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let function = match saving.subject {
            Subject::Function(function) => Some(run.history.function(function)),
            _ => None,
        };
        let doing = function.map_or_else(
            || outside_calls(saving, run.tallies),
            |function| format!("was in {}", function.name),
        );
        let fix = match function.map(|function| function.role) {
            None => "Shorten that code, or submit work ahead of it.",
            Some(Role::Build) => "Cache the binaries, or build while the device works.",
            Some(Role::Allocate | Role::Free) => "Allocate ahead of the work, and free after it.",
            Some(Role::Submit) => "Make fewer such calls. If they are first uses, warm up ahead of the work.",
            Some(_) => "Make fewer such calls, or make them while the device works.",
        };
        let what = format!("The device starved {} while the host {doing}.", plural(saving.count, "time"));
        Some(Advice { what, fix })
    }
}

#[inline(never)]
fn explain(timed: &TimedCommand) -> Option<Claim> {
    let own_ns = timed.own_ns()?.saturating_sub(timed.checking_ns());
    let mut functions: Vec<(&PastCall, u64)> = Vec::new();
    timed.idle_calls(|call, ns| {
        match functions.iter_mut().find(|(known, _)| known.function == call.function) {
            _ if call.waited => {}
            Some((_, sum)) => *sum += ns,
            None => functions.push((call, ns)),
        }
    });
    let claim = match functions.into_iter().max_by_key(|&(_, ns)| ns).filter(|&(_, ns)| ns > own_ns) {
        Some((call, ns)) => timed.claim_at(call, Subject::Function(call.function), ns),
        None => Claim { time: amid_own_code(timed), ..timed.claim(Subject::Run, own_ns) },
    };
    (claim.ns >= MIN_NS).then_some(claim)
}

/// The middle of the gap's longest stretch outside calls. The range there is to blame, not that of the late command.
fn amid_own_code(timed: &TimedCommand) -> Time {
    let (mut until, mut longest) = (timed.work.submitted, (0, timed.work.submitted));
    let mut note = |from: Time, until: Time| longest = longest.max((until.0 - from.0, from));
    timed.idle_calls(|call, _| {
        note(call.span.end, until);
        until = call.span.start;
    });
    note(timed.busy_until, until);
    let (ns, from) = longest;
    Time(from.0 + ns / 2)
}

/// Tallied calls have no times, so a gap cannot tell them from the host's own code. One that may be much of it is named.
fn outside_calls(saving: &Saving, tallies: &[CallTotals]) -> String {
    let longest = tallies.iter().max_by_key(|tally| tally.durations.total_ns);
    match longest.filter(|tally| tally.durations.total_ns > saving.ns / 4) {
        Some(tally) => format!("ran its own code or was in {}", tally.name),
        None => "ran its own code".to_owned(),
    }
}
