//! The analyses that need nothing of the aggregator but its events, and so can run on another core.

use crate::analysis::communication::CommunicationTracker;
use crate::analysis::findings::RuleEngine;
use crate::analysis::steps::StepTracker;
use crate::model::event::{Call, Event, Work};

#[derive(Clone, Default)]
pub struct Trackers {
    pub engine: RuleEngine,
    pub steps: StepTracker,
    pub communication: CommunicationTracker,
}

impl Trackers {
    pub fn event(&mut self, event: &Event) {
        match event {
            Event::Call(call) => self.call(call),
            Event::Work(work) => self.work(work),
            _ => {
                self.engine.other(event);
                self.steps.event(event, self.engine.stacks());
                self.communication.define(event);
            }
        }
    }

    #[inline(always)]
    pub fn call(&mut self, call: &Call) {
        self.engine.call(call);
        self.steps.call(call, self.engine.stacks());
    }

    #[inline(always)]
    pub fn work(&mut self, work: &Work) {
        self.engine.work(work);
        self.steps.work(work, self.engine.stacks());
        self.communication.work(work);
    }
}
