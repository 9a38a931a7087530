//! The rows of ranges. Ranks share them, as they share those of host calls.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Figures, Options, Sort};
use crate::ranges::RangeTotals;
use crate::summary::{Summary, add, sum};

#[derive(Debug, Serialize)]
pub struct RangeRow {
    pub name: String,
    pub domain: String,
    /// Of device time, with that of the ranges inside.
    #[serde(flatten)]
    pub figures: Figures,
    pub self_ns: u64,
    pub host_ns: u64,
    pub commands: u64,
    pub self_commands: u64,
    pub untimed_commands: u64,
    pub unfinished: u64,
}

fn all(summary: &Summary) -> impl Iterator<Item = &RangeTotals> {
    summary.runs.iter().flat_map(|run| &run.totals.ranges.rows)
}

/// The device time that some range holds.
pub fn held_ns(summary: &Summary) -> u64 {
    sum(all(summary).map(|range| range.own.total_ns))
}

pub fn unfinished(summary: &Summary) -> Vec<(String, u64)> {
    let mut counts = BTreeMap::new();
    for range in all(summary).filter(|range| range.unfinished > 0) {
        add(counts.entry(range.name.clone()).or_default(), range.unfinished);
    }
    counts.into_iter().collect()
}

pub fn rows(summary: &Summary, options: &Options) -> Vec<RangeRow> {
    let mut merged = BTreeMap::<(&str, &str), RangeTotals>::new();
    for range in all(summary).filter(|range| options.keeps(&range.name) || options.keeps(&range.domain)) {
        merged.entry((&range.name, &range.domain)).or_default().merge(range);
    }
    let row = |((name, domain), range): ((&str, &str), RangeTotals)| RangeRow {
        name: name.to_owned(),
        domain: domain.to_owned(),
        figures: Figures { total_ns: range.inclusive.total_ns, ..Figures::new(range.count, &range.each) },
        self_ns: range.own.total_ns,
        host_ns: range.host_ns,
        commands: range.inclusive.count,
        self_commands: range.own.count,
        untimed_commands: range.inclusive.untimed,
        unfinished: range.unfinished,
    };
    let mut rows: Vec<_> = merged.into_iter().map(row).collect();
    rows.sort_by(|a, b| {
        let by_time = (b.figures.total_ns, b.host_ns).cmp(&(a.figures.total_ns, a.host_ns));
        let chosen = options.compare((&a.name, &a.figures), (&b.name, &b.figures));
        if options.sort == Sort::Total { by_time.then(chosen) } else { chosen }
    });
    rows
}
