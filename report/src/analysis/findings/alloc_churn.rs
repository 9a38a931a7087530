//! `alloc-churn`: device memory that was freed, and then allocated again at the same size.
//!
//! Keeping it would save the idle time in those calls. Some drivers allocate at first use, so what the next launch
//! took beyond the mean plain one counts too; with none to go by, beyond the shortest start of any command.

use super::book::{Claim, Entry, Topic};
use super::latency::Latency;
use super::step::Step;
use crate::model::event::{Command, Role};
use crate::model::finding::{Finding, Rule};
use crate::model::units::count;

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

pub fn finding(entry: &Entry) -> Option<Finding> {
    let what = format!("{} allocations asked for a size that had been freed before.", count(entry.count));
    (entry.count >= LEAST_COUNT)
        .then(|| entry.finding(Rule::AllocChurn, what, "Keep the buffers, or pool them."))
}
