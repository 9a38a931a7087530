//! Streams JSON text one value at a time, and holds what the readers and writers of JSON share.
//!
//! The input may be gzipped, and is UTF-8 or UTF-16 as its byte order mark says. Offsets count the decoded bytes.
//! Memory is bounded by the longest value allowed, whatever the input holds.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use flate2::bufread::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use crate::formats::error::ReadError;
use crate::formats::expansion;
use crate::model::event::Time;

const CHUNK_BYTES: usize = 256 << 10;
/// For one value, with the white space before it.
pub const MAX_VALUE_BYTES: usize = 8 << 20;

/// Why reading stopped.
pub enum Stop {
    /// The input ended in the middle of something.
    Ended,
    Failed(ReadError),
}

impl From<ReadError> for Stop {
    fn from(error: ReadError) -> Self {
        Self::Failed(error)
    }
}

/// The bytes of a file, gunzipped if need be.
enum Source<R> {
    Plain(BufReader<R>),
    /// `Take` counts the compressed bytes, and the number those that came of them.
    Gzip(Box<MultiGzDecoder<io::Take<BufReader<R>>>>, u64),
}

impl<R: Read> Read for Source<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(input) => input.read(buffer),
            Self::Gzip(input, expanded) => {
                let count = input.read(buffer)?;
                *expanded += count as u64;
                let is_bomb = expansion::is_excessive(u64::MAX - input.get_ref().limit(), *expanded);
                if is_bomb { Err(io::Error::other(ReadError::Bomb)) } else { Ok(count) }
            }
        }
    }
}

pub struct Stream<R> {
    source: DecodeReaderBytes<Source<R>, Vec<u8>>,
    /// Text, of which all before `at` is consumed.
    window: String,
    at: usize,
    /// Bytes that follow the window. The window never ends within a number or a character.
    held: Vec<u8>,
    /// How many bytes came before the window.
    passed: u64,
    ended: bool,
    /// The longest value allowed.
    pub limit: usize,
}

impl<R: Read> Stream<R> {
    pub fn new(input: R) -> Result<Self, ReadError> {
        let mut input = BufReader::new(input);
        let source = match input.fill_buf()? {
            [] => return Err(ReadError::Empty),
            [0x1f, 0x8b, ..] => Source::Gzip(Box::new(MultiGzDecoder::new(input.take(u64::MAX))), 0),
            _ => Source::Plain(input),
        };
        Ok(Self {
            source: DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source),
            window: String::new(),
            at: 0,
            held: Vec::new(),
            passed: 0,
            ended: false,
            limit: MAX_VALUE_BYTES,
        })
    }

    /// How much text is consumed.
    pub fn offset(&self) -> u64 {
        self.passed + self.at as u64
    }

    /// How much text was read.
    pub fn length(&self) -> u64 {
        self.passed + (self.window.len() + self.held.len()) as u64
    }

    /// The text that is read and not consumed.
    pub fn rest(&self) -> &str {
        &self.window[self.at..]
    }

    /// Consumes the start of [`Self::rest`].
    pub fn consume(&mut self, length: usize) {
        self.at += length;
    }

    pub fn damaged(&self, what: impl Into<String>) -> Stop {
        ReadError::Damaged { offset: self.offset(), what: what.into() }.into()
    }

    /// Slides the window on. What is unconsumed grows fourfold, so reparsing a long value is linear.
    fn refill(&mut self) -> Result<(), Stop> {
        if self.ended {
            return Err(Stop::Ended);
        }
        self.window.drain(..self.at);
        self.passed += std::mem::take(&mut self.at) as u64;
        let pending = self.window.len() + self.held.len();
        if pending >= self.limit {
            return Err(ReadError::TooLong { offset: self.passed, limit: self.limit }.into());
        }
        let wanted = (3 * pending).max(CHUNK_BYTES).min(self.limit - pending) as u64;
        self.ended = match (&mut self.source).take(wanted).read_to_end(&mut self.held) {
            Ok(count) => count == 0,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => true,
            Err(error) => return Err(error.downcast().unwrap_or_else(ReadError::Io).into()),
        };
        let in_token = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E' | 0x80..);
        let whole = self.held.iter().rposition(|byte| !in_token(byte)).map_or(0, |last| last + 1);
        // Whoever re-saved the file may have spoiled a name's encoding; that need not spoil its numbers.
        match str::from_utf8(&self.held[..whole]) {
            Ok(text) => self.window.push_str(text),
            Err(_) => self.window.push_str(&String::from_utf8_lossy(&self.held[..whole])),
        }
        self.held.drain(..whole);
        Ok(())
    }

    /// The next byte that is not white space, unconsumed.
    #[inline]
    pub fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            let rest = &self.window.as_bytes()[self.at..];
            if let Some(blanks) = rest.iter().position(|byte| !byte.is_ascii_whitespace()) {
                self.at += blanks;
                return Ok(rest[blanks]);
            }
            self.refill()?;
        }
    }

    /// Consumes the ASCII character `byte` if it is next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> Result<bool, Stop> {
        let found = self.peek()? == byte;
        self.at += usize::from(found);
        Ok(found)
    }

    pub fn expect(&mut self, byte: u8) -> Result<(), Stop> {
        if self.eat(byte)? { Ok(()) } else { Err(self.damaged(format!("expected `{}`", char::from(byte)))) }
    }

    /// Consumes one value. `parse` gets the window, and returns what [`first_value`] does.
    #[inline]
    pub fn value_with<T>(
        &mut self,
        mut parse: impl FnMut(&str) -> Result<Option<(T, usize)>, String>,
    ) -> Result<T, Stop> {
        self.peek()?;
        loop {
            match parse(&self.window[self.at..]).map_err(|what| self.damaged(what))? {
                Some((value, length)) => {
                    self.at += length;
                    return Ok(value);
                }
                None => self.refill()?,
            }
        }
    }

    pub fn value<T: for<'a> Deserialize<'a>>(&mut self) -> Result<T, Stop> {
        self.value_with(|text| first_value(text))
    }
}

/// The value that `text` starts with, and its length. `None` if the text ends first.
pub fn first_value<'a, T: Deserialize<'a>>(text: &'a str) -> Result<Option<(T, usize)>, String> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    match values.next() {
        Some(Ok(value)) => Ok(Some((value, values.byte_offset()))),
        Some(Err(error)) if !error.is_eof() => Err(cause(&error)),
        _ => Ok(None),
    }
}

/// An error's message without its line and column, which count from the window, and of a sane length.
pub fn cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).chars().take(160).collect()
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

/// Of a number of microseconds. `None` unless it is a sane time.
pub fn nanoseconds(micros: &str) -> Option<i64> {
    with_few_decimals(micros).or_else(|| of_any_spelling(micros)).filter(|&ns| Time(ns).is_sane())
}

/// The usual spellings, whose digits are the nanoseconds but for some zeros.
fn with_few_decimals(micros: &str) -> Option<i64> {
    let (whole, fraction) = match micros.as_bytes() {
        [whole @ .., b'.', a, b, c] => (whole, [*a, *b, *c]),
        [whole @ .., b'.', a, b] => (whole, [*a, *b, b'0']),
        [whole @ .., b'.', a] => (whole, [*a, b'0', b'0']),
        whole => (whole, [b'0'; 3]),
    };
    let append = |ns: u64, digit: &u8| digit.is_ascii_digit().then(|| ns * 10 + u64::from(digit - b'0'));
    let whole = (1..=16).contains(&whole.len()).then_some(whole)?.iter().try_fold(0, append)?;
    fraction.iter().try_fold(whole, append)?.try_into().ok()
}

/// Apart, the whole microseconds and their fraction each fit a float with room to spare.
fn of_any_spelling(micros: &str) -> Option<i64> {
    let point = micros.find('.').filter(|_| !micros.contains(['e', 'E']));
    let (whole, fraction) = point.map_or((micros, "0"), |point| micros.split_at(point));
    let (whole, fraction) = (whole.parse::<f64>().ok()?, fraction.parse::<f64>().ok()?);
    let rest = ((whole.fract() + fraction.copysign(whole)) * 1000.0).round();
    (whole as i64).checked_mul(1000)?.checked_add(rest as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn microseconds_become_exact_nanoseconds_in_any_spelling() {
        for (text, ns) in [
            ("7889237999999.999", 7_889_237_999_999_999),
            ("1798184530123456.789", 1_798_184_530_123_456_789),
            ("7889237999999.9990234", 7_889_237_999_999_999),
            ("12.5", 12_500),
            ("12.005", 12_005),
            ("1.0e3", 1_000_000),
            ("12", 12_000),
            ("12.25", 12_250),
            ("1623212756351234", 1_623_212_756_351_234_000),
            ("-0.001", -1),
            ("1e-3", 1),
            ("1.5E2", 150_000),
        ] {
            assert_eq!(nanoseconds(text), Some(ns), "{text}");
        }
        for text in ["1e300", "\"12\"", "null", "99999999999999999999.000", "9999999999999999", "", "1.x"] {
            assert_eq!(nanoseconds(text), None, "{text}");
        }
    }
}
