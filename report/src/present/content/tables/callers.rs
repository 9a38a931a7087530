//! The table of libraries or of call sites, and that of a runtime's calls.

use super::{ESSENTIAL, Omitted, Table, TableBuilder, bar, bytes, count, duration, estimate, percent};
use crate::model::event::Frame;
use crate::present::view::{CallerKind, CallerRow, RuntimeCallRow, View};

pub fn sheet(view: &View) -> Table {
    let (callers, whole_ns) = (&view.callers, view.callers.total_ns);
    let title = if callers.asked == Some(CallerKind::Site) { "Call sites" } else { "Libraries" };
    let is_timed = |row: &CallerRow| row.figures.timed > 0 || row.estimated;
    let some = |number: u64| (number > 0).then(|| count(number));
    // A long name is clipped, so what tells a site from its neighbours has a column of its own.
    let name = |row: &CallerRow| match row.frame() {
        Some(frame) => frame.function.as_deref().unwrap_or(frame.library_name()).to_owned(),
        None => row.name.clone(),
    };
    let mut table = TableBuilder::new(title, callers.shown(), name);
    table.column("At", ESSENTIAL, true, |row| row.frame().map(Frame::place));
    table.column("Library", 12, true, |row| {
        row.frame().filter(|frame| frame.function.is_some()).map(|frame| frame.library_name().to_owned())
    });
    table.column("", 2, true, |row| (whole_ns > 0).then(|| bar(row.figures.total_ns, whole_ns)));
    table.number("Share", 7, |row| is_timed(row).then(|| percent(row.figures.total_ns, whole_ns)));
    table.number("Device", ESSENTIAL, |row| {
        is_timed(row).then(|| estimate(row.figures.total_ns, row.error_ns))
    });
    table.number("Launches", 11, |row| some(row.launches));
    table.number("Copies", 9, |row| some(row.copies));
    table.number("Copied", 3, |row| (row.copied_bytes > 0).then(|| bytes(row.copied_bytes)));
    table.number("Untimed", ESSENTIAL, |row| some(row.figures.untimed()));
    table.number("Syncs", 6, |row| some(row.calls.syncs));
    table.number("Waited", 8, |row| (row.calls.syncs > 0).then(|| duration(row.calls.waited_ns)));
    table.number("Allocated", 5, |row| (row.calls.allocations > 0).then(|| bytes(row.calls.allocated_bytes)));
    table.number("Host", 10, |row| (row.calls.calls > 0).then(|| duration(row.calls.host_ns)));
    table.column("Top kernel", 1, true, |row| row.top_kernel.clone().filter(|_| callers.asked.is_some()));
    if callers.omitted.rows > 0 {
        let Omitted { rows, total_ns, skipped, .. } = callers.omitted;
        let time = estimate(total_ns, skipped.error_ns());
        table.sheet.notes.push(format!("and {} more, with {time} of device time", count(rows as u64)));
    }
    table.sheet
}

pub fn runtime_calls(view: &View) -> Table {
    let mut table =
        TableBuilder::new("Runtime calls", &view.runtime_calls, |row: &RuntimeCallRow| row.call.name.clone());
    table.number("Failed", ESSENTIAL, |row| (row.call.errors > 0).then(|| count(row.call.errors)));
    table.number("Self", ESSENTIAL, |row| Some(duration(row.self_ns)));
    table.figures(|row| &row.call.figures, true);
    table.omitted(view.omitted_runtime_calls, "called");
    table.sheet
}
