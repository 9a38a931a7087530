//! The text of a [`BufferUses`](crate::record::Record::BufferUses) record: three little-endian words for each buffer.

/// What a command may do to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub reads: bool,
    pub writes: bool,
}

impl Mode {
    pub const READ: Self = Self { reads: true, writes: false };
    pub const WRITE: Self = Self { reads: false, writes: true };
    pub const BOTH: Self = Self { reads: true, writes: true };

    /// What both declarations allow.
    pub fn and(self, other: Self) -> Self {
        Self { reads: self.reads && other.reads, writes: self.writes && other.writes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferUse {
    /// Which of the process's allocations, and its whole size.
    pub buffer: u64,
    pub bytes: u64,
    pub mode: Mode,
}

impl BufferUse {
    pub fn encode(all: impl Iterator<Item = Self>) -> Vec<u8> {
        let words = |Self { buffer, bytes, mode }| {
            [buffer, bytes, u64::from(mode.reads) | u64::from(mode.writes) << 1]
        };
        all.flat_map(words).flat_map(u64::to_le_bytes).collect()
    }

    pub fn decode(text: &[u8]) -> impl Iterator<Item = Self> {
        text.as_chunks::<8>().0.as_chunks::<3>().0.iter().map(|words| {
            let [buffer, bytes, mode] = words.map(u64::from_le_bytes);
            Self { buffer, bytes, mode: Mode { reads: mode & 1 != 0, writes: mode & 2 != 0 } }
        })
    }
}
