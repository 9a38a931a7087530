//! `needless-sync`: a wait between two commands that their queue would have ordered anyway.
//!
//! It is silent wherever the wait may guard something that the events show: a transfer that did not block, memory
//! that is mapped or shared, another queue, a free. Without the wait, the host would have been ahead by its length,
//! so no more than that of this gap and the next ones could close. Nor could the part that went on timing the commands.
//!
//! PyTorch guards its own memory and streams, so fewer of its waits are excused. It also waits after every upload that
//! lacks `non_blocking=True`, although a pinned one needs no wait, and the driver has taken a small one's bytes by then.

use crate::analysis::findings::call_history::{CallHistory, PastCall};
use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::copies::{large_pageable, small};
use crate::analysis::findings::places::Framework;
use crate::analysis::findings::rule::{Advice, Lines, MIN_RECURRENCES, Remedy, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::{Call, Command, Direction, ProcessId, QueueId, Role, Time, Work};
use crate::model::units::count;

/// The cost of timing is known only at the end, so gaps are kept by how much of them was not claimed anyway.
const SPARE_STEP_NS: u64 = 250;
const SPARE_STEPS: u64 = 256;

#[derive(Clone, Default)]
pub struct NeedlessSync {
    /// By process id.
    reasons: Vec<SyncReasons>,
    /// How many gaps went to this rule, by their spare time in steps. Those with more are left out.
    by_spare: Vec<u64>,
}

/// What a process's waits may be there for.
#[derive(Clone, Default)]
struct SyncReasons {
    /// With this, any wait may be needed.
    shares_memory: bool,
    queue: Option<QueueId>,
    /// When the latest command that changed queues was submitted.
    changed_queue_at: Option<Time>,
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

    /// For a command that follows a wait, is on another queue than the one before, or is no launch.
    #[cold]
    fn at_a_change(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let reasons = self.of(timed.queue.process);
        if reasons.queue.replace(timed.work.queue).is_some_and(|queue| queue != timed.work.queue) {
            reasons.changed_queue_at = Some(timed.work.submitted);
        }
        match timed.work.command {
            Command::Kernel { .. }
            | Command::Fill { .. }
            | Command::Copy { direction: Direction::DeviceToDevice, .. } => return reasons.claim(timed),
            Command::Map { .. } => reasons.maps += 1,
            Command::Unmap { .. } => reasons.maps = reasons.maps.saturating_sub(1),
            _ => {}
        }
        let is_torch = timed.places.framework == Framework::Torch;
        let is_in_a_row = small(timed.work).is_some()
            && timed
                .previous
                .is_some_and(|previous| previous.stack == timed.work.stack && small(previous).is_some());
        let claim = (is_torch && can_be_queued(timed.work) && !is_in_a_row).then(|| reasons.claim(timed));
        if !(timed.blocked() || is_torch && is_upload(timed.work)) {
            reasons.transfer_end = reasons.transfer_end.max(Some(timed.span.end));
        }
        claim.flatten()
    }
}

impl Rule for NeedlessSync {
    const NAME: &'static str = "needless-sync";
    const REMEDY: Remedy = Remedy::RunsAhead;
    const IS_FOR_LOOPS: bool = true;

    #[inline(always)]
    fn call(&mut self, call: &Call, history: &CallHistory, _: Account) {
        if history.function(call.function).shares_memory {
            self.of(history.process(call.thread)).shares_memory = true;
        }
    }

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let goes_on = matches!(timed.work.command, Command::Kernel { .. })
            && !timed.follows_wait()
            && timed.previous.is_some_and(|previous| previous.queue == timed.work.queue);
        if goes_on { None } else { self.at_a_change(timed) }
    }

    #[cold]
    fn settle_gap(&mut self, timed: &TimedCommand, &claim: &Claim, mut account: Account) {
        let spare = timed.gap_ns().saturating_sub(claim.ns) / SPARE_STEP_NS;
        if claim.ns > 0 && spare < SPARE_STEPS {
            self.by_spare.resize(SPARE_STEPS as usize, 0);
            self.by_spare[spare as usize] += 1;
        }
        account.add(&claim);
    }

    /// The part of the claimed time that went on timing the commands.
    fn unsaved_ns(&self, all: &Saving, run: &RunEnd) -> u64 {
        let each_ns = run.end.timing_cost_ns.filter(|_| all.subject == Subject::Run).unwrap_or(0);
        let of =
            |(spare, gaps): (u64, &u64)| gaps.saturating_mul(each_ns.saturating_sub(spare * SPARE_STEP_NS));
        (0..).zip(&self.by_spare).map(of).fold(0, u64::saturating_add)
    }

    fn lines(_: Subject) -> Lines {
        Lines::Linked
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let waits = count(saving.count);
        if saving.count < MIN_RECURRENCES {
            return None;
        }
        if saving.subject != Subject::Run {
            let what = format!("{waits} copies to the device each waited for all earlier work.");
            let fix = "Copy with non_blocking=True, or make a constant tensor once, outside the loop.";
            return run.slows_the_loop(saving).then_some(Advice { what, fix });
        }
        let what =
            format!("{waits} waits stood between commands of one in-order queue, with nothing read back.");
        let fix = match (run.framework().is_torch(), run.end.window) {
            (true, _) => {
                "Unless it times the work, drop the synchronize(): reading a result waits by itself."
            }
            (false, None) => "Unless they time or pace the work, wait once at the end.",
            (false, Some(_)) => {
                "Unless they time or pace the work, or guard memory mapped before the window, wait once at the end."
            }
        };
        Some(Advice { what, fix })
    }
}

fn is_upload(work: &Work) -> bool {
    matches!(work.command, Command::Copy { direction: Direction::HostToDevice, .. })
}

/// Whether it is an upload that need not hold up the host: a pinned one, or one whose bytes the driver takes at once.
fn can_be_queued(work: &Work) -> bool {
    let is_known = matches!(work.command, Command::Copy { host: Some(_), bytes: Some(_), .. });
    is_upload(work) && is_known && large_pageable(work).is_none()
}

impl SyncReasons {
    fn claim(&self, timed: &TimedCommand) -> Option<Claim> {
        if !timed.follows_wait() {
            return None;
        }
        // PyTorch's kernels do not touch the pinned memory that it allocates.
        let is_torch = timed.places.framework == Framework::Torch;
        let may_be_needed =
            !is_torch && (self.shares_memory || self.changed_queue_at.is_some()) || self.maps > 0;
        if may_be_needed || !timed.queue.in_order {
            return None;
        }
        let (mut first, mut waited_ns, mut acted, mut acted_on_it) = (None::<&PastCall>, 0_u64, false, false);
        let is_known = timed.calls_between(|call| match call.role {
            Role::Sync if call.waited => {
                (first, acted_on_it) = (Some(call), acted);
                waited_ns = waited_ns.saturating_add(call.span.duration_ns());
            }
            // It may free or reset what the earlier command was using, or read a timer.
            _ => acted |= !is_torch || timed.history.function(call.function).name.contains("Elapsed"),
        });
        let sync = first.filter(|_| is_known && !acted_on_it)?;
        let subject = match timed.previous {
            // What the wait covers, or what follows it, is on another stream.
            _ if self.changed_queue_at > sync.waited_until => return None,
            _ if self.transfer_end > sync.waited_until => return None,
            Some(upload) if is_torch && is_upload(upload) && upload.stack == sync.stack => {
                can_be_queued(upload).then_some(Subject::Copies(Direction::HostToDevice))?
            }
            _ => Subject::Run,
        };
        let waited_ns = waited_ns.saturating_add(timed.traced_ns);
        let ns = timed.starved_ns().saturating_sub(timed.checking_ns()).min(waited_ns);
        let claim =
            Claim { ahead_ns: waited_ns - ns, skips_waits: true, ..timed.claim_at(sync, subject, ns) };
        (!timed.history.function(timed.call?.function).replays).then_some(claim)
    }
}
