//! Gives an event without timestamps a *proxy* that has them, where a [substitute](super::substitute) would keep the
//! kernels of an out-of-order list from overlapping.
//!
//! A proxy takes the event's place in [every call](super::redirect). So the list is given nothing more than the program
//! appends. A command that the driver already has cannot be redirected. So an event gets no proxy once a list has waited
//! for it, reset it or recorded it without one, and for the same reason a proxy cannot always be [retired](retire).

use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use super::abi::*;
use super::candidacy::{Origin, Stage};
use super::device::Device;
use super::entry_points::*;
use super::event::Event;
use super::event_kind::Kind;
use super::event_pool::keep_plain;
use super::queue::Placement;
use super::{Handle, id, redirect};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;
use crate::sys::sync::lock;
use crate::transport::process::Process;

/// How long a call that needs the event itself waits for a signal that is on its way to the proxy.
const RETIREMENT_TIMEOUT_NS: u64 = 1_000_000_000;

/// What it takes to make a pool like one of the program's, with timestamps.
pub struct PoolTemplate {
    context: Handle,
    /// None stands for all.
    devices: Vec<Handle>,
    count: u32,
    /// Null until it is needed.
    pool: Handle,
}

impl PoolTemplate {
    /// `None` for a pool that has timestamps, is shared with other processes, or has any extension.
    pub fn new(context: Handle, devices: &[Handle], desc: PoolDesc) -> Option<Box<Self>> {
        (desc.flags & !POOL_HOST_VISIBLE == 0 && desc.link.next == 0).then(|| {
            Box::new(Self { context, devices: devices.to_vec(), count: desc.count, pool: Handle::NULL })
        })
    }

    /// # Safety
    /// The program is using an event of its pool on `device`.
    unsafe fn pool(&mut self, scope: &CallScope, device: &Device) -> Option<Handle> {
        if self.pool == Handle::NULL {
            // A pool lays its timestamps out for one kind of device.
            if !device.stamps_like(scope, &self.devices) {
                return None;
            }
            let desc =
                PoolDesc { flags: POOL_HOST_VISIBLE | POOL_TIMESTAMPS, count: self.count, ..PoolDesc::new() };
            // SAFETY: the caller's promise, and the descriptor outlives the call.
            unsafe {
                scope.own_call(zeEventPoolCreate {
                    hContext: self.context,
                    desc: desc.as_in(),
                    numDevices: self.devices.len() as u32,
                    phDevices: if self.devices.is_empty() { null_mut() } else { self.devices.as_mut_ptr() },
                    phEventPool: &mut self.pool,
                })
            }?;
        }
        Some(self.pool)
    }

    /// Once the program has destroyed its pool.
    pub fn destroy(self, scope: &CallScope) {
        if self.pool != Handle::NULL {
            // SAFETY: the pool is ours, and its events go with the program's.
            unsafe { scope.own_call(zeEventPoolDestroy { hEventPool: self.pool }) };
        }
    }
}

/// Before the event is used in a way that could not be redirected later.
#[inline]
pub fn rule_out(scope: &CallScope, event: Handle) {
    if let Some(event) = Event::find(scope, event) {
        event.candidacy.close();
    }
}

/// As [`rule_out`], before a call that is not traced. It needs no writer, and allocates nothing.
#[inline(never)]
pub fn rule_out_untraced(event: Handle) {
    let process = Process::current().filter(|_| event != Handle::NULL);
    if let Some(event) = process.and_then(|process| process.level_zero().events.get(event)) {
        event.candidacy.close();
    }
}

/// # Safety
/// `first` is null, or points to `count` handles.
#[inline(never)]
pub unsafe fn rule_out_all_untraced(first: *const Handle, count: u32) {
    // SAFETY: the caller's promise.
    unsafe { array(first, count) }.iter().copied().for_each(rule_out_untraced);
}

/// Rules out proxies for one of the `$args`, if it holds events.
#[rustfmt::skip]
macro_rules! untraced {
    ($args:ident, hEvent) => { proxy::rule_out_untraced($args.hEvent) };
    ($args:ident, hSignalEvent) => { proxy::rule_out_untraced($args.hSignalEvent) };
    ($args:ident, phEvents) => { proxy::rule_out_all_untraced($args.phEvents, $args.numEvents) };
    ($args:ident, phWaitEvents) => { proxy::rule_out_all_untraced($args.phWaitEvents, $args.numWaitEvents) };
    ($args:ident, $other:ident) => {};
}
pub(super) use untraced;

/// For a wait on the host. Unless a signal is known to be due, something else is to bring it: a later append, or a
/// function that we do not wrap.
#[inline]
pub fn note_wait(event: &Event) {
    match event.candidacy.stage() {
        Stage::Open if !event.now().spent => event.candidacy.close(),
        Stage::Idle => event.candidacy.close(),
        _ => {}
    }
}

/// How an append names an event.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Signal,
    Wait,
    Reset,
    /// In a regular list or a graph.
    RecordedSignal,
    RecordedWait,
    /// In a mutable launch, in place of an event that has a proxy.
    SwappedSignal,
    SwappedWait,
}

/// Before the list of `placement` is given an append that names the event.
#[inline]
pub fn consider(scope: &CallScope, placement: &Placement, event: &Event, how: Use) {
    match (event.candidacy.stage(), how) {
        (Stage::Closed, _) => {}
        (Stage::Open, Use::Signal) if placement.in_order => {
            // Such a signal is over by the time that the host resets the event. Until then no other thread may make a
            // proxy.
            event.awaited.store(true, Relaxed);
            event.candidacy.note_signal();
        }
        (Stage::Open, _) => decide(scope, placement, event, how),
        (_, Use::Signal) => event.candidacy.note_signal(),
        _ => event.candidacy.close(),
    }
}

#[cold]
fn decide(scope: &CallScope, placement: &Placement, event: &Event, how: Use) {
    let (origin, state) = (event.candidacy.hold(), event.now());
    let is_wanted = state.kind.is_some_and(|kind| match how {
        // It is most likely a gate that only the host signals.
        Use::Wait if !state.spent => false,
        // It resets a plain event with no scope without waiting for earlier kernels, but not its proxy.
        Use::Reset if kind.signal == 0 => false,
        // An earlier signal may yet be on its way to the event itself.
        Use::Wait | Use::Reset | Use::RecordedWait | Use::SwappedWait if event.awaited.load(Relaxed) => false,
        Use::SwappedSignal | Use::SwappedWait => true,
        _ => placement.goes_on_past(kind),
    });
    let is_possible = scope.may_time() && placement.device.clock.exists();
    let poll = zeEventQueryStatus { hEvent: state.handle };
    // SAFETY: the program is using the event.
    let is_signalled = || unsafe { scope.own_call(poll) == Some(0) };
    let is_made = event.candidacy.stage() == Stage::Open
        && is_wanted
        && is_possible
        && (!state.spent || is_signalled())
        && redirect::add(state.handle, || make(scope, placement, &origin, how, state.spent)).is_some();
    if is_made {
        lock(&event.state).kind = state.kind.map(|kind| Kind { stamps: true, has_proxy: true, ..kind });
    }
    let may_retire = is_made && how == Use::Signal && !state.spent;
    event.candidacy.enter(&origin, if may_retire { Stage::Due } else { Stage::Closed });
}

fn make(
    scope: &CallScope,
    placement: &Placement,
    origin: &Origin,
    how: Use,
    is_signalled: bool,
) -> Option<Handle> {
    let Origin { pool, place: [index, signal, wait], .. } = *origin;
    let mut pool = lock(scope.process().level_zero().pools.get(pool)?);
    let (desc, mut proxy) = (EventDesc { index, signal, wait, ..EventDesc::new() }, Handle::NULL);
    // SAFETY: the program is using the event, and the descriptor outlives the call. The proxy is ours, in the context
    // of the list.
    unsafe {
        let hEventPool = pool.template.as_mut()?.pool(scope, placement.device)?;
        scope.own_call(zeEventCreate { hEventPool, desc: desc.as_in(), phEvent: &mut proxy })?;
        drop(pool);
        // Any other use keeps Intel's driver from making it counter-based, which would have a poll of it spin.
        if matches!(how, Use::Wait | Use::SwappedSignal | Use::SwappedWait) {
            keep_plain(scope, placement.context, placement.device.handle, &[proxy]);
        }
        if is_signalled && scope.own_call(zeEventHostSignal { hEvent: proxy }).is_none() {
            scope.own_call(zeEventDestroy { hEvent: proxy });
            return None;
        }
    }
    Some(proxy)
}

/// Fails the program's call without making it, since a proxy cannot serve `function`. An error is better than the
/// hang, or the early start, that would follow.
pub fn refuse<R: EntryPoint<Output = i32>>(scope: &CallScope, function: &str) -> i32 {
    let (result, answer) = scope.time::<R>(|| (UNSUPPORTED_FEATURE, UNSUPPORTED_FEATURE));
    scope.guarded(|| {
        scope.record(answer);
        report_refusal(scope, function);
    });
    result
}

#[cold]
pub fn report_refusal(scope: &CallScope, function: &str) {
    scope.writer.notice(&format!(
        "xpuprof told the program that {function} is unsupported, since it cannot be used with the events that \
         xpuprof has replaced to time an out-of-order list. Use --host-only, or make the events with timestamps."
    ));
}

/// Gives the event its own place back, in the state of any proxy that it has, if that is safe. It gets no other.
#[cold]
pub fn retire(scope: &CallScope, hEvent: Handle) {
    let Some(event) = Event::find(scope, hEvent) else { return };
    let mut origin = event.candidacy.hold();
    let stage = event.candidacy.stage();
    let wait = zeEventHostSynchronize { hEvent, timeout: RETIREMENT_TIMEOUT_NS };
    // SAFETY: the program is using the event.
    if stage == Stage::Due && unsafe { scope.own_call(wait) } != Some(0) {
        return;
    }
    let address = |id| scope.driver.function(id);
    // SAFETY: as above. The reset also makes the event plain again, if Intel's driver has made it counter-based.
    let copy_state = || unsafe {
        zeEventHostReset { hEvent }.call_as_given(address(id::zeEventHostReset)).0 == 0
            && (stage == Stage::Idle
                || zeEventHostSignal { hEvent }.call_as_given(address(id::zeEventHostSignal)).0 == 0)
    };
    if matches!(stage, Stage::Idle | Stage::Due) && copy_state() {
        event.settle(scope);
        origin.retired = redirect::remove(hEvent).unwrap_or_default();
        let mut state = lock(&event.state);
        state.kind = state.kind.map(|kind| Kind { stamps: false, has_proxy: false, ..kind });
    }
    event.candidacy.enter(&origin, Stage::Closed);
}

/// Before the event is destroyed.
pub fn forget(scope: &CallScope, event: &Event) {
    let mut origin = event.candidacy.hold();
    event.candidacy.enter(&origin, Stage::Closed);
    let hEvent = std::mem::take(&mut origin.retired);
    if hEvent != Handle::NULL {
        // SAFETY: it is ours, and what waited for it was waiting for the program's event.
        unsafe { scope.own_call(zeEventDestroy { hEvent }) };
    }
}

impl zexEventGetDeviceAddress {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // Intel's driver gives no address for an event with timestamps.
        scope.guarded(|| retire(scope, self.hEvent));
        match redirect::proxy_of(self.hEvent) {
            Some(_) => refuse::<Self>(scope, "zexEventGetDeviceAddress"),
            // SAFETY: the program's arguments.
            None => unsafe { scope.call(self) },
        }
    }
}
