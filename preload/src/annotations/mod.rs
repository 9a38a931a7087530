//! The library as an ITT collector: programs and frameworks tell it of their steps and operators.
//!
//! Each instrumented library has its own copy of ITT's static part. That opens the file named in
//! `INTEL_LIBITTNOTIFY64`, and hands [`__itt_api_init`] a table of function pointers to fill in. The functions
//! only publish where a range begins or ends; pairing those up is the CLI's job.

mod gate;
mod names;

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_long, c_ulong, c_void};
use std::ptr::{from_ref, null};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use gate::Gate;
use names::{Domain, StringHandle};
use xpuprof_wire::record::{RangeKey, RangeKind, Record};

use crate::checkers::Unseen;
use crate::outlet::{Outlet, SavedErrno, Thread};
use crate::scope::give_up;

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
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __itt_api_init(global: *const Global, _groups: c_int) {
    // SAFETY: the caller's promise, and the magic and the build vouch for the layout.
    unsafe {
        if global.is_null() || (*global).magic != MAGIC || (*global).version[2] <= LAST_OLD_BUILD {
            return;
        }
        let (mut function, profiled) = ((*global).functions, crate::entry::settings().is_some());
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
fn with_outlet(work: impl FnOnce(&'static Outlet)) {
    let (thread, _errno) = (Thread::current(), SavedErrno::new());
    if let Some(outlet) = Some(thread).filter(|thread| !thread.inside.get()).and_then(Thread::outlet) {
        // A signal handler's annotations and calls must not write to the ring in the middle of this.
        thread.inside.set(true);
        let _unseen = outlet.is_examined.then(Unseen::begin);
        if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(outlet))) {
            give_up(outlet, panic);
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
    with_outlet(|outlet| {
        let domain = domain.interned();
        let key = RangeKey { kind, domain: address(Some(domain)), id: id.0 };
        domain.define(outlet);
        name.inspect(|name| name.define(outlet));
        outlet.process.gate.range_begins(outlet, key, || name.map_or(domain.text(), StringHandle::text));
        let record = Record::RangeBegin { key, name: address(name), captured: outlet.is_capturing() };
        outlet.publish(outlet.clock.now_ordered(), record);
    });
}

fn end(kind: RangeKind, domain: Option<&Domain>, id: Id) {
    let Some(domain) = domain.filter(|domain| domain.is_enabled()) else { return };
    with_outlet(|outlet| {
        let key = RangeKey { kind, domain: address(Some(domain.interned())), id: id.0 };
        outlet.publish(outlet.clock.now_ordered(), Record::RangeEnd { key, captured: outlet.is_capturing() });
        outlet.process.gate.range_ends(outlet, key);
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
    with_outlet(|outlet| outlet.process.gate.pause(outlet, PAUSED));
}

extern "C" fn pause_scoped<const PAUSED: bool>(scope: c_int) {
    if scope & OFFLOAD != 0 {
        pause::<PAUSED>();
    }
}

extern "C" fn detach() {
    with_outlet(|outlet| outlet.process.gate.detach(outlet));
}

thread_local! {
    /// Padded with NULs.
    static THREAD_NAME: Cell<[u8; 64]> = const { Cell::new([0; 64]) };
}

/// Runtimes name every thread of their pools, so this must not be what attaches a thread.
unsafe extern "C" fn thread_set_name(name: *const c_char) {
    // SAFETY: ITT's names are C strings.
    let (name, mut padded) = (unsafe { crate::row::text(name.cast()) }, [0; 64]);
    padded.iter_mut().take(63).zip(name).for_each(|(to, from)| *to = *from);
    THREAD_NAME.set(padded);
}

/// The name that the calling thread has given itself, as a C string.
pub fn thread_name() -> Option<[u8; 64]> {
    Some(THREAD_NAME.get()).filter(|name| name[0] != 0)
}
