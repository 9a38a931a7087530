//! What the commands call: record a live run, read a trace, compare two, or export and merge several.

mod abridge;
mod compare;
mod documents;
pub mod export;
pub mod flight;
mod interim;
mod read;
mod recorder;

pub use crate::formats::range_matcher::Outstanding;
pub use compare::compare;
pub use interim::Interim;
pub use read::{Focus, FocusError, NoSuchStep, check_step, read_focused, read_run};
pub use recorder::{Destination, Recorder, RunOutput};
