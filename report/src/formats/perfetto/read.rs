//! Reads the capture that a Perfetto trace of ours carries. Other packets are passed over unread, in no memory.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use super::message::length_key;
use super::{CAPTURE, OLD_CAPTURE, PACKET};
use crate::formats::error::ReadError;
use crate::formats::reader::{Consumer, Ending};
use crate::formats::{compact, container, varint};

/// The key of our field, if the first packet holds the start of a capture in it.
fn capture_key(mut head: &[u8]) -> Option<u64> {
    let [packet, _, key, _] = [(); 4].map(|()| varint::take(&mut head));
    let is_ours = packet == Some(length_key(PACKET)) && head.starts_with(&container::MAGIC);
    key.filter(|key| is_ours && [CAPTURE, OLD_CAPTURE].map(length_key).contains(key))
}

pub fn is_ours(head: &[u8]) -> bool {
    capture_key(head).is_some()
}

/// `head` is how `input` begins.
pub fn read(head: &[u8], input: impl Read, consumer: &mut impl Consumer) -> Result<Ending, ReadError> {
    let input = BufReader::with_capacity(256 << 10, input);
    let mut carried = EmbeddedCapture { input, key: capture_key(head), offset: 0, packet_offset: 0, left: 0 };
    let outcome = compact::read(&mut carried, consumer);
    // The capture counts its own bytes, and the user knows only the file's.
    let offset = carried.packet_offset;
    match outcome {
        Ok(Ending::CutOff { .. }) => Ok(Ending::CutOff { bytes: carried.offset, known: None }),
        Err(ReadError::Container(container::Error::Io(error))) if error.kind() == ErrorKind::InvalidData => {
            Err(ReadError::Damaged { offset, what: error.to_string() })
        }
        Err(ReadError::Container(container::Error::Damaged { what, .. })) => {
            Err(ReadError::Damaged { offset, what: what.to_owned() })
        }
        Err(ReadError::Damaged { what, .. }) => Err(ReadError::Damaged { offset, what }),
        Err(ReadError::UnknownEvent(_)) => Err(ReadError::UnknownEvent(offset)),
        outcome => outcome,
    }
}

/// The bytes of the capture, from packet after packet.
struct EmbeddedCapture<R> {
    input: BufReader<R>,
    key: Option<u64>,
    offset: u64,
    packet_offset: u64,
    /// How much of the capture the current packet still has.
    left: u64,
}

impl<R: Read> EmbeddedCapture<R> {
    fn byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.input.read_exact(&mut byte)?;
        self.offset += 1;
        Ok(byte[0])
    }

    fn int(&mut self) -> io::Result<u64> {
        varint::read(|| self.byte())?.ok_or_else(not_a_packet)
    }

    fn skip_to(&mut self, end: u64) -> io::Result<()> {
        while self.offset < end {
            let count = (self.input.fill_buf()?.len() as u64).min(end - self.offset);
            if count == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            self.input.consume(count as usize);
            self.offset += count;
        }
        Ok(())
    }

    /// Passes over the packets in the buffer that are whole and hold none of the capture, as nearly all do.
    fn skip_others(&mut self) {
        let (buffer, mut length) = (self.input.buffer(), 0);
        while let Some(rest) = after_other_packet(&buffer[length..], self.key) {
            length = buffer.len() - rest.len();
        }
        self.input.consume(length);
        self.offset += length as u64;
    }

    fn next_packet(&mut self) -> io::Result<()> {
        self.skip_others();
        self.packet_offset = self.offset;
        if self.int()? != length_key(PACKET) {
            return Err(not_a_packet());
        }
        let end = self.int()?.saturating_add(self.offset);
        if end > self.offset && Some(self.int()?) == self.key {
            self.left = self.int()?;
            return if self.offset.checked_add(self.left) == Some(end) {
                Ok(())
            } else {
                Err(not_a_packet())
            };
        }
        self.skip_to(end)
    }
}

/// What follows the packet that `bytes` start with, unless its first field has `capture_key`.
#[inline(always)]
fn after_other_packet(mut bytes: &[u8], capture_key: Option<u64>) -> Option<&[u8]> {
    varint::take(&mut bytes).filter(|&key| key == length_key(PACKET))?;
    let length = varint::take(&mut bytes)?.try_into().ok()?;
    let (mut packet, rest) = bytes.split_at_checked(length)?;
    (Some(varint::take(&mut packet)?) != capture_key).then_some(rest)
}

fn not_a_packet() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "what is there is not a packet")
}

impl<R: Read> Read for EmbeddedCapture<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 {
            match self.next_packet() {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                outcome => outcome?,
            }
        }
        let count = (&mut self.input).take(self.left).read(buffer)?;
        self.left -= count as u64;
        self.offset += count as u64;
        Ok(count)
    }
}
