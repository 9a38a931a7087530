//! The writer's buffer: JSON tokens in, large writes out.
//!
//! After the first write error nothing more is written, so a file is always a prefix of a valid trace.

use std::io::{self, ErrorKind, Write};

use serde::Serialize;

use crate::event::Time;

const FLUSH_BYTES: usize = 128 << 10;

pub struct Output {
    sink: Box<dyn Write + Send>,
    buffer: Vec<u8>,
    written: u64,
    error: Option<io::Error>,
}

/// The JSON text of a string, or of a struct with string keys: neither can fail.
pub fn json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("plain data always serialises")
}

impl Output {
    pub fn new(sink: Box<dyn Write + Send>) -> Self {
        Self { sink, buffer: Vec::with_capacity(2 * FLUSH_BYTES), written: 0, error: None }
    }

    /// Appends text that is JSON already.
    #[inline]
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
    pub fn micros(&mut self, ns: u64) -> &mut Self {
        let digit = |place| b'0' + (ns % 1000 / place % 10) as u8;
        self.int(ns / 1000).buffer.extend_from_slice(&[b'.', digit(100), digit(10), digit(1)]);
        self
    }

    pub fn time(&mut self, time: Time) -> &mut Self {
        if time.0 < 0 {
            self.raw("-");
        }
        self.micros(time.0.unsigned_abs())
    }

    pub fn size(&self) -> u64 {
        self.written + self.buffer.len() as u64
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn flush_if_full(&mut self) {
        if self.buffer.len() >= FLUSH_BYTES {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        let mut rest = self.buffer.as_slice();
        while !rest.is_empty() && self.error.is_none() {
            match self.sink.write(rest) {
                Ok(0) => self.error = Some(ErrorKind::WriteZero.into()),
                Ok(count) => {
                    self.written += count as u64;
                    rest = &rest[count..];
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.error = Some(error),
            }
        }
        self.buffer.clear();
    }

    /// How many bytes were written, and why not all.
    pub fn finish(mut self) -> (u64, Option<io::Error>) {
        self.flush();
        (self.written, self.error.or_else(|| self.sink.flush().err()))
    }
}
