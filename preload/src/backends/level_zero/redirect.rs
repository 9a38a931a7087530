//! Puts a [proxy](super::proxy) in place of its event in every call that reaches a driver, the program's or ours.
//!
//! This lies below all else, which knows the event by the program's handle alone. It goes on once tracing has stopped,
//! and in a forked child: the event itself would never be signalled.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Handle;
use crate::sys::handle_map::HandleMap;
use crate::sys::heap::guarded;
use crate::sys::raw::array;

/// By the program's event; zero for none. Whoever finds a proxy finds it made.
static PROXIES: OnceLock<HandleMap<AtomicUsize, 256>> = OnceLock::new();

/// How many proxies there are or are about to be, plus [`FORBIDDEN`]. Relaxed: it guards nothing but itself.
static COUNT: AtomicUsize = AtomicUsize::new(0);
const FORBIDDEN: usize = 1 << (usize::BITS - 1);

/// No further event gets a proxy.
pub fn forbid() {
    COUNT.fetch_or(FORBIDDEN, Relaxed);
}

/// If no event has a proxy, none ever will. Returns whether that is so.
pub fn forbid_if_none() -> bool {
    matches!(COUNT.compare_exchange(0, FORBIDDEN, Relaxed, Relaxed), Ok(_) | Err(FORBIDDEN))
}

/// Gives the event the proxy that `make` gives, unless that is forbidden.
pub fn add(event: Handle, make: impl FnOnce() -> Option<Handle>) -> Option<()> {
    COUNT.fetch_update(Relaxed, Relaxed, |count| (count < FORBIDDEN).then_some(count + 1)).ok()?;
    let Some(proxy) = make() else {
        COUNT.fetch_sub(1, Relaxed);
        return None;
    };
    PROXIES.get_or_init(HandleMap::default).entry(event).store(proxy.0, Release);
    Some(())
}

#[inline(always)]
pub fn is_on() -> bool {
    PROXIES.get().is_some()
}

/// Before the event is destroyed, after which another may be given its handle. Returns its proxy.
pub fn remove(event: Handle) -> Option<Handle> {
    let proxy = proxy_of(event)?;
    PROXIES.get()?.get(event)?.store(0, Release);
    COUNT.fetch_sub(1, Relaxed);
    guarded(|| PROXIES.get().map(|proxies| proxies.remove(event)));
    Some(proxy)
}

#[inline(never)]
pub fn proxy_of(event: Handle) -> Option<Handle> {
    Some(Handle(PROXIES.get()?.get(event)?.load(Acquire))).filter(|&proxy| proxy != Handle::NULL)
}

/// The array with proxies in it. It is empty if none of the events has one, and `None` if memory has run out.
///
/// # Safety
/// `first` is null, or points to `count` handles.
#[inline(never)]
pub unsafe fn with_proxies(first: *const Handle, count: u32) -> Option<Vec<Handle>> {
    // SAFETY: the caller's promise.
    let events = unsafe { array(first, count) };
    if events.iter().all(|&event| proxy_of(event).is_none()) {
        return Some(Vec::new());
    }
    guarded(|| events.iter().map(|&event| proxy_of(event).unwrap_or(event)).collect())
}

/// Whether the API's headers give this name to a parameter that holds events.
#[rustfmt::skip]
macro_rules! holds_events {
    (hEvent) => { true };
    (hSignalEvent) => { true };
    (phEvents) => { true };
    (phWaitEvents) => { true };
    ($other:ident) => { false };
}

/// Redirects one of the `$args`, if it holds events. An array lasts until the end of the enclosing block.
macro_rules! redirect_argument {
    ($args:ident, $address:ident, hEvent) => {
        if Self::ID == id::zeEventDestroy {
            if let Some(proxy) = redirect::remove($args.hEvent) {
                let mut ours = $args;
                ours.hEvent = proxy;
                ours.call_as_given($address);
            }
        } else if Self::ID != id::zeEventGetEventPool {
            $args.hEvent = redirect::proxy_of($args.hEvent).unwrap_or($args.hEvent);
        }
    };
    ($args:ident, $address:ident, hSignalEvent) => {
        $args.hSignalEvent = redirect::proxy_of($args.hSignalEvent).unwrap_or($args.hSignalEvent);
    };
    ($args:ident, $address:ident, phEvents) => {
        redirect::redirect_argument!(@array $args, phEvents, numEvents);
    };
    ($args:ident, $address:ident, phWaitEvents) => {
        redirect::redirect_argument!(@array $args, phWaitEvents, numWaitEvents);
    };
    (@array $args:ident, $first:ident, $count:ident) => {
        let Some(mut events) = redirect::with_proxies($args.$first, $args.$count) else {
            return (super::abi::OUT_OF_HOST_MEMORY, super::abi::OUT_OF_HOST_MEMORY);
        };
        if !events.is_empty() {
            $args.$first = events.as_mut_ptr();
        }
    };
    ($args:ident, $address:ident, $other:ident) => {};
}

/// The first step of an entry point's `call`, from which it may return.
macro_rules! divert {
    ($args:ident, $address:ident, $($param:ident)*) => {
        if (false $(|| redirect::holds_events!($param))*) && redirect::is_on() {
            return redirect::out_of_line(move || {
                #[allow(unused_mut)]
                let mut args = $args;
                // SAFETY: the caller's promise. A proxy is fit for all that its event is.
                unsafe {
                    $(redirect::redirect_argument!(args, $address, $param);)*
                    args.call_as_given($address)
                }
            });
        }
    };
}

#[cold]
#[inline(never)]
pub fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
    work()
}

pub(super) use {divert, holds_events, redirect_argument};
