//! Runs the trial on one device under the tracer, and sets what was traced beside what the trial itself saw.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use xpuprof_report::event::{Command, Direction, Event, FunctionId, Sink, Time, Timing, Untimed, Work};

use super::checks::{self, Check};
use super::child::{Failure, Kind, Question};
use super::trial::{self, Log, Step, Task};
use crate::collect::{Capture, Collector};
use crate::device::Address;
use crate::run::environment;

#[derive(Default, Serialize)]
pub struct Examination {
    pub passed: bool,
    /// Why the trial did not get to its end. There are then no checks.
    pub failure: Option<Failure>,
    /// After a failure: whether the trial did get there with no tracer, which makes the fault ours.
    pub works_untraced: Option<bool>,
    pub checks: Vec<Check>,
    pub notices: Vec<String>,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Sample {
    #[serde(flatten)]
    pub step: Step,
    /// Its start and end in the trace, on the clock of [`Step::host_ns`].
    pub traced_ns: Option<[i64; 2]>,
    pub untimed: Option<Untimed>,
}

#[derive(Default)]
struct Trace {
    work: Vec<Work>,
    functions: Vec<String>,
    open_call: Option<FunctionId>,
}

impl Sink for Trace {
    fn event(&mut self, event: Event) {
        match event {
            Event::Work(work) => self.work.push(work),
            Event::Function(_, function) => self.functions.push(function.name),
            Event::OpenCall(call) => self.open_call = Some(call.function),
            _ => {}
        }
    }

    fn advance(&mut self, _: Time) {}
}

impl Examination {
    pub fn of(address: Address, library: &Path, limit: Duration) -> Result<Self> {
        let mut collector =
            Collector::new(Capture::default()).context("cannot set up the link to a trial")?;
        let (question, mut trace) = (Question::Trial(address), Trace::default());
        let (link, zero) = (collector.environment(), collector.at_monotonic(0));
        let answer = question.ask_with::<Log>(
            limit,
            |command| _ = command.envs(environment::preloading(library)).envs(link),
            |news| collector.step(&mut trace, news),
        )?;
        let end = collector.finish(&mut trace).end;

        let log = match answer {
            Ok(log) => log,
            Err(mut failure) => {
                if let Some(function) = trace.open_call.filter(|_| failure.kind != Kind::Error) {
                    failure.message += &format!(" in {}", trace.functions[function.index()]);
                }
                let works_untraced = Some(question.ask::<Log>(limit)?.is_ok());
                return Ok(Self { failure: Some(failure), works_untraced, ..Self::default() });
            }
        };
        trace.work.sort_by_key(|work| work.submitted);
        let seen: Vec<_> = trace.work.iter().map(|work| task_of(work.command)).collect();
        let complete = checks::complete(&log, &seen, end.lost_records);
        let sample = |(index, &step): (usize, &Step)| {
            let (traced_ns, untimed) =
                match trace.work.get(index).filter(|_| complete.passed).map(|work| work.timing) {
                    Some(Timing::Timed { span, .. }) => {
                        (Some([span.start.0 - zero.0, span.end.0 - zero.0]), None)
                    }
                    Some(Timing::Untimed(why)) => (None, Some(why)),
                    None => (None, None),
                };
            Sample { step, traced_ns, untimed }
        };
        let samples: Vec<_> = log.iter().enumerate().map(sample).collect();
        let checks: Vec<_> = [complete].into_iter().chain(checks::of_times(&samples)).collect();
        let passed = checks.iter().all(|check| check.passed);
        Ok(Self { passed, checks, notices: end.notices, samples, ..Self::default() })
    }
}

/// `None` for what the trial never does.
fn task_of(command: Command) -> Option<Task> {
    const ALL: Option<u64> = Some(trial::BYTES);
    match command {
        Command::Kernel { .. } => Some(Task::Kernel),
        Command::Fill { bytes: ALL, .. } => Some(Task::Fill),
        Command::Copy { direction: Direction::HostToDevice, bytes: ALL, .. } => Some(Task::CopyToDevice),
        Command::Copy { direction: Direction::DeviceToHost, bytes: ALL, .. } => Some(Task::CopyToHost),
        _ => None,
    }
}
