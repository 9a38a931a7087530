//! The totals of copies by their size.

use serde::{Deserialize, Serialize};

use super::{Durations, Sample, add};
use crate::model::event::Direction;

/// The copies of one device and direction whose sizes round up to the same power of two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeTotals {
    pub device: usize,
    pub direction: Direction,
    pub min_bytes: u64,
    pub max_bytes: u64,
    pub count: u64,
    pub bytes: u64,
    pub timed: Durations,
    pub timed_bytes: u64,
    #[serde(default, skip_serializing_if = "Sample::is_empty")]
    pub sample: Sample,
}

impl SizeTotals {
    /// The same for sizes that share a row.
    #[inline]
    pub fn class(bytes: u64) -> usize {
        (u64::BITS - bytes.saturating_sub(1).leading_zeros()) as usize
    }

    pub fn merge(&mut self, other: &Self) {
        (self.min_bytes, self.max_bytes) =
            (self.min_bytes.min(other.min_bytes), self.max_bytes.max(other.max_bytes));
        add(&mut self.count, other.count);
        add(&mut self.bytes, other.bytes);
        self.timed.merge(&other.timed);
        self.sample.merge(&other.sample);
        add(&mut self.timed_bytes, other.timed_bytes);
    }
}
