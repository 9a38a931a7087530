//! Compares two runs. Their rows are those that `report` shows, so both commands agree on names and figures.

use std::collections::BTreeMap;

use regex::Regex;

use crate::analysis::diff::{Diff, Gate, Input, Joined, Line, Times};
use crate::model::summary::{Run, Summary};
use crate::model::totals::{StepSource, add, sum};
use crate::model::units::plural;
use crate::present::view::{LineRow, Options, View};

/// Each side is a file's name and its run. Only names that match `filter` are compared.
pub fn compare(sides: [(&str, Run); 2], filter: Option<Regex>, gate: Gate, fail_above: Option<f64>) -> Diff {
    let times = Times::of([&sides[0].1, &sides[1].1]);
    let sides = sides.map(|(file, run)| (file, Summary::of(vec![run])));
    let mut joined = Joined { is_filtered: filter.is_some(), ..Joined::default() };
    let options = Options { filter, by_shape: true, ..Options::default() };
    let inputs = [false, true].map(|is_after| {
        let (file, summary) = &sides[usize::from(is_after)];
        let view = View::new(summary, &options);
        for row in &view.kernels {
            let kind = if row.batch { "batch" } else { "kernel" };
            let side = joined.kernels.row(kind, &row.name, &row.full_name).side(is_after);
            side.add(&row.stats, row.estimated.then_some(row.error_ns));
        }
        for (kind, row) in view.transfers.rows().filter(|(_, row)| options.keeps(&row.label)) {
            let both = joined.transfers.row(kind, &row.label, &row.label);
            both.direction = row.direction;
            let side = both.side(is_after);
            side.add(&row.stats, row.estimated.then_some(row.error_ns));
            if row.sizeless < row.stats.count {
                add(side.bytes.get_or_insert(0), row.bytes);
            }
        }
        for row in &view.calls {
            joined.calls.row("call", &row.name, &row.name).side(is_after).add(&row.stats, None);
        }
        joined.lines[usize::from(is_after)] = lines(&summary.runs[0], &view);
        joined.commands[usize::from(is_after)] = sum(view.devices.iter().map(|device| device.count));
        joined.warnings.extend(view.warnings.iter().map(|warning| format!("{file}: {warning}")));
        if view.runs.iter().any(|run| run.signal.is_some() || run.exit_code.is_some_and(|code| code != 0)) {
            joined.warnings.push(format!("{file}: The program failed, and may have left work undone."));
        }
        if view.runs.iter().any(|run| run.cut_off) {
            joined.cut_off = Some(format!("{file} is cut off"));
        }
        input(file, &view)
    });
    let [before, after] = sides.each_ref().map(|(_, summary)| summary.runs[0].totals.steps.first());
    if let Some((before, after)) = before.zip(after).filter(|_| gate == Gate::Step)
        && (before.source != after.source
            || before.count.abs_diff(after.count) > before.count.min(after.count) / 2)
    {
        let [before, after] = [before, after].map(|steps| {
            let how = if steps.source == StepSource::Range { "marked step" } else { "detected step" };
            plural(steps.count, how)
        });
        joined.warnings.push(format!("The steps may not be alike: {before} before, {after} after."));
    }
    Diff::new(joined, times, inputs, gate, fail_above)
}

fn lines(run: &Run, view: &View) -> Vec<Line> {
    let hashes: BTreeMap<_, _> =
        run.totals.lines.rows.iter().map(|row| (&row.source.file, &row.hash)).collect();
    let line = |row: &LineRow| Line {
        source: row.source.clone(),
        hash: hashes.get(&row.source.file).and_then(|&hash| hash.clone()),
        ns: row.device_ns.saturating_add(row.idle_ns.unwrap_or(0)),
        count: sum([row.launches, row.copies, row.syncs, row.builds]),
        estimated: row.estimated,
    };
    view.lines.rows.iter().map(line).collect()
}

fn input(file: &str, view: &View) -> Input {
    let used = view.devices.iter().filter(|device| device.count > 0);
    let mut devices: Vec<_> = used.map(|device| device.name.clone()).collect();
    devices.sort();
    Input {
        file: file.to_owned(),
        command: view.runs.first().map_or(String::new(), |run| run.command.clone()),
        wall_ns: view.runs.iter().map(|run| run.wall_ns).max().unwrap_or(0),
        devices,
        steps: view.steps.as_ref().map(|steps| steps.main.count),
    }
}
