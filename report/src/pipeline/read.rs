//! Reads a trace file, or a window of it, into the totals of its run.

use std::io::Read;

use super::export::{Miss, Window, WindowFilter};
use crate::analysis::aggregate::Aggregator;
use crate::formats::error::ReadError;
use crate::formats::read_trace;
use crate::formats::reader::{Consumer, Trace};
use crate::model::event::{Call, Event, Start, Work};
use crate::model::footer::Footer;
use crate::model::summary::{Coverage, Run};
use crate::model::units::duration;
use crate::present::text::printable;

impl Consumer for Aggregator {
    fn start(&mut self, _: &Start) {}

    #[inline(always)]
    fn event(&mut self, event: &Event) {
        Aggregator::event(self, event);
    }

    #[inline(always)]
    fn call(&mut self, call: &Call) {
        Aggregator::call(self, call);
    }

    #[inline(always)]
    fn work(&mut self, work: &Work) {
        Aggregator::work(self, work);
    }
}

/// What the user chose of a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    pub window: Window,
    /// The name of the ranges that are steps.
    pub step: Option<String>,
}

/// Each reads on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum FocusError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("has a timeline that {0}")]
    Window(Miss),
}

/// The user chose a name for the steps, and no range has it.
#[derive(Debug, thiserror::Error)]
#[error(
    "{file} has no whole range named \"{}\"{}; `xpuprof report {file} --by range` lists the names",
    printable(step),
    if *is_window { " within the window" } else { "" }
)]
pub struct NoSuchStep {
    file: String,
    step: String,
    is_window: bool,
}

/// Checks that one of `runs` has the steps that the user chose, if any. `file` is that of the first.
pub fn check_step(step: Option<&str>, file: &str, runs: &[Run]) -> Result<(), NoSuchStep> {
    let Some(step) = step.filter(|_| runs.iter().all(|run| run.totals.steps.is_empty())) else {
        return Ok(());
    };
    let is_window = runs.first().is_some_and(|run| run.end.window.is_some());
    Err(NoSuchStep { file: file.to_owned(), step: step.to_owned(), is_window })
}

/// Adds up a trace of any format.
pub fn read_run(mut input: impl Read) -> Result<Run, ReadError> {
    read_whole(&mut input, None)
}

/// The same, for what the user chose. A window gives what the trace that `export` cuts out of it would.
pub fn read_focused(mut input: impl Read, focus: &Focus) -> Result<Run, FocusError> {
    let step = focus.step.as_deref();
    if focus.window == Window::default() {
        return Ok(read_whole(&mut input, step)?);
    }
    let mut aggregator = Aggregator::on_two_cores(step);
    let mut filter = WindowFilter::new(focus.window, &mut aggregator);
    let Trace { start, footer, coverage } = read_trace(input, &mut filter)?;
    let start = Start { time: filter.start_time(), ..start };
    let Footer { end, .. } = filter.finish(footer).map_err(FocusError::Window)?;
    let coverage =
        if let Coverage::Capped(_) | Coverage::Latest(_) = coverage { Coverage::Whole } else { coverage };
    Ok(Run { totals: aggregator.finish(&start, &end, &[]), start, end, coverage })
}

/// It is not generic, so that the readers are compiled once, and together with the analyses that they call.
pub(super) fn read_whole(input: &mut dyn Read, step: Option<&str>) -> Result<Run, ReadError> {
    let mut aggregator = Aggregator::on_two_cores(step);
    let Trace { start, footer: Footer { mut end, tallies, capped }, coverage } =
        read_trace(input, &mut aggregator)?;
    let totals = match capped {
        Some(mut capped) => {
            if step.is_some() && capped.totals.steps.first().and_then(|steps| steps.name.as_deref()) != step {
                capped.totals.steps = aggregator.finish(&start, &end, &tallies).steps;
                let (part, from) = capped.from.map_or(("first", start.time), |from| ("last", from));
                let kept = duration(from.ns_until(capped.time));
                end.notices
                    .push(format!("The steps that --step chose are those of the timeline's {part} {kept}."));
            }
            capped.totals
        }
        None => aggregator.finish(&start, &end, &tallies),
    };
    Ok(Run { start, end, totals, coverage })
}
