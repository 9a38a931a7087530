//! `leak`: allocations of one size that kept piling up as work went on, and that the program never freed.
//!
//! What is allocated once and left to the end of the process is no leak: it does not grow.

use crate::analysis::findings::rule::{Rule, RunEnd};
use crate::model::finding::Finding;
use crate::model::units::{bytes, count};

const MIN_RISES: u64 = 16;
const MIN_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Leak;

impl Rule for Leak {
    const NAME: &'static str = "leak";

    fn findings_at_exit(&self, run: &RunEnd) -> Vec<Finding> {
        let commands = run.history.commands;
        let leaks = run.allocations.by_bytes.iter().filter_map(|(&each, size)| {
            let (_, unfreed) = size.last_frees;
            let total = each.saturating_mul(unfreed);
            let grew_to_the_end = size.risen_at >= commands - commands.div_ceil(10);
            (size.rises.min(unfreed) >= MIN_RISES && grew_to_the_end && total >= MIN_BYTES).then(|| {
                let what = format!(
                    "{} allocations of {} piled up until the end and were never freed: {} in all.",
                    count(unfreed),
                    bytes(each),
                    bytes(total)
                );
                Finding::new(Self::NAME, unfreed, what, "Free each after its last use.")
            })
        });
        leaks.collect()
    }
}
