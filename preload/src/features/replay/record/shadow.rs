//! An allocation that both the host and kernels use, and a copy of it that tells which bytes have changed.
//!
//! Only those bytes are recorded: the rest may hold pointers, or be another thread's. The copy is brought up to date at
//! each launch, so that a kernel that undoes a write of the host's is seen.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use xpuprof_replay_wire::CHUNK;
use xpuprof_replay_wire::entry::{CallId, CompletionId, NewMemory, StreamId};

use super::marks::{ALL, BLOCK, Marks, NONE};
use super::reach::Reach;
use crate::sys::probe::Probe;
use crate::sys::valgrind;

/// A larger allocation that kernels can only come upon is not compared again at each of their launches.
const SMALL: usize = 1 << 20;

pub struct Shared {
    pub call: CallId,
    pub address: usize,
    /// The driver moves it to wherever it is used.
    pub migrates: bool,
    /// Empty once it has been freed.
    shadow: Vec<u8>,
    /// The bytes that have changed while a command was in flight.
    touched: Marks,
    /// What was recorded of a slice while its owner may have been writing it. Replay delivers that at the
    /// owner's next call, so what the host makes of those bytes until its next launch must be recorded too.
    disputed: Marks,
    /// The blocks of the shadow that have changed since it was last searched for addresses.
    unsearched: Vec<usize>,
    /// Commands in flight, by who gave them.
    users: HashMap<StreamId, u32>,
    /// From each offset on, who last gave a command a pointer there. Threads that share an allocation mostly keep to
    /// their slices.
    slices: BTreeMap<usize, StreamId>,
    /// The last completion that had changes of it, which a later one builds on.
    pub completion: Option<CompletionId>,
}

impl Shared {
    pub fn new(call: CallId, made: NewMemory, migrates: bool) -> Self {
        let (address, shadow) = (made.address as usize, vec![0; made.bytes as usize]);
        let (touched, disputed, unsearched, users, slices) = Default::default();
        let mut this = Self {
            call,
            address,
            migrates,
            shadow,
            touched,
            disputed,
            unsearched,
            users,
            slices,
            completion: None,
        };
        this.refresh(0..made.bytes as usize, false);
        this
    }

    /// What it held when it was last looked at.
    pub fn contents(&self) -> &[u8] {
        &self.shadow
    }

    pub fn free(&mut self) {
        (self.shadow, self.touched, self.disputed, self.unsearched) = Default::default();
    }

    /// The device has learnt its address, and `users` gave commands in flight that may come upon it. If that
    /// `is_past`, all that has changed since it was made may be their work.
    pub fn expose(&mut self, users: impl Iterator<Item = StreamId>, is_past: bool, reach: &mut Reach) {
        users.for_each(|stream| *self.users.entry(stream).or_default() += 1);
        if self.is_readable() {
            self.refresh(0..self.shadow.len(), is_past);
        }
        self.unsearched = Vec::new();
        reach.search(&self.shadow);
    }

    /// Searches what has changed for the addresses of other allocations.
    pub fn search(&mut self, reach: &mut Reach) {
        for block in std::mem::take(&mut self.unsearched) {
            // An address may lie across two blocks.
            let end = self.shadow.len().min((block + 1) * BLOCK + 7);
            reach.search(&self.shadow[(block * BLOCK).saturating_sub(7)..end]);
        }
    }

    /// Whether no command has ever been given it, and none may be writing it.
    pub fn is_the_hosts(&self) -> bool {
        self.users.is_empty() && self.slices.is_empty()
    }

    /// A driver that migrates memory makes it unreadable while it is on the device, and fetches it back at a fault.
    /// To read it under a command would lose what that writes.
    fn is_readable(&self) -> bool {
        !self.migrates || self.users.is_empty() || !Probe::new().read(self.address, 1).is_empty()
    }

    /// Whether [`Self::begin`] would look at it for a kernel that can only come upon it.
    pub fn is_compared_at_each_launch(&self) -> bool {
        self.users.is_empty() || self.shadow.len() <= SMALL && self.is_readable()
    }

    /// A command is about to be submitted that has a pointer into it at `offset`, or may come upon it.
    pub fn begin(&mut self, offset: Option<usize>, stream: StreamId) {
        let owner = |offset| self.slices.range(..=offset).next_back().map(|(_, &owner)| owner);
        let claimed = offset.filter(|&offset| owner(offset) != Some(stream));
        self.slices.extend(claimed.map(|offset| (offset, stream)));
        if self.users.is_empty() {
            self.refresh(0..self.shadow.len(), false);
        } else if offset.is_some() || self.shadow.len() <= SMALL {
            self.note_changes(offset, stream);
        }
        if !self.disputed.is_empty() {
            for part in self.parts_but(None, |owner| owner != stream) {
                self.disputed.take(part);
            }
        }
        *self.users.entry(stream).or_default() += 1;
    }

    /// Notes what has changed so far, if a command is in flight.
    pub fn note_changes(&mut self, offset: Option<usize>, stream: StreamId) {
        if !self.users.is_empty() && self.is_readable() {
            self.parts(offset, stream, |_| true).into_iter().for_each(|part| self.refresh(part, true));
        }
    }

    /// Equal for offsets from which [`Self::record_writes`] looks at the same parts.
    pub fn slice_of(&self, offset: Option<usize>) -> Option<usize> {
        offset.map(|offset| if self.slices.len() == 1 && self.users.is_empty() { 0 } else { offset })
    }

    pub fn end(&mut self, stream: StreamId) {
        let count = self.users.remove(&stream).unwrap_or(0);
        self.users.extend((count > 1).then(|| (stream, count - 1)));
    }

    /// Gives `record` the offset, the bytes and the mask of each change that a command of `stream` may have made.
    /// Returns the other streams whose slices had some, or `None` if it has to wait for a later command's end.
    pub fn record_writes(
        &mut self,
        offset: Option<usize>,
        stream: StreamId,
        busy: impl Fn(StreamId) -> bool,
        mut record: impl FnMut(u64, &[u8], &[u8]),
    ) -> Option<BTreeSet<StreamId>> {
        (self.shadow.is_empty() || self.is_readable()).then_some(())?;
        let mut other_writers = BTreeSet::new();
        for part in self.parts(offset, stream, busy) {
            self.refresh(part.clone(), true);
            let slices = self.slices.range(part.clone());
            let ends = slices.clone().skip(1).map(|(&start, _)| start).chain([part.end]);
            for ((&start, &owner), end) in slices.zip(ends) {
                for (block, bits) in self.touched.within(if owner == stream { 0..0 } else { start..end }) {
                    other_writers.insert(owner);
                    self.disputed.add(block, &bits);
                }
            }
            self.hand_over(part, &mut record);
        }
        Some(other_writers)
    }

    fn live(&self) -> &'static [u8] {
        // SAFETY: the driver gave this memory to the host, and the shadow is emptied before the program frees it.
        // A device may be writing it. Such bytes are only copied and compared, and are read again when it is done.
        unsafe { std::slice::from_raw_parts(self.address as *const u8, self.shadow.len()) }
    }

    /// Brings part of the shadow up to date, and notes which bytes that changed: all if `remember`, or else the
    /// disputed.
    fn refresh(&mut self, part: Range<usize>, remember: bool) {
        let live = self.live();
        for block in part.start / BLOCK..part.end.div_ceil(BLOCK) {
            let range = part.start.max(block * BLOCK)..part.end.min((block + 1) * BLOCK);
            if valgrind::quietly(|| self.shadow[range.clone()] == live[range.clone()]) {
                continue;
            }
            self.unsearched.push(block);
            let mut now = live[range.clone()].to_vec();
            valgrind::define(&mut now);
            let Some(wanted) = remember.then_some(&ALL).or_else(|| self.disputed.of(block)) else {
                self.shadow[range].copy_from_slice(&now);
                continue;
            };
            let mut bits = NONE;
            for (at, now) in range.zip(now) {
                let changed = u8::from(std::mem::replace(&mut self.shadow[at], now) != now) << (at % 8);
                bits[at % BLOCK / 8] |= changed & wanted[at % BLOCK / 8];
            }
            self.touched.add(block, &bits);
        }
    }

    /// Records the touched bytes of a part, and forgets that they were.
    fn hand_over(&mut self, part: Range<usize>, mut record: impl FnMut(u64, &[u8], &[u8])) {
        let blocks = self.touched.take(part);
        for run in blocks.chunk_by(|(a, _), (b, _)| a + 1 == *b && b % (CHUNK / BLOCK) != 0) {
            let (start, mask) = (run[0].0 * BLOCK, Vec::from_iter(run.iter().flat_map(|(_, bits)| *bits)));
            let end = self.shadow.len().min(start + run.len() * BLOCK);
            record(start as u64, &self.shadow[start..end], &mask);
        }
    }

    /// All but the slices of other threads that are `busy`, and in any case the one from `offset` on.
    fn parts(
        &self,
        offset: Option<usize>,
        stream: StreamId,
        busy: impl Fn(StreamId) -> bool,
    ) -> Vec<Range<usize>> {
        self.parts_but(offset, |owner| owner != stream && (self.users.contains_key(&owner) || busy(owner)))
    }

    fn parts_but(&self, offset: Option<usize>, is_left_out: impl Fn(StreamId) -> bool) -> Vec<Range<usize>> {
        let (mut parts, mut open, end) = (Vec::new(), Some(0), self.shadow.len());
        for (&start, &owner) in &self.slices {
            match (open, !is_left_out(owner)) {
                (Some(first), false) => parts.extend(open.take().map(|_| first..start)),
                (None, true) => open = Some(start),
                _ => {}
            }
        }
        parts.extend(open.map(|first| first..end));
        if let Some(offset) = offset.filter(|offset| !parts.iter().any(|part| part.contains(offset))) {
            parts.push(offset..self.slices.range(offset + 1..).next().map_or(end, |(&next, _)| next));
        }
        parts.retain(|part| part.start < part.end && part.end <= end);
        parts
    }
}
