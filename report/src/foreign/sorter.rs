//! Sorts any number of fixed-size records in bounded memory.
//!
//! What does not fit goes, in sorted batches, to one nameless temporary file, and is merged from there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::FileExt;

pub struct Sorter<const WORDS: usize> {
    capacity: usize,
    held: Vec<[u64; WORDS]>,
    file: Option<BufWriter<File>>,
    /// How many records each batch in the file has.
    batches: Vec<usize>,
}

/// The unread part of a batch.
struct Batch {
    offset: u64,
    left: usize,
    buffer: Vec<u8>,
    at: usize,
}

impl Batch {
    fn next<const WORDS: usize>(&mut self, file: &File, ahead: usize) -> io::Result<Option<[u64; WORDS]>> {
        if self.at == self.buffer.len() {
            let records = self.left.min(ahead);
            self.buffer.resize(records * WORDS * 8, 0);
            file.read_exact_at(&mut self.buffer, self.offset)?;
            (self.offset, self.left, self.at) =
                (self.offset + self.buffer.len() as u64, self.left - records, 0);
        }
        let Some(words) = self.buffer[self.at..].as_chunks().0.first_chunk::<WORDS>() else {
            return Ok(None);
        };
        self.at += WORDS * 8;
        Ok(Some(words.map(u64::from_ne_bytes)))
    }
}

impl<const WORDS: usize> Sorter<WORDS> {
    /// It holds about `capacity` records in memory.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, held: Vec::new(), file: None, batches: Vec::new() }
    }

    pub fn push(&mut self, record: [u64; WORDS]) -> io::Result<()> {
        if self.held.len() == self.capacity {
            self.spill()?;
        }
        self.held.push(record);
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(BufWriter::with_capacity(1 << 16, tempfile::tempfile()?)),
        };
        self.held.sort_unstable();
        self.batches.push(self.held.len());
        for record in self.held.drain(..) {
            file.write_all(record.map(u64::to_ne_bytes).as_flattened())?;
        }
        file.flush()
    }

    /// Hands over every record, least first.
    pub fn drain(mut self, mut take: impl FnMut([u64; WORDS]) -> io::Result<()>) -> io::Result<()> {
        if self.file.is_some() {
            self.spill()?;
        }
        let Some(file) = self.file else {
            self.held.sort_unstable();
            return self.held.into_iter().try_for_each(take);
        };
        drop(self.held);
        let (file, ahead) = (file.get_ref(), self.capacity.div_ceil(self.batches.len()));
        let (mut batches, mut heap, mut offset) = (Vec::new(), BinaryHeap::new(), 0);
        for (index, left) in self.batches.into_iter().enumerate() {
            let mut batch = Batch { offset, left, buffer: Vec::new(), at: 0 };
            offset += (left * WORDS * 8) as u64;
            heap.extend(batch.next(file, ahead)?.map(|record| Reverse((record, index))));
            batches.push(batch);
        }
        while let Some(Reverse((record, index))) = heap.pop() {
            take(record)?;
            heap.extend(batches[index].next(file, ahead)?.map(|record| Reverse((record, index))));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn any_capacity_gives_every_record_in_order(mut records: Vec<[u64; 2]>, capacity in 1..40usize) {
            let (mut sorter, mut sorted) = (Sorter::new(capacity), Vec::new());
            for &record in &records {
                sorter.push(record).unwrap();
                prop_assert!(sorter.held.len() <= capacity);
            }
            sorter.drain(|record| {
                sorted.push(record);
                Ok(())
            }).unwrap();
            records.sort_unstable();
            prop_assert_eq!(sorted, records);
        }
    }
}
