//! `redundant-copy`: the destination of a copy already held its bytes.

use super::copies;
use crate::event::Direction;
use crate::findings::book::Entry;
use crate::findings::{Finding, Rule};
use crate::view::direction_label;

pub fn finding(entry: &Entry, bytes: u64, direction: Direction) -> Finding {
    let (copies, way) = (copies(entry, bytes), direction_label(direction));
    let what = format!("{copies} ({way}) brought bytes that the destination already held.");
    entry.finding(Rule::RedundantCopy, what, "Copy once, and again only when the data has changed.")
}
