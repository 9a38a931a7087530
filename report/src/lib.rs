//! Events, and everything that is made from them: summaries and trace files.
//!
//! This crate knows nothing of how events are captured, or of any GPU API.
#![forbid(unsafe_code)]

pub mod event;
