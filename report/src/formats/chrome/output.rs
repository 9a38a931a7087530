//! The JSON writer's buffer. It formats numbers without floats, and writes to the file in large pieces.

use crate::formats::writer::{TraceFile, WriteOutcome};
use crate::model::event::Time;

const FLUSH_BYTES: usize = 128 << 10;

pub struct Output {
    file: TraceFile,
    buffer: Vec<u8>,
    /// A launch's id comes four times in a row.
    integer: Formatted,
    /// The whole milliseconds of a time, which the next is likely to share.
    milliseconds: Formatted,
}

/// The latest number of some kind, and its text. It starts with none, and is never given zero.
#[derive(Default)]
struct Formatted {
    number: u64,
    text: [u8; 20],
    length: usize,
}

impl Formatted {
    #[inline(always)]
    fn append(&mut self, number: u64, buffer: &mut Vec<u8>) {
        if number != self.number {
            self.replace(number);
        }
        // To copy a fixed length takes no call.
        let end = buffer.len() + self.length;
        buffer.extend_from_slice(&self.text);
        buffer.truncate(end);
    }

    #[inline(never)]
    fn replace(&mut self, number: u64) {
        let mut text = itoa::Buffer::new();
        let text = text.format(number).as_bytes();
        self.text[..text.len()].copy_from_slice(text);
        (self.number, self.length) = (number, text.len());
    }
}

impl Output {
    pub fn new(file: TraceFile) -> Self {
        let buffer = Vec::with_capacity(2 * FLUSH_BYTES);
        Self { file, buffer, integer: Formatted::default(), milliseconds: Formatted::default() }
    }

    /// Appends text that is JSON already.
    #[inline(always)]
    pub fn raw(&mut self, text: &str) -> &mut Self {
        self.buffer.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub fn int(&mut self, value: impl Into<u64>) -> &mut Self {
        match value.into() {
            digit @ 0..10 => self.buffer.push(b'0' + digit as u8),
            number => self.integer.append(number, &mut self.buffer),
        }
        self
    }

    pub fn triple<T: Into<u64>>(&mut self, [x, y, z]: [T; 3]) -> &mut Self {
        self.raw("[").int(x).raw(",").int(y).raw(",").int(z).raw("]")
    }

    /// Appends nanoseconds as microseconds with three decimals, with no float between.
    #[inline]
    pub fn micros(&mut self, ns: u64) -> &mut Self {
        // The million keeps the leading zeroes.
        let mut text = itoa::Buffer::new();
        let text = text.format(1_000_000 + (ns % 1_000_000) as u32).as_bytes();
        let &[a, b, c, d, e, f] = text.last_chunk().expect("it has seven digits");
        let digits = [a, b, c, b'.', d, e, f];
        match ns {
            0..10_000 => self.buffer.extend_from_slice(&digits[2..]),
            10_000..100_000 => self.buffer.extend_from_slice(&digits[1..]),
            100_000..1_000_000 => self.buffer.extend_from_slice(&digits),
            _ => {
                self.milliseconds.append(ns / 1_000_000, &mut self.buffer);
                self.buffer.extend_from_slice(&digits);
            }
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_are_written_as_std_writes_them() {
        let mut output = Output::new(TraceFile::new(Box::new(std::io::sink()), false));
        let powers = (0..20).map(|power| 10_u64.pow(power));
        for number in powers.flat_map(|power| [power - 1, power, power, power + 1, u64::MAX]) {
            output.int(number).raw(" ").micros(number);
            let expected = format!("{number} {}.{:03}", number / 1000, number % 1000);
            assert_eq!(String::from_utf8(std::mem::take(&mut output.buffer)), Ok(expected));
        }
    }
}
