//! The rows of copies by size.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Options, Sort, numbered_runs};
use crate::analysis::stats::Stats;
use crate::model::event::Direction;
use crate::model::summary::Summary;
use crate::model::totals::{SizeTotals, bytes_per_second};

#[derive(Debug, Serialize)]
pub struct SizeRow {
    pub direction: Direction,
    pub device: usize,
    pub min_bytes: u64,
    pub max_bytes: u64,
    #[serde(flatten)]
    pub stats: Stats,
    pub estimated: bool,
    pub error_ns: u64,
    pub bytes: u64,
    pub bytes_per_second: Option<u64>,
}

/// `--sort name` puts them in order of direction and size.
pub fn rows(summary: &Summary, options: &Options, merge_devices: bool) -> Vec<SizeRow> {
    let mut groups = BTreeMap::new();
    for (first_device, run) in numbered_runs(summary) {
        for row in &run.totals.copy_sizes {
            let device = if merge_devices { 0 } else { first_device + row.device };
            let group = groups.entry((row.direction, SizeTotals::class(row.max_bytes), device));
            group
                .and_modify(|known: &mut SizeTotals| known.merge(row))
                .or_insert(SizeTotals { device, ..row.clone() });
        }
    }
    let row = |row: SizeTotals| {
        let skipped = row.sample.estimate(&row.timed);
        SizeRow {
            direction: row.direction,
            device: row.device,
            min_bytes: row.min_bytes,
            max_bytes: row.max_bytes,
            stats: Stats::new(row.count, &row.timed).with(skipped),
            estimated: skipped.launches > 0,
            error_ns: skipped.error_ns(),
            bytes: row.bytes,
            bytes_per_second: bytes_per_second(row.timed_bytes, row.timed.total_ns),
        }
    };
    let mut rows: Vec<_> = groups.into_values().map(row).collect();
    if options.sort != Sort::Name {
        rows.sort_by(|a, b| options.compare(("", &a.stats), ("", &b.stats)));
    }
    rows
}
