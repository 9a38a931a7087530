//! The making of the program's events and pools, and which of them have timestamps.
//!
//! We ask for timestamps where they may serve us and the driver agrees. The program never sees that flag.

use std::ffi::c_void;

use super::Handle;
use super::abi::*;
use super::event::Event;
use super::rows::*;
use crate::process::lock;
use crate::row::Row;
use crate::scope::Scope;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stamps {
    #[default]
    None,
    /// We added the flag.
    Added,
    /// The program asked for them, and may read them.
    Asked,
}

/// What a pool makes, or an event is.
#[derive(Clone, Copy, Default)]
pub struct Kind {
    pub stamps: Stamps,
    pub counter_based: bool,
    /// The kinds of list that may signal it, if it is counter-based.
    pub lists: u8,
    pub pooled: bool,
    /// Replays of a graph signal or reset it, unseen.
    pub in_a_graph: bool,
}

/// Makes an object with the `timed` arguments if there are any and the driver takes them, else with the
/// program's. `made` is told which.
unsafe fn create<R: Row<Output = i32>>(
    scope: &Scope,
    args: R,
    timed: Option<R>,
    made: impl FnOnce(bool),
) -> i32 {
    let mut added = false;
    // SAFETY: the caller's promise that both sets of arguments are fit.
    let (result, answer) = scope.time::<R>(|| unsafe {
        added = timed.filter(|_| scope.may_time()).and_then(|timed| scope.ask(timed)).is_some();
        if added { (0, 0) } else { args.call(scope.driver.function(R::ID)) }
    });
    scope.contain(|| {
        scope.record(answer);
        if result == 0 {
            made(added);
        }
    });
    result
}

/// With neither flag, a counter-based event is for immediate lists.
fn lists_for(flags: u32) -> u8 {
    (flags & (COUNTER_FOR_IMMEDIATE_LISTS | COUNTER_FOR_REGULAR_LISTS)).max(COUNTER_FOR_IMMEDIATE_LISTS) as u8
}

/// Only such a counter-based event gets our flag. Unified Runtime makes all of its own for both kinds of list,
/// and on Intel's driver the flag makes the program's polls spin and our barrier a submission.
fn is_for_regular_lists_alone(flags: u32) -> bool {
    u32::from(lists_for(flags)) == COUNTER_FOR_REGULAR_LISTS
}

impl Stamps {
    fn new(asked: bool, added: bool) -> Self {
        if asked {
            Self::Asked
        } else if added {
            Self::Added
        } else {
            Self::None
        }
    }
}

impl zeEventPoolCreate {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        // SAFETY: the program's arguments, and the same with a descriptor that outlives the call.
        unsafe {
            let Some(desc) = PoolDesc::read(self.desc) else { return scope.call(self) };
            let counter = CounterPoolDesc::all_in(self.desc).next();
            let asked = desc.flags & (POOL_TIMESTAMPS | POOL_MAPPED_TIMESTAMPS) != 0;
            // A counter-based event is rebound in flight, so ours stands in for it wherever it can.
            let useful = desc.flags & (POOL_IPC | POOL_HOST_VISIBLE) == POOL_HOST_VISIBLE
                && counter.is_none_or(|counter| is_for_regular_lists_alone(counter.flags));
            let timed = PoolDesc { flags: desc.flags | POOL_TIMESTAMPS, ..desc };
            create(scope, self, (useful && !asked).then_some(Self { desc: timed.as_in(), ..self }), |added| {
                let kind = Kind {
                    stamps: Stamps::new(asked, added),
                    counter_based: counter.is_some(),
                    lists: lists_for(counter.map_or(0, |counter| counter.flags)),
                    pooled: true,
                    in_a_graph: false,
                };
                *lock(scope.process().level_zero.pools.entry(*self.phEventPool)) = kind;
            })
        }
    }
}

impl zeEventPoolOpenIpcHandle {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        let pools = &scope.process().level_zero.pools;
        // SAFETY: the program's arguments. On success the driver has written the handle.
        unsafe {
            scope.call_then(self, |_, _| {
                *lock(pools.entry(*self.phEventPool)) = Kind { pooled: true, ..Kind::default() }
            })
        }
    }
}

fn kind_of_pool(scope: &Scope, pool: Handle) -> Option<Kind> {
    scope.process().level_zero.pools.get(pool).map(|kind| *lock(kind))
}

impl zeEventCreate {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        let made = |_, _| {
            if let Some(kind) = kind_of_pool(scope, self.hEventPool) {
                // SAFETY: the driver has written the handle.
                Event::define(scope, unsafe { *self.phEvent }, kind);
            }
        };
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, made) }
    }
}

unsafe fn create_counter_based<R: Row<Output = i32>>(
    scope: &Scope,
    with_desc: impl Fn(*const c_void) -> R,
    given: *const c_void,
    event: *mut Handle,
) -> i32 {
    // SAFETY: the program's arguments, and the same with a descriptor that outlives the call.
    unsafe {
        let Some(desc) = CounterEventDesc::read(given) else { return scope.call(with_desc(given)) };
        let asked = desc.flags & (COUNTER_TIMESTAMPS | COUNTER_MAPPED_TIMESTAMPS) != 0;
        let useful = desc.flags & (COUNTER_HOST_VISIBLE | COUNTER_IPC) == COUNTER_HOST_VISIBLE
            && is_for_regular_lists_alone(desc.flags)
            && desc.link.next == 0;
        let timed = CounterEventDesc { flags: desc.flags | COUNTER_TIMESTAMPS, ..desc };
        create(scope, with_desc(given), (useful && !asked).then(|| with_desc(timed.as_in())), |added| {
            Event::define(
                scope,
                *event,
                Kind {
                    stamps: Stamps::new(asked, added),
                    counter_based: true,
                    lists: lists_for(desc.flags),
                    pooled: false,
                    in_a_graph: false,
                },
            );
        })
    }
}

macro_rules! counter_based {
    ($($row:ident),*) => {$(
        impl $row {
            pub unsafe fn intercept(self, scope: &Scope) -> i32 {
                // SAFETY: the program's arguments.
                unsafe { create_counter_based(scope, |desc| Self { desc, ..self }, self.desc, self.phEvent) }
            }
        }
    )*};
}
counter_based!(zeEventCounterBasedCreate, zexCounterBasedEventCreate2);

/// Asks for flags, and clears `flag` in them if we added it.
unsafe fn hide<R: Row<Output = i32>>(
    scope: &Scope,
    args: R,
    kind: Option<Kind>,
    flags: *mut u32,
    flag: u32,
) -> i32 {
    // SAFETY: the program's arguments. On success the driver has written the flags.
    unsafe {
        let result = scope.call(args);
        if result == 0 && kind.is_some_and(|kind| kind.stamps == Stamps::Added) {
            *flags &= !flag;
        }
        result
    }
}

impl zeEventPoolGetFlags {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { hide(scope, self, kind_of_pool(scope, self.hEventPool), self.pFlags, POOL_TIMESTAMPS) }
    }
}

impl zeEventGetCounterBasedFlags {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        let kind = Event::find(scope, self.hEvent).and_then(|event| event.now().kind);
        // SAFETY: the program's arguments.
        unsafe { hide(scope, self, kind, self.pFlags, COUNTER_TIMESTAMPS) }
    }
}
