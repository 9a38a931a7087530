//! Decides, before the driver sees an append, which event is to get its timestamps.
//!
//! A command that has no event is given ours. One whose event is from a pool with timestamps keeps it, as does one
//! that may overlap others and whose event has a [`proxy`]. Any other is given ours as a [`substitute`], unless that
//! would cost it an [`overlap`].

use std::sync::atomic::Ordering::Relaxed;

use super::abi::{COUNTER_FOR_IMMEDIATE_LISTS, COUNTER_FOR_REGULAR_LISTS};
use super::completion;
use super::completion::{Submitted, Waited};
use super::device::Device;
use super::event::{Event, EventState};
use super::event_kind::Kind;
use super::event_pool::{EventFlags, PooledEvent};
use super::list;
use super::list::{Form, List};
use super::overlap::Overlap;
use super::proxy;
use super::proxy::Use;
use super::queue::{Placement, Queue};
use super::snapshot::Snapshot;
use super::substitute;
use super::substitute::Relay;
use super::{Handle, graph, overlap};
use crate::features::sampling;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;
use crate::sys::sync::lock;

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

impl Append {
    /// Whether it is work that waits for nothing.
    fn is_free_work(&self) -> bool {
        matches!(self.role, Role::Work(_)) && self.wait_count == 0
    }

    /// # Safety
    /// These are the program's arguments.
    #[cold]
    unsafe fn rule_out_proxies(&self, scope: &CallScope) {
        // SAFETY: the caller's promise.
        let waits = unsafe { array(self.waits, self.wait_count) };
        waits.iter().chain([&self.event]).for_each(|&event| proxy::rule_out(scope, event));
    }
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
    Ours(PooledEvent),
    /// Into the program's event, which may be `spent` already.
    Theirs {
        spent: bool,
    },
}

impl Choice {
    /// Takes out the event of ours, if there is one.
    #[inline(always)]
    pub fn take(&mut self) -> Option<PooledEvent> {
        if let Self::Ours(pooled) = std::mem::replace(self, Self::Nowhere) { Some(pooled) } else { None }
    }
}

/// What is decided before the driver sees an append.
pub struct Plan {
    pub append: Append,
    pub target: Target,
    pub event: Option<&'static Event>,
    /// That event's.
    pub kind: Kind,
    pub choice: Choice,
    pub relay: Relay,
    /// Only a launch on an immediate list is ever passed over: a regular list is timed as it was recorded.
    pub sample: sampling::Choice,
    /// A command whose timestamps the list has just been told to copy.
    pub rescued: Option<Box<Submitted>>,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// A list that is not known.
    Nothing,
    Immediate {
        queue: &'static Queue,
        device: &'static Device,
        in_order: bool,
        synchronous: bool,
    },
    Regular,
    /// The graph of this capture. `chains` is as in [`Placement::chains`].
    Graph {
        capture: u64,
        chains: bool,
    },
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
            sample: sampling::Choice::ALWAYS,
            rescued: None,
        }
    }

    /// Whether what is appended is submitted at once.
    pub fn submits(&self) -> bool {
        matches!(self.target, Target::Immediate { .. })
    }

    pub fn is_captured(&self) -> bool {
        matches!(self.target, Target::Graph { .. })
    }

    /// # Safety
    /// As for [`EntryPoint::intercept`](crate::intercept::entry_point::EntryPoint::intercept).
    pub unsafe fn decide(&mut self, scope: &CallScope) {
        let mut entry = list::find(scope, self.append.list).map(lock);
        let Some(Some(List { placement, form, overlap })) = entry.as_deref_mut() else {
            // SAFETY: the caller's promise.
            unsafe { self.append.rule_out_proxies(scope) };
            return report_unknown_list(scope);
        };
        let is_work =
            matches!(self.append.role, Role::Work(_)) && scope.may_time() && placement.device.clock.exists();
        match form {
            // The simplest case is kept short.
            Form::Immediate { queue, .. }
                if self.append.event == Handle::NULL
                    && self.append.wait_count == 0
                    && !overlap.is_possible
                    && !graph::is_under_way(scope) =>
            {
                if self.submit_to(scope, queue, placement, is_work) {
                    self.pooled(scope, placement, EventFlags::TIMING);
                }
            }
            // SAFETY: the caller's promise.
            _ => unsafe { self.decide_any(scope, placement, form, overlap, is_work) },
        }
    }

    /// Returns whether the command is to be timed.
    #[inline(always)]
    fn submit_to(
        &mut self,
        scope: &CallScope,
        queue: &'static Queue,
        placement: &Placement,
        is_work: bool,
    ) -> bool {
        let Placement { device, in_order, synchronous, .. } = *placement;
        self.target = Target::Immediate { queue, device, in_order, synchronous };
        let is_timed = is_work && scope.capturing() && self.sample.timed;
        // Relaxed: it decides only a notice.
        if is_timed && placement.last_on_engine.load(Relaxed) != placement.handle.0 {
            let is_kernel = self.append.role != Role::Work(Handle::NULL);
            overlap::note_other_list(scope, placement, is_kernel && self.append.is_free_work());
        }
        is_timed
    }

    /// # Safety
    /// As for [`EntryPoint::intercept`](crate::intercept::entry_point::EntryPoint::intercept).
    #[inline(never)]
    unsafe fn decide_any(
        &mut self,
        scope: &CallScope,
        placement: &Placement,
        form: &mut Form,
        overlap: &mut Overlap,
        is_work: bool,
    ) {
        let mut graph = None;
        let (is_timed, must_keep) = match form {
            Form::Immediate { queue, capture, .. } => {
                if graph::is_under_way(scope) {
                    // SAFETY: the caller's promise.
                    graph = unsafe { graph::join(scope, &self.append, capture) };
                }
                if let Some(graph) = &graph {
                    self.target = Target::Graph { capture: *capture, chains: placement.chains() };
                    (is_work && lock(graph).takes_events_of(placement), false)
                } else {
                    (self.submit_to(scope, queue, placement, is_work), false)
                }
            }
            Form::Regular(recording) => {
                self.target = Target::Regular;
                (is_work, recording.next_may_change_event())
            }
        };
        overlap.is_seen |= std::mem::take(&mut overlap.is_possible) && self.could_overlap_the_last();
        let (signal, wait) =
            if self.submits() { (Use::Signal, Use::Wait) } else { (Use::RecordedSignal, Use::RecordedWait) };
        // SAFETY: the caller's promise.
        let waits = unsafe { array(self.append.waits, self.append.wait_count) };
        for &event in waits {
            Event::find(scope, event).inspect(|event| proxy::consider(scope, placement, event, wait));
        }
        let how = if self.append.role == Role::Reset { Use::Reset } else { signal };
        let event = Event::find(scope, self.append.event);
        event.inspect(|event| proxy::consider(scope, placement, event, how));
        if let Form::Regular(recording) = form {
            recording.note_proxies(self.append.event, waits);
        }
        let mut purpose = EventFlags::TIMING;
        if self.append.event != Handle::NULL {
            let Some(event) = event else { return };
            let state @ EventState { kind: Some(kind), spent, claim, .. } = event.now() else { return };
            // It is left for the driver to refuse, as it would without us.
            if kind.counter_based && !self.suits_counter(placement, kind) {
                return;
            }
            (self.event, self.kind) = (Some(event), kind);
            // SAFETY: the caller's promise.
            unsafe {
                match (form, graph, claim) {
                    (Form::Regular(recording), ..) => {
                        recording.make_way(scope, Some(placement), event, state)
                    }
                    (_, Some(graph), _) => {
                        // Any other append may be the one by which the list joins the capture.
                        let placement = (self.append.role == Role::Reset).then_some(placement);
                        lock(&graph).recording().make_way(scope, placement, event, state)
                    }
                    (Form::Immediate { queue, .. }, _, Some((mark, _))) => {
                        self.rescue(scope, placement, event, std::ptr::eq(mark.queue, *queue))
                    }
                    _ => {}
                }
            }
            let may_overlap = placement.may_overlap(kind);
            overlap.is_possible = is_timed && may_overlap && !overlap.is_seen;
            overlap.resets_proxies |=
                how == Use::Reset && kind.has_proxy && claim.is_some() && self.submits();
            let may_overlap = may_overlap && !(kind.has_proxy && overlap.prefers_substitutes());
            // A substitute outlasts a reset of the event, so it is preferred to a proxy where it does no harm.
            let is_enough = !kind.counter_based && (!kind.has_proxy || may_overlap);
            if is_timed && kind.stamps && (must_keep || is_enough) {
                return self.choice = Choice::Theirs { spent };
            }
            // The program's timestamps must not depend on an event that we could not read.
            if must_keep || !is_timed || kind.stamps && !placement.device.clock.keeps_time() {
                return;
            }
            // The signal that follows a substitute would hold back the list's next command.
            if may_overlap {
                return overlap::report_untimed(scope);
            }
            purpose = substitute::purpose(placement, kind, self.append.role);
            self.relay = Relay::new(scope, placement, kind, self.append.role, self.submits());
        }
        if is_timed {
            self.pooled(scope, placement, purpose.with(EventFlags::RECORDED, !self.submits()));
        }
    }

    #[inline(always)]
    fn pooled(&mut self, scope: &CallScope, placement: &Placement, purpose: EventFlags) {
        match placement.event_pool.pooled(scope, purpose) {
            Some(pooled) => self.choice = Choice::Ours(pooled),
            None => self.lease_after_collecting(scope, placement, purpose),
        }
    }

    /// Whether this could run beside the list's last command.
    fn could_overlap_the_last(&self) -> bool {
        let is_idle = matches!(self.target, Target::Immediate { queue, .. } if queue.pending.is_empty());
        self.append.is_free_work() && !is_idle
    }

    fn suits_counter(&self, placement: &Placement, kind: Kind) -> bool {
        let list = match self.target {
            Target::Regular => COUNTER_FOR_REGULAR_LISTS,
            Target::Graph { .. } => COUNTER_FOR_IMMEDIATE_LISTS | COUNTER_FOR_REGULAR_LISTS,
            _ => COUNTER_FOR_IMMEDIATE_LISTS,
        };
        placement.in_order && self.append.role != Role::Reset && u32::from(kind.lists) & list != 0
    }

    #[cold]
    fn lease_after_collecting(&mut self, scope: &CallScope, placement: &Placement, purpose: EventFlags) {
        let Target::Immediate { queue, .. } = self.target else { return };
        completion::collect(scope, queue, Waited::Perhaps);
        if let Some(pooled) = placement.event_pool.pooled(scope, purpose) {
            self.choice = Choice::Ours(pooled);
        }
    }

    /// Saves the timestamps of an earlier command from this one, which is about to wipe them.
    ///
    /// # Safety
    /// The program is appending to the list of `placement`, with this event.
    #[cold]
    unsafe fn rescue(&mut self, scope: &CallScope, placement: &Placement, event: &Event, same_list: bool) {
        let Some(command) = event.release(scope) else { return };
        // To copy them, the list would wait for that command.
        if placement.may_overlap(self.kind) && self.append.is_free_work() {
            overlap::report_untimed(scope);
            return completion::give_up(scope, command);
        }
        // A program must put a reset after the signal. Nothing puts another list's signal there.
        let comes_after = same_list || self.append.role == Role::Reset;
        // SAFETY: the program is appending to this list, with this event.
        let take = || unsafe { Snapshot::take_once(scope, placement, self.append.event) };
        match comes_after.then(take).flatten() {
            Some(snapshot) => self.rescued = Some(Box::new(command.copied_to(snapshot, 0))),
            None => completion::give_up(scope, command),
        }
    }
}

/// Nothing is asked of the driver about a list that we did not see made: it may be a parent process's.
#[cold]
pub fn report_unknown_list(scope: &CallScope) {
    // Relaxed: the notice may as well come twice.
    if scope.capturing() && !scope.process().level_zero().met_unknown_list.swap(true, Relaxed) {
        scope.writer.untraced(&format!(
            "Process {} used a Level Zero list or queue that it had not made, as after a fork. \
             Its commands are not traced.",
            std::process::id()
        ));
    }
}
