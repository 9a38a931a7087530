//! The writer's buffer: JSON tokens in, large writes out.

use serde::Serialize;

use super::digits::Digits;
use crate::event::Time;
use crate::outlet::{Outlet, Written};

const FLUSH_BYTES: usize = 128 << 10;

pub struct Output {
    outlet: Outlet,
    buffer: Vec<u8>,
    digits: Digits,
}

/// The JSON text of a string, or of a struct with string keys: neither can fail.
pub fn json(value: &(impl Serialize + ?Sized)) -> String {
    let text = serde_json::to_string(value).expect("plain data always serialises");
    if !text.contains(r#"\\""#) {
        return text;
    }
    // Perfetto takes a quote after an escaped backslash for an escaped quote. From the left, each pair is one escape.
    let mut pieces = text.split(r"\\");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + if piece.starts_with('"') { r"\u005c" } else { r"\\" } + piece)
}

impl Output {
    pub fn new(outlet: Outlet) -> Self {
        Self { outlet, buffer: Vec::with_capacity(2 * FLUSH_BYTES), digits: Digits::default() }
    }

    /// Appends text that is JSON already.
    #[inline(always)]
    pub fn raw(&mut self, text: &str) -> &mut Self {
        self.buffer.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub fn int(&mut self, value: impl Into<u64>) -> &mut Self {
        self.digits.integer(&mut self.buffer, value.into());
        self
    }

    pub fn triple<T: Into<u64>>(&mut self, [x, y, z]: [T; 3]) -> &mut Self {
        self.raw("[").int(x).raw(",").int(y).raw(",").int(z).raw("]")
    }

    /// Appends nanoseconds as microseconds with three decimals, with no float between.
    #[inline]
    pub fn micros(&mut self, ns: u64) -> &mut Self {
        self.digits.thousandths(&mut self.buffer, ns);
        self
    }

    #[inline]
    pub fn time(&mut self, time: Time) -> &mut Self {
        if time.0 < 0 {
            self.raw("-");
        }
        self.micros(time.0.unsigned_abs())
    }

    pub fn size(&self) -> u64 {
        self.outlet.size() + self.buffer.len() as u64
    }

    pub fn has_failed(&self) -> bool {
        self.outlet.has_failed()
    }

    #[inline]
    pub fn flush_if_full(&mut self) {
        if self.buffer.len() >= FLUSH_BYTES {
            self.drain();
        }
    }

    pub fn flush(&mut self) {
        self.drain();
        self.outlet.flush();
    }

    pub fn finish(mut self) -> Written {
        self.drain();
        self.outlet.finish()
    }

    fn drain(&mut self) {
        self.outlet.put(&self.buffer);
        self.buffer.clear();
    }
}
