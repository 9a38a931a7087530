//! One command as every rule sees it: the gap before it, and what its thread did in that gap.

use super::builds::GapBuilds;
use super::call_history::{CallHistory, MAX_LAUNCH_NS, PastCall};
use super::copies::large_pageable;
use super::latency::Latency;
use super::places::{Place, Places};
use super::samples::Samples;
use super::savings::{Claim, Subject};
use crate::model::event::{Device, Kernel, Queue, Role, Span, StackId, Time, Work};

/// A shorter gap is the ordinary cost of submitting, and of tracing.
pub const MIN_GAP_NS: u64 = 50_000;

/// Each by its id.
#[derive(Clone, Default)]
pub struct Definitions {
    pub places: Places,
    pub devices: Vec<Device>,
    pub queues: Vec<Queue>,
    pub kernels: Vec<Kernel>,
}

pub struct TimedCommand<'a> {
    pub history: &'a CallHistory,
    pub work: &'a Work,
    pub queue: &'a Queue,
    pub span: Span,
    pub definitions: &'a Definitions,
    pub places: &'a Places,
    pub samples: &'a Samples,
    pub latency: &'a Latency,
    /// The builds of new code since the previous command was submitted.
    pub builds: Option<&'a GapBuilds>,
    /// The command that started before it, if that is of the same process.
    pub previous: Option<&'a Work>,
    /// The end of all commands that started before it. For the first, the start of the profiler step that it is in, if any.
    pub busy_until: Time,
    /// It is the first command, and what came before it was no start-up.
    pub opens_step: bool,
    /// The run has skipped launches, so the gap may lie beside an estimate.
    pub is_sampled: bool,
    /// If it follows a wait, how much further ahead than by that wait a host with no profiler would have been.
    pub traced_ns: u64,
    /// The call that submitted it.
    pub call: Option<&'a PastCall>,
    /// Most rules ask for these, so they are worked out once.
    gap_ns: u64,
    starved_ns: u64,
    follows_wait: bool,
}

impl<'a> TimedCommand<'a> {
    #[inline(always)]
    pub fn new(
        history: &'a CallHistory,
        definitions @ Definitions { places, queues, .. }: &'a Definitions,
        samples: &'a Samples,
        work: &'a Work,
        span: Span,
        previous: Option<&'a Work>,
        busy_until: Time,
    ) -> Self {
        let (queue, call) = (&queues[work.queue.index()], history.submitter(work));
        let opens_step = previous.is_none() && busy_until < span.start;
        let previous = previous.filter(|previous| {
            previous.queue == work.queue || queues[previous.queue.index()].process == queue.process
        });
        let follows_wait = call
            .zip(previous)
            .is_none_or(|(call, previous)| call.waited_until.is_some_and(|end| end > previous.submitted));
        Self {
            history,
            work,
            queue,
            span,
            previous,
            busy_until,
            definitions,
            places,
            samples,
            latency: &Latency::UNKNOWN,
            builds: None,
            opens_step,
            is_sampled: false,
            traced_ns: 0,
            call,
            gap_ns: busy_until.ns_until(span.start),
            starved_ns: 0,
            follows_wait,
        }
    }

    /// The part of the gap before the submitting call began in which its thread was in no call. `None` if not known.
    pub fn own_ns(&self) -> Option<u64> {
        let call = self.call.filter(|_| self.previous.is_some() || self.opens_step)?;
        let mut own_ns = self.busy_until.ns_until(call.span.end.min(self.span.start));
        self.idle_calls(|_, ns| own_ns = own_ns.saturating_sub(ns)).then_some(own_ns)
    }

    /// Whether the call that submitted the command also waited for it.
    #[inline]
    pub fn blocked(&self) -> bool {
        self.call.is_some_and(|call| call.waited)
    }

    #[inline]
    pub fn gap_ns(&self) -> u64 {
        self.gap_ns
    }

    /// The part of the gap that would close if the command were submitted earlier. A driver's delay of over
    /// [`MAX_LAUNCH_NS`], such as compiling at a first launch, would stay.
    #[inline]
    pub fn starved_ns(&self) -> u64 {
        self.starved_ns
    }

    /// Comes before [`Self::starved_ns`], which depends on it.
    #[inline(always)]
    pub fn set_latency(&mut self, latency: &'a Latency) {
        self.latency = latency;
        if let Some(call) =
            self.call.filter(|call| call.span.end.ns_until(self.busy_until) <= latency.start_ns())
        {
            let delay_ns = call.span.end.ns_until(self.span.start).saturating_sub(MAX_LAUNCH_NS);
            self.starved_ns = self.gap_ns().saturating_sub(delay_ns + latency.queued_ns());
        }
    }

    /// Whether its thread has waited since the previous command was submitted, as far as is known.
    #[inline]
    pub fn follows_wait(&self) -> bool {
        self.follows_wait
    }

    /// Whether a long gap began while its thread was freeing memory. Such a call has likely waited for the device.
    #[inline]
    pub fn follows_blocking_free(&self) -> bool {
        self.gap_ns() >= MIN_GAP_NS && self.gap_began_in_a_free()
    }

    #[cold]
    fn gap_began_in_a_free(&self) -> bool {
        let mut has_blocked = false;
        self.idle_calls(|call, _| {
            has_blocked |= call.role == Role::Free && call.span.start < self.busy_until
        });
        has_blocked
    }

    /// Divides `ns` among the stacks at which the host was in the gap, in order of time.
    pub fn divide(&self, ns: u64, visit: impl FnMut(Option<StackId>, u64)) {
        self.samples.divide(self.busy_until, self.work, ns, visit);
    }

    /// The part of [`Self::own_ns`] that was spent in such places.
    pub fn own_ns_in(&self, is_such: impl Fn(Place) -> bool) -> u64 {
        let (own_ns, mut such_ns) = (self.own_ns().unwrap_or(0).saturating_sub(self.checking_ns()), 0);
        self.divide(own_ns, |stack, ns| such_ns += if is_such(self.places.of(stack)) { ns } else { 0 });
        such_ns
    }

    /// The part of the gap, up to its submission, that its thread spent on `--check-transfers`.
    pub fn checking_ns(&self) -> u64 {
        self.history.checks.between(
            self.work.thread,
            self.busy_until,
            self.work.submitted.min(self.span.start),
        )
    }

    /// The part of the command's time in which nothing else had been running.
    pub fn alone_ns(&self) -> u64 {
        self.busy_until.max(self.span.start).ns_until(self.span.end)
    }

    /// Visits the thread's calls in the gap, up to the one that submitted the command, each with its part of the
    /// gap. No two parts overlap. Returns whether all such calls are known.
    #[inline(always)]
    pub fn idle_calls(&self, mut visit: impl FnMut(&'a PastCall, u64)) -> bool {
        let Some(mut call) = self.call else { return false };
        let mut until = self.span.start;
        while call.span.end > self.busy_until && until > self.busy_until {
            visit(call, call.span.start.max(self.busy_until).ns_until(call.span.end.min(until)));
            until = until.min(call.span.start);
            match self.history.before(call) {
                Some(Some(earlier)) => call = earlier,
                none => return none.is_none(),
            }
        }
        true
    }

    /// Visits the calls between the previous command's and this one's, the latest first. Returns whether one
    /// thread or one queue had both, and all such calls are known.
    #[inline(always)]
    pub fn calls_between(&self, mut visit: impl FnMut(&'a PastCall)) -> bool {
        let previous = self.previous.filter(|previous| {
            previous.thread == self.work.thread
                || (previous.queue == self.work.queue && previous.submitted < self.work.submitted)
        });
        let (Some(mut call), Some(previous)) = (self.call, previous) else { return false };
        while let Some(earlier) = self.history.before(call) {
            match earlier {
                Some(earlier) if earlier.span.start > previous.submitted => call = earlier,
                _ => return earlier.is_some(),
            }
            visit(call);
        }
        true
    }

    /// Lowers `least` to the latencies of this command, if nothing else held it up.
    #[inline]
    pub fn lower_latency(&self, least: &mut Latency) {
        let Some(call) = self.call.filter(|_| large_pageable(self.work).is_none()) else { return };
        let in_time_ns = least.start_ns.saturating_mul(2).min(MIN_GAP_NS);
        if call.span.end.ns_until(self.busy_until) > in_time_ns && self.gap_ns() < MIN_GAP_NS {
            least.note_queued(self.gap_ns());
        }
        if call.waited && self.span.end <= call.span.end {
            least.return_ns = least.return_ns.min(call.span.end.0.abs_diff(self.span.end.0));
        }
        let start_ns = self.span.start.0.abs_diff(call.span.start.0);
        if start_ns < least.start_ns && self.busy_until <= call.span.start && self.follows_no_allocation() {
            least.start_ns = start_ns;
        }
    }

    #[cold]
    fn follows_no_allocation(&self) -> bool {
        let mut allocated = false;
        self.calls_between(|call| allocated |= call.role == Role::Allocate) && !allocated
    }

    /// One occurrence, at the call that submitted the command.
    pub fn claim(&self, subject: Subject, ns: u64) -> Claim {
        let Work { thread, submitted, stack, .. } = *self.work;
        Claim::new(subject, ns, thread, submitted, stack)
    }

    /// One occurrence, at another call of the thread's.
    pub fn claim_at(&self, call: &PastCall, subject: Subject, ns: u64) -> Claim {
        Claim { time: call.span.start, stack: call.stack, ..self.claim(subject, ns) }
    }
}
