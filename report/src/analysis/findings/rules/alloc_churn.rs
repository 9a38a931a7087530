//! `alloc-churn`: device memory that was freed, and then allocated again at the same size.
//!
//! Keeping it would save the idle time in those calls. Some drivers allocate at first use, so what the next launch
//! took beyond the mean plain one counts too; with none to go by, beyond the shortest start of any command.
//! A free may also wait for the device, and so cost the host its lead.

use crate::analysis::findings::call_history::CallHistory;
use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::places::Framework;
use crate::analysis::findings::rule::{Advice, MIN_RECURRENCES, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::{Call, Command, Role, StackId};
use crate::model::units::count;

#[derive(Clone, Default)]
pub struct AllocChurn {
    /// That of the latest free, if there was one. PyTorch frees only when its cache is emptied, and that is the line
    /// to change.
    freed_at: Option<Option<StackId>>,
    has_claimed: bool,
}

impl Rule for AllocChurn {
    const NAME: &'static str = "alloc-churn";

    #[inline(always)]
    fn call(&mut self, call: &Call, history: &CallHistory, _: Account) {
        if history.function(call.function).role == Role::Free {
            self.freed_at = Some(call.stack);
        }
    }

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        self.after_a_free(timed, self.freed_at?)
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let allocations = count(saving.count);
        let (what, fix) = match run.framework() {
            Framework::Torch => (
                format!(
                    "PyTorch's cache gave memory back, and had to allocate it again {allocations} times."
                ),
                "Drop empty_cache() from the loop. If there is none, memory is short: use smaller batches.",
            ),
            _ => (
                format!("{allocations} allocations asked for a size that had been freed before."),
                "Keep the buffers, or pool them.",
            ),
        };
        (saving.count >= MIN_RECURRENCES).then_some(Advice { what, fix })
    }
}

impl AllocChurn {
    #[cold]
    fn after_a_free(&mut self, timed: &TimedCommand, freed_at: Option<StackId>) -> Option<Claim> {
        let is_torch = timed.places.framework == Framework::Torch;
        let (mut allocation, mut free, mut count, mut calls_ns, mut is_after_wait) =
            (None, None, 0, 0_u64, true);
        timed.calls_between(|call| {
            match call.role {
                Role::Allocate if call.reallocated => {
                    (allocation, count) = (allocation.or(Some(call)), count + 1)
                }
                Role::Free => free = Some(call),
                _ => return is_after_wait &= !call.waited,
            }
            calls_ns = calls_ns.saturating_add(if is_after_wait { call.span.duration_ns() } else { 0 });
        });
        // The cache's first allocation may come a few commands after it was emptied.
        let (blamed, submission) =
            (allocation.or(free.filter(|_| is_torch && self.has_claimed))?, timed.call?);
        self.has_claimed = true;
        let is_launch = matches!(timed.work.command, Command::Kernel { .. } | Command::Fill { .. });
        let mut idle_ns = 0;
        timed.idle_calls(|call, ns| {
            if call.reallocated || call.role == Role::Free {
                idle_ns += ns;
            } else if is_launch && count > 0 && std::ptr::eq(call, submission) {
                idle_ns += match timed.history.function(call.function).plain_ns() {
                    Some(plain_ns) => call.span.duration_ns().saturating_sub(plain_ns).min(ns),
                    None => ns.saturating_sub(timed.latency.start_ns()),
                };
            }
        });
        Some(Claim {
            count,
            stack: if is_torch { freed_at } else { blamed.stack },
            ahead_ns: calls_ns.saturating_sub(idle_ns),
            skips_waits: is_after_wait && free.is_some_and(|free| free.waited),
            ..timed.claim_at(blamed, Subject::Run, idle_ns)
        })
    }
}
