//! The container of `.xpuprof` captures, and of any other file of ours: a header, then blocks.
//!
//! ```text
//! header   magic[8]  content[4]  version:u32  crc:u32
//! block    kind[4]  stored:u32  length:u32  payload_crc:u32  crc:u32  payload[stored]
//! ```
//!
//! Integers are little-endian, each `crc` is the CRC-32 of the fields before it, and a payload is one zstd frame
//! that expands to `length` bytes. Blocks are written whole and there is no index, so any prefix of a file gives
//! its whole blocks, and damage is never taken for an early end. A reader holds one block at a time.
//!
//! ```
//! use xpuprof_report::formats::container::{Content, Kind, Reader, Writer};
//!
//! const DIARY: Content = Content { tag: *b"DIRY", version: 1 };
//! const PAGE: Kind = Kind(*b"PAGE");
//!
//! let mut writer = Writer::new(Vec::new(), DIARY)?;
//! writer.block(PAGE, b"hello")?;
//! writer.block(Kind(*b"note"), b"a reader may pass over kinds in lower case")?;
//! let file = writer.into_inner();
//!
//! let mut reader = Reader::new(file.as_slice(), DIARY)?;
//! assert_eq!(reader.next(&[PAGE])?, Some((PAGE, &b"hello"[..])));
//! assert_eq!(reader.next(&[PAGE])?, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::{self, Read, Seek, SeekFrom, Write};

use zstd::bulk::{Compressor, Decompressor};

pub const MAGIC: [u8; 8] = *b"\x89XPUPROF";
/// The most that one block holds. Spread anything longer over several.
pub const MAX_BLOCK_BYTES: usize = 64 << 20;

/// A file's header and a block's are equally long: 16 bytes and their checksum.
const HEAD_BYTES: usize = 20;
const LEVEL: i32 = 3;

/// What a file holds. `version` goes up when a reader of the old one would misread a new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Content {
    pub tag: [u8; 4],
    pub version: u32,
}

/// What a block holds. A reader passes over a kind that it does not know only if it begins in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind(pub [u8; 4]);

/// Each message reads on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is not a file that xpuprof wrote")]
    NotOurs,
    #[error("is another kind of xpuprof file: it holds `{}`, not `{}`", found.escape_ascii(), wanted.escape_ascii())]
    OtherContent { found: [u8; 4], wanted: [u8; 4] },
    #[error("has format {found}, and this xpuprof reads formats up to {known}; upgrade xpuprof")]
    Newer { found: u32, known: u32 },
    #[error("has a block `{}` at byte {offset} that this xpuprof does not know; upgrade xpuprof", kind.0.escape_ascii())]
    UnknownKind { kind: Kind, offset: u64 },
    /// The file ends within its header or a block. Every block before is good.
    #[error("is cut off at byte {0}")]
    CutOff(u64),
    #[error(
        "is damaged at byte {offset}: {what}; copy it again, or keep its good part with `head -c {offset}`"
    )]
    Damaged { offset: u64, what: &'static str },
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

fn sealed(fields: &[&[u8]]) -> Vec<u8> {
    let mut head = fields.concat();
    head.extend(checksum(&head).to_le_bytes());
    head
}

fn word(head: &[u8], index: usize) -> [u8; 4] {
    head.as_chunks().0[index]
}

fn is_sealed(head: &[u8]) -> bool {
    checksum(&head[..HEAD_BYTES - 4]).to_le_bytes() == word(head, 4)
}

pub struct Writer<W> {
    out: W,
    compressor: Compressor<'static>,
}

impl<W: Write> Writer<W> {
    pub fn new(mut out: W, content: Content) -> io::Result<Self> {
        out.write_all(&sealed(&[&MAGIC, &content.tag, &content.version.to_le_bytes()]))?;
        Ok(Self { out, compressor: Compressor::new(LEVEL)? })
    }

    /// Compresses and writes one block, in one write.
    pub fn block(&mut self, kind: Kind, payload: &[u8]) -> io::Result<()> {
        if payload.len() > MAX_BLOCK_BYTES {
            return Err(io::Error::other(format!("a block is over {} MiB long", MAX_BLOCK_BYTES >> 20)));
        }
        let stored = self.compressor.compress(payload)?;
        let [stored_bytes, length] = [stored.len(), payload.len()].map(|count| (count as u32).to_le_bytes());
        let mut block = sealed(&[&kind.0, &stored_bytes, &length, &checksum(&stored).to_le_bytes()]);
        block.extend(stored);
        self.out.write_all(&block)
    }

    pub fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }

    pub fn into_inner(self) -> W {
        self.out
    }
}

pub struct Reader<R> {
    input: R,
    /// Where the latest block began, and how much has been read.
    block_offset: u64,
    offset: u64,
    decompressor: Decompressor<'static>,
    stored: Vec<u8>,
    kind: Kind,
    payload: Vec<u8>,
}

impl<R: Read> Reader<R> {
    /// Takes any version of `content` up to the one given.
    pub fn new(input: R, content: Content) -> Result<Self, Error> {
        let (decompressor, stored, payload) = (Decompressor::new()?, Vec::new(), Vec::new());
        let mut this =
            Self { input, block_offset: 0, offset: 0, decompressor, stored, kind: Kind([0; 4]), payload };
        let filled = this.fill(HEAD_BYTES);
        if this.stored.iter().zip(MAGIC).any(|(&found, wanted)| found != wanted) {
            return Err(Error::NotOurs);
        }
        filled?;
        if !is_sealed(&this.stored) {
            return Err(this.damaged("its header fails its checksum"));
        }
        let (tag, version) = (word(&this.stored, 2), u32::from_le_bytes(word(&this.stored, 3)));
        if tag != content.tag {
            return Err(Error::OtherContent { found: tag, wanted: content.tag });
        }
        if version > content.version {
            return Err(Error::Newer { found: version, known: content.version });
        }
        Ok(this)
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// What [`Self::next`] gave last.
    pub fn block(&self) -> (Kind, &[u8]) {
        (self.kind, &self.payload)
    }

    /// Where the latest block began.
    pub fn block_offset(&self) -> u64 {
        self.block_offset
    }

    /// The next block of a `known` kind. `None` where the file ends between blocks: close a file with a block of
    /// its own kind, to tell that from its true end.
    pub fn next(&mut self, known: &[Kind]) -> Result<Option<(Kind, &[u8])>, Error> {
        loop {
            self.block_offset = self.offset;
            match self.fill(HEAD_BYTES) {
                Err(Error::CutOff(_)) if self.stored.is_empty() => return Ok(None),
                filled => filled?,
            }
            if !is_sealed(&self.stored) {
                return Err(self.damaged("a block's header fails its checksum"));
            }
            let kind = Kind(word(&self.stored, 0));
            let [stored, length, crc] = [1, 2, 3].map(|index| u32::from_le_bytes(word(&self.stored, index)));
            let (stored, length) = (stored as usize, length as usize);
            if length > MAX_BLOCK_BYTES || stored > zstd::zstd_safe::compress_bound(length) {
                return Err(self.damaged("a block is too long"));
            }
            self.fill(stored)?;
            if checksum(&self.stored) != crc {
                return Err(self.damaged("a block fails its checksum"));
            }
            if known.contains(&kind) {
                self.kind = kind;
                self.payload.resize(length, 0);
                return match self.decompressor.decompress_to_buffer(&self.stored, self.payload.as_mut_slice())
                {
                    Ok(count) if count == length => Ok(Some((kind, &self.payload))),
                    _ => Err(self.damaged("a block does not expand to its stated length")),
                };
            }
            if !kind.0[0].is_ascii_lowercase() {
                return Err(Error::UnknownKind { kind, offset: self.block_offset });
            }
        }
    }

    /// Goes back, or on, to where a block begins.
    pub fn seek(&mut self, block_offset: u64) -> io::Result<()>
    where
        R: Seek,
    {
        self.offset = self.input.seek(SeekFrom::Start(block_offset))?;
        Ok(())
    }

    fn damaged(&self, what: &'static str) -> Error {
        Error::Damaged { offset: self.block_offset, what }
    }

    /// Memory grows with the bytes that come, not with the count that the file claims.
    fn fill(&mut self, count: usize) -> Result<(), Error> {
        self.stored.clear();
        self.offset += (&mut self.input).take(count as u64).read_to_end(&mut self.stored)? as u64;
        if self.stored.len() < count { Err(Error::CutOff(self.offset)) } else { Ok(()) }
    }
}
