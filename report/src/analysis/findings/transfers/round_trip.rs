//! `round-trip`: data came to the host, and went back unchanged to a device that still had it.
//!
//! The saving is that of both copies. Whether the host looked at the data cannot be seen.

use super::copies;
use crate::analysis::findings::book::Entry;
use crate::model::finding::{Finding, Rule};

pub fn finding(entry: &Entry, bytes: u64) -> Finding {
    let what = format!("{} took back to the device what had come from it, unchanged.", copies(entry, bytes));
    let fix = "Keep the data on the device. If the host reads it, drop only the copy back.";
    entry.finding(Rule::RoundTrip, what, fix)
}
