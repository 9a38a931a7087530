//! Writes a compact capture. It has no size cap, and holds back one block at most.

use std::io;

use super::encode::Encoder;
use super::{CONTENT, EVENTS, FOOTER, PADDING, PART, REMEMBERED_CALLS, START};
use crate::formats::container::{self, Kind, MAX_BLOCK_BYTES};
use crate::formats::expansion;
use crate::formats::json::json;
use crate::formats::writer::{TraceFile, TraceWriter, WriteOutcome};
use crate::model::event::{Event, Start, Time};
use crate::model::footer::Footer;

/// Long enough for a training step to repeat within it, and short enough to be read from the cache.
const BLOCK_BYTES: usize = 512 << 10;

/// Makes the bytes of a capture, for a file of their own or to travel inside another.
pub struct CaptureEncoder {
    encoder: Encoder<REMEMBERED_CALLS>,
    container: io::Result<container::Writer<Vec<u8>>>,
    /// How many bytes were taken, and how many all payloads have before compression.
    taken: u64,
    expanded: u64,
}

impl CaptureEncoder {
    pub fn new(start: &Start) -> Self {
        let container = container::Writer::new(Vec::new(), CONTENT);
        let mut this = Self { encoder: Encoder::default(), container, taken: 0, expanded: 0 };
        this.block(START, json(start).as_bytes());
        this
    }

    /// Returns whether a block's worth of events is waiting.
    pub fn event(&mut self, event: &Event) -> bool {
        self.encoder.event(event);
        self.encoder.size() >= BLOCK_BYTES
    }

    pub fn close(&mut self, footer: &Footer) {
        self.end_block();
        self.block(FOOTER, json(footer).as_bytes());
    }

    /// The bytes that follow those taken before, with every event so far in them.
    pub fn take(&mut self) -> io::Result<Vec<u8>> {
        self.end_block();
        match &mut self.container {
            Ok(container) => {
                self.taken += container.get_mut().len() as u64;
                Ok(std::mem::take(container.get_mut()))
            }
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }

    fn end_block(&mut self) {
        if self.encoder.size() > 0 {
            let payload = self.encoder.take_block();
            self.block(EVENTS, &payload);
        }
    }

    fn block(&mut self, kind: Kind, payload: &[u8]) {
        let Ok(container) = &mut self.container else { return };
        let parts = payload.len().div_ceil(MAX_BLOCK_BYTES);
        let written = (1..).zip(payload.chunks(MAX_BLOCK_BYTES)).try_for_each(|(number, part)| {
            self.expanded += part.len() as u64;
            match expansion::padding(self.taken + container.get_mut().len() as u64, self.expanded) {
                0 => {}
                bytes => container.block(PADDING, &noise(bytes))?,
            }
            container.block(if number < parts { PART } else { kind }, part)
        });
        if let Err(error) = written {
            self.container = Err(error);
        }
    }
}

/// Bytes that do not compress: the high ones of a linear congruential generator.
fn noise(bytes: u64) -> Vec<u8> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(bytes), step).map(|state| (state >> 56) as u8).take(bytes as usize).collect()
}

pub struct Writer {
    capture: CaptureEncoder,
    file: TraceFile,
}

impl Writer {
    pub fn new(start: &Start, file: TraceFile) -> Self {
        let mut this = Self { capture: CaptureEncoder::new(start), file };
        this.flush();
        this
    }
}

impl TraceWriter for Writer {
    fn event(&mut self, event: &Event) {
        if !self.file.has_failed() && self.capture.event(event) {
            self.flush();
        }
    }

    fn flush(&mut self) {
        match self.capture.take() {
            Ok(bytes) => self.file.put(&bytes),
            Err(error) => self.file.fail(error),
        }
    }

    fn capped_at(&self) -> Option<Time> {
        None
    }

    fn finish(mut self: Box<Self>, footer: &Footer) -> WriteOutcome {
        self.capture.close(footer);
        self.flush();
        self.file.finish()
    }
}
