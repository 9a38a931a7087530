//! `alloc-churn`: device memory that was freed, and then allocated again at the same size.
//!
//! Keeping it would save the idle time in those calls. Some drivers allocate at first use, so what the next launch
//! took beyond the mean plain one counts too; with none to go by, beyond the shortest start of any command.

use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::rule::{Advice, Rule, RunEnd};
use crate::analysis::findings::savings::{Claim, Saving, Subject};
use crate::model::event::{Command, Role};
use crate::model::units::count;

const MIN_COUNT: u64 = 8;

#[derive(Default)]
pub struct AllocChurn;

impl Rule for AllocChurn {
    const NAME: &'static str = "alloc-churn";

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let (mut latest, mut count) = (None, 0);
        timed.calls_between(|call| {
            if call.reallocated {
                (latest, count) = (latest.or(Some(call)), count + 1);
            }
        });
        let (allocation, submission) = (latest?, timed.call?);
        let is_launch = matches!(timed.work.command, Command::Kernel { .. } | Command::Fill { .. });
        let mut idle_ns = 0;
        timed.idle_calls(|call, ns| {
            if call.reallocated || call.role == Role::Free {
                idle_ns += ns;
            } else if is_launch && std::ptr::eq(call, submission) {
                idle_ns += match timed.history.function(call.function).plain_ns() {
                    Some(plain_ns) => call.span.duration_ns().saturating_sub(plain_ns).min(ns),
                    None => ns.saturating_sub(timed.latency.start_ns()),
                };
            }
        });
        Some(Claim { count, ..timed.claim_at(allocation, Subject::Run, idle_ns) })
    }

    fn advice(&self, saving: &Saving, _: &RunEnd) -> Option<Advice> {
        let what =
            format!("{} allocations asked for a size that had been freed before.", count(saving.count));
        (saving.count >= MIN_COUNT).then_some(Advice { what, fix: "Keep the buffers, or pool them." })
    }
}
