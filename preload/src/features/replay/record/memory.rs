//! What commands write where the host can see it.
//!
//! A copy's target is recorded whole when the copy is over. What a kernel wrote to host or shared memory is found
//! with a [`Shared`] allocation's shadow, in those that it was given or that are within its [`Reach`].

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use xpuprof_replay_wire::entry::{CallId, Data, Entry, MemoryKind, NewMemory, StreamId};
use xpuprof_replay_wire::{CHUNK, Region};

use super::journal::Journal;
use super::reach::Reach;
use super::shadow::Shared;
use crate::sys::probe::Probe;
use crate::transport::process::Process;

/// How many of the targets in flight below an upload are checked for overlapping it.
const NEIGHBOURS: usize = 64;

/// Commands in flight hold one too, and may outlast the allocation.
pub type SharedRef = Rc<RefCell<Shared>>;

#[derive(Clone)]
pub enum Effect {
    Fills {
        target: (CallId, u32),
        region: Region,
    },
    /// A command may write the allocation, which it has been given a pointer into at `offset`, or may come upon.
    MayWrite {
        shared: SharedRef,
        offset: Option<usize>,
        writer: CallId,
        stream: StreamId,
    },
    /// A kernel with indirect access may write any exposed allocation that was made before it was submitted.
    IndirectAccess {
        writer: CallId,
        stream: StreamId,
    },
    /// A copy reads this when it runs, and the host may be writing it until then.
    Uploads(Region),
}

#[derive(Default)]
pub struct Memory {
    /// By address: the size, and the state of one that the host sees.
    allocations: BTreeMap<u64, (u64, Option<SharedRef>)>,
    reach: Reach,
    /// By address, those that are not hidden.
    exposed: BTreeMap<u64, SharedRef>,
    /// How many kernels with indirect access are in flight, by the call that submitted them and its stream.
    indirect: BTreeMap<(CallId, StreamId), u32>,
    /// The latest of them that may find an address which we have not seen.
    unseen: Option<CallId>,
    /// By the address and the end of targets in flight, how many there are.
    targets: BTreeMap<(u64, u64), u32>,
    /// The latest call of each stream that has launched a kernel on shared memory.
    latest_calls: HashMap<StreamId, CallId>,
}

fn bounds(region: Region) -> (u64, u64) {
    (region.address, region.address.saturating_add(region.span()))
}

fn count_down<K: Ord + Copy>(counts: &mut BTreeMap<K, u32>, key: K) {
    let count = counts.remove(&key).unwrap_or(0);
    counts.extend((count > 1).then(|| (key, count - 1)));
}

impl Memory {
    /// Takes note of a new allocation. What the host finds in it is recorded, since kernels' writes are told from that.
    pub fn allocated(
        &mut self,
        process: &Process,
        journal: &mut Journal,
        call: CallId,
        made: NewMemory,
        migrates: bool,
    ) {
        let shared = (made.kind == MemoryKind::Shared).then(|| {
            let shared = Shared::new(call, made, migrates);
            for (offset, bytes) in (0..).step_by(CHUNK).zip(shared.contents().chunks(CHUNK)) {
                if bytes != &[0; CHUNK][..bytes.len()] {
                    journal
                        .data(process, Data { target: (call, 0), writer: call, offset, bytes, mask: None });
                }
            }
            Rc::new(RefCell::new(shared))
        });
        self.free(made.address);
        if shared.is_some() {
            self.reach.allocated(made.address, made.address + made.bytes);
        }
        self.allocations.insert(made.address, (made.bytes, shared));
        self.settle(None);
    }

    pub fn free(&mut self, address: u64) {
        if let Some((bytes, Some(shared))) = self.allocations.remove(&address) {
            shared.borrow_mut().free();
            self.reach.freed(address, address + bytes);
            self.exposed.remove(&address);
        }
    }

    /// Begins to follow the allocations that have just been exposed, and all that they point to. Returns them.
    /// Kernels up to that of the call `ran` may have come upon them already.
    fn settle(&mut self, ran: Option<CallId>) -> Vec<SharedRef> {
        let mut settled = Vec::new();
        let oldest = self.indirect.first_key_value().map(|(&(call, _), _)| call);
        let ran = ran.max(self.newest_indirect().filter(|_| oldest <= self.unseen));
        while let Some(address) = self.reach.found.pop() {
            let Some((_, Some(shared))) = self.allocations.get(&address) else { continue };
            let made = shared.borrow().call;
            let indirect = self.indirect.range((made, StreamId(u64::MAX))..);
            let users =
                indirect.flat_map(|(&(_, stream), &count)| std::iter::repeat_n(stream, count as usize));
            shared.borrow_mut().expose(users, ran > Some(made), &mut self.reach);
            self.exposed.insert(address, shared.clone());
            settled.push(shared.clone());
        }
        settled
    }

    fn newest_indirect(&self) -> Option<CallId> {
        self.indirect.last_key_value().map(|(&(call, _), _)| call)
    }

    /// The kernel of this call runs later, or may read what was not searched. So until it ends, an allocation that
    /// becomes exposed may hold its results already.
    pub fn may_learn_unseen(&mut self, writer: CallId) {
        self.unseen = self.unseen.max(Some(writer));
    }

    /// The device is given these bytes, which may hold addresses.
    pub fn hands_over(&mut self, bytes: &[u8]) {
        self.reach.search(bytes);
        self.settle(None);
    }

    pub fn expose_all(&mut self) {
        self.reach.expose_all();
        self.settle(None);
    }

    /// The device is given what is there, unless it has that already.
    pub fn uploads(&mut self, source: Region) {
        self.search_source(source);
        self.settle(None);
    }

    /// The device is given what the host has written to a map, even one of device memory.
    pub fn unmaps(&mut self, map: Region) {
        self.search(map);
        self.settle(None);
    }

    fn search_source(&mut self, source: Region) {
        if !matches!(self.find(source.address), Some(None)) {
            self.search(source);
        }
    }

    fn search(&mut self, region: Region) {
        if !self.reach.hides_any() {
            return;
        }
        let mut probe = Probe::new();
        for (address, length) in region.runs(0, usize::MAX) {
            match probe.read_whole(address as usize, length) {
                Some(bytes) => self.reach.search(bytes),
                // It has moved to the device. It is searched when it is next compared.
                None => return self.reach.expose(address),
            }
        }
    }

    /// The exposed allocations that a kernel of the call `writer` may come upon.
    fn within_reach(&self, writer: CallId) -> Vec<SharedRef> {
        self.exposed.values().filter(|shared| shared.borrow().call < writer).cloned().collect()
    }

    /// The allocation that holds `address`, and the offset there. `Some(None)` is device memory.
    fn find(&self, address: u64) -> Option<Option<(&SharedRef, usize)>> {
        let (start, (bytes, shared)) = self.allocations.range(..=address).next_back()?;
        (address - start < *bytes).then(|| shared.as_ref().map(|shared| (shared, (address - start) as usize)))
    }

    pub fn is_allocated(&self, address: u64) -> bool {
        self.find(address).is_some()
    }

    /// How a copy or a fill of this target is seen. One into memory that migrates counts as a kernel.
    pub fn fill(
        &self,
        target: (CallId, u32),
        region: Region,
        maps: bool,
        stream: StreamId,
    ) -> Option<Effect> {
        match self.find(region.address) {
            Some(None) if !maps => None,
            Some(Some((shared, offset))) if shared.borrow().migrates => Some(Effect::MayWrite {
                shared: shared.clone(),
                offset: Some(offset),
                writer: target.0,
                stream,
            }),
            _ => Some(Effect::Fills { target, region }),
        }
    }

    /// Whether the bytes there are the host's own, and sure to be what a command given now will read.
    pub fn is_settled(&self, region: Region) -> bool {
        let (start, end) = bounds(region);
        match self.find(start) {
            Some(None) => false,
            Some(Some((shared, _))) if shared.borrow().migrates || !shared.borrow().is_the_hosts() => false,
            _ => self.targets.range(..(end, 0)).rev().take(NEIGHBOURS).all(|(&(_, last), _)| last <= start),
        }
    }

    /// What a kernel may write that is given these words; with `indirect`, any exposed allocation.
    pub fn reached(&self, words: &[u64], indirect: bool, writer: CallId, stream: StreamId) -> Vec<Effect> {
        let named = words.iter().filter_map(|&word| self.find(word)?).map(|(shared, offset)| {
            Effect::MayWrite { shared: shared.clone(), offset: Some(offset), writer, stream }
        });
        named.chain(indirect.then_some(Effect::IndirectAccess { writer, stream })).collect()
    }

    pub fn forget_stream(&mut self, stream: StreamId) {
        self.latest_calls.remove(&stream);
    }

    pub fn note_call(&mut self, stream: StreamId, call: CallId) {
        self.latest_calls.entry(stream).and_modify(|latest| *latest = call);
    }

    /// A command with this effect is about to be submitted.
    pub fn begin(&mut self, effect: &Effect) {
        match *effect {
            Effect::Fills { region, .. } => *self.targets.entry(bounds(region)).or_default() += 1,
            Effect::MayWrite { ref shared, offset, writer, stream } => {
                self.latest_calls.entry(stream).or_insert(writer);
                self.reach.expose_allocation(shared.borrow().address as u64);
                self.settle(None);
                shared.borrow_mut().begin(offset, stream);
                shared.borrow_mut().search(&mut self.reach);
            }
            Effect::IndirectAccess { writer, stream } => {
                for shared in self.within_reach(writer) {
                    self.latest_calls.entry(stream).or_insert(writer);
                    if !shared.borrow().is_compared_at_each_launch() {
                        self.may_learn_unseen(writer);
                    }
                    shared.borrow_mut().begin(None, stream);
                    shared.borrow_mut().search(&mut self.reach);
                }
                *self.indirect.entry((writer, stream)).or_default() += 1;
            }
            Effect::Uploads(source) => self.search_source(source),
        }
        self.settle(None);
    }

    /// The host is letting commands go on, and may have written what they will read.
    pub fn host_signals(&mut self, stream: StreamId) {
        for shared in self.exposed.values() {
            shared.borrow_mut().note_changes(None, stream);
            shared.borrow_mut().search(&mut self.reach);
        }
        self.settle(None);
    }

    /// A command with this effect is over, or was refused.
    pub fn end(&mut self, effect: &Effect) {
        match *effect {
            Effect::Fills { region, .. } => count_down(&mut self.targets, bounds(region)),
            Effect::MayWrite { ref shared, stream, .. } => shared.borrow_mut().end(stream),
            Effect::IndirectAccess { writer, stream } => {
                self.within_reach(writer).iter().for_each(|shared| shared.borrow_mut().end(stream));
                count_down(&mut self.indirect, (writer, stream));
            }
            Effect::Uploads(_) => {}
        }
    }

    /// Records what commands that have just ended wrote. Returns the allocations that it looked into.
    pub fn record_writes(
        &mut self,
        process: &Process,
        journal: &mut Journal,
        mut effects: Vec<Effect>,
    ) -> Vec<SharedRef> {
        effects.iter().for_each(|effect| self.end(effect));
        // The latest first: it stands for the earlier ones that wrote the same place.
        effects.sort_by_key(|effect| match *effect {
            Effect::Fills { target: (call, _), .. }
            | Effect::MayWrite { writer: call, .. }
            | Effect::IndirectAccess { writer: call, .. } => std::cmp::Reverse(call),
            Effect::Uploads(_) => std::cmp::Reverse(CallId(u64::MAX)),
        });
        let indirect_writer = |effect: &Effect| {
            if let Effect::IndirectAccess { writer, .. } = *effect { Some(writer) } else { None }
        };
        let ran = effects.iter().find_map(indirect_writer).max(self.newest_indirect());
        let (mut filled, mut seen, mut looked) = (HashSet::new(), HashSet::new(), Vec::new());
        // The latest kernel with indirect access of each stream.
        let (mut effects, mut indirect_writers) = (VecDeque::from(effects), BTreeMap::new());
        let may_write = |shared, writer, stream| Effect::MayWrite { shared, offset: None, writer, stream };
        while let Some(effect) = effects.pop_front() {
            match effect {
                Effect::Fills { target, region } if filled.insert(target) => {
                    journal.contents(process, target, region)
                }
                Effect::MayWrite { shared, offset, writer, stream }
                    if seen.insert((Rc::as_ptr(&shared), shared.borrow().slice_of(offset), stream)) =>
                {
                    let busy = |other| self.latest_calls.get(&other).is_some_and(|&latest| latest > writer);
                    let target = (shared.borrow().call, 0);
                    let record = |offset, bytes: &[u8], mask: &[u8]| {
                        journal.data(process, Data { target, writer, offset, bytes, mask: Some(mask) })
                    };
                    match shared.borrow_mut().record_writes(offset, stream, busy, record) {
                        Some(others) => {
                            others.into_iter().for_each(|other| journal.add(Entry::ConcurrentWriter(other)))
                        }
                        None => journal.notice(LATE.into()),
                    }
                    shared.borrow_mut().search(&mut self.reach);
                    looked.push(shared);
                }
                Effect::IndirectAccess { writer, stream } if !indirect_writers.contains_key(&stream) => {
                    indirect_writers.insert(stream, writer);
                    for shared in self.within_reach(writer) {
                        effects.push_front(may_write(shared, writer, stream));
                    }
                }
                Effect::Uploads(source) => self.search_source(source),
                _ => {}
            }
            for shared in self.settle(ran) {
                let able = indirect_writers.iter().filter(|&(_, &writer)| shared.borrow().call < writer);
                effects.extend(able.map(|(&stream, &writer)| may_write(shared.clone(), writer, stream)));
            }
        }
        looked
    }
}

const LATE: &str = "A wait ended while other commands still held shared memory on the device. If the program reads \
    that memory before they end, replay gives it stale data.";
