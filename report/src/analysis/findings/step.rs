//! One command as every rule sees it: the gap before it, and what its thread did in that gap.

use super::book::{Claim, Topic};
use super::host::{Host, Made};
use crate::model::event::{Queue, Span, Time, Work};

pub struct Step<'a> {
    pub host: &'a Host,
    pub work: &'a Work,
    pub queue: &'a Queue,
    pub span: Span,
    /// The command that started before it, if that is of the same process.
    pub previous: Option<&'a Work>,
    /// The end of all commands that started before it. For the first, the start of the step that it is in, if any.
    pub busy_until: Time,
    /// It is the first command, and what came before it was no start-up.
    pub opens_step: bool,
    /// The call that submitted it.
    pub call: Option<&'a Made>,
    /// Its thread submitted the previous command too, and is known to have made no call in between.
    follows_at_once: bool,
}

#[inline]
pub fn length(start: Time, end: Time) -> u64 {
    end.0.max(start.0).wrapping_sub(start.0) as u64
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub fn new(
        host: &'a Host,
        work: &'a Work,
        queue: &'a Queue,
        span: Span,
        previous: Option<&'a Work>,
        busy_until: Time,
    ) -> Self {
        let call = host.submitter(work);
        let follows_at_once = call.zip(previous).is_some_and(|(call, previous)| {
            let is_no_later = |earlier: &Made| earlier.span.start <= previous.submitted;
            previous.thread == work.thread && host.before(call).flatten().is_some_and(is_no_later)
        });
        Self { host, work, queue, span, previous, busy_until, opens_step: false, call, follows_at_once }
    }

    /// The part of the gap before the submitting call began in which its thread was in no call. `None` if not known.
    pub fn own_ns(&self) -> Option<u64> {
        let call = self.call.filter(|_| self.previous.is_some() || self.opens_step)?;
        let mut own_ns = length(self.busy_until, call.span.end.min(self.span.start));
        self.idle_calls(|_, ns| own_ns = own_ns.saturating_sub(ns)).then_some(own_ns)
    }

    /// Whether the call that submitted the command also waited for it.
    #[inline]
    pub fn blocked(&self) -> bool {
        self.call.is_some_and(|call| call.waited)
    }

    #[inline]
    pub fn gap_ns(&self) -> u64 {
        length(self.busy_until, self.span.start)
    }

    /// The part of the command's time in which nothing else had been running.
    pub fn alone_ns(&self) -> u64 {
        length(self.busy_until.max(self.span.start), self.span.end)
    }

    /// Visits the thread's calls in the gap, up to the one that submitted the command, each with its part of the
    /// gap. No two parts overlap. Returns whether all such calls are known.
    #[inline]
    pub fn idle_calls(&self, mut visit: impl FnMut(&'a Made, u64)) -> bool {
        let Some(mut call) = self.call else { return false };
        let mut until = self.span.start;
        while call.span.end > self.busy_until && until > self.busy_until {
            visit(call, length(call.span.start.max(self.busy_until), call.span.end.min(until)));
            until = until.min(call.span.start);
            match self.host.before(call) {
                Some(Some(earlier)) => call = earlier,
                none => return none.is_none(),
            }
        }
        true
    }

    /// Visits the calls between the previous command's and this one's, the latest first. Returns whether one
    /// thread submitted both, and all such calls are known.
    #[inline]
    pub fn calls_between(&self, mut visit: impl FnMut(&'a Made)) -> bool {
        if self.follows_at_once {
            return true;
        }
        let previous = self.previous.filter(|previous| previous.thread == self.work.thread);
        let (Some(mut call), Some(previous)) = (self.call, previous) else { return false };
        while let Some(earlier) = self.host.before(call) {
            match earlier {
                Some(earlier) if earlier.span.start > previous.submitted => call = earlier,
                _ => return earlier.is_some(),
            }
            visit(call);
        }
        true
    }

    /// One occurrence, at the call that submitted the command.
    pub fn claim(&self, topic: Topic, ns: u64) -> Claim {
        let Work { thread, submitted, site, .. } = *self.work;
        Claim { topic, count: 1, ns, thread, time: submitted, site }
    }

    /// One occurrence, at another call of the thread's.
    pub fn claim_at(&self, call: &Made, topic: Topic, ns: u64) -> Claim {
        Claim { time: call.span.start, site: call.site, ..self.claim(topic, ns) }
    }
}
