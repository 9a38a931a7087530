//! Picks one form's commands out of a trace, and groups them by the submissions that the program made.

use xpuprof_report::model::event::{Command, Direction, Timing, Untimed, Work};
use xpuprof_report::model::units::{count, plural};

use super::program::Observation;
use crate::device::self_test::{CommandKind, FormSpec, ITEMS, KERNEL, MOVED_BYTES};
use crate::diagnostics::tracer::Trace;

/// A command's start and end on `CLOCK_MONOTONIC`.
pub type Times = Result<[i64; 2], Untimed>;

pub enum Traced {
    /// For each submission, each of its commands.
    Commands(Vec<Vec<Times>>),
    /// For each submission, the one batch that stands for it.
    Batches(Vec<Vec<Times>>),
    /// It does not have exactly what was submitted, as this says.
    Mismatch(String),
}

impl Traced {
    pub fn of(trace: &Trace, spec: &FormSpec, seen: &Observation) -> Self {
        let before =
            |ns: u64| trace.work.partition_point(|work| trace.monotonic_ns(work.submitted) < ns as i64);
        let window = &trace.work[before(seen.host_ns[0])..before(seen.host_ns[1])];
        let work: Vec<_> = window.iter().filter(|work| !moves_all(work.command)).collect();
        let is_batched =
            spec.may_batch && work.iter().all(|work| matches!(work.command, Command::Batch { .. }));
        let sizes =
            seen.submissions.iter().map(|submission| if is_batched { 1 } else { submission.commands });

        let (expected, found) = (sizes.clone().sum::<usize>(), work.len());
        let unexpected =
            work.iter().filter(|work| !is_batched && !is_of(spec.effect, work.command, trace)).count();
        if found != expected || unexpected > 0 {
            let what = if is_batched { "run" } else { "command" };
            let mut sentence =
                format!("the trace has {} for {}", plural(found as u64, what), count(expected as u64));
            if unexpected > 0 {
                sentence +=
                    &format!(", {} of them with a wrong name, size or direction", count(unexpected as u64));
            }
            if trace.end.lost_records > 0 {
                sentence += &format!(", and its run lost {}", plural(trace.end.lost_records, "record"));
            }
            return Self::Mismatch(sentence);
        }
        let times = |work: &Work| match work.timing {
            Timing::Timed { span, .. } => Ok([span.start, span.end].map(|time| trace.monotonic_ns(time))),
            Timing::Untimed(why) => Err(why),
        };
        let mut all = work.into_iter().map(times);
        let by_submission = sizes.map(|size| all.by_ref().take(size).collect()).collect();
        if is_batched { Self::Batches(by_submission) } else { Self::Commands(by_submission) }
    }
}

/// The program sets and reads its buffer just outside a form's time, which two clocks may not quite agree on.
fn moves_all(command: Command) -> bool {
    matches!(command, Command::Copy { bytes: Some(bytes), .. } if bytes == 2 * MOVED_BYTES as u64)
}

fn is_of(effect: CommandKind, command: Command, trace: &Trace) -> bool {
    const MOVED: Option<u64> = Some(MOVED_BYTES as u64);
    match (effect, command) {
        // An indirect launch has no shape.
        (CommandKind::Kernel, Command::Kernel { kernel, shape }) => {
            trace.kernel_name(kernel).as_bytes() == KERNEL.to_bytes()
                && shape.is_none_or(|shape| shape.global == [ITEMS as u64, 1, 1])
        }
        (CommandKind::Copy, Command::Copy { direction: Direction::DeviceToDevice, bytes: MOVED, .. })
        | (CommandKind::Download, Command::Copy { direction: Direction::DeviceToHost, bytes: MOVED, .. })
        | (CommandKind::Fill, Command::Fill { bytes: MOVED }) => true,
        _ => false,
    }
}
