//! The one way into a trace file. Its content picks the reader, never its name.

use std::io::Read;

use crate::formats::error::ReadError;
use crate::formats::reader::{Consumer, Ending, Trace};
use crate::formats::{Format, chrome, compact, foreign, gunzipped, head, perfetto};
use crate::model::event::{Call, Event, Span, Start, Time, Work};
use crate::model::footer::Footer;
use crate::model::summary::Coverage;

/// Passes events on, and notes what a cut-off trace cannot say of itself.
struct Counting<'a, C> {
    consumer: &'a mut C,
    start: Option<Start>,
    events: u64,
    latest: Time,
}

impl<C> Counting<'_, C> {
    fn count(&mut self, span: Span) {
        self.events += 1;
        self.latest = self.latest.max(span.end);
    }
}

impl<C: Consumer> Consumer for Counting<'_, C> {
    fn start(&mut self, start: &Start) {
        (self.start, self.latest) = (Some(start.clone()), start.time);
        self.consumer.start(start);
    }

    #[inline(always)]
    fn event(&mut self, event: &Event) {
        if let Some(span) = event.span() {
            self.count(span);
        }
        self.consumer.event(event);
    }

    #[inline(always)]
    fn call(&mut self, call: &Call) {
        self.count(call.span);
        self.consumer.call(call);
    }

    #[inline(always)]
    fn work(&mut self, work: &Work) {
        self.count(work.span());
        self.consumer.work(work);
    }
}

/// Reads a trace of any format.
pub fn read_trace(mut input: impl Read, consumer: &mut impl Consumer) -> Result<Trace, ReadError> {
    let mut counting = Counting { consumer, start: None, events: 0, latest: Time(0) };
    let head = head(&mut input)?;
    let input = head.as_slice().chain(input);
    let ending = match Format::of_head(&head) {
        Some(Format::Compact) => compact::read(input, &mut counting),
        Some(Format::Perfetto) => perfetto::read(&head, input, &mut counting),
        _ if Format::of_head(&gunzipped(&head)).is_some_and(|inner| inner != Format::Json) => {
            Err(ReadError::NotATrace("of gzipped files only JSON is read, so gunzip it"))
        }
        _ => {
            match foreign::unsupported::of_head(&head).or(foreign::unsupported::of_head(&gunzipped(&head))) {
                Some(unsupported) => Err(unsupported),
                None => chrome::read(input, &mut counting),
            }
        }
    }?;
    let (footer, coverage) = match ending {
        Ending::Closed(footer) => {
            let coverage = footer.capped.as_ref().map_or(Coverage::Whole, |cap| cap.coverage());
            (*footer, coverage)
        }
        Ending::CutOff { bytes, .. } if counting.start.is_none() => return Err(ReadError::NoEvents(bytes)),
        Ending::CutOff { bytes, known } => (
            known.map_or(Footer::at(counting.latest), |known| *known),
            Coverage::CutOff { bytes, events: counting.events },
        ),
    };
    let start = counting.start.ok_or(ReadError::NotATrace("it holds no trace events"))?;
    Ok(Trace { start, footer, coverage })
}
