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
use crate::intercept::driver::DRIVERS;
use crate::intercept::scope::CallScope;
use crate::sys::errno::SavedErrno;
use crate::transport;
use crate::transport::writer::ThreadWriter;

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

/// Subscribes, if the stream that a runtime has opened is Unified Runtime's.
///
/// # Safety
/// `stream` is null or a name.
pub unsafe fn open_stream(stream: *const c_char) {
    // SAFETY: the caller's promise.
    if !stream.is_null() && unsafe { CStr::from_ptr(stream) } == STREAM && transport::settings().is_some() {
        subscribe();
    }
}

/// How many of the thread's ticks are accounted for.
fn spent(writer: &ThreadWriter) -> u64 {
    writer.in_calls.get().wrapping_add(writer.slot.own_work.get())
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

fn is_logging(scope: &CallScope) -> bool {
    !scope.process().settings.layers.logged.is_empty()
}

unsafe extern "C" fn begins(_: u16, _: *const c_void, _: *const c_void, _: u64, call: *const Call) {
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let open = || {
        // SAFETY: XPTI passes the call.
        let (_, name) = unsafe { Call::named(call) }?;
        let scope = CallScope::enter(&DRIVERS[0]).filter(CallScope::capturing)?;
        if is_logging(&scope) {
            scope.guarded(|| scope.writer.define(Record::RuntimeEnter, name.to_bytes()));
        }
        Some(Open { spent: spent(scope.writer), begin: scope.writer.clock.now() })
    };
    OPEN.with(|calls| calls.get(depth).map(|slot| slot.set(open())));
}

unsafe extern "C" fn ends(_: u16, _: *const c_void, _: *const c_void, _: u64, call: *const Call) {
    let Some(depth) = DEPTH.get().checked_sub(1) else { return };
    DEPTH.set(depth);
    let Some(Open { begin, spent: before }) = OPEN.with(|calls| calls.get(depth)?.take()) else { return };
    let Some(scope) = CallScope::enter(&DRIVERS[0]).filter(CallScope::is_open) else { return };
    let writer = scope.writer;
    let end = writer.clock.now();
    let duration = end.0.saturating_sub(begin.0);
    let own = duration.saturating_sub(spent(writer).wrapping_sub(before));
    writer.in_calls.set(writer.in_calls.get().wrapping_add(own));
    scope.guarded(|| {
        // SAFETY: XPTI passes the call, with the place of its result.
        let (call, name) = unsafe { Call::named(call) }?;
        // SAFETY: as above.
        let result = unsafe { call.result.as_ref() }.copied().unwrap_or(0);
        let printers = || Printers::find(call, is_logging(&scope));
        let record = Record::RuntimeCall { begin, own };
        match result {
            _ if !scope.capturing() => {}
            0 => writer.publish_with(end, record, name.to_bytes()),
            _ => writer.publish_with(
                end,
                record,
                &[name.to_bytes_with_nul(), &printers().result(result)].concat(),
            ),
        }
        is_logging(&scope).then(|| {
            let text = [printers().result(result), printers().arguments(call)].join(&0);
            writer.define(Record::RuntimeLeave { duration, failed: result != 0 }, &text)
        })
    });
}
