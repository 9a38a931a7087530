//! The rules of `--check-transfers`. The library says which copies were wasted, and this says what they cost.
//!
//! A copy costs the time in which it, or the call that submitted it, was all that happened: the check works between
//! calls, so none of its time is in that. A wasted copy is credited to one rule, and any other gives back what it took.

mod access_mode;
mod checks;
mod redundant_copy;
mod round_trip;
mod unused_copy;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub use self::checks::Checks;
use super::book::{Book, Claim, Entry, Topic};
use super::small_copies::continues_row;
use super::step::{Step, length};
use super::timed::Timed;
use crate::model::event::{Command, Correlation, Direction, End, SiteId, ThreadId, Time, Waste, WasteKind};
use crate::model::finding::Finding;
use crate::model::totals::add;

/// A copy that is found out more than this many copies later is not counted.
pub const KEPT: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Redundant(Direction),
    RoundTrip,
    Unused,
    AccessMode,
}

struct Cost {
    direction: Direction,
    bytes: u64,
    ns: u64,
    blocked: bool,
    thread: ThreadId,
    time: Time,
    site: Option<SiteId>,
}

/// A copy that later commands may yet overlap.
struct Running {
    flow: Correlation,
    cost: Cost,
    /// What is left of the time in which it has been alone.
    from: Time,
    until: Time,
    /// When its call returned, until the next command has started.
    returned: Option<Time>,
}

#[derive(Default)]
pub struct Watch {
    running: Vec<Running>,
    /// A copy is in one of these two, until it is in both.
    costs: BTreeMap<Correlation, Cost>,
    verdicts: BTreeMap<Correlation, WasteKind>,
    bytes: FxHashMap<Subject, u64>,
    /// Those of each subject's copies that had a cost.
    costly: FxHashMap<Subject, Timed>,
}

impl Watch {
    /// Takes each command of a checked run, in order of start.
    pub fn step(&mut self, book: &mut Book, step: &Step) {
        let is_copy = matches!(step.work.command, Command::Copy { .. });
        let is_in_a_row = step.previous.is_some_and(|before| continues_row(before, step.work));
        let mut ns = step.alone_ns();
        for mut copy in std::mem::take(&mut self.running) {
            let lingered = |returned: Time| length(step.busy_until, returned.min(step.span.start));
            // `small-copies` takes a gap for the copy after it, and one gap must not be split two ways.
            let payer = if is_in_a_row { &mut ns } else { &mut copy.cost.ns };
            add(payer, copy.returned.take().map_or(0, lingered));
            // Of two copies at once, the first keeps the time: both may be wasted.
            if !is_copy {
                let hidden = length(copy.from.max(step.span.start), copy.until.min(step.span.end));
                (copy.cost.ns, copy.from) = (copy.cost.ns - hidden, copy.from.max(step.span.end));
            }
            if copy.until > step.span.start.max(copy.from) {
                self.running.push(copy);
            } else {
                self.settle(book, copy.flow, copy.cost);
            }
        }
        let Command::Copy { direction, bytes: Some(bytes), .. } = step.work.command else { return };
        // Earlier copies of the same call have had its time up to here.
        let call = step.call.map(|call| call.span);
        let is_first = step.previous.is_none_or(|previous| previous.correlation != step.work.correlation);
        if let Some(call) = call.filter(|_| is_first) {
            add(&mut ns, length(call.start.max(step.busy_until), call.end.min(step.span.start)));
        }
        let (work, from) = (step.work, step.busy_until.max(step.span.start));
        let cost = Cost {
            direction,
            bytes,
            ns,
            blocked: step.blocked(),
            thread: work.thread,
            time: work.submitted,
            site: work.site,
        };
        let returned = call.map(|call| call.end);
        self.running.push(Running { flow: work.flow, cost, from, until: step.span.end, returned });
    }

    fn settle(&mut self, book: &mut Book, flow: Correlation, cost: Cost) {
        match self.verdicts.remove(&flow) {
            Some(kind) => self.credit(book, kind, cost),
            None => keep(&mut self.costs, flow, cost),
        }
    }

    pub fn waste(&mut self, book: &mut Book, &Waste { flow, kind }: &Waste) {
        match self.costs.remove(&flow) {
            Some(cost) => self.credit(book, kind, cost),
            None => keep(&mut self.verdicts, flow, kind),
        }
    }

    fn credit(&mut self, book: &mut Book, kind: WasteKind, cost: Cost) {
        let Cost { direction, bytes, ns, blocked, thread, time, site } = cost;
        let subject = match kind {
            WasteKind::Redundant => Subject::Redundant(direction),
            WasteKind::Outward | WasteKind::Return => Subject::RoundTrip,
            WasteKind::Unused => Subject::Unused,
            WasteKind::Unchanged => Subject::AccessMode,
        };
        // The two copies of a round trip are one occurrence.
        let count = u64::from(kind != WasteKind::Outward);
        add(self.bytes.entry(subject).or_default(), bytes * count);
        if ns > 0 {
            self.costly.entry(subject).or_default().add(blocked);
        }
        book.take_over(&Claim { topic: Topic::Transfer(subject), count, ns, thread, time, site });
    }

    /// `busy_until` is the end of all commands.
    pub fn finish(&mut self, book: &mut Book, busy_until: Time) {
        for mut copy in std::mem::take(&mut self.running) {
            add(&mut copy.cost.ns, copy.returned.map_or(0, |returned| length(busy_until, returned)));
            self.settle(book, copy.flow, copy.cost);
        }
    }

    /// The part of a finding's time that went on timing its copies.
    pub fn timing_ns(&self, subject: Subject, end: &End) -> u64 {
        self.costly.get(&subject).map_or(0, |copies| copies.cost_ns(end))
    }

    pub fn finding(&self, entry: &Entry, subject: Subject) -> Finding {
        let bytes = self.bytes.get(&subject).copied().unwrap_or(0);
        match subject {
            Subject::Redundant(direction) => redundant_copy::finding(entry, bytes, direction),
            Subject::RoundTrip => round_trip::finding(entry, bytes),
            Subject::Unused => unused_copy::finding(entry, bytes),
            Subject::AccessMode => access_mode::finding(entry, bytes),
        }
    }
}

/// Flows rise with time, so the oldest gives way.
fn keep<T>(waiting: &mut BTreeMap<Correlation, T>, flow: Correlation, value: T) {
    waiting.insert(flow, value);
    if waiting.len() > KEPT {
        waiting.pop_first();
    }
}

/// As "3 copies of 12 MB in all".
fn copies(entry: &Entry, bytes: u64) -> String {
    use crate::model::units;
    let noun = if entry.count == 1 { "copy" } else { "copies" };
    format!("{} {noun} of {} in all", units::count(entry.count), units::bytes(bytes))
}
