//! The program's events: which of them have timestamps, and which command's they hold.
//!
//! A command *claims* an event whose timestamps it is yet to read. Whatever would wipe them, on the host or
//! on a device, first takes the claim away. Flags that we add are hidden from the program.

use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Handle;
use super::abi::*;
use super::completion::{self, Probe, Submitted};
use super::queue::Mark;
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
    pooled: bool,
    /// Replays of a graph signal or reset it, unseen.
    pub in_a_graph: bool,
}

#[derive(Default)]
pub struct Event {
    /// A device has been told to signal it, and no poll has seen that since. Relaxed: the program orders a
    /// submission before the poll that looks for it.
    pub awaited: AtomicBool,
    pub state: Mutex<EventState>,
}

#[derive(Clone, Copy, Default)]
pub struct EventState {
    pub handle: Handle,
    /// `None` once it is destroyed.
    pub kind: Option<Kind>,
    /// Rises whenever the handle comes to stand for other timestamps than a recorded command's.
    pub life: u64,
    /// It may be signalled already, so that its being signalled says nothing of a new command.
    pub spent: bool,
    /// Where the command that claims it is, and its id.
    pub claim: Option<(Mark, u64)>,
    /// What has ended once it is signalled.
    pub covers: Option<Mark>,
    /// The capture into a graph in which it was last signalled.
    pub capture: u64,
}

impl Event {
    #[inline]
    pub fn find(scope: &Scope, handle: Handle) -> Option<&'static Self> {
        if handle == Handle::NULL { None } else { scope.process().level_zero.events.get(handle) }
    }

    #[inline]
    pub fn now(&self) -> EventState {
        *lock(&self.state)
    }

    fn define(scope: &Scope, handle: Handle, kind: Kind) {
        let mut state = lock(&scope.process().level_zero.events.entry(handle).state);
        *state = EventState { handle, kind: Some(kind), life: state.life + 1, ..EventState::default() };
    }

    /// Notes that an immediate list is to signal it.
    #[inline]
    pub fn note_append(&self, covers: Option<Mark>, claim: Option<(Mark, u64)>) {
        let mut state = lock(&self.state);
        let Some(kind) = state.kind else { return };
        (state.covers, state.claim) = (covers.filter(|_| !state.spent && !kind.in_a_graph), claim);
        state.life += u64::from(kind.counter_based);
        state.spent = !kind.counter_based;
        self.awaited.store(true, Relaxed);
    }

    /// Notes that a run of a regular list is to signal it.
    pub fn note_run(&self) {
        let mut state = lock(&self.state);
        (state.covers, state.spent) = (None, state.kind.is_some_and(|kind| !kind.counter_based));
        self.awaited.store(true, Relaxed);
    }

    /// Ends the claim on it. Returns the command if that has not ended; it is then the caller's to finish.
    #[inline]
    pub fn release(&self, scope: &Scope) -> Option<Submitted> {
        let (mark, id) = lock(&self.state).claim?;
        let command =
            mark.withdraw(|command| command.id == id && !completion::try_finish(scope, command, None));
        // One that did end is still in the queue, with nothing left to read.
        lock(&self.state).claim = None;
        command.into_iter().next()
    }

    /// Before the host wipes or signals it.
    #[inline]
    fn settle(&self, scope: &Scope) {
        if let Some(mut command) = self.release(scope) {
            completion::finish_now(scope, &mut command);
        }
    }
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
                && counter.is_none_or(|counter| counter.flags & COUNTER_FOR_REGULAR_LISTS != 0);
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
        let wanted = COUNTER_FOR_REGULAR_LISTS | COUNTER_HOST_VISIBLE;
        let useful = desc.flags & (wanted | COUNTER_IPC) == wanted && desc.link.next == 0;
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

/// Resets or signals an event from the host, which leaves it `spent` or not.
#[inline(always)]
unsafe fn overwrite<R: Row<Output = i32>>(scope: &Scope, args: R, handle: Handle, spent: bool) -> i32 {
    if let Some(event) = Event::find(scope, handle) {
        let mut state = lock(&event.state);
        // The driver refuses this for a counter-based event.
        if state.kind.is_some_and(|kind| !kind.counter_based) {
            (state.spent, state.covers) = (spent, None);
            if state.claim.is_some() {
                drop(state);
                scope.contain(|| event.settle(scope));
            }
        }
    }
    // SAFETY: the caller's promise.
    unsafe { scope.call(args) }
}

impl zeEventHostReset {
    #[inline]
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { overwrite(scope, self, self.hEvent, false) }
    }
}

impl zeEventHostSignal {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { overwrite(scope, self, self.hEvent, true) }
    }
}

impl zeEventDestroy {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        let kept = Event::find(scope, self.hEvent)
            .and_then(|event| scope.contain(|| self.keep_or_forget(scope, event)));
        if kept != Some(true) {
            // SAFETY: the program's arguments.
            return unsafe { scope.call(self) };
        }
        scope.record(scope.time::<Self>(|| (0, 0)).1);
        0
    }

    /// An event with no pool may be destroyed in flight. Its command then keeps it, and destroys it once it
    /// has been read. Returns whether that is so.
    fn keep_or_forget(self, scope: &Scope, event: &Event) -> bool {
        let (mut kept, EventState { claim, kind, life, .. }) = (false, event.now());
        if let Some((mark, id)) = claim.filter(|_| kind.is_some_and(|kind| !kind.pooled)) {
            mark.withdraw(|command| {
                if command.id == id && !completion::try_finish(scope, command, None) {
                    (command.probe, kept) = (Probe::Adopted(self.hEvent), true);
                }
                false
            });
        } else {
            event.settle(scope);
        }
        *lock(&event.state) = EventState { life: life + 1, ..EventState::default() };
        kept
    }
}
