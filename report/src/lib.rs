//! Events, and everything that is made from them: summaries and trace files.
//!
//! ```text
//! live run ── Recorder ── order ──┬── a writer for each format ── file ── read ─────┐
//!                                 └── summary <─────────────────────────────────────┘
//!                                        └── view ── render: table, JSON, CSV, Markdown
//! ```
//!
//! This crate knows nothing of how events are captured. What it knows of the GPU APIs' names is in `foreign`
//! and `call_names`.
#![forbid(unsafe_code)]

mod arrows;
pub mod buffers;
mod call_names;
mod chrome;
pub mod closing;
mod compact;
pub mod container;
mod demangle;
pub mod diff;
pub mod event;
mod expansion;
pub mod export;
pub mod findings;
mod foreign;
mod format;
mod lanes;
mod names;
mod order;
mod outlet;
mod perfetto;
mod ranges;
mod read;
mod read_error;
mod recorder;
pub mod render;
pub mod site;
mod sorter;
pub mod summary;
mod timeline;
mod titles;
mod varint;
pub mod view;

pub use format::{Format, is_xpuprof_trace};
pub use names::Names;
pub use outlet::Written;
pub use read::{Consumer, Trace, read_run, read_trace};
pub use read_error::ReadError;
pub use recorder::{Destination, Recorded, Recorder};
pub use summary::Summary;
