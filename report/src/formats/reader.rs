//! What every trace reader gives.
//!
//! A reader hands a [`Consumer`] one start and then events that keep the event model's promises, whatever the file
//! holds. So code that takes one format takes them all.

use crate::model::event::{Call, Event, Start, Work};
use crate::model::footer::Footer;
use crate::model::summary::Coverage;

/// Where a reader's events go, nearly in order of start. Tallies come in the [`Footer`] instead.
pub trait Consumer {
    /// Called once, before any event.
    fn start(&mut self, start: &Start);
    fn event(&mut self, event: &Event);

    /// These two kinds come by the million, so a reader may give them without an [`Event`] around them.
    #[inline(always)]
    fn call(&mut self, call: &Call) {
        self.event(&Event::Call(call.clone()));
    }

    #[inline(always)]
    fn work(&mut self, work: &Work) {
        self.event(&Event::Work(*work));
    }
}

/// How a reader found its file to end.
pub enum Ending {
    Closed(Box<Footer>),
    /// `known` is what a reader can still tell, beyond the events.
    CutOff {
        bytes: u64,
        known: Option<Box<Footer>>,
    },
}

/// What is known of a trace once all its events are read.
pub struct Trace {
    pub start: Start,
    /// That of a cut-off trace is made up from its last event.
    pub footer: Footer,
    pub coverage: Coverage,
}
