//! `xpuprof record` and `xpuprof replay`: one keeps every answer that the drivers gave a program in a [`file`], and
//! the other gives the program those answers again.
//!
//! Whatever can be refused is refused before the program starts.

pub mod file;
mod lineage;
mod listing;
mod output;
mod play;
mod record;
mod setup;
mod step;
pub mod summary;
mod walk;

pub use listing::list_calls;
pub use play::run as replay;
pub use record::run as record;
