//! What the call log and serialising need of the wire: their settings, and the form of a copy of memory.
//!
//! ```text
//!   pieces:  [ address:64 | length:32 | bytes... ] [ address:64 | length:32 | bytes... ] ...
//! ```

use std::fmt;

/// What to do around each call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Watch {
    pub lock: bool,
    pub block: bool,
    pub check_transfers: bool,
    /// By row, whether to log it. Empty if there is no log.
    pub logged: Vec<bool>,
}

impl Watch {
    pub fn is_on(&self) -> bool {
        *self != Self::default()
    }

    /// Whether it logs or serialises.
    pub fn debugs(&self) -> bool {
        self.lock || self.block || !self.logged.is_empty()
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let digits = text.chars().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>()?;
        let (flags, rows) = digits.split_first()?;
        let logged = rows.iter().flat_map(|digit| [1, 2, 4, 8].map(|bit| digit & bit != 0)).collect();
        Some(Self { lock: flags & 1 != 0, block: flags & 2 != 0, check_transfers: flags & 4 != 0, logged })
    }
}

/// A hexadecimal digit for the flags, and one for each four rows.
impl fmt::Display for Watch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let digit = |bits: &[bool]| bits.iter().rfold(0, |digit, &bit| digit << 1 | u8::from(bit));
        write!(f, "{:x}", digit(&[self.lock, self.block, self.check_transfers]))?;
        self.logged.chunks(4).try_for_each(|bits| write!(f, "{:x}", digit(bits)))
    }
}

/// The address under which a call's arguments themselves are kept. No pointer leads there.
pub const ARGUMENTS: u64 = 0;

pub fn add_piece(pieces: &mut Vec<u8>, address: u64, bytes: &[u8]) {
    pieces.extend_from_slice(&address.to_le_bytes());
    pieces.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
    pieces.extend_from_slice(bytes);
}

/// The longest piece that starts at `address`.
pub fn find_piece(all: &[u8], address: u64) -> Option<&[u8]> {
    pieces(all).filter(|piece| piece.0 == address).map(|piece| piece.1).max_by_key(|bytes| bytes.len())
}

/// Each piece's address and bytes.
pub fn pieces(mut pieces: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    let next = move || {
        let (start, rest) = pieces.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (bytes, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        pieces = rest;
        Some((u64::from_le_bytes(*start), bytes))
    };
    std::iter::from_fn(next)
}

/// The little-endian number of `size` bytes, at most eight, at `offset`.
pub fn number_at(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    let mut word = [0; 8];
    word.get_mut(..size)?.copy_from_slice(bytes.get(offset..offset + size)?);
    Some(u64::from_le_bytes(word))
}
