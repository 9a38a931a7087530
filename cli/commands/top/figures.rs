//! What a run has told of itself, and the sums among that.
//!
//! A run gives only the totals of all its time. Those of its last seconds are the difference of two such answers, so
//! they cost the run nothing.

use std::collections::BTreeMap;

use xpuprof_report::model::names::KernelNames;
use xpuprof_report::model::stacks::Source;
use xpuprof_report::model::summary::{Coverage, Run, Summary};
use xpuprof_report::present::view::{LoopRow, Options, View};

use crate::live::protocol::Status;

/// One answer of a run.
pub struct Frame {
    /// Its totals have gone into the view.
    pub status: Status,
    pub view: View,
    /// The loop that the program is in now.
    pub steps: Option<LoopRow>,
    pub sums: Sums,
}

#[derive(Clone, Default)]
pub struct Sums {
    pub wall_ns: u64,
    /// What shares are of.
    pub captured_ns: u64,
    pub waited_ns: u64,
    pub steps: u64,
    /// By device id.
    pub busy_ns: Vec<u64>,
    /// Kernels and transfers by name, over all devices.
    pub commands: BTreeMap<String, CommandSums>,
    pub lines: BTreeMap<Source, LineSums>,
}

#[derive(Clone, Copy, Default)]
pub struct CommandSums {
    pub ns: u64,
    pub count: u64,
    /// How many of them `ns` is of.
    pub covered: u64,
    /// No difference tells it, so only the whole run has it.
    pub max_ns: Option<u64>,
    pub is_estimated: bool,
}

#[derive(Clone, Default)]
pub struct LineSums {
    pub text: Option<String>,
    pub device_ns: u64,
    pub waited_ns: u64,
    pub idle_ns: u64,
    pub launches: u64,
    pub is_estimated: bool,
    pub idle_is_lower_bound: bool,
}

/// Takes the totals out of `status`.
pub fn summary_of(status: &mut Status) -> Summary {
    let (start, end, totals) = (status.start.clone(), status.end.clone(), std::mem::take(&mut status.totals));
    Summary::of(vec![Run { start, end, totals, coverage: Coverage::Whole }])
}

impl Frame {
    pub fn of(mut status: Status) -> Self {
        let summary = summary_of(&mut status);
        let view = View::new(&summary, &Options::default());
        // Once no loop is stepping, the longest is shown.
        let steps = status.stepping.as_ref().or(summary.runs[0].totals.steps.first());
        let steps = steps.map(|steps| LoopRow::new(0, &summary.runs[0], steps, &mut KernelNames::default()));
        let sums = Sums::of(&view, steps.as_ref());
        Self { status, view, steps, sums }
    }
}

impl Sums {
    fn of(view: &View, steps: Option<&LoopRow>) -> Self {
        let mut commands = BTreeMap::<String, CommandSums>::new();
        let kernels = view.kernels.iter().map(|row| (&row.name, &row.stats));
        for (name, stats) in kernels.chain(view.transfers.rows().map(|(_, row)| (&row.label, &row.stats))) {
            let sums = commands.entry(name.clone()).or_default();
            sums.ns = sums.ns.saturating_add(stats.total_ns);
            sums.count = sums.count.saturating_add(stats.count);
            sums.covered = sums.covered.saturating_add(stats.timed).saturating_add(stats.skipped.launches);
            sums.max_ns = sums.max_ns.max(stats.max_ns);
            sums.is_estimated |= stats.skipped.launches > 0;
        }
        let lines = view.lines.rows.iter().map(|row| {
            let sums = LineSums {
                text: row.text.clone(),
                device_ns: row.device_ns,
                waited_ns: row.waited_ns,
                idle_ns: row.idle_ns.unwrap_or(0),
                launches: row.launches,
                is_estimated: row.estimated,
                idle_is_lower_bound: row.idle_is_lower_bound,
            };
            (row.source.clone(), sums)
        });
        Self {
            wall_ns: view.runs[0].wall_ns,
            captured_ns: view.runs[0].captured_ns,
            waited_ns: view.runs[0].waited_ns,
            steps: steps.map_or(0, |steps| steps.count),
            busy_ns: view.devices.iter().map(|device| device.busy_ns).collect(),
            commands,
            lines: lines.collect(),
        }
    }

    /// What has been added since `then`, without the rows that got nothing.
    pub fn since(&self, then: &Self) -> Self {
        let mut new = self.clone();
        let subtract = |pairs: &mut [(&mut u64, u64)]| {
            pairs.iter_mut().for_each(|(now, then)| **now = now.saturating_sub(*then));
            pairs.iter().any(|(rest, _)| **rest > 0)
        };
        subtract(&mut [
            (&mut new.wall_ns, then.wall_ns),
            (&mut new.waited_ns, then.waited_ns),
            (&mut new.captured_ns, then.captured_ns),
            // With fewer steps than before, another loop has taken over.
            (&mut new.steps, if self.steps < then.steps { 0 } else { then.steps }),
        ]);
        subtract(&mut Vec::from_iter(new.busy_ns.iter_mut().zip(then.busy_ns.iter().copied())));
        new.commands.retain(|name, now| {
            let then = then.commands.get(name).copied().unwrap_or_default();
            now.max_ns = None;
            subtract(&mut [
                (&mut now.ns, then.ns),
                (&mut now.count, then.count),
                (&mut now.covered, then.covered),
            ])
        });
        new.lines.retain(|source, now| {
            let Some(then) = then.lines.get(source) else { return true };
            subtract(&mut [
                (&mut now.device_ns, then.device_ns),
                (&mut now.waited_ns, then.waited_ns),
                (&mut now.idle_ns, then.idle_ns),
                (&mut now.launches, then.launches),
            ])
        });
        new
    }
}
