//! The latest records of one process: its commands, and what its host did that may mark or delay a step.

use std::ops::Range;

use super::estimate::{UsualTimes, Wait};
use super::marks::Mark;
use super::names::Names;
use crate::model::event::{FunctionId, LineId, Span, Time};

/// Earlier and later than any time in a trace.
pub const DAWN: Time = Time(-(1 << 61));
pub const DUSK: Time = Time(1 << 61);
/// This many marks that are long for the log outlast their commands, so that they can be seen to repeat.
const MAX_LONG_MARKS: usize = 64;

/// A moment counts for the first of these that runs in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Compute,
    Communication,
    Transfer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stamp {
    Timed,
    /// Sampling passed it over.
    Estimated,
    Missing,
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// The commands of one call, such as a graph's launch, have the same.
    pub submitted: Time,
    pub span: Span,
    pub name: u32,
    pub line: Option<LineId>,
    pub class: Class,
    pub stamp: Stamp,
    /// It is the first launch since the host waited for a device.
    pub follows_wait: bool,
    /// The low byte of its thread's id, for which there is room.
    pub thread: u8,
}

impl Entry {
    #[inline]
    pub fn is_launch(&self) -> bool {
        self.class != Class::Transfer
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Wait(FunctionId),
    Build(FunctionId),
    Call(FunctionId),
    Range(u32, Mark),
    Sample,
}

#[derive(Clone, Copy)]
pub struct HostSpan {
    pub span: Span,
    pub activity: Activity,
    pub line: Option<LineId>,
}

/// Only after [`Self::prepare`] are commands in order of submission, and the host's spans in order of start.
#[derive(Clone, Default)]
pub struct Log {
    pub commands: Vec<Entry>,
    pub host: Vec<HostSpan>,
    pub all_timed: bool,
    /// How many commands came before these.
    pub dropped: u64,
    usual: UsualTimes,
}

impl Log {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.commands.len() + self.host.len()
    }

    pub fn prepare(&mut self, names: &Names) {
        let (mut next_submitted, mut is_sorted, mut all_timed) = (DUSK, true, true);
        for entry in self.commands.iter_mut().rev() {
            // Another tool's trace lacks the calls of commands that were queued before it began, and has their starts
            // in place of those. They were submitted before any that ran later.
            if entry.submitted > next_submitted {
                match entry.submitted == entry.span.start && entry.stamp == Stamp::Timed {
                    true => entry.submitted = Time(next_submitted.0 - 1),
                    false => is_sorted = false,
                }
            }
            next_submitted = next_submitted.min(entry.submitted);
            all_timed &= entry.stamp == Stamp::Timed;
        }
        self.all_timed = all_timed;
        if !is_sorted {
            self.commands.sort_by_key(|entry| entry.submitted);
        }
        self.host.sort_by_key(|host| host.span.start);
        if !self.all_timed {
            let waits = self.host.iter().filter_map(|host| match host.activity {
                Activity::Wait(function) => {
                    Some(Wait { span: host.span, drains: names.drains[function.index()] })
                }
                _ => None,
            });
            self.usual.place(&mut self.commands, waits);
        }
        let mut rest = &mut self.commands[..];
        for wait in self.host.iter().filter(|host| matches!(host.activity, Activity::Wait(_))) {
            let is_next = |entry: &Entry| entry.is_launch() && entry.submitted > wait.span.start;
            let Some(next) = rest.iter().position(is_next) else { break };
            rest = &mut rest[next..];
            rest[0].follows_wait = true;
        }
    }

    /// How many commands were submitted before `time`.
    pub fn position(&self, time: Time) -> usize {
        self.commands.partition_point(|entry| entry.submitted < time)
    }

    /// For each of some steps, by their commands: the earliest end of any later step's last timed launch. A command
    /// that ends after that has been overtaken by a whole step, so it ran beside the loop and holds no step open.
    pub fn deadlines(&self, steps: impl DoubleEndedIterator<Item = Range<usize>>) -> Vec<Time> {
        let is_timed_launch = |entry: &&Entry| entry.is_launch() && entry.stamp == Stamp::Timed;
        let mut earliest = DUSK;
        let mut deadlines = Vec::from_iter(steps.rev().map(|commands| {
            let (deadline, last) = (earliest, self.commands[commands].iter().rfind(is_timed_launch));
            earliest = last.map_or(earliest, |last| earliest.min(last.span.end));
            deadline
        }));
        deadlines.reverse();
        deadlines
    }

    pub fn records_before(&self, time: Time) -> usize {
        self.position(time) + self.host.partition_point(|host| host.span.start < time)
    }

    /// Commands come in the order in which they ran, so some that were submitted after this may be yet to come.
    pub fn horizon(&self) -> Time {
        match (self.commands.len(), self.host.len()) {
            (0, 0) => DAWN,
            (commands, host) if commands >= host => self.commands[commands * 7 / 8].submitted,
            (_, host) => self.host[host * 7 / 8].span.start,
        }
    }

    /// Drops the first `commands`, and the host's spans that ended before `time`. It frees at least a quarter.
    pub fn drain(&mut self, commands: usize, time: Time) {
        let (most, held) = (self.len() * 3 / 4, self.commands.len());
        let long_ns = self.commands.first().map_or(u64::MAX, |first| first.submitted.ns_until(time) / 4);
        let is_long_mark = |host: &HostSpan| {
            matches!(host.activity, Activity::Range(_, mark) if mark != Mark::Never)
                && host.span.duration_ns() > long_ns
        };
        let mut surplus =
            self.host.iter().filter(|host| is_long_mark(host)).count().saturating_sub(MAX_LONG_MARKS);
        self.host.retain(|host| {
            let is_kept = is_long_mark(host) && surplus == 0;
            surplus -= usize::from(is_long_mark(host) && surplus > 0);
            is_kept || host.span.end >= time
        });
        self.commands.drain(..commands);
        // As when a damaged trace gives all its events one time.
        if self.len() > most {
            self.commands.drain(..self.commands.len().div_ceil(2));
            self.host.drain(..self.host.len().div_ceil(2));
        }
        self.dropped += (held - self.commands.len()) as u64;
    }

    /// Leaves what began after the first `commands` of the process.
    pub fn skip(&mut self, commands: u64) {
        let surplus = commands.saturating_sub(self.dropped);
        let last = self.commands.drain(..surplus as usize).next_back();
        self.host.retain(|host| last.is_none_or(|last| host.span.start > last.submitted));
        self.dropped += surplus;
    }
}
