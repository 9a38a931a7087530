//! When `--check-transfers` was itself at work, so that no rule takes that for the program's doing.

use std::collections::VecDeque;

use crate::analysis::findings::step::{Step, length};
use crate::model::event::TransferCheck;
use crate::model::totals::add;

/// A gap that holds more than this many is the host's own doing anyway.
const KEPT: usize = 1 << 12;

#[derive(Default)]
pub struct Checks {
    /// In order of end.
    latest: VecDeque<TransferCheck>,
    pub total_ns: u64,
}

impl Checks {
    pub fn add(&mut self, check: &TransferCheck) {
        if self.latest.len() == KEPT {
            self.latest.pop_front();
        }
        self.latest.push_back(*check);
        add(&mut self.total_ns, check.span.duration_ns());
    }

    /// The part of the gap before a command in which its thread was checking, up to its submission.
    pub fn in_gap(&self, step: &Step) -> u64 {
        let since = self.latest.iter().rev().take_while(|check| check.span.end > step.busy_until);
        let until = step.work.submitted.min(step.span.start);
        since
            .filter(|check| check.thread == step.work.thread)
            .map(|check| length(check.span.start.max(step.busy_until), check.span.end.min(until)))
            .fold(0, u64::saturating_add)
    }
}
