//! Turns events into the two columns of a block.

use super::{Guesses, direction_code, guess_queued_ns, shape, tag, timing, untimed_code};
use crate::formats::json::json;
use crate::formats::varint::{self, step};
use crate::model::event::{Call, Command, Event, HostMemory, KernelId, Shape, SiteId, Span, Timing, Work};

#[derive(Default)]
pub struct Encoder<const CALLS: usize> {
    facts: Vec<u8>,
    times: Vec<u8>,
    guesses: Guesses<CALLS>,
}

impl<const CALLS: usize> Encoder<CALLS> {
    pub fn size(&self) -> usize {
        self.facts.len() + self.times.len()
    }

    /// The payload that holds the events since the last one.
    pub fn take_block(&mut self) -> Vec<u8> {
        let mut payload = Vec::with_capacity(self.size() + 10);
        varint::put(&mut payload, self.facts.len() as u64);
        payload.append(&mut self.facts);
        payload.append(&mut self.times);
        payload
    }

    pub fn event(&mut self, event: &Event) {
        match event {
            Event::Call(call) => self.call(call),
            Event::Work(work) => self.work(work),
            Event::Memory(memory) => {
                self.facts([tag::MEMORY, memory.device.0.into(), memory.upper_bound.into(), memory.bytes]);
                self.time(step(self.guesses.host, memory.time.0));
                self.guesses.host = memory.time.0;
            }
            Event::Range(range) => {
                let flags = u64::from(range.unfinished) | u64::from(range.crosses) << 1;
                self.facts([tag::RANGE, range.thread.0.into(), range.label.0.into(), flags]);
                self.span(self.guesses.host, range.span);
                self.guesses.host = range.span.start.0;
            }
            Event::Dependency(dependency) => {
                let after = dependency.after.0 as i64;
                let (to, from) =
                    (step(self.guesses.work_correlation, after), step(after, dependency.before.0 as i64));
                self.facts([tag::DEPENDENCY, to, from]);
                self.time(step(self.guesses.device, dependency.time.0));
            }
            Event::RuntimeCall(call) => {
                let failed = call.error.is_some().into();
                self.facts([tag::RUNTIME_CALL, call.thread.0.into(), call.function.0.into(), failed]);
                call.error.iter().for_each(|error| self.text(error));
                self.span(self.guesses.host, call.span);
                self.time(call.self_ns);
                self.guesses.host = call.span.start.0;
            }
            Event::Tally(_) => {}
            _ => {
                if let Event::Kernel(..) = event {
                    self.guesses.shapes.push(None);
                }
                self.facts([tag::JSON]);
                self.text(&json(event));
            }
        }
    }

    #[inline]
    fn facts<const N: usize>(&mut self, values: [u64; N]) {
        values.into_iter().for_each(|value| varint::put(&mut self.facts, value));
    }

    fn text(&mut self, text: &str) {
        self.facts([text.len() as u64]);
        self.facts.extend_from_slice(text.as_bytes());
    }

    fn size_if_known(&mut self, bytes: Option<u64>) {
        match bytes {
            Some(bytes) => self.facts([1, bytes]),
            None => self.facts([0]),
        }
    }

    fn time(&mut self, value: u64) {
        varint::put(&mut self.times, value);
    }

    fn span(&mut self, guess: i64, span: Span) {
        self.time(step(guess, span.start.0));
        self.time(span.duration_ns());
    }

    fn site(&mut self, site: Option<SiteId>) {
        if let Some(site) = site {
            self.facts([tag::SITE, site.0.into()]);
        }
    }

    fn call(&mut self, call: &Call) {
        self.site(call.site);
        let flags =
            u64::from(call.waited) | u64::from(call.error.is_some()) << 1 | u64::from(call.rebuilt) << 2;
        let correlation = step(self.guesses.call_correlation, call.correlation.0 as i64);
        self.facts([tag::CALL, call.thread.0.into(), call.function.0.into(), correlation, flags]);
        self.size_if_known(call.bytes);
        if let Some(error) = &call.error {
            self.text(error);
        }
        self.span(self.guesses.host, call.span);
        self.guesses.note_call(call);
    }

    fn work(&mut self, work: &Work) {
        self.site(work.site);
        self.command(work.command);
        let correlation = work.correlation.0 as i64;
        self.facts([
            work.queue.0.into(),
            work.thread.0.into(),
            step(self.guesses.work_correlation, correlation),
            step(correlation, work.flow.0 as i64),
            step(self.guesses.submitted(work.correlation), work.submitted.0),
        ]);
        self.guesses.work_correlation = correlation;
        match work.timing {
            Timing::Untimed(reason) => self.facts([timing::UNTIMED + untimed_code(reason)]),
            Timing::Timed { span, queued_ns, one_in } => {
                if one_in > 1 {
                    self.facts([timing::SAMPLED, one_in.into()]);
                }
                self.facts([if queued_ns.is_some() { timing::TIMED_AND_QUEUED } else { timing::TIMED }]);
                self.span(self.guesses.work_start(work.submitted), span);
                self.guesses.device = span.end.0;
                if let Some(ns) = queued_ns {
                    self.time(step(guess_queued_ns(work.submitted, span.start), ns as i64));
                }
            }
        }
    }

    fn command(&mut self, command: Command) {
        let (tag, direction, bytes) = match command {
            Command::Kernel { kernel, shape } => return self.launch(kernel, shape),
            Command::Batch { name } => return self.facts([tag::BATCH, name.0.into()]),
            Command::Copy { direction, bytes, host } => match host {
                None => (tag::COPY, Some(direction), bytes),
                Some(HostMemory::Pageable) => (tag::PAGEABLE_COPY, Some(direction), bytes),
                Some(HostMemory::Pinned) => (tag::PINNED_COPY, Some(direction), bytes),
            },
            Command::Fill { bytes } => (tag::FILL, None, bytes),
            Command::Map { bytes } => (tag::MAP, None, bytes),
            Command::Unmap { bytes } => (tag::UNMAP, None, bytes),
            Command::Migrate { direction, bytes } => (tag::MIGRATE, Some(direction), bytes),
        };
        self.facts([tag]);
        if let Some(direction) = direction {
            self.facts([direction_code(direction)]);
        }
        self.size_if_known(bytes);
    }

    fn launch(&mut self, kernel: KernelId, shape: Option<Shape>) {
        self.facts([tag::KERNEL, kernel.0.into()]);
        if std::mem::replace(&mut self.guesses.shapes[kernel.index()], shape) == shape {
            return self.facts([shape::AS_BEFORE]);
        }
        let Some(Shape { global, local }) = shape else { return self.facts([shape::NONE]) };
        self.facts([if local.is_some() { shape::GLOBAL_AND_LOCAL } else { shape::GLOBAL }]);
        self.facts(global);
        if let Some(local) = local {
            self.facts(local.map(u64::from));
        }
    }
}
