//! Writes a compact capture. It has no size cap, and holds back one block at most.

use std::io;

use super::encode::Encoder;
use super::{CLOSING, CONTENT, EVENTS, START};
use crate::chrome::json;
use crate::closing::Closing;
use crate::container::{self, Kind};
use crate::event::{Event, Start, Time};
use crate::format::TraceWriter;
use crate::outlet::{Outlet, Written};

/// Long enough for a training step to repeat within it, and short enough to be read from the cache.
const BLOCK_BYTES: usize = 512 << 10;

/// Makes the bytes of a capture, for a file of their own or to travel inside another.
pub struct Packer {
    encoder: Encoder,
    container: io::Result<container::Writer<Vec<u8>>>,
}

impl Packer {
    pub fn new(start: &Start) -> Self {
        let mut this =
            Self { encoder: Encoder::default(), container: container::Writer::new(Vec::new(), CONTENT) };
        this.block(START, json(start).as_bytes());
        this
    }

    /// Returns whether a block's worth of events is waiting.
    pub fn event(&mut self, event: &Event) -> bool {
        self.encoder.event(event);
        self.encoder.size() >= BLOCK_BYTES
    }

    pub fn close(&mut self, closing: &Closing) {
        self.end_block();
        self.block(CLOSING, json(closing).as_bytes());
    }

    /// The bytes that follow those taken before, with every event so far in them.
    pub fn take(&mut self) -> io::Result<Vec<u8>> {
        self.end_block();
        match &mut self.container {
            Ok(container) => Ok(std::mem::take(container.get_mut())),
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
        if let Ok(container) = &mut self.container
            && let Err(error) = container.block(kind, payload)
        {
            self.container = Err(error);
        }
    }
}

pub struct Writer {
    packer: Packer,
    outlet: Outlet,
}

impl Writer {
    pub fn new(start: &Start, outlet: Outlet) -> Self {
        let mut this = Self { packer: Packer::new(start), outlet };
        this.flush();
        this
    }
}

impl TraceWriter for Writer {
    fn event(&mut self, event: &Event) {
        if !self.outlet.has_failed() && self.packer.event(event) {
            self.flush();
        }
    }

    fn flush(&mut self) {
        match self.packer.take() {
            Ok(bytes) => self.outlet.put(&bytes),
            Err(error) => self.outlet.fail(error),
        }
    }

    fn capped_at(&self) -> Option<Time> {
        None
    }

    fn finish(mut self: Box<Self>, closing: &Closing) -> Written {
        self.packer.close(closing);
        self.flush();
        self.outlet.finish()
    }
}
