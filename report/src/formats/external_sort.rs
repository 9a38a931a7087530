//! Sorts any number of small records in bounded memory.
//!
//! What does not fit goes, in sorted runs, to a temporary file that has no name and so never outlives us. There
//! each word is a varint of its difference from the record before, which leaves about a dozen bytes a record.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use crate::formats::varint;

/// How many records are held in memory.
pub const CAPACITY: usize = if cfg!(test) { 16 } else { 1 << 16 };
/// The read buffers of all runs together.
const MERGE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct ExternalSort<const N: usize> {
    held: Vec<[u64; N]>,
    /// The file that it writes to, which has its last run.
    file: Option<Arc<File>>,
    /// Where each run lies.
    runs: Vec<(Arc<File>, Range<u64>)>,
    error: Option<io::Error>,
    /// Its owner empties it soon after it has filled, so it needs no file.
    pub stays_in_memory: bool,
}

/// A copy shares the runs so far, and writes its own to another file.
impl<const N: usize> Clone for ExternalSort<N> {
    fn clone(&self) -> Self {
        let error = self.error.as_ref().map(|error| io::Error::new(error.kind(), error.to_string()));
        Self { held: self.held.clone(), file: None, runs: self.runs.clone(), error, ..*self }
    }
}

impl<const N: usize> ExternalSort<N> {
    #[inline(always)]
    pub fn push(&mut self, record: [u64; N]) {
        if self.held.len() == CAPACITY && !self.stays_in_memory {
            self.spill();
        }
        self.held.push(record);
    }

    pub fn count(&self) -> usize {
        self.held.len() + self.runs.len() * CAPACITY
    }

    /// Leaves an empty one like it.
    pub fn take(&mut self) -> Self {
        let empty = Self { stays_in_memory: self.stays_in_memory, ..Self::default() };
        std::mem::replace(self, empty)
    }

    #[cold]
    fn spill(&mut self) {
        if self.error.is_none() {
            self.error = self.write_run().err();
        }
        self.held.clear();
    }

    fn write_run(&mut self) -> io::Result<()> {
        self.held.sort_unstable();
        let (mut bytes, mut before) = (Vec::new(), &[0; N]);
        for record in &self.held {
            for (word, before) in record.iter().zip(before) {
                varint::put(&mut bytes, varint::delta(*before as i64, *word as i64));
            }
            before = record;
        }
        let start = self.file.as_ref().and(self.runs.last()).map_or(0, |(_, run)| run.end);
        let file = self.file.take().map_or_else(|| tempfile::tempfile().map(Arc::new), Ok)?;
        self.runs.push((file.clone(), start..start + bytes.len() as u64));
        self.file.insert(file).write_all(&bytes)
    }

    /// Visits every record, from the least to the greatest.
    pub fn finish(mut self, mut visit: impl FnMut([u64; N])) -> io::Result<()> {
        if !self.runs.is_empty() {
            self.spill();
        }
        if let Some(error) = self.error {
            return Err(error);
        }
        if self.runs.is_empty() {
            self.held.sort_unstable();
            self.held.into_iter().for_each(visit);
            return Ok(());
        }
        drop(self.held);
        let buffer = (MERGE_BYTES / self.runs.len()).max(128);
        let open = |(file, rest)| BufReader::with_capacity(buffer, Run { file, rest });
        let mut runs: Vec<_> = self.runs.into_iter().map(open).collect();
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(next(run, [0; N])?.map(|record| Reverse((record, index))));
        }
        while let Some(Reverse((record, index))) = heads.pop() {
            visit(record);
            heads.extend(next(&mut runs[index], record)?.map(|record| Reverse((record, index))));
        }
        Ok(())
    }
}

struct Run {
    file: Arc<File>,
    rest: Range<u64>,
}

impl Read for Run {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = (self.rest.end - self.rest.start).min(buffer.len() as u64);
        self.file.read_exact_at(&mut buffer[..length as usize], self.rest.start)?;
        self.rest.start += length;
        Ok(length as usize)
    }
}

/// The record that follows `record`, unless the run is over.
fn next<const N: usize>(run: &mut BufReader<Run>, mut record: [u64; N]) -> io::Result<Option<[u64; N]>> {
    if run.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut bytes = run.bytes();
    for word in &mut record {
        let delta =
            varint::read(|| bytes.next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into())))?;
        let delta = delta.ok_or(io::ErrorKind::InvalidData)?;
        *word = varint::apply_delta(*word as i64, delta) as u64;
    }
    Ok(Some(record))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn records_come_back_sorted_from_memory_that_does_not_grow(mut records: Vec<[u64; 2]>) {
            let (mut sorter, mut sorted) = (ExternalSort::default(), Vec::new());
            records.iter().for_each(|record| sorter.push(*record));
            prop_assert!(sorter.held.capacity() <= CAPACITY);
            sorter.finish(|record| sorted.push(record)).unwrap();
            records.sort_unstable();
            prop_assert_eq!(sorted, records);
        }
    }
}
