//! `alloc-churn`: device memory that was freed, and then allocated again at the same size.
//!
//! Keeping it would save the idle time in those calls. Some drivers allocate at first use, so what the next launch
//! took beyond the mean plain one counts too; with none to go by, beyond the shortest start of any command.
//! Frees that are only tallied count at their mean, if they were in a gap.

use super::book::{Claim, Entry, Topic};
use super::latency::Latency;
use super::step::Step;
use super::{Finding, Rule};
use crate::event::{Command, Role, Time};
use crate::foreign::vocabulary;
use crate::render::units::count;
use crate::summary::{CallTotals, add};

const LEAST_COUNT: u64 = 8;

#[inline]
pub fn step(step: &Step, latency: &Latency) -> Option<Claim> {
    let (mut latest, mut count) = (None, 0);
    step.calls_between(|call| {
        if call.reallocated {
            (latest, count) = (latest.or(Some(call)), count + 1);
        }
    });
    let (allocation, submission) = (latest?, step.call?);
    let is_launch = matches!(step.work.command, Command::Kernel { .. } | Command::Fill { .. });
    let mut idle_ns = 0;
    step.idle_calls(|call, ns| {
        if call.reallocated || call.role == Role::Free {
            idle_ns += ns;
        } else if is_launch && std::ptr::eq(call, submission) {
            idle_ns += match step.host.function(call.function).plain_ns() {
                Some(plain_ns) => call.span.duration_ns().saturating_sub(plain_ns).min(ns),
                None => ns.saturating_sub(latency.start_ns()),
            };
        }
    });
    Some(Claim { count, ..step.claim_at(allocation, Topic::AllocChurn, idle_ns) })
}

/// The gaps that went to this rule and held a free.
#[derive(Default)]
pub struct Watch {
    frees: u64,
    /// Their time outside the timeline's calls, which is where a tallied free would be.
    own_ns: u64,
}

impl Watch {
    /// `freed` is the time of the latest free.
    pub fn credit(&mut self, step: &Step, claim: &Claim, freed: Option<Time>) {
        if claim.ns > 0 && freed >= Some(step.busy_until) {
            add(&mut self.frees, claim.count);
            add(&mut self.own_ns, step.own_ns().unwrap_or(0));
        }
    }

    pub fn tallied_ns(&self, tallies: &[CallTotals]) -> u64 {
        let frees = tallies.iter().find(|tally| vocabulary::releases_memory(&tally.name));
        let mean_ns = frees.map_or(0, |tally| tally.durations.total_ns / tally.durations.count.max(1));
        mean_ns.saturating_mul(self.frees).min(self.own_ns)
    }
}

pub fn finding(entry: &Entry) -> Option<Finding> {
    let what = format!("{} allocations asked for a size that had been freed before.", count(entry.count));
    (entry.count >= LEAST_COUNT)
        .then(|| entry.finding(Rule::AllocChurn, what, "Keep the buffers, or pool them."))
}
