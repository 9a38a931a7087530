//! The loops of one process. Each time that its log is full, they take their steps out of it.
//!
//! A program may go through phases, so a few loops are followed at once, and the one that ran longest is reported.

use super::cadence::{Anchor, Turn};
use super::detected::DetectedLoop;
use super::hint::Hint;
use super::learn::learn;
use super::log::{DAWN, DUSK, Log};
use super::marks::{self, Mark, MarkedLoop};
use super::names::Names;
use super::occupancy::Occupancy;
use super::tally::Tally;
use crate::model::event::{ProcessId, Span, Time};
use crate::model::stacks::StackTree;
use crate::model::totals::{LoopId, Step, Steps, WatchedLoop};

/// In records of about 40 bytes. A log grows from the one to the other while it holds too few steps.
const MIN_CAPACITY: usize = 1 << 16;
const MAX_CAPACITY: usize = 1 << 18;
const ENOUGH_STEPS: usize = 8;
/// Of each kind.
const MAX_LOOPS: usize = 4;

/// The name of the range that marks a loop's steps, and of the kernel that each begins near.
type Marker = (Option<u32>, Option<u32>);

/// Why a log is settled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Full,
    /// The logs of all processes together are too large.
    Crowded,
    /// A result is wanted while the run goes on.
    Asked,
    Ended {
        window: Option<Span>,
    },
}

#[derive(Clone)]
pub struct ProcessSteps {
    id: ProcessId,
    pid: u32,
    /// How many loops it has had, and whether they list their steps.
    loops: u32,
    lists: bool,
    pub log: Log,
    capacity: usize,
    occupancy: Occupancy,
    marked: Vec<(MarkedLoop, Tally)>,
    detected: Vec<(DetectedLoop, Tally)>,
}

impl ProcessSteps {
    pub fn new(id: ProcessId, pid: u32, lists: bool) -> Self {
        let (log, occupancy, marked, detected) = Default::default();
        Self { id, pid, loops: 0, lists, log, capacity: MIN_CAPACITY, occupancy, marked, detected }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.log.len() >= self.capacity
    }

    /// Returns how many records it dropped.
    pub fn settle(&mut self, names: &Names, occasion: Occasion) -> usize {
        self.log.prepare(names);
        let may_grow = occasion == Occasion::Full && self.capacity < MAX_CAPACITY;
        let is_last = matches!(occasion, Occasion::Asked | Occasion::Ended { .. });
        let ranges = self.find_ranges(if let Occasion::Ended { window } = occasion { window } else { None });
        let marks = || self.marked.iter().zip(&ranges).filter(|(_, ranges)| !ranges.is_empty());
        let is_marked = names.chosen.is_some() || marks().any(|((marked, _), _)| marked.mark >= Mark::Likely);
        let most_ranges = ranges.iter().map(Vec::len).max().unwrap_or(0);
        let turns = if is_marked { Vec::new() } else { self.find_turns(names, may_grow) };
        if may_grow && turns.iter().map(Vec::len).fold(most_ranges, usize::max) < ENOUGH_STEPS {
            self.capacity *= 2;
            return 0;
        }

        let (log, records) = (&self.log, self.log.len());
        let horizon = if is_last { DUSK } else { log.horizon() };
        // A step that is still open stays in the log only if that leaves room.
        let reach = match occasion {
            Occasion::Asked => DAWN,
            Occasion::Ended { .. } => DUSK,
            _ => {
                let least = log.records_before(horizon).saturating_sub(records / 2);
                let at = log.commands.partition_point(|entry| log.records_before(entry.submitted) < least);
                log.commands.get(at).map_or(horizon, |entry| entry.submitted.min(horizon))
            }
        };
        let (mut cursor, mut resumes) = (self.occupancy.with(&log.commands), Vec::new());
        for ((marked, tally), ranges) in self.marked.iter_mut().zip(&ranges) {
            let cuts = marked.cut(log, ranges, (!is_last).then_some(horizon));
            resumes.extend(marked.resume(&ranges[cuts.len()..]));
            tally.add(&cuts, log, &mut cursor, is_last);
        }
        for (at, (detected, tally)) in self.detected.iter_mut().enumerate() {
            let cuts = detected.cut(log, turns.get(at).map_or(&[], Vec::as_slice), reach, horizon);
            resumes.extend(detected.resume());
            tally.add(&cuts, log, &mut cursor, is_last);
        }
        if is_last {
            return 0;
        }

        resumes.retain(|resume| resume.submitted >= reach);
        let submitted = resumes.iter().map(|resume| resume.submitted).fold(horizon, Time::min);
        let dropped = log.position(submitted);
        let next_start = log.commands.get(dropped).map_or(submitted, |entry| entry.span.start);
        let start = resumes.iter().map(|resume| resume.start).fold(next_start, Time::min);
        cursor.drain(&log.commands[..dropped], start, !names.labels.is_empty());
        self.log.drain(dropped, submitted.min(start));
        if occasion == Occasion::Crowded {
            self.log.commands.shrink_to_fit();
            self.log.host.shrink_to_fit();
        }
        records - self.log.len()
    }

    /// Those of each marked loop. If no likely one has any, it looks for another.
    fn find_ranges(&mut self, window: Option<Span>) -> Vec<Vec<Span>> {
        let of_each =
            |this: &Self| this.marked.iter().map(|(marked, _)| marked.ranges(&this.log, window)).collect();
        let ranges: Vec<Vec<Span>> = of_each(self);
        let is_known = |name| self.marked.iter().any(|(marked, _)| marked.name == name);
        let mut all = self.marked.iter().zip(&ranges);
        if all.any(|((marked, _), ranges)| marked.mark >= Mark::Likely && ranges.len() > 1) {
            return ranges;
        }
        let Some((name, mark)) = marks::choose(&self.log).filter(|&(name, _)| !is_known(name)) else {
            return ranges;
        };
        let tally = self.new_tally();
        admit(&mut self.marked, (MarkedLoop::new(name, mark), tally));
        of_each(self)
    }

    /// Those of each detected loop. If they leave most launches out, it looks for another.
    fn find_turns(&mut self, names: &Names, may_grow: bool) -> Vec<Vec<Turn>> {
        let hint = |name| Hint::of(names.command(name));
        let (tally, log, names) = (self.new_tally(), &self.log, names.commands());
        let of_each = |loops: &[(DetectedLoop, Tally)]| {
            let turns = |detected: &DetectedLoop| {
                let turns = detected.turns(log, names);
                let covered = detected.covered(&turns);
                // Its anchor may occur in another phase too, which does not make steps of that.
                (if covered > 0 || turns.len() == 1 { turns } else { Vec::new() }, covered)
            };
            loops.iter().map(|(detected, _)| turns(detected)).unzip()
        };
        let (turns, covered): (Vec<_>, Vec<usize>) = of_each(&self.detected);
        let covered: usize = covered.iter().sum();
        if covered * 2 >= log.commands.len()
            || covered * 2 >= log.commands.iter().filter(|entry| entry.is_launch()).count()
        {
            return turns;
        }
        let Some(found) = learn(&log.commands, names, hint).map(DetectedLoop::new) else { return turns };
        let is_worthwhile =
            |own: Vec<Turn>| found.covered(&own) > covered * 2 && !(may_grow && own.len() < ENOUGH_STEPS);
        if !is_worthwhile(found.turns(log, names)) {
            return turns;
        }
        // Kernels change with the sizes of their inputs, as in text generation, while the loop stays the same.
        let is_same = |known: &DetectedLoop| {
            known.cadence.boundary.anchor == found.cadence.boundary.anchor
                && known.cadence.launches.abs_diff(found.cadence.launches) <= known.cadence.launches / 10
        };
        match self.detected.iter_mut().find(|(known, _)| is_same(known)) {
            Some((known, _)) => known.cadence = found.cadence,
            None => admit(&mut self.detected, (found, tally)),
        }
        of_each(&self.detected).0
    }

    fn new_tally(&mut self) -> Tally {
        self.loops += 1;
        Tally::new(self.loops, self.lists)
    }

    pub fn take_listed(&mut self, take: &mut impl FnMut(LoopId, Step)) {
        let tallies = self.marked.iter_mut().map(|(_, tally)| tally);
        for tally in tallies.chain(self.detected.iter_mut().map(|(_, tally)| tally)) {
            let id = LoopId { process: self.id, number: tally.number };
            tally.listed.iter_mut().flat_map(|listed| listed.drain(..)).for_each(|step| take(id, step));
        }
    }

    /// The steps of its main loop.
    pub fn finish(mut self, names: &Names, stacks: &StackTree, occasion: Occasion) -> Option<Steps> {
        self.settle(names, occasion);
        let (tally, by) = self.main_loop(|_| true)?;
        Some(tally.clone().finish((self.id, self.pid), by, names, stacks)?.0)
    }

    /// Its main loop, and if that has stopped, the one that has taken over.
    pub fn watch(mut self, names: &Names, stacks: &StackTree, occasion: Occasion) -> Vec<WatchedLoop> {
        let (mut loops, process) = (Vec::<WatchedLoop>::new(), (self.id, self.pid));
        for phase in 0..MAX_LOOPS {
            self.settle(names, occasion);
            let mut add = |(tally, by): (&Tally, Marker), is_reported| {
                let (steps, recent) = tally.clone().finish(process, by, names, stacks)?;
                loops.truncate(1);
                loops.iter_mut().for_each(|main| main.is_stepping = false);
                loops.push(WatchedLoop { steps, recent, is_reported, is_stepping: true });
                Some(())
            };
            let Some(main @ (tally, _)) = self.main_loop(|_| true) else { break };
            if add(main, phase == 0).is_none() || !tally.has_stopped(&self.log) {
                break;
            }
            let stepping = self.main_loop(|tally| !tally.has_stopped(&self.log));
            if stepping.and_then(|stepping| add(stepping, false)).is_some() {
                break;
            }
            // A loop is learned only once it has most of a log, so the search goes on in what has come since.
            let reached = tally.reached;
            let mut log = self.log;
            log.skip(reached);
            self = Self { log, loops: self.loops, ..Self::new(self.id, self.pid, false) };
        }
        loops
    }

    /// Among the loops that are `eligible`.
    fn main_loop(&self, eligible: impl Fn(&Tally) -> bool) -> Option<(&Tally, Marker)> {
        let marked = self.marked.iter().filter(|(_, tally)| tally.count > 0 && eligible(tally));
        let marked = marked.max_by_key(|(marked, tally)| (marked.mark, tally.weight_ns));
        let detected = self.detected.iter().filter(|(_, tally)| eligible(tally));
        let detected = detected.max_by_key(|(_, tally)| tally.weight_ns);
        let marked = marked.filter(|(marked, own)| {
            detected.is_none_or(|(_, other)| match marked.mark {
                Mark::Declared => true,
                // The marks are of a side show.
                _ if own.weight_ns < other.weight_ns / 4 && own.count < other.count / 2 => false,
                Mark::Likely => true,
                Mark::Epoch => other.count < own.count * 2,
                // Marks that come several times in each period are layers.
                _ => own.count < other.count * 2,
            })
        });
        Some(match (marked, detected) {
            (Some((marked, tally)), _) => (tally, (Some(marked.name), None)),
            (None, Some((detected, tally))) => match detected.cadence.boundary.anchor {
                Anchor::Kernel(name) => (tally, (None, Some(name))),
                Anchor::Wait | Anchor::Break => (tally, (None, None)),
            },
            (None, None) => return None,
        })
    }
}

/// Adds a loop, in place of the one that ran for the shortest time if there are too many.
fn admit<L>(loops: &mut Vec<(L, Tally)>, new: (L, Tally)) {
    if loops.len() == MAX_LOOPS {
        loops.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.weight_ns));
        loops.pop();
    }
    loops.push(new);
}
