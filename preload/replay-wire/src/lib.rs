//! What the library and the CLI say to each other while recording and replaying, over a stream socket.
//!
//! ```text
//! record   library ── Hello, Entry, Entry, ... ──> CLI ──> file
//! replay   library ── Hello, Request ──> CLI ── Reply ──> library ── Request::Done ──> ... ── Reply::Return ──>
//! ```
//!
//! A recording holds [`entry`]'s types as they are, so a change to them is a change of its format. Those of
//! [`protocol`] are free to change, since both ends are one build.
#![forbid(unsafe_code)]

pub mod entry;
pub mod protocol;
mod region;

pub use region::{Region, Repeat};
use serde::{Deserialize, Serialize};

/// Data travels, and is stored, in pieces of at most this many bytes.
pub const CHUNK: usize = 64 << 10;

/// The first message on each connection.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    /// Tells apart the programs that one pid runs, before and after `exec`.
    pub image: u64,
    /// Which fork of its parent the process is, and so on for each parent since the last `exec`; oldest first.
    pub forks: Vec<u32>,
    /// The arguments, each ended by a NUL.
    #[serde(with = "serde_bytes")]
    pub command: Vec<u8>,
}

/// Appends a message behind its length.
pub fn frame(out: &mut Vec<u8>, message: &impl Serialize) {
    let start = out.len();
    out.extend([0; 4]);
    postcard::to_io(message, &mut *out).expect("a vector takes any message");
    let length = u32::try_from(out.len() - start - 4).expect("a message is under 4 GiB");
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

/// The first message and what follows it. `None` until all of it is there.
pub fn unframe(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}

pub fn decode<'a, T: Deserialize<'a>>(message: &'a [u8]) -> Option<T> {
    postcard::from_bytes(message).ok()
}

/// Reads one message into `buffer`, and no byte more.
pub fn receive<'a, T: Deserialize<'a>>(from: &mut impl std::io::Read, buffer: &'a mut Vec<u8>) -> Option<T> {
    let mut length = [0; 4];
    from.read_exact(&mut length).ok()?;
    buffer.resize(u32::from_le_bytes(length) as usize, 0);
    from.read_exact(buffer).ok()?;
    decode(buffer)
}
