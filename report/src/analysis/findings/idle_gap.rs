//! `idle-gap`: the device had nothing to run, because the host had not yet submitted the next command.
//!
//! Time in a wait is never a cause, nor is the driver's delay between taking a command and starting it.

use super::book::{Claim, Entry, Topic};
use super::host::{Host, Made};
use super::step::Step;
use crate::model::event::{FunctionId, Role, Time};
use crate::model::finding::{Finding, Rule};
use crate::model::totals::CallTotals;
use crate::model::units::plural;

/// Shorter gaps are the ordinary cost of submitting, and of tracing.
const LEAST_NS: u64 = 50_000;

/// The function in which the submitting thread spent most of a gap. `None` for time outside calls.
pub type Cause = Option<FunctionId>;

#[inline]
pub fn step(step: &Step) -> Option<Claim> {
    if step.gap_ns() < LEAST_NS { None } else { explain(step) }
}

#[inline(never)]
fn explain(step: &Step) -> Option<Claim> {
    let own_ns = step.own_ns()?.saturating_sub(step.host.checks.in_gap(step));
    let mut functions: Vec<(&Made, u64)> = Vec::new();
    step.idle_calls(|call, ns| {
        match functions.iter_mut().find(|(known, _)| known.function == call.function) {
            _ if call.waited => {}
            Some((_, sum)) => *sum += ns,
            None => functions.push((call, ns)),
        }
    });
    let claim = match functions.into_iter().max_by_key(|&(_, ns)| ns).filter(|&(_, ns)| ns > own_ns) {
        Some((call, ns)) => step.claim_at(call, Topic::IdleGap(Some(call.function)), ns),
        None => Claim { time: amid_own_code(step), ..step.claim(Topic::IdleGap(None), own_ns) },
    };
    (claim.ns >= LEAST_NS).then_some(claim)
}

/// The middle of the gap's longest stretch outside calls. The range there is to blame, not that of the late command.
fn amid_own_code(step: &Step) -> Time {
    let (mut until, mut longest) = (step.work.submitted, (0, step.work.submitted));
    let mut note = |from: Time, until: Time| longest = longest.max((until.0 - from.0, from));
    step.idle_calls(|call, _| {
        note(call.span.end, until);
        until = call.span.start;
    });
    note(step.busy_until, until);
    let (ns, from) = longest;
    Time(from.0 + ns / 2)
}

/// Tallied calls have no times, so a gap cannot tell them from the host's own code. One that may be much of it is named.
fn outside_calls(entry: &Entry, tallies: &[CallTotals]) -> String {
    let longest = tallies.iter().max_by_key(|tally| tally.durations.total_ns);
    match longest.filter(|tally| tally.durations.total_ns > entry.ns / 4) {
        Some(tally) => format!("ran its own code or was in {}", tally.name),
        None => "ran its own code".to_owned(),
    }
}

pub fn finding(entry: &Entry, cause: Cause, host: &Host, tallies: &[CallTotals]) -> Finding {
    let function = cause.map(|function| host.function(function));
    let doing = function
        .map_or_else(|| outside_calls(entry, tallies), |function| format!("was in {}", function.name));
    let fix = match function.map(|function| function.role) {
        None => "Shorten that code, or submit work ahead of it.",
        Some(Role::Build) => "Cache the binaries, or build while the device works.",
        Some(Role::Allocate | Role::Free) => "Allocate ahead of the work, and free after it.",
        Some(Role::Submit) => "Make fewer such calls. If they are first uses, warm up ahead of the work.",
        Some(_) => "Make fewer such calls, or make them while the device works.",
    };
    let what = format!("The device starved {} while the host {doing}.", plural(entry.count, "time"));
    entry.finding(Rule::IdleGap, what, fix)
}
