//! The limit on a trace's compression ratio, which guards against decompression bombs.
//!
//! It ties a reader's memory and time to the file's size. Writers keep to the same limit, and pad a file that would
//! compress better.

/// Traces expand some tens of times. Deflate's limit is about a thousand, and zstd has none to speak of.
pub const MAX_EXPANSION: u64 = 250;
/// A file may expand to this much, however short it is. Those of release 0.1.0 have no padding.
const READ_GRACE_BYTES: u64 = 64 << 20;
/// Lower, so that release 0.1.0 reads padded files too.
const WRITE_GRACE_BYTES: u64 = 8 << 20;

pub fn is_excessive(stored: u64, expanded: u64) -> bool {
    expanded > READ_GRACE_BYTES && expanded / MAX_EXPANSION > stored
}

/// How many bytes must be added to the `stored` ones before they go on to expand to `expanded`.
pub fn padding(stored: u64, expanded: u64) -> u64 {
    if expanded > WRITE_GRACE_BYTES { (expanded / MAX_EXPANSION).saturating_sub(stored) } else { 0 }
}
