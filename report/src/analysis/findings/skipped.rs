//! Gives a likely span to each launch that `--sample` did not time, so that rules can still tell where the gaps were.
//!
//! Such a launch lasts as long as its kernel lately has, and starts once it is submitted and its queue is free. It
//! arrives when it is submitted, ahead of the timed commands that ran before it, so it waits here for the next timed
//! command that was submitted after it.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::call_history::{CallHistory, MAX_LAUNCH_NS, PastCall};
use super::latency::Latency;
use crate::model::event::{Command, Direction, Span, Time, Timing, Work};

/// Beyond this many, the calls of the earliest would soon be forgotten.
const CAPACITY: usize = 1 << 12;
/// With this many kinds of launch all are forgotten, and the next timings teach them again.
const MAX_KINDS: usize = 1 << 16;
/// The mean follows about this many of the latest timings.
const MEMORY: u64 = 16;
/// A run that has skipped none of so many launches is likely not sampled, and need not pay for the means.
const EARLY_TIMINGS: u64 = 1 << 15;

#[derive(Clone, Default)]
pub struct Skipped {
    /// In order of submission.
    waiting: VecDeque<Work>,
    /// By kernel id, the latest duration; and the mean for each [kind](Command::kind).
    latest_ns: Vec<u64>,
    mean_ns: IndexMap<Command, u64, FxBuildHasher>,
    /// Where the latest kind is among those.
    latest_kind: usize,
    /// By queue id, the end of its latest command.
    free_at: Vec<Option<Time>>,
    timings: u64,
    pub count: u64,
}

impl Skipped {
    pub fn push(&mut self, work: &Work) {
        self.waiting.push_back(*work);
        self.count += 1;
    }

    /// Takes each timed command.
    #[inline(always)]
    pub fn learn(&mut self, work: &Work, span: Span) {
        let needs_mean = match work.command {
            Command::Kernel { kernel, .. } => {
                *slot(&mut self.latest_ns, kernel.index()) = span.duration_ns();
                self.timings += 1;
                self.timings <= EARLY_TIMINGS
            }
            Command::Fill { .. } | Command::Copy { direction: Direction::DeviceToDevice, .. } => true,
            _ => false,
        };
        if needs_mean || self.count > 0 {
            self.learn_mean(work.command.kind(), span.duration_ns());
        }
        *slot(&mut self.free_at, work.queue.index()) = Some(span.end);
    }

    #[inline(never)]
    fn learn_mean(&mut self, kind: Command, ns: u64) {
        if self.mean_ns.len() == MAX_KINDS {
            self.mean_ns.clear();
        }
        if self.mean_ns.get_index(self.latest_kind).is_none_or(|(latest, _)| *latest != kind) {
            let entry = self.mean_ns.entry(kind);
            self.latest_kind = entry.index();
            entry.or_insert(ns);
        }
        let mean_ns = &mut self.mean_ns[self.latest_kind];
        *mean_ns = *mean_ns - *mean_ns / MEMORY + ns / MEMORY;
    }

    /// Whether one must go before a command that was submitted at `time`, or with no such command, to make room.
    #[inline]
    pub fn is_due(&self, time: Option<Time>) -> bool {
        self.waiting
            .front()
            .is_some_and(|first| Some(first.submitted) < time || self.waiting.len() > CAPACITY)
    }

    /// The earliest, with a span. It was over when a later wait returned, and when the `timed` command started on its
    /// queue. If it is the last launch before either, and that was held up, it lasted until then.
    pub fn pop(
        &mut self,
        history: &CallHistory,
        latency: Latency,
        timed: Option<(&Work, Span)>,
    ) -> Option<(Work, Span)> {
        let work = self.waiting.pop_front()?;
        let latest_ns = match work.command {
            Command::Kernel { kernel, .. } => self.latest_ns.get(kernel.index()),
            _ => None,
        };
        let ns = self.mean_ns.get(&work.command.kind()).or(latest_ns).copied();
        let skipped = self
            .waiting
            .front()
            .filter(|next| timed.is_none_or(|(timed, _)| next.submitted < timed.submitted));
        let call = skipped.or(timed.map(|timed| timed.0)).and_then(|next| history.submitter(next));
        let waited = call.and_then(|call| call.waited_until).filter(|&end| end > work.submitted);
        let timed = timed.filter(|(timed, _)| timed.queue == work.queue);
        let limit =
            waited.into_iter().chain(timed.map(|(_, span)| span.start)).min().unwrap_or(Time(i64::MAX / 2));
        let before_limit = |ns: u64| Time(limit.0.saturating_sub_unsigned(ns));
        let held_until = match waited {
            Some(_) => call
                .filter(|call| follows_long_wait(history, call))
                .map(|_| before_limit(latency.return_ns())),
            None => timed
                .filter(|(timed, span)| {
                    skipped.is_none() && timed.submitted.ns_until(span.start) > MAX_LAUNCH_NS
                })
                .map(|_| before_limit(latency.queued_ns())),
        };
        let free_at = slot(&mut self.free_at, work.queue.index());
        let after = |time: Time, ns: u64| Time(time.0.saturating_add_unsigned(ns)).min(limit);
        let start = after(work.submitted, latency.start_ns());
        let start = free_at.map_or(start, |time| start.max(after(time, latency.queued_ns())));
        let span = Span { start, end: after(start, ns.unwrap_or(0)).max(held_until.unwrap_or(start)) };
        *free_at = Some(span.end);
        Some((Work { timing: Timing::Timed { span, queued_ns: None, one_in: 1 }, ..work }, span))
    }
}

/// Whether the thread's latest wait, a few calls before this one, took longer than one for an idle device does.
fn follows_long_wait(history: &CallHistory, call: &PastCall) -> bool {
    let earlier = std::iter::successors(Some(call), |call| history.before(call).flatten()).skip(1);
    earlier.take(8).find(|call| call.waited).is_some_and(|wait| wait.span.duration_ns() > MAX_LAUNCH_NS)
}

#[inline(always)]
fn slot<T: Default>(by_id: &mut Vec<T>, index: usize) -> &mut T {
    if index < by_id.len() { &mut by_id[index] } else { new_slot(by_id, index) }
}

#[cold]
fn new_slot<T: Default>(by_id: &mut Vec<T>, index: usize) -> &mut T {
    by_id.resize_with(index + 1, T::default);
    &mut by_id[index]
}
