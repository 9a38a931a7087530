//! Names for threads and forked processes that are the same from run to run.
//!
//! A thread is named for its parent, the library that holds its function, and how many threads the parent had
//! started from that library before. So it does not matter how many threads some other library's pool has on this
//! machine. What a driver starts within a call is not counted, since a replay has no driver.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

use xpuprof_replay_wire::entry::{CallId, StreamId};
use xpuprof_replay_wire::protocol::Caller;

use crate::sys::libraries::{find_object, segment_at};
use crate::sys::thread::tid;
use crate::sys::thread_owned::{ThreadOwned, ThreadOwnedList};
use crate::transport::writer::Thread;

/// Deeper forks share their ancestor's name.
const MAX_FORKS: usize = 8;

// Relaxed: a new child has one thread, and elsewhere only uniqueness matters.
static FORKS: [AtomicU32; MAX_FORKS] = [const { AtomicU32::new(0) }; MAX_FORKS];
static DEPTH: AtomicUsize = AtomicUsize::new(0);
static CHILDREN: AtomicU32 = AtomicU32::new(0);
/// Not had from the settings: to read those allocates, and an allocator may start a thread.
static IS_ON: AtomicBool = AtomicBool::new(false);
static NUMBERS: AtomicU64 = AtomicU64::new(0);
/// Each thread, and what it was started to run.
static THREADS: ThreadOwnedList<(CallStream, Option<(Routine, *mut c_void)>)> = ThreadOwnedList::new();

thread_local! {
    /// It has no destructor, so calls from exit handlers find it.
    static CURRENT: Cell<*const CallStream> = const { Cell::new(std::ptr::null()) };
    /// Which of its process's forks the thread is making.
    static FORKING: Cell<u32> = const { Cell::new(0) };
}

/// A thread, or one run of a callback.
pub struct CallStream {
    pub caller: Caller,
    /// Its stream in the recording, once that has been told of it.
    pub stream: Cell<Option<StreamId>>,
    /// The recorded call that it is in.
    pub call: Cell<Option<CallId>>,
    /// By library.
    started: RefCell<BTreeMap<String, u32>>,
}

impl CallStream {
    fn new(caller: Caller, stream: Option<StreamId>) -> Self {
        Self { caller, stream: Cell::new(stream), call: Cell::new(None), started: RefCell::default() }
    }

    fn thread(name: String) -> Self {
        Self::new(Caller::Thread { name, number: NUMBERS.fetch_add(1, Relaxed) }, None)
    }

    pub fn with<T>(work: impl FnOnce(&Self) -> T) -> T {
        if CURRENT.get().is_null() {
            let name = if tid() == std::process::id() { "main" } else { "unnamed" };
            CURRENT.set(&THREADS.add((Self::thread(name.into()), None)).begin().0);
        }
        // SAFETY: it lasts as long as the thread, or belongs to a frame of `as_callback` that outlives this one.
        work(unsafe { &*CURRENT.get() })
    }

    pub fn as_callback(stream: StreamId, callback: impl FnOnce()) {
        struct Restore(*const CallStream);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        let current = Self::new(Caller::Callback(stream), Some(stream));
        let _restore = Restore(CURRENT.replace(&current));
        callback();
    }

    fn name_child(&self, library: String) -> String {
        let parent = match &self.caller {
            Caller::Thread { name, .. } => name,
            Caller::Callback(_) => "callback",
        };
        let mut started = self.started.borrow_mut();
        let number = started.entry(library.clone()).or_default();
        *number += 1;
        format!("{parent}/{library}#{number}")
    }
}

pub fn forks() -> Vec<u32> {
    FORKS.iter().take(DEPTH.load(Relaxed)).map(|number| number.load(Relaxed)).collect()
}

/// Starts to name threads and to count forks.
pub fn start() {
    extern "C" fn before() {
        FORKING.set(if Thread::current().inside.get() { 0 } else { CHILDREN.fetch_add(1, Relaxed) + 1 });
    }
    extern "C" fn in_child() {
        if let Some(place) = FORKS.get(DEPTH.fetch_add(1, Relaxed)) {
            place.store(FORKING.get(), Relaxed);
        }
        CHILDREN.store(0, Relaxed);
        CURRENT.set(std::ptr::null());
        THREADS.abandon();
    }
    IS_ON.store(true, Relaxed);
    // SAFETY: the handlers are async-signal-safe, and the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), None, Some(in_child)) };
}

/// The name of the library that holds `address`, without its version; `thread` for the executable.
fn library_stem(address: usize) -> String {
    let path = find_object(|object| {
        segment_at(object, address)?;
        // SAFETY: the loader gives each object a name.
        Some(unsafe { CStr::from_ptr(object.dlpi_name) }.to_string_lossy().into_owned())
    });
    let stem = path.as_deref().and_then(|path| path.rsplit('/').next()?.split(['.', '-']).next());
    // Python's threads are in its executable or in its library, as it was built.
    stem.filter(|stem| !stem.is_empty() && !stem.starts_with("libpython")).unwrap_or("thread").into()
}

pub type Routine = unsafe extern "C-unwind" fn(*mut c_void) -> *mut c_void;

/// Starts a thread with `create`, which takes a routine and its argument, and names it if threads are being named.
///
/// # Safety
/// `create` runs the routine at most once, on a new thread, and returns zero if it will.
pub unsafe fn spawn(
    routine: Routine,
    argument: *mut c_void,
    create: impl FnOnce(Routine, *mut c_void) -> c_int,
) -> c_int {
    unsafe extern "C-unwind" fn begin(thread: *mut c_void) -> *mut c_void {
        // SAFETY: it is the value below. A sanitizer may not have set the thread up yet, so nothing is allocated.
        unsafe {
            let (current, start) =
                (*thread.cast::<ThreadOwned<(CallStream, Option<(Routine, _)>)>>()).begin();
            CURRENT.set(current);
            start.map_or(thread, |(routine, argument)| routine(argument))
        }
    }

    if !IS_ON.load(Relaxed) || Thread::current().inside.get() {
        return create(routine, argument);
    }
    let child = crate::sys::heap::guarded(|| {
        let name = CallStream::with(|parent| parent.name_child(library_stem(routine as usize)));
        THREADS.add((CallStream::thread(name), Some((routine, argument))))
    });
    // With no memory for a name, the thread goes without one.
    let Some(child) = child else { return create(routine, argument) };
    let result = create(begin, std::ptr::from_ref(child).cast_mut().cast());
    if result != 0 {
        child.cancel();
    }
    result
}
