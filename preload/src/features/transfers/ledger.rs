//! What copies have put where, and what may have read or written it since, in the order of submission.
//!
//! That is the order in which the device works, unless a command waits for something that is submitted or signalled
//! later. Once one has, no copy is called unused.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use xpuprof_api::Handle;
use xpuprof_wire::record::Verdict;

use super::buffers::{Buffer, BufferId, Buffers, End, Place};
use super::candidate::Candidate;
use super::kernels::Kernels;
use super::step::{MemoryRef, Op};

/// How many of the latest copies to the host are kept, and how many parts of each buffer.
const DOWNLOADS: usize = 1024;
const PARTS: usize = 4096;

/// A count of the steps so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence(u64);

/// What a copy has put in part of a buffer.
#[derive(Clone, Copy)]
pub struct Part {
    pub bytes: u64,
    pub source: Source,
    pub at: Sequence,
    /// A copy to the host has since found it changed, or was not read back.
    pub is_stale: bool,
    /// The copy that put it there and when, unless another has read from it.
    unread: Option<(u64, Sequence)>,
}

#[derive(Clone, Copy)]
pub enum Source {
    Host {
        address: u64,
        hash: Option<u64>,
    },
    /// `origin` is where the chain of copies began. `sender` is the device that the last of them came from.
    Device {
        origin: Place,
        sender: Handle,
    },
}

#[derive(Default)]
pub struct History {
    /// By offset. None overlaps another.
    pub parts: BTreeMap<u64, Part>,
    /// When a command that names the buffer may last have done each.
    read: Sequence,
    written: Sequence,
    /// When a call that may read it was last about to be made.
    about_to_read: Sequence,
    pub launched: Sequence,
    /// When the program last gave up its contents.
    pub discarded: Sequence,
    /// It has been made a kernel's argument since its last launch.
    pub is_offered: bool,
}

#[derive(Clone, Copy)]
pub struct Download {
    /// Zero if it has none.
    pub copy: u64,
    pub spot: MemoryRef,
    pub place: Place,
    pub address: u64,
    pub bytes: u64,
    /// Only one that blocked has this.
    pub hash: Option<u64>,
    /// The host had the bytes already.
    pub was_needless: bool,
    /// Its queue, until that has been seen with nothing in flight.
    pub running_on: Option<Handle>,
    pub at: Sequence,
}

/// What is known of a copy, beyond its arguments.
#[derive(Default)]
pub struct Outcome {
    /// Its number for the CLI, if it is being captured.
    pub copy: Option<u64>,
    /// Of its end in the host's memory.
    pub hash: Option<u64>,
    pub proved: Option<Candidate>,
    /// When its call was about to be made.
    pub since: Sequence,
    /// The queue that it was given to, unless its call waited for it.
    pub running_on: Option<Handle>,
}

#[derive(Default)]
pub struct Ledger {
    pub buffers: Buffers,
    pub kernels: Kernels,
    /// The latest last.
    pub(super) downloads: VecDeque<Download>,
    /// The queues on which some of them may be running.
    downloading: BTreeSet<Handle>,
    /// Those that a read-back may be reading, and that no call of the program's keeps alive. Once for each.
    pub(super) pinned: Vec<BufferId>,
    /// To be published once the lock is given up.
    pub(super) verdicts: Vec<(u64, Verdict)>,
    /// Events that are waited for, and that nothing yet submitted will signal.
    pub(super) gates: BTreeSet<Handle>,
    /// Submission has not told all of what runs, or in what order.
    pub is_disordered: bool,
    /// The program has a function that may use any buffer, and whose calls we do not see.
    pub(super) has_blind_spot: bool,
    /// The program has made memory resident, which any kernel may then reach.
    pub has_residents: bool,
    now: Sequence,
    /// When a command may last have used all memory, and all that has an address.
    anything: Sequence,
    indirect: Sequence,
    /// When a call that may use memory without naming it was last about to be made.
    about_to_read: Sequence,
}

impl History {
    /// The offsets of the parts that overlap these bytes.
    fn overlapping(&self, offset: u64, bytes: u64) -> Vec<u64> {
        let before_end = self.parts.range(..offset.saturating_add(bytes)).rev();
        before_end.take_while(|&(start, part)| start + part.bytes > offset).map(|(&start, _)| start).collect()
    }

    /// Notes that these bytes have been read.
    pub fn mark_read(&mut self, offset: u64, bytes: u64, is_stale: bool) {
        for start in self.overlapping(offset, bytes) {
            self.parts
                .entry(start)
                .and_modify(|part| (part.unread, part.is_stale) = (None, part.is_stale || is_stale));
        }
    }

    fn insert(&mut self, offset: u64, part: Part) {
        if self.parts.len() < PARTS && offset.checked_add(part.bytes).is_some() {
            self.parts.insert(offset, part);
        }
    }
}

impl Ledger {
    pub fn shut_gate(&mut self, event: Handle) {
        self.gates.insert(event);
        self.is_disordered = true;
    }

    /// Returns whether it was shut.
    pub fn open_gate(&mut self, event: Handle) -> bool {
        self.gates.remove(&event)
    }

    pub fn is_shut(&self, event: Handle) -> bool {
        self.gates.contains(&event)
    }

    pub(super) fn unpin(&mut self, buffer: BufferId) {
        if let Some(index) = self.pinned.iter().position(|&pinned| pinned == buffer) {
            self.pinned.swap_remove(index);
        }
    }

    pub(super) fn is_indirect(&self, op: &Op) -> bool {
        matches!(*op, Op::Launch { indirect, .. } if indirect || self.has_residents)
    }

    /// When a command may last have used `buffer` without naming it.
    fn reached(&self, buffer: &Buffer) -> Sequence {
        if buffer.address.is_some() { self.anything.max(self.indirect) } else { self.anything }
    }

    /// By the declarations. A readback finds out a kernel that breaks them.
    pub(super) fn may_be_written(&self, buffer: BufferId, since: Sequence) -> bool {
        let buffer = &self.buffers[buffer];
        buffer.history.written.max(self.reached(buffer)) > since || buffer.exposed || self.has_blind_spot
    }

    /// The copy that made `part`, if nothing can have read it.
    fn unused(&self, buffer: &Buffer, part: &Part) -> Option<(u64, Verdict)> {
        let (copy, since) = part.unread.filter(|_| !self.is_disordered)?;
        let read = buffer.history.read.max(self.reached(buffer));
        (read <= since && !buffer.exposed && buffer.maps == 0).then_some((copy, Verdict::Unused))
    }

    pub(super) fn free(&mut self, id: BufferId) {
        // Some drivers let a program launch with an argument that it has released.
        if let Some(buffer) = self.buffers.remove(id).filter(|buffer| !buffer.history.is_offered) {
            let unused: Vec<_> =
                buffer.history.parts.values().filter_map(|part| self.unused(&buffer, part)).collect();
            self.verdicts.extend(unused);
        }
    }

    pub fn end_downloads(&mut self, is_drained: impl Fn(Handle) -> bool) {
        let before = self.downloading.len();
        self.downloading.retain(|&queue| !is_drained(queue));
        if self.downloading.len() != before {
            for download in &mut self.downloads {
                download.running_on.take_if(|queue| !self.downloading.contains(queue));
            }
        }
    }

    /// The program has given up a buffer's contents, so it must copy them again even if the driver has kept them.
    pub fn discard(&mut self, spot: MemoryRef) {
        if let End::Device(Place { buffer, .. }) = self.buffers.resolve(spot) {
            self.buffers[buffer].history.parts.clear();
            self.buffers[buffer].history.discarded = self.now;
            self.downloads.retain(|download| download.place.buffer != buffer);
        }
    }

    /// Enters what a call may read, before it is made: once the driver has its commands, another thread may wait for
    /// them and go on before they are committed.
    pub(super) fn note_reads<'a>(&mut self, ops: impl Iterator<Item = &'a Op>) -> Sequence {
        self.now.0 += 1;
        for op in ops {
            match op {
                Op::Unknown => (self.anything, self.about_to_read) = (self.now, self.now),
                _ if self.is_indirect(op) => (self.indirect, self.about_to_read) = (self.now, self.now),
                _ => {}
            }
            for (buffer, _) in self.buffers.taken_by(op).into_iter().filter(|(_, mode)| mode.reads) {
                self.buffers[buffer].history.about_to_read = self.now;
                match *op {
                    Op::Copy { from, bytes, .. } => {
                        if let End::Device(place) = self.buffers.resolve(from) {
                            self.buffers[buffer].history.mark_read(place.offset, bytes, false);
                        }
                    }
                    _ => self.buffers[buffer].history.read = self.now,
                }
            }
        }
        self.now
    }

    /// Enters a step that the driver has accepted for `device`.
    pub(super) fn commit(&mut self, op: &Op, device: Handle, outcome: Outcome) {
        self.now.0 += 1;
        match *op {
            Op::Copy { bytes: 0, .. } => {}
            Op::Copy { from, to, bytes } => self.copy(from, to, bytes, outcome),
            Op::Fill { to, bytes } => {
                if let End::Device(place) = self.buffers.resolve(to) {
                    self.overwrite(place, bytes);
                }
            }
            Op::Unknown => self.anything = self.now,
            Op::Launch { .. } | Op::Touch(_) => {
                if self.is_indirect(op) {
                    self.indirect = self.now;
                }
                for (buffer, mode) in self.buffers.taken_by(op) {
                    let Buffer { history, follows_launches, device: place, .. } = &mut self.buffers[buffer];
                    history.read = if mode.reads { self.now } else { history.read };
                    history.written = if mode.writes { self.now } else { history.written };
                    if let Op::Launch { .. } = op {
                        (history.launched, history.is_offered) = (self.now, false);
                        *place = if *follows_launches { device } else { *place };
                    }
                }
            }
        }
    }

    fn overwrite(&mut self, Place { buffer, offset }: Place, bytes: u64) {
        self.buffers[buffer].history.written = self.now;
        for start in self.buffers[buffer].history.overlapping(offset, bytes) {
            let part = self.buffers[buffer].history.parts.remove(&start);
            let whole = part.filter(|part| start >= offset && start - offset + part.bytes <= bytes);
            self.verdicts.extend(whole.and_then(|part| self.unused(&self.buffers[buffer], &part)));
        }
    }

    fn copy(&mut self, from: MemoryRef, to: MemoryRef, bytes: u64, outcome: Outcome) {
        let Outcome { copy, hash, proved, since, running_on } = outcome;
        self.verdicts.extend(copy.zip(proved.map(|proved| proved.verdict)));
        if let Some(outward) = proved.and_then(|proved| proved.outward) {
            self.verdicts.push((outward, Verdict::Outward));
            self.downloads.retain(|download| download.copy != outward);
        }
        let (source, destination) = (self.buffers.resolve(from), self.buffers.resolve(to));
        if let End::Device(Place { buffer, offset }) = source {
            let is_stale = matches!(destination, End::Host(_)) && proved.is_none();
            self.buffers[buffer].history.mark_read(offset, bytes, is_stale);
        }
        let (place, source) = match (source, destination) {
            (End::Host(address), End::Device(place)) => (place, Source::Host { address, hash }),
            (End::Device(from), End::Device(place)) => (
                place,
                Source::Device { origin: self.origin(from, bytes), sender: self.buffers[from.buffer].device },
            ),
            (End::Foreign, End::Device(place)) => return self.overwrite(place, bytes),
            (End::Device(place), End::Host(address)) => {
                self.downloads.retain(|download| download.address != address);
                if self.downloads.len() == DOWNLOADS {
                    self.downloads.pop_front();
                }
                if self.downloading.len() >= 2 * DOWNLOADS {
                    self.downloading =
                        self.downloads.iter().filter_map(|download| download.running_on).collect();
                }
                self.downloading.extend(running_on);
                let (copy, at) = (copy.unwrap_or(0), self.now);
                return self.downloads.push_back(Download {
                    copy,
                    spot: from,
                    was_needless: proved.is_some(),
                    running_on,
                    place,
                    address,
                    bytes,
                    hash,
                    at,
                });
            }
            _ => return,
        };
        let mut part = Part { bytes, source, at: self.now, is_stale: false, unread: None };
        if proved.is_some_and(|proved| proved.holder.is_none()) {
            // Were this copy dropped, the one before would serve whoever reads next.
            let history = &mut self.buffers[place.buffer].history;
            match history.parts.get(&place.offset).filter(|old| old.bytes == bytes) {
                Some(old) => part.unread = old.unread,
                None if history.overlapping(place.offset, bytes).is_empty() => {}
                None => return,
            }
        } else {
            self.overwrite(place, bytes);
            let is_raced = self.about_to_read.max(self.buffers[place.buffer].history.about_to_read) > since;
            part.unread = copy.filter(|_| !is_raced).map(|copy| (copy, self.now));
        }
        self.buffers[place.buffer].history.insert(place.offset, part);
    }
}
