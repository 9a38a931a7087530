//! `--runtime-calls`: a subscriber to the calls of Unified Runtime, which XPTI announces by name.
//!
//! A call's own time is its length less all that its thread has spent meanwhile in the driver, in our code and in
//! other such calls, so that no time is counted twice.

mod printers;

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::os::unix::ffi::OsStringExt;

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::Record;

use self::printers::Printers;
use crate::driver::DRIVERS;
use crate::entry;
use crate::outlet::{Outlet, SavedErrno};
use crate::scope::Scope;

const STREAM: &CStr = c"ur.call";
/// `function_with_args_begin` and `function_with_args_end`.
const BEGIN: u16 = 28;
const END: u16 = 29;
/// Calls nest only through callbacks. Deeper ones are passed over.
const MAX_DEPTH: usize = 8;

/// XPTI's `function_with_args_t`.
#[repr(C)]
struct Call {
    function: u32,
    name: *const c_char,
    arguments: *const c_void,
    result: *const i32,
}

type Callback = unsafe extern "C" fn(u16, *const c_void, *const c_void, u64, *const Call);

#[derive(Clone, Copy)]
struct Open {
    begin: Ticks,
    /// [`spent`] at that time.
    spent: u64,
}

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// `None` for a call that began outside the capture.
    static OPEN: [Cell<Option<Open>>; MAX_DEPTH] = const { [const { Cell::new(None) }; MAX_DEPTH] };
}

/// The address of a function. The library's handle is kept, and so is the function.
fn function_of(library: &CStr, flags: c_int, name: &CStr) -> Option<usize> {
    let _errno = SavedErrno::new();
    // SAFETY: both names end in a NUL, and the library is a part of the runtime that is calling us.
    let address = unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | flags);
        let address = if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) };
        libc::dlerror();
        address
    };
    (!address.is_null()).then_some(address as usize)
}

fn subscribe() -> Option<()> {
    let framework = CString::new(std::env::var_os("XPTI_FRAMEWORK_DISPATCHER")?.into_vec()).ok()?;
    let [stream, callback] = [c"xptiRegisterStream", c"xptiRegisterCallback"]
        .map(|name| function_of(&framework, libc::RTLD_NOLOAD, name));
    // SAFETY: these are the two functions' signatures, and the library is never unloaded.
    unsafe {
        let stream: unsafe extern "C" fn(*const c_char) -> u8 = transmute(stream?);
        let callback: unsafe extern "C" fn(u8, u16, Callback) -> i32 = transmute(callback?);
        let stream = stream(STREAM.as_ptr());
        callback(stream, BEGIN, begins);
        callback(stream, END, ends);
    }
    Some(())
}

/// XPTI calls this for each stream that a runtime opens.
///
/// # Safety
/// `stream` is null or a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn xptiTraceInit(
    _major: u32,
    _minor: u32,
    _version: *const c_char,
    stream: *const c_char,
) {
    // SAFETY: the caller's promise.
    if !stream.is_null() && unsafe { CStr::from_ptr(stream) } == STREAM && entry::settings().is_some() {
        subscribe();
    }
}

/// XPTI takes a library for a subscriber only if it has this too.
#[unsafe(no_mangle)]
pub extern "C" fn xptiTraceFinish(_stream: *const c_char) {}

/// How many of the thread's ticks are accounted for.
fn spent(outlet: &Outlet) -> u64 {
    outlet.in_calls.get().wrapping_add(outlet.slot.own_work.get())
}

impl Call {
    /// # Safety
    /// XPTI has just passed `call`, which is null or has a name.
    unsafe fn named<'a>(call: *const Self) -> Option<(&'a Self, &'a CStr)> {
        // SAFETY: the caller's promise.
        unsafe {
            call.as_ref().filter(|call| !call.name.is_null()).map(|call| (call, CStr::from_ptr(call.name)))
        }
    }
}

fn is_logging(scope: &Scope) -> bool {
    !scope.process().settings.layers.logged.is_empty()
}

unsafe extern "C" fn begins(_: u16, _: *const c_void, _: *const c_void, _: u64, call: *const Call) {
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let open = || {
        // SAFETY: XPTI passes the call.
        let (_, name) = unsafe { Call::named(call) }?;
        let scope = Scope::enter(&DRIVERS[0]).filter(Scope::capturing)?;
        if is_logging(&scope) {
            scope.contain(|| scope.outlet.define(Record::RuntimeEnter, name.to_bytes()));
        }
        Some(Open { spent: spent(scope.outlet), begin: scope.outlet.clock.now() })
    };
    OPEN.with(|calls| calls.get(depth).map(|slot| slot.set(open())));
}

unsafe extern "C" fn ends(_: u16, _: *const c_void, _: *const c_void, _: u64, call: *const Call) {
    let Some(depth) = DEPTH.get().checked_sub(1) else { return };
    DEPTH.set(depth);
    let Some(Open { begin, spent: before }) = OPEN.with(|calls| calls.get(depth)?.take()) else { return };
    let Some(scope) = Scope::enter(&DRIVERS[0]).filter(Scope::is_open) else { return };
    let outlet = scope.outlet;
    let end = outlet.clock.now();
    let duration = end.0.saturating_sub(begin.0);
    let own = duration.saturating_sub(spent(outlet).wrapping_sub(before));
    outlet.in_calls.set(outlet.in_calls.get().wrapping_add(own));
    scope.contain(|| {
        // SAFETY: XPTI passes the call, with the place of its result.
        let (call, name) = unsafe { Call::named(call) }?;
        // SAFETY: as above.
        let result = unsafe { call.result.as_ref() }.copied().unwrap_or(0);
        let printers = || Printers::find(call, is_logging(&scope));
        let record = Record::RuntimeCall { begin, own };
        match result {
            _ if !scope.capturing() => {}
            0 => outlet.publish_with(end, record, name.to_bytes()),
            _ => outlet.publish_with(
                end,
                record,
                &[name.to_bytes_with_nul(), &printers().result(result)].concat(),
            ),
        }
        is_logging(&scope).then(|| {
            let text = [printers().result(result), printers().arguments(call)].join(&0);
            outlet.define(Record::RuntimeLeave { duration, failed: result != 0 }, &text)
        })
    });
}
