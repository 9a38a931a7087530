//! The three functions of the tools API that take events. They are not traced, but must get an event's
//! [proxy](super::proxy) like any other, and an event that they are given without one must never get one.

use std::ffi::{CStr, c_void};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::abi::OUT_OF_HOST_MEMORY;
use super::{DRIVER_SLOTS, Handle, for_slot, proxy, redirect};
use crate::sys::mappings::while_writable;

/// For each function: the getter of its table, that table's place among those that a handle carries, and its index.
const PLACES: [(&CStr, usize, usize); 3] = [
    (c"zetGetCommandListProcAddrTable", 6, 2),
    (c"zetGetMetricStreamerProcAddrTable", 14, 0),
    (c"zetGetMetricTracerExpProcAddrTable", 1, 0),
];
const QUERY_END: usize = 0;
const STREAMER_OPEN: usize = 1;
const TRACER_CREATE: usize = 2;

/// By driver slot and function. Release and acquire: whoever is given a wrapper finds the address behind it.
type Addresses = [[AtomicUsize; PLACES.len()]; DRIVER_SLOTS];
static GETTERS: Addresses = [const { [const { AtomicUsize::new(0) }; PLACES.len()] }; DRIVER_SLOTS];
static FUNCTIONS: Addresses = [const { [const { AtomicUsize::new(0) }; PLACES.len()] }; DRIVER_SLOTS];

#[inline(never)]
fn as_driver_has(event: Handle) -> Handle {
    proxy::rule_out_untraced(event);
    redirect::proxy_of(event).unwrap_or(event)
}

/// Makes the program's call again, to the driver's function. It has the wrapper's signature.
macro_rules! forward {
    ($function:ident($($argument:expr => $type:ty),*)) => {
        // SAFETY: the program's arguments, or proxies for them. A wrapper is handed out once the address is known.
        unsafe {
            let address = FUNCTIONS[SLOT][$function].load(Acquire);
            std::mem::transmute::<usize, unsafe extern "C-unwind" fn($($type),*) -> i32>(address)($($argument),*)
        }
    };
}

/// `zetCommandListAppendMetricQueryEnd`.
unsafe extern "C-unwind" fn query_end<const SLOT: usize>(
    list: Handle,
    query: Handle,
    signal: Handle,
    count: u32,
    waits: *const Handle,
) -> i32 {
    // SAFETY: the program's wait list.
    let Some(proxies) = (unsafe {
        proxy::rule_out_all_untraced(waits, count);
        redirect::with_proxies(waits, count)
    }) else {
        return OUT_OF_HOST_MEMORY;
    };
    let (signal, waits) = (as_driver_has(signal), if proxies.is_empty() { waits } else { proxies.as_ptr() });
    forward!(QUERY_END(list => Handle, query => Handle, signal => Handle, count => u32, waits => *const Handle))
}

/// `zetMetricStreamerOpen`.
unsafe extern "C-unwind" fn streamer_open<const SLOT: usize>(
    context: Handle,
    device: Handle,
    group: Handle,
    desc: *mut c_void,
    event: Handle,
    made: *mut Handle,
) -> i32 {
    let event = as_driver_has(event);
    forward!(STREAMER_OPEN(
        context => Handle, device => Handle, group => Handle, desc => *mut c_void, event => Handle, made => *mut Handle
    ))
}

/// `zetMetricTracerCreateExp`.
unsafe extern "C-unwind" fn tracer_create<const SLOT: usize>(
    context: Handle,
    device: Handle,
    count: u32,
    groups: *mut Handle,
    desc: *mut c_void,
    event: Handle,
    made: *mut Handle,
) -> i32 {
    let event = as_driver_has(event);
    forward!(TRACER_CREATE(
        context => Handle, device => Handle, count => u32, groups => *mut Handle, desc => *mut c_void,
        event => Handle, made => *mut Handle
    ))
}

/// Takes note of the driver's function in a table's `entry`, and returns its wrapper. `None` if there is no function,
/// or it is wrapped already.
fn wrapper(slot: usize, function: usize, entry: usize) -> Option<usize> {
    let wrapper = match function {
        QUERY_END => for_slot!(slot, query_end),
        STREAMER_OPEN => for_slot!(slot, streamer_open),
        _ => for_slot!(slot, tracer_create),
    };
    (entry != 0 && entry != wrapper).then(|| {
        FUNCTIONS[slot][function].store(entry, Release);
        wrapper
    })
}

/// The function in the table that `getter` fills.
#[inline]
pub fn function_of(getter: &CStr) -> Option<usize> {
    PLACES.iter().position(|&(name, ..)| name == getter)
}

/// Our wrapper for the getter at `address`, of the driver in `slot`.
pub fn wrap_getter(function: usize, address: usize, slot: usize) -> usize {
    macro_rules! getter {
        ($function:ident) => {{
            unsafe extern "C-unwind" fn get<const SLOT: usize>(version: u32, to: *mut usize) -> i32 {
                // SAFETY: the loader's arguments.
                unsafe { fill(version, to, SLOT, $function) }
            }
            for_slot!(slot, get)
        }};
    }
    GETTERS[slot][function].store(address, Release);
    match function {
        QUERY_END => getter!(QUERY_END),
        STREAMER_OPEN => getter!(STREAMER_OPEN),
        _ => getter!(TRACER_CREATE),
    }
}

#[inline(never)]
unsafe fn fill(version: u32, to: *mut usize, slot: usize, function: usize) -> i32 {
    type Getter = unsafe extern "C-unwind" fn(u32, *mut usize) -> i32;
    // SAFETY: the getter is the driver's, and the arguments are the loader's. Every version of the table has the entry.
    unsafe {
        let result = std::mem::transmute::<usize, Getter>(GETTERS[slot][function].load(Acquire))(version, to);
        if result == 0 && !to.is_null() {
            let entry = to.add(PLACES[function].2);
            *entry = wrapper(slot, function, *entry).unwrap_or(*entry);
        }
        result
    }
}

/// # Safety
/// `driver` is a handle that carries its tables, of the driver in `slot`.
pub unsafe fn patch_carried_tables(slot: usize, driver: Handle) -> std::io::Result<()> {
    for (function, &(_, table, index)) in PLACES.iter().enumerate() {
        // SAFETY: a handle's second word is null or the address of the tools API's tables, which follow a word of
        // version. All three have been there since handles first carried tables.
        let entry = unsafe {
            let tables = *(driver.0 as *const *const *const AtomicUsize).add(1);
            if tables.is_null() || (*tables.add(1 + table)).is_null() {
                continue;
            }
            &*(*tables.add(1 + table)).add(index)
        };
        if let Some(wrapper) = wrapper(slot, function, entry.load(Acquire)) {
            while_writable(entry.as_ptr() as usize, size_of::<usize>(), || entry.store(wrapper, Release))?;
        }
    }
    Ok(())
}
