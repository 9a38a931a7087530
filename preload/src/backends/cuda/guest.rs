//! The functions of CUPTI's that a process may use only once, or that would undo the library's use. The library
//! exports them, so that a guest, such as torch.profiler, shares CUPTI with it and sees what it would have seen alone.
//!
//! Where the library is not CUDA's tool, each is passed straight on.

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

use xpuprof_api::Handle;
use xpuprof_wire::Role;

use super::abi::{
    BUFFERS_COME_ZEROED, BUFFERS_PER_THREAD, Callback, GiveBuffer, INVALID_PARAMETER, NOT_INITIALIZED,
    ReadClock, TakeBuffer,
};
use super::functions::{Cupti, checked};
use super::subscriber::{self, Selection};
use super::tracer::{Tracer, own_scope};
use super::{buffers, clock, flusher, guest_buffers, kinds};
use crate::sys::heap::guarded;
use crate::sys::libraries::pin_library;
use crate::transport;
use crate::transport::process::Process;

/// Names the library that CUDA's driver loads as its tool.
pub const VARIABLE: &str = "CUDA_INJECTION64_PATH";

pub fn names_us(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|path| path.contains("libxpuprof"))
}

/// The CUPTI to share, if the library is CUDA's tool in this process, or will be once CUDA starts.
pub fn shared() -> Option<&'static Cupti> {
    static IS_THE_TOOL: OnceLock<bool> = OnceLock::new();
    let is_the_tool =
        || names_us(VARIABLE) && transport::settings().is_some_and(|settings| settings.role == Role::Profile);
    if flusher::is_in_a_parent() {
        return None;
    }
    // The first answer stands, since a guest's calls must all go one way. A guest brings the CUPTI of its own runtime.
    guarded(|| IS_THE_TOOL.get_or_init(is_the_tool).then(|| Cupti::choose(None, Vec::new).ok()))??
}

/// Hands each function to the macro `$then`, with the one here that stands in for it.
macro_rules! guest_functions {
    ($then:ident $($more:tt)*) => { $then! { $($more)*;
        cuptiSubscribe subscribe(handle: *mut Handle, callback: Option<Callback>, user_data: *mut c_void);
        cuptiSubscribe_v2 subscribe_v2(handle: *mut Handle, callback: Option<Callback>, user_data: *mut c_void, more: usize);
        cuptiUnsubscribe unsubscribe(handle: Handle);
        cuptiEnableCallback enable_callback(on: u32, handle: Handle, domain: u32, id: u32);
        cuptiEnableDomain enable_domain(on: u32, handle: Handle, domain: u32);
        cuptiEnableAllDomains enable_all(on: u32, handle: Handle);
        cuptiActivityRegisterCallbacks register(give: Option<GiveBuffer>, take: Option<TakeBuffer>);
        cuptiActivityRegisterTimestampCallback change_clock(clock: Option<ReadClock>);
        cuptiActivitySetAttribute set_attribute(attribute: u32, bytes: *mut usize, value: *mut c_void);
        cuptiActivityEnable enable(kind: u32);
        cuptiActivityDisable disable(kind: u32);
        cuptiActivityFlushAll flush(flags: u32);
        cuptiFinalize finalize();
    } };
}
pub(crate) use guest_functions;

macro_rules! stand_ins {
    (; $($name:ident $ours:ident($($parameter:ident: $type:ty),*);)*) => {
        /// Each under CUPTI's name for it.
        #[allow(non_snake_case)]
        pub mod stand_ins {
            use super::*;

            $(pub unsafe extern "C" fn $name($($parameter: $type),*) -> u32 {
                // SAFETY: the arguments are the guest's, for this function.
                unsafe {
                    match shared() {
                        Some(cupti) => {
                            guarded(|| super::$ours(cupti, $($parameter),*)).map_or(NOT_INITIALIZED, |result| result.err().unwrap_or(0))
                        }
                        None => guarded(|| super::super::functions::loaded_function(stringify!($name))).flatten().map_or(
                            NOT_INITIALIZED,
                            |real| std::mem::transmute::<usize, unsafe extern "C" fn($($type),*) -> u32>(real)($($parameter),*),
                        ),
                    }
                }
            })*
        }

        /// The address of what stands in for a function of CUPTI's.
        pub fn stand_in(name: &CStr) -> Option<usize> {
            $(if name.to_bytes() == stringify!($name).as_bytes() {
                return Some(stand_ins::$name as *const () as usize);
            })*
            None
        }
    };
}
guest_functions!(stand_ins);

type Answer = Result<(), u32>;

/// # Safety
/// `handle` is null or writable.
unsafe fn subscribe(
    cupti: &Cupti,
    handle: *mut Handle,
    callback: Option<Callback>,
    user_data: *mut c_void,
) -> Answer {
    unsafe extern "C-unwind" fn ignore(_: *mut c_void, _: u32, _: u32, _: *const c_void) {}
    // SAFETY: the caller's promise.
    let handle = unsafe { handle.as_mut() }.ok_or(INVALID_PARAMETER)?;
    *handle = subscriber::add_guest(cupti, callback.unwrap_or(ignore), user_data)?;
    Ok(())
}

/// The last argument only names subscribers.
unsafe fn subscribe_v2(
    cupti: &Cupti,
    handle: *mut Handle,
    callback: Option<Callback>,
    user_data: *mut c_void,
    _: usize,
) -> Answer {
    // SAFETY: the caller's promise.
    unsafe { subscribe(cupti, handle, callback, user_data) }
}

fn unsubscribe(cupti: &Cupti, _: Handle) -> Answer {
    subscriber::remove_guest(cupti)
}

fn enable_callback(cupti: &Cupti, on: u32, _: Handle, domain: u32, id: u32) -> Answer {
    subscriber::choose_for_guest(cupti, Selection::One { domain, id }, on != 0)
}

fn enable_domain(cupti: &Cupti, on: u32, _: Handle, domain: u32) -> Answer {
    subscriber::choose_for_guest(cupti, Selection::Domain(domain), on != 0)
}

fn enable_all(cupti: &Cupti, on: u32, _: Handle) -> Answer {
    subscriber::choose_for_guest(cupti, Selection::All, on != 0)
}

fn register(cupti: &Cupti, give: Option<GiveBuffer>, take: Option<TakeBuffer>) -> Answer {
    let (give, take) = give.zip(take).ok_or(INVALID_PARAMETER)?;
    buffers::register(cupti)?;
    // Records go on coming after the guest has finalised, and may be unloaded.
    [give as usize, take as usize].into_iter().for_each(pin_library);
    guest_buffers::register(give, take);
    Ok(())
}

fn change_clock(cupti: &Cupti, new: Option<ReadClock>) -> Answer {
    let new = new.ok_or(INVALID_PARAMETER)?;
    if clock::is_in_use(new) {
        return Ok(());
    }
    let _ = buffers::flush(cupti, 0);
    // CUPTI is never finalised, so it goes on calling this, as the library does, when the guest is done.
    pin_library(new as usize);
    // SAFETY: the function stays loaded.
    checked(unsafe { (cupti.cuptiActivityRegisterTimestampCallback)(new) })?;
    clock::change(new);
    if let Some(scope) =
        Process::current().and_then(|_| own_scope()).filter(|scope| Tracer::of(scope).is_some())
    {
        clock::publish_reading(scope.writer);
    }
    Ok(())
}

/// CUPTI fills the library's buffers, so a guest has no say in how. Kineto turns those of each thread off at the end of
/// each window, which is undefined while records are being made.
///
/// # Safety
/// The arguments are fit for CUPTI's function.
unsafe fn set_attribute(cupti: &Cupti, attribute: u32, bytes: *mut usize, value: *mut c_void) -> Answer {
    match attribute {
        BUFFERS_COME_ZEROED | BUFFERS_PER_THREAD => Ok(()),
        // SAFETY: the caller's promise.
        _ => checked(unsafe { (cupti.cuptiActivitySetAttribute)(attribute, bytes, value) }),
    }
}

fn enable(cupti: &Cupti, kind: u32) -> Answer {
    if kinds::guests() == 0 {
        // What has ended by now is none of the guest's business.
        let _ = buffers::flush(cupti, 0);
    }
    kinds::enable_for_guest(cupti, kind)?;
    guest_buffers::enable(kind);
    Ok(())
}

fn disable(cupti: &Cupti, kind: u32) -> Answer {
    guest_buffers::disable(kind, buffers::now().0);
    kinds::disable_for_guest(cupti, kind)
}

fn flush(cupti: &Cupti, flags: u32) -> Answer {
    buffers::flush(cupti, flags)?;
    guest_buffers::flush();
    Ok(())
}

/// The real one would detach the library too.
fn finalize(cupti: &Cupti) -> Answer {
    kinds::each(kinds::guests()).for_each(|kind| _ = disable(cupti, kind));
    let _ = subscriber::remove_guest(cupti);
    let _ = flush(cupti, 0);
    Ok(())
}
