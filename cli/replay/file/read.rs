//! Reads a recording from its start. Nothing in it is trusted: a file that makes no sense is an error, and one that
//! is cut off ends early.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use xpuprof_replay_wire::entry::Entry;
use xpuprof_replay_wire::{CHUNK, decode, unframe};
use xpuprof_report::formats::container::{self, Error};
use xpuprof_report::present::text::printable;

use super::{DATA, HEAD, Head, LINES, Line, RECORDING, Stored, TAIL, Tail, function_names};

pub struct Reader {
    pub(super) blocks: container::Reader<BufReader<File>>,
    pub head: Head,
    /// The names of the variables that `record` set for the program, beyond those that it has always set.
    pub variables: Vec<String>,
    /// `None` until the end has been read, and in a file that is cut off.
    pub tail: Option<Tail>,
    pub(super) decoder: Decoder,
    /// The latest line in the current block; `None` if that holds no lines.
    latest: Option<Range<usize>>,
}

/// Some lines in a row.
#[derive(Clone)]
pub struct Span {
    /// The offset of their block in the file.
    pub block: u64,
    pub bytes: Range<usize>,
}

/// What the numbers in a file's lines refer to.
pub(super) struct Decoder {
    pub name: String,
    /// This build's entry point for each of the file's, or else its name.
    rows: Vec<Result<u16, String>>,
    /// Where each block of data starts, among the data and in the file; and how much data there is.
    pub data_blocks: Vec<(u64, u64)>,
    data_bytes: u64,
}

pub(super) fn explain(name: &str, error: Error) -> anyhow::Error {
    match error {
        Error::NotOurs | Error::OtherContent { .. } => {
            anyhow!("{name} is not a recording; `xpuprof record` writes those")
        }
        error => anyhow!("{name} {}", printable(&error.to_string())),
    }
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let name = crate::terminal::message::path_name(path);
        ensure!(path.is_file() || !path.exists(), "{name} is not a regular file, which a recording must be");
        let file = File::open(path).map_err(|error| anyhow!("cannot open {name}: {error}"))?;
        let blocks = container::Reader::new(BufReader::new(file), RECORDING);
        let mut blocks = blocks.map_err(|error| explain(&name, error))?;
        let first = blocks.next(&[HEAD]).map_err(|error| explain(&name, error))?;
        let Some((head, variables)) = first.and_then(|(_, payload)| {
            let (head, rest) = unframe(payload)?;
            let variables = if rest.is_empty() { Vec::new() } else { decode(unframe(rest)?.0)? };
            Some((decode::<Head>(head)?, variables))
        }) else {
            bail!("{name} is damaged: it does not say what was recorded; copy it again")
        };
        let known: HashMap<_, _> = function_names().zip(0..).collect();
        let row = |name: &String| known.get(name.as_str()).copied().ok_or_else(|| printable(name));
        let rows = head.functions.iter().take(1 << u16::BITS).map(row).collect();
        let decoder = Decoder { name, rows, data_blocks: Vec::new(), data_bytes: 0 };
        Ok(Self { blocks, head, variables, tail: None, decoder, latest: None })
    }

    pub fn damaged(&self) -> anyhow::Error {
        self.decoder.damaged(self.blocks.block_offset())
    }

    pub fn data_bytes(&self) -> u64 {
        self.decoder.data_bytes
    }

    /// The next line, and its process's number. `None` at the end.
    pub fn next(&mut self) -> Result<Option<(u32, Line)>> {
        loop {
            let payload = self.blocks.block().1;
            let Some(start) =
                self.latest.as_ref().map(|latest| latest.end).filter(|&end| end < payload.len())
            else {
                if self.next_block()? { continue } else { return Ok(None) }
            };
            let (message, rest) = unframe(&payload[start..]).ok_or_else(|| self.damaged())?;
            self.latest = Some(start..payload.len() - rest.len());
            return self.decoder.line(message, self.blocks.block_offset()).map(Some);
        }
    }

    /// Makes `spans` cover the line that [`Self::next`] has just given, with one for each block.
    pub fn cover_latest(&self, spans: &mut Vec<Span>) {
        let (block, bytes) = (self.blocks.block_offset(), self.latest.clone().unwrap_or_default());
        match spans.last_mut().filter(|span| span.block == block) {
            Some(span) => span.bytes.end = bytes.end,
            None => spans.push(Span { block, bytes }),
        }
    }

    fn next_block(&mut self) -> Result<bool> {
        self.latest = None;
        match self.blocks.next(&[LINES, DATA, TAIL]) {
            Ok(None) | Err(Error::CutOff(_)) => return Ok(false),
            Err(error) => return Err(explain(&self.decoder.name, error)),
            Ok(Some((LINES, _))) => self.latest = Some(0..0),
            Ok(Some((DATA, payload))) => {
                let (length, Decoder { data_blocks, data_bytes, .. }) = (payload.len(), &mut self.decoder);
                data_blocks.push((*data_bytes, self.blocks.block_offset()));
                *data_bytes += length as u64;
            }
            Ok(Some((_, payload))) => {
                self.tail =
                    Some(unframe(payload).and_then(|(tail, _)| decode(tail)).ok_or_else(|| self.damaged())?)
            }
        }
        Ok(true)
    }
}

impl Decoder {
    pub fn damaged(&self, block: u64) -> anyhow::Error {
        anyhow!("{} is damaged at byte {block}: a block makes no sense; record it again", self.name)
    }

    /// Decodes a line of the block at this offset, gives it this build's numbers for entry points, and checks that its data
    /// is there.
    pub fn line(&self, message: &[u8], block: u64) -> Result<(u32, Line)> {
        let (process, mut line) = decode(message).ok_or_else(|| self.damaged(block))?;
        let known = |number: u16| self.rows.get(usize::from(number))?.as_ref().ok().copied();
        match &mut line {
            Line::Entry(Entry::Enter(enter)) => match self.rows.get(usize::from(enter.invocation.function)) {
                Some(&Ok(row)) => enter.invocation.function = row,
                Some(Err(function)) => bail!(
                    "{} has a call of {function}, which this xpuprof does not know; upgrade xpuprof",
                    self.name
                ),
                None => return Err(self.damaged(block)),
            },
            Line::Entry(Entry::Leave(leave)) => leave.found = leave.found.and_then(known),
            Line::Entry(Entry::Tables { entry_points, .. }) => {
                *entry_points = entry_points.iter().copied().filter_map(known).collect()
            }
            Line::Entry(Entry::Data(data)) => {
                let is_sound = |stored: &Stored| match *stored {
                    Stored::Here(ref bytes) => bytes.len() <= CHUNK,
                    Stored::Shared { offset, length } => {
                        length as usize <= CHUNK && offset.saturating_add(length.into()) <= self.data_bytes
                    }
                };
                ensure!(
                    is_sound(&data.bytes) && data.mask.as_ref().is_none_or(is_sound),
                    self.damaged(block)
                );
            }
            _ => {}
        }
        Ok((process, line))
    }
}
