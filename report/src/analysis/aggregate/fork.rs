//! Results while a run goes on: the aggregator is copied, and another thread finishes the copy.

use super::{Aggregator, RangeAggregator};
use crate::formats::range_matcher::Outstanding;
use crate::model::event::{End, Start, Time};
use crate::model::totals::{CallTotals, Totals, WatchedLoop};

impl Aggregator {
    /// Of one that was not made [`Self::on_two_cores`]. Ranges are costly to copy and to add up, so they are optional.
    pub fn fork(&self, with_ranges: bool) -> Self {
        Self {
            engine_thread: None,
            ranges: if with_ranges { self.ranges.clone() } else { RangeAggregator::off() },
            totals: self.totals.clone(),
            devices: self.devices.clone(),
            threads: self.threads.clone(),
            queues: self.queues.clone(),
            kernels: self.kernels.clone(),
            functions: self.functions.clone(),
            symbol_index: self.symbol_index.clone(),
            call_index: self.call_index.clone(),
            work_index: self.work_index.clone(),
            latest_rows: self.latest_rows.clone(),
            shapes: self.shapes,
            waited: self.waited.clone(),
            built: self.built.clone(),
            engine: self.engine.clone(),
            steps: self.steps.clone(),
            communication: self.communication.clone(),
            stacks: self.stacks.clone(),
            sites: self.sites.clone(),
            lines: self.lines.clone(),
            first_delay: self.first_delay,
            runtime_calls: self.runtime_calls.clone(),
        }
    }

    /// The steps that have ended, as `StepTracker::so_far` gives them.
    pub fn steps_so_far(&self) -> Vec<WatchedLoop> {
        self.steps.clone().so_far(&self.stacks)
    }

    /// As [`Self::finish`], but with no steps.
    pub fn finish_early(mut self, start: &Start, end: &End, tallies: &[CallTotals]) -> Totals {
        self.steps = Default::default();
        self.finish(start, end, tallies)
    }

    /// As [`Self::steps_so_far`], of a run that is over.
    pub fn into_steps(self, end: &End) -> Vec<WatchedLoop> {
        self.steps.at_end(end.window, &self.stacks)
    }

    /// Whether it is time to [`Self::settle_ranges`], which from then on takes the place of a temporary file.
    pub fn has_many_ranges(&mut self, with_findings: bool) -> bool {
        self.ranges.is_filling() | (with_findings && self.engine.time_by_range().is_filling())
    }

    /// Adds up and forgets the ranges before `until`. All that began before then has come, or is `outstanding`.
    pub fn settle_ranges(&mut self, until: Time, outstanding: &Outstanding, with_findings: bool) {
        self.ranges.settle(until, outstanding);
        let findings = self.engine.time_by_range();
        if with_findings && findings.is_filling() {
            findings.settle(until, outstanding);
        }
    }
}
