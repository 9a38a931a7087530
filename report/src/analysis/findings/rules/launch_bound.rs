//! `launch-bound`: kernels that follow each other with no wait between, and are shorter than the calls that launch
//! them, so that the device runs dry. Fusing them would save the idle time within those calls.

use crate::analysis::findings::call_history::MAX_LAUNCH_NS;
use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::rule::{Advice, Rule, RunEnd};
use crate::analysis::findings::savings::{Claim, Saving, Subject};
use crate::model::event::{Command, Work};
use crate::model::units::count;

const MIN_COUNT: u64 = 32;

#[derive(Default)]
pub struct LaunchBound;

impl Rule for LaunchBound {
    const NAME: &'static str = "launch-bound";

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let is_kernel = |work: &Work| matches!(work.command, Command::Kernel { .. });
        let launch = timed.call.filter(|call| call.span.end > timed.busy_until && !call.waited)?;
        let is_alone =
            timed.work.flow == timed.work.correlation && !timed.history.function(launch.function).replays;
        let is_short = timed.span.duration_ns() < launch.span.duration_ns().min(MAX_LAUNCH_NS);
        if !(is_short && is_alone && is_kernel(timed.work) && timed.previous.is_some_and(is_kernel)) {
            return None;
        }
        let (mut waited, mut idle_ns) = (false, 0);
        if !timed.calls_between(|call| waited |= call.waited) || waited {
            return None;
        }
        timed.idle_calls(|call, ns| idle_ns += if call.function == launch.function { ns } else { 0 });
        Some(timed.claim(Subject::Run, idle_ns.min(MAX_LAUNCH_NS)))
    }

    fn advice(&self, saving: &Saving, _: &RunEnd) -> Option<Advice> {
        let what = format!("{} kernels were shorter than the calls that launched them.", count(saving.count));
        let fix = "Fuse them, give each more work, or replay them as one recording.";
        (saving.count >= MIN_COUNT).then_some(Advice { what, fix })
    }
}
