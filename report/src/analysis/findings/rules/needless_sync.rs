//! `needless-sync`: a wait between two commands that their queue would have ordered anyway.
//!
//! It is silent wherever the wait may guard something that the events show: a transfer that did not block, memory
//! that is mapped or shared, another queue, a free. Without the wait, the host would have been ahead by its length,
//! so no more of the gap than that could close. Nor could the part of it that went on timing the commands.

use crate::analysis::findings::call_history::{CallHistory, MAX_LAUNCH_NS, PastCall};
use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::rule::{Advice, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::{Call, Command, Direction, ProcessId, QueueId, Role, Time};
use crate::model::units::count;

/// Fewer are the seams between a program's phases.
const MIN_COUNT: u64 = 8;

/// The cost of timing is known only at the end, so gaps are kept by how much of them was not claimed anyway.
const SPARE_STEP_NS: u64 = 250;
const SPARE_STEPS: u64 = 256;

#[derive(Default)]
pub struct NeedlessSync {
    /// By process id.
    reasons: Vec<SyncReasons>,
    /// How many gaps went to this rule, by their spare time in steps. Those with more are left out.
    by_spare: Vec<u64>,
}

/// What a process's waits may be there for.
#[derive(Default)]
struct SyncReasons {
    /// It has shared memory or a second queue, so any wait may be needed.
    always: bool,
    queue: Option<QueueId>,
    maps: u64,
    /// The end of the latest command that involved the host and did not block.
    transfer_end: Option<Time>,
}

impl NeedlessSync {
    #[inline]
    fn of(&mut self, process: ProcessId) -> &mut SyncReasons {
        if self.reasons.len() <= process.index() {
            self.reasons.resize_with(process.index() + 1, SyncReasons::default);
        }
        &mut self.reasons[process.index()]
    }
}

impl Rule for NeedlessSync {
    const NAME: &'static str = "needless-sync";

    #[inline(always)]
    fn call(&mut self, call: &Call, history: &CallHistory, _: Account) {
        if history.function(call.function).shares_memory {
            self.of(history.process(call.thread)).always = true;
        }
    }

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let reasons = self.of(timed.queue.process);
        reasons.always |= *reasons.queue.get_or_insert(timed.work.queue) != timed.work.queue;
        match timed.work.command {
            Command::Kernel { .. }
            | Command::Fill { .. }
            | Command::Copy { direction: Direction::DeviceToDevice, .. } => return reasons.claim(timed),
            Command::Map { .. } => reasons.maps += 1,
            Command::Unmap { .. } => reasons.maps = reasons.maps.saturating_sub(1),
            _ => {}
        }
        if !timed.blocked() {
            reasons.transfer_end = reasons.transfer_end.max(Some(timed.span.end));
        }
        None
    }

    fn settle_gap(&mut self, timed: &TimedCommand, claim: Claim, mut account: Account) {
        let spare = timed.gap_ns().saturating_sub(claim.ns) / SPARE_STEP_NS;
        if claim.ns > 0 && spare < SPARE_STEPS {
            self.by_spare.resize(SPARE_STEPS as usize, 0);
            self.by_spare[spare as usize] += 1;
        }
        account.add(&claim);
    }

    /// The part of the claimed time that went on timing the commands.
    fn unsaved_ns(&self, _: Subject, run: &RunEnd) -> u64 {
        let each_ns = run.end.timing_cost_ns.unwrap_or(0);
        let of =
            |(spare, gaps): (u64, &u64)| gaps.saturating_mul(each_ns.saturating_sub(spare * SPARE_STEP_NS));
        (0..).zip(&self.by_spare).map(of).fold(0, u64::saturating_add)
    }

    fn advice(&self, saving: &Saving, _: &RunEnd) -> Option<Advice> {
        let what = format!(
            "{} waits stood between commands of one in-order queue, with nothing read back.",
            count(saving.count)
        );
        let fix = "Unless they time or pace the work, wait once at the end.";
        (saving.count >= MIN_COUNT).then_some(Advice { what, fix })
    }
}

impl SyncReasons {
    #[inline]
    fn claim(&self, timed: &TimedCommand) -> Option<Claim> {
        if self.always || self.maps > 0 || !timed.queue.in_order {
            return None;
        }
        let (mut first, mut waited_ns, mut acted, mut acted_on_it) = (None::<&PastCall>, 0_u64, false, false);
        let is_known = timed.calls_between(|call| match call.role {
            Role::Sync if call.waited => {
                (first, acted_on_it) = (Some(call), acted);
                waited_ns = waited_ns.saturating_add(call.span.duration_ns());
            }
            // It may free or reset what the earlier command was using.
            _ => acted = true,
        });
        let sync = first.filter(|sync| is_known && !acted_on_it && self.transfer_end <= sync.waited_until)?;
        let replays = timed.history.function(timed.call?.function).replays;
        // What follows the submission, such as compiling at a first launch, would happen without the wait too.
        let start_ns = timed.span.start.0.saturating_sub(timed.call?.span.end.0).max(0) as u64;
        let gap_ns = timed.gap_ns().saturating_sub(start_ns.saturating_sub(MAX_LAUNCH_NS));
        let gap_ns = gap_ns.saturating_sub(timed.checking_ns());
        (!replays).then(|| timed.claim_at(sync, Subject::Run, gap_ns.min(waited_ns)))
    }
}
