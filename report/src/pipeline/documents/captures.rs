//! Keeps runs as compact captures, one after another in one nameless temporary file, to read them any number of times.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::formats::error::ReadError;
use crate::formats::reader::Consumer;
use crate::formats::writer::{TraceFile, TraceWriter};
use crate::formats::{compact, read_trace};
use crate::model::event::{Event, Start};
use crate::model::footer::Footer;
use crate::model::summary::Summary;
use crate::pipeline::read::read_whole;

pub struct Captures {
    file: Arc<File>,
    runs: Vec<Range<u64>>,
    /// For the run that has begun.
    writer: Option<compact::Writer>,
}

/// Captured runs and their totals, both in order of rank.
pub struct Job<'a> {
    pub summary: Summary,
    /// The name of the ranges that the user takes for steps.
    pub step: Option<&'a str>,
    runs: Vec<Capture>,
    stop: &'a AtomicBool,
}

/// One run's part of the file.
#[derive(Clone)]
pub struct Capture {
    file: Arc<File>,
    rest: Range<u64>,
}

impl Read for Capture {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min((self.rest.end - self.rest.start) as usize);
        self.file
            .read_at(&mut buffer[..most], self.rest.start)
            .inspect(|&count| self.rest.start += count as u64)
    }
}

/// Input that fails once `stop` is set, so that no part of a run passes for the whole.
struct Abortable<'a>(Capture, &'a AtomicBool);

impl Read for Abortable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Relaxed: the flag stands alone, and publishes no other data.
        if self.1.load(Ordering::Relaxed) { Err(io::Error::other("stopped")) } else { self.0.read(buffer) }
    }
}

fn no_room(error: io::Error) -> io::Error {
    let cause = error.kind();
    io::Error::other(format!(
        "cannot keep the events in a temporary file: {cause}; set TMPDIR to a folder with room"
    ))
}

impl Consumer for Captures {
    fn start(&mut self, start: &Start) {
        let sink: Box<dyn Write + Send> = Box::new(self.file.clone());
        self.writer = Some(compact::Writer::new(start, TraceFile::new(sink, false)));
    }

    #[inline]
    fn event(&mut self, event: &Event) {
        self.writer.iter_mut().for_each(|writer| writer.event(event));
    }
}

impl Captures {
    pub fn new() -> io::Result<Self> {
        Ok(Self { file: Arc::new(tempfile::tempfile().map_err(no_room)?), runs: Vec::new(), writer: None })
    }

    pub fn end_run(&mut self, footer: &Footer) -> io::Result<()> {
        let written = Box::new(self.writer.take().expect("a run begins before it ends")).finish(footer);
        self.add(written.bytes);
        written.error.map_or(Ok(()), |error| Err(no_room(error)))
    }

    /// Takes a run that is a compact capture already. Whether it is sound shows when it is read.
    pub fn copy_run(&mut self, mut capture: impl Read) -> io::Result<()> {
        io::copy(&mut capture, &mut &*self.file).map(|bytes| self.add(bytes)).map_err(no_room)
    }

    fn add(&mut self, bytes: u64) {
        let start = self.runs.last().map_or(0, |run| run.end);
        self.runs.push(start..start + bytes);
    }

    /// In the order in which they came.
    pub fn runs(&self) -> impl Iterator<Item = Capture> {
        self.runs.iter().map(|rest| Capture { file: self.file.clone(), rest: rest.clone() })
    }

    /// Setting `stop` makes this, and any reading of the job, fail. An error has its run's place among [`Self::runs`].
    pub fn into_job<'a>(
        self,
        step: Option<&'a str>,
        stop: &'a AtomicBool,
    ) -> Result<Job<'a>, (usize, ReadError)> {
        let read = |(index, capture): (usize, Capture)| {
            Ok((
                read_whole(&mut Abortable(capture.clone(), stop), step).map_err(|error| (index, error))?,
                capture,
            ))
        };
        let mut runs: Vec<_> = self.runs().enumerate().map(read).collect::<Result<_, _>>()?;
        runs.sort_by_key(|(run, _)| run.start.rank.map_or(u32::MAX, |rank| rank.rank));
        let (totals, runs) = runs.into_iter().unzip();
        Ok(Job { summary: Summary::of(totals), step, runs, stop })
    }
}

impl Job<'_> {
    /// Gives `visit` each event of a run, and returns its footer.
    pub fn replay(&self, run: usize, visit: impl FnMut(&Event)) -> io::Result<Footer> {
        struct Visitor<F>(F);
        impl<F: FnMut(&Event)> Consumer for Visitor<F> {
            fn start(&mut self, _: &Start) {}

            fn event(&mut self, event: &Event) {
                self.0(event);
            }
        }
        let input = Abortable(self.runs[run].clone(), self.stop);
        read_trace(input, &mut Visitor(visit)).map(|trace| trace.footer).map_err(io::Error::other)
    }
}
