//! A recording that has been read to its end, and from which each process takes its own lines and data.
//!
//! All share the blocks that have been expanded, so a process costs what it recorded, however many there are.

use std::collections::VecDeque;
use std::fs::File;
use std::io::BufReader;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use xpuprof_replay_wire::{decode, unframe};
use xpuprof_report::formats::container::{self, Kind};

use super::read::{Decoder, Reader, Span, explain};
use super::{DATA, LINES, Line, Stored};

/// How many blocks are kept expanded.
const CACHED_BLOCKS: usize = 16;

pub struct Archive {
    decoder: Decoder,
    cache: Mutex<Cache>,
}

struct Cache {
    blocks: container::Reader<BufReader<File>>,
    /// By their offsets in the file, the most recently used first.
    expanded: VecDeque<(u64, Arc<[u8]>)>,
}

/// One process's lines.
pub struct Lines {
    archive: Arc<Archive>,
    process: u32,
    /// What is left of them, the next last.
    spans: Vec<Span>,
    /// The block of the next span, once that has been begun.
    block: Option<Arc<[u8]>>,
    latest_offset: u64,
}

impl Archive {
    /// Takes a reader that has read all of its file.
    pub fn new(Reader { blocks, decoder, .. }: Reader) -> Self {
        Self { decoder, cache: Mutex::new(Cache { blocks, expanded: VecDeque::new() }) }
    }

    fn block(&self, offset: u64, kind: Kind) -> Result<Arc<[u8]>> {
        let Cache { blocks, expanded } = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let place = expanded.iter().position(|&(known, _)| known == offset);
        let block = match place.and_then(|place| expanded.remove(place)) {
            Some((_, block)) => block,
            None => {
                blocks.seek(offset)?;
                let block = blocks.next(&[kind]).map_err(|error| explain(&self.decoder.name, error))?;
                block.ok_or_else(|| self.decoder.damaged(offset))?.1.into()
            }
        };
        expanded.truncate(CACHED_BLOCKS - 1);
        expanded.push_front((offset, block.clone()));
        Ok(block)
    }

    /// The data that an entry refers to.
    pub fn get(&self, stored: &Stored) -> Result<Vec<u8>> {
        let (offset, length) = match *stored {
            Stored::Here(ref bytes) => return Ok(bytes.clone()),
            Stored::Shared { offset, length } => (offset, length as usize),
        };
        let Decoder { data_blocks, .. } = &self.decoder;
        let place = data_blocks.partition_point(|&(start, _)| start <= offset).wrapping_sub(1);
        let &(start, in_file) = data_blocks.get(place).ok_or_else(|| self.decoder.damaged(0))?;
        let block = self.block(in_file, DATA)?;
        let bytes = block.get((offset - start) as usize..).and_then(|rest| rest.get(..length));
        bytes.map(Vec::from).ok_or_else(|| self.decoder.damaged(in_file))
    }
}

impl Lines {
    /// `spans` are in the file's order.
    pub fn new(archive: Arc<Archive>, process: u32, spans: &[Span]) -> Self {
        Self { archive, process, spans: spans.iter().rev().cloned().collect(), block: None, latest_offset: 0 }
    }

    pub fn damaged(&self) -> anyhow::Error {
        self.archive.decoder.damaged(self.latest_offset)
    }

    /// `None` at the end.
    pub fn next(&mut self) -> Result<Option<Line>> {
        let decoder = &self.archive.decoder;
        while let Some(Span { block: offset, bytes }) = self.spans.last_mut() {
            self.latest_offset = *offset;
            let block = self.block.take().map_or_else(|| self.archive.block(*offset, LINES), Ok)?;
            let frame = block.get(bytes.clone()).and_then(unframe);
            let (message, rest) = frame.ok_or_else(|| decoder.damaged(*offset))?;
            bytes.start = bytes.end - rest.len();
            let line = (decode(message) == Some(self.process)).then(|| decoder.line(message, *offset));
            if rest.is_empty() {
                self.spans.pop();
            } else {
                self.block = Some(block);
            }
            if let Some(line) = line {
                return Ok(Some(line?.1));
            }
        }
        Ok(None)
    }
}
