//! Reads a recording. Nothing in it is trusted: a file that makes no sense is an error, and one that is cut off
//! ends early.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use xpuprof_report::container::{self, Error};
use xpuprof_report::render::printable;
use xpuprof_tape::entry::Entry;
use xpuprof_tape::{CHUNK, decode, unframe};

use super::{DATA, HEAD, Head, LINES, Line, RECORDING, Stored, TAIL, Tail, function_names};

/// How many blocks of data are kept expanded.
const CACHED_BLOCKS: usize = 16;

/// A place in a file that several readers share.
struct Cursor(Arc<File>, u64);

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(offset) = to else { return Err(io::ErrorKind::Unsupported.into()) };
        self.1 = offset;
        Ok(offset)
    }
}

pub struct Reader {
    file: Arc<File>,
    pub name: String,
    blocks: container::Reader<BufReader<Cursor>>,
    pub head: Head,
    /// `None` until the end has been read, and in a file that is cut off.
    pub tail: Option<Tail>,
    /// This build's row for each of the file's.
    rows: Vec<Option<u16>>,
    /// How much of the current block has been used; `None` if it holds no lines.
    used: Option<usize>,
    /// Where each block of data starts, among the data and in the file; and how much data there is.
    data_blocks: Vec<(u64, u64)>,
    pub data_bytes: u64,
}

/// Gives the data that entries refer to.
pub struct Store {
    reader: Reader,
    /// By their place among the blocks, the most recently used first.
    cache: VecDeque<(usize, Vec<u8>)>,
}

fn explain(name: &str, error: Error) -> anyhow::Error {
    match error {
        Error::NotOurs | Error::OtherContent { .. } => {
            anyhow!("{name} is not a recording; `xpuprof record` writes those")
        }
        error => anyhow!("{name} {}", printable(&error.to_string())),
    }
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let name = crate::input::name(path);
        ensure!(path.is_file() || !path.exists(), "{name} is not a regular file, which a recording must be");
        let file = File::open(path).map_err(|error| anyhow!("cannot open {name}: {error}"))?;
        Self::start(Arc::new(file), name)
    }

    /// Another reader of the same file, from its start.
    pub fn again(&self) -> Result<Self> {
        Self::start(self.file.clone(), self.name.clone())
    }

    fn start(file: Arc<File>, name: String) -> Result<Self> {
        let input = BufReader::new(Cursor(file.clone(), 0));
        let mut blocks = container::Reader::new(input, RECORDING).map_err(|error| explain(&name, error))?;
        let head = blocks.next(&[HEAD]).map_err(|error| explain(&name, error))?;
        let Some(head) = head.and_then(|(_, payload)| decode::<Head>(unframe(payload)?.0)) else {
            bail!("{name} is damaged: it does not say what was recorded; copy it again")
        };
        let rows = head
            .functions
            .iter()
            .map(|wanted| function_names().position(|name| name == wanted).map(|row| row as u16));
        let rows = rows.collect();
        Ok(Self {
            file,
            name,
            blocks,
            head,
            tail: None,
            rows,
            used: None,
            data_blocks: Vec::new(),
            data_bytes: 0,
        })
    }

    pub fn nonsense(&self) -> anyhow::Error {
        anyhow!(
            "{} is damaged at byte {}: a block makes no sense; record it again",
            self.name,
            self.blocks.block_offset()
        )
    }

    /// The next line of the process `only`, or of any, and its process's number. `None` at the end.
    pub fn next(&mut self, only: Option<u32>) -> Result<Option<(u32, Line)>> {
        loop {
            let payload = self.blocks.block().1;
            let Some(rest) = self.used.map(|used| &payload[used..]).filter(|rest| !rest.is_empty()) else {
                if self.next_block()? { continue } else { return Ok(None) }
            };
            let (message, rest) = unframe(rest).ok_or_else(|| self.nonsense())?;
            self.used = Some(payload.len() - rest.len());
            if only.is_none_or(|only| decode(message) == Some(only)) {
                let (process, mut line) = decode(message).ok_or_else(|| self.nonsense())?;
                self.renumber(&mut line)?;
                return Ok(Some((process, line)));
            }
        }
    }

    fn next_block(&mut self) -> Result<bool> {
        self.used = None;
        match self.blocks.next(&[LINES, DATA, TAIL]) {
            Ok(None) | Err(Error::CutOff(_)) => return Ok(false),
            Err(error) => return Err(explain(&self.name, error)),
            Ok(Some((LINES, _))) => self.used = Some(0),
            Ok(Some((DATA, payload))) => {
                let length = payload.len() as u64;
                self.data_blocks.push((self.data_bytes, self.blocks.block_offset()));
                self.data_bytes += length;
            }
            Ok(Some((_, payload))) => {
                self.tail =
                    Some(unframe(payload).and_then(|(tail, _)| decode(tail)).ok_or_else(|| self.nonsense())?)
            }
        }
        Ok(true)
    }

    /// Gives the line this build's numbers for rows, and checks that its data is there.
    fn renumber(&self, line: &mut Line) -> Result<()> {
        let row = |number: u16| match self.rows.get(usize::from(number)) {
            Some(Some(row)) => Ok(*row),
            Some(None) => {
                let function = printable(&self.head.functions[usize::from(number)]);
                Err(anyhow!(
                    "{} has a call of {function}, which this xpuprof does not know; upgrade xpuprof",
                    self.name
                ))
            }
            None => Err(self.nonsense()),
        };
        match line {
            Line::Entry(Entry::Enter(enter)) => enter.question.function = row(enter.question.function)?,
            Line::Entry(Entry::Leave(leave)) => leave.found = leave.found.and_then(|found| row(found).ok()),
            Line::Entry(Entry::Tables { rows, .. }) => {
                *rows = rows.iter().filter_map(|&number| row(number).ok()).collect()
            }
            Line::Entry(Entry::Data(data)) => {
                let is_sound = |stored: &Stored| match *stored {
                    Stored::Here(ref bytes) => bytes.len() <= CHUNK,
                    Stored::Shared { offset, length } => {
                        length as usize <= CHUNK && offset.saturating_add(length.into()) <= self.data_bytes
                    }
                };
                ensure!(is_sound(&data.bytes) && data.mask.as_ref().is_none_or(is_sound), self.nonsense());
            }
            _ => {}
        }
        Ok(())
    }

    /// Once all of the file has been read.
    pub fn store(&self) -> Result<Store> {
        Ok(Store {
            reader: Self { data_blocks: self.data_blocks.clone(), ..self.again()? },
            cache: VecDeque::new(),
        })
    }
}

impl Store {
    pub fn get(&mut self, stored: &Stored) -> Result<Vec<u8>> {
        let (offset, length) = match *stored {
            Stored::Here(ref bytes) => return Ok(bytes.clone()),
            Stored::Shared { offset, length } => (offset, length as usize),
        };
        let reader = &mut self.reader;
        let place = reader.data_blocks.partition_point(|&(start, _)| start <= offset).wrapping_sub(1);
        let &(start, in_file) = reader.data_blocks.get(place).ok_or_else(|| reader.nonsense())?;
        let cached =
            self.cache.iter().position(|&(known, _)| known == place).and_then(|at| self.cache.remove(at));
        let block = match cached {
            Some((_, block)) => block,
            None => {
                reader.blocks.seek(in_file)?;
                let block = reader.blocks.next(&[DATA]).map_err(|error| explain(&reader.name, error))?;
                block.map_or(Vec::new(), |(_, payload)| payload.into())
            }
        };
        let bytes = block.get((offset - start) as usize..).and_then(|rest| rest.get(..length)).map(Vec::from);
        self.cache.truncate(CACHED_BLOCKS - 1);
        self.cache.push_front((place, block));
        bytes.ok_or_else(|| reader.nonsense())
    }
}
