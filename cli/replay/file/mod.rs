//! The file of a recording, in the container of `.xpuprof` captures. docs/trace-format.md describes it.
//!
//! Data is kept apart from the entries, as one long run of bytes spread over the `DATA` blocks, in which equal pieces
//! stand once. A piece is in the file before any entry that refers to it.

mod archive;
mod read;
mod write;

use std::io::Read;
use std::path::Path;

pub use archive::{Archive, Lines};
pub use read::{Reader, Span};
use serde::{Deserialize, Serialize};
pub use write::Writer;
use xpuprof_replay_wire::entry::Entry;
use xpuprof_report::formats::container::{Content, Kind, MAGIC};
use xpuprof_report::model::event::Exit;

use super::identity::ProcessIdentity;

const RECORDING: Content = Content { tag: *b"RCRD", version: 1 };
const HEAD: Kind = Kind(*b"HEAD");
const LINES: Kind = Kind(*b"LINE");
const DATA: Kind = Kind(*b"DATA");
const TAIL: Kind = Kind(*b"TAIL");

#[derive(Clone, Serialize, Deserialize)]
pub struct Head {
    pub command: String,
    pub host: String,
    /// The start, by `CLOCK_REALTIME` and by `CLOCK_MONOTONIC`.
    pub real_ns: i64,
    pub monotonic_ns: u64,
    /// The names of the entry points that entries give by number.
    pub functions: Vec<String>,
}

/// Each is stored behind the number of its process.
#[derive(Serialize, Deserialize)]
pub enum Line {
    /// Comes before the process's entries.
    Process {
        pid: u32,
        identity: ProcessIdentity,
    },
    Entry(Entry<Stored>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Stored {
    Here(Vec<u8>),
    Shared { offset: u64, length: u32 },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Tail {
    pub monotonic_ns: u64,
    pub exit: Option<Exit>,
}

/// The names of this build's entry points. One with an older signature has a suffix.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    (0..).map_while(|row| Some(xpuprof_api::schema::Schema::of(row)?.1.name))
}

/// Whether a regular file says that it is a recording.
pub fn is_recording(path: &Path) -> bool {
    let mut start = [0; MAGIC.len() + 4];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *[&MAGIC[..], &RECORDING.tag].concat()
}
