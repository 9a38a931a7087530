//! `launch-bound`: short kernels that follow each other with no wait between, faster than the host can launch them.
//!
//! Fusing them would save the idle time within the launch calls. Under an interpreter or a framework it would save the
//! whole of each short gap, since the rest of that is the cost of dispatching one more operation.

use crate::analysis::findings::call_history::MAX_LAUNCH_NS;
use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::rule::{Advice, Lines, MIN_RECURRENCES, Remedy, Rule, RunEnd};
use crate::analysis::findings::savings::{Claim, Saving, Subject};
use crate::model::event::{Command, Direction, Timing, Work};
use crate::model::units::count;

const MIN_COUNT: u64 = 32;
/// A program that replays this part of its commands knows of recordings, and needs to hear of what they leave out.
const REPLAYED_PART: u64 = 4;

#[derive(Clone, Default)]
pub struct LaunchBound {
    /// How many commands came from recordings, such as graphs.
    replayed: u64,
}

fn is_kernel(work: &Work) -> bool {
    matches!(work.command, Command::Kernel { .. })
}

/// A framework also carries out operations as fills, and as copies within the device.
fn is_operation(work: &Work) -> bool {
    is_kernel(work)
        || matches!(
            work.command,
            Command::Fill { .. } | Command::Copy { direction: Direction::DeviceToDevice, .. }
        )
}

impl Rule for LaunchBound {
    const NAME: &'static str = "launch-bound";
    const REMEDY: Remedy = Remedy::Fuses;
    const IS_FOR_LOOPS: bool = true;

    #[inline(always)]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let launch = timed.call?;
        if timed.history.function(launch.function).replays {
            self.replayed += 1;
            return None;
        }
        let previous = timed.previous?;
        if launch.waited || timed.work.flow != timed.work.correlation || timed.follows_wait() {
            return None;
        }
        if timed.places.is_dispatched(timed.work.stack) && timed.gap_ns() < MAX_LAUNCH_NS {
            let is_short =
                matches!(previous.timing, Timing::Timed { span, .. } if span.duration_ns() < MAX_LAUNCH_NS);
            let is_bound =
                is_short && timed.starved_ns() > 0 && is_operation(timed.work) && is_operation(previous);
            return is_bound.then(|| timed.claim(Subject::Dispatch, timed.starved_ns()));
        }
        let is_short = timed.span.duration_ns() < launch.span.duration_ns().min(MAX_LAUNCH_NS);
        if !(is_short && launch.span.end > timed.busy_until && is_kernel(timed.work) && is_kernel(previous)) {
            return None;
        }
        let mut idle_ns = 0;
        timed.idle_calls(|call, ns| idle_ns += if call.function == launch.function { ns } else { 0 });
        let is_known = timed.calls_between(|_| {}) && !timed.places.is_dispatched(timed.work.stack);
        is_known.then(|| timed.claim(Subject::Run, idle_ns.min(MAX_LAUNCH_NS)))
    }

    /// A framework fuses or replays the whole step.
    fn lines(subject: Subject) -> Lines {
        if subject == Subject::Dispatch { Lines::Together } else { Lines::Apart }
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let kernels = count(saving.count);
        let what = match saving.subject {
            Subject::Dispatch if !run.slows_the_loop(saving) => return None,
            Subject::Dispatch => {
                format!("{kernels} kernels were over before the host had launched the next.")
            }
            _ => format!("{kernels} kernels were shorter than the calls that launched them."),
        };
        let fix = match self.replayed > run.history.commands / REPLAYED_PART {
            true => run.framework().pick(
                "These run outside the program's graphs. Capture them too, fuse them, or use larger batches.",
                "These run outside TinyJit. Move them into it, or use larger batches.",
                "These run outside the program's recordings. Record them too, fuse them, or give each more work.",
            ),
            false => run.framework().pick(
                "Use torch.compile(mode=\"reduce-overhead\"), larger batches, or whole tensors in place of loops.",
                "Use TinyJit, larger batches, or whole tensors in place of loops.",
                "Fuse them, give each more work, or replay them as one recording.",
            ),
        };
        let least = if saving.subject == Subject::Dispatch { MIN_RECURRENCES } else { MIN_COUNT };
        (saving.count >= least).then_some(Advice { what, fix })
    }
}
