//! Compares two runs. Their rows are those that `report` shows, so both commands agree on names and figures.

use regex::Regex;

use crate::analysis::diff::{Diff, Input, Joined};
use crate::model::summary::Summary;
use crate::model::totals::add;
use crate::present::view::{Options, View};

/// Each side is a file's name and its summary. Only names that match `filter` are compared.
pub fn compare(sides: [(&str, &Summary); 2], filter: Option<Regex>, fail_above: Option<f64>) -> Diff {
    let mut joined = Joined { is_filtered: filter.is_some(), ..Joined::default() };
    let options = Options { filter, by_shape: true, ..Options::default() };
    let inputs = [false, true].map(|is_after| {
        let (file, summary) = sides[usize::from(is_after)];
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
            side.add(&row.stats, None);
            if row.sizeless < row.stats.count {
                add(side.bytes.get_or_insert(0), row.bytes);
            }
        }
        for row in &view.calls {
            joined.calls.row("call", &row.name, &row.name).side(is_after).add(&row.stats, None);
        }
        joined.warnings.extend(view.warnings.iter().map(|warning| format!("{file}: {warning}")));
        if view.runs.iter().any(|run| run.signal.is_some() || run.exit_code.is_some_and(|code| code != 0)) {
            joined.warnings.push(format!("{file}: The program failed, and may have left work undone."));
        }
        if view.runs.iter().any(|run| run.cut_off) {
            joined.cut_off = Some(format!("{file} is cut off"));
        }
        input(file, &view)
    });
    Diff::new(joined, inputs, fail_above)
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
    }
}
