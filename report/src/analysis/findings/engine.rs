//! Feeds events to the rules, and withholds findings where the trace cannot tell when the device was idle.

use rustc_hash::FxHashSet;

use super::allocations::Allocations;
use super::builds::Builds;
use super::by_range::TimeByRange;
use super::call_history::CallHistory;
use super::command::{Definitions, TimedCommand};
use super::growth::Growths;
use super::latency::Latency;
use super::overhead::{CUPTI_CALL_NS, Overhead};
use super::places::Framework;
use super::rule::{RunEnd, least_saving_ns};
use super::rules::Rules;
use super::samples::Samples;
use super::savings::SavingsByRule;
use super::skipped::Skipped;
use super::warm_up::WarmUp;
use super::wasted_copies::CopyCosts;
use crate::analysis::memory::OwnerTable;
use crate::model::event::{Call, End, Event, LabelId, Role, Span, Time, Timing, Untimed, Work};
use crate::model::finding::Findings;
use crate::model::memory::MemoryOwners;
use crate::model::totals::{CallTotals, add};
use crate::model::units::duration;

#[derive(Clone, Default)]
pub struct RuleEngine {
    rules: Rules,
    savings: SavingsByRule,
    definitions: Definitions,
    history: CallHistory,
    samples: Samples,
    skipped: Skipped,
    builds: Builds,
    warm_up: WarmUp,
    allocations: Allocations,
    owners: OwnerTable,
    growths: Growths,
    /// By process id, whether its command is a Python interpreter.
    interpreters: Vec<bool>,
    has_cuda: bool,
    latency: Latency,
    overhead: Overhead,
    copy_costs: CopyCosts,
    /// The command that started last.
    previous: Option<Work>,
    /// From the start of the first command, or of the profiler step that it is in, to the end of all so far.
    active: Option<Span>,
    /// The labels that torch.profiler gave to steps after the program's first, and when the earliest such step began.
    later_steps: FxHashSet<LabelId>,
    steps_from: Option<Time>,
    /// The end of the latest gap before a timed command, and the time of those that came too late to fill one before it.
    settled: Option<Time>,
    late_ns: u64,
    /// The first command with no time. From there on, a device that looks idle may not be.
    untimed_from: Option<Time>,
}

impl RuleEngine {
    pub fn time_by_range(&mut self) -> &mut TimeByRange {
        &mut self.savings.by_range
    }

    /// Takes every event that is neither a call nor a command.
    pub fn other(&mut self, event: &Event) {
        let places = &mut self.definitions.places;
        match event {
            Event::Process(_, process) => {
                let program = process.command.split(' ').next().and_then(|path| path.rsplit('/').next());
                self.interpreters.push(program.is_some_and(|name| name.starts_with("python")));
            }
            Event::Thread(_, thread) => self.history.define_thread(thread),
            Event::Function(_, function) => self.history.define_function(function),
            Event::Device(_, device) => {
                self.owners.define_device();
                self.has_cuda |= device.api == "CUDA";
                self.definitions.devices.push(device.clone());
            }
            Event::Queue(_, queue) => self.definitions.queues.push(queue.clone()),
            Event::Kernel(_, kernel) => {
                places.event(event);
                self.definitions.kernels.push(kernel.clone());
            }
            Event::Frame(..) | Event::Stack(..) => places.event(event),
            Event::Label(..) | Event::Range(_) => {
                self.savings.event(event);
                self.owners.mark(event);
                if self.previous.is_none() {
                    self.note_step(event);
                }
            }
            Event::HostSample(sample) => {
                let is_in_a_gap = self.active.is_none_or(|active| active.end <= sample.time);
                if is_in_a_gap && !self.history.is_in_a_call(sample.thread, sample.time) {
                    self.samples.add(sample);
                }
            }
            Event::Allocation(allocation) => {
                let (place, process) = (places.of(allocation.stack), self.history.process(allocation.thread));
                self.growths.allocate(
                    allocation,
                    place.line,
                    place.is_python || self.interpreters[process.index()],
                );
                self.owners.allocate(allocation, place.is_python);
            }
            Event::Free(free) => {
                if let Some(allocation) = self.owners.free(free) {
                    self.growths.free(&allocation, places.of(allocation.stack).line);
                }
            }
            Event::Memory(memory) => {
                self.owners.level(memory);
                if self.untimed_from.is_none() {
                    self.allocations.level(&mut self.history, memory);
                }
            }
            Event::Access(_) => self.savings.is_checked = true,
            Event::Check(check) => self.history.checks.add(check),
            Event::Waste(waste) => {
                self.copy_costs.waste(&mut |copy| self.rules.wasted_copy(&copy, &mut self.savings), waste)
            }
            _ => {}
        }
    }

    /// A trace that begins amid a program's steps has no start-up, so the time before its first command is a gap.
    fn note_step(&mut self, event: &Event) {
        match event {
            Event::Label(id, label) if label.name.strip_prefix("ProfilerStep#").is_some_and(|n| n != "0") => {
                self.later_steps.insert(*id);
            }
            Event::Range(range) if self.later_steps.contains(&range.label) => {
                self.steps_from.get_or_insert(range.span.start);
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub fn call(&mut self, call: &Call) {
        let function = self.history.function(call.function);
        self.growths.clock += u64::from(function.role == Role::Submit);
        if function.role != Role::Submit || function.shares_memory || call.rebuilt {
            self.rarer_call(call);
        } else if self.untimed_from.is_none() {
            self.history.call(call);
        }
    }

    #[inline(never)]
    fn rarer_call(&mut self, call: &Call) {
        match self.history.function(call.function).role {
            Role::Build => self.builds.call(call),
            Role::Free => {
                let is_python = self.definitions.places.of(call.stack).is_python;
                self.owners.free_call(call.span, is_python);
            }
            _ => {}
        }
        if self.untimed_from.is_none() {
            let number = self.history.call(call);
            self.allocations.call(&mut self.history, call, number);
            self.rules.call(call, &self.history, &mut self.savings);
        }
    }

    #[inline(always)]
    pub fn work(&mut self, work: &Work) {
        if self.owners.may_be_exiting() {
            self.owners.submitted(self.definitions.queues[work.queue.index()].device, work.submitted);
        }
        match work.timing {
            Timing::Timed { span, .. } => {
                if self.settled.is_some_and(|settled| span.start < settled) {
                    add(&mut self.late_ns, span.duration_ns());
                }
                if self.untimed_from.is_none() {
                    if self.skipped.is_due(Some(work.submitted)) {
                        self.estimate_skipped(Some(work.submitted), Some((work, span)));
                    }
                    self.skipped.learn(work, span);
                    // A gap ends after all earlier commands, and so after all earlier gaps.
                    if self.command(work, span) {
                        self.settled = Some(span.start);
                    }
                    self.samples.clear();
                }
            }
            Timing::Untimed(Untimed::NotSampled) if self.untimed_from.is_none() => {
                self.skipped.push(work);
                self.estimate_skipped(None, None);
            }
            Timing::Untimed(_) => {
                if Some(work.submitted) < self.settled {
                    self.late_ns = u64::MAX;
                }
                self.untimed_from.get_or_insert(work.submitted);
            }
        }
    }

    /// Passes on the skipped launches that were submitted before `time`, which is that of the `timed` command.
    #[inline(never)]
    fn estimate_skipped(&mut self, time: Option<Time>, timed: Option<(&Work, Span)>) {
        while self.skipped.is_due(time) {
            let Some((work, span)) = self.skipped.pop(&self.history, self.latency, timed) else { return };
            self.command(&work, span);
        }
    }

    /// Returns whether there was a gap before it.
    fn command(&mut self, work: &Work, span: Span) -> bool {
        self.history.commands += 1;
        let active = self.active.get_or_insert_with(|| {
            let start = self.steps_from.map_or(span.start, |from| from.min(span.start));
            Span { start, end: start }
        });
        let busy_until = active.end;
        active.end = busy_until.max(span.end);
        let (definitions, previous) = (&self.definitions, self.previous.as_ref());
        let mut timed =
            TimedCommand::new(&self.history, definitions, &self.samples, work, span, previous, busy_until);
        timed.lower_latency(&mut self.latency);
        timed.set_latency(&self.latency);
        let builds;
        if self.builds.may_precede(&timed) {
            builds = self.builds.in_gap(&timed);
            timed.builds = builds.as_ref();
        }
        self.builds.count(&timed);
        timed.is_sampled = self.skipped.count > 0;
        let follows_loading = timed.builds.is_some_and(|builds| !builds.is_again);
        self.savings.is_warm_up = self.warm_up.command(work, timed.gap_ns(), follows_loading);
        let late_ns = self.overhead.late_ns();
        (self.savings.commands, self.savings.overhead_ns) =
            (self.history.commands, self.overhead.command(&timed));
        // Only there is a call known to cost what is nominal.
        if self.has_cuda {
            timed.traced_ns = late_ns + self.savings.overhead_ns;
        }
        self.rules.command(&timed, &mut self.savings);
        if self.savings.is_checked {
            self.copy_costs.command(&mut |copy| self.rules.wasted_copy(&copy, &mut self.savings), &timed);
        }
        if !self.savings.is_warm_up {
            self.samples.remember(busy_until, work);
        }
        self.previous = Some(*work);
        busy_until < span.start
    }

    /// `run` is the window, if there is one.
    pub fn finish(
        mut self,
        start: Time,
        run: Span,
        end: &End,
        tallies: &[CallTotals],
    ) -> (Findings, Vec<MemoryOwners>) {
        self.estimate_skipped(Some(Time(i64::MAX)), None);
        let busy_until = self.active.map_or(run.start, |active| active.end);
        self.copy_costs.finish(&mut |copy| self.rules.wasted_copy(&copy, &mut self.savings), busy_until);
        self.rules.flush(&self.history, &mut self.savings);
        let ranges = self.savings.take_ranges();
        let Definitions { places, devices, kernels, .. } = &self.definitions;
        // PyTorch and tinygrad keep a pool, and on CUDA so do Python's other libraries, such as JAX and CuPy.
        let is_pooled = |device: usize| {
            places.framework != Framework::None || (devices[device].api == "CUDA" && places.has_python)
        };
        let owners = self.owners.report(&places.tree, is_pooled);
        // The check may take longer than the program, and must not make its waste look small.
        let checking_ns = self.history.checks.total_ns;
        let wall_ns = run.duration_ns().saturating_sub(checking_ns);
        if self.late_ns >= least_saving_ns(wall_ns) {
            return (
                Findings::withheld("commands were reported too late to tell when the device was idle"),
                owners,
            );
        }
        let had_warm_up = self.later_steps.is_empty() && self.warm_up.first_uses < self.history.commands / 2;
        let active_ns = self.active.map_or(0, Span::duration_ns);
        let cupti_ns = if self.has_cuda { CUPTI_CALL_NS } else { 0 };
        let call_ns =
            |all_ns: u64| all_ns.saturating_sub(checking_ns) / self.history.count().max(1) + cupti_ns;
        let run_end = RunEnd {
            call_overhead_ns: end.tracing_ns.map_or(0, call_ns),
            start,
            end,
            tallies,
            history: &self.history,
            places,
            allocations: &self.allocations,
            growths: &self.growths,
            owners: &owners,
            kernels,
            wall_ns,
            loop_ns: active_ns
                .saturating_sub(checking_ns + if had_warm_up { self.warm_up.gaps_ns } else { 0 }),
            had_warm_up,
            all_timed: self.untimed_from.is_none(),
        };
        let mut findings = self.rules.findings(&self.savings.by_line(places, ranges), &run_end);
        let partial = self.untimed_from.map(|time| {
            let covered = duration(run.start.ns_until(time));
            format!("Findings cover only the first {covered}, up to the first command that was not timed.")
        });
        let is_estimated = self.skipped.count > 0;
        let estimated = is_estimated
            .then(|| "Findings rest on estimated times for the launches that --sample skipped.".to_owned());
        findings.caveat =
            partial.into_iter().chain(estimated).reduce(|first, second| format!("{first} {second}"));
        findings.rows.iter_mut().for_each(|finding| finding.is_estimated = is_estimated);
        (findings, owners)
    }
}
