//! The library as an ITT collector: programs and frameworks tell it of their steps and operators.
//!
//! Each instrumented library has its own copy of ITT's static part. That opens the file named in
//! `INTEL_LIBITTNOTIFY64`, and hands [`__itt_api_init`] a table of function pointers to fill in. The functions
//! only publish where a range begins or ends; pairing those up is the CLI's job.

mod names;

use std::ffi::{CStr, c_char, c_int, c_long, c_ulong, c_void};
use std::ptr::{from_ref, null};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use names::{Domain, StringHandle};
use xpuprof_wire::record::{RangeKey, RangeKind, Record};

use crate::intercept::scope::give_up;
use crate::sys::errno::SavedErrno;
use crate::sys::sanitizers::SanitizerPause;
use crate::transport::writer::{Thread, ThreadWriter};

/// The start of ITT's `__itt_global`.
#[repr(C)]
pub struct Global {
    magic: [u8; 8],
    version: [c_ulong; 3],
    flags: [c_long; 3],
    mutex: libc::pthread_mutex_t,
    library_error_handler_and_path: [*mut c_void; 3],
    functions: *const Function,
    next_and_threads: [*mut c_void; 2],
    /// Those that the library made before it called on us.
    domains: *const Domain,
}

/// ITT's `__itt_api_info`. A null name ends the table.
#[repr(C)]
struct Function {
    name: *const c_char,
    pointer: *mut *const (),
    stub: *const (),
    /// What the pointer holds when there is no collector.
    absent: *const (),
    group: c_int,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Id([u64; 3]);

const MAGIC: [u8; 8] = [0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30];
/// Up to this build, a table's rows had another layout.
const LAST_OLD_BUILD: c_ulong = 20_101_001;
/// The bit of a scoped pause or resume that stands for devices.
const OFFLOAD: c_int = 2;

/// Relaxed: it stands alone.
static IN_USE: AtomicBool = AtomicBool::new(false);

/// Whether annotations, and not GPU calls, may be why the process has attached.
pub fn are_in_use() -> bool {
    IN_USE.load(Relaxed)
}

/// # Safety
/// `global` is that of a static part, which holds its lock.
pub unsafe fn init(global: *const Global) {
    // SAFETY: the caller's promise, and the magic and the build vouch for the layout.
    unsafe {
        if global.is_null() || (*global).magic != MAGIC || (*global).version[2] <= LAST_OLD_BUILD {
            return;
        }
        let (mut function, profiled) = ((*global).functions, crate::transport::settings().is_some());
        while !(*function).name.is_null() {
            let ours = implementation(CStr::from_ptr((*function).name)).filter(|_| profiled);
            *(*function).pointer = ours.unwrap_or((*function).absent);
            function = function.add(1);
        }
        IN_USE.store(true, Relaxed);
        names::silence_noise((*global).domains.as_ref());
    }
}

fn implementation(name: &CStr) -> Option<*const ()> {
    Some(match name.to_bytes().strip_prefix(b"__itt_")? {
        b"domain_create" => names::domain_create as _,
        b"string_handle_create" => names::string_handle_create as _,
        b"task_begin" => task_begin as _,
        b"task_begin_fn" => task_begin_fn as _,
        b"task_end" => task_end as _,
        b"task_begin_overlapped" => begin_with_id::<false> as _,
        b"task_end_overlapped" => end_with_id::<false> as _,
        b"region_begin" => begin_with_id::<true> as _,
        b"region_end" => end_with_id::<true> as _,
        b"frame_begin_v3" => frame_begin as _,
        b"frame_end_v3" => frame_end as _,
        b"thread_set_name" => thread_set_name as _,
        b"pause" => pause::<true> as _,
        b"resume" => pause::<false> as _,
        b"pause_scoped" => pause_scoped::<true> as _,
        b"resume_scoped" => pause_scoped::<false> as _,
        b"detach" => detach as _,
        _ => return None,
    })
}

/// Does `work`, keeping `errno`, unless the annotation is a driver's own, made inside a call of the program's.
#[inline(always)]
fn with_writer(work: impl FnOnce(&'static ThreadWriter)) {
    let (thread, _errno) = (Thread::current(), SavedErrno::new());
    if let Some(writer) = Some(thread).filter(|thread| !thread.inside.get()).and_then(Thread::writer) {
        // A signal handler's annotations and calls must not write to the ring in the middle of this.
        thread.inside.set(true);
        let _pause = writer.is_instrumented.then(SanitizerPause::begin);
        if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(writer))) {
            give_up(writer, panic);
        }
        thread.inside.set(false);
    }
}

fn address<T>(handle: Option<&T>) -> u64 {
    handle.map_or(null(), from_ref) as u64
}

/// Ranges are published during a pause too: one that begins then may hold work that comes after it.
fn begin(kind: RangeKind, domain: Option<&Domain>, id: Id, name: Option<&StringHandle>) {
    let Some(domain) = domain.filter(|domain| domain.is_enabled()) else { return };
    with_writer(|writer| {
        let domain = domain.interned();
        let key = RangeKey { kind, domain: address(Some(domain)), id: id.0 };
        domain.define(writer);
        name.inspect(|name| name.define(writer));
        writer.process.gate.range_begins(writer, key, || name.map_or(domain.text(), StringHandle::text));
        let record = Record::RangeBegin { key, name: address(name), captured: writer.is_capturing() };
        writer.publish(writer.clock.now_ordered(), record);
    });
}

fn end(kind: RangeKind, domain: Option<&Domain>, id: Id) {
    let Some(domain) = domain.filter(|domain| domain.is_enabled()) else { return };
    with_writer(|writer| {
        let key = RangeKey { kind, domain: address(Some(domain.interned())), id: id.0 };
        writer.publish(writer.clock.now_ordered(), Record::RangeEnd { key, captured: writer.is_capturing() });
        writer.process.gate.range_ends(writer, key);
    });
}

extern "C" fn task_begin(domain: Option<&Domain>, _: Id, _parent: Id, name: Option<&StringHandle>) {
    begin(RangeKind::Task, domain, Id::default(), name);
}

extern "C" fn task_begin_fn(domain: Option<&Domain>, _: Id, _parent: Id, _function: *const c_void) {
    begin(RangeKind::Task, domain, Id::default(), None);
}

extern "C" fn task_end(domain: Option<&Domain>) {
    end(RangeKind::Task, domain, Id::default());
}

extern "C" fn begin_with_id<const REGION: bool>(
    domain: Option<&Domain>,
    id: Id,
    _parent: Id,
    name: Option<&StringHandle>,
) {
    begin(if REGION { RangeKind::Region } else { RangeKind::Overlapped }, domain, id, name);
}

extern "C" fn end_with_id<const REGION: bool>(domain: Option<&Domain>, id: Id) {
    end(if REGION { RangeKind::Region } else { RangeKind::Overlapped }, domain, id);
}

extern "C" fn frame_begin(domain: Option<&Domain>, id: Option<&Id>) {
    begin(RangeKind::Frame, domain, id.copied().unwrap_or_default(), None);
}

extern "C" fn frame_end(domain: Option<&Domain>, id: Option<&Id>) {
    end(RangeKind::Frame, domain, id.copied().unwrap_or_default());
}

extern "C" fn pause<const PAUSED: bool>() {
    with_writer(|writer| writer.process.gate.pause(writer, PAUSED));
}

extern "C" fn pause_scoped<const PAUSED: bool>(scope: c_int) {
    if scope & OFFLOAD != 0 {
        pause::<PAUSED>();
    }
}

extern "C" fn detach() {
    with_writer(|writer| writer.process.gate.detach(writer));
}

/// Runtimes name every thread of their pools, so this must not be what attaches a thread.
unsafe extern "C" fn thread_set_name(name: *const c_char) {
    // SAFETY: ITT's names are C strings.
    Thread::set_name(unsafe { crate::sys::raw::text(name.cast()) });
}
