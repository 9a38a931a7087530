//! The JSON writer's buffer. It formats numbers without floats, and writes to the file in large pieces.

use crate::formats::writer::{TraceFile, WriteOutcome};
use crate::model::event::Time;

const FLUSH_BYTES: usize = 128 << 10;

pub struct Output {
    file: TraceFile,
    buffer: Vec<u8>,
}

impl Output {
    pub fn new(file: TraceFile) -> Self {
        Self { file, buffer: Vec::with_capacity(2 * FLUSH_BYTES) }
    }

    /// Appends text that is JSON already.
    #[inline(always)]
    pub fn raw(&mut self, text: &str) -> &mut Self {
        self.buffer.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub fn int(&mut self, value: impl Into<u64>) -> &mut Self {
        self.raw(itoa::Buffer::new().format(value.into()))
    }

    pub fn triple<T: Into<u64>>(&mut self, [x, y, z]: [T; 3]) -> &mut Self {
        self.raw("[").int(x).raw(",").int(y).raw(",").int(z).raw("]")
    }

    /// Appends nanoseconds as microseconds with three decimals, with no float between.
    #[inline]
    pub fn micros(&mut self, ns: u64) -> &mut Self {
        // The thousand keeps the leading zeroes.
        self.int(ns / 1000).raw(".").raw(&itoa::Buffer::new().format(1000 + ns % 1000)[1..])
    }

    #[inline]
    pub fn time(&mut self, time: Time) -> &mut Self {
        if time.0 < 0 {
            self.raw("-");
        }
        self.micros(time.0.unsigned_abs())
    }

    pub fn size(&self) -> u64 {
        self.file.size() + self.buffer.len() as u64
    }

    pub fn has_failed(&self) -> bool {
        self.file.has_failed()
    }

    #[inline]
    pub fn flush_if_full(&mut self) {
        if self.buffer.len() >= FLUSH_BYTES {
            self.drain();
        }
    }

    pub fn flush(&mut self) {
        self.drain();
        self.file.flush();
    }

    pub fn finish(mut self) -> WriteOutcome {
        self.drain();
        self.file.finish()
    }

    fn drain(&mut self) {
        self.file.put(&self.buffer);
        self.buffer.clear();
    }
}
