//! The steps of one process: how long they took, where that time went, and the slowest of them.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Durations, add, sum};
use crate::model::event::{ProcessId, Span, Time};
use crate::model::stacks::Source;

/// How many of a loop's latest steps a watch can show: those of ten seconds, unless a step takes under 5 ms.
pub const RECENT_STEPS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    pub pid: u32,
    pub id: LoopId,
    pub source: StepSource,
    /// Of the range that marks them, or else the symbol of the kernel that each begins near, if one does.
    pub name: Option<String>,
    /// With the `warmup` steps, which every other figure leaves out.
    pub count: u64,
    pub warmup: u64,
    /// From the start of the first steady step to the end of the last.
    pub steady: Span,
    /// Of the steady steps whose start and end are both known.
    pub wall: Durations,
    /// Summed over the same steps. `None` if too few of their commands were timed.
    pub parts: Option<Parts>,
    /// The parts rest on estimates, or lack some untimed commands.
    pub estimated: bool,
    pub commands: u64,
    /// One that took about the median time.
    pub typical: Option<Step>,
    /// The slowest first.
    pub slowest: Vec<SlowStep>,
    /// The same steps in order, a few hundred bins in all. In a short run each bin holds one step.
    pub history: Vec<StepBin>,
}

impl Steps {
    /// Least for the loop that steps for longest, among those that have commands.
    pub fn rank(&self) -> Reverse<(bool, u64)> {
        Reverse((self.commands > 0, self.wall.total_ns))
    }

    pub fn steady_count(&self) -> u64 {
        self.count.saturating_sub(self.warmup)
    }

    pub fn is_steady(&self, time: Time) -> bool {
        self.steady.start <= time && time < self.steady.end
    }

    /// The nearest-rank percentile of their wall times. It is exact while the history has every step.
    pub fn percentile_ns(&self, percent: u8) -> Option<u64> {
        if self.history.len() as u64 != self.wall.count {
            return self.wall.percentile_ns(percent);
        }
        let mut walls: Vec<u64> = self.history.iter().map(|bin| bin.wall_ns).collect();
        walls.sort_unstable();
        walls.get((walls.len() * usize::from(percent)).div_ceil(100).saturating_sub(1)).copied()
    }
}

/// A loop of a run that is being watched.
#[derive(Clone, Debug)]
pub struct WatchedLoop {
    pub steps: Steps,
    /// The latest [`RECENT_STEPS`] of them, in order.
    pub recent: Vec<Step>,
    /// It is the one that a report would have of its process, and not a later one.
    pub is_reported: bool,
    /// The program has not gone on to another loop.
    pub is_stepping: bool,
}

/// Tells apart the loops that were followed in a run. Only one of each process becomes its [`Steps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopId {
    pub process: ProcessId,
    pub number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepSource {
    Range,
    Detected,
}

/// What a process's devices did in some time. No moment counts twice, and the rest of that time is idle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parts {
    /// A kernel ran that is no communication.
    pub compute_ns: u64,
    /// Only communication kernels ran, with or without transfers.
    pub communication_ns: u64,
    /// Only transfers ran.
    pub copy_ns: u64,
}

impl Parts {
    pub fn busy_ns(self) -> u64 {
        sum([self.compute_ns, self.communication_ns, self.copy_ns])
    }

    #[inline]
    pub fn merge(&mut self, other: Self) {
        add(&mut self.compute_ns, other.compute_ns);
        add(&mut self.communication_ns, other.communication_ns);
        add(&mut self.copy_ns, other.copy_ns);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// From zero, with the warm-up.
    pub index: u64,
    pub span: Span,
    pub parts: Parts,
}

/// Steps that follow each other. `wall_ns` and `parts` are sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepBin {
    /// Those of the first.
    pub index: u64,
    pub start: Time,
    pub count: u64,
    pub wall_ns: u64,
    pub min_ns: u64,
    pub max_ns: u64,
    pub parts: Parts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlowStep {
    pub step: Step,
    /// What differed from a typical step, the largest first.
    pub causes: Vec<Cause>,
}

/// These names are also those of a report's keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub kind: CauseKind,
    pub name: Option<String>,
    pub source: Option<Source>,
    /// How much longer it took than in a typical step.
    pub extra_ns: u64,
    /// How often it occurred in this step, and in a typical one.
    pub count: u64,
    pub typical_count: u64,
}

impl Cause {
    /// One of which no more is known.
    pub fn new(kind: CauseKind, extra_ns: u64) -> Self {
        Self { kind, name: None, source: None, extra_ns, count: 0, typical_count: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    /// `name` is its symbol, unless sampling passed over the launches.
    Kernel,
    Copy,
    /// Many commands, of which none stands out.
    Work,
    /// The device was idle during a host call, which `name` is: one that builds, one that waits, or any other.
    Build,
    Wait,
    Call,
    /// It was idle while the host ran `source`, or was in the range `name`.
    Line,
    Range,
    /// It was idle, for no known reason, before the command `name`.
    Idle,
}
