//! The latest commands of a stream that has defined no label yet.
//!
//! Most runs have no ranges, and must not pay with a file, or with much memory, for the chance of one. So only so many
//! records are kept, most of them in a third of their size.

use super::COMMAND;
use crate::formats::external_sort::CAPACITY;

/// The words of a command's record, where all are small.
#[derive(Clone, Copy)]
struct Packed {
    thread: u16,
    tag: u16,
    /// From the submission of the packed command before it.
    after_ns: i32,
    delay_ns: i32,
    ns: u32,
}

impl Packed {
    #[inline(always)]
    fn of([thread, submitted, _, tag, delay, ns]: [u64; 6], previous: u64) -> Option<Self> {
        Some(Self {
            thread: thread.try_into().ok()?,
            tag: tag.try_into().ok()?,
            after_ns: submitted.wrapping_sub(previous).cast_signed().try_into().ok()?,
            delay_ns: delay.cast_signed().try_into().ok()?,
            ns: ns.try_into().ok()?,
        })
    }
}

#[derive(Clone, Default)]
pub struct Backlog {
    packed: Vec<Packed>,
    others: Vec<[u64; 6]>,
    /// The submissions of the first packed command and of the last.
    first: u64,
    last: u64,
    /// By thread, the latest submission so far, and the latest of those that were let go. Zero if there is none.
    latest: Vec<u64>,
    forgotten: Vec<u64>,
}

impl Backlog {
    #[inline(always)]
    pub fn push(&mut self, record @ [thread, submitted, ..]: [u64; 6]) {
        if self.packed.len() + self.others.len() == CAPACITY {
            self.forget();
        }
        match self.latest.get_mut(thread as usize) {
            Some(latest) => *latest = submitted.max(*latest),
            None => self.add_thread(thread as usize, submitted),
        }
        if self.packed.is_empty() {
            (self.first, self.last) = (submitted, submitted);
        }
        match Packed::of(record, self.last) {
            Some(packed) => {
                self.packed.push(packed);
                self.last = submitted;
            }
            None => self.others.push(record),
        }
    }

    #[cold]
    fn add_thread(&mut self, thread: usize, submitted: u64) {
        self.latest.resize(thread, 0);
        self.latest.push(submitted);
    }

    #[cold]
    fn forget(&mut self) {
        self.forgotten.clone_from(&self.latest);
        self.packed.clear();
        self.others.clear();
    }

    /// Whether it has let go of a command that the thread submitted at or after `time`, which is a record's word.
    pub fn has_forgotten(&self, thread: usize, time: u64) -> bool {
        self.forgotten.get(thread).is_some_and(|&latest| latest >= time)
    }

    /// Gives up the records that it has, in no particular order.
    pub fn take(&mut self) -> impl Iterator<Item = [u64; 6]> {
        let mut submitted = self.first;
        let unpack = move |Packed { thread, tag, after_ns, delay_ns, ns }| {
            submitted = submitted.wrapping_add_signed(after_ns.into());
            [thread.into(), submitted, COMMAND, tag.into(), i64::from(delay_ns).cast_unsigned(), ns.into()]
        };
        std::mem::take(&mut self.packed).into_iter().map(unpack).chain(std::mem::take(&mut self.others))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Near zero on either side, at any distance.
    fn word() -> impl Strategy<Value = u64> {
        (any::<i64>(), prop_oneof![0..64u32, 48..64u32])
            .prop_map(|(bits, shift)| i64::cast_unsigned(bits >> shift))
    }

    proptest! {
        #[test]
        fn the_latest_records_come_back_as_they_were(
            words in prop::collection::vec((0..3u64, word(), word(), word(), word()), 1..3 * CAPACITY),
        ) {
            let record = |&(thread, at, tag, delay, ns)| [thread, at, COMMAND, tag, delay, ns];
            let (records, mut backlog) = (Vec::from_iter(words.iter().map(record)), Backlog::default());
            records.iter().for_each(|record| backlog.push(*record));
            let (gone, kept) = records.split_at((records.len() - 1) / CAPACITY * CAPACITY);
            prop_assert!(gone.iter().all(|&[thread, at, ..]| backlog.has_forgotten(thread as usize, at)));
            let (mut kept, mut taken) = (kept.to_vec(), Vec::from_iter(backlog.take()));
            kept.sort_unstable();
            taken.sort_unstable();
            prop_assert_eq!(taken, kept);
        }
    }
}
