//! What a run wasted, and how much time a remedy would save. docs/findings.md gives each rule's conditions.
//!
//! ```text
//! events ── RuleEngine ── a TimedCommand for each command ── each Rule's Claim ── SavingsByRule ── Findings
//! ```
//!
//! A rule is one file in `rules/`, and one line in the list there. Memory follows the number of names, never the
//! length of the run.

mod allocations;
mod by_range;
mod call_history;
mod check_time;
mod command;
mod copies;
mod engine;
mod latency;
mod rule;
mod rules;
mod savings;
mod thread;
mod wasted_copies;

pub(crate) use engine::{RuleEngine, least_saving_ns};
pub use savings::MAX_TRACKED_COPIES;
pub(crate) use thread::EngineThread;
