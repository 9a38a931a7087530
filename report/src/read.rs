//! The one way into a trace file. Its content picks the reader, never its name.
//!
//! Every reader hands a [`Consumer`] one start and then events that keep the event model's promises, whatever the
//! file holds. So whatever takes one format takes them all.

use std::io::Read;

use crate::closing::Closing;
use crate::event::{Event, Start, Time};
use crate::format::{self, Format};
use crate::order::span_of;
use crate::summary::{Coverage, Run, Totaller};
use crate::{ReadError, chrome, compact, foreign, perfetto};

/// Where a reader's events go, nearly in order of start. Tallies come in the [`Closing`] instead.
pub trait Consumer {
    /// Called once, before any event.
    fn start(&mut self, start: &Start);
    fn event(&mut self, event: &Event);
}

/// How a reader found its file to end.
pub enum Ending {
    Closed(Box<Closing>),
    /// `known` is what a reader can still tell, beyond the events.
    CutOff {
        bytes: u64,
        known: Option<Box<Closing>>,
    },
}

/// What is known of a trace once all its events are read.
pub struct Trace {
    pub start: Start,
    /// That of a cut-off trace is made up from its last event.
    pub closing: Closing,
    pub coverage: Coverage,
}

/// Passes events on, and notes what a cut-off trace cannot say of itself.
struct Watch<'a, C> {
    consumer: &'a mut C,
    start: Option<Start>,
    events: u64,
    latest: Time,
}

impl<C: Consumer> Consumer for Watch<'_, C> {
    fn start(&mut self, start: &Start) {
        (self.start, self.latest) = (Some(start.clone()), start.time);
        self.consumer.start(start);
    }

    #[inline(always)]
    fn event(&mut self, event: &Event) {
        if let Some(span) = span_of(event) {
            self.events += 1;
            self.latest = self.latest.max(span.end);
        }
        self.consumer.event(event);
    }
}

/// Reads a trace of any format.
pub fn read_trace(mut input: impl Read, consumer: &mut impl Consumer) -> Result<Trace, ReadError> {
    let mut watch = Watch { consumer, start: None, events: 0, latest: Time(0) };
    let head = format::head(&mut input)?;
    let input = head.as_slice().chain(input);
    let ending = match Format::of_head(&head) {
        Some(Format::Compact) => compact::read(input, &mut watch),
        Some(Format::Perfetto) => perfetto::read(&head, input, &mut watch),
        _ if Format::of_head(&format::gunzipped(&head)).is_some_and(|inner| inner != Format::Json) => {
            Err(ReadError::NotATrace("of gzipped files only JSON is read, so gunzip it"))
        }
        _ => match foreign::unread::of_head(&head).or(foreign::unread::of_head(&format::gunzipped(&head))) {
            Some(unread) => Err(unread),
            None => chrome::read(input, &mut watch),
        },
    }?;
    let (closing, coverage) = match ending {
        Ending::Closed(closing) => {
            let coverage = closing.capped.as_ref().map_or(Coverage::Whole, |cap| Coverage::Capped(cap.time));
            (*closing, coverage)
        }
        Ending::CutOff { bytes, .. } if watch.start.is_none() => return Err(ReadError::NoEvents(bytes)),
        Ending::CutOff { bytes, known } => (
            known.map_or(Closing::at(watch.latest), |known| *known),
            Coverage::CutOff { bytes, events: watch.events },
        ),
    };
    let start = watch.start.ok_or(ReadError::NotATrace("it holds no trace events"))?;
    Ok(Trace { start, closing, coverage })
}

impl Consumer for Totaller {
    fn start(&mut self, _: &Start) {}

    #[inline(always)]
    fn event(&mut self, event: &Event) {
        Totaller::event(self, event);
    }
}

/// Adds up a trace of any format.
pub fn read_run(input: impl Read) -> Result<Run, ReadError> {
    let mut totaller = Totaller::on_two_cores();
    let Trace { start, closing: Closing { end, tallies, capped }, coverage } =
        read_trace(input, &mut totaller)?;
    let totals = match capped {
        Some(capped) => capped.totals,
        None => totaller.finish(&start, &end, &tallies),
    };
    Ok(Run { start, end, totals, coverage })
}
