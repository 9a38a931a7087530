//! What commands write where the host can see it.
//!
//! A copy's target is recorded whole when the copy is over. What a kernel wrote to host or shared memory is found with a
//! [`Shared`] allocation's shadow.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use xpuprof_tape::entry::{CallId, Data, Entry, Made, MemoryKind, StreamId};
use xpuprof_tape::{CHUNK, Region};

use super::journal::Journal;
use super::shadow::Shared;
use crate::process::Process;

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
}

#[derive(Default)]
pub struct Memory {
    /// By address: the size, and the state of one that the host sees.
    allocations: BTreeMap<u64, (u64, Option<SharedRef>)>,
    /// By the address and the end of targets in flight, how many there are.
    targets: BTreeMap<(u64, u64), u32>,
    /// The latest call of each stream that has launched a kernel on shared memory.
    latest_calls: HashMap<StreamId, CallId>,
}

fn bounds(region: Region) -> (u64, u64) {
    (region.address, region.address.saturating_add(region.span()))
}

impl Memory {
    /// Takes note of a new allocation. What the host finds in it is recorded, since kernels' writes are told from that.
    pub fn allocated(
        &mut self,
        process: &Process,
        journal: &mut Journal,
        call: CallId,
        made: Made,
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
        self.allocations.insert(made.address, (made.bytes, shared));
    }

    pub fn free(&mut self, address: u64) {
        if let Some((_, Some(shared))) = self.allocations.remove(&address) {
            shared.borrow_mut().free();
        }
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

    /// What a kernel may write that is given these words; with `indirect`, any allocation.
    pub fn reached(&self, words: &[u64], indirect: bool, writer: CallId, stream: StreamId) -> Vec<Effect> {
        let named =
            words.iter().filter_map(|&word| self.find(word)?).map(|(shared, offset)| (shared, Some(offset)));
        let all = self
            .allocations
            .values()
            .filter(|_| indirect)
            .filter_map(|(_, shared)| Some((shared.as_ref()?, None)));
        named
            .chain(all)
            .map(|(shared, offset)| Effect::MayWrite { shared: shared.clone(), offset, writer, stream })
            .collect()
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
                shared.borrow_mut().begin(offset, stream);
            }
        }
    }

    /// The host is letting commands go on, and may have written what they will read.
    pub fn host_signals(&mut self, stream: StreamId) {
        let all = self.allocations.values().filter_map(|(_, shared)| shared.as_ref());
        all.for_each(|shared| shared.borrow_mut().look(None, stream));
    }

    /// A command with this effect is over, or was refused.
    pub fn end(&mut self, effect: &Effect) {
        match *effect {
            Effect::Fills { region, .. } => {
                let count = self.targets.remove(&bounds(region)).unwrap_or(0);
                self.targets.extend((count > 1).then(|| (bounds(region), count - 1)));
            }
            Effect::MayWrite { ref shared, stream, .. } => shared.borrow_mut().end(stream),
        }
    }

    /// Records what commands that have just ended wrote. Returns the allocations that it looked into.
    pub fn harvest(
        &mut self,
        process: &Process,
        journal: &mut Journal,
        mut effects: Vec<Effect>,
    ) -> Vec<SharedRef> {
        effects.iter().for_each(|effect| self.end(effect));
        // The latest first: it stands for the earlier ones that wrote the same place.
        effects.sort_by_key(|effect| match *effect {
            Effect::Fills { target: (call, _), .. } | Effect::MayWrite { writer: call, .. } => {
                std::cmp::Reverse(call)
            }
        });
        let (mut filled, mut seen, mut looked) = (HashSet::new(), HashSet::new(), Vec::new());
        for effect in effects {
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
                    match shared.borrow_mut().harvest(offset, stream, busy, record) {
                        Some(others) => {
                            others.into_iter().for_each(|other| journal.add(Entry::Bystander(other)))
                        }
                        None => journal.notice(LATE.into()),
                    }
                    looked.push(shared);
                }
                _ => {}
            }
        }
        looked
    }
}

const LATE: &str = "A wait ended while other commands still held shared memory on the device. If the program reads \
    that memory before they end, replay gives it stale data.";
