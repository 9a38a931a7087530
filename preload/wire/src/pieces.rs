//! The form in which copies of the program's memory travel, for the call log and for recordings.
//!
//! ```text
//!   pieces:  [ address:64 | length:32 | bytes... ] [ address:64 | length:32 | bytes... ] ...
//! ```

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
