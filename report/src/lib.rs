//! Events, and everything that is made from them: trace files, summaries, findings and diffs.
//!
//! ```text
//! live run ── Recorder ──┬── a writer for each format ── file ── read_trace ──┐
//!                        └── Aggregator <─────────────────────────────────────┘
//!                               └── Summary ── View ── terminal, JSON, CSV, Markdown
//! ```
//!
//! The layers are [`model`], [`formats`], [`analysis`], [`present`] and [`pipeline`], and each imports only from
//! those before it. The crate does not know how events are captured.
#![forbid(unsafe_code)]

pub mod analysis;
pub mod formats;
pub mod model;
pub mod pipeline;
pub mod present;
