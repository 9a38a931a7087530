//! The CSV of `--by step`, `--by collective` and `--by size`.

use super::csv::{distribution, table, text};
use super::view::{Breakdown, CollectiveRow, DeviceCommunicationRow, HistoryRow, SizeRow, View};

const STEP_HEADER: &str =
    "index,count,start_ns,wall_ns,min_ns,max_ns,compute_ns,communication_ns,copy_ns,idle_ns";
const COLLECTIVE_HEADER: &str = "name,device,rank,count,timed,total_ns,overlapped_ns,exposed_ns,mean_ns,max_ns,\
                                 bytes,bytes_per_second,bus_bytes_per_second";
const SIZE_HEADER: &str = "direction,device,min_bytes,max_bytes,count,timed,total_ns,mean_ns,min_ns,p50_ns,p99_ns,\
                           max_ns,bytes,bytes_per_second,error_ns";

pub(super) fn summary(view: &View, only: Breakdown) -> String {
    let step = |row: &HistoryRow| {
        (
            [row.index, row.count, row.start_ns, row.wall_ns, row.min_ns, row.max_ns],
            row.parts.named().map(|part| part.1),
        )
    };
    let collective = |at: &DeviceCommunicationRow, row: &CollectiveRow| {
        (
            (text(&row.name), at.device, at.rank),
            [row.count, row.timed, row.total_ns, row.overlapped_ns, row.exposed_ns],
            [row.mean_ns, row.max_ns, row.bytes, row.bytes_per_second, row.bus_bytes_per_second],
        )
    };
    let size = |row: &SizeRow| {
        (
            (row.direction.key(), row.device),
            [row.min_bytes, row.max_bytes, row.stats.count, row.stats.timed, row.stats.total_ns],
            distribution(&row.stats),
            (row.bytes, row.bytes_per_second, row.error_ns),
        )
    };
    match only {
        Breakdown::Step => table(STEP_HEADER, view.steps.iter().flat_map(|steps| &steps.history).map(step)),
        Breakdown::Collective => {
            let devices = view.communication.iter().flat_map(|all| &all.devices);
            let rows = devices.flat_map(|at| at.own.collectives.iter().map(move |row| collective(at, row)));
            table(COLLECTIVE_HEADER, rows)
        }
        Breakdown::Size => table(SIZE_HEADER, view.copy_sizes.iter().map(size)),
    }
}
