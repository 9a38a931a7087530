//! The rows of copies by size.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Options, Sort, numbered_runs};
use crate::analysis::stats::Stats;
use crate::model::event::Direction;
use crate::model::summary::Summary;
use crate::model::totals::{Operation, WorkStats, bytes_per_second};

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
    let mut groups = BTreeMap::<_, WorkStats>::new();
    for (first_device, run) in numbered_runs(summary) {
        for work in &run.totals.work {
            let Operation::Copy(direction) = work.operation else { continue };
            let device = if merge_devices { 0 } else { first_device + work.device };
            for (class, stats) in &work.sizes {
                groups.entry((direction, *class, device)).or_default().merge(stats);
            }
        }
    }
    let row = |((direction, _, device), stats): (_, WorkStats)| {
        let ((min_bytes, max_bytes), skipped) = (stats.extreme_bytes?, stats.skipped());
        Some(SizeRow {
            direction,
            device,
            min_bytes,
            max_bytes,
            stats: Stats::new(stats.count(), &stats.timed).with(skipped),
            estimated: skipped.launches > 0,
            error_ns: skipped.error_ns(),
            bytes: stats.bytes,
            bytes_per_second: bytes_per_second(stats.rated_bytes, stats.rated_ns),
        })
    };
    let mut rows: Vec<_> = groups.into_iter().filter_map(row).collect();
    if options.sort != Sort::Name {
        rows.sort_by(|a, b| options.compare(("", &a.stats), ("", &b.stats)));
    }
    rows
}
