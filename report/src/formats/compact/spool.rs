//! Holds the events of any number of traces in one nameless temporary file, from which each is read at its own pace.
//!
//! A trace is a row of chunks: a 64-bit length, and a block of events as a capture has it before compression.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use super::decode::Decoder;
use super::encode::Encoder;
use crate::formats::reader::Consumer;
use crate::model::event::{Event, Start};

/// These two are small, since each of a job's thousands of ranks has a chunk and a decoder in memory.
const CHUNK_BYTES: usize = 2048;
const REMEMBERED_CALLS: usize = 64;
const LENGTH_BYTES: u64 = 8;

pub struct Spool {
    file: BufWriter<File>,
    encoder: Encoder<REMEMBERED_CALLS>,
    /// The part of the file that the latest trace has.
    written: Range<u64>,
    error: Option<io::Error>,
}

/// Where the reading of one trace stands.
pub struct Cursor {
    rest: Range<u64>,
    decoder: Decoder<REMEMBERED_CALLS>,
}

impl Consumer for Spool {
    fn start(&mut self, _: &Start) {}

    fn event(&mut self, event: &Event) {
        self.encoder.event(event);
        if self.encoder.size() >= CHUNK_BYTES {
            self.end_chunk();
        }
    }
}

struct Decoded(Vec<Event>);

impl Consumer for Decoded {
    fn start(&mut self, _: &Start) {}

    fn event(&mut self, event: &Event) {
        self.0.push(event.clone());
    }
}

impl Spool {
    pub fn new() -> io::Result<Self> {
        let file = BufWriter::with_capacity(256 << 10, tempfile::tempfile()?);
        Ok(Self { file, encoder: Encoder::default(), written: 0..0, error: None })
    }

    fn end_chunk(&mut self) {
        let chunk = self.encoder.take_block();
        let length = chunk.len() as u64;
        self.written.end += LENGTH_BYTES + length;
        if self.error.is_none() {
            self.error = self.file.write_all(&length.to_le_bytes()).and(self.file.write_all(&chunk)).err();
        }
    }

    /// Ends the trace whose events came since the last call.
    pub fn end_trace(&mut self) -> io::Result<Cursor> {
        self.end_chunk();
        self.error.take().map_or_else(|| self.file.flush(), Err)?;
        let rest = self.written.clone();
        (self.written.start, self.encoder) = (rest.end, Encoder::default());
        Ok(Cursor { rest, decoder: Decoder::default() })
    }

    /// The next few events of a trace. Empty at its end.
    pub fn read(&self, cursor: &mut Cursor) -> io::Result<Vec<Event>> {
        let (file, mut events) = (self.file.get_ref(), Decoded(Vec::new()));
        while events.0.is_empty() && !cursor.rest.is_empty() {
            let mut length = [0; LENGTH_BYTES as usize];
            file.read_exact_at(&mut length, cursor.rest.start)?;
            let mut chunk = vec![0; u64::from_le_bytes(length) as usize];
            file.read_exact_at(&mut chunk, cursor.rest.start + LENGTH_BYTES)?;
            cursor.rest.start += LENGTH_BYTES + chunk.len() as u64;
            cursor.decoder.block(&chunk, &mut events).map_err(|_| io::Error::from(ErrorKind::InvalidData))?;
        }
        Ok(events.0)
    }
}
