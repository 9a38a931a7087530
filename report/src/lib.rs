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
mod demangle;
pub mod event;
mod names;
mod order;
mod recorder;
pub mod render;
pub mod summary;
pub mod view;

pub use chrome::{ReadError, is_xpuprof_trace, read_run};
pub use names::Names;
pub use recorder::{Recorded, Recorder};
pub use summary::Summary;
