//! Adds events up into [`Totals`], and passes them on to the trackers of findings, steps and communication.
//!
//! A live run feeds it the same sequence that it writes, and a reader feeds it that sequence again. So both arrive at
//! the same totals, even where a memory bound makes them depend on order.

mod fork;
mod intervals;
mod lines;
mod range_samples;
mod ranges;
mod second_core;
mod shares;
mod sites;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::analysis::communication::CommunicationTracker;
use crate::analysis::findings::RuleEngine;
use crate::analysis::steps::StepTracker;
use crate::model::event::{
    Call, Command, Device, End, Engine, Event, Kernel, OpenCall, Queue, Role, RuntimeCall, Shape, Span,
    Start, Thread, Time, Timing, Untimed, Work,
};
use crate::model::stacks::StackTree;
use crate::model::totals::{
    Build, CallTotals, DeviceTotals, Durations, OpenCallTotals, Operation, RuntimeCallTotals, Symbol, Totals,
    WorkStats, WorkTotals, add,
};
use intervals::IntervalUnion;
use lines::LineAggregator;
use ranges::RangeAggregator;
use second_core::EngineThread;
use sites::SiteAggregator;

/// For each kernel and device.
const MAX_SHAPES: usize = 64;
/// For a whole run. Beyond it, each kernel still keeps its first shape.
const MAX_SHAPES_IN_ALL: usize = 4096;
const MAX_BUILDS: usize = 32;
const ACTIVITY_CELLS: usize = 48;

#[derive(Clone)]
struct DeviceState {
    device: Device,
    busy: IntervalUnion,
    tiles: BTreeMap<u32, IntervalUnion>,
    engines: BTreeMap<(Option<u32>, Engine), IntervalUnion>,
    /// The most bytes held, and whether that figure is exact. An exact one wins a tie.
    peak: Option<(u64, bool)>,
}

#[derive(Default)]
pub struct Aggregator {
    totals: Totals,
    devices: Vec<DeviceState>,
    threads: Vec<Thread>,
    /// Each with the time of its work, where a timed launch stands for those that sampling skipped beside it.
    queues: Vec<(Queue, u64)>,
    /// By kernel id, an index into `totals.symbols`.
    kernels: Vec<usize>,
    /// By function id, an index into `totals.calls`.
    functions: Vec<(usize, Role)>,
    symbol_index: FxHashMap<String, usize>,
    call_index: FxHashMap<String, usize>,
    work_index: FxHashMap<(usize, Operation), usize>,
    /// By symbol, the latest that was looked up in `work_index`, with its key.
    latest_rows: Vec<Option<((usize, Operation), usize)>>,
    shapes: usize,
    waited: IntervalUnion,
    built: IntervalUnion,
    engine: RuleEngine,
    /// If there is one, its engine gets the events in place of that.
    engine_thread: Option<EngineThread>,
    steps: StepTracker,
    communication: CommunicationTracker,
    ranges: RangeAggregator,
    stacks: StackTree,
    sites: SiteAggregator,
    lines: LineAggregator,
    /// From the submission of the first timed command to its start.
    first_delay: Option<Span>,
    /// By index into `totals.calls`, whose rows of the same names stay empty.
    runtime_calls: BTreeMap<usize, RuntimeCallTotals>,
}

impl Aggregator {
    /// One that leaves its findings to a second core, if there is one. A live run does not: that may be the program's.
    /// It takes the ranges named `step` for steps, if that is given.
    pub fn on_two_cores(step: Option<&str>) -> Self {
        let mut steps = StepTracker::default();
        step.into_iter().for_each(|range| steps.choose(range));
        Self { engine_thread: EngineThread::start(), steps, ..Self::default() }
    }

    /// Tallies are not taken here: they come in whole, through [`Self::finish`].
    #[inline(always)]
    pub fn event(&mut self, event: &Event) {
        match event {
            Event::Call(call) => self.call(call),
            Event::Work(work) => self.work(work),
            _ => self.other(event),
        }
    }

    #[inline(never)]
    pub fn call(&mut self, call: &Call) {
        self.add_call(call);
        self.steps.call(call, &self.stacks);
        match &mut self.engine_thread {
            Some(thread) => thread.call(call),
            None => self.engine.call(call),
        }
    }

    #[inline(never)]
    pub fn work(&mut self, work: &Work) {
        // Timed launches get a copy of this code for themselves, from which the compiler drops all about the rest.
        match (&work.command, &work.timing) {
            (Command::Kernel { .. }, Timing::Timed { .. }) => self.any_work(work),
            _ => self.other_work(work),
        }
    }

    #[inline(never)]
    fn other_work(&mut self, work: &Work) {
        self.any_work(work);
    }

    #[inline(always)]
    fn any_work(&mut self, work: &Work) {
        let device = self.queues[work.queue.index()].0.device;
        self.add_work(work);
        self.ranges.work(work);
        self.lines.idle(&self.stacks, work);
        self.steps.work(work, &self.stacks);
        self.communication.work(work, device);
        match &mut self.engine_thread {
            Some(thread) => thread.work(work),
            None => self.engine.work(work),
        }
    }

    #[inline(never)]
    fn other(&mut self, event: &Event) {
        self.add_other(event);
        self.ranges.event(event);
        self.lines.other(event);
        self.steps.event(event, &self.stacks);
        self.communication.define(event);
        match &mut self.engine_thread {
            Some(thread) => thread.other(event),
            None => self.engine.other(event),
        }
    }

    fn add_other(&mut self, event: &Event) {
        match event {
            Event::Process(_, process) => self.totals.processes.push(process.clone()),
            Event::Thread(_, thread) => self.threads.push(thread.clone()),
            Event::Device(_, device) => self.devices.push(DeviceState {
                device: device.clone(),
                busy: IntervalUnion::default(),
                tiles: BTreeMap::new(),
                engines: BTreeMap::new(),
                peak: None,
            }),
            Event::Queue(_, queue) => self.queues.push((queue.clone(), 0)),
            Event::Kernel(_, kernel) => self.kernel(kernel),
            Event::Function(_, function) => {
                let row = self.call_row(&function.name);
                self.functions.push((row, function.role));
            }
            Event::OpenCall(call) => self.open_call(call),
            Event::Memory(memory) => {
                let peak = &mut self.devices[memory.device.index()].peak;
                *peak = (*peak).max(Some((memory.bytes, !memory.upper_bound)));
            }
            Event::Frame(..) | Event::Stack(..) | Event::SourceFile(_) => self.stacks.event(event),
            Event::HostSample(_) | Event::Allocation(_) | Event::Free(_) => {}
            Event::RuntimeCall(call) => self.runtime_call(call),
            Event::Call(_) | Event::Work(_) | Event::Dependency(_) => {}
            Event::Access(_) | Event::Check(_) | Event::Waste(_) => {}
            Event::Tally(_) | Event::Label(..) | Event::Range(_) => {}
        }
    }

    fn kernel(&mut self, kernel: &Kernel) {
        let symbols = &mut self.totals.symbols;
        let symbol = *self.symbol_index.entry(kernel.name.clone()).or_insert_with(|| {
            symbols.push(Symbol { name: kernel.name.clone(), resources: Vec::new() });
            self.latest_rows.push(None);
            symbols.len() - 1
        });
        let known = &mut symbols[symbol].resources;
        known.extend(kernel.resources.filter(|resources| !known.contains(resources)));
        self.kernels.push(symbol);
    }

    fn call_row(&mut self, name: &str) -> usize {
        let calls = &mut self.totals.calls;
        *self.call_index.entry(name.to_owned()).or_insert_with(|| {
            calls.push(CallTotals { name: name.to_owned(), ..CallTotals::default() });
            calls.len() - 1
        })
    }

    #[inline(always)]
    fn add_call(&mut self, call: &Call) {
        let (row, role) = self.functions[call.function.index()];
        let (row, duration_ns) = (&mut self.totals.calls[row], call.span.duration_ns());
        row.record(duration_ns, call.error.as_deref());
        if let Some(stack) = call.stack {
            self.sites.call(&self.stacks, stack, call, role);
            self.lines.call(&self.stacks, stack, call, role);
        }
        if call.waited {
            self.waited.add(call.span);
        }
        if role == Role::Build {
            let name = row.name.clone();
            self.build(call.span, Build { name, duration_ns, bytes: call.bytes });
        }
    }

    #[cold]
    fn build(&mut self, span: Span, build: Build) {
        self.built.add(span);
        let builds = &mut self.totals.builds;
        builds.insert(builds.partition_point(|known| known.duration_ns >= build.duration_ns), build);
        builds.truncate(MAX_BUILDS);
    }

    fn runtime_call(&mut self, call: &RuntimeCall) {
        let (row, _) = self.functions[call.function.index()];
        let row = self.runtime_calls.entry(row).or_insert_with(|| RuntimeCallTotals {
            call: CallTotals { name: self.totals.calls[row].name.clone(), ..CallTotals::default() },
            self_ns: 0,
        });
        row.call.record(call.span.duration_ns(), call.error.as_deref());
        add(&mut row.self_ns, call.self_ns);
    }

    fn open_call(&mut self, call: &OpenCall) {
        let (row, role) = self.functions[call.function.index()];
        match role {
            Role::Sync => self.waited.add(call.span),
            Role::Build => self.built.add(call.span),
            _ => {}
        }
        let thread = &self.threads[call.thread.index()];
        let new = OpenCallTotals {
            name: self.totals.calls[row].name.clone(),
            count: 1,
            max_ns: call.span.duration_ns(),
            pid: self.totals.processes[thread.process.index()].pid,
            tid: thread.tid,
        };
        match self.totals.open_calls.iter_mut().find(|open| open.name == new.name) {
            Some(open) if new.max_ns > open.max_ns => *open = OpenCallTotals { count: open.count + 1, ..new },
            Some(open) => open.count += 1,
            None => self.totals.open_calls.push(new),
        }
    }

    #[inline(always)]
    fn add_work(&mut self, work: &Work) {
        let (Queue { device, tile, engine, .. }, queue_ns) = &mut self.queues[work.queue.index()];
        let (device, tile, engine) = (*device, *tile, *engine);
        if let Timing::Timed { span, one_in, .. } = work.timing {
            add(queue_ns, span.duration_ns().saturating_mul(one_in.into()));
        }
        let (operation, shape, bytes) = parts_of(&work.command, &self.kernels);
        if let Some(stack) = work.stack {
            self.sites.work(&self.stacks, stack, operation, bytes, work.timing);
            self.lines.work(&self.stacks, stack, operation, bytes, work.timing);
        }
        let stats = self.stats(device.index(), operation, shape, bytes);
        match bytes {
            Some(bytes) => stats.add_bytes(bytes, Some((bytes, bytes))),
            None => stats.sizeless += u64::from(operation.symbol().is_none()),
        }
        let (span, queued_ns) = match work.timing {
            Timing::Timed { span, queued_ns, one_in } => {
                stats.sample.record(span.duration_ns(), one_in);
                (span, queued_ns)
            }
            Timing::Untimed(Untimed::NotSampled) => return stats.sample.skipped += 1,
            Timing::Untimed(reason) => return *stats.untimed.entry(reason).or_default() += 1,
        };
        stats.timed.record(span.duration_ns());
        if let Some(ns) = queued_ns {
            stats.queued.record(ns);
        }
        if let Some(bytes) = bytes {
            add(&mut stats.rated_bytes, bytes);
            add(&mut stats.rated_ns, span.duration_ns());
        }
        self.first_delay
            .get_or_insert_with(|| Span { start: work.submitted, end: span.start.max(work.submitted) });
        let device = &mut self.devices[device.index()];
        device.busy.add(span);
        if let Some(tile) = tile {
            device.tiles.entry(tile).or_default().add(span);
        }
        if let Some(engine) = engine {
            device.engines.entry((tile, engine)).or_default().add(span);
        }
    }

    #[inline(never)]
    fn look_up_row(&mut self, device: usize, operation: Operation) -> usize {
        let rows = &mut self.totals.work;
        let row = *self.work_index.entry((device, operation)).or_insert_with(|| {
            rows.push(WorkTotals {
                device,
                operation,
                shapes: Vec::new(),
                sizes: Vec::new(),
                rest: WorkStats::default(),
            });
            rows.len() - 1
        });
        if let Some(symbol) = operation.symbol() {
            self.latest_rows[symbol] = Some(((device, operation), row));
        }
        row
    }

    #[inline(always)]
    fn stats(
        &mut self,
        device: usize,
        operation: Operation,
        shape: Option<&Shape>,
        bytes: Option<u64>,
    ) -> &mut WorkStats {
        let row = match operation.symbol().and_then(|symbol| self.latest_rows[symbol]) {
            Some((key, row)) if key == (device, operation) => row,
            _ => self.look_up_row(device, operation),
        };
        if let Some(bytes) = bytes {
            return self.totals.work[row].of_size(bytes);
        }
        let WorkTotals { shapes, rest, .. } = &mut self.totals.work[row];
        let Some(shape) = shape else { return rest };
        let at = match shapes.first() {
            Some((first, _)) if first == shape => 0,
            _ => shapes.iter().position(|(known, _)| known == shape).unwrap_or(shapes.len()),
        };
        if at == shapes.len() && at < MAX_SHAPES && (at == 0 || self.shapes < MAX_SHAPES_IN_ALL) {
            self.shapes += 1;
            shapes.push((*shape, WorkStats::default()));
        }
        shapes.get_mut(at).map_or(rest, |(_, stats)| stats)
    }

    /// The time in which the commands of a window ran. Those that were queued before it was captured are unknown.
    fn widened(&self, window: Span, run: Span) -> Span {
        let is_unseen = |delay: &Span| run.start < window.start && window.start <= delay.start;
        let unseen_ns = self.first_delay.filter(is_unseen).map_or(0, Span::duration_ns);
        let start = Time(window.start.0.saturating_add_unsigned(unseen_ns));
        let extents = self.devices.iter().filter_map(|device| device.busy.extent());
        let widen =
            |all: Span, own: Span| Span { start: all.start.min(own.start), end: all.end.max(own.end) };
        extents.fold(Span { start, end: window.end.max(start) }, widen)
    }

    pub fn finish(mut self, start: &Start, end: &End, tallies: &[CallTotals]) -> Totals {
        let run = Span { start: start.time, end: end.time };
        let window = end.window.map(|window| self.widened(window, run));
        let run = window.unwrap_or(run);
        self.totals.steps = std::mem::take(&mut self.steps).finish(end.window, &self.stacks);
        self.totals.communication = self.communication.totals();
        for tally in tallies {
            let row = self.call_row(&tally.name);
            self.totals.calls[row].merge(tally);
        }
        self.totals.calls.retain(|call| call.durations.count > 0);
        let beside = beside_ns(&self.queues, self.devices.len());
        let devices = self.devices.into_iter().zip(beside).map(|(state, beside_ns)| DeviceTotals {
            device: state.device,
            busy: state.busy.busy(),
            activity: state.busy.activity(run, ACTIVITY_CELLS),
            tiles: state.tiles.iter().map(|(&tile, union)| (tile, union.busy())).collect(),
            engines: state.engines.iter().map(|(key, union)| (key.0, key.1, union.busy())).collect(),
            may_overlap: beside_ns != 0,
            beside_ns: Some(beside_ns),
            peak_bytes: state.peak.map(|(bytes, _)| bytes),
            peak_is_upper_bound: state.peak.is_some_and(|(_, exact)| !exact),
        });
        let mut rows: Vec<_> = self.totals.work.iter().collect();
        rows.sort_by_key(|row| row.operation);
        let ranges = self.ranges.finish(|kind| {
            let ((operation, shape, bytes), mut timed) =
                (parts_of(kind, &self.kernels), Durations::default());
            let on_each_device = rows[rows.partition_point(|row| row.operation < operation)..].iter();
            for row in on_each_device.take_while(|row| row.operation == operation) {
                timed.merge(row.timings(shape.copied(), bytes));
            }
            timed
        });
        let engine = self.engine_thread.map_or(self.engine, EngineThread::finish);
        let (findings, memory) = engine.finish(start.time, run, end, tallies);
        Totals {
            devices: devices.collect(),
            waited: self.waited.busy_within(window),
            findings,
            memory,
            built: self.built.busy_within(window),
            window,
            ranges,
            sites: self.sites.rows,
            lines: self.lines.totals(&self.stacks),
            runtime_calls: self.runtime_calls.into_values().collect(),
            ..self.totals
        }
    }
}

/// A command's operation, shape and size. `symbols` are by kernel id.
#[inline(always)]
fn parts_of<'a>(command: &'a Command, symbols: &[usize]) -> (Operation, Option<&'a Shape>, Option<u64>) {
    match *command {
        Command::Kernel { kernel, ref shape } => {
            (Operation::Kernel(symbols[kernel.index()]), shape.as_ref(), None)
        }
        Command::Batch { name } => (Operation::Batch(symbols[name.index()]), None, None),
        Command::Copy { direction, bytes, .. } => (Operation::Copy(direction), None, bytes),
        Command::Fill { bytes } => (Operation::Fill, None, bytes),
        Command::Map { bytes } => (Operation::Map, None, bytes),
        Command::Unmap { bytes } => (Operation::Unmap, None, bytes),
        Command::Migrate { direction, bytes } => (Operation::Migrate(direction), None, bytes),
    }
}

/// By device, the time of all work but that of its busiest in-order queue.
fn beside_ns(queues: &[(Queue, u64)], devices: usize) -> Vec<u64> {
    let mut sums = vec![(0, 0); devices];
    for &(Queue { device, in_order, .. }, ns) in queues {
        let (all, busiest) = &mut sums[device.index()];
        add(all, ns);
        *busiest = if in_order { ns.max(*busiest) } else { *busiest };
    }
    sums.into_iter().map(|(all, busiest)| all - busiest).collect()
}
