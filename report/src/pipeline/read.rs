//! Reads a trace file into the totals of its run.

use std::io::Read;

use crate::analysis::aggregate::Aggregator;
use crate::formats::error::ReadError;
use crate::formats::read_trace;
use crate::formats::reader::{Consumer, Trace};
use crate::model::event::{Event, Start};
use crate::model::footer::Footer;
use crate::model::summary::Run;

impl Consumer for Aggregator {
    fn start(&mut self, _: &Start) {}

    #[inline(always)]
    fn event(&mut self, event: &Event) {
        Aggregator::event(self, event);
    }
}

/// Adds up a trace of any format.
pub fn read_run(input: impl Read) -> Result<Run, ReadError> {
    let mut aggregator = Aggregator::on_two_cores();
    let Trace { start, footer: Footer { end, tallies, capped }, coverage } =
        read_trace(input, &mut aggregator)?;
    let totals = match capped {
        Some(capped) => capped.totals,
        None => aggregator.finish(&start, &end, &tallies),
    };
    Ok(Run { start, end, totals, coverage })
}
