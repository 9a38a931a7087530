//! What commands write where the host can see it.
//!
//! A copy's target is recorded whole when the copy is over. What a kernel wrote to host or shared memory is found by
//! comparing with a shadow, and only those bytes are recorded: the rest may hold pointers, or be another thread's.
//! The shadow is brought up to date at each launch, so that a kernel that undoes a write of the host's is seen.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use xpuprof_tape::entry::{CallId, CompletionId, Data, Made, MemoryKind, StreamId};
use xpuprof_tape::{CHUNK, Region};

use super::journal::Journal;
use crate::process::Process;

/// Changes are looked for in blocks of this size.
const BLOCK: usize = 4096;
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
    /// A kernel may write the allocation, which it has been given a pointer into at `offset`, or may come upon.
    MayWrite {
        shared: SharedRef,
        offset: Option<usize>,
        writer: CallId,
        stream: StreamId,
    },
}

pub struct Shared {
    call: CallId,
    address: usize,
    /// Reading it while a kernel uses it does no harm. Some drivers would move it to the host from under the kernel.
    concurrent: bool,
    /// Empty once it has been freed.
    shadow: Vec<u8>,
    /// By block, one bit for each byte that has changed while a kernel was in flight.
    touched: BTreeMap<usize, [u8; BLOCK / 8]>,
    /// Kernels in flight, by who launched them; and those among them that were given a pointer into it.
    users: HashMap<StreamId, u32>,
    direct_users: HashMap<StreamId, u32>,
    /// Who last gave a kernel a pointer at each offset. Threads that share an allocation mostly keep to their slices.
    slices: BTreeMap<usize, StreamId>,
    /// The last completion that had changes of it, which a later one builds on.
    pub completion: Option<CompletionId>,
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

impl Shared {
    fn live(&self) -> &'static [u8] {
        // SAFETY: the driver gave this memory to the host, and the shadow is emptied before the program frees it.
        // A device may be writing it. Such bytes are only copied and compared, and are read again when it is done.
        unsafe { std::slice::from_raw_parts(self.address as *const u8, self.shadow.len()) }
    }

    /// Brings part of the shadow up to date, and if `remember`, notes which bytes that changed.
    fn refresh(&mut self, part: Range<usize>, remember: bool) {
        let live = self.live();
        for block in part.start / BLOCK..part.end.div_ceil(BLOCK) {
            let range = part.start.max(block * BLOCK)..part.end.min((block + 1) * BLOCK);
            if self.shadow[range.clone()] == live[range.clone()] {
                continue;
            }
            if !remember {
                self.shadow[range.clone()].copy_from_slice(&live[range]);
                continue;
            }
            let bits = self.touched.entry(block).or_insert([0; BLOCK / 8]);
            for at in range {
                let now = live[at];
                bits[at % BLOCK / 8] |=
                    u8::from(std::mem::replace(&mut self.shadow[at], now) != now) << (at % 8);
            }
        }
    }

    /// Records the touched bytes of a part, and forgets that they were.
    fn hand_over(&mut self, part: Range<usize>, mut record: impl FnMut(u64, &[u8], &[u8])) {
        let blocks: Vec<usize> =
            self.touched.range(part.start / BLOCK..part.end.div_ceil(BLOCK)).map(|(&at, _)| at).collect();
        for run in blocks.chunk_by(|a, b| a + 1 == *b && b % (CHUNK / BLOCK) != 0) {
            let (start, mut mask) = (run[0] * BLOCK, Vec::new());
            for &block in run {
                let mut bits = self.touched.remove(&block).unwrap_or([0; BLOCK / 8]);
                let mut others = [0; BLOCK / 8];
                let (first, end) = (block * BLOCK, (block + 1) * BLOCK);
                for at in (first..part.start.max(first)).chain(part.end.min(end)..end) {
                    others[at % BLOCK / 8] |= bits[at % BLOCK / 8] & 1 << (at % 8);
                    bits[at % BLOCK / 8] &= !(1 << (at % 8));
                }
                self.touched.extend((others != [0; BLOCK / 8]).then_some((block, others)));
                mask.extend(bits);
            }
            if mask.iter().any(|&bits| bits != 0) {
                let end = self.shadow.len().min(start + run.len() * BLOCK);
                record(start as u64, &self.shadow[start..end], &mask);
            }
        }
    }

    /// All but the slices of other threads that are `busy`.
    fn parts(
        &self,
        offset: Option<usize>,
        stream: StreamId,
        busy: impl Fn(StreamId) -> bool,
    ) -> Vec<Range<usize>> {
        let is_ours = |start, owner| {
            owner == stream || Some(start) == offset || !(self.users.contains_key(&owner) || busy(owner))
        };
        let (mut parts, mut open) = (Vec::new(), Some(0));
        for (&start, &owner) in &self.slices {
            match (open, is_ours(start, owner)) {
                (Some(first), false) => parts.extend(open.take().map(|_| first..start)),
                (None, true) => open = Some(start),
                _ => {}
            }
        }
        parts.extend(open.map(|first| first..self.shadow.len()));
        parts.retain(|part| part.start < part.end && part.end <= self.shadow.len());
        parts
    }

    /// A thread is taken to know what it does beside the kernels of others, but not to look under its own.
    fn is_readable(&self, stream: StreamId) -> bool {
        self.concurrent || !self.direct_users.contains_key(&stream)
    }
}

impl Memory {
    /// Takes note of a new allocation. What the host finds in it is recorded, since kernels' writes are told from that.
    pub fn allocated(
        &mut self,
        process: &Process,
        journal: &mut Journal,
        call: CallId,
        made: Made,
        concurrent: bool,
    ) {
        let shared = (made.kind == MemoryKind::Shared).then(|| {
            let mut shared = Shared {
                call,
                address: made.address as usize,
                concurrent,
                shadow: vec![0; made.bytes as usize],
                touched: BTreeMap::new(),
                users: HashMap::new(),
                direct_users: HashMap::new(),
                slices: BTreeMap::new(),
                completion: None,
            };
            shared.refresh(0..made.bytes as usize, false);
            for (offset, bytes) in (0..).step_by(CHUNK).zip(shared.shadow.chunks(CHUNK)) {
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
            let mut shared = shared.borrow_mut();
            (shared.shadow, shared.touched) = Default::default();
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

    pub fn is_on_device(&self, address: u64) -> bool {
        matches!(self.find(address), Some(None))
    }

    /// Whether the bytes there are the host's own, and sure to be what a command given now will read.
    pub fn is_settled(&self, region: Region) -> bool {
        let (start, end) = bounds(region);
        match self.find(start) {
            Some(None) => false,
            Some(Some((shared, _)))
                if !shared.borrow().users.is_empty() || !shared.borrow().slices.is_empty() =>
            {
                false
            }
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
                let mut shared = shared.borrow_mut();
                self.latest_calls.insert(stream, writer);
                shared.slices.extend(offset.map(|offset| (offset, stream)));
                let whole = 0..shared.shadow.len();
                if shared.users.is_empty() {
                    shared.refresh(whole, false);
                } else if shared.is_readable(stream) {
                    shared
                        .parts(offset, stream, |_| true)
                        .into_iter()
                        .for_each(|part| shared.refresh(part, true));
                }
                *shared.users.entry(stream).or_default() += 1;
                if offset.is_some() {
                    *shared.direct_users.entry(stream).or_default() += 1;
                }
            }
        }
    }

    /// The host is letting commands go on, and may have written what they will read.
    pub fn host_signals(&mut self, stream: StreamId) {
        for shared in self.allocations.values().filter_map(|(_, shared)| shared.as_ref()) {
            let mut shared = shared.borrow_mut();
            if shared.users.contains_key(&stream) && shared.is_readable(stream) {
                shared.parts(None, stream, |_| true).into_iter().for_each(|part| shared.refresh(part, true));
            }
        }
    }

    /// A command with this effect is over, or was refused.
    pub fn end(&mut self, effect: &Effect) {
        fn count_down<K: std::hash::Hash + Eq>(counts: &mut HashMap<K, u32>, key: K) {
            let count = counts.remove(&key).unwrap_or(0);
            counts.extend((count > 1).then(|| (key, count - 1)));
        }
        match *effect {
            Effect::Fills { region, .. } => {
                let count = self.targets.remove(&bounds(region)).unwrap_or(0);
                self.targets.extend((count > 1).then(|| (bounds(region), count - 1)));
            }
            Effect::MayWrite { ref shared, offset, stream, .. } => {
                let mut shared = shared.borrow_mut();
                count_down(&mut shared.users, stream);
                if offset.is_some() {
                    count_down(&mut shared.direct_users, stream);
                }
            }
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
        let (mut filled, mut seen, mut looked) =
            (std::collections::HashSet::new(), std::collections::HashSet::new(), Vec::new());
        for effect in effects {
            match effect {
                Effect::Fills { target, region } if filled.insert(target) => {
                    journal.contents(process, target, region)
                }
                Effect::MayWrite { shared, offset, writer, stream }
                    if seen.insert((Rc::as_ptr(&shared), offset, stream)) =>
                {
                    let mut state = shared.borrow_mut();
                    let busy = |other| self.latest_calls.get(&other).is_some_and(|&latest| latest > writer);
                    let parts = if state.is_readable(stream) {
                        state.parts(offset, stream, busy)
                    } else {
                        Vec::new()
                    };
                    let target = (state.call, 0);
                    for part in parts {
                        state.refresh(part.clone(), true);
                        state.hand_over(part, |offset, bytes, mask| {
                            journal.data(process, Data { target, writer, offset, bytes, mask: Some(mask) })
                        });
                    }
                    drop(state);
                    looked.push(shared);
                }
                _ => {}
            }
        }
        looked
    }
}
