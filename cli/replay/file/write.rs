//! Writes a recording, in memory that does not depend on its length.

use std::io::{self, Write};

use xpuprof_replay_wire::entry::Sent;
use xpuprof_replay_wire::frame;
use xpuprof_report::formats::container;
use xxhash_rust::xxh3::xxh3_128;

use super::{DATA, HEAD, Head, LINES, Line, RECORDING, Stored, TAIL, Tail};
use crate::replay::identity::ProcessIdentity;

const BLOCK_BYTES: usize = 1 << 20;
/// A shorter piece takes less room than a reference to it.
const LEAST_SHARED: usize = 32;
/// The index of pieces is a cache of `SETS` times `WAYS` entries. It covers 16 GiB of large pieces; one that it has
/// forgotten is only stored again.
const SETS: usize = 1 << 16;
const WAYS: usize = 4;

pub struct Writer<W> {
    out: container::Writer<W>,
    lines: Vec<u8>,
    data: Vec<u8>,
    /// How much data there is, written or not.
    pub data_bytes: u64,
    /// Each piece's hash and offset, the most recently used first in its set.
    index: Vec<[([u8; 16], u64); WAYS]>,
    /// Nothing is written after the first.
    error: Option<io::Error>,
}

impl<W: Write> Writer<W> {
    /// `variables` are the names of those that we have set for the program.
    pub fn new(out: W, head: &Head, variables: &[&str]) -> io::Result<Self> {
        let out = container::Writer::new(out, RECORDING)?;
        let index = vec![[([0; 16], 0); WAYS]; SETS];
        let mut this = Self { out, lines: Vec::new(), data: Vec::new(), data_bytes: 0, index, error: None };
        let mut payload = Vec::new();
        frame(&mut payload, head);
        frame(&mut payload, &variables);
        this.out.block(HEAD, &payload)?;
        Ok(this)
    }

    /// Does something to the output, which may fail as a write does.
    pub fn with_output(&mut self, work: impl FnOnce(&mut W) -> io::Result<()>) {
        self.error = self.error.take().or_else(|| work(self.out.get_mut()).err());
    }

    pub fn process(&mut self, number: u32, pid: u32, identity: ProcessIdentity) {
        self.line(number, Line::Process { pid, identity });
    }

    pub fn entry(&mut self, process: u32, entry: Sent) {
        let entry = entry.map_bytes(|bytes| self.store(bytes));
        self.line(process, Line::Entry(entry));
    }

    fn line(&mut self, process: u32, line: Line) {
        frame(&mut self.lines, &(process, line));
        if self.lines.len() >= BLOCK_BYTES {
            self.flush();
        }
    }

    fn store(&mut self, bytes: &[u8]) -> Stored {
        if bytes.len() < LEAST_SHARED {
            return Stored::Here(bytes.into());
        }
        let hash = xxh3_128(bytes);
        let (set, hash) = (&mut self.index[hash as usize % SETS], hash.to_le_bytes());
        let found = set.iter().position(|&(known, _)| known == hash);
        set[..=found.unwrap_or(WAYS - 1)].rotate_right(1);
        if found.is_none() {
            set[0] = (hash, self.data_bytes);
            self.data.extend_from_slice(bytes);
            self.data_bytes += bytes.len() as u64;
        }
        let offset = set[0].1;
        if self.data.len() >= BLOCK_BYTES {
            self.flush();
        }
        Stored::Shared { offset, length: bytes.len() as u32 }
    }

    pub fn flush(&mut self) {
        for (kind, payload) in [(DATA, &mut self.data), (LINES, &mut self.lines)] {
            if !payload.is_empty() && self.error.is_none() {
                self.error = self.out.block(kind, payload).err();
            }
            payload.clear();
        }
    }

    pub fn finish(mut self, tail: Tail) -> io::Result<()> {
        self.flush();
        let mut payload = Vec::new();
        frame(&mut payload, &tail);
        self.error.map_or_else(|| self.out.block(TAIL, &payload), Err)
    }
}
