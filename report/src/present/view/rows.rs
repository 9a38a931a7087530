//! The rows of kernels, transfers and host calls.
//!
//! Their order is total, so equal summaries give equal output.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{InFlightRow, Options, Sort, heaviest};
use crate::analysis::stats::Stats;
use crate::model::event::{Direction, Resources, Shape, Untimed};
use crate::model::names::{KernelNames, Name, calls};
use crate::model::summary::Summary;
use crate::model::totals::{CallTotals, Estimate, Operation, WorkStats, add, bytes_per_second};

#[derive(Debug, Serialize)]
pub struct KernelRow {
    pub name: String,
    pub full_name: String,
    pub symbol: String,
    pub device: usize,
    #[serde(flatten)]
    pub stats: Stats,
    pub estimated: bool,
    pub error_ns: u64,
    pub queued: Option<Stats>,
    pub untimed: BTreeMap<Untimed, u64>,
    pub batch: bool,
    pub shape: Option<Shape>,
    pub simd_width: Option<u32>,
    pub local_bytes: Option<u32>,
    pub spill_bytes: Option<u32>,
    pub registers: Option<u32>,
    /// Where ranks share the row: the largest rank's total over the mean of all ranks.
    #[serde(skip)]
    pub imbalance: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct TransferRow {
    #[serde(skip)]
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    pub device: usize,
    #[serde(flatten)]
    pub stats: Stats,
    pub estimated: bool,
    pub error_ns: u64,
    pub bytes: u64,
    /// How many of `count` did not tell their size.
    pub sizeless: u64,
    pub bytes_per_second: Option<u64>,
    pub queued: Option<Stats>,
    pub untimed: BTreeMap<Untimed, u64>,
}

#[derive(Debug, Default, Serialize)]
pub struct Transfers {
    pub copies: Vec<TransferRow>,
    pub fills: Vec<TransferRow>,
    pub maps: Vec<TransferRow>,
    pub unmaps: Vec<TransferRow>,
    pub migrations: Vec<TransferRow>,
}

impl Transfers {
    /// Every row, with its kind.
    pub fn rows(&self) -> impl Iterator<Item = (&'static str, &TransferRow)> {
        let kinds = [
            ("copy", &self.copies),
            ("fill", &self.fills),
            ("map", &self.maps),
            ("unmap", &self.unmaps),
            ("migration", &self.migrations),
        ];
        kinds.into_iter().flat_map(|(kind, rows)| rows.iter().map(move |row| (kind, row)))
    }

    fn add(&mut self, key: &Key, Group { stats, skipped, .. }: Group) {
        let (rows, direction) = match key.operation {
            Operation::Copy(direction) => (&mut self.copies, Some(direction)),
            Operation::Migrate(direction) => (&mut self.migrations, Some(direction)),
            Operation::Map => (&mut self.maps, None),
            Operation::Unmap => (&mut self.unmaps, None),
            _ => (&mut self.fills, None),
        };
        // A map or a migration may move nothing, so its size over its time is no bandwidth.
        let moves_bytes = matches!(key.operation, Operation::Copy(_) | Operation::Fill);
        rows.push(TransferRow {
            label: transfer_label(key.operation),
            direction,
            device: key.device,
            stats: Stats::new(stats.count(), &stats.timed).with(skipped),
            estimated: skipped.launches > 0,
            error_ns: skipped.error_ns(),
            bytes: stats.bytes,
            sizeless: stats.sizeless,
            bytes_per_second: bytes_per_second(stats.rated_bytes, stats.rated_ns).filter(|_| moves_bytes),
            queued: Stats::of(&stats.queued),
            untimed: stats.untimed,
        });
    }
}

#[derive(Debug, Serialize)]
pub struct CallRow {
    pub name: String,
    #[serde(flatten)]
    pub stats: Stats,
    pub errors: u64,
    pub last_error: Option<String>,
}

impl CallRow {
    /// Whether it failed in a way that the user should see.
    pub fn has_faults(&self) -> bool {
        self.errors > 0 && !calls::probes(&self.name, self.last_error.as_deref().unwrap_or_default())
    }
}

#[derive(Default)]
pub struct Work {
    pub kernels: Vec<KernelRow>,
    pub transfers: Transfers,
    pub in_flight: Vec<InFlightRow>,
    /// Every command, whatever the filter keeps.
    pub all: WorkStats,
    pub all_skipped: Estimate,
}

/// What gives work a row of its own. The operation's index is zeroed: it means nothing outside its run.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    operation: Operation,
    symbol: &'a str,
    device: usize,
    shape: Option<Shape>,
}

#[derive(Default)]
struct Group {
    skipped: Estimate,
    stats: WorkStats,
    resources: Vec<Resources>,
    ns_by_run: BTreeMap<usize, u64>,
}

pub(crate) fn transfer_label(operation: Operation) -> String {
    match operation {
        Operation::Copy(direction) => format!("copy {}", direction.label()),
        Operation::Migrate(direction) => format!("migrate {}", direction.label()),
        Operation::Map => "map".to_owned(),
        Operation::Unmap => "unmap".to_owned(),
        _ => "fill".to_owned(),
    }
}

impl Work {
    pub fn gather(summary: &Summary, options: &Options, merge_devices: bool) -> Self {
        let (mut work, mut names) = (Self::default(), KernelNames::default());
        let mut groups = BTreeMap::<Key, Group>::new();
        let mut first_device = 0;
        for (run_index, totals) in summary.runs.iter().map(|run| &run.totals).enumerate() {
            // In this order the short names come out as they did in the trace.
            totals.symbols.iter().for_each(|symbol| _ = names.of(&symbol.name));
            for row in &totals.work {
                let symbol = row.operation.symbol().map(|index| &totals.symbols[index]);
                let operation = match row.operation {
                    Operation::Kernel(_) => Operation::Kernel(0),
                    Operation::Batch(_) => Operation::Batch(0),
                    other => other,
                };
                let (device, mut in_flight) = (first_device + row.device, 0);
                for (shape, stats) in row.parts() {
                    let key = Key {
                        operation,
                        symbol: symbol.map_or("", |symbol| &symbol.name),
                        device: if merge_devices { 0 } else { device },
                        shape: shape.filter(|_| options.by_shape),
                    };
                    let group = groups.entry(key).or_default();
                    group.stats.merge(stats);
                    let skipped = stats.skipped();
                    group.skipped = group.skipped + skipped;
                    group.resources.extend(symbol.and_then(|symbol| heaviest(&symbol.resources)));
                    add(
                        group.ns_by_run.entry(run_index).or_default(),
                        stats.timed.total_ns.saturating_add(skipped.ns()),
                    );
                    add(&mut in_flight, stats.untimed.get(&Untimed::InFlight).copied().unwrap_or(0));
                    work.all.merge(stats);
                    work.all_skipped = work.all_skipped + stats.skipped();
                }
                if in_flight > 0 {
                    let name =
                        symbol.map_or_else(|| transfer_label(operation), |s| names.of(&s.name).short.clone());
                    work.in_flight.push(InFlightRow { name, device, count: in_flight });
                }
            }
            first_device += totals.devices.len();
        }
        for (key, group) in groups {
            if key.operation.symbol().is_none() {
                work.transfers.add(&key, group);
                continue;
            }
            let name = names.of(key.symbol);
            if [&name.short, &name.full, key.symbol].iter().any(|name| options.keeps(name)) {
                let ranks = if merge_devices { summary.runs.len() } else { 1 };
                work.kernels.push(kernel_row(&key, name, group, ranks));
            }
        }
        work.kernels.sort_by(|a, b| options.compare((&a.name, &a.stats), (&b.name, &b.stats)));
        work
    }
}

fn kernel_row(key: &Key, name: &Name, group: Group, ranks: usize) -> KernelRow {
    let Group { skipped, stats: work, resources, ns_by_run } = group;
    let stats = Stats::new(work.count(), &work.timed).with(skipped);
    let resources = heaviest(&resources);
    let largest = ns_by_run.into_values().max().filter(|&ns| ns > 0 && ranks > 1);
    KernelRow {
        name: name.short.clone(),
        full_name: name.full.clone(),
        symbol: key.symbol.to_owned(),
        device: key.device,
        estimated: skipped.launches > 0,
        error_ns: skipped.error_ns(),
        queued: Stats::of(&work.queued),
        batch: matches!(key.operation, Operation::Batch(_)),
        shape: key.shape,
        simd_width: resources.map(|used| used.simd_width),
        local_bytes: resources.map(|used| used.local_bytes),
        spill_bytes: resources.map(|used| used.spill_bytes),
        registers: resources.and_then(|used| used.registers),
        imbalance: largest.map(|ns| ns as f64 * ranks as f64 / stats.total_ns as f64),
        stats,
        untimed: work.untimed,
    }
}

pub fn calls(summary: &Summary, options: &Options) -> Vec<CallRow> {
    let mut merged = BTreeMap::<&str, CallTotals>::new();
    for call in summary.runs.iter().flat_map(|run| &run.totals.calls).filter(|call| options.keeps(&call.name))
    {
        merged.entry(&call.name).or_default().merge(call);
    }
    let row = |(name, call): (&str, CallTotals)| CallRow {
        name: name.to_owned(),
        stats: Stats::new(call.durations.count, &call.durations),
        errors: call.errors,
        last_error: call.last_error,
    };
    let mut rows: Vec<_> = merged.into_iter().map(row).collect();
    rows.sort_by(|a, b| options.compare((&a.name, &a.stats), (&b.name, &b.stats)));
    rows
}

impl Options {
    pub(crate) fn keeps(&self, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.is_match(name))
    }

    /// As [`Self::compare`], for rows that also have a host time. That settles ties of total.
    pub(super) fn compare_with_host(&self, a: (&str, &Stats, u64), b: (&str, &Stats, u64)) -> Ordering {
        let time = |(_, stats, host_ns): (_, &Stats, u64)| (stats.total_ns, host_ns);
        let by_time = if matches!(self.sort, Sort::Total | Sort::Own) {
            time(b).cmp(&time(a))
        } else {
            Ordering::Equal
        };
        by_time.then(self.compare((a.0, a.1), (b.0, b.1)))
    }

    /// For rows that have a time of their own. Any order but that one leaves them tied.
    pub(super) fn compare_own(&self, a_ns: u64, b_ns: u64) -> Ordering {
        if self.sort == Sort::Own { b_ns.cmp(&a_ns) } else { Ordering::Equal }
    }

    /// Largest first. Ties go by total, then count, then name.
    pub(super) fn compare(&self, (a_name, a): (&str, &Stats), (b_name, b): (&str, &Stats)) -> Ordering {
        let chosen = match self.sort {
            Sort::Total | Sort::Own => Ordering::Equal,
            Sort::Count => b.count.cmp(&a.count),
            Sort::Mean => b.mean_ns.cmp(&a.mean_ns),
            Sort::Max => b.max_ns.cmp(&a.max_ns),
            Sort::Name => a_name.cmp(b_name),
        };
        chosen.then((b.total_ns, b.count, a_name).cmp(&(a.total_ns, a.count, b_name)))
    }
}
