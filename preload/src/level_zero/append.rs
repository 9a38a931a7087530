//! What every append has in common: finding an event for its timestamps, and keeping the program's right.
//!
//! A command that has no event is given ours. One whose event has timestamps keeps it, where that is safe or
//! the program may read them. Otherwise it is given ours, and a barrier after it signals the program's.

use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::record::{Action, Expect};

use super::abi::{COUNTER_FOR_IMMEDIATE_LISTS, COUNTER_FOR_REGULAR_LISTS};
use super::completion::{self, Probe, Submitted, Trust, Waited};
use super::device::Device;
use super::event::{Event, EventState};
use super::event_kind::{Kind, Stamps};
use super::list::{self, Form, List};
use super::queue::{Mark, Queue, Site};
use super::snapshot::{Snapshot, barrier_args};
use super::stock::{Lease, Purpose};
use super::{Handle, graph, sync};
use crate::process::lock;
use crate::row::Row;
use crate::sampler;
use crate::scope::{Answer, Scope};

/// The arguments that appends share.
#[derive(Clone, Copy)]
pub struct Append {
    pub list: Handle,
    /// The event that it signals or resets, or null.
    pub event: Handle,
    pub waits: *const Handle,
    pub wait_count: u32,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Something to time; with its kernel, if it has one.
    Work(Handle),
    /// Its event is signalled once all before it has ended.
    Barrier,
    Reset,
    Other,
}

/// Where a command's timestamps are to go.
pub enum Choice {
    Nowhere,
    Ours(Lease),
    /// Into the program's event, which may be `spent` already.
    Theirs {
        spent: bool,
    },
}

/// What is decided before the driver sees an append.
pub struct Plan {
    pub append: Append,
    target: Target,
    pub event: Option<&'static Event>,
    pub choice: Choice,
    /// Only a launch on an immediate list is ever passed over: a regular list is timed as it was recorded.
    sample: sampler::Choice,
    /// A command whose timestamps the list has just been told to copy.
    rescued: Option<Box<Submitted>>,
}

#[derive(Clone, Copy)]
enum Target {
    /// A list that is not known, or a graph that is being captured.
    Nothing,
    Immediate {
        queue: &'static Queue,
        device: &'static Device,
        in_order: bool,
        synchronous: bool,
    },
    Regular,
}

/// `with_event` gives the program's arguments with another event to signal, and `action` describes the
/// command, if it is work, once the driver has accepted it. Sampling asks it of a launch beforehand too.
///
/// # Safety
/// As for [`Row::intercept`].
#[inline(always)]
pub unsafe fn append<R: Row<Output = i32>>(
    scope: &Scope,
    append: Append,
    with_event: impl FnOnce(Handle) -> R,
    action: impl Fn() -> Option<Action>,
) -> i32 {
    let mut plan = Plan::new(append);
    // SAFETY: the caller's promise.
    scope.contain(|| unsafe {
        if let Some(sampler) = &scope.process().sampler
            && matches!(append.role, Role::Work(kernel) if kernel != Handle::NULL)
            && let Some(Action::Kernel { kernel, global, local }) = action()
        {
            plan.sample = sampler.choose(kernel, global, local);
        }
        plan.decide(scope);
    });
    let event = if let Choice::Ours(lease) = &plan.choice { lease.event } else { append.event };
    let (args, address, mut accepted) = (with_event(event), scope.driver.function(R::ID), false);
    // SAFETY: the caller's promise, and `event` is the program's or ours. Every driver has barriers.
    let (result, mut answer) = scope.time::<R>(|| unsafe {
        let outcome = args.call(address);
        accepted = outcome.1 == 0;
        if accepted && event != append.event && append.event != Handle::NULL {
            let barrier = scope.driver.function(super::id::zeCommandListAppendBarrier);
            return barrier_args(append.list, append.event).call(barrier);
        }
        outcome
    });
    answer.waited = matches!(plan.target, Target::Immediate { synchronous: true, .. });
    scope.contain(|| {
        plan.record_and_carry_out(scope, &answer, accepted, if accepted { action() } else { None }.as_ref());
    });
    result
}

impl Plan {
    #[inline(always)]
    pub fn new(append: Append) -> Self {
        Self {
            append,
            target: Target::Nothing,
            event: None,
            choice: Choice::Nowhere,
            sample: sampler::Choice::ALWAYS,
            rescued: None,
        }
    }

    /// Whether what is appended is submitted at once.
    pub fn submits(&self) -> bool {
        matches!(self.target, Target::Immediate { .. })
    }

    /// # Safety
    /// As for [`Row::intercept`].
    pub unsafe fn decide(&mut self, scope: &Scope) {
        let mut entry = list::find(scope, self.append.list).map(lock);
        let Some(Some(List { site, form })) = entry.as_deref_mut() else { return report_unknown_list(scope) };
        let is_work = matches!(self.append.role, Role::Work(_)) && scope.may_time();
        let (is_timed, must_keep) = match form {
            Form::Immediate { queue, capture } => {
                // SAFETY: the caller's promise.
                if graph::is_under_way(scope) && unsafe { graph::captures(scope, &self.append, capture) } {
                    return;
                }
                let Site { device, in_order, synchronous, .. } = *site;
                self.target = Target::Immediate { queue, device, in_order, synchronous };
                (is_work && scope.capturing() && self.sample.timed, false)
            }
            Form::Regular(recording) => {
                self.target = Target::Regular;
                (is_work, recording.next_may_change_event())
            }
        };
        if self.append.event != Handle::NULL {
            let Some(event) = Event::find(scope, self.append.event) else { return };
            let EventState { kind: Some(kind), spent, claim, life, .. } = event.now() else { return };
            // It is left for the driver to refuse, as it would without us.
            if kind.counter_based && !self.suits_counter(site, kind) {
                return;
            }
            self.event = Some(event);
            // SAFETY: the caller's promise.
            unsafe {
                match (form, claim) {
                    (Form::Regular(recording), _) => {
                        recording.make_way(scope, site, event, self.append.event, kind, life)
                    }
                    (Form::Immediate { queue, .. }, Some((mark, _))) => {
                        self.rescue(scope, site, event, kind, std::ptr::eq(mark.queue, *queue))
                    }
                    _ => {}
                }
            }
            // A barrier is harmless where commands cannot overlap, but on an immediate list it is a
            // submission.
            let is_better = !kind.counter_based
                && !kind.in_a_graph
                && !site.copy_engine
                && if self.submits() { !spent } else { !site.in_order };
            if is_timed
                && (kind.stamps == Stamps::Asked
                    || (kind.stamps == Stamps::Added && (is_better || must_keep)))
            {
                return self.choice = Choice::Theirs { spent };
            }
            if must_keep {
                return;
            }
        }
        let stands_in = self.append.event != Handle::NULL && self.append.role != Role::Work(Handle::NULL);
        let purpose = if stands_in { Purpose::StandingIn } else { Purpose::Timing };
        if is_timed
            && let Some(lease) =
                site.stock.lease(scope, purpose).or_else(|| self.lease_after_collecting(scope, site, purpose))
        {
            self.choice = Choice::Ours(lease);
        }
    }

    fn suits_counter(&self, site: &Site, kind: Kind) -> bool {
        let list = if self.submits() { COUNTER_FOR_IMMEDIATE_LISTS } else { COUNTER_FOR_REGULAR_LISTS };
        site.in_order && self.append.role != Role::Reset && u32::from(kind.lists) & list != 0
    }

    #[cold]
    fn lease_after_collecting(&self, scope: &Scope, site: &Site, purpose: Purpose) -> Option<Lease> {
        let Target::Immediate { queue, .. } = self.target else { return None };
        completion::collect(scope, queue, Waited::Perhaps);
        site.stock.lease(scope, purpose)
    }

    /// Saves the timestamps of an earlier command from this one, which is about to wipe them.
    ///
    /// # Safety
    /// The program is appending to the list of `site`, with this event.
    #[cold]
    unsafe fn rescue(&mut self, scope: &Scope, site: &Site, event: &Event, kind: Kind, same_list: bool) {
        // Intel's driver may answer a poll of such an event only once its command has ended.
        let unpolled = kind.counter_based && same_list && !site.copy_engine;
        let Some(mut command) = (if unpolled { event.release_unpolled() } else { event.release(scope) })
        else {
            return;
        };
        // A program must put a reset after the signal. Nothing puts another list's signal there.
        let comes_after = same_list || self.append.role == Role::Reset;
        // SAFETY: the program is appending to this list, with this event.
        match comes_after.then(|| unsafe { Snapshot::append(scope, site, self.append.event) }).flatten() {
            Some(snapshot) => self.rescued = Some(Box::new(command.copied_to(snapshot, 0))),
            None if unpolled => completion::finish_now(scope, &mut command),
            None => completion::give_up(scope, command),
        }
    }

    #[inline(never)]
    fn record_and_carry_out(
        &mut self,
        scope: &Scope,
        answer: &Answer,
        accepted: bool,
        action: Option<&Action>,
    ) {
        scope.record_in_line(*answer);
        self.carry_out(scope, answer, accepted, action);
    }

    /// Follows the append, whose call has been recorded.
    #[inline(always)]
    pub fn carry_out(&mut self, scope: &Scope, answer: &Answer, accepted: bool, action: Option<&Action>) {
        let Append { list, role, event: handle, .. } = self.append;
        let Target::Immediate { queue, device, in_order, .. } = self.target else {
            if accepted && matches!(self.target, Target::Regular) {
                list::with_recording(scope, list, |_, recording| recording.add(self, action.copied()));
            }
            return;
        };
        let mark = Mark { queue, time: answer.end };
        if let Some(rescued) = self.rescued.take() {
            queue.push(scope, Submitted { submitted: mark.time, ..*rescued });
        }
        if !accepted {
            return;
        }
        let expect = match expectation(scope, !matches!(self.choice, Choice::Nowhere) || !self.sample.timed) {
            Expect::Completion => self.sample.expect(),
            untimed => untimed,
        };
        let id = action
            .filter(|_| scope.capturing())
            .map(|&action| scope.submit(answer, list.key(), expect, action));
        if let Some(event) = self.event.filter(|_| role != Role::Reset) {
            let covers = in_order || role == Role::Barrier || matches!(self.choice, Choice::Ours(_));
            let claimant = id.filter(|_| matches!(self.choice, Choice::Theirs { .. }));
            event.note_append(covers.then_some(mark), claimant.map(|id| (mark, id)));
        }
        if let Some(id) = id {
            let (kind, submitted) = (self.sample.kind, mark.time);
            let command =
                move |probe, trust| Submitted { id, probe, device, kind, submitted, in_order, trust };
            if let (&Choice::Theirs { spent }, Some(event)) = (&self.choice, self.event) {
                queue.push(scope, command(Probe::Borrowed(event, handle), Trust::unless(spent)));
            } else if let Choice::Ours(lease) = std::mem::replace(&mut self.choice, Choice::Nowhere) {
                queue.push(scope, command(Probe::Own(lease), Trust::Always));
            }
        }
        self.choice = Choice::Nowhere;
        if answer.waited {
            sync::after_wait(scope, Some(mark), answer);
        }
    }
}

/// Nothing is asked of the driver about a list that we did not see made: it may be a parent process's.
#[cold]
pub fn report_unknown_list(scope: &Scope) {
    // Relaxed: the notice may as well come twice.
    if scope.capturing() && !scope.process().level_zero.met_unknown_list.swap(true, Relaxed) {
        scope.outlet.untraced(&format!(
            "Process {} used a Level Zero list or queue that it had not made, as after a fork. \
             Its commands are not traced.",
            std::process::id()
        ));
    }
}

#[inline]
pub fn expectation(scope: &Scope, has_probe: bool) -> Expect {
    match has_probe {
        true => Expect::Completion,
        false if scope.process().settings.host_only => Expect::HostOnly,
        false => Expect::NoStamps,
    }
}
