//! The library's own events, lists and memory for one device in one context. Each goes back to the pool when it is
//! dropped. All are destroyed before their context is, or at exit.
//!
//! An event has the clock and the layout of one device, so devices share none.

use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use super::abi::*;
use super::entry_points::*;
use super::{Handle, list, sync};
use crate::intercept::driver::Driver;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

const EVENTS_PER_POOL: u32 = 64;
/// With this many commands unfinished, further ones go untimed. Events that the program's objects hold come on top.
const MOST_EVENTS: usize = 1 << 16;
/// Memory is taken for at least this many timestamps at a time.
const CELLS_PER_CHUNK: usize = 2048;
/// Intel's driver fills this much with one kernel. Half as much it may give to a copy engine.
pub const SCRATCH_BYTES: usize = 16 << 10;
/// With this many lists of ours unfinished, no further timestamps are copied by one.
const MOST_LISTS: usize = 64;

/// What an event is to be like: its signal scope, and flags. It is one word, which is cheap to move.
#[derive(Clone, Copy)]
pub struct EventFlags(usize);

impl EventFlags {
    /// It gives its timestamps on the host's clock too.
    pub const MAPPED: usize = 8;
    /// A regular list or a graph holds it.
    pub const RECORDED: usize = 16;
    /// A kernel signals it in place of an event of the program's. This alone takes no free list of its own.
    pub const FOR_KERNEL: usize = 32;
    const FREE_LISTS: usize = Self::FOR_KERNEL;

    /// It tells only that its timestamps are there. A scope would flush caches after each kernel.
    pub const TIMING: Self = Self::signalling(0);
    /// It tells that what the device wrote before it can be read.
    pub const PUBLISHING: Self = Self::signalling(SCOPE_HOST);

    pub const fn signalling(scope: u32) -> Self {
        Self((scope & SCOPES) as usize)
    }

    pub fn with(self, flag: usize, is_set: bool) -> Self {
        Self(if is_set { self.0 | flag } else { self.0 })
    }

    #[inline]
    pub fn is(self, flag: usize) -> bool {
        self.0 & flag != 0
    }

    #[inline]
    fn free_list(self) -> usize {
        self.0 % Self::FREE_LISTS
    }
}

#[derive(Default)]
pub struct EventPool(Mutex<Shelves>);

#[derive(Default)]
struct Shelves {
    /// Rises when the event pool is destroyed. What was lent before does not come back.
    era: u64,
    context: Option<(Handle, &'static Driver)>,
    device: Handle,
    /// The driver would not give us events, and is not asked again.
    refused: bool,
    pools: Vec<Handle>,
    events: Vec<Handle>,
    /// How many of them are for regular lists and graphs.
    recorded: usize,
    /// By [`EventFlags::free_list`], each with whether it may be signalled.
    free_events: [Vec<(Handle, bool)>; EventFlags::FREE_LISTS],
    chunks: Vec<usize>,
    /// Addresses, each with its number of cells.
    free_cells: Vec<(usize, usize)>,
    /// The address of [`SCRATCH_BYTES`] on the device, or zero.
    scratch: usize,
    /// The address of a word on the host, or zero.
    scratch_word: usize,
    lists: Vec<Handle>,
    /// Each with its queue group.
    free_lists: Vec<(Handle, u32)>,
}

/// A host-visible event with timestamps. It must not be dropped while a device may yet signal it.
pub struct PooledEvent {
    pub event: Handle,
    pub purpose: EventFlags,
    event_pool: &'static EventPool,
    era: u64,
}

impl PooledEvent {
    /// Whether the event still exists, which it does until its context is destroyed.
    pub fn is_alive(&self) -> bool {
        lock(&self.event_pool.0).era == self.era
    }
}

impl Shelves {
    #[inline(always)]
    fn take_back(&mut self, pooled: &PooledEvent) {
        if self.era == pooled.era {
            self.free_events[pooled.purpose.free_list()].push((pooled.event, true));
        }
    }
}

impl Drop for PooledEvent {
    fn drop(&mut self) {
        lock(&self.event_pool.0).take_back(self);
    }
}

/// Returns pooled events as dropping them would, with one lock for all that follow each other from one event pool.
/// Until it is dropped itself, its thread must drop no other pooled object, and call no driver.
#[derive(Default)]
pub struct Returns(Option<(&'static EventPool, MutexGuard<'static, Shelves>)>);

impl Returns {
    /// The caller must never drop `pooled`, or its event would be lent out twice.
    #[inline(always)]
    pub fn add(&mut self, pooled: &PooledEvent) {
        self.0.take_if(|(event_pool, _)| !std::ptr::eq(*event_pool, pooled.event_pool));
        self.0.get_or_insert_with(|| (pooled.event_pool, lock(&pooled.event_pool.0))).1.take_back(pooled);
    }
}

/// Host memory for some timestamps. It must not be dropped while a device may yet write to it.
pub struct Cells {
    address: usize,
    count: usize,
    event_pool: &'static EventPool,
    era: u64,
}

impl Cells {
    pub fn at(&self, index: usize) -> *mut Timestamps {
        assert!(index < self.count);
        (self.address as *mut Timestamps).wrapping_add(index)
    }
}

impl Drop for Cells {
    fn drop(&mut self) {
        let mut free_lists = lock(&self.event_pool.0);
        if free_lists.era == self.era {
            free_lists.free_cells.push((self.address, self.count));
        }
    }
}

/// An empty regular list. It must not be dropped while a device may yet run it.
pub struct ListLease {
    pub list: Handle,
    group: u32,
    event_pool: &'static EventPool,
    era: u64,
}

impl Drop for ListLease {
    fn drop(&mut self) {
        let mut free_lists = lock(&self.event_pool.0);
        if free_lists.era == self.era {
            free_lists.free_lists.push((self.list, self.group));
        }
    }
}

impl EventPool {
    pub fn of(scope: &CallScope, context: Handle, device: Handle) -> &'static Self {
        let event_pool = scope.process().level_zero().event_pools.entry(context).entry(device);
        let mut free_lists = lock(&event_pool.0);
        (free_lists.context, free_lists.device) = (Some((context, scope.driver)), device);
        event_pool
    }

    /// An event that is not signalled.
    #[inline(always)]
    pub fn pooled(&'static self, scope: &CallScope, purpose: EventFlags) -> Option<PooledEvent> {
        loop {
            let mut free_lists = lock(&self.0);
            let (free, era) = (free_lists.free_events[purpose.free_list()].pop(), free_lists.era);
            drop(free_lists);
            let Some((hEvent, used)) = free else {
                self.add_pool(scope, purpose)?;
                continue;
            };
            if used {
                // SAFETY: the event is ours, and no device is using it.
                unsafe { scope.own_call(zeEventHostReset { hEvent }) }?;
            }
            return Some(PooledEvent { event: hEvent, purpose, event_pool: self, era });
        }
    }

    #[cold]
    fn add_pool(&self, scope: &CallScope, purpose: EventFlags) -> Option<()> {
        let free_lists = lock(&self.0);
        let state = &scope.process().level_zero();
        // Relaxed: a pool that is made during the exit only goes with the process, and the limit is a rough one.
        let (exiting, borrowers) = (state.exiting.load(Relaxed), state.borrowers.load(Relaxed));
        let has_room = purpose.is(EventFlags::RECORDED)
            || free_lists.events.len() < MOST_EVENTS + free_lists.recorded + borrowers;
        let (hContext, _) = free_lists.context.filter(|_| !exiting && !free_lists.refused && has_room)?;
        let mut device = free_lists.device;
        drop(free_lists);
        let (signal, mapped) = (purpose.0 as u32 & SCOPES, purpose.is(EventFlags::MAPPED));
        let (mut pool, mut events) = (Handle::NULL, Vec::new());
        let desc = PoolDesc {
            flags: POOL_HOST_VISIBLE | if mapped { POOL_MAPPED_TIMESTAMPS } else { POOL_TIMESTAMPS },
            count: EVENTS_PER_POOL,
            ..PoolDesc::new()
        };
        let args = zeEventPoolCreate {
            hContext,
            desc: desc.as_in(),
            numDevices: 1,
            phDevices: &mut device,
            phEventPool: &mut pool,
        };
        // SAFETY: the program is using the context, and the descriptors outlive the calls.
        let made = unsafe {
            scope.own_call(args).inspect(|_| {
                events.extend((0..EVENTS_PER_POOL).map_while(|index| {
                    let (desc, mut event) = (EventDesc { index, signal, ..EventDesc::new() }, Handle::NULL);
                    scope
                        .own_call(zeEventCreate { hEventPool: pool, desc: desc.as_in(), phEvent: &mut event })
                        .map(|_| event)
                }));
                keep_plain(scope, hContext, device, &events);
            })
        };
        sync::finish_at_exit();
        let mut free_lists = lock(&self.0);
        free_lists.pools.extend(made.map(|_| pool));
        free_lists.events.extend(&events);
        free_lists.recorded += if purpose.is(EventFlags::RECORDED) { events.len() } else { 0 };
        free_lists.free_events[purpose.free_list()].extend(events.iter().map(|&event| (event, false)));
        free_lists.refused = events.is_empty();
        (!events.is_empty()).then_some(())
    }

    pub fn cells(&'static self, scope: &CallScope, count: usize) -> Option<Cells> {
        let (count, mut free_lists) = (count.next_power_of_two(), lock(&self.0));
        let (era, (hContext, _)) = (free_lists.era, free_lists.context?);
        if let Some(index) = free_lists.free_cells.iter().rposition(|&(_, free)| free == count) {
            return Some(Cells {
                address: free_lists.free_cells.swap_remove(index).0,
                count,
                event_pool: self,
                era,
            });
        }
        drop(free_lists);
        let (desc, mut chunk) = (HostMemoryDesc::new(), null_mut());
        let [part, size] = [count, count.max(CELLS_PER_CHUNK)].map(|cells| cells * size_of::<Timestamps>());
        // SAFETY: the program is using the context, and the descriptor outlives the call.
        unsafe {
            scope.own_call(zeMemAllocHost {
                hContext,
                host_desc: desc.as_in(),
                size,
                alignment: 64,
                pptr: &mut chunk,
            })
        }?;
        let (address, mut free_lists) = (chunk as usize, lock(&self.0));
        free_lists.chunks.push(address);
        free_lists
            .free_cells
            .extend((address + part..address + size).step_by(part).map(|rest| (rest, count)));
        Some(Cells { address, count, event_pool: self, era })
    }

    /// The address of [`SCRATCH_BYTES`] on the device, which anything may overwrite at any time.
    pub fn scratch(&self, scope: &CallScope) -> Option<usize> {
        let free_lists = lock(&self.0);
        if free_lists.scratch != 0 {
            return Some(free_lists.scratch);
        }
        let ((hContext, _), hDevice) = (free_lists.context?, free_lists.device);
        drop(free_lists);
        let (desc, mut memory) = (DeviceMemoryDesc::new(), null_mut());
        let (device_desc, size, pptr) = (desc.as_in(), SCRATCH_BYTES, &raw mut memory);
        // SAFETY: the program is using the context, and the descriptor outlives the call.
        unsafe {
            scope.own_call(zeMemAllocDevice { hContext, device_desc, size, alignment: 64, hDevice, pptr })
        }?;
        let mut free_lists = lock(&self.0);
        free_lists.scratch = memory as usize;
        free_lists.chunks.push(memory as usize);
        Some(memory as usize)
    }

    /// The address of a word on the host, which anything may overwrite at any time.
    pub fn scratch_word(&'static self, scope: &CallScope) -> Option<usize> {
        let known = lock(&self.0).scratch_word;
        if known != 0 {
            return Some(known);
        }
        // The cell goes with its chunk.
        let address = ManuallyDrop::new(self.cells(scope, 1)?).address;
        lock(&self.0).scratch_word = address;
        Some(address)
    }

    /// A list for an engine of `group`. Resetting one gives back what the driver keeps for its commands.
    pub fn list(&'static self, scope: &CallScope, group: u32) -> Option<ListLease> {
        let mut free_lists = lock(&self.0);
        let ((context, _), device, era) = (free_lists.context?, free_lists.device, free_lists.era);
        let free = free_lists.free_lists.iter().position(|&(_, of)| of == group);
        let free = free.map(|index| free_lists.free_lists.swap_remove(index).0);
        let may_make = free_lists.lists.len() < MOST_LISTS;
        drop(free_lists);
        // SAFETY: the program is using the context. A free list is ours, and no device is running it.
        let list = unsafe {
            match free {
                Some(hCommandList) => {
                    scope.own_call(zeCommandListReset { hCommandList }).map(|_| hCommandList)
                }
                None if may_make => list::make_own(scope, context, device, group)
                    .inspect(|&made| lock(&self.0).lists.push(made)),
                None => None,
            }
        }?;
        Some(ListLease { list, group, event_pool: self, era })
    }

    /// Gives everything back to the driver: if nothing is lent out, or `regardless`.
    pub fn destroy(&self, scope: &CallScope, regardless: bool) {
        let mut free_lists = lock(&self.0);
        let idle = free_lists.free_events.iter().map(Vec::len).sum::<usize>() == free_lists.events.len();
        let Some((hContext, driver)) = free_lists.context.filter(|_| idle || regardless) else { return };
        let empty = Shelves {
            era: free_lists.era + 1,
            context: free_lists.context,
            device: free_lists.device,
            ..Shelves::default()
        };
        let old = std::mem::replace(&mut *free_lists, empty);
        drop(free_lists);
        // SAFETY: all of these are ours, and the context that they are in is alive.
        scope.with_driver(driver, |scope| unsafe {
            old.lists
                .iter()
                .for_each(|&hCommandList| _ = scope.own_call(zeCommandListDestroy { hCommandList }));
            old.events.iter().for_each(|&hEvent| _ = scope.own_call(zeEventDestroy { hEvent }));
            old.pools.iter().for_each(|&hEventPool| _ = scope.own_call(zeEventPoolDestroy { hEventPool }));
            old.chunks.iter().for_each(|&chunk| _ = scope.own_call(zeMemFree { hContext, ptr: chunk as _ }));
        });
    }
}

/// On Data Center Max, Intel's driver makes a pool's event counter-based when an in-order immediate list signals
/// it, and a poll of it may then spin. It spares an event that any list was told to reset, even one that never runs.
/// That also frees an event from the counter of an in-order list that signals it, by which it would be polled.
///
/// # Safety
/// All of the handles are alive.
pub unsafe fn keep_plain(
    scope: &CallScope,
    hContext: Handle,
    hDevice: Handle,
    events: &[Handle],
) -> Option<i32> {
    // SAFETY: the caller's promise, and the list is ours.
    unsafe {
        let hCommandList = list::make_own(scope, hContext, hDevice, 0)?;
        events
            .iter()
            .for_each(|&hEvent| _ = scope.own_call(zeCommandListAppendEventReset { hCommandList, hEvent }));
        scope.own_call(zeCommandListDestroy { hCommandList })
    }
}
