//! A summary as the user asked to see it: named, grouped, filtered and sorted.
//!
//! Every output format shows a [`View`], and `--format json` is one serialised. Field names are therefore
//! promises: add to them, but never rename or remove one.

mod callers;
mod communication;
mod findings;
mod job;
mod lines;
mod memory;
mod ranges;
mod rows;
mod runtime;
mod sizes;
mod steps;
mod straggler;
mod usage;
mod warnings;

use regex::Regex;
use serde::Serialize;

use crate::analysis::stats::Stats;
use crate::model::event::{Resources, Untimed};
use crate::model::summary::{Run, Summary};
use crate::model::totals::{Estimate, sum};
pub use callers::{CallerKind, CallerRow, Callers};
pub use communication::{CollectiveRow, CommunicationView, DeviceCommunicationRow};
pub use findings::{FindingRow, FindingsView};
pub use job::{DeviceRow, Job, ProcessRow, RunRow};
pub use lines::{LineRow, LinesView};
pub use memory::{LineOwner, MemoryRow, RangeOwner};
pub use ranges::RangeRow;
pub(crate) use rows::transfer_label;
pub use rows::{CallRow, KernelRow, TransferRow, Transfers};
pub use runtime::{HostTimeSplit, RuntimeCallRow};
pub use sizes::SizeRow;
pub use steps::{HistoryRow, LoopRow, PartsRow, SlowRow, StepsView};

const SCHEMA: u32 = 1;
/// The rows of ranges, libraries or sites that fit on a screen: alone, and beside the other tables.
const RANGE_LIMITS: (usize, usize) = (25, 5);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Total,
    Count,
    Mean,
    Max,
    Name,
    /// Ranges and runtime calls go by their own time, and all else by its total.
    Own,
}

/// A table that is shown in place of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breakdown {
    Step,
    Collective,
    Size,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub sort: Sort,
    /// The most rows of kernels, and of host calls.
    pub limit: Option<usize>,
    /// Keeps the kernels and host calls whose names match.
    pub filter: Option<Regex>,
    /// Gives each launch shape of a kernel its own row.
    pub by_shape: bool,
    /// Shows the table of ranges in place of the others.
    pub by_range: bool,
    /// The same for the table of libraries, or of call sites.
    pub by_caller: Option<CallerKind>,
    /// The same for the lines of the user's own code.
    pub by_line: bool,
    pub only: Option<Breakdown>,
}

impl Options {
    /// Who asks for certain rows gets only those.
    pub(crate) fn shows_findings(&self) -> bool {
        self.only.is_none()
            && self.filter.is_none()
            && !self.by_shape
            && !self.by_range
            && !self.by_line
            && self.by_caller.is_none()
    }
}

#[derive(Debug, Serialize)]
pub struct View {
    pub schema: u32,
    pub runs: Vec<RunRow>,
    /// `None` for a single run.
    pub job: Option<Job>,
    pub processes: Vec<ProcessRow>,
    pub devices: Vec<DeviceRow>,
    pub steps: Option<StepsView>,
    pub communication: Option<CommunicationView>,
    pub memory: Vec<MemoryRow>,
    pub kernels: Vec<KernelRow>,
    #[serde(flatten)]
    pub transfers: Transfers,
    pub copy_sizes: Vec<SizeRow>,
    pub calls: Vec<CallRow>,
    pub runtime_calls: Vec<RuntimeCallRow>,
    #[serde(flatten)]
    pub callers: Callers,
    #[serde(flatten)]
    pub lines: LinesView,
    pub ranges: Vec<RangeRow>,
    /// The time of the commands that no range holds.
    pub outside_ranges_ns: u64,
    pub outside_ranges_estimated: bool,
    pub builds: Vec<BuildRow>,
    pub in_flight: Vec<InFlightRow>,
    pub open_calls: Vec<OpenCallRow>,
    /// The names of the ranges that never ended and how many of each, whatever the filter and the limit keep.
    #[serde(skip)]
    pub open_ranges: Vec<(String, u64)>,
    pub lost: Lost,
    /// Whole sentences on what these numbers lack.
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub findings: FindingsView,
    /// The time of all kernels, whatever the filter and the limit keep.
    #[serde(skip)]
    pub kernel_ns: u64,
    #[serde(skip)]
    pub omitted_kernels: Omitted,
    #[serde(skip)]
    pub omitted_calls: Omitted,
    #[serde(skip)]
    pub omitted_runtime_calls: Omitted,
    #[serde(skip)]
    pub omitted_ranges: Omitted,
    /// The time of all commands.
    #[serde(skip)]
    pub work_ns: u64,
    #[serde(skip)]
    pub by_range: bool,
    #[serde(skip)]
    pub only: Option<Breakdown>,
}

/// The rows that the limit left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Omitted {
    pub rows: usize,
    pub count: u64,
    pub total_ns: u64,
    pub skipped: Estimate,
}

#[derive(Debug, Serialize)]
pub struct BuildRow {
    pub name: String,
    pub rank: Option<u32>,
    pub duration_ns: u64,
    pub bytes: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct InFlightRow {
    pub name: String,
    pub device: usize,
    pub count: u64,
}

#[derive(Debug, Serialize)]
pub struct OpenCallRow {
    pub name: String,
    pub rank: Option<u32>,
    pub count: u64,
    pub max_ns: u64,
    pub pid: u32,
    pub tid: u32,
}

#[derive(Debug, Serialize)]
pub struct Lost {
    pub records: u64,
    pub processes: u64,
    pub untimed: u64,
    pub untimed_by_reason: std::collections::BTreeMap<Untimed, u64>,
    pub stalled_ns: u64,
}

impl View {
    /// A row for each kernel and device.
    pub fn new(summary: &Summary, options: &Options) -> Self {
        Self::build(summary, options, false)
    }

    /// For reading: the devices of a job's ranks share their rows, and `default_limits` caps kernels and host
    /// calls unless `options` does.
    pub fn condensed(summary: &Summary, options: &Options, default_limits: Option<(usize, usize)>) -> Self {
        let mut view = Self::build(summary, options, summary.runs.len() > 1);
        if let (None, Some((kernels, calls))) = (options.limit, default_limits) {
            // Findings take their room from the kernels, and the table of ranges from all the others.
            let kernels =
                kernels.saturating_sub(if options.shows_findings() { view.findings.top().len() } else { 0 });
            let (kernels, calls) =
                if view.ranges.is_empty() { (kernels, calls) } else { (kernels / 2, calls / 2) };
            if !options.by_line {
                view.lines.limit(RANGE_LIMITS.1);
            }
            // The user's lines say more than the tails of these two tables.
            let yielding = |rows: usize| rows.saturating_sub(view.lines.rows.len()).max(rows.min(3));
            view.limit(yielding(kernels), yielding(calls), true);
            view.callers.limit(if options.by_caller.is_some() { RANGE_LIMITS.0 } else { RANGE_LIMITS.1 });
            let alone = options.by_range || !summary.saw_calls();
            view.limit_ranges(if alone { RANGE_LIMITS.0 } else { RANGE_LIMITS.1 });
        }
        view
    }

    /// Just the warnings of a view.
    pub fn warnings(summary: &Summary) -> Vec<String> {
        Self::new(summary, &Options::default()).warnings
    }

    /// Why findings are withheld or partial, for the formats that have no place to say so.
    pub fn findings_caveats(summary: &Summary) -> Vec<String> {
        Self::new(summary, &Options::default()).findings.caveats
    }

    fn build(summary: &Summary, options: &Options, merge_devices: bool) -> Self {
        let work = rows::Work::gather(summary, options, merge_devices);
        let devices = job::devices(summary);
        let runs = job::runs(summary, &devices);
        let (mut builds, mut open_calls) = (Vec::new(), Vec::new());
        for (run, rank) in summary.runs.iter().zip(runs.iter().map(|row| row.rank)) {
            builds.extend(run.totals.builds.iter().map(|build| BuildRow {
                name: build.name.clone(),
                rank,
                duration_ns: build.duration_ns,
                bytes: build.bytes,
            }));
            open_calls.extend(run.totals.open_calls.iter().map(|call| OpenCallRow {
                name: call.name.clone(),
                rank,
                count: call.count,
                max_ns: call.max_ns,
                pid: call.pid,
                tid: call.tid,
            }));
        }
        builds.sort_by_key(|build| std::cmp::Reverse(build.duration_ns));
        open_calls.sort_by_key(|call| std::cmp::Reverse(call.max_ns));
        let (outside_ranges_ns, outside_ranges_estimated) = ranges::outside(summary, &work);
        let lost = Lost {
            records: sum(summary.runs.iter().map(|run| run.end.lost_records)),
            processes: sum(summary.runs.iter().map(|run| run.end.untraced_processes)),
            untimed: work.all.untimed_count(),
            untimed_by_reason: work.all.untimed,
            stalled_ns: sum(summary.runs.iter().map(|run| run.end.stalled_ns)),
        };
        let communication = CommunicationView::of(summary);
        let mut view = Self {
            schema: SCHEMA,
            findings: FindingsView::of(summary, &runs),
            job: Job::of(&runs, communication.as_ref()),
            steps: StepsView::of(summary, options),
            communication,
            copy_sizes: sizes::rows(summary, options, merge_devices),
            only: options.only,
            processes: job::processes(summary),
            kernel_ns: sum(devices.iter().map(|device| device.kernel_ns)),
            devices,
            memory: memory::rows(summary),
            kernels: work.kernels,
            transfers: work.transfers,
            calls: rows::calls(summary, options),
            runtime_calls: runtime::rows(summary, options),
            omitted_runtime_calls: Omitted::default(),
            callers: Callers::new(summary, options),
            lines: LinesView::new(summary, options),
            ranges: ranges::rows(summary, options),
            outside_ranges_ns,
            outside_ranges_estimated,
            omitted_ranges: ranges::dropped(summary, options),
            work_ns: work.all.timed.total_ns.saturating_add(work.all_skipped.ns()),
            by_range: options.by_range,
            builds,
            in_flight: work.in_flight,
            open_calls,
            open_ranges: ranges::unfinished(summary),
            warnings: warnings::of(summary, &runs, &lost, work.all.sample.skipped),
            runs,
            lost,
            omitted_kernels: Omitted::default(),
            omitted_calls: Omitted::default(),
        };
        if let Some(limit) = options.limit {
            view.limit(limit, limit, false);
            view.limit_ranges(limit);
            view.copy_sizes.truncate(limit);
            view.callers.limit(limit);
            view.lines.limit(limit);
        }
        view
    }

    fn limit_ranges(&mut self, limit: usize) {
        let more = truncate(&mut self.ranges, limit, |row| Some(&row.stats));
        let Omitted { rows, count, .. } = self.omitted_ranges;
        let (rows, count) = (rows.saturating_add(more.rows), count.saturating_add(more.count));
        self.omitted_ranges = Omitted { rows, count, ..more };
    }

    fn limit(&mut self, kernels: usize, calls: usize, keep_failures: bool) {
        self.omitted_kernels = truncate(&mut self.kernels, kernels, |row| Some(&row.stats));
        self.omitted_runtime_calls = truncate(&mut self.runtime_calls, calls, |row| Some(&row.call.stats));
        self.omitted_calls = truncate(&mut self.calls, calls, |row| {
            (!keep_failures || !row.has_faults()).then_some(&row.stats)
        });
    }
}

/// Each run, after the id of its first device.
fn numbered_runs(summary: &Summary) -> impl Iterator<Item = (usize, &Run)> {
    summary
        .runs
        .iter()
        .scan(0, |next, run| Some((std::mem::replace(next, *next + run.totals.devices.len()), run)))
}

/// Drops the rows past `limit`, but for those of which `figures` gives none.
fn truncate<T>(rows: &mut Vec<T>, limit: usize, stats: impl Fn(&T) -> Option<&Stats>) -> Omitted {
    let (mut omitted, mut position) = (Omitted::default(), 0);
    rows.retain(|row| {
        position += 1;
        let Some(stats) = stats(row).filter(|_| position > limit) else { return true };
        omitted.rows += 1;
        omitted.count = omitted.count.saturating_add(stats.count);
        omitted.total_ns = omitted.total_ns.saturating_add(stats.total_ns);
        omitted.skipped = omitted.skipped + stats.skipped;
        false
    });
    omitted
}

/// The most demanding of the ways in which a kernel was compiled.
fn heaviest(resources: &[Resources]) -> Option<Resources> {
    resources.iter().copied().max_by_key(|used| (used.spill_bytes, used.local_bytes, used.simd_width))
}
