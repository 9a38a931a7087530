//! `redundant-copy`: the destination of a copy already held its bytes.

use super::copies;
use crate::analysis::findings::book::Entry;
use crate::model::event::Direction;
use crate::model::finding::{Finding, Rule};

pub fn finding(entry: &Entry, bytes: u64, direction: Direction) -> Finding {
    let (copies, way) = (copies(entry, bytes), direction.label());
    let what = format!("{copies} ({way}) brought bytes that the destination already held.");
    entry.finding(Rule::RedundantCopy, what, "Copy once, and again only when the data has changed.")
}
