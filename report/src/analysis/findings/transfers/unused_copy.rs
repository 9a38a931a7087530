//! `unused-copy`: what a copy put on a device was overwritten or freed before any command could read it.

use super::copies;
use crate::analysis::findings::book::Entry;
use crate::model::finding::{Finding, Rule};

pub fn finding(entry: &Entry, bytes: u64) -> Finding {
    let what = format!("{} went to memory that was overwritten or freed unread.", copies(entry, bytes));
    entry.finding(Rule::UnusedCopy, what, "Copy only what a command will read.")
}
