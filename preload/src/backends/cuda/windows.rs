//! Decides when activity records are wanted: while capture is on, and under `--sample` in windows.
//!
//! A record costs each command about a microsecond, and CUPTI cannot be asked for one command's alone. So `--sample`
//! cuts time into slices, and times all commands in a slice, or none, by chance. A kernel, a shape, a size or a graph
//! that is new opens a window for certain, so that none goes without a time.
//!
//! A copy that may involve the host is always timed, and so is a graph that may have conditional nodes. Records come on
//! for these, and go off a few launches later.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use xpuprof_wire::clock::monotonic_ns;
use xpuprof_wire::record::Expect;

use super::recording::Recorded;
use crate::features::sampling::mix;
use crate::sys::sync::lock;

pub const SLICE: Duration = Duration::from_millis(10);
/// How many slices a new kernel keeps the window open for.
const CERTAIN_SLICES: u32 = 10;
/// Records stay on for so many slices of a pause, since programs pause and resume in loops.
const LINGERING_SLICES: u32 = 10;
/// Records that one call needed stay on for so many, which then cost about as much as switching them off and on again.
const LINGERING_LAUNCHES: u32 = 8;
const MAX_TIMED_GRAPHS: usize = 1 << 16;
const MAX_ONE_IN: f64 = 32.0;
/// How much of the past each timed slice leaves in the estimate of the rate.
const MEMORY: f64 = 0.9;

/// The atomics are Relaxed: a launch that meets a change is at worst not sampled.
#[derive(Default)]
pub struct Windows {
    /// Capture is on, or lately was.
    is_open: AtomicBool,
    /// The chance by which this slice is timed, or zero if it is not.
    one_in: AtomicU32,
    /// The program has submitted something in this slice.
    is_busy: AtomicBool,
    /// The records of sampled commands since the last slice.
    records: AtomicU64,
    /// What keeps copies' records on outside a window, and all records.
    copies: Lingering,
    all: Lingering,
    /// Some graph has conditional nodes. The program orders the making of those before the launch.
    times_all_graphs: AtomicBool,
    /// Those whose latest launch was timed.
    timed_graphs: Mutex<BTreeSet<u64>>,
    schedule: Mutex<Schedule>,
}

/// What a call submits, as far as that bears on its records.
pub enum Request {
    /// A copy that may involve the host.
    HostCopy,
    Graph(u64),
    Other,
}

/// What a call is to have.
#[derive(Clone, Copy)]
pub struct Plan {
    /// What is to be expected of its commands, provided that the records which it `needs` are on during the call.
    pub expect: Expect,
    pub needs: Recorded,
}

impl Plan {
    pub const HOST_ONLY: Self = Self { expect: Expect::HostOnly, needs: Recorded::Nothing };
    pub const TIMED: Self = Self { expect: Expect::Completion, needs: Recorded::All };

    fn by_chance(one_in: u32) -> Self {
        match one_in {
            0 => Self { expect: Expect::NotSampled, needs: Recorded::Nothing },
            1 => Self::TIMED,
            _ => Self { expect: Expect::Sampled { one_in }, needs: Recorded::All },
        }
    }
}

/// How many more calls keep some records on.
#[derive(Default)]
struct Lingering(AtomicU32);

impl Lingering {
    fn renew(&self) {
        self.0.store(LINGERING_LAUNCHES, Relaxed);
    }

    /// Counts a call.
    #[inline]
    fn goes_on(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }
}

#[derive(Default)]
struct Schedule {
    certain_slices: u32,
    paused_slices: u32,
    /// Decaying sums over the slices that were timed and busy. Idle ones would have each burst start with all timed.
    records: f64,
    slices: f64,
}

impl Windows {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.is_open.load(Relaxed)
    }

    #[inline]
    fn one_in(&self) -> u32 {
        self.one_in.load(Relaxed)
    }

    /// Notes a submission under `--sample`. Returns its plan, and the records that are to be on, which may be more.
    #[inline]
    pub fn submit(&self, request: Request) -> (Plan, Recorded) {
        if !self.is_busy.load(Relaxed) {
            self.is_busy.store(true, Relaxed);
        }
        let one_in = self.one_in();
        let plan = match request {
            Request::HostCopy => {
                self.copies.renew();
                Plan { needs: Recorded::Copies, ..Plan::TIMED }
            }
            Request::Graph(graph) => self.submit_graph(graph, one_in),
            Request::Other => Plan::by_chance(one_in),
        };
        let recorded = match (one_in != 0, self.all.goes_on(), self.copies.goes_on()) {
            (false, false, false) => Recorded::Nothing,
            (false, false, true) => Recorded::Copies,
            _ => Recorded::All,
        };
        (plan, recorded)
    }

    /// A launch with no records writes its times over those of the graph's last launch that had some. So the one after
    /// a timed launch has records too, which nobody needs.
    #[inline(never)]
    fn submit_graph(&self, graph: u64, one_in: u32) -> Plan {
        if self.times_all_graphs() {
            self.all.renew();
            return Plan::TIMED;
        }
        let mut timed_graphs = lock(&self.timed_graphs);
        if one_in != 0 {
            // Most of so many have been destroyed.
            if timed_graphs.len() == MAX_TIMED_GRAPHS {
                timed_graphs.clear();
            }
            timed_graphs.insert(graph);
        } else if timed_graphs.remove(&graph) {
            self.all.renew();
        }
        Plan::by_chance(one_in)
    }

    pub fn times_all_graphs(&self) -> bool {
        self.times_all_graphs.load(Relaxed)
    }

    /// Returns whether that is new.
    pub fn time_all_graphs(&self) -> bool {
        !self.times_all_graphs.swap(true, Relaxed)
    }

    pub fn count(&self, records: u64) {
        self.records.fetch_add(records, Relaxed);
    }

    /// Times all that follows, for a while at least.
    #[cold]
    pub fn open(&self) {
        let mut schedule = lock(&self.schedule);
        (schedule.certain_slices, schedule.paused_slices) = (CERTAIN_SLICES, 0);
        self.one_in.store(1, Relaxed);
        self.is_open.store(true, Relaxed);
    }

    /// Begins the next slice. `period_ns` is how much time there must be for each timing, or zero to time all.
    pub fn advance(&self, is_capturing: bool, period_ns: u64) {
        let mut schedule = lock(&self.schedule);
        schedule.paused_slices = if is_capturing { 0 } else { schedule.paused_slices.saturating_add(1) };
        if self.is_open() && schedule.paused_slices > LINGERING_SLICES {
            self.one_in.store(0, Relaxed);
            self.is_open.store(false, Relaxed);
        }
        if !self.is_open() || period_ns == 0 {
            return;
        }
        if self.is_busy.swap(false, Relaxed) && self.one_in() != 0 {
            (schedule.records, schedule.slices) = (schedule.records * MEMORY, schedule.slices * MEMORY + 1.0);
        }
        schedule.records += self.records.swap(0, Relaxed) as f64;
        schedule.certain_slices = schedule.certain_slices.saturating_sub(1);
        let needed_ns = schedule.records / schedule.slices.max(1.0) * period_ns as f64;
        let one_in = match schedule.certain_slices {
            0 => (needed_ns / SLICE.as_nanos() as f64).round().clamp(1.0, MAX_ONE_IN) as u32,
            _ => 1,
        };
        let is_timed = mix(0, monotonic_ns()).is_multiple_of(one_in.into());
        self.one_in.store(if is_timed { one_in } else { 0 }, Relaxed);
    }
}
