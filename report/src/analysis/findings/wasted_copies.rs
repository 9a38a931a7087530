//! What each copy that `--check-transfers` found to be wasted has cost. The library gives the verdicts.
//!
//! A copy costs the time in which it, or the call that submitted it, was all that happened: the check works between
//! calls, so none of its time is in that. A wasted copy is credited to one rule, and any other gives back what it took.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::command::TimedCommand;
use super::copies::{TimedCopies, could_be_one_copy};
use super::savings::{Account, Claim, MAX_TRACKED_COPIES, Saving, Subject};
use crate::model::event::{Command, Correlation, Direction, End, StackId, ThreadId, Time, Waste, WasteKind};
use crate::model::totals::add;
use crate::model::units;

pub struct WastedCopy {
    pub kind: WasteKind,
    pub cost: Cost,
}

#[derive(Clone)]
pub struct Cost {
    pub direction: Direction,
    bytes: u64,
    ns: u64,
    blocked: bool,
    thread: ThreadId,
    time: Time,
    stack: Option<StackId>,
}

/// A copy that later commands may yet overlap.
#[derive(Clone)]
struct Running {
    flow: Correlation,
    cost: Cost,
    /// What is left of the time in which it has been alone.
    from: Time,
    until: Time,
    /// When its call returned, until the next command has started.
    returned: Option<Time>,
}

#[derive(Clone, Default)]
pub struct CopyCosts {
    running: Vec<Running>,
    /// A copy is in one of these two, until it is in both.
    costs: BTreeMap<Correlation, Cost>,
    verdicts: BTreeMap<Correlation, WasteKind>,
}

impl CopyCosts {
    /// Takes each command of a checked run, in order of start. `report` gets each copy whose cost and verdict are both known.
    #[cold]
    pub fn command(&mut self, report: &mut impl FnMut(WastedCopy), timed: &TimedCommand) {
        let is_copy = matches!(timed.work.command, Command::Copy { .. });
        let is_in_a_row = timed.previous.is_some_and(|before| could_be_one_copy(before, timed.work));
        let mut ns = timed.alone_ns();
        for mut copy in std::mem::take(&mut self.running) {
            let lingered = |returned: Time| timed.busy_until.ns_until(returned.min(timed.span.start));
            // `small-copies` takes a gap for the copy after it, and one gap must not be split two ways.
            let payer = if is_in_a_row { &mut ns } else { &mut copy.cost.ns };
            add(payer, copy.returned.take().map_or(0, lingered));
            // Of two copies at once, the first keeps the time: both may be wasted.
            if !is_copy {
                let hidden = copy.from.max(timed.span.start).ns_until(copy.until.min(timed.span.end));
                (copy.cost.ns, copy.from) = (copy.cost.ns - hidden, copy.from.max(timed.span.end));
            }
            if copy.until > timed.span.start.max(copy.from) {
                self.running.push(copy);
            } else {
                self.settle(report, copy.flow, copy.cost);
            }
        }
        let Command::Copy { direction, bytes: Some(bytes), .. } = timed.work.command else { return };
        // Earlier copies of the same call have had its time up to here.
        let call = timed.call.map(|call| call.span);
        let is_first = timed.previous.is_none_or(|previous| previous.correlation != timed.work.correlation);
        if let Some(call) = call.filter(|_| is_first) {
            add(&mut ns, call.start.max(timed.busy_until).ns_until(call.end.min(timed.span.start)));
        }
        let (work, from) = (timed.work, timed.busy_until.max(timed.span.start));
        let cost = Cost {
            direction,
            bytes,
            ns,
            blocked: timed.blocked(),
            thread: work.thread,
            time: work.submitted,
            stack: work.stack,
        };
        let returned = call.map(|call| call.end);
        self.running.push(Running { flow: work.flow, cost, from, until: timed.span.end, returned });
    }

    fn settle(&mut self, report: &mut impl FnMut(WastedCopy), flow: Correlation, cost: Cost) {
        match self.verdicts.remove(&flow) {
            Some(kind) => report(WastedCopy { kind, cost }),
            None => keep(&mut self.costs, flow, cost),
        }
    }

    pub fn waste(&mut self, report: &mut impl FnMut(WastedCopy), &Waste { flow, kind }: &Waste) {
        match self.costs.remove(&flow) {
            Some(cost) => report(WastedCopy { kind, cost }),
            None => keep(&mut self.verdicts, flow, kind),
        }
    }

    /// `busy_until` is the end of all commands.
    pub fn finish(&mut self, report: &mut impl FnMut(WastedCopy), busy_until: Time) {
        for mut copy in std::mem::take(&mut self.running) {
            add(&mut copy.cost.ns, copy.returned.map_or(0, |returned| busy_until.ns_until(returned)));
            self.settle(report, copy.flow, copy.cost);
        }
    }
}

/// Flows rise with time, so the oldest gives way.
fn keep<T>(waiting: &mut BTreeMap<Correlation, T>, flow: Correlation, value: T) {
    waiting.insert(flow, value);
    if waiting.len() > MAX_TRACKED_COPIES {
        waiting.pop_first();
    }
}

/// One rule's wasted copies that had a cost, by subject.
#[derive(Clone, Default)]
pub struct WasteTotals(FxHashMap<Subject, TimedCopies>);

impl WasteTotals {
    /// Claims the copy's cost. `count` is how many occurrences it makes.
    pub fn claim(&mut self, copy: &WastedCopy, subject: Subject, count: u64, mut account: Account) {
        let Cost { bytes, ns, blocked, thread, time, stack, .. } = copy.cost;
        if ns > 0 {
            self.0.entry(subject).or_default().add(blocked);
        }
        account.take_over(&Claim {
            count,
            bytes: bytes * count,
            ..Claim::new(subject, ns, thread, time, stack)
        });
    }

    /// The part of the claimed time that went on timing the copies.
    pub fn timing_ns(&self, subject: Subject, end: &End) -> u64 {
        self.0.get(&subject).map_or(0, |costly| costly.cost_ns(end))
    }
}

/// As "3 copies of 12 MB in all".
pub fn describe(saving: &Saving) -> String {
    let noun = if saving.count == 1 { "copy" } else { "copies" };
    format!("{} {noun} of {} in all", units::count(saving.count), units::bytes(saving.bytes))
}
