//! What any command costs beside its own time, at the least. No mending saves that.

use super::launch_bound::LONGEST_NS;
use super::pageable_copy;
use super::step::Step;
use crate::model::event::Role;

/// The least so far, of commands that nothing else held up.
pub struct Latency {
    start_ns: u64,
    return_ns: u64,
}

impl Default for Latency {
    fn default() -> Self {
        Self { start_ns: LONGEST_NS, return_ns: LONGEST_NS }
    }
}

/// Zero until one is known.
fn known(ns: u64) -> u64 {
    if ns < LONGEST_NS { ns } else { 0 }
}

impl Latency {
    /// From a call's start to that of its command, on an idle device.
    pub fn start_ns(&self) -> u64 {
        known(self.start_ns)
    }

    /// From a command's end to that of a call that waited for it.
    pub fn return_ns(&self) -> u64 {
        known(self.return_ns)
    }

    #[inline]
    pub fn step(&mut self, step: &Step) {
        let Some(call) = step.call.filter(|_| pageable_copy::staged(step.work).is_none()) else { return };
        if call.waited && step.span.end <= call.span.end {
            self.return_ns = self.return_ns.min(call.span.end.0.abs_diff(step.span.end.0));
        }
        let start_ns = step.span.start.0.abs_diff(call.span.start.0);
        if start_ns < self.start_ns && step.busy_until <= call.span.start {
            let mut allocated = false;
            if step.calls_between(|call| allocated |= call.role == Role::Allocate) && !allocated {
                self.start_ns = start_ns;
            }
        }
    }
}
