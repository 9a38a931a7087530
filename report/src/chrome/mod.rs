//! Chrome's JSON trace format, in the dialect of torch.profiler. docs/trace-format.md describes it.
//!
//! This file holds the vocabulary that the writer and the reader share.

mod decode;
mod entry;
mod lanes;
mod output;
mod read;
mod stream;
mod write;

use serde::{Deserialize, Serialize};

use crate::event::{Direction, End, Time};
use crate::summary::{CallTotals, Totals};
pub use read::{ReadError, is_xpuprof_trace, read_run};
pub use write::Writer;

/// Goes up when a reader of the old version would misread a new file.
const VERSION: u64 = 1;

/// Above any pid that Linux hands out.
const FIRST_DEVICE_PID: u64 = 5_000_000;
const FIRST_LANE_TID: u64 = 6_000_000;

/// A direction as it goes into a slice's name, and as a value in JSON.
pub fn spellings(direction: Direction) -> (&'static str, &'static str) {
    match direction {
        Direction::HostToDevice => ("HtoD (Host -> Device)", "host_to_device"),
        Direction::DeviceToHost => ("DtoH (Device -> Host)", "device_to_host"),
        Direction::DeviceToDevice => ("DtoD (Device -> Device)", "device_to_device"),
        Direction::HostToHost => ("HtoH (Host -> Host)", "host_to_host"),
        Direction::Unknown => ("Unknown", "unknown"),
    }
}

/// The `xpuprof` member, which closes a trace: all that slices do not tell.
#[derive(Debug, Serialize, Deserialize)]
pub struct Block {
    version: u64,
    end: End,
    tallies: Vec<CallTotals>,
    capped: Option<Capped>,
}

/// Unions and peaks of two parts of a run do not add up, so a capped trace carries the totals of the whole.
#[derive(Debug, Serialize, Deserialize)]
struct Capped {
    time: Time,
    totals: Totals,
}

impl Block {
    pub fn new(end: End, tallies: Vec<CallTotals>, capped: Option<(Time, Totals)>) -> Self {
        Self { version: VERSION, end, tallies, capped: capped.map(|(time, totals)| Capped { time, totals }) }
    }
}

/// The `args` of a metadata event that defines an id.
#[derive(Serialize, Deserialize)]
struct Definition<T> {
    id: u32,
    #[serde(flatten)]
    value: T,
}
