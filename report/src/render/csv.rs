//! Kernels, transfers and host calls as one CSV table, in raw nanoseconds and bytes.
//!
//! Columns are only ever added, at the end. A spreadsheet takes no cell for a formula.

use super::sheets::shape_label;
use super::text::printable;
use crate::summary::Summary;
use crate::view::{Figures, Options, RangeRow, View};

const HEADER: &str = "kind,name,device,rank,shape,count,timed,total_ns,mean_ns,min_ns,p50_ns,p99_ns,max_ns,\
                      queued_mean_ns,bytes,errors,simd_width,local_bytes,spill_bytes,full_name,error_ns,\
                      self_ns\n";
const RANGE_HEADER: &str = "name,domain,count,total_ns,self_ns,host_ns,commands,self_commands,untimed_commands,\
                            unfinished,mean_ns,min_ns,p50_ns,p99_ns,max_ns,error_ns,self_error_ns\n";

#[derive(Default)]
struct Extras<'a> {
    device: Option<usize>,
    shape: String,
    queued: Option<&'a Figures>,
    bytes: Option<u64>,
    errors: Option<u64>,
    resources: [Option<u32>; 3],
    full_name: &'a str,
    self_ns: Option<u64>,
}

pub fn text(cell: &str) -> String {
    let guard = if cell.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let cell = format!("{guard}{}", printable(cell));
    // Some spreadsheets split at semicolons.
    if cell.contains([',', '"', ';']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

pub fn number(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

fn range_line(row: &RangeRow) -> String {
    let Figures { count, total_ns, mean_ns, min_ns, p50_ns, p99_ns, max_ns, .. } = row.figures;
    let mut cells = vec![text(&row.name), text(&row.domain)];
    cells.extend([count, total_ns, row.self_ns, row.host_ns].map(|value| value.to_string()));
    cells.extend(
        [row.commands, row.self_commands, row.untimed_commands, row.unfinished].map(|n| n.to_string()),
    );
    cells.extend([mean_ns, min_ns, p50_ns, p99_ns, max_ns].map(number));
    cells.extend([row.error_ns, row.self_error_ns].map(|ns| ns.to_string()));
    cells.join(",") + "\n"
}

pub fn csv(summary: &Summary, options: &Options) -> String {
    let view = View::new(summary, options);
    if options.by_range {
        return view.ranges.iter().fold(RANGE_HEADER.to_owned(), |table, row| table + &range_line(row));
    }
    if options.by_origin.is_some() {
        return super::csv_origins::table(view.origins.shown());
    }
    let mut table = HEADER.to_owned();
    let mut line = |kind: &str, name: &str, figures: &Figures, extras: Extras| {
        let rank = extras.device.and_then(|device| view.devices[device].rank);
        let mut cells = vec![kind.to_owned(), text(name), number(extras.device), number(rank), extras.shape];
        let &Figures { count, timed, total_ns, mean_ns, min_ns, p50_ns, p99_ns, max_ns, skipped, .. } =
            figures;
        cells.extend(
            [Some(count), Some(timed), Some(total_ns), mean_ns, min_ns, p50_ns, p99_ns, max_ns].map(number),
        );
        cells.extend(
            [extras.queued.and_then(|queued| queued.mean_ns), extras.bytes, extras.errors].map(number),
        );
        cells.extend(extras.resources.map(number));
        cells.extend([text(extras.full_name), skipped.error_ns().to_string(), number(extras.self_ns)]);
        table += &(cells.join(",") + "\n");
    };
    for row in &view.kernels {
        let extras = Extras {
            device: Some(row.device),
            shape: row.shape.map_or(String::new(), |shape| shape_label(shape).replace('×', "x")),
            queued: row.queued.as_ref(),
            resources: [row.simd_width, row.local_bytes, row.spill_bytes],
            full_name: &row.full_name,
            ..Extras::default()
        };
        line(if row.batch { "batch" } else { "kernel" }, &row.name, &row.figures, extras);
    }
    for (kind, row) in view.transfers.rows() {
        let (device, bytes) = (Some(row.device), (row.sizeless < row.figures.count).then_some(row.bytes));
        let extras = Extras { device, bytes, queued: row.queued.as_ref(), ..Extras::default() };
        line(kind, row.direction.map_or(kind, |way| crate::titles::spellings(way).1), &row.figures, extras);
    }
    for row in &view.calls {
        line("call", &row.name, &row.figures, Extras { errors: Some(row.errors), ..Extras::default() });
    }
    for row in &view.runtime_calls {
        let extras =
            Extras { errors: Some(row.call.errors), self_ns: Some(row.self_ns), ..Extras::default() };
        line("runtime_call", &row.call.name, &row.call.figures, extras);
    }
    table
}
