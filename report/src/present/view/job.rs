//! The rows of runs, processes and devices, and how the ranks of a job compare.
//!
//! Device ids count on from one run to the next: nothing says that two ranks used the same device.

use serde::Serialize;

use super::{CommunicationView, HostTimeSplit};
use crate::analysis::stats::Stats;
use crate::model::event::{Engine, EngineKind, Exit};
use crate::model::summary::{Coverage, Run, Summary};
use crate::model::totals::{Busy, DeviceTotals, Durations, Estimate, Operation, WorkTotals, add, sum};

#[derive(Debug, Serialize)]
pub struct RunRow {
    pub rank: Option<u32>,
    pub world_size: Option<u32>,
    pub command: String,
    pub host: String,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    /// The program had not ended: this is from `top`, or of a snapshot.
    pub running: bool,
    pub wall_ns: u64,
    /// What shares of time are of: the whole run, or the window in which it was captured.
    pub captured_ns: u64,
    /// From the run's start to that window's. `None` if there is none.
    pub captured_from_ns: Option<u64>,
    /// Summed over its devices.
    pub busy_ns: u64,
    /// About how long the program spent in the tracer.
    pub tracing_ns: Option<u64>,
    pub waited_ns: u64,
    pub waited_error_ns: u64,
    pub built_ns: u64,
    pub built_error_ns: u64,
    pub layers: Option<HostTimeSplit>,
    /// The file ends early, and the numbers are of the part that it holds.
    pub cut_off: bool,
    /// How far into the run the timeline reached its size cap.
    pub capped_at_ns: Option<u64>,
    /// How far into the run the timeline begins, under `--keep-last`.
    pub kept_from_ns: Option<u64>,
    /// `rank 3`, or failing that `run 3`.
    #[serde(skip)]
    pub label: String,
}

#[derive(Debug, Serialize)]
pub struct ProcessRow {
    pub pid: u32,
    pub rank: Option<u32>,
    pub command: String,
}

#[derive(Debug, Serialize)]
pub struct DeviceRow {
    pub id: usize,
    pub name: String,
    pub busy_ns: u64,
    pub busy_error_ns: u64,
    /// Commands that sampling passed over. Busy time and its parts take in an estimate for them.
    pub not_sampled: u64,
    pub kernel_error_ns: u64,
    pub copy_error_ns: u64,
    pub other_error_ns: u64,
    /// An index into `runs`.
    pub run: usize,
    pub rank: Option<u32>,
    pub api: String,
    pub driver: String,
    pub memory_bytes: Option<u64>,
    pub peak_memory_bytes: Option<u64>,
    pub peak_memory_is_upper_bound: bool,
    pub kernel_ns: u64,
    pub copy_ns: u64,
    /// Fills, maps and migrations.
    pub other_ns: u64,
    pub count: u64,
    pub timed: u64,
    pub queued: Option<Stats>,
    pub tiles: Vec<TileRow>,
    pub engines: Vec<EngineRow>,
    /// The busy percentage of equal parts of the run, or of its window.
    pub activity: Vec<u8>,
}

#[derive(Debug, Serialize)]
pub struct TileRow {
    pub tile: u32,
    pub busy_ns: u64,
    pub busy_error_ns: u64,
}

#[derive(Debug, Serialize)]
pub struct EngineRow {
    pub tile: Option<u32>,
    pub kind: EngineKind,
    pub index: u32,
    pub busy_ns: u64,
    pub busy_error_ns: u64,
}

/// Ranks wait for each other, so their wall times say little. The slowest is the one with the most device
/// work, and only when nothing was timed the one that ran longest.
#[derive(Debug, Serialize)]
pub struct Job {
    /// The key of `runs` that is compared.
    pub measure: &'static str,
    pub slowest_rank: Option<u32>,
    /// An index into `runs`.
    pub slowest_run: usize,
    pub min_ns: u64,
    pub mean_ns: u64,
    pub max_ns: u64,
    /// `max_ns` over `mean_ns`.
    pub imbalance: f64,
    /// The rank that the others wait for in their collectives, or for files with no ranks an index into `runs`.
    pub straggler: Option<u32>,
}

impl Job {
    pub(super) fn of(runs: &[RunRow], communication: Option<&CommunicationView>) -> Option<Self> {
        let timed = runs.iter().any(|run| run.busy_ns > 0);
        let measure = |run: &RunRow| if timed { run.busy_ns } else { run.wall_ns };
        let (slowest_run, slowest) = runs.iter().enumerate().rev().max_by_key(|(_, run)| measure(run))?;
        let (max_ns, mean_ns) = (measure(slowest), sum(runs.iter().map(measure)) / runs.len() as u64);
        (runs.len() > 1).then_some(Self {
            measure: if timed { "busy_ns" } else { "wall_ns" },
            slowest_rank: slowest.rank,
            slowest_run,
            min_ns: runs.iter().map(measure).min()?,
            mean_ns,
            max_ns,
            imbalance: max_ns.max(1) as f64 / mean_ns.max(1) as f64,
            straggler: communication
                .and_then(|all| all.straggler.as_ref())
                .map(|straggler| straggler.rank.unwrap_or(straggler.run as u32)),
        })
    }
}

/// Each device of a run, with its work.
fn work_by_device(run: &Run) -> Vec<(&DeviceTotals, Vec<&WorkTotals>)> {
    let mut devices: Vec<_> = run.totals.devices.iter().map(|device| (device, Vec::new())).collect();
    run.totals.work.iter().for_each(|work| devices[work.device].1.push(work));
    devices
}

/// A device's busy time, with an estimate for the launches that were `skipped`.
fn busy(run: &Run, device: &DeviceTotals, skipped: Estimate) -> Busy {
    let DeviceTotals { busy, may_overlap, beside_ns, .. } = *device;
    let most = skipped.ns().min(run.captured().duration_ns().saturating_sub(busy.ns));
    // Untimed launches that may have run beside others add anything from nothing to all of their time.
    let doubt = if may_overlap { most.min(beside_ns.unwrap_or(most)) / 2 } else { 0 };
    Busy { ns: busy.ns + most - doubt, error_ns: sum([busy.error_ns, skipped.error_ns(), doubt]) }
}

/// `devices` are in order of run.
pub fn runs(summary: &Summary, devices: &[DeviceRow]) -> Vec<RunRow> {
    let rows = summary.runs.iter().enumerate().map(|(index, run)| {
        let rank = run.start.rank.map(|rank| rank.rank);
        let (exit_code, signal) = match run.end.exit {
            Some(Exit::Code(code)) => (Some(code), None),
            Some(Exit::Signal(signal)) => (None, Some(signal)),
            None => (None, None),
        };
        let own = devices[devices.partition_point(|device| device.run < index)..].iter();
        RunRow {
            rank,
            world_size: run.start.rank.and_then(|rank| rank.world_size),
            command: run.start.command.clone(),
            host: run.start.host.clone(),
            exit_code,
            signal,
            running: run.end.running,
            wall_ns: run.wall_ns(),
            captured_ns: run.captured().duration_ns(),
            captured_from_ns: run.totals.window.map(|window| run.start.time.ns_until(window.start)),
            busy_ns: sum(own.take_while(|device| device.run == index).map(|device| device.busy_ns)),
            tracing_ns: run.end.tracing_ns,
            waited_ns: run.totals.waited.ns,
            waited_error_ns: run.totals.waited.error_ns,
            built_ns: run.totals.built.ns,
            built_error_ns: run.totals.built.error_ns,
            layers: HostTimeSplit::of(&run.totals),
            cut_off: run.end.cut_off || matches!(run.coverage, Coverage::CutOff { .. }),
            capped_at_ns: match run.coverage {
                Coverage::Capped(time) => Some(time.max(run.start.time).0.abs_diff(run.start.time.0)),
                _ => None,
            },
            kept_from_ns: match run.coverage {
                Coverage::Latest(time) => Some(run.start.time.ns_until(time)),
                _ => None,
            },
            label: rank.map_or_else(|| format!("run {index}"), |rank| format!("rank {rank}")),
        }
    });
    rows.collect()
}

pub fn processes(summary: &Summary) -> Vec<ProcessRow> {
    let rows = summary.runs.iter().flat_map(|run| {
        run.totals.processes.iter().map(|process| ProcessRow {
            pid: process.pid,
            rank: run.start.rank.map(|rank| rank.rank),
            command: process.command.clone(),
        })
    });
    rows.collect()
}

/// The time of one class of a device's commands.
#[derive(Clone, Copy, Default)]
struct DeviceTime {
    timed_ns: u64,
    skipped: Estimate,
}

impl DeviceTime {
    fn ns(self) -> u64 {
        self.timed_ns.saturating_add(self.skipped.ns())
    }
}

pub fn devices(summary: &Summary) -> Vec<DeviceRow> {
    let mut rows = Vec::new();
    for (run_index, run) in summary.runs.iter().enumerate() {
        for (totals, all_work) in work_by_device(run) {
            let [mut kernels, mut copies, mut others] = [DeviceTime::default(); 3];
            let (mut count, mut timed) = (0, 0);
            let mut queued = Durations::default();
            for work in &all_work {
                let total = match work.operation {
                    Operation::Kernel(_) | Operation::Batch(_) => &mut kernels,
                    Operation::Copy(_) => &mut copies,
                    _ => &mut others,
                };
                for (_, stats) in work.parts() {
                    add(&mut total.timed_ns, stats.timed.total_ns);
                    total.skipped = total.skipped + stats.skipped();
                    add(&mut count, stats.count());
                    add(&mut timed, stats.timed.count);
                    queued.merge(&stats.queued);
                }
            }
            let tile = |&(tile, busy): &(u32, Busy)| TileRow {
                tile,
                busy_ns: busy.ns,
                busy_error_ns: busy.error_ns,
            };
            let engine = |&(tile, Engine { kind, index }, busy): &(_, _, Busy)| EngineRow {
                tile,
                kind,
                index,
                busy_ns: busy.ns,
                busy_error_ns: busy.error_ns,
            };
            let skipped = kernels.skipped + copies.skipped + others.skipped;
            let busy = busy(run, totals, skipped);
            rows.push(DeviceRow {
                id: rows.len(),
                name: totals.device.title().to_owned(),
                busy_ns: busy.ns,
                busy_error_ns: busy.error_ns,
                not_sampled: skipped.launches,
                kernel_error_ns: kernels.skipped.error_ns(),
                copy_error_ns: copies.skipped.error_ns(),
                other_error_ns: others.skipped.error_ns(),
                run: run_index,
                rank: run.start.rank.map(|rank| rank.rank),
                api: totals.device.api.clone(),
                driver: totals.device.driver.clone(),
                memory_bytes: totals.device.memory_bytes,
                peak_memory_bytes: totals.peak_bytes,
                peak_memory_is_upper_bound: totals.peak_is_upper_bound,
                kernel_ns: kernels.ns(),
                copy_ns: copies.ns(),
                other_ns: others.ns(),
                count,
                timed,
                queued: Stats::of(&queued),
                // These three would show only the launches that were sampled.
                tiles: totals.tiles.iter().filter(|_| skipped.launches == 0).map(tile).collect(),
                engines: totals.engines.iter().filter(|_| skipped.launches == 0).map(engine).collect(),
                activity: if skipped.launches == 0 { totals.activity.clone() } else { Vec::new() },
            });
        }
    }
    rows
}
