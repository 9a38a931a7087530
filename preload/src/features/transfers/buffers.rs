//! The process's device memory, found by memory object or by address. Memory that is not here is the host's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

use xpuprof_api::Handle;
use xpuprof_wire::transfers::Mode;

use super::ledger::History;
use super::step::{MemoryRef, Op};

/// Never reused, as handles and addresses are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BufferId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub buffer: BufferId,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Host(u64),
    Device(Place),
    /// A memory object that is not followed, such as an image.
    Foreign,
}

/// What a program asked for.
#[derive(Clone, Copy)]
pub struct Allocation {
    pub bytes: u64,
    pub context: Handle,
    /// Null if it may be on any of the context's.
    pub device: Handle,
    /// What kernels may do to it.
    pub mode: Mode,
    /// It can be used with no call that names it: by the host, another process, or an image.
    pub exposed: bool,
}

pub struct Buffer {
    pub bytes: u64,
    pub context: Handle,
    /// The one that it was made for; without that, the one that launched a kernel on it last.
    pub device: Handle,
    pub follows_launches: bool,
    pub exposed: bool,
    /// How many maps of it are open.
    pub maps: u32,
    pub address: Option<u64>,
    /// Where the host's memory starts that the program has given to be its storage.
    lent: Option<u64>,
    pub history: History,
    mode: Mode,
    /// How many memory objects stand for it.
    views: u32,
}

#[derive(Clone, Copy)]
struct View {
    start: Place,
    mode: Mode,
    references: u64,
}

#[derive(Default)]
pub struct Buffers {
    all: BTreeMap<BufferId, Buffer>,
    by_address: BTreeMap<u64, BufferId>,
    /// The same addresses, each after its context.
    by_context: BTreeSet<(Handle, u64)>,
    views: BTreeMap<Handle, View>,
    made: u64,
}

impl Buffers {
    fn add(&mut self, asked: Allocation, address: Option<u64>) -> BufferId {
        let Allocation { bytes, context, device, mode, exposed } = asked;
        let (follows_launches, history) = (device == Handle::NULL, History::default());
        self.made += 1;
        let buffer = Buffer {
            bytes,
            context,
            device,
            follows_launches,
            exposed,
            maps: 0,
            address,
            lent: None,
            history,
            mode,
            views: 0,
        };
        self.all.insert(BufferId(self.made), buffer);
        BufferId(self.made)
    }

    pub fn add_at(&mut self, address: u64, asked: Allocation) {
        // Its free was not seen.
        if let Some(stale) = self.release_at(address) {
            self.all.remove(&stale);
        }
        let buffer = self.add(asked, Some(address));
        self.by_address.insert(address, buffer);
        self.by_context.insert((asked.context, address));
    }

    pub fn add_object(&mut self, object: Handle, asked: Allocation) {
        let buffer = self.add(Allocation { mode: Mode::BOTH, ..asked }, None);
        self.view(object, Place { buffer, offset: 0 }, asked.mode);
    }

    /// Enters `object` as the part of another that starts at `start`.
    pub fn add_part(&mut self, object: Handle, start: MemoryRef, mode: Mode) {
        if let Some(whole) = self.views.get(&start.object).copied() {
            self.view(
                object,
                Place { offset: whole.start.offset + start.at, ..whole.start },
                mode.and(whole.mode),
            );
        }
    }

    fn view(&mut self, object: Handle, start: Place, mode: Mode) {
        self[start.buffer].views += 1;
        self.views.insert(object, View { start, mode, references: 1 });
    }

    pub fn retain(&mut self, object: Handle) {
        self.views.entry(object).and_modify(|view| view.references += 1);
    }

    /// Returns the buffer if it has lost a name. So do the next two.
    pub fn release(&mut self, object: Handle) -> Option<BufferId> {
        let view = self.views.get_mut(&object)?;
        view.references -= 1;
        let buffer = (view.references == 0).then_some(view.start.buffer)?;
        self.views.remove(&object);
        self[buffer].views -= 1;
        Some(buffer)
    }

    pub fn release_at(&mut self, address: u64) -> Option<BufferId> {
        let buffer = self.by_address.remove(&address)?;
        self.by_context.remove(&(self[buffer].context, address));
        Some(buffer)
    }

    pub fn release_context(&mut self, context: Handle) -> Vec<BufferId> {
        let within = self.by_context.range((context, 0)..=(context, u64::MAX));
        let addresses: Vec<_> = within.map(|&(_, address)| address).collect();
        addresses.into_iter().filter_map(|address| self.release_at(address)).collect()
    }

    /// Unless a memory object still stands for it.
    pub fn remove(&mut self, buffer: BufferId) -> Option<Buffer> {
        self.all.get(&buffer).filter(|buffer| buffer.views == 0)?;
        self.all.remove(&buffer)
    }

    pub fn lend(&mut self, object: Handle, address: u64) {
        if let End::Device(place) = self.resolve(MemoryRef::within(object, 0)) {
            self[place.buffer].lent = Some(address);
        }
    }

    /// Whether the bytes at an address may be the very storage of the memory object `other`: lent to it, or a map
    /// of it.
    pub fn may_alias(&self, MemoryRef { object, at }: MemoryRef, bytes: u64, other: MemoryRef) -> bool {
        let (Handle::NULL, Some(view)) = (object, self.views.get(&other.object)) else { return false };
        let buffer = &self[view.start.buffer];
        let overlaps =
            |start: u64| at < start.saturating_add(buffer.bytes) && start < at.saturating_add(bytes);
        buffer.maps > 0 || buffer.lent.is_some_and(overlaps)
    }

    /// Whether `bytes` from `end` stay within its buffer, if it has one.
    pub fn fits(&self, end: End, bytes: u64) -> bool {
        let End::Device(Place { buffer, offset }) = end else { return true };
        self.all
            .get(&buffer)
            .is_some_and(|buffer| offset.checked_add(bytes).is_some_and(|end| end <= buffer.bytes))
    }

    pub fn expose(&mut self, spot: MemoryRef) {
        if let End::Device(place) = self.resolve(spot) {
            self[place.buffer].exposed = true;
        }
    }

    /// While a map is open, the host may read whatever is copied there.
    pub fn map(&mut self, spot: MemoryRef, change: i32) {
        if let End::Device(place) = self.resolve(spot) {
            let buffer = &mut self[place.buffer];
            buffer.maps = buffer.maps.saturating_add_signed(change);
            buffer.history.mark_read(0, buffer.bytes, false);
        }
    }

    pub fn resolve(&self, MemoryRef { object, at }: MemoryRef) -> End {
        if object != Handle::NULL {
            let place = |view: &View| Place { offset: view.start.offset.saturating_add(at), ..view.start };
            return self.views.get(&object).map_or(End::Foreign, |view| End::Device(place(view)));
        }
        match self.by_address.range(..=at).next_back() {
            Some((&start, &buffer)) if at - start < self[buffer].bytes => {
                End::Device(Place { buffer, offset: at - start })
            }
            _ => End::Host(at),
        }
    }

    /// The buffers that `op` names, each once, with what it may do to them.
    pub fn taken_by(&self, op: &Op) -> Vec<(BufferId, Mode)> {
        let named = match op {
            Op::Copy { from, to, .. } => &[(*from, Mode::READ), (*to, Mode::WRITE)][..],
            Op::Fill { to, .. } => &[(*to, Mode::WRITE)],
            Op::Launch { arguments, .. } | Op::Touch(arguments) => arguments,
            Op::Unknown => &[],
        };
        let mut taken: Vec<(BufferId, Mode)> = Vec::new();
        for &(spot, mut mode) in named {
            let End::Device(Place { buffer, .. }) = self.resolve(spot) else { continue };
            // Memory flags bind only kernels.
            if let Op::Launch { .. } = op {
                mode = mode.and(self.views.get(&spot.object).map_or(self[buffer].mode, |view| view.mode));
            }
            match taken.iter_mut().find(|(known, _)| *known == buffer) {
                Some((_, known)) => {
                    (known.reads, known.writes) = (known.reads | mode.reads, known.writes | mode.writes)
                }
                None => taken.push((buffer, mode)),
            }
        }
        taken
    }
}

impl Index<BufferId> for Buffers {
    type Output = Buffer;

    fn index(&self, buffer: BufferId) -> &Buffer {
        &self.all[&buffer]
    }
}

impl IndexMut<BufferId> for Buffers {
    fn index_mut(&mut self, buffer: BufferId) -> &mut Buffer {
        self.all.get_mut(&buffer).expect("a buffer outlives its names")
    }
}
