//! The table of libraries or of call sites, and that of a runtime's calls.

use super::{ESSENTIAL, Omitted, Table, TableBuilder, bar, bytes, count, duration, estimate, percent};
use crate::model::event::Frame;
use crate::present::view::{CallerKind, CallerRow, RuntimeCallRow, View};

pub fn table(view: &View) -> Table {
    let (callers, whole_ns) = (&view.callers, view.callers.total_ns);
    let title = if callers.asked == Some(CallerKind::Site) { "Call sites" } else { "Libraries" };
    let is_timed = |row: &CallerRow| row.stats.timed > 0 || row.estimated;
    let some = |number: u64| (number > 0).then(|| count(number));
    // A long name is clipped, so what tells a site from its neighbours has a column of its own.
    let name = |row: &CallerRow| match row.frame() {
        Some(frame) => frame.function.as_deref().unwrap_or(frame.library_name()).to_owned(),
        None => row.name.clone(),
    };
    let mut builder = TableBuilder::new(title, callers.shown(), name);
    builder.column("At", ESSENTIAL, true, |row| row.frame().map(Frame::place));
    builder.column("Library", 12, true, |row| {
        row.frame().filter(|frame| frame.function.is_some()).map(|frame| frame.library_name().to_owned())
    });
    builder.column("", 2, true, |row| (whole_ns > 0).then(|| bar(row.stats.total_ns, whole_ns)));
    builder.number("Share", 7, |row| is_timed(row).then(|| percent(row.stats.total_ns, whole_ns)));
    builder
        .number("Device", ESSENTIAL, |row| is_timed(row).then(|| estimate(row.stats.total_ns, row.error_ns)));
    builder.number("Launches", 11, |row| some(row.launches));
    builder.number("Copies", 9, |row| some(row.copies));
    builder.number("Copied", 3, |row| (row.copied_bytes > 0).then(|| bytes(row.copied_bytes)));
    builder.number("Untimed", ESSENTIAL, |row| some(row.stats.untimed()));
    builder.number("Syncs", 6, |row| some(row.calls.syncs));
    builder.number("Waited", 8, |row| (row.calls.syncs > 0).then(|| duration(row.calls.waited_ns)));
    builder
        .number("Allocated", 5, |row| (row.calls.allocations > 0).then(|| bytes(row.calls.allocated_bytes)));
    builder.number("Host", 10, |row| (row.calls.calls > 0).then(|| duration(row.calls.host_ns)));
    builder.column("Top kernel", 1, true, |row| row.top_kernel.clone().filter(|_| callers.asked.is_some()));
    if callers.omitted.rows > 0 {
        let Omitted { rows, total_ns, skipped, .. } = callers.omitted;
        let time = estimate(total_ns, skipped.error_ns());
        builder.table.notes.push(format!("and {} more, with {time} of device time", count(rows as u64)));
    }
    builder.table
}

pub fn runtime_calls(view: &View) -> Table {
    let mut builder =
        TableBuilder::new("Runtime calls", &view.runtime_calls, |row: &RuntimeCallRow| row.call.name.clone());
    builder.number("Failed", ESSENTIAL, |row| (row.call.errors > 0).then(|| count(row.call.errors)));
    builder.number("Self", ESSENTIAL, |row| Some(duration(row.self_ns)));
    builder.stats(|row| &row.call.stats, true);
    builder.omitted(view.omitted_runtime_calls, "called");
    builder.table
}
