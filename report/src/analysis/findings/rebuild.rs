//! `rebuild`: a process built the same code again, with the same options and for the same devices.
//!
//! Keeping the first result would save the idle time in those calls. Before the first command, that is all of it.

use super::book::{Book, Claim, Entry, Topic};
use super::step::Step;
use crate::model::event::{Call, Time};
use crate::model::finding::{Finding, Rule};
use crate::model::units::plural;

#[derive(Default)]
pub struct Watch {
    /// The end of the latest such call, and of the latest before the first command.
    latest: Option<Time>,
    latest_at_start: Option<Time>,
}

impl Watch {
    /// `commands` is how many have started so far.
    #[inline]
    pub fn call(&mut self, book: &mut Book, call: &Call, commands: u64) {
        if !call.rebuilt {
            return;
        }
        let Call { thread, span, site, .. } = *call;
        // Threads that build side by side hold the work up only once.
        let from = self.latest.map_or(span.start, |latest| latest.clamp(span.start, span.end));
        self.latest = self.latest.max(Some(span.end));
        let ns = if commands == 0 { span.end.0.abs_diff(from.0) } else { 0 };
        if commands == 0 {
            self.latest_at_start = self.latest;
        }
        book.enter(&Claim { topic: Topic::Rebuild, count: 1, ns, thread, time: span.start, site });
    }

    #[inline]
    pub fn step(&self, step: &Step) -> Option<Claim> {
        if self.latest <= Some(step.busy_until) {
            return None;
        }
        let (mut latest, mut idle_ns) = (None, 0);
        step.idle_calls(|call, ns| {
            if call.rebuilt && Some(call.span.end) > self.latest_at_start {
                (latest, idle_ns) = (latest.or(Some(call)), idle_ns + ns);
            }
        });
        Some(Claim { count: 0, ..step.claim_at(latest?, Topic::Rebuild, idle_ns) })
    }
}

pub fn finding(entry: &Entry) -> Finding {
    let what = format!(
        "{} repeated an earlier one: the same code and options, for the same devices.",
        plural(entry.count, "build")
    );
    entry.finding(Rule::Rebuild, what, "Keep each program once it is built, and its context.")
}
