//! What every append has in common: finding an event for its timestamps, and keeping the program's right.
//!
//! A command that has no event is given ours. One whose event has timestamps keeps it, where that is safe or
//! the program may read them. Otherwise it is given ours, and a barrier after it signals the program's.

use xpuprof_wire::record::{Action, Expect};

use super::completion::{self, Probe, Submitted, Waited};
use super::event::{Event, EventState, Stamps};
use super::list::{self, Form, List};
use super::queue::{Mark, Queue, Site};
use super::snapshot::{Snapshot, barrier_args};
use super::stock::Lease;
use super::{Handle, graph, sync};
use crate::process::lock;
use crate::row::Row;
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
    Theirs,
}

/// What was decided before the driver saw an append.
pub struct Plan {
    pub site: Site,
    /// `None` on a regular list.
    queue: Option<&'static Queue>,
    /// The program's event, as it was.
    pub event: Option<(&'static Event, EventState)>,
    pub choice: Choice,
    /// A command whose timestamps the list has just been told to copy.
    rescued: Option<Submitted>,
}

/// `with_event` gives the program's arguments with another event to signal, and `action` describes the
/// command, if it is work, once the driver has accepted it.
///
/// # Safety
/// As for [`Row::intercept`].
#[inline(always)]
pub unsafe fn append<R: Row<Output = i32>>(
    scope: &Scope,
    append: Append,
    with_event: impl FnOnce(Handle) -> R,
    action: impl FnOnce() -> Option<Action>,
) -> i32 {
    // SAFETY: the caller's promise.
    let plan = scope.contain(|| unsafe { Plan::new(scope, &append) }).flatten();
    let event = match &plan {
        Some(Plan { choice: Choice::Ours(lease), .. }) => lease.event,
        _ => append.event,
    };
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
    answer.waited = plan.as_ref().is_some_and(|plan| plan.site.synchronous);
    scope.contain(|| {
        scope.record(answer);
        if let Some(plan) = plan {
            plan.carry_out(scope, &append, &answer, accepted.then(action));
        }
    });
    result
}

impl Plan {
    /// `None` if the list is not known, or the command is only being captured into a graph.
    ///
    /// # Safety
    /// As for [`Row::intercept`].
    pub unsafe fn new(scope: &Scope, append: &Append) -> Option<Self> {
        let mut entry = lock(list::find(scope, append.list)?);
        let List { site, form } = entry.as_mut()?;
        let event = Event::find(scope, append.event)
            .map(|event| (event, event.now()))
            .filter(|(_, state)| state.kind.is_some());
        let mut plan = Self { site: *site, queue: None, event, choice: Choice::Nowhere, rescued: None };
        let is_work = matches!(append.role, Role::Work(_)) && scope.may_time();
        match form {
            Form::Immediate { queue, capture } => {
                // SAFETY: the caller's promise.
                if graph::is_under_way(scope) && unsafe { graph::captures(scope, append, capture) } {
                    return None;
                }
                plan.queue = Some(queue);
                // SAFETY: as above.
                unsafe { plan.rescue(scope, append, queue) };
                if is_work && scope.capturing() {
                    plan.choose(scope, append, false);
                }
            }
            Form::Regular(recording) => {
                if let Some((event, state)) = event {
                    // SAFETY: the caller's promise.
                    unsafe { recording.make_way(scope, site, event, &state) };
                }
                if is_work {
                    plan.choose(scope, append, recording.next_may_change_event());
                }
            }
        }
        Some(plan)
    }

    /// Saves the timestamps of an earlier command from this one, which is about to wipe them.
    #[inline]
    unsafe fn rescue(&mut self, scope: &Scope, append: &Append, queue: &'static Queue) {
        let Some((event, EventState { claim: Some((mark, _)), kind: Some(kind), .. })) = self.event else {
            return;
        };
        // The driver refuses this.
        if append.role == Role::Reset && kind.counter_based {
            return;
        }
        let Some(command) = event.release(scope) else { return };
        // A program must put a reset after the signal. Nothing puts another list's signal there.
        let comes_after = append.role == Role::Reset || std::ptr::eq(mark.queue, queue);
        // SAFETY: the program is appending to this list, with this event.
        match comes_after.then(|| unsafe { Snapshot::append(scope, &self.site, append.event) }).flatten() {
            Some(snapshot) => self.rescued = Some(Submitted { probe: Probe::Copied(snapshot, 0), ..command }),
            None => completion::give_up(scope, command),
        }
    }

    /// `must_keep` says that the command's event has to be the program's, if it gave one.
    #[inline]
    fn choose(&mut self, scope: &Scope, append: &Append, must_keep: bool) {
        let Site { in_order, copy_engine, stock, .. } = self.site;
        if append.event != Handle::NULL {
            let Some((_, EventState { kind: Some(kind), spent, .. })) = self.event else { return };
            // A barrier is harmless where commands cannot overlap, and on an immediate list it costs a submission.
            let suits = !kind.counter_based
                && !kind.in_a_graph
                && !copy_engine
                && if self.queue.is_some() { !spent } else { !in_order };
            if kind.stamps == Stamps::Asked || (kind.stamps == Stamps::Added && (suits || must_keep)) {
                return self.choice = Choice::Theirs;
            }
            // The driver is to refuse the second of these, as it would without us.
            if must_keep || (kind.counter_based && !in_order) {
                return;
            }
        }
        let after_collecting = || {
            completion::collect(scope, self.queue?, Waited::Perhaps);
            stock.lease(scope)
        };
        self.choice = stock.lease(scope).or_else(after_collecting).map_or(Choice::Nowhere, Choice::Ours);
    }

    /// Follows the append, whose call has been recorded. `action` is `None` if the driver refused it.
    pub fn carry_out(
        mut self,
        scope: &Scope,
        append: &Append,
        answer: &Answer,
        action: Option<Option<Action>>,
    ) {
        let Some(queue) = self.queue else {
            if let Some(action) = action {
                list::with_recording(scope, append.list, |_, recording| {
                    recording.add(self, append.role, action)
                });
            }
            return;
        };
        let (mark, Site { handle, device, in_order, .. }) = (Mark { queue, time: answer.end }, self.site);
        if let Some(rescued) = self.rescued.take() {
            queue
                .push(scope, Submitted { submitted: mark.time, in_order: false, doubtful: false, ..rescued });
        }
        let Some(action) = action else { return };
        let is_ours = matches!(self.choice, Choice::Ours(_));
        let (probe, doubtful) = match (self.choice, self.event) {
            (Choice::Ours(lease), _) => (Some(Probe::Own(lease)), false),
            (Choice::Theirs, Some((event, state))) => {
                (Some(Probe::Borrowed(event, state.handle)), state.spent)
            }
            _ => (None, false),
        };
        let expect = expectation(scope, probe.is_some());
        let id = action
            .filter(|_| scope.capturing())
            .map(|action| scope.submit(answer, handle.key(), expect, action));
        if let Some((event, state)) = self.event.filter(|_| append.role != Role::Reset) {
            let covers = (in_order || is_ours || append.role == Role::Barrier).then_some(mark);
            event.will_signal(covers, id.filter(|_| probe.is_some() && !is_ours).map(|id| (mark, id)));
            if state.kind.is_some_and(|kind| kind.counter_based) {
                lock(&event.state).life += 1;
            }
        }
        if let Some((id, probe)) = id.zip(probe) {
            queue.push(scope, Submitted { id, probe, device, submitted: mark.time, in_order, doubtful });
        }
        if answer.waited {
            sync::after_wait(scope, Some(mark), answer);
        }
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
