//! What every append has in common: finding an event for its timestamps, and keeping the program's right.
//!
//! A command that has no event is given ours. One whose event is from a pool with timestamps keeps it. Any other
//! is given ours as a [`stand_in`].

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::record::{Action, Expect};

use super::abi::{COUNTER_FOR_IMMEDIATE_LISTS, COUNTER_FOR_REGULAR_LISTS};
use super::completion::{self, Probe, Submitted, Trust, Waited};
use super::device::Device;
use super::event::{Event, EventState};
use super::event_kind::Kind;
use super::list::{self, Form, List};
use super::queue::{Mark, Queue, Site};
use super::snapshot::Snapshot;
use super::stand_in::{self, Relay};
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

impl Choice {
    /// Takes out the event of ours, if there is one.
    #[inline(always)]
    pub fn take(&mut self) -> Option<Lease> {
        if let Self::Ours(lease) = std::mem::replace(self, Self::Nowhere) { Some(lease) } else { None }
    }
}

/// What is decided before the driver sees an append.
pub struct Plan {
    pub append: Append,
    target: Target,
    pub event: Option<&'static Event>,
    /// That event's.
    pub kind: Kind,
    pub choice: Choice,
    relay: Relay,
    /// Only a launch on an immediate list is ever passed over: a regular list is timed as it was recorded.
    sample: sampler::Choice,
    /// A command whose timestamps the list has just been told to copy.
    rescued: Option<Box<Submitted>>,
}

#[derive(Clone, Copy)]
enum Target {
    /// A list that is not known.
    Nothing,
    Immediate {
        queue: &'static Queue,
        device: &'static Device,
        in_order: bool,
        synchronous: bool,
    },
    Regular,
    /// The graph of this capture. `chains` is as in [`Site::chains`].
    Graph {
        capture: u64,
        chains: bool,
    },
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
    // SAFETY: the caller's promise, and `event` is the program's or ours.
    let (result, mut answer) = scope.time::<R>(|| unsafe {
        let outcome = args.call(address);
        accepted = outcome.1 == 0;
        if accepted && event != append.event && append.event != Handle::NULL {
            return plan.relay.append(scope, append.list, append.event);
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
            kind: Kind::default(),
            choice: Choice::Nowhere,
            relay: Relay::Barrier,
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
        let is_work =
            matches!(self.append.role, Role::Work(_)) && scope.may_time() && site.device.clock.exists();
        let mut graph = None;
        let (is_timed, must_keep) = match form {
            Form::Immediate { queue, capture, .. } => {
                if graph::is_under_way(scope) {
                    // SAFETY: the caller's promise.
                    graph = unsafe { graph::join(scope, &self.append, capture) };
                }
                if let Some(graph) = &graph {
                    self.target = Target::Graph { capture: *capture, chains: site.chains() };
                    (is_work && lock(graph).may_time(site), false)
                } else {
                    let Site { device, in_order, synchronous, .. } = *site;
                    self.target = Target::Immediate { queue, device, in_order, synchronous };
                    (is_work && scope.capturing() && self.sample.timed, false)
                }
            }
            Form::Regular(recording) => {
                self.target = Target::Regular;
                (is_work, recording.next_may_change_event())
            }
        };
        let mut purpose = Purpose::TIMING;
        if self.append.event != Handle::NULL {
            let Some(event) = Event::find(scope, self.append.event) else { return };
            let state @ EventState { kind: Some(kind), spent, claim, .. } = event.now() else { return };
            // It is left for the driver to refuse, as it would without us.
            if kind.counter_based && !self.suits_counter(site, kind) {
                return;
            }
            (self.event, self.kind) = (Some(event), kind);
            // SAFETY: the caller's promise.
            unsafe {
                match (form, graph, claim) {
                    (Form::Regular(recording), ..) => recording.make_way(scope, Some(site), event, state),
                    (_, Some(graph), _) => {
                        // Any other append may be the one by which the list joins the capture.
                        let site = (self.append.role == Role::Reset).then_some(&*site);
                        lock(&graph).recording.make_way(scope, site, event, state)
                    }
                    (Form::Immediate { queue, .. }, _, Some((mark, _))) => {
                        self.rescue(scope, site, event, std::ptr::eq(mark.queue, *queue))
                    }
                    _ => {}
                }
            }
            if is_timed && kind.stamps && (must_keep || !kind.counter_based) {
                return self.choice = Choice::Theirs { spent };
            }
            if must_keep || !is_timed {
                return;
            }
            purpose = stand_in::purpose(site, kind, self.append.role);
            self.relay = Relay::new(scope, site, kind);
        }
        if is_timed
            && let Some(lease) =
                site.stock.lease(scope, purpose).or_else(|| self.lease_after_collecting(scope, site, purpose))
        {
            self.choice = Choice::Ours(lease);
        }
    }

    fn suits_counter(&self, site: &Site, kind: Kind) -> bool {
        let list = match self.target {
            Target::Regular => COUNTER_FOR_REGULAR_LISTS,
            Target::Graph { .. } => COUNTER_FOR_IMMEDIATE_LISTS | COUNTER_FOR_REGULAR_LISTS,
            _ => COUNTER_FOR_IMMEDIATE_LISTS,
        };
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
    unsafe fn rescue(&mut self, scope: &Scope, site: &Site, event: &Event, same_list: bool) {
        let Some(command) = event.release(scope) else { return };
        // A program must put a reset after the signal. Nothing puts another list's signal there.
        let comes_after = same_list || self.append.role == Role::Reset;
        // SAFETY: the program is appending to this list, with this event.
        match comes_after.then(|| unsafe { Snapshot::take_once(scope, site, self.append.event) }).flatten() {
            Some(snapshot) => self.rescued = Some(Box::new(command.copied_to(snapshot, 0))),
            None => completion::give_up(scope, command),
        }
    }

    /// Follows an append that the driver has accepted, and that does not run now.
    #[inline(never)]
    fn record(&mut self, scope: &Scope, action: Option<Action>) {
        match self.target {
            Target::Regular => {
                list::with_recording(scope, self.append.list, |site, recording| {
                    recording.add(self, site.chains(), action)
                });
            }
            Target::Graph { capture, chains } => {
                if let Some(graph) = graph::of_capture(scope, capture) {
                    lock(&graph).recording.add(self, chains, action);
                }
                if let Some(event) = self.event.filter(|_| self.append.role != Role::Reset) {
                    lock(&event.state).capture = capture;
                }
            }
            _ => {}
        }
    }

    /// Notes what the program's event now stands for. Returns where the command's timestamps will be, unless that is
    /// an event which only the command has.
    #[inline(never)]
    fn bind(
        &mut self,
        event: &'static Event,
        mark: Mark,
        in_order: bool,
        id: Option<u64>,
    ) -> Option<(Probe, Trust)> {
        let covers = in_order || self.append.role == Role::Barrier || matches!(self.choice, Choice::Ours(_));
        let claimant = id.filter(|_| matches!(self.choice, Choice::Theirs { .. }));
        event.note_append(covers.then_some(mark), claimant.map(|id| (mark, id)));
        if let Choice::Theirs { spent } = self.choice {
            return Some((Probe::Borrowed(event, self.append.event), Trust::unless(spent)));
        }
        if !self.kind.borrows_stamps() {
            return None;
        }
        let stand_in = self.choice.take().map(Arc::new);
        event.lend(stand_in.clone());
        Some((Probe::Lent(stand_in?), Trust::Always))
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
        let Append { list, role, .. } = self.append;
        let Target::Immediate { queue, device, in_order, .. } = self.target else {
            if accepted {
                self.record(scope, action.copied());
            }
            return;
        };
        let mark = Mark::after(queue, answer.end);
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
        let event = self.event.filter(|_| role != Role::Reset);
        let shared = event.and_then(|event| self.bind(event, mark, in_order, id));
        if let Some(id) = id {
            let (kind, submitted) = (self.sample.kind, mark.time);
            let command =
                move |probe, trust| Submitted { id, probe, device, kind, submitted, in_order, trust };
            if let Some((probe, trust)) = shared {
                queue.push(scope, command(probe, trust));
            } else if let Some(lease) = self.choice.take() {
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
