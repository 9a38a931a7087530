//! Blames the time in which a device sat idle on the code that the host was running.
//!
//! A gap lies between two commands of one device. Its part up to the call that ends it goes to the samples of that
//! call's thread, in proportion. The rest goes to that call, as does all of a gap that has no such sample.

use rustc_hash::FxHashMap;

use crate::model::event::{
    DeviceId, Event, HostSample, Span, StackId, ThreadId, Time, Timing, Untimed, Work,
};
use crate::model::totals::{IdleCoverage, add, sum};

/// Beyond this many in one gap, samples of one thread and stack are counted together.
const MIN_CAPACITY: usize = 1 << 12;
/// Idle time is withheld if commands that came too late to fill their gaps may be this part of it.
const LATE_PART: u64 = 100;

#[derive(Clone, Copy)]
struct Stretch {
    sample: HostSample,
    /// Half of the time since its thread's sample before it, if that is in the same gap.
    before_ns: u64,
    /// Half of the time up to the next, and all of the time of the later samples that were merged into it.
    after_ns: u64,
}

/// The samples of the gap that is open. Memory follows their distinct stacks, however long it is.
#[derive(Clone, Default)]
pub struct GapSamples {
    stretches: Vec<Stretch>,
    /// Each thread's last sample: its time, and where in `stretches` it is counted.
    latest: FxHashMap<ThreadId, (Time, usize)>,
    capacity: usize,
}

impl GapSamples {
    pub fn add(&mut self, sample: &HostSample) {
        if self.stretches.len() >= self.capacity.max(MIN_CAPACITY) {
            self.merge();
        }
        let mut before_ns = 0;
        if let Some((time, at)) = self.latest.insert(sample.thread, (sample.time, self.stretches.len())) {
            before_ns = time.ns_until(sample.time) / 2;
            add(&mut self.stretches[at].after_ns, time.ns_until(sample.time) - before_ns);
        }
        self.stretches.push(Stretch { sample: *sample, before_ns, after_ns: 0 });
    }

    #[cold]
    fn merge(&mut self) {
        let mut first = FxHashMap::<_, usize>::default();
        for stretch in std::mem::take(&mut self.stretches) {
            let next = self.stretches.len();
            let at = *first.entry((stretch.sample.thread, stretch.sample.stack)).or_insert(next);
            match self.stretches.get_mut(at) {
                Some(earlier) => add(&mut earlier.after_ns, sum([stretch.before_ns, stretch.after_ns])),
                None => self.stretches.push(stretch),
            }
            self.latest.entry(stretch.sample.thread).and_modify(|latest| latest.1 = at);
        }
        self.capacity = 2 * self.stretches.len();
    }

    /// For when a command starts.
    #[inline]
    pub fn clear(&mut self) {
        if !self.stretches.is_empty() {
            self.stretches.clear();
            self.latest.clear();
        }
    }

    /// Divides `ns` among the samples of `thread` in `during`, by the time to which each is the
    /// nearest. The shares add up to `ns`. False if there is no sample.
    #[inline]
    pub fn divide(
        &self,
        thread: ThreadId,
        during: Span,
        ns: u64,
        mut visit: impl FnMut(StackId, u64),
    ) -> bool {
        let is_within = |Stretch { sample, .. }: &&Stretch| {
            sample.thread == thread && (during.start..during.end).contains(&sample.time)
        };
        let mut within = self.stretches.iter().filter(is_within).peekable();
        let Some(first) = within.peek() else { return false };
        let (mut lead_ns, mut covered_ns, mut given_ns) =
            (Some(during.start.ns_until(first.sample.time)), 0, 0);
        while let Some(stretch) = within.next() {
            covered_ns = sum([covered_ns, lead_ns.take().unwrap_or(stretch.before_ns), stretch.after_ns]);
            let due = u128::from(ns) * u128::from(covered_ns) / u128::from(during.duration_ns());
            let due_ns = if within.peek().is_some() { due.min(ns.into()) as u64 } else { ns };
            visit(stretch.sample.stack, due_ns - std::mem::replace(&mut given_ns, due_ns));
        }
        true
    }
}

/// One stack's part of one gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blame {
    pub device: DeviceId,
    pub gap: Span,
    pub stack: Option<StackId>,
    pub ns: u64,
    /// A sample found the thread there. Otherwise it is the call that ended the gap.
    pub is_sampled: bool,
}

#[derive(Clone)]
struct DeviceState {
    /// The end of all commands so far, and of the latest gap.
    busy_until: Option<Time>,
    settled: Time,
    /// The submission of the latest untimed command, while it may still be running.
    untimed: Option<Time>,
    samples: GapSamples,
}

/// Takes a stream's events in order of start.
#[derive(Clone, Default)]
pub struct IdleBlame {
    queues: Vec<DeviceId>,
    devices: Vec<DeviceState>,
    idle_ns: u64,
    late_ns: u64,
    has_untimed: bool,
    /// `--check-transfers` works in the gaps, and for longer than the program.
    is_checked: bool,
}

impl IdleBlame {
    /// If `event` is a command that ends a gap, `blame` gets each part of that gap.
    #[inline(always)]
    pub fn event(&mut self, event: &Event, blame: impl FnMut(Blame)) {
        match event {
            Event::Work(work) => self.work(work, blame),
            Event::Call(_) => {}
            _ => self.other(event),
        }
    }

    #[inline(never)]
    pub fn other(&mut self, event: &Event) {
        match event {
            Event::Device(..) => self.devices.push(DeviceState {
                busy_until: None,
                settled: Time::NEVER,
                untimed: None,
                samples: GapSamples::default(),
            }),
            Event::Queue(_, queue) => self.queues.push(queue.device),
            Event::Access(_) => self.is_checked = true,
            Event::HostSample(sample) => {
                let is_idle =
                    |device: &&mut DeviceState| device.busy_until.is_some_and(|end| end <= sample.time);
                self.devices.iter_mut().filter(is_idle).for_each(|device| device.samples.add(sample));
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub fn work(&mut self, work: &Work, mut blame: impl FnMut(Blame)) {
        let device = self.queues[work.queue.index()];
        let state = &mut self.devices[device.index()];
        let Timing::Timed { span, .. } = work.timing else {
            self.has_untimed |= work.timing != Timing::Untimed(Untimed::InFlight);
            return state.untimed = state.untimed.max(Some(work.submitted));
        };
        if span.start < state.settled {
            add(&mut self.late_ns, span.duration_ns());
        }
        if let Some(start) = state.busy_until.filter(|&end| end < span.start && state.untimed.is_none()) {
            let gap = Span { start, end: span.start };
            let whole = || Blame { device, gap, stack: work.stack, ns: gap.duration_ns(), is_sampled: false };
            match state.samples.stretches.is_empty() {
                true => blame(whole()),
                false => divide_gap(&state.samples, work, whole(), &mut blame),
            }
            add(&mut self.idle_ns, gap.duration_ns());
            state.settled = gap.end;
        }
        state.samples.clear();
        state.untimed.take_if(|submitted| *submitted <= work.submitted);
        state.busy_until = Some(state.busy_until.map_or(span.end, |end| end.max(span.end)));
    }

    /// How much of the idle time so far has been blamed.
    pub fn coverage(&self) -> IdleCoverage {
        match () {
            () if self.is_checked || self.late_ns > self.idle_ns / LATE_PART => IdleCoverage::Unknown,
            () if self.has_untimed => IdleCoverage::Partial,
            () => IdleCoverage::Whole,
        }
    }
}

/// Gives the samples their parts of a gap, and the call that ended it the rest.
#[inline(never)]
fn divide_gap(samples: &GapSamples, work: &Work, whole: Blame, blame: &mut impl FnMut(Blame)) {
    let before_call = Span { end: work.submitted.clamp(whole.gap.start, whole.gap.end), ..whole.gap };
    let host_ns = before_call.duration_ns();
    let part = |stack, ns| blame(Blame { stack: Some(stack), ns, is_sampled: true, ..whole });
    let given_ns = if samples.divide(work.thread, before_call, host_ns, part) { host_ns } else { 0 };
    blame(Blame { ns: whole.ns - given_ns, ..whole });
}
