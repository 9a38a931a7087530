//! Runs a made-up Python program on a made-up device, so that a mistake's true cost is that of running it twice.

use serde_json::Value;
use xpuprof_report::model::event::*;

use crate::script::*;
use crate::stacked::*;

pub const TORCH_KERNEL: &str = "void at::native::vectorized_elementwise_kernel<4>()";
const FREE: FunctionId = FunctionId(6);
const REPLAY: FunctionId = FunctionId(7);
/// The interpreter's work before each call; from a call's start to its command's; and from that one's end to a wait's.
const DISPATCH_NS: i64 = 6 * US;
const START_NS: i64 = 5 * US;
const RETURN_NS: i64 = 2 * US;
const SAMPLE_NS: i64 = 3 * MS;

pub struct Machine {
    pub run: Stacked,
    pub kernel: KernelId,
    pub now: i64,
    /// When the device will have done all that it has.
    free_at: i64,
    allocations: u64,
    held: u64,
    /// If not zero, only one in so many launches is timed after the first 200.
    pub one_in: u64,
    launches: u64,
    /// What the profiler adds to each call.
    pub overhead_ns: i64,
}

impl Machine {
    pub fn new(kernel: &str) -> Self {
        let mut run = Stacked::new(0);
        let function = Function { name: "cuMemFree".into(), role: Role::Free };
        run.script.events.push(Event::Function(FREE, function));
        let function = Function { name: "cuGraphLaunch".into(), role: Role::Submit };
        run.script.events.push(Event::Function(REPLAY, function));
        for event in &mut run.script.events {
            if let Event::Device(_, device) = event {
                device.discrete = true;
            }
        }
        let kernel = run.script.add_kernel(kernel, None);
        Self {
            run,
            kernel,
            now: 0,
            free_at: 0,
            allocations: 0,
            held: 0,
            one_in: 0,
            launches: 0,
            overhead_ns: 0,
        }
    }

    pub fn line(&mut self, line: u32) -> StackId {
        self.run.stack([python("/src/train.py", line, "main")])
    }

    /// The host's own code.
    pub fn compute(&mut self, line: u32, ns: i64) {
        let stack = self.line(line);
        self.compute_in(stack, ns);
    }

    pub fn compute_in(&mut self, stack: StackId, ns: i64) {
        for tick in self.now / SAMPLE_NS + 1..=(self.now + ns) / SAMPLE_NS {
            self.run.sample(stack, tick * SAMPLE_NS - 1);
        }
        self.now += ns;
    }

    pub fn call(&mut self, line: u32, function: FunctionId, ns: i64, bytes: Option<u64>) {
        let (stack, now) = (self.line(line), self.now);
        self.run.under(stack, |script| script.call(function, now, ns).bytes = bytes);
        self.now += ns;
        self.trace_call();
    }

    fn submit(&mut self, line: u32, command: Command, ns: i64, is_timed: bool) {
        self.compute(line, DISPATCH_NS);
        let (stack, now, start) = (self.line(line), self.now, self.free_at.max(self.now + START_NS));
        let timing = if is_timed { timed(start, ns) } else { Timing::Untimed(Untimed::NotSampled) };
        self.run.under(stack, |script| script.submit(now, command, timing));
        (self.now, self.free_at) = (now + 2 * US, start + ns);
        self.trace_call();
    }

    fn trace_call(&mut self) {
        self.now += self.overhead_ns;
        *self.run.script.end.tracing_ns.get_or_insert(0) += self.overhead_ns as u64;
    }

    pub fn launch(&mut self, line: u32, ns: i64) {
        self.launches += 1;
        let is_timed = self.one_in == 0 || self.launches <= 200 || self.launches.is_multiple_of(self.one_in);
        self.submit(line, Command::Kernel { kernel: self.kernel, shape: Some(shape(ns)) }, ns, is_timed);
    }

    /// Launches as a graph's are: the host does nothing between them.
    pub fn replay(&mut self, line: u32, kernels: usize, ns: i64) {
        let (first, now) = (self.run.script.events.len(), self.now);
        for _ in 0..kernels {
            self.now = now;
            self.launch(line, ns);
        }
        for event in &mut self.run.script.events[first..] {
            if let Event::Call(call) = event {
                call.function = REPLAY;
            }
        }
    }

    /// Makes the latest launch, which was not timed, run that much longer.
    pub fn prolong(&mut self, ns: i64) {
        self.free_at += ns;
    }

    pub fn sync(&mut self, line: u32) {
        self.call(line, FINISH, (self.free_at - self.now).max(0) + RETURN_NS, None);
    }

    /// A copy and a wait, as PyTorch makes them.
    pub fn copy(&mut self, line: u32, direction: Direction, bytes: u64) {
        self.queue_copy(line, direction, bytes, HostMemory::Pageable);
        self.sync(line);
    }

    pub fn queue_copy(&mut self, line: u32, direction: Direction, bytes: u64, host: HostMemory) {
        let bytes_per_ns = if host == HostMemory::Pinned { 64 } else { 16 };
        let copy = Command::Copy { direction, bytes: Some(bytes), host: Some(host) };
        self.submit(line, copy, 2 * US + bytes as i64 / bytes_per_ns, true);
    }

    /// It takes a nanosecond for each KiB.
    pub fn copy_within(&mut self, line: u32, bytes: u64, is_timed: bool) {
        let copy = Command::Copy { direction: Direction::DeviceToDevice, bytes: Some(bytes), host: None };
        self.submit(line, copy, bytes as i64 >> 10, is_timed);
    }

    pub fn read(&mut self, line: u32, bytes: u64) {
        self.copy(line, Direction::DeviceToHost, bytes);
    }

    pub fn allocate(&mut self, line: u32, bytes: u64) -> (AllocationId, u64) {
        self.call(line, ALLOCATE, 100 * US, Some(bytes));
        self.allocations += 1;
        let (id, stack, time) =
            (AllocationId(self.allocations), Some(self.line(line)), span(self.now - 1, 0).start);
        let allocation = Allocation { id, device: DeviceId(0), thread: ThreadId(0), time, bytes, stack };
        self.run.script.events.push(Event::Allocation(allocation));
        self.held += bytes;
        self.run.script.memory(0, self.now - 1, self.held, false);
        (id, bytes)
    }

    /// The program's own call, which waits for the device.
    pub fn free(&mut self, line: u32, allocation: (AllocationId, u64)) {
        self.lose(allocation);
        self.call(line, FREE, (self.free_at - self.now).max(0) + 100 * US, None);
    }

    /// By a call with no Python stack, as an interpreter that is shutting down makes.
    pub fn tear_down(&mut self, allocation: (AllocationId, u64)) {
        self.lose(allocation);
        self.run.script.call(FREE, self.now, US);
        self.now += US;
    }

    /// With no call, as when its process ends.
    pub fn lose(&mut self, (id, bytes): (AllocationId, u64)) {
        self.held -= bytes;
        self.run.script.events.push(Event::Free(Free { id, time: span(self.now + 1, 0).start }));
        self.run.script.memory(0, self.now + 1, self.held, false);
        self.now += 2;
    }

    pub fn range(&mut self, name: &str, within: impl FnOnce(&mut Self)) {
        let labels = self.run.script.events.iter().filter(|event| matches!(event, Event::Label(..))).count();
        let (label, from) = (LabelId(labels as u32), self.now);
        self.run.script.events.push(Event::Label(label, Label { name: name.into(), domain: String::new() }));
        within(self);
        let span = span(from, self.now - from);
        self.run.script.events.push(Event::Range(Range {
            thread: ThreadId(0),
            label,
            span,
            unfinished: false,
            crosses: false,
        }));
    }

    pub fn finish(mut self) -> Script {
        self.run.script.end.time = span(self.now.max(self.free_at) + 1, 0).start;
        self.run.script
    }

    pub fn report(self) -> Value {
        json(&self.finish().summary())
    }
}

/// A kernel of 1 µs has one work-group.
fn shape(ns: i64) -> Shape {
    Shape { global: [ns as u64, 1, 1], local: Some([US as u32, 1, 1]) }
}

/// The rule and the line of each finding.
pub fn named(report: &Value) -> Vec<(&str, u64)> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|row| (row["rule"].as_str().unwrap(), row["source"]["line"].as_u64().unwrap_or(0))).collect()
}
