//! Why a trace of any format cannot be read. Each message is printed after the file's name.

use std::io;

use crate::formats::expansion::MAX_EXPANSION;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is empty; record a trace with `xpuprof run -- PROGRAM`")]
    Empty,
    #[error("is {what}, which xpuprof does not read; {advice}")]
    Unsupported { what: &'static str, advice: &'static str },
    #[error("is not a trace: {0}; give a file that `xpuprof run` wrote")]
    NotATrace(&'static str),
    #[error(
        "is not a trace of xpuprof, torch.profiler, unitrace or cliloader; if another tool wrote it, open it at \
         https://ui.perfetto.dev"
    )]
    UnknownTool,
    #[error("is a {tool} trace with no device work, call or operator in it. {advice}")]
    NothingRecorded { tool: &'static str, advice: &'static str },
    #[error("cannot be sorted in a temporary file: {0}; set TMPDIR to a folder with room")]
    Scratch(io::Error),
    #[error("has trace format {found}, and this xpuprof reads formats up to {known}; upgrade xpuprof")]
    Newer { found: u64, known: u64 },
    #[error("ends at byte {0}, before its first event; record it again")]
    NoEvents(u64),
    #[error("is damaged at byte {offset}: {what}; copy it or record it again")]
    Damaged { offset: u64, what: String },
    #[error("is not a trace: the value at byte {offset} is longer than {} MiB", limit >> 20)]
    TooLong { offset: u64, limit: usize },
    #[error("expands over {MAX_EXPANSION} times, which no trace does; if you trust it, gunzip it first")]
    Bomb,
    #[error(transparent)]
    Container(#[from] crate::formats::container::Error),
    #[error("has an event that this xpuprof does not know, in the block at byte {0}; upgrade xpuprof")]
    UnknownEvent(u64),
}
