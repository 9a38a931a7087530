//! Libraries or call sites as a CSV table. Both have the same columns, which are only ever added to, at the end.

use super::csv::{number, text};
use crate::summary::SiteCalls;
use crate::view::OriginRow;

const HEADER: &str = "name,library,function,file,line,offset,count,timed,total_ns,error_ns,launches,kernel_ns,\
                      copies,copy_ns,copied_bytes,calls,host_ns,syncs,waited_ns,allocations,allocated_bytes,\
                      top_kernel\n";

pub fn table(rows: &[OriginRow]) -> String {
    rows.iter().fold(HEADER.to_owned(), |table, row| table + &line(row))
}

fn line(row: &OriginRow) -> String {
    let (frame, figures) = (row.frame(), &row.figures);
    let known = |cell: Option<&String>| cell.map_or(String::new(), |cell| text(cell));
    let SiteCalls { calls, host_ns, syncs, waited_ns, allocations, allocated_bytes } = row.calls;
    let mut cells = vec![
        text(&row.name),
        text(row.library()),
        known(frame.and_then(|frame| frame.function.as_ref())),
        known(frame.and_then(|frame| frame.file.as_ref())),
        number(frame.and_then(|frame| frame.line)),
        number(frame.map(|frame| frame.offset)),
    ];
    let device = [figures.count, figures.timed, figures.total_ns, row.error_ns, row.launches, row.kernel_ns];
    let rest = [row.copies, row.copy_ns, row.copied_bytes, calls, host_ns, syncs, waited_ns];
    cells.extend(device.iter().chain(&rest).chain(&[allocations, allocated_bytes]).map(u64::to_string));
    cells.push(known(row.top_kernel.as_ref()));
    cells.join(",") + "\n"
}
