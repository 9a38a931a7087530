//! `leak`: allocations of one size that kept piling up as work went on, and that the program never freed.
//!
//! What is allocated once and left to the end of the process is no leak: it does not grow.

use super::sizes::Sizes;
use crate::model::finding::{Finding, Rule};
use crate::model::units::{bytes, count};

const LEAST_RISES: u64 = 16;
const LEAST_BYTES: u64 = 1 << 20;

pub fn findings(sizes: &Sizes, commands: u64) -> impl Iterator<Item = Finding> {
    sizes.by_bytes.iter().filter_map(move |(&each, size)| {
        let (_, unfreed) = size.last_frees;
        let total = each.saturating_mul(unfreed);
        let grew_to_the_end = size.risen_at >= commands - commands.div_ceil(10);
        (size.rises.min(unfreed) >= LEAST_RISES && grew_to_the_end && total >= LEAST_BYTES).then(|| {
            let what = format!(
                "{} allocations of {} piled up until the end and were never freed: {} in all.",
                count(unfreed),
                bytes(each),
                bytes(total)
            );
            Finding::new(Rule::Leak, unfreed, what, "Free each after its last use.")
        })
    })
}
