//! The end of a live run's pipeline: one event stream in, a trace file and a summary out.
//!
//! Neither the size cap nor a write error ever stops the totals.

use std::io::{self, Write};

use crate::chrome::Writer;
use crate::closing::{Capped, Closing};
use crate::event::{End, Event, Sink, Span, Start, Time};
use crate::order::Order;
use crate::summary::{CallTotals, Coverage, Durations, Run, Summary, Totaller};

/// How many events may wait for the watermark: about 20 MB of them.
const ORDER_CAPACITY: usize = 1 << 17;

pub struct Recorder {
    start: Start,
    order: Order,
    totaller: Totaller,
    writer: Writer,
    /// By function id.
    tallies: Vec<CallTotals>,
}

pub struct Recorded {
    pub summary: Summary,
    /// How much was written.
    pub bytes: u64,
    /// Why writing stopped early. The printed summary tells of it too.
    pub error: Option<io::Error>,
}

impl Recorder {
    /// The timeline stops once it has reached `max_size` bytes. The closing block comes on top of that.
    pub fn new(start: Start, out: impl Write + Send + 'static, max_size: u64) -> Self {
        Self {
            writer: Writer::new(&start, Box::new(out), max_size),
            start,
            order: Order::new(ORDER_CAPACITY),
            totaller: Totaller::default(),
            tallies: Vec::new(),
        }
    }

    pub fn finish(mut self, end: End) -> Recorded {
        while let Some(event) = self.order.pop() {
            self.release(&event);
        }
        self.tallies.retain(|tally| tally.durations.count > 0);
        let totals = self.totaller.finish(Span { start: self.start.time, end: end.time }, &self.tallies);
        let capped_at = self.writer.capped_at();
        let capped = capped_at.map(|time| Capped { time, totals: totals.clone() });
        let (bytes, error) = self.writer.finish(&Closing { end: end.clone(), tallies: self.tallies, capped });
        let coverage = match &error {
            Some(error) => Coverage::WriteFailed(error.to_string()),
            None => capped_at.map_or(Coverage::Whole, Coverage::Capped),
        };
        Recorded {
            summary: Summary::of(vec![Run { start: self.start, end, totals, coverage }]),
            bytes,
            error,
        }
    }

    fn release(&mut self, event: &Event) {
        match event {
            Event::Function(_, function) => {
                self.tallies.push(CallTotals { name: function.name.clone(), ..CallTotals::default() });
            }
            Event::Tally(tally) => self.tallies[tally.function.index()].merge(&CallTotals {
                name: String::new(),
                durations: Durations::tallied(tally.count, tally.total_ns, tally.min_ns, tally.max_ns),
                errors: tally.errors,
                last_error: tally.last_error.as_deref().map(str::to_owned),
            }),
            _ => {}
        }
        self.totaller.event(event);
        self.writer.event(event);
    }
}

impl Sink for Recorder {
    fn event(&mut self, event: Event) {
        if let Some(event) = self.order.push(event) {
            self.release(&event);
        }
    }

    fn advance(&mut self, watermark: Time) {
        while let Some(event) = self.order.pop_before(watermark) {
            self.release(&event);
        }
        self.writer.flush();
    }
}
