//! `access-mode`: a buffer went on from one device to another that already had it, after kernels left it unchanged.
//!
//! A runtime does that with a buffer that is declared read-write. The declaration itself never reaches the driver.

use super::copies;
use crate::analysis::findings::book::Entry;
use crate::model::finding::{Finding, Rule};

pub fn finding(entry: &Entry, bytes: u64) -> Finding {
    let what = format!("{} moved between devices what kernels had left unchanged.", copies(entry, bytes));
    let fix = "Declare the buffer read-only, as with a SYCL read_only accessor, so that each device keeps its copy.";
    entry.finding(Rule::AccessMode, what, fix)
}
