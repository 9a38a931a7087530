//! Adds up the steps of one loop: it sets the warm-up apart, and keeps the slowest steps and a bounded history.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use super::causes::Profile;
use super::log::{Log, Stamp};
use super::names::Names;
use super::occupancy::Cursor;
use crate::model::event::{ProcessId, Span, Time};
use crate::model::stacks::StackTree;
use crate::model::totals::{
    Durations, LoopId, Parts, RECENT_STEPS, SlowStep, Step, StepBin, StepSource, Steps, add,
};

const SLOWEST: usize = 5;
const MAX_BINS: usize = 256;
/// The warm-up is judged once there are this many steps.
const JUDGED_STEPS: usize = 8;
/// A loop has stopped once the commands of so many steps have gone by without one.
pub const STOPPED_STEPS: u64 = 3;

/// Where a loop has cut a step out of a log.
#[derive(Clone)]
pub struct Cut {
    pub span: Span,
    pub commands: Range<usize>,
    /// Its start and its end are both known.
    pub is_measured: bool,
    /// It holds about what a typical step does.
    pub is_regular: bool,
}

/// What a loop needs of its log: the commands submitted from one time on, and the device's work from another.
#[derive(Clone, Copy)]
pub struct Resume {
    pub submitted: Time,
    pub start: Time,
}

#[derive(Clone)]
struct Measured {
    step: Step,
    cut: Cut,
    untimed: u64,
    is_estimated: bool,
    /// Its records are all in the log.
    is_in_log: bool,
}

impl Measured {
    fn profile(&self, log: &Log, cursor: &Cursor) -> Option<Profile> {
        self.is_in_log.then(|| Profile::of(self.step, &log.commands[self.cut.commands.clone()], log, cursor))
    }
}

#[derive(Clone, Default)]
pub struct Tally {
    /// Among its process's.
    pub number: u32,
    /// If it is wanted, every step that is not yet taken.
    pub listed: Option<Vec<Step>>,
    pub count: u64,
    /// The time of its regular steps, by which loops compete.
    pub weight_ns: u64,
    /// How many commands its process had submitted by the end of its latest regular step.
    pub reached: u64,
    /// The first steps, with their profiles, until the warm-up is judged.
    early: Vec<(Measured, Option<Profile>)>,
    warmup: Option<u64>,
    steady: Option<Span>,
    wall: Durations,
    parts: Parts,
    commands: u64,
    untimed: u64,
    is_estimated: bool,
    typical: Option<Profile>,
    slowest: Vec<(Step, Option<Profile>)>,
    history: Vec<StepBin>,
    /// Each bin is full at two to this power of steps.
    bin_order: u32,
    /// The latest steady steps.
    recent: VecDeque<Step>,
}

impl Tally {
    pub fn new(number: u32, lists: bool) -> Self {
        Self { number, listed: lists.then(Vec::new), ..Self::default() }
    }

    /// A log may hold tens of thousands of steps, so each is added up as it is measured.
    pub fn add(&mut self, cuts: &[Cut], log: &Log, cursor: &mut Cursor, is_last: bool) {
        if let Some(latest) = cuts.iter().rfind(|cut| cut.is_regular) {
            self.reached = log.dropped + latest.commands.end as u64;
        }
        if self.warmup.is_none() && self.early.len() + cuts.len() < JUDGED_STEPS && !is_last {
            for cut in cuts {
                let measured = self.measure(cut, log, cursor);
                let profile = measured.profile(log, cursor);
                self.early.push((measured, profile));
            }
            return;
        }
        let early = std::mem::take(&mut self.early);
        let all = early.iter().map(|(measured, _)| &measured.cut).chain(cuts);
        let warmup = *self.warmup.get_or_insert_with(|| {
            let first = early.first().map(|(first, _)| first.is_in_log);
            warmup(
                all.clone().collect(),
                first.or(cuts.first().map(|first| cursor.is_exact(first.span))) == Some(true),
            )
        });
        let numbered = (self.count - early.len() as u64..).zip(all);
        let steady = numbered.filter(|&(index, cut)| index >= warmup && cut.is_measured);
        let walls = steady.map(|(index, cut)| (index, wall_ns(cut)));
        walls.clone().for_each(|(_, ns)| self.wall.record(ns));
        let mut notable = Notable {
            slowest: Vec::new(),
            bar_ns: self.slowest.get(SLOWEST - 1).map(|(step, _)| step.span.duration_ns()),
            typical_index: self.more_typical(walls),
            typical: None,
        };
        early.iter().for_each(|(measured, _)| self.record(measured, warmup, &mut notable));
        for cut in cuts {
            let measured = self.measure(cut, log, cursor);
            self.record(&measured, warmup, &mut notable);
        }
        let profile = |measured: &Measured| match early.get(measured.step.index as usize) {
            Some((_, profile)) => profile.clone(),
            None => measured.profile(log, cursor),
        };
        self.typical = notable.typical.as_ref().and_then(profile).or(self.typical.take());
        self.slowest.extend(notable.slowest.iter().map(|slow| (slow.step, profile(slow))));
        self.slowest.sort_by_key(|(step, _)| Reverse(step.span.duration_ns()));
        self.slowest.truncate(SLOWEST);
    }

    /// Of some steps by index and wall time, the nearest to the median, if the typical one so far is further off.
    fn more_typical(&self, walls: impl Iterator<Item = (u64, u64)>) -> Option<u64> {
        let median_ns = self.wall.percentile_ns(50).unwrap_or(0);
        let distance = |ns: u64| ns.abs_diff(median_ns).max(median_ns / 50);
        let known = self.typical.as_ref().map_or(u64::MAX, |typical| distance(typical.wall_ns()));
        let (index, ns) =
            (known > median_ns / 50).then(|| walls.min_by_key(|(_, ns)| ns.abs_diff(median_ns)))??;
        (distance(ns) < known).then_some(index)
    }

    /// Whether the commands since its latest step are too many to be its next.
    pub fn has_stopped(&self, log: &Log) -> bool {
        let since = (log.dropped + log.commands.len() as u64).saturating_sub(self.reached);
        since > STOPPED_STEPS * self.commands.div_ceil(self.wall.count.max(1))
    }

    #[inline(always)]
    fn measure(&mut self, cut: &Cut, log: &Log, cursor: &mut Cursor) -> Measured {
        let step = Step { index: self.count, span: cut.span, parts: cursor.parts(cut.span) };
        self.count += 1;
        self.listed.iter_mut().for_each(|listed| listed.push(step));
        add(&mut self.weight_ns, if cut.is_regular { wall_ns(cut) } else { 0 });
        let commands = if log.all_timed { &[] } else { &log.commands[cut.commands.clone()] };
        let is_in_log = cursor.is_exact(cut.span);
        Measured {
            step,
            cut: cut.clone(),
            untimed: commands.iter().filter(|entry| entry.stamp == Stamp::Missing).count() as u64,
            is_estimated: !is_in_log || commands.iter().any(|entry| entry.stamp != Stamp::Timed),
            is_in_log,
        }
    }

    #[inline(always)]
    fn record(&mut self, measured: &Measured, warmup: u64, notable: &mut Notable) {
        let (Step { index, span, parts }, wall_ns) = (measured.step, wall_ns(&measured.cut));
        if index < warmup {
            return;
        }
        self.steady.get_or_insert(span).end = span.end;
        if !measured.cut.is_measured {
            return;
        }
        notable.offer(measured);
        if self.recent.len() == RECENT_STEPS {
            self.recent.pop_front();
        }
        self.recent.push_back(measured.step);
        self.parts.merge(parts);
        self.commands += measured.cut.commands.len() as u64;
        self.untimed += measured.untimed;
        self.is_estimated |= measured.is_estimated;
        let bin =
            StepBin { index, start: span.start, count: 1, wall_ns, min_ns: wall_ns, max_ns: wall_ns, parts };
        match self.history.last_mut() {
            Some(last) if last.count < 1 << self.bin_order => merge(last, &bin),
            _ => self.begin_bin(bin),
        }
    }

    #[cold]
    fn begin_bin(&mut self, bin: StepBin) {
        if self.history.len() == MAX_BINS {
            let joined = |pair: &mut [StepBin]| {
                let second = pair[1];
                merge(&mut pair[0], &second);
                pair[0]
            };
            self.history = self.history.chunks_mut(2).map(joined).collect();
            self.bin_order += 1;
        }
        self.history.push(bin);
    }

    /// With the latest steps. `None` if no steady step was measured. `range` marks them, if any does.
    pub fn finish(
        self,
        (process, pid): (ProcessId, u32),
        (range, anchor): (Option<u32>, Option<u32>),
        names: &Names,
        stacks: &StackTree,
    ) -> Option<(Steps, Vec<Step>)> {
        let explained = |(step, profile): &(Step, Option<Profile>)| {
            let both = profile.as_ref().zip(self.typical.as_ref());
            let causes = both.map(|(slow, typical)| slow.causes(typical, range, names, stacks));
            SlowStep { step: *step, causes: causes.unwrap_or_default() }
        };
        let name = range.map(|range| names.range(range)).or(anchor.map(|kernel| names.command(kernel)));
        let has_parts = self.parts.busy_ns() > 0 && self.untimed * 20 <= self.commands;
        let steps = Steps {
            pid,
            id: LoopId { process, number: self.number },
            source: if range.is_some() { StepSource::Range } else { StepSource::Detected },
            name: name.map(str::to_owned),
            count: self.count,
            warmup: self.warmup?,
            steady: self.steady.filter(|_| self.wall.count > 0)?,
            parts: has_parts.then_some(self.parts),
            estimated: self.is_estimated,
            commands: self.commands,
            typical: self.typical.as_ref().map(|typical| typical.step),
            slowest: self.slowest.iter().map(explained).collect(),
            wall: self.wall,
            history: self.history,
        };
        Some((steps, self.recent.into()))
    }
}

/// The steps of one log that get a [`Profile`].
struct Notable {
    /// The slowest first, and of equal ones the earlier.
    slowest: Vec<Measured>,
    /// What a step must exceed to be among them.
    bar_ns: Option<u64>,
    typical_index: Option<u64>,
    typical: Option<Measured>,
}

impl Notable {
    #[inline(always)]
    fn offer(&mut self, measured: &Measured) {
        let (ns, slowest) = (wall_ns(&measured.cut), &mut self.slowest);
        if Some(ns) > self.bar_ns {
            slowest.insert(slowest.partition_point(|slow| wall_ns(&slow.cut) >= ns), measured.clone());
            slowest.truncate(SLOWEST);
            self.bar_ns = slowest.get(SLOWEST - 1).map(|last| wall_ns(&last.cut)).or(self.bar_ns);
        }
        if Some(measured.step.index) == self.typical_index {
            self.typical = Some(measured.clone());
        }
    }
}

#[inline]
fn wall_ns(cut: &Cut) -> u64 {
    cut.span.duration_ns()
}

#[inline]
fn merge(bin: &mut StepBin, next: &StepBin) {
    bin.count += next.count;
    add(&mut bin.wall_ns, next.wall_ns);
    (bin.min_ns, bin.max_ns) = (bin.min_ns.min(next.min_ns), bin.max_ns.max(next.max_ns));
    bin.parts.merge(next.parts);
}

/// How many of the first steps are not whole, or take half as long again as the later ones do. At most half are.
fn warmup(steps: Vec<&Cut>, first_is_in_log: bool) -> u64 {
    let (earlier, later) = steps.split_at(steps.len() / 2);
    let mut later: Vec<_> = later.iter().filter(|step| step.is_measured).collect();
    later.sort_by_key(|step| wall_ns(step));
    let Some(typical) = later.get(later.len() / 2) else { return steps.len().min(1) as u64 };
    let is_warming = |(index, step): &(usize, &&Cut)| {
        let lacks_commands = first_is_in_log && step.commands.len() * 4 < typical.commands.len() * 3;
        !step.is_measured
            || *index == 0 && lacks_commands
            || wall_ns(step) > wall_ns(typical) + wall_ns(typical) / 2
    };
    earlier.iter().enumerate().take_while(is_warming).count() as u64
}
