//! `idle-gap`: the device had nothing to run, because the host had not yet submitted the next command.
//!
//! Time in a wait is never a cause, nor is the driver's delay between taking a command and starting it.

use super::Index;
use crate::analysis::findings::call_history::PastCall;
use crate::analysis::findings::command::{MIN_GAP_NS, TimedCommand};
use crate::analysis::findings::rule::{Advice, Lines, Remedy, Rule, RunEnd, share};
use crate::analysis::findings::savings::{Account, Claim, RuleIndex, Saving, Subject};
use crate::model::event::{Role, Span, Time};
use crate::model::totals::CallTotals;
use crate::model::units::plural;

/// Its subject is the function in which the submitting thread spent most of a gap. Time outside calls goes to the lines
/// at which the thread was sampled, and in a framework's own code to `launch-bound`.
#[derive(Clone, Default)]
pub struct IdleGap;

impl Rule for IdleGap {
    const NAME: &'static str = "idle-gap";
    const REMEDY: Remedy = Remedy::Fallback;
    const IS_FOR_LOOPS: bool = true;

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        if timed.gap_ns() < MIN_GAP_NS { None } else { explain(timed) }
    }

    #[cold]
    fn settle_gap(&mut self, timed: &TimedCommand, &claim: &Claim, mut account: Account) {
        if claim.subject != Subject::Run {
            return account.add(&claim);
        }
        let (mut counted, mut time) = (Vec::new(), claim.time);
        timed.divide(claim.ns, |stack, ns| {
            let place = timed.places.of(stack);
            let (subject, line) = match () {
                () if place.in_loader => (Subject::Loader, None),
                // The first time is warm-up, and `recompile` has the others.
                () if place.in_compiler => return,
                () if place.in_dispatch => (Subject::Dispatch, None),
                () => (Subject::Run, place.line),
            };
            // The gap counts once in each finding.
            let is_first = !counted.contains(&(subject, line));
            counted.extend(is_first.then_some((subject, line)));
            let spread_ns = share(claim.spread_ns, ns, claim.ns);
            let part = Claim { subject, count: is_first.into(), ns, stack, time, spread_ns, ..claim };
            match subject {
                Subject::Dispatch => account.pass_to(Index::LaunchBound as RuleIndex, &part),
                _ => account.add(&part),
            }
            time = Time(time.0.saturating_add_unsigned(spread_ns));
        });
    }

    fn lines(subject: Subject) -> Lines {
        if subject == Subject::Loader { Lines::Together } else { Lines::Apart }
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let (doing, fix) = match saving.subject {
            Subject::Function(function) => {
                let function = run.history.function(function);
                (format!("was in {}", function.name), fix_for_calls(function.role))
            }
            Subject::Loader => (
                "loaded data".to_owned(),
                "Give the DataLoader more num_workers, with persistent_workers=True, or prepare the data beforehand.",
            ),
            _ if saving.line.is_some() => (
                outside_calls(saving, run.tallies),
                "Shorten that code, or run it while the device works: on another thread, or before the wait.",
            ),
            _ => (outside_calls(saving, run.tallies), "Shorten that code, or submit work ahead of it."),
        };
        let what = format!("The device starved {} while the host {doing}.", plural(saving.count, "time"));
        Some(Advice { what, fix })
    }
}

fn fix_for_calls(role: Role) -> &'static str {
    match role {
        Role::Build => "Cache the binaries, or build while the device works.",
        Role::Allocate | Role::Free => "Allocate ahead of the work, and free after it.",
        Role::Submit => "Make fewer such calls. If they are first uses, warm up ahead of the work.",
        _ => "Make fewer such calls, or make them while the device works.",
    }
}

#[cold]
fn explain(timed: &TimedCommand) -> Option<Claim> {
    let own_ns = timed.own_ns()?.saturating_sub(timed.checking_ns());
    let mut functions: Vec<(&PastCall, u64)> = Vec::new();
    let mut churns = false;
    timed.idle_calls(|call, _| churns |= call.reallocated);
    // Other rules judge these, and must not lose the host's own code to them.
    let is_judged = |call: &PastCall| match call.role {
        Role::Build => call.rebuilt || timed.builds.is_some(),
        Role::Free => churns,
        // Such a call may have waited for room in a full queue, behind launches that ran longer than their estimates.
        Role::Submit => timed.is_sampled,
        _ => call.reallocated,
    };
    timed.idle_calls(|call, ns| {
        match functions.iter_mut().find(|(known, _)| known.function == call.function) {
            _ if call.waited || is_judged(call) => {}
            Some((_, sum)) => *sum += ns,
            None => functions.push((call, ns)),
        }
    });
    let claim = match functions.into_iter().max_by_key(|&(_, ns)| ns).filter(|&(_, ns)| ns > own_ns) {
        Some((call, ns)) => timed.claim_at(call, Subject::Function(call.function), ns),
        None => {
            let stretch = longest_own_code(timed);
            Claim {
                time: stretch.start,
                spread_ns: stretch.duration_ns(),
                ..timed.claim(Subject::Run, own_ns)
            }
        }
    };
    (claim.ns >= MIN_GAP_NS).then_some(claim)
}

/// The gap's longest stretch outside calls. The ranges there are to blame, not that of the late command.
fn longest_own_code(timed: &TimedCommand) -> Span {
    let (mut until, mut longest) = (timed.work.submitted, (0, timed.work.submitted));
    let mut note = |from: Time, until: Time| longest = longest.max((until.0 - from.0, from));
    timed.idle_calls(|call, _| {
        note(call.span.end, until);
        until = call.span.start;
    });
    note(timed.busy_until, until);
    let (ns, from) = longest;
    Span { start: from, end: Time(from.0 + ns) }
}

/// Tallied calls have no times, so a gap cannot tell them from the host's own code. One that may be much of it is named.
fn outside_calls(saving: &Saving, tallies: &[CallTotals]) -> String {
    let longest = tallies.iter().max_by_key(|tally| tally.durations.total_ns);
    match longest.filter(|tally| tally.durations.total_ns > saving.ns / 4) {
        Some(tally) => format!("ran its own code or was in {}", tally.name),
        None => "ran its own code".to_owned(),
    }
}
