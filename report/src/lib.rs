//! Events, and everything that is made from them: summaries and trace files.
//!
//! ```text
//! live run ── Recorder ── order ──┬── chrome::write ── trace file ── chrome::read ──┐
//!                                 └── summary <─────────────────────────────────────┘
//!                                        └── view ── render: table, JSON, CSV, Markdown
//! ```
//!
//! This crate knows nothing of how events are captured, or of any GPU API.
#![forbid(unsafe_code)]

mod chrome;
pub mod closing;
pub mod container;
mod demangle;
pub mod diff;
pub mod event;
mod names;
mod order;
mod read;
mod recorder;
pub mod render;
pub mod summary;
pub mod view;

pub use chrome::{ReadError, is_xpuprof_trace};
pub use names::Names;
pub use read::{Consumer, Trace, read_run, read_trace};
pub use recorder::{Recorded, Recorder};
pub use summary::Summary;
