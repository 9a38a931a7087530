//! Keeps the totals of ranges within a size. A program that numbers its ranges has a row for each, without end.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{RangeTotals, Ranges};
use crate::chrome::json;
use crate::render::units::{count, plural};
use crate::summary::{Estimate, add};

/// What the rows that are gone add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    pub rows: u64,
    /// How many ranges they were of.
    pub count: u64,
    /// Of the commands of which one was the innermost range: the device time, and what sampling passed over.
    pub own_ns: u64,
    pub own_skipped: Estimate,
}

impl Ranges {
    /// With only the rows that fit into `bytes` of JSON: those that never ended, then those with the most time.
    pub(crate) fn abridged(&self, bytes: u64) -> Self {
        let mut order: Vec<(usize, &RangeTotals)> = self.rows.iter().enumerate().collect();
        order.sort_by_key(|(_, row)| {
            Reverse((
                row.unfinished > 0,
                row.inclusive.total_ns.saturating_add(row.skipped.ns()),
                row.host_ns,
            ))
        });
        let mut size = 0;
        let fitting = order.iter().take_while(|(_, row)| {
            size += json(row).len() as u64 + 1;
            size <= bytes
        });
        let (fitting, mut dropped) = (fitting.count(), self.dropped);
        for (_, row) in order.drain(fitting..) {
            let dropped = dropped.get_or_insert_default();
            add(&mut dropped.rows, 1);
            add(&mut dropped.count, row.count);
            add(&mut dropped.own_ns, row.own.total_ns);
            dropped.own_skipped = dropped.own_skipped + row.own_skipped;
        }
        order.sort_unstable_by_key(|&(index, _)| index);
        Self { rows: order.into_iter().map(|(_, row)| row.clone()).collect(), gap: self.gap.clone(), dropped }
    }

    /// The sentences on what these totals lack.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        self.gap.clone().into_iter().chain(self.dropped.map(|dropped| {
            format!(
                "To keep to --max-size, the trace has totals for {} of ranges, those with the most time, and \
                 none for {} more. A run to a .xpuprof file keeps all.",
                plural(self.rows.len() as u64, "name"),
                count(dropped.rows)
            )
        }))
    }
}
