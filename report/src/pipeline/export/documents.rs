//! An export that has a page or a database among its outputs. Those keep the traces apart, as `report` does.
//!
//! A source may be a pipe, so each is read once, into a capture from which every output is then made.

use std::io::{self, Read};
use std::sync::atomic::Ordering;

use super::{Error, Export, Source, Stoppable, Window};
use crate::formats::{self, container};
use crate::pipeline::check_step;
use crate::pipeline::documents::{self, Captures};
use crate::pipeline::recorder::{Destination, RunOutput};

impl Export<'_> {
    pub(super) fn with_documents(
        &self,
        sources: Vec<Source>,
        outputs: Vec<Destination>,
    ) -> Result<RunOutput, Error> {
        let made = self.make(sources, outputs);
        // Relaxed: the flag stands alone, and publishes no other data.
        if self.stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { made }
    }

    fn make(&self, sources: Vec<Source>, outputs: Vec<Destination>) -> Result<RunOutput, Error> {
        let names = Vec::from_iter(sources.iter().map(|source| source.name.clone()));
        let are_documents = Vec::from_iter(outputs.iter().map(|(format, _)| format.is_document()));
        let (wanted, traces): (Vec<_>, Vec<_>) =
            outputs.into_iter().partition(|(format, _)| format.is_document());
        let (captures, converted) = if traces.is_empty() {
            (self.capture(sources)?, None)
        } else {
            // The window of a merged trace counts from the earliest start, and that of a document from each run's.
            let whole = Export { window: Window::default(), ..*self }.capture(sources)?;
            let source =
                |(name, capture): (&String, _)| Source { name: name.clone(), input: Box::new(capture) };
            let sources = || Vec::from_iter(names.iter().zip(whole.runs()).map(source));
            let converted = self.run(sources(), traces)?;
            (if self.window == Window::default() { whole } else { self.capture(sources())? }, Some(converted))
        };
        let job = captures
            .into_job(self.step, self.stop)
            .map_err(|(at, error)| Error::Read(names[at].clone(), error))?;
        check_step(self.step, &names[0], &job.summary.runs)?;
        let mut written =
            Vec::from_iter(wanted.into_iter().map(|output| documents::write(&job, output))).into_iter();
        let RunOutput { summary, files } =
            converted.unwrap_or(RunOutput { summary: job.summary, files: Vec::new() });
        let mut traces = files.into_iter();
        let next = |is_document| if is_document { written.next() } else { traces.next() };
        Ok(RunOutput { summary, files: are_documents.into_iter().filter_map(next).collect() })
    }

    fn capture(&self, sources: Vec<Source>) -> Result<Captures, Error> {
        let mut captures = Captures::new().map_err(Error::Document)?;
        for Source { name, mut input } in sources {
            let head = formats::head(&mut input).map_err(|error| Error::Read(name.clone(), error.into()))?;
            let is_as_wanted = self.window == Window::default() && head.starts_with(&container::MAGIC);
            let input = Box::new(io::Cursor::new(head).chain(input));
            let captured = if is_as_wanted {
                captures.copy_run(Stoppable { input, stop: self.stop })
            } else {
                let footer = self.read_window(vec![Source { name, input }], &mut captures)?;
                captures.end_run(&footer)
            };
            captured.map_err(Error::Document)?;
        }
        Ok(captures)
    }
}
