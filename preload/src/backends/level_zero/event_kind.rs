//! Notes the flags with which the program creates events and event pools. We change none of them, since that would
//! change how Intel's driver treats the events.

use std::ffi::c_void;

use super::Handle;
use super::abi::*;
use super::entry_points::*;
use super::event::Event;
use super::proxy::PoolTemplate;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;
use crate::sys::sync::lock;

/// What a pool makes, or an event is.
#[derive(Clone, Copy, Default)]
pub struct Kind {
    /// It has timestamps, which the program may read.
    pub stamps: bool,
    /// They are its proxy's. The program asked for none.
    pub has_proxy: bool,
    /// It can give them on the host's clock too.
    pub mapped: bool,
    pub counter_based: bool,
    /// Each replay of a graph that signals it binds it anew.
    pub external: bool,
    /// The kinds of list that may signal it, if it is counter-based.
    pub lists: u8,
    /// Who is to see what was written before its signal.
    pub signal: u8,
}

#[derive(Default)]
pub struct Pool {
    kind: Kind,
    /// `None` if its events can have no proxies.
    pub template: Option<Box<PoolTemplate>>,
}

impl Kind {
    /// From the flags and the signal scope of a counter-based event. With no flag for a kind of list, it is for
    /// immediate lists.
    fn counter_based(flags: u32, signal: u32) -> Self {
        let lists = flags & (COUNTER_FOR_IMMEDIATE_LISTS | COUNTER_FOR_REGULAR_LISTS);
        Self {
            stamps: flags & (COUNTER_TIMESTAMPS | COUNTER_MAPPED_TIMESTAMPS) != 0,
            has_proxy: false,
            mapped: flags & COUNTER_MAPPED_TIMESTAMPS != 0,
            counter_based: true,
            external: flags & COUNTER_EXTERNAL != 0,
            lists: lists.max(COUNTER_FOR_IMMEDIATE_LISTS) as u8,
            signal: (signal & SCOPES) as u8,
        }
    }

    /// Whether the program's queries of its timestamps go to the event that stood in for it.
    #[inline]
    pub fn borrows_stamps(self) -> bool {
        self.counter_based && self.stamps
    }
}

impl zeEventPoolCreate {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. On success the driver has read and written what they point to.
        unsafe {
            scope.call_then(self, |_, _| {
                let desc = PoolDesc::read(self.desc);
                let (flags, devices) =
                    (desc.map_or(0, |desc| desc.flags), array(self.phDevices, self.numDevices));
                let counter = CounterPoolDesc::all_in(self.desc).next();
                let kind = Kind {
                    stamps: flags & (POOL_TIMESTAMPS | POOL_MAPPED_TIMESTAMPS) != 0,
                    mapped: flags & POOL_MAPPED_TIMESTAMPS != 0,
                    ..counter.map(|counter| Kind::counter_based(counter.flags, 0)).unwrap_or_default()
                };
                let template = desc.and_then(|desc| PoolTemplate::new(self.hContext, devices, desc));
                *lock(scope.process().level_zero().pools.entry(*self.phEventPool)) = Pool { kind, template };
            })
        }
    }
}

impl zeEventPoolOpenIpcHandle {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let pools = &scope.process().level_zero().pools;
        // SAFETY: the program's arguments. On success the driver has written the handle.
        unsafe { scope.call_then(self, |_, _| *lock(pools.entry(*self.phEventPool)) = Pool::default()) }
    }
}

/// # Safety
/// The driver has accepted `desc` as an event's descriptor.
unsafe fn signal_scope(desc: *const c_void) -> u32 {
    // SAFETY: the caller's promise.
    unsafe { EventDesc::read(desc) }.map_or(0, |desc| desc.signal & SCOPES)
}

impl zeEventCreate {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. On success the driver has read and written what they point to.
        unsafe {
            scope.call_then(self, |_, _| {
                if let Some(pool) = scope.process().level_zero().pools.get(self.hEventPool) {
                    let pool = lock(pool);
                    let (kind, is_plain) = (pool.kind, pool.template.is_some());
                    drop(pool);
                    let kind = Kind { signal: signal_scope(self.desc) as u8, ..kind };
                    let event = Event::define(scope, *self.phEvent, kind);
                    if let Some(desc) =
                        EventDesc::read(self.desc).filter(|desc| is_plain && desc.link.next == 0)
                    {
                        event.candidacy.open(self.hEventPool, desc);
                    }
                }
            })
        }
    }
}

/// # Safety
/// The driver has accepted `desc`, and made `event` from it.
unsafe fn define_counter_based(scope: &CallScope, desc: *const c_void, event: *const Handle) {
    // With no descriptor, Intel's driver makes one for any list, and for the host to see.
    let usual = (COUNTER_FOR_IMMEDIATE_LISTS | COUNTER_FOR_REGULAR_LISTS, SCOPE_HOST);
    // SAFETY: the caller's promise.
    unsafe {
        let (flags, signal) = CounterEventDesc::read(desc).map_or(usual, |desc| (desc.flags, desc.signal));
        Event::define(scope, *event, Kind::counter_based(flags, signal));
    }
}

macro_rules! counter_based {
    ($($call:ident),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                // SAFETY: the program's arguments, which are read once the driver has accepted them.
                unsafe { scope.call_then(self, |_, _| define_counter_based(scope, self.desc, self.phEvent)) }
            }
        }
    )*};
}
counter_based!(zeEventCounterBasedCreate, zexCounterBasedEventCreate2);

impl zexCounterBasedEventCreate {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let any_list = COUNTER_FOR_IMMEDIATE_LISTS | COUNTER_FOR_REGULAR_LISTS;
        // SAFETY: the program's arguments, which are read once the driver has accepted them.
        unsafe {
            scope.call_then(self, |_, _| {
                Event::define(scope, *self.phEvent, Kind::counter_based(any_list, signal_scope(self.desc)));
            })
        }
    }
}

impl zeEventPoolDestroy {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // Before the call, after which another thread may be given the same handle.
        let pools = &scope.process().level_zero().pools;
        let template = pools.get(self.hEventPool).and_then(|pool| lock(pool).template.take());
        pools.remove(self.hEventPool);
        // SAFETY: the program's arguments.
        unsafe {
            scope.call_then(self, |_, _| template.into_iter().for_each(|template| template.destroy(scope)))
        }
    }
}
