//! The library as an NVTX tool: programs and frameworks tell it of their steps and operators.
//!
//! Each instrumented library has its own copy of NVTX, as has the older `libnvToolsExt`. At its first call, a copy opens
//! the file named in `NVTX_INJECTION64_PATH`, and hands [`init`] its tables of function pointers. Those that we do not
//! fill in do nothing.

mod levels;
mod message;

use std::ffi::{c_char, c_int, c_uint};
use std::ptr::{from_ref, null};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::Role;
use xpuprof_wire::record::{RangeKey, RangeKind};

use self::message::{Attributes, Message, Text, Wide};
use super::annotations::{self, with_writer};
use super::names::StringHandle;
use crate::transport::writer::Thread;

/// `NvtxGetExportTableFunc_t`.
pub type ExportTables = unsafe extern "C" fn(u32) -> *const Callbacks;

/// `NvtxExportTableCallbacks`.
#[repr(C)]
pub struct Callbacks {
    size: usize,
    /// Gives a module's table of the addresses of its function pointers, and the table's length.
    table_of: unsafe extern "C" fn(c_int, &mut *const *mut *const (), &mut c_uint) -> c_int,
}

const CALLBACKS: u32 = 1;
const CORE: c_int = 1;
const CORE2: c_int = 5;

/// Null stands for the default domain.
type Domain = Option<&'static StringHandle>;

static DEFAULT_DOMAIN: StringHandle = StringHandle::new(c"NVTX");

/// Libraries that mark each of their calls, which are not the program's steps and come by the million.
const NOISY_DOMAINS: [&[u8]; 7] = [b"nccl", b"nvshmem", b"cccl", b"cublas", b"cublaslt", b"cudnn", b"cufile"];
/// XLA's. Given any handle, XLA would mark each operator here, and no longer for its own profiler.
const XLA_DOMAIN: &[u8] = b"TSL";

/// Returns whether it has filled in the tables.
///
/// # Safety
/// `export_tables` is that of a copy of NVTX, which is initialising.
pub unsafe fn init(export_tables: ExportTables) -> bool {
    // The ids are those of `NvtxCallbackIdCore` and `NvtxCallbackIdCore2`.
    let core: [(usize, *const ()); 10] = [
        (4, start_in_default::<*const Attributes> as _),
        (5, start_in_default::<*const c_char> as _),
        (6, start_in_default::<Wide> as _),
        (7, end_in_default as _),
        (8, push_in_default::<*const Attributes> as _),
        (9, push_in_default::<*const c_char> as _),
        (10, push_in_default::<Wide> as _),
        (11, pop_in_default as _),
        (14, name_thread::<*const c_char> as _),
        (15, name_thread::<Wide> as _),
    ];
    let core2: [(usize, *const ()); 8] = [
        (2, start::<*const Attributes> as _),
        (3, end as _),
        (4, push::<*const Attributes> as _),
        (5, pop as _),
        (10, register_string::<*const c_char> as _),
        (11, register_string::<Wide> as _),
        (12, create_domain::<*const c_char> as _),
        (13, create_domain::<Wide> as _),
    ];
    if crate::transport::settings().is_none_or(|settings| settings.role != Role::Profile) {
        return false;
    }
    // SAFETY: the caller's promise. Each size is checked, and a table's entry is null or a function pointer's address.
    unsafe {
        let callbacks = export_tables(CALLBACKS);
        if callbacks.is_null() || (*callbacks).size < size_of::<Callbacks>() {
            return false;
        }
        for (module, functions) in [(CORE, &core[..]), (CORE2, &core2)] {
            let (mut table, mut length) = (null(), 0);
            if ((*callbacks).table_of)(module, &mut table, &mut length) != 0 {
                let table = crate::sys::raw::array(table, length);
                for &(id, function) in functions {
                    table
                        .get(id)
                        .filter(|pointer| !pointer.is_null())
                        .inspect(|pointer| pointer.write(function));
                }
            }
        }
    }
    annotations::note_use();
    true
}

/// `None` for a domain that we leave out.
fn kept(domain: Domain) -> Option<&'static StringHandle> {
    Some(domain.unwrap_or(&DEFAULT_DOMAIN)).filter(|domain| !domain.is_noise())
}

/// A pushed range has no `id`.
fn key(domain: &StringHandle, id: Option<u64>) -> RangeKey {
    let kind = if id.is_some() { RangeKind::Overlapped } else { RangeKind::Task };
    RangeKey { kind, domain: from_ref(domain) as u64, id: [id.unwrap_or(0), 0, 0] }
}

/// # Safety
/// `message` is as NVTX requires.
unsafe fn begin(domain: &'static StringHandle, id: Option<u64>, message: impl Message) {
    with_writer(|writer| {
        // SAFETY: the caller's promise.
        let name = unsafe { message.name() };
        domain.define(writer);
        let text = || Some(name.text()).filter(|text| !text.is_empty()).unwrap_or(domain.text());
        annotations::begin(writer, key(domain, id), name.define(writer), text);
    });
}

unsafe extern "C" fn push<M: Message>(domain: Domain, message: M) -> c_int {
    let Some(domain) = kept(domain) else { return levels::NOT_TRACKED };
    // SAFETY: NVTX passes on the program's argument.
    unsafe { begin(domain, None, message) };
    levels::push(domain)
}

extern "C" fn pop(domain: Domain) -> c_int {
    let Some(domain) = kept(domain) else { return levels::NOT_TRACKED };
    with_writer(|writer| annotations::end(writer, key(domain, None)));
    levels::pop(domain)
}

unsafe extern "C" fn start<M: Message>(domain: Domain, message: M) -> u64 {
    /// Relaxed: only uniqueness matters.
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    let Some(domain) = kept(domain) else { return 0 };
    let id = NEXT_ID.fetch_add(1, Relaxed);
    // SAFETY: NVTX passes on the program's argument.
    unsafe { begin(domain, Some(id), message) };
    id
}

extern "C" fn end(domain: Domain, id: u64) {
    if let Some(domain) = kept(domain) {
        with_writer(|writer| annotations::end(writer, key(domain, Some(id))));
    }
}

unsafe extern "C" fn push_in_default<M: Message>(message: M) -> c_int {
    // SAFETY: NVTX passes on the program's argument.
    unsafe { push(None, message) }
}

extern "C" fn pop_in_default() -> c_int {
    pop(None)
}

unsafe extern "C" fn start_in_default<M: Message>(message: M) -> u64 {
    // SAFETY: NVTX passes on the program's argument.
    unsafe { start(None, message) }
}

extern "C" fn end_in_default(id: u64) {
    end(None, id);
}

/// Domains of one name are one domain, whichever library makes them, so destroying one does nothing.
unsafe extern "C" fn create_domain<T: Text>(name: T) -> Domain {
    // SAFETY: NVTX passes on the program's argument.
    let domain = unsafe { name.intern() }?;
    match domain.text() {
        _ if annotations::wants_all_domains() => Some(domain),
        XLA_DOMAIN => None,
        name if NOISY_DOMAINS.iter().any(|noisy| noisy.eq_ignore_ascii_case(name)) => {
            Some(StringHandle::noise())
        }
        _ => Some(domain),
    }
}

unsafe extern "C" fn register_string<T: Text>(_: Domain, text: T) -> Option<&'static StringHandle> {
    // SAFETY: NVTX passes on the program's argument.
    unsafe { text.intern() }
}

/// Only a thread's own name is taken. NVTX's manual has it pass its tid, and many pass `pthread_self` cut short.
unsafe extern "C" fn name_thread<T: Text>(thread: u32, name: T) {
    // SAFETY: `pthread_self` cannot fail, and NVTX passes on the program's argument.
    unsafe {
        if [crate::sys::thread::tid(), libc::pthread_self() as u32].contains(&thread) {
            crate::sys::heap::guarded(|| Thread::set_name(name.name().text()));
        }
    }
}
