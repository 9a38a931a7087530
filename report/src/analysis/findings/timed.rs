//! Counts the copies in a finding, to take off it what timing them has added.

use crate::model::event::End;
use crate::model::totals::add;

#[derive(Clone, Copy, Default)]
pub struct Timed {
    plain: u64,
    blocking: u64,
}

impl Timed {
    pub fn add(&mut self, blocked: bool) {
        add(if blocked { &mut self.blocking } else { &mut self.plain }, 1);
    }

    pub fn cost_ns(&self, end: &End) -> u64 {
        let plain_ns = end.timing_cost_ns.unwrap_or(0);
        let blocking_ns = end.blocking_cost_ns.unwrap_or(plain_ns);
        self.plain.saturating_mul(plain_ns).saturating_add(self.blocking.saturating_mul(blocking_ns))
    }
}
