//! `needless-sync`: a wait between two commands that their queue would have ordered anyway.
//!
//! It is silent wherever the wait may guard something that the events show: a transfer that did not block, memory
//! that is mapped or shared, another queue, a free. Without the wait, the host would have been ahead by its length,
//! so no more of the gap than that could close. Nor could the part of it that went on timing the commands.

use super::book::{Claim, Entry, Topic};
use super::host::{Host, Made};
use super::step::Step;
use crate::model::event::{Call, Command, Direction, ProcessId, QueueId, Role, Time};
use crate::model::finding::{Finding, Rule};
use crate::model::units::count;

/// Fewer are the seams between a program's phases.
const LEAST_COUNT: u64 = 8;

/// The cost of timing is known only at the end, so gaps are kept by how much of them was not claimed anyway.
const SPARE_STEP_NS: u64 = 250;
const SPARE_STEPS: u64 = 256;

#[derive(Default)]
pub struct Watch {
    /// By process id.
    guarded: Vec<Guarded>,
    /// How many gaps went to this rule, by their spare time in steps. Those with more are left out.
    by_spare: Vec<u64>,
}

/// What a process's waits may be there for.
#[derive(Default)]
struct Guarded {
    /// It has shared memory or a second queue, so any wait may be needed.
    always: bool,
    queue: Option<QueueId>,
    maps: u64,
    /// The end of the latest command that involved the host and did not block.
    transfer_end: Option<Time>,
}

impl Watch {
    #[inline]
    fn of(&mut self, process: ProcessId) -> &mut Guarded {
        if self.guarded.len() <= process.index() {
            self.guarded.resize_with(process.index() + 1, Guarded::default);
        }
        &mut self.guarded[process.index()]
    }

    #[inline(always)]
    pub fn call(&mut self, host: &Host, call: &Call) {
        if host.function(call.function).shares_memory {
            self.of(host.process(call.thread)).always = true;
        }
    }

    #[inline]
    pub fn step(&mut self, step: &Step) -> Option<Claim> {
        let guarded = self.of(step.queue.process);
        guarded.always |= *guarded.queue.get_or_insert(step.work.queue) != step.work.queue;
        match step.work.command {
            Command::Kernel { .. }
            | Command::Fill { .. }
            | Command::Copy { direction: Direction::DeviceToDevice, .. } => return guarded.claim(step),
            Command::Map { .. } => guarded.maps += 1,
            Command::Unmap { .. } => guarded.maps = guarded.maps.saturating_sub(1),
            _ => {}
        }
        if !step.blocked() {
            guarded.transfer_end = guarded.transfer_end.max(Some(step.span.end));
        }
        None
    }

    /// Takes each claim once its gap is settled.
    pub fn credit(&mut self, step: &Step, claim: &Claim) {
        let spare = step.gap_ns().saturating_sub(claim.ns) / SPARE_STEP_NS;
        if claim.ns > 0 && spare < SPARE_STEPS {
            self.by_spare.resize(SPARE_STEPS as usize, 0);
            self.by_spare[spare as usize] += 1;
        }
    }

    /// The part of the finding's time that went on timing, at `each_ns` for a gap.
    pub fn timing_ns(&self, each_ns: u64) -> u64 {
        let of =
            |(spare, gaps): (u64, &u64)| gaps.saturating_mul(each_ns.saturating_sub(spare * SPARE_STEP_NS));
        (0..).zip(&self.by_spare).map(of).fold(0, u64::saturating_add)
    }
}

impl Guarded {
    #[inline]
    fn claim(&self, step: &Step) -> Option<Claim> {
        if self.always || self.maps > 0 || !step.queue.in_order {
            return None;
        }
        let (mut first, mut waited_ns, mut acted, mut acted_on_it) = (None::<&Made>, 0_u64, false, false);
        let is_known = step.calls_between(|call| match call.role {
            Role::Sync if call.waited => {
                (first, acted_on_it) = (Some(call), acted);
                waited_ns = waited_ns.saturating_add(call.span.duration_ns());
            }
            // It may free or reset what the earlier command was using.
            _ => acted = true,
        });
        let sync = first.filter(|sync| is_known && !acted_on_it && self.transfer_end <= sync.waited_until)?;
        let replays = step.host.function(step.call?.function).replays;
        // What follows the submission, such as compiling at a first launch, would happen without the wait too.
        let start_ns = step.span.start.0.saturating_sub(step.call?.span.end.0).max(0) as u64;
        let gap_ns = step.gap_ns().saturating_sub(start_ns.saturating_sub(super::launch_bound::LONGEST_NS));
        let gap_ns = gap_ns.saturating_sub(step.host.checks.in_gap(step));
        (!replays).then(|| step.claim_at(sync, Topic::NeedlessSync, gap_ns.min(waited_ns)))
    }
}

pub fn finding(entry: &Entry) -> Option<Finding> {
    let what = format!(
        "{} waits stood between commands of one in-order queue, with nothing read back.",
        count(entry.count)
    );
    let fix = "Unless they time or pace the work, wait once at the end.";
    (entry.count >= LEAST_COUNT).then(|| entry.finding(Rule::NeedlessSync, what, fix))
}
