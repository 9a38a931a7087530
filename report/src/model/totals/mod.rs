//! The totals of a run. Their size follows the number of distinct names, never the length of the run.
//!
//! A trace that reached its size cap stores its [`Totals`], so their field names are part of the file format.

mod communication;
mod durations;
mod lines;
mod ranges;
mod sample;
mod sites;
mod steps;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::event::{Device, Direction, Engine, Process, Resources, Shape, Span, Untimed, size_class};
use crate::model::finding::Findings;
use crate::model::memory::MemoryOwners;
pub use communication::{CollectiveTotals, Communication};
pub use durations::{Durations, Spread};
pub use lines::{IdleCoverage, LineTotals, Lines};
pub use ranges::{Commands, Dropped, RangeTotals, Ranges};
pub use sample::{EVENT_COST_NS, Estimate, Sample};
pub use sites::{Share, Site, SiteCalls, SiteTotals};
pub use steps::{
    Cause, CauseKind, LoopId, Parts, RECENT_STEPS, SlowStep, Step, StepBin, StepSource, Steps, WatchedLoop,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub processes: Vec<Process>,
    pub devices: Vec<DeviceTotals>,
    /// Each distinct kernel name, in order of first appearance.
    pub symbols: Vec<Symbol>,
    pub work: Vec<WorkTotals>,
    pub calls: Vec<CallTotals>,
    pub open_calls: Vec<OpenCallTotals>,
    /// The longest builds, longest first.
    pub builds: Vec<Build>,
    /// While some thread waited for a device.
    pub waited: Busy,
    /// While some thread built device code.
    pub built: Busy,
    #[serde(default, skip_serializing_if = "Ranges::is_empty")]
    pub ranges: Ranges,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<SiteTotals>,
    #[serde(default, skip_serializing_if = "Lines::is_empty")]
    pub lines: Lines,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runtime_calls: Vec<RuntimeCallTotals>,
    /// Of each process that has any. The one that steps for longest is first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Steps>,
    /// Of each device that communicated.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub communication: Vec<Communication>,
    /// If only a window of the run was captured: that, with the time in which its commands ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<Span>,
    #[serde(default, skip_serializing_if = "Findings::is_empty")]
    pub findings: Findings,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<MemoryOwners>,
}

impl Totals {
    /// Whether every index points at something. Only totals that came from a file can fail.
    pub fn is_consistent(&self) -> bool {
        self.communication.iter().all(|row| row.device < self.devices.len())
            && self.window.is_none_or(Span::is_sane)
            && self.memory.iter().all(|owners| owners.device < self.devices.len())
            && self.work.iter().all(|work| {
                work.device < self.devices.len()
                    && work.operation.symbol().is_none_or(|symbol| symbol < self.symbols.len())
            })
    }
}

/// How long at least one of some activities was going on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Busy {
    pub ns: u64,
    /// The truth is at most this far from `ns`.
    pub error_ns: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceTotals {
    pub device: Device,
    pub busy: Busy,
    /// The busy percentage of equal parts of the run.
    pub activity: Vec<u8>,
    pub tiles: Vec<(u32, Busy)>,
    /// By tile and engine.
    pub engines: Vec<(Option<u32>, Engine, Busy)>,
    pub peak_bytes: Option<u64>,
    pub peak_is_upper_bound: bool,
    /// Its work came from several queues, or from one that is out of order.
    #[serde(default)]
    pub may_overlap: bool,
    /// At most so much of it overlapped the rest. Some traces do not say.
    #[serde(default)]
    pub beside_ns: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    /// As the driver gave it.
    pub name: String,
    /// One for each distinct way in which it was compiled.
    pub resources: Vec<Resources>,
}

/// A kind of device work. Kernels and batches hold an index into [`Totals::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Kernel(usize),
    Batch(usize),
    Copy(Direction),
    Fill,
    Map,
    Unmap,
    Migrate(Direction),
}

impl Operation {
    pub fn symbol(self) -> Option<usize> {
        match self {
            Self::Kernel(symbol) | Self::Batch(symbol) => Some(symbol),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkTotals {
    pub device: usize,
    pub operation: Operation,
    /// The first launch shapes that were seen.
    pub shapes: Vec<(Shape, WorkStats)>,
    /// Transfers, by the [class](size_class) of their size.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sizes: Vec<(usize, WorkStats)>,
    /// Commands of no known shape or size, or of one shape too many.
    pub rest: WorkStats,
}

impl WorkTotals {
    pub(crate) fn of_size(&mut self, bytes: u64) -> &mut WorkStats {
        let class = size_class(bytes);
        let at = self.sizes.iter().position(|(known, _)| *known == class).unwrap_or_else(|| {
            self.sizes.push((class, WorkStats::default()));
            self.sizes.len() - 1
        });
        &mut self.sizes[at].1
    }

    /// Those of one shape or size, or of all that it is counted among.
    pub(crate) fn timings(&self, shape: Option<Shape>, bytes: Option<u64>) -> &Durations {
        let shaped = self.shapes.iter().find(|(known, _)| Some(*known) == shape).map(|(_, stats)| stats);
        let sized = self.sizes.iter().find(|(class, _)| Some(*class) == bytes.map(size_class));
        &shaped.or(sized.map(|(_, stats)| stats)).unwrap_or(&self.rest).timed
    }

    /// The statistics of each shape and size, and of the rest if there is any.
    pub fn parts(&self) -> impl Iterator<Item = (Option<Shape>, &WorkStats)> {
        let shaped = self.shapes.iter().map(|(shape, stats)| (Some(*shape), stats));
        let sized = self.sizes.iter().map(|(_, stats)| (None, stats));
        shaped.chain(sized).chain((self.rest.count() > 0).then_some((None, &self.rest)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorkStats {
    pub timed: Durations,
    pub queued: Durations,
    /// By any reason but sampling.
    pub untimed: BTreeMap<Untimed, u64>,
    #[serde(default, skip_serializing_if = "Sample::is_empty")]
    pub sample: Sample,
    pub bytes: u64,
    /// The least size and the greatest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extreme_bytes: Option<(u64, u64)>,
    /// How many commands did not tell their size.
    pub sizeless: u64,
    /// The bytes and time of commands that have both, for bandwidth.
    pub rated_bytes: u64,
    pub rated_ns: u64,
}

impl WorkStats {
    /// Takes the sizes of some commands: their sum, and their extremes.
    #[inline]
    pub(crate) fn add_bytes(&mut self, bytes: u64, extremes: Option<(u64, u64)>) {
        add(&mut self.bytes, bytes);
        let both = self.extreme_bytes.into_iter().chain(extremes);
        self.extreme_bytes = both.reduce(|own, other| (own.0.min(other.0), own.1.max(other.1)));
    }

    pub fn untimed_count(&self) -> u64 {
        sum(self.untimed.values().copied())
    }

    pub fn count(&self) -> u64 {
        self.timed.count.saturating_add(self.untimed_count()).saturating_add(self.sample.skipped)
    }

    /// The time of the launches that sampling passed over. Take it before merging: kinds differ in their means.
    pub fn skipped(&self) -> Estimate {
        self.sample.estimate(&self.timed)
    }

    pub fn merge(&mut self, other: &Self) {
        self.timed.merge(&other.timed);
        self.queued.merge(&other.queued);
        self.sample.merge(&other.sample);
        for (&reason, &count) in &other.untimed {
            add(self.untimed.entry(reason).or_default(), count);
        }
        self.add_bytes(other.bytes, other.extreme_bytes);
        add(&mut self.sizeless, other.sizeless);
        add(&mut self.rated_bytes, other.rated_bytes);
        add(&mut self.rated_ns, other.rated_ns);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallTotals {
    pub name: String,
    #[serde(flatten)]
    pub durations: Durations,
    pub errors: u64,
    pub last_error: Option<String>,
}

impl CallTotals {
    #[inline(always)]
    pub(crate) fn record(&mut self, duration_ns: u64, error: Option<&str>) {
        self.durations.record(duration_ns);
        if let Some(error) = error {
            self.errors += 1;
            self.last_error = Some(error.to_owned());
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.durations.merge(&other.durations);
        add(&mut self.errors, other.errors);
        if other.last_error.is_some() {
            self.last_error.clone_from(&other.last_error);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuntimeCallTotals {
    pub call: CallTotals,
    pub self_ns: u64,
}

/// Calls of one function that never returned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCallTotals {
    pub name: String,
    pub count: u64,
    /// The one that was open for longest.
    pub max_ns: u64,
    pub pid: u32,
    pub tid: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub name: String,
    pub duration_ns: u64,
    pub bytes: Option<u64>,
}

/// Sums saturate, since a damaged file may hold any number.
#[inline]
pub(crate) fn add(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}

/// To the nearest. `None` of nothing.
pub(crate) fn mean(total: u64, count: u64) -> Option<u64> {
    total.saturating_add(count / 2).checked_div(count)
}

/// `None` of no time.
pub(crate) fn bytes_per_second(bytes: u64, ns: u64) -> Option<u64> {
    (u128::from(bytes) * 1_000_000_000).checked_div(ns.into())?.try_into().ok()
}

pub(crate) fn sum(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, u64::saturating_add)
}
