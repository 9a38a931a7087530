//! Decides, before the driver sees an append, which event is to get its timestamps.
//!
//! A command that has no event is given ours. One whose event is from a pool with timestamps keeps it. Any other
//! is given ours as a [`stand_in`].

use std::sync::atomic::Ordering::Relaxed;

use super::abi::{COUNTER_FOR_IMMEDIATE_LISTS, COUNTER_FOR_REGULAR_LISTS};
use super::completion::{self, Submitted, Waited};
use super::device::Device;
use super::event::{Event, EventState};
use super::event_kind::Kind;
use super::list::{self, Form, List};
use super::queue::{Queue, Site};
use super::snapshot::Snapshot;
use super::stand_in::{self, Relay};
use super::stock::{Lease, Purpose};
use super::{Handle, graph};
use crate::process::lock;
use crate::sampler;
use crate::scope::Scope;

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
    pub target: Target,
    pub event: Option<&'static Event>,
    /// That event's.
    pub kind: Kind,
    pub choice: Choice,
    pub relay: Relay,
    /// Only a launch on an immediate list is ever passed over: a regular list is timed as it was recorded.
    pub sample: sampler::Choice,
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
    /// The graph of this capture. `chains` is as in [`Site::chains`].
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
            sample: sampler::Choice::ALWAYS,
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
    /// As for [`crate::row::Row::intercept`].
    pub unsafe fn decide(&mut self, scope: &Scope) {
        let mut entry = list::find(scope, self.append.list).map(lock);
        let Some(Some(List { site, form })) = entry.as_deref_mut() else { return report_unknown_list(scope) };
        let is_work =
            matches!(self.append.role, Role::Work(_)) && scope.may_time() && site.device.clock.exists();
        match form {
            // The simplest case is kept short.
            Form::Immediate { queue, .. }
                if self.append.event == Handle::NULL && !graph::is_under_way(scope) =>
            {
                if self.submit_to(scope, queue, site) && is_work {
                    self.lease(scope, site, Purpose::TIMING);
                }
            }
            // SAFETY: the caller's promise.
            _ => unsafe { self.decide_any(scope, site, form, is_work) },
        }
    }

    /// Returns whether work is to be timed.
    #[inline(always)]
    fn submit_to(&mut self, scope: &Scope, queue: &'static Queue, site: &Site) -> bool {
        let Site { device, in_order, synchronous, .. } = *site;
        self.target = Target::Immediate { queue, device, in_order, synchronous };
        scope.capturing() && self.sample.timed
    }

    /// # Safety
    /// As for [`crate::row::Row::intercept`].
    #[inline(never)]
    unsafe fn decide_any(&mut self, scope: &Scope, site: &Site, form: &mut Form, is_work: bool) {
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
                    (self.submit_to(scope, queue, site) && is_work, false)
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
                        let site = (self.append.role == Role::Reset).then_some(site);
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
            // The program's timestamps must not depend on an event that we could not read.
            if must_keep || !is_timed || kind.stamps && !site.device.clock.keeps_time() {
                return;
            }
            purpose = stand_in::purpose(site, kind, self.append.role);
            self.relay = Relay::new(scope, site, kind, self.append.role, self.submits());
        }
        if is_timed {
            self.lease(scope, site, purpose.with(Purpose::RECORDED, !self.submits()));
        }
    }

    #[inline(always)]
    fn lease(&mut self, scope: &Scope, site: &Site, purpose: Purpose) {
        let lease =
            site.stock.lease(scope, purpose).or_else(|| self.lease_after_collecting(scope, site, purpose));
        if let Some(lease) = lease {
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
