//! Converts traces, merges them, and cuts a window out of them, reading each once.
//!
//! A plain conversion keeps the events and their order, so the new file gives the very summary of the old.
//! Whatever else is left out, the new file says so.

mod crossing;
mod documents;
mod merge;
mod renumber;
mod window;

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};

use super::recorder::{Destination, Recorder, RunOutput};
use crate::formats::read_trace;
use crate::formats::reader::{Consumer, Trace};
use crate::model::event::{Event, Start};
use crate::model::footer::Footer;
use crate::model::summary::Coverage;
use crate::model::units::count;
pub(super) use window::WindowFilter;
pub use window::{Miss, Window};

pub struct Source {
    /// As messages are to call it.
    pub name: String,
    pub input: Box<dyn Read + Send>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} {1}")]
    Read(String, crate::formats::error::ReadError),
    #[error("{0} is on a clock that is decades from the others, so it cannot be merged with them")]
    OtherClock(String),
    #[error("the timeline {0}")]
    Window(Miss),
    #[error("cannot merge the traces in a temporary file: {0}; set TMPDIR to a folder with room")]
    Scratch(io::Error),
    #[error("{0}")]
    Document(io::Error),
    #[error(transparent)]
    NoSuchStep(#[from] super::NoSuchStep),
    #[error("the export was stopped, so nothing was written")]
    Stopped,
}

pub struct Export<'a> {
    pub window: Window,
    pub max_size: u64,
    /// The name of the ranges that documents take for steps.
    pub step: Option<&'a str>,
    /// Setting it ends the reading. The files are then closed with what they have, unless one is a document.
    pub stop: &'a AtomicBool,
}

/// Input that ends when told to.
struct Stoppable<'a> {
    input: Box<dyn Read + Send>,
    stop: &'a AtomicBool,
}

impl Read for Stoppable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Relaxed: the flag stands alone, and publishes no other data.
        if self.stop.load(Ordering::Relaxed) { Ok(0) } else { self.input.read(buffer) }
    }
}

/// Begins the files once the run's start is known.
struct LazyRecorder {
    destinations: Vec<Destination>,
    max_size: u64,
    recorder: Option<Recorder>,
}

impl Consumer for LazyRecorder {
    fn start(&mut self, start: &Start) {
        let destinations = std::mem::take(&mut self.destinations);
        self.recorder = Some(Recorder::new(start.clone(), destinations, self.max_size));
    }

    fn event(&mut self, event: &Event) {
        self.recorder.iter_mut().for_each(|recorder| recorder.release(event));
    }
}

impl Export<'_> {
    /// There must be a source. After an error the destinations hold nothing of use.
    pub fn run(&self, sources: Vec<Source>, destinations: Vec<Destination>) -> Result<RunOutput, Error> {
        if destinations.iter().any(|(format, _)| format.is_document()) {
            return self.with_documents(sources, destinations);
        }
        let mut files = LazyRecorder { destinations, max_size: self.max_size, recorder: None };
        let footer = self.read_window(sources, &mut files)?;
        Ok(files.recorder.expect("a trace that was read has a start").close(footer))
    }

    fn read_window(&self, sources: Vec<Source>, consumer: &mut impl Consumer) -> Result<Footer, Error> {
        if self.window == Window::default() {
            return self.read(sources, consumer);
        }
        let mut filter = WindowFilter::new(self.window, consumer);
        let footer = self.read(sources, &mut filter)?;
        filter.finish(footer).map_err(Error::Window)
    }

    fn read(&self, sources: Vec<Source>, consumer: &mut impl Consumer) -> Result<Footer, Error> {
        match <[Source; 1]>::try_from(sources) {
            Ok([source]) => Ok(read_source(source, self.stop, consumer)?.footer),
            Err(sources) => merge::merge(sources, self.stop, consumer),
        }
    }
}

/// The new file will be closed, so its footer has to tell that the old one was not.
fn read_source(source: Source, stop: &AtomicBool, consumer: &mut impl Consumer) -> Result<Trace, Error> {
    let Source { name, input } = source;
    let mut trace =
        read_trace(Stoppable { input, stop }, consumer).map_err(|error| Error::Read(name.clone(), error))?;
    if let Coverage::CutOff { bytes, .. } = trace.coverage {
        // Relaxed: as above.
        let cause = if stop.load(Ordering::Relaxed) { "was read only up to" } else { "is cut off at" };
        let unknown = "its tallied calls, losses and exit status are unknown";
        let end = &mut trace.footer.end;
        (end.altered, end.cut_off) = (true, true);
        end.notices.push(format!("{name} {cause} byte {}; {unknown}.", count(bytes)));
    }
    Ok(trace)
}
