//! Record and replay: [`record`] saves a program's GPU calls and their results in a [`mod@file`], and [`replay`]
//! gives the program those results again, with no driver.
//!
//! Whatever can be refused is refused before the program starts.

pub mod file;
mod identity;
mod listing;
mod output;
mod play;
mod record;
mod recorded_call;
mod setup;
pub mod summary;
mod walk;

pub use listing::list_calls;
pub use play::run as replay;
pub use record::run as record;
