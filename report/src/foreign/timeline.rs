//! Puts a trace's slices in order of start, joins work to the call that submitted it, and finds the ranges that
//! cross others. The result does not depend on the order in which they were read, and memory does not grow with their number.

use std::io;

use rustc_hash::FxHashMap;

use crate::sorter::Sorter;

/// A range that is nested more deeply counts as crossing.
const MAX_DEPTH: usize = 1024;
const WORDS: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Slice {
    pub start: i64,
    /// Negative if the trace says so.
    pub duration: Option<i64>,
    pub title: u32,
    pub track: u32,
    /// Unique, and never zero.
    pub serial: u64,
    pub bytes: Option<u64>,
    /// Zeros if unknown.
    pub grid: [u64; 3],
    pub block: [u32; 3],
    pub is_range: bool,
    pub crosses: bool,
    pub submission: Option<Submission>,
    /// No earlier work has the same submission.
    pub is_first: bool,
}

/// The track, start and serial of the call that submitted some work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Submission {
    pub track: u32,
    pub start: i64,
    pub serial: u64,
}

/// A scope, and an id within it.
pub type Link = [u64; 2];

fn ordered(time: i64) -> u64 {
    time.cast_unsigned() ^ 1 << 63
}

impl Slice {
    fn end(&self) -> i64 {
        self.start + self.duration.unwrap_or(0)
    }

    fn pack(&self, key: [u64; 3]) -> [u64; WORDS] {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let from = self.submission.unwrap_or_default();
        let flags =
            [self.duration.is_some(), self.bytes.is_some(), self.is_range, self.crosses, self.is_first];
        let flags = flags.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag));
        [
            key[0],
            key[1],
            key[2],
            ordered(self.start),
            self.serial,
            self.duration.unwrap_or(0).cast_unsigned(),
            pair(self.title, self.track),
            self.bytes.unwrap_or(0),
            self.grid[0],
            self.grid[1],
            self.grid[2],
            pair(self.block[0], self.block[1]),
            pair(self.block[2], from.track),
            from.start.cast_unsigned(),
            from.serial,
            flags,
        ]
    }

    fn unpack(words: [u64; WORDS]) -> Self {
        let [
            _,
            _,
            _,
            start,
            serial,
            duration,
            ids,
            bytes,
            x,
            y,
            z,
            block,
            rest,
            from_start,
            from_serial,
            flags,
        ] = words;
        let (flag, high) = (|bit: u32| flags >> bit & 1 == 1, |pair: u64| (pair >> 32) as u32);
        let from = Submission { track: rest as u32, start: from_start.cast_signed(), serial: from_serial };
        Self {
            start: ordered(start.cast_signed()).cast_signed(),
            duration: flag(0).then_some(duration.cast_signed()),
            title: high(ids),
            track: ids as u32,
            serial,
            bytes: flag(1).then_some(bytes),
            grid: [x, y, z],
            block: [high(block), block as u32, high(rest)],
            is_range: flag(2),
            crosses: flag(3),
            submission: (from_serial > 0).then_some(from),
            is_first: flag(4),
        }
    }

    /// Of host slices that start together, the outer comes first.
    fn pack_host(&self) -> [u64; WORDS] {
        self.pack([ordered(self.start), !ordered(self.end()), u64::from(!self.is_range)])
    }

    fn pack_work(&self) -> [u64; WORDS] {
        self.pack([ordered(self.start), u64::MAX, 0])
    }
}

#[derive(Default)]
pub struct Timeline {
    /// By start.
    host: Sorter<WORDS>,
    /// By link, with submissions before their work.
    linked: Sorter<WORDS>,
    ready: Sorter<WORDS>,
}

impl Timeline {
    /// A call or a range.
    pub fn add_host(&mut self, slice: &Slice) {
        self.host.push(slice.pack_host());
    }

    pub fn add_submission(&mut self, link: Link, from: Submission) {
        let slice = Slice { start: from.start, submission: Some(from), ..Slice::default() };
        self.linked.push(slice.pack([link[0], link[1], 0]));
    }

    pub fn add_work(&mut self, link: Option<Link>, slice: &Slice) {
        match link {
            Some(link) => self.linked.push(slice.pack([link[0], link[1], 1])),
            None => self.ready.push(slice.pack_work()),
        }
    }

    pub fn drain(self, mut take: impl FnMut(Slice)) -> io::Result<()> {
        let Self { host, linked, mut ready } = self;
        join(linked, &mut ready)?;
        nest(host, &mut ready)?;
        ready.finish(|words| take(Slice::unpack(words)))
    }
}

/// Of several calls with one link, as when a runtime calls its driver, the first is the submission.
fn join(linked: Sorter<WORDS>, ready: &mut Sorter<WORDS>) -> io::Result<()> {
    let (mut link, mut submission, mut is_first) = (None, None, true);
    linked.finish(|words| {
        let slice = Slice::unpack(words);
        if link.replace([words[0], words[1]]) != Some([words[0], words[1]]) {
            (submission, is_first) = (slice.submission, true);
        }
        if slice.submission.is_none() {
            ready.push(Slice { submission, is_first: std::mem::take(&mut is_first), ..slice }.pack_work());
        }
    })
}

/// Rounded times make slices overlap that did not. Of two that do, a range gives way, and the later of two ranges.
fn nest(host: Sorter<WORDS>, ready: &mut Sorter<WORDS>) -> io::Result<()> {
    let mut stacks = FxHashMap::<u32, Vec<Slice>>::default();
    host.finish(|words| {
        let slice = Slice::unpack(words);
        let open = stacks.entry(slice.track).or_default();
        while let Some(outer) = open.pop_if(|outer| outer.end() <= slice.start) {
            ready.push(outer.pack_host());
        }
        while let Some(outer) = open.pop_if(|outer| !slice.is_range && outer.end() < slice.end()) {
            ready.push(Slice { crosses: true, ..outer }.pack_host());
        }
        if open.len() == MAX_DEPTH || open.last().is_some_and(|outer| outer.end() < slice.end()) {
            return ready.push(Slice { crosses: true, ..slice }.pack_host());
        }
        open.push(slice);
    })?;
    stacks.into_values().flatten().for_each(|slice| ready.push(slice.pack_host()));
    Ok(())
}
