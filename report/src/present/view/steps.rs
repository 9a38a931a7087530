//! The steps of a run or a job. The figures are those of the process that steps for longest, with a row for each.

use serde::Serialize;

use super::{Breakdown, Options};
use crate::model::event::Time;
use crate::model::names::KernelNames;
use crate::model::summary::{Run, Summary};
use crate::model::totals::{Cause, CauseKind, Parts, StepSource, Steps, mean};

#[derive(Debug, Serialize)]
pub struct StepsView {
    #[serde(flatten)]
    pub main: LoopRow,
    pub slowest: Vec<SlowRow>,
    /// Every process that has steps, in order of run.
    pub processes: Vec<LoopRow>,
    /// Only with `--by step`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LoopRow {
    pub source: StepSource,
    pub name: Option<String>,
    /// The kernel by which they were detected, unless that was by a wait or a break.
    pub anchor: Option<String>,
    pub count: u64,
    pub warmup: u64,
    /// How many steps the figures are of.
    pub timed: u64,
    pub min_ns: u64,
    pub p50_ns: u64,
    pub p99_ns: u64,
    pub max_ns: u64,
    pub mean_ns: u64,
    pub mean: PartsRow,
    pub estimated: bool,
    pub mean_commands: u64,
    /// From the run's start to the first steady step.
    pub before_ns: u64,
    /// From there to the end of the last, the time that no step holds.
    pub between_ns: u64,
    /// An index into `runs`.
    pub run: usize,
    pub rank: Option<u32>,
    pub pid: u32,
}

/// They add up to the wall time that they are of. All are `None` if too few commands were timed.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct PartsRow {
    pub compute_ns: Option<u64>,
    pub communication_ns: Option<u64>,
    pub copy_ns: Option<u64>,
    pub idle_ns: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct SlowRow {
    pub index: u64,
    /// From the run's start.
    pub start_ns: u64,
    pub wall_ns: u64,
    #[serde(flatten)]
    pub parts: PartsRow,
    pub causes: Vec<Cause>,
}

/// One step, or in a long run the mean of `count` that follow each other.
#[derive(Debug, Serialize)]
pub struct HistoryRow {
    pub index: u64,
    pub count: u64,
    pub start_ns: u64,
    pub wall_ns: u64,
    pub min_ns: u64,
    pub max_ns: u64,
    #[serde(flatten)]
    pub parts: PartsRow,
}

impl PartsRow {
    /// The means of `count` steps.
    fn of(sums: Option<Parts>, wall_ns: u64, count: u64) -> Self {
        let Some((sums, wall_ns)) = sums.zip(mean(wall_ns, count)) else { return Self::default() };
        // Rounding the running sums leaves nothing over.
        let kernel_ns = sums.compute_ns.saturating_add(sums.communication_ns);
        let [compute, kernels, busy] =
            [sums.compute_ns, kernel_ns, sums.busy_ns()].map(|ns| mean(ns, count).unwrap_or(0).min(wall_ns));
        Self {
            compute_ns: Some(compute),
            communication_ns: Some(kernels - compute),
            copy_ns: Some(busy - kernels),
            idle_ns: Some(wall_ns - busy),
        }
    }

    /// With the words that a summary has for them.
    pub fn named(self) -> [(&'static str, Option<u64>); 4] {
        let Self { compute_ns, communication_ns, copy_ns, idle_ns } = self;
        [("compute", compute_ns), ("communication", communication_ns), ("copies", copy_ns), ("idle", idle_ns)]
    }
}

impl LoopRow {
    pub fn new(index: usize, run: &Run, steps: &Steps, names: &mut KernelNames) -> Self {
        let (wall, is_marked) = (&steps.wall, steps.source == StepSource::Range);
        Self {
            source: steps.source,
            name: steps.name.clone().filter(|_| is_marked),
            anchor: steps.name.as_ref().filter(|_| !is_marked).map(|symbol| names.of(symbol).short.clone()),
            count: steps.count,
            warmup: steps.warmup,
            timed: wall.count,
            min_ns: wall.min_ns.unwrap_or(0),
            p50_ns: steps.percentile_ns(50).unwrap_or(0),
            p99_ns: steps.percentile_ns(99).unwrap_or(0),
            max_ns: wall.max_ns.unwrap_or(0),
            mean_ns: wall.mean_ns().unwrap_or(0),
            mean: PartsRow::of(steps.parts, wall.total_ns, wall.count),
            estimated: steps.estimated,
            mean_commands: mean(steps.commands, wall.count).unwrap_or(0),
            before_ns: run.start.time.ns_until(steps.steady.start),
            between_ns: if is_marked { steps.steady.duration_ns().saturating_sub(wall.total_ns) } else { 0 },
            run: index,
            rank: run.start.rank.map(|rank| rank.rank),
            pid: steps.pid,
        }
    }
}

/// Those that the table of kernels has.
pub(super) fn kernel_names(summary: &Summary) -> KernelNames {
    let mut names = KernelNames::default();
    summary.runs.iter().flat_map(|run| &run.totals.symbols).for_each(|symbol| _ = names.of(&symbol.name));
    names
}

impl StepsView {
    pub(super) fn of(summary: &Summary, options: &Options) -> Option<Self> {
        let runs = summary.runs.iter().enumerate();
        let all = runs.flat_map(|(index, run)| run.totals.steps.iter().map(move |steps| (index, run, steps)));
        let (index, run, steps) = all.clone().min_by_key(|(_, _, steps)| steps.rank())?;
        let mut names = kernel_names(summary);
        let mut shortened = |cause: &Cause| match (cause.kind, &cause.name) {
            (CauseKind::Kernel | CauseKind::Idle, Some(symbol)) => {
                Cause { name: Some(names.of(symbol).short.clone()), ..cause.clone() }
            }
            _ => cause.clone(),
        };
        let since_start = |time: Time| run.start.time.ns_until(time);
        let known = |parts: Parts| steps.parts.and(Some(parts));
        let slowest = steps.slowest.iter().map(|slow| SlowRow {
            index: slow.step.index,
            start_ns: since_start(slow.step.span.start),
            wall_ns: slow.step.span.duration_ns(),
            parts: PartsRow::of(known(slow.step.parts), slow.step.span.duration_ns(), 1),
            causes: slow.causes.iter().map(&mut shortened).collect(),
        });
        let slowest = slowest.collect();
        let history =
            steps.history.iter().filter(|_| options.only == Some(Breakdown::Step)).map(|bin| HistoryRow {
                index: bin.index,
                count: bin.count,
                start_ns: since_start(bin.start),
                wall_ns: mean(bin.wall_ns, bin.count).unwrap_or(0),
                min_ns: bin.min_ns,
                max_ns: bin.max_ns,
                parts: PartsRow::of(known(bin.parts), bin.wall_ns, bin.count),
            });
        Some(Self {
            main: LoopRow::new(index, run, steps, &mut names),
            slowest,
            processes: all.map(|(index, run, steps)| LoopRow::new(index, run, steps, &mut names)).collect(),
            history: history.take(options.limit.unwrap_or(usize::MAX)).collect(),
        })
    }
}
