//! `rebuild`: a process built the same code again, with the same options and for the same devices.
//!
//! Keeping the first result would save the idle time in those calls. Before the first command, that is all of it.

use crate::analysis::findings::builds::uncovered_ns;
use crate::analysis::findings::call_history::CallHistory;
use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::rule::{Advice, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::{Call, Time};
use crate::model::units::plural;

#[derive(Clone, Default)]
pub struct Rebuild {
    /// The end of the latest such call, and of the latest before the first command.
    latest: Option<Time>,
    latest_at_start: Option<Time>,
}

impl Rule for Rebuild {
    const NAME: &'static str = "rebuild";

    #[inline]
    fn call(&mut self, call: &Call, history: &CallHistory, mut account: Account) {
        if !call.rebuilt {
            return;
        }
        let Call { thread, span, stack, .. } = *call;
        let mut ns = uncovered_ns(span, &mut self.latest);
        match history.commands {
            0 => self.latest_at_start = self.latest,
            _ => ns = 0,
        }
        account.add(&Claim::new(Subject::Run, ns, thread, span.start, stack));
    }

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        if self.latest > Some(timed.busy_until) { self.after_a_rebuild(timed) } else { None }
    }

    fn advice(&self, saving: &Saving, _: &RunEnd) -> Option<Advice> {
        let what = format!(
            "{} repeated an earlier one: the same code and options, for the same devices.",
            plural(saving.count, "build")
        );
        Some(Advice { what, fix: "Keep each program once it is built, and its context." })
    }
}

impl Rebuild {
    #[cold]
    fn after_a_rebuild(&self, timed: &TimedCommand) -> Option<Claim> {
        let (mut latest, mut idle_ns) = (None, 0);
        timed.idle_calls(|call, ns| {
            if call.rebuilt && Some(call.span.end) > self.latest_at_start {
                (latest, idle_ns) = (latest.or(Some(call)), idle_ns + ns);
            }
        });
        Some(Claim { count: 0, ..timed.claim_at(latest?, Subject::Run, idle_ns) })
    }
}
