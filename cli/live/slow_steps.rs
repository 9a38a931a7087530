//! Spots the steps that took many times as long as the median.
//!
//! About once a second, a thread of its own works out the steps so far from a copy of the run's totals. Those list the
//! slowest steps with what differed in each, so none is missed between two looks.

use std::collections::VecDeque;
use std::fmt::{self, Display};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use xpuprof_report::model::event::{End, Span, Time};
use xpuprof_report::model::names::KernelNames;
use xpuprof_report::model::totals::{self, Cause, CauseKind, WatchedLoop};
use xpuprof_report::model::units::{count, duration, significant};
use xpuprof_report::present::content::steps::cause;
use xpuprof_report::present::text::printable;

use super::ranking::StepId;
use super::service::step_back;
use super::triggers::MAX_FILES;
use crate::collect::Rounds;
use crate::traces::live::LiveTrace;

const PERIOD: Duration = Duration::from_secs(1);
/// It looks less often if copying would take more than this part of the draining thread's time.
const REST_FACTOR: u32 = 200;
/// Fewer steps have no median to go by.
const MIN_STEPS: u64 = 5;
/// A snapshot has this much on each side of its step, or that many usual steps if they take longer.
const MARGIN_NS: u64 = 1_000_000_000;
const MARGIN_STEPS: u64 = 2;
const MAX_REMEMBERED: usize = 1024;

#[derive(Clone)]
pub struct SlowStep {
    pub id: StepId,
    pub sentence: Sentence,
    pub window: Span,
}

/// What happened and what differed, which it displays in printable words.
#[derive(Clone)]
pub struct Sentence {
    index: u64,
    /// Its loop is the one that a report has.
    is_reported: bool,
    /// If several processes have steps.
    pid: Option<u32>,
    wall_ns: u64,
    median_ns: u64,
    causes: Vec<String>,
}

pub struct SlowStepWatch {
    factor: f64,
    rounds: Rounds,
    looking: Option<JoinHandle<Vec<WatchedLoop>>>,
    /// From the latest look.
    loops: Vec<WatchedLoop>,
    /// The slow steps that were found.
    found: VecDeque<StepId>,
    /// The best of those that are not saved yet, best first.
    waiting: Vec<SlowStep>,
    /// Where the window of the next step would begin, by the look before the last, and by the last. The last step that
    /// a look sees may yet grow, as its commands end.
    next_windows: [Time; 2],
    has_judged: bool,
}

fn margin_ns(median_ns: u64) -> i64 {
    MARGIN_NS.max(median_ns.saturating_mul(MARGIN_STEPS)) as i64
}

impl Sentence {
    /// `watched` is among `loops`.
    fn of(slow: &totals::SlowStep, watched: &WatchedLoop, loops: &[WatchedLoop]) -> Self {
        let (pid, mut names) = (watched.steps.pid, KernelNames::default());
        let causes = slow.causes.iter().map(|why| match (why.kind, &why.name) {
            (CauseKind::Kernel | CauseKind::Idle, Some(symbol)) => {
                cause(&Cause { name: Some(names.of(symbol).short.clone()), ..why.clone() }, 1)
            }
            _ => cause(why, 1),
        });
        Self {
            index: slow.step.index,
            is_reported: watched.is_reported,
            pid: loops.iter().any(|other| other.steps.pid != pid).then_some(pid),
            wall_ns: slow.step.span.duration_ns(),
            median_ns: watched.steps.percentile_ns(50).unwrap_or(0),
            causes: causes.collect(),
        }
    }
}

impl Display for Sentence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let causes = printable(&self.causes.join(", "));
        write!(
            out,
            "Step {}{}{} took {}, {}× the median of {}: {}.",
            count(self.index),
            if self.is_reported { "" } else { " of another loop" },
            self.pid.map(|pid| format!(" of process {pid}")).unwrap_or_default(),
            duration(self.wall_ns),
            significant(self.wall_ns as f64 / self.median_ns.max(1) as f64),
            duration(self.median_ns),
            if causes.is_empty() { "no one cause stands out" } else { &causes },
        )
    }
}

impl SlowStepWatch {
    pub fn new(factor: f64, start: Time) -> Self {
        let (looking, found, waiting, next_windows) = (None, VecDeque::new(), Vec::new(), [start; 2]);
        Self {
            factor,
            rounds: Rounds::new(REST_FACTOR, PERIOD),
            loops: Vec::new(),
            looking,
            found,
            waiting,
            next_windows,
            has_judged: false,
        }
    }

    pub fn look(&mut self, trace: &mut LiveTrace, settled: Time) {
        if let Some(Ok(steps)) = self.looking.take_if(|thread| thread.is_finished()).map(JoinHandle::join) {
            self.judge(steps);
        }
        if self.looking.is_none() {
            self.rounds.run_if_due(|| {
                let interim = trace.interim(false);
                let work_out = move || {
                    step_back();
                    interim.steps(settled)
                };
                self.looking = thread::Builder::new().name("steps".into()).spawn(work_out).ok();
            });
        }
    }

    /// For the steps since the last look, once the run is over.
    pub fn look_last(&mut self, trace: &mut LiveTrace, end: &End) {
        self.judge(trace.interim(false).last_steps(end));
    }

    /// The main loop is first. It may yet go on after another, so the timeline is kept for its next step.
    fn judge(&mut self, loops: Vec<WatchedLoop>) {
        let judged = loops.iter().filter(|watched| watched.steps.wall.count >= MIN_STEPS);
        let (kept_from, mut next_window) = (self.next_windows[0], None);
        for (watched, median_ns) in
            judged.filter_map(|watched| Some((watched, watched.steps.percentile_ns(50)?)))
        {
            let margin_ns = margin_ns(median_ns);
            next_window.get_or_insert(Time(watched.steps.steady.end.0 - margin_ns));
            for slow in &watched.steps.slowest {
                let id @ StepId { span, .. } = StepId { pid: watched.steps.pid, span: slow.step.span };
                if span.duration_ns() as f64 > median_ns as f64 * self.factor
                    && span.end > kept_from
                    && !self.found.iter().any(|known| known.is(id))
                {
                    self.found.push_back(id);
                    let window =
                        Span { start: Time(span.start.0 - margin_ns), end: Time(span.end.0 + margin_ns) };
                    self.waiting.push(SlowStep { id, sentence: Sentence::of(slow, watched, &loops), window });
                }
            }
        }
        self.found.drain(..self.found.len().saturating_sub(MAX_REMEMBERED));
        self.waiting.sort_by_key(|step| step.id.rank(&loops));
        self.waiting.truncate(MAX_FILES);
        self.loops = loops;
        if let Some(time) = next_window {
            (self.next_windows, self.has_judged) =
                ([self.next_windows[1], time.max(self.next_windows[1])], true);
        }
    }

    pub fn wanted_from(&self) -> Time {
        self.waiting.iter().map(|step| step.window.start).fold(self.next_windows[0], Time::min)
    }

    /// The best step whose window is over, and its place among the `saved`. It forgets those that deserve none.
    pub fn next(
        &mut self,
        saved: impl Iterator<Item = StepId>,
        has_settled: impl Fn(Time) -> bool,
    ) -> Option<(SlowStep, usize)> {
        if self.waiting.is_empty() {
            return None;
        }
        let ranks = Vec::from_iter(saved.map(|id| id.rank(&self.loops)));
        let worst = ranks.iter().zip(0..).max().filter(|_| ranks.len() == MAX_FILES);
        self.waiting.retain(|step| worst.is_none_or(|(bar, _)| step.id.rank(&self.loops) < *bar));
        let due = self.waiting.iter().position(|step| has_settled(step.window.end))?;
        Some((self.waiting.remove(due), worst.map_or(ranks.len(), |(_, place)| place)))
    }

    /// A step's sentence, as the latest look has it. After the last look, that agrees with the report.
    pub fn retell(&self, step: &SlowStep) -> Sentence {
        match step.id.find(&self.loops) {
            Some((watched, place)) => Sentence::of(&watched.steps.slowest[place], watched, &self.loops),
            None => Sentence { is_reported: false, ..step.sentence.clone() },
        }
    }

    /// Silence would pass for a run with no slow step.
    pub fn notice(&self) -> Option<String> {
        let sentence =
            "--snapshot-on slow-step found too few steps to watch. Mark each with an NVTX or ITT range.";
        (!self.has_judged).then(|| sentence.to_owned())
    }
}
