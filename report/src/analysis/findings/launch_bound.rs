//! `launch-bound`: kernels that follow each other with no wait between, and are shorter than the calls that launch
//! them, so that the device runs dry. Fusing them would save the idle time within those calls.

use super::book::{Claim, Entry, Topic};
use super::step::Step;
use crate::model::event::{Command, Work};
use crate::model::finding::{Finding, Rule};
use crate::model::units::count;

/// A launch that takes longer is doing something else too, such as compiling.
pub const LONGEST_NS: u64 = 100_000;
const LEAST_COUNT: u64 = 32;

#[inline]
pub fn step(step: &Step) -> Option<Claim> {
    let is_kernel = |work: &Work| matches!(work.command, Command::Kernel { .. });
    let launch = step.call.filter(|call| call.span.end > step.busy_until && !call.waited)?;
    let is_alone = step.work.flow == step.work.correlation && !step.host.function(launch.function).replays;
    let is_short = step.span.duration_ns() < launch.span.duration_ns().min(LONGEST_NS);
    if !(is_short && is_alone && is_kernel(step.work) && step.previous.is_some_and(is_kernel)) {
        return None;
    }
    let (mut waited, mut idle_ns) = (false, 0);
    if !step.calls_between(|call| waited |= call.waited) || waited {
        return None;
    }
    step.idle_calls(|call, ns| idle_ns += if call.function == launch.function { ns } else { 0 });
    Some(step.claim(Topic::LaunchBound, idle_ns.min(LONGEST_NS)))
}

pub fn finding(entry: &Entry) -> Option<Finding> {
    let what = format!("{} kernels were shorter than the calls that launched them.", count(entry.count));
    let fix = "Fuse them, give each more work, or replay them as one recording.";
    (entry.count >= LEAST_COUNT).then(|| entry.finding(Rule::LaunchBound, what, fix))
}
