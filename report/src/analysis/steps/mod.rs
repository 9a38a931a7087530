//! Finds the steps of each process, from its marks or from the period of its launches. docs/steps.md has the rules.
//!
//! ```text
//! events ── Log ──┬── MarkedLoop ───────────────────┬── Cut ── Occupancy ── Tally ── Steps
//!                 └── learn ── Cadence ── DetectedLoop ┘
//! ```
//!
//! An event costs only a push onto its process's log. When a log is full, the steps in it are cut, measured and
//! added up, and their records dropped. So memory is bounded, and a range may come long after its start. Nothing
//! depends on when results are asked for.

mod cadence;
mod causes;
mod detected;
mod estimate;
mod hint;
mod learn;
mod log;
mod marks;
mod names;
mod occupancy;
mod process;
mod tally;

use crate::model::event::{Call, Event, Range, Role, Span, StackId, ThreadId, Timing, Untimed, Work};
use crate::model::stacks::StackTree;
use crate::model::totals::{LoopId, Step, Steps, WatchedLoop};
use log::{Activity, Entry, HostSpan, Log, Stamp};
use marks::Mark;
use names::Names;
use process::{Occasion, ProcessSteps};
use tally::STOPPED_STEPS;

/// The records of all logs together: about 40 MB.
const MAX_RECORDS: usize = 1 << 20;
/// A shorter call or operator explains no slow step, unless it waits or builds.
const NOTABLE_NS: u64 = 100_000;
/// Results are given for this many processes.
pub const MAX_PROCESSES: usize = 64;
/// A process has stopped stepping once another has gone on for this long, and for some of its own steps.
const STOPPED_NS: u64 = 1_000_000_000;

#[derive(Clone, Default)]
pub struct StepTracker {
    names: Names,
    processes: Vec<ProcessSteps>,
    /// By thread id and by queue id, an index into `processes`.
    thread_processes: Vec<usize>,
    queue_processes: Vec<usize>,
    records: usize,
    lists: bool,
}

impl StepTracker {
    /// One that keeps every step of every loop that it follows, until [`Self::take_listed`] hands them over.
    pub fn listing() -> Self {
        Self { lists: true, ..Self::default() }
    }

    /// Hands over the steps that are final, each loop's in order. A run's [`Steps`] tell which loops count.
    pub fn take_listed(&mut self, mut take: impl FnMut(LoopId, Step)) {
        self.processes.iter_mut().for_each(|process| process.take_listed(&mut take));
    }

    /// The same for all that are left at the end of the run. `window` is as for [`Self::finish`].
    pub fn finish_listed(mut self, window: Option<Span>, take: impl FnMut(LoopId, Step)) {
        self.processes
            .iter_mut()
            .for_each(|process| _ = process.settle(&self.names, Occasion::Ended { window }));
        self.take_listed(take);
    }

    /// Takes the ranges of this name for steps, and nothing else. Call it before the first event.
    pub fn choose(&mut self, range: &str) {
        self.names.chosen = Some(range.to_owned());
    }

    #[inline(always)]
    pub fn event(&mut self, event: &Event, stacks: &StackTree) {
        match event {
            Event::Work(work) => self.work(work, stacks),
            Event::Call(call) => self.call(call, stacks),
            _ => self.other(event, stacks),
        }
    }

    #[inline(never)]
    fn other(&mut self, event: &Event, stacks: &StackTree) {
        match event {
            Event::Process(id, process) => {
                self.processes.push(ProcessSteps::new(*id, process.pid, self.lists))
            }
            Event::Thread(_, thread) => self.thread_processes.push(thread.process.index()),
            Event::Queue(_, queue) => self.queue_processes.push(queue.process.index()),
            Event::Range(range) => self.range(range, stacks),
            Event::HostSample(sample) if stacks.line(sample.stack).is_some() => {
                let span = Span { start: sample.time, end: sample.time };
                self.host(sample.thread, span, Activity::Sample, Some(sample.stack), stacks);
            }
            _ => self.names.define(event),
        }
    }

    #[inline(always)]
    pub fn work(&mut self, work: &Work, stacks: &StackTree) {
        let (submitted, (name, class)) = (work.submitted, self.names.of_command(&work.command));
        let instant = Span { start: submitted, end: submitted };
        let (span, stamp) = match work.timing {
            Timing::Timed { span, .. } => (span, Stamp::Timed),
            Timing::Untimed(Untimed::NotSampled) => (instant, Stamp::Estimated),
            Timing::Untimed(_) => (instant, Stamp::Missing),
        };
        let (line, process) =
            (work.stack.and_then(|stack| stacks.line(stack)), self.queue_processes[work.queue.index()]);
        let thread = work.thread.0 as u8;
        let entry = Entry { submitted, span, name, line, class, stamp, follows_wait: false, thread };
        self.record(process, |log| log.commands.push(entry));
    }

    #[inline(always)]
    pub fn call(&mut self, call: &Call, stacks: &StackTree) {
        let builds = self.names.roles[call.function.index()] == Role::Build;
        if call.waited || builds || call.span.duration_ns() >= NOTABLE_NS {
            self.notable_call(call, builds, stacks);
        }
    }

    fn notable_call(&mut self, call: &Call, builds: bool, stacks: &StackTree) {
        let activity = match () {
            () if builds => Activity::Build(call.function),
            () if call.waited => Activity::Wait(call.function),
            () => Activity::Call(call.function),
        };
        self.host(call.thread, call.span, activity, call.stack, stacks);
    }

    fn range(&mut self, range: &Range, stacks: &StackTree) {
        let (name, mark) = self.names.labels[range.label.index()];
        let mark = if range.unfinished { Mark::Never } else { mark };
        if mark != Mark::Never || range.span.duration_ns() >= NOTABLE_NS {
            self.host(range.thread, range.span, Activity::Range(name, mark), None, stacks);
        }
    }

    fn host(
        &mut self,
        thread: ThreadId,
        span: Span,
        activity: Activity,
        stack: Option<StackId>,
        stacks: &StackTree,
    ) {
        let (line, process) =
            (stack.and_then(|stack| stacks.line(stack)), self.thread_processes[thread.index()]);
        self.record(process, |log| log.host.push(HostSpan { span, activity, line }));
    }

    #[inline(always)]
    fn record(&mut self, process: usize, push: impl FnOnce(&mut Log)) {
        let own = &mut self.processes[process];
        push(&mut own.log);
        self.records += 1;
        if own.is_full() || self.records >= MAX_RECORDS {
            self.make_room(process);
        }
    }

    #[cold]
    fn make_room(&mut self, latest: usize) {
        if self.processes[latest].is_full() {
            self.records -= self.processes[latest].settle(&self.names, Occasion::Full);
        }
        if self.records >= MAX_RECORDS {
            let large = self.records / self.processes.len() / 2;
            for process in self.processes.iter_mut().filter(|process| process.log.len() > large) {
                self.records -= process.settle(&self.names, Occasion::Crowded);
            }
        }
    }

    /// The steps that have ended so far: of each process its main loop, and any that has taken over from that. The loop
    /// that a report would be of is first.
    pub fn so_far(self, stacks: &StackTree) -> Vec<WatchedLoop> {
        self.watch(stacks, Occasion::Asked)
    }

    /// The same for a run that is over. `window` is as for [`Self::finish`].
    pub fn at_end(self, window: Option<Span>, stacks: &StackTree) -> Vec<WatchedLoop> {
        self.watch(stacks, Occasion::Ended { window })
    }

    fn watch(self, stacks: &StackTree, occasion: Occasion) -> Vec<WatchedLoop> {
        let watch = |process: ProcessSteps| process.watch(&self.names, stacks, occasion);
        let mut all: Vec<_> = self.processes.into_iter().flat_map(watch).collect();
        let with_commands = all.iter().filter(|watched| watched.steps.commands > 0);
        let latest = with_commands.map(|watched| watched.steps.steady.end).max();
        for WatchedLoop { steps, is_stepping, .. } in &mut all {
            let patience_ns = STOPPED_NS + STOPPED_STEPS * steps.wall.mean_ns().unwrap_or(0);
            *is_stepping &= latest.is_none_or(|latest| steps.steady.end.ns_until(latest) <= patience_ns);
        }
        all.sort_by_key(|watched| (!watched.is_reported, watched.steps.rank()));
        all
    }

    /// `window` is the part of the run that was captured, if that is not all.
    pub fn finish(self, window: Option<Span>, stacks: &StackTree) -> Vec<Steps> {
        let finish = |process: ProcessSteps| process.finish(&self.names, stacks, Occasion::Ended { window });
        let mut all: Vec<_> = self.processes.into_iter().filter_map(finish).collect();
        all.sort_by_key(Steps::rank);
        all.truncate(MAX_PROCESSES);
        all
    }
}
