//! The table of ranges. It has columns of device time only if some range holds a timed command.

use super::{ESSENTIAL, Omitted, Table, TableBuilder, bar, count, duration, estimate, percent};
use crate::present::view::{RangeRow, View};

pub fn table(view: &View) -> Table {
    let is_timed = |row: &RangeRow| row.commands > row.untimed_commands;
    let time = |row: &RangeRow, ns: Option<u64>| ns.filter(|_| is_timed(row)).map(duration);
    let some = |number: u64| (number > 0).then(|| count(number));
    let mut builder = TableBuilder::new("Ranges", &view.ranges, |row: &RangeRow| row.name.clone());
    let several_domains = view.ranges.iter().any(|row| row.domain != view.ranges[0].domain);
    let mut names = std::collections::BTreeSet::new();
    let names_differ = view.ranges.iter().all(|row| names.insert(&row.name));
    builder.column("Domain", if names_differ { 5 } else { 11 }, true, |row| {
        several_domains.then(|| row.domain.clone())
    });
    let any_timed = view.ranges.iter().any(is_timed);
    builder.column("", 4, true, |row| any_timed.then(|| bar(row.stats.total_ns, view.work_ns)));
    builder.number("Share", 8, |row| is_timed(row).then(|| percent(row.stats.total_ns, view.work_ns)));
    builder
        .number("Device", ESSENTIAL, |row| is_timed(row).then(|| estimate(row.stats.total_ns, row.error_ns)));
    builder.number("Self", ESSENTIAL, |row| is_timed(row).then(|| estimate(row.self_ns, row.self_error_ns)));
    builder.number("Count", ESSENTIAL, |row| Some(count(row.stats.count)));
    builder.number("Open", ESSENTIAL, |row| some(row.unfinished));
    builder.number("Mean", 9, |row| time(row, row.stats.mean_ns));
    builder.number("Max", 3, |row| time(row, row.stats.max_ns));
    builder.number("Commands", 6, |row| some(row.commands));
    builder.number("Untimed", ESSENTIAL, |row| some(row.untimed_commands));
    builder.number("Host", 10, |row| Some(duration(row.host_ns)));
    builder.alert(|row| row.unfinished > 0);
    // Ranges nest, so the times of several do not add up.
    builder.omitted(Omitted { total_ns: 0, ..view.omitted_ranges }, "opened");
    if view.by_range && view.outside_ranges_ns > 0 && !view.ranges.is_empty() {
        let outside = duration(view.outside_ranges_ns);
        let about = if view.outside_ranges_estimated { "about " } else { "" };
        builder.table.notes.push(format!("and {about}{outside} of device time outside any range"));
    }
    builder.table
}
