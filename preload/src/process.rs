//! The state of one process image. A forked child starts with none, and makes its own at its first GPU call.
//!
//! Nothing here is ever freed, and a child never touches its parent's copy, so a lock that another thread
//! held at the fork does not matter.

use std::ptr::{from_ref, null_mut};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};

use xpuprof_wire::clock::monotonic_ns;
use xpuprof_wire::segment::{Mode, SLOTS, Segment};
use xpuprof_wire::{Role, Settings};

use crate::annotations::Gate;
use crate::origin::Stacks;
use crate::outlet::{self, Outlet};
use crate::pages::{closed_segment, wiped_on_fork};
use crate::sampler::Sampler;
use crate::{entry, handover, heap, level_zero, opencl};

/// For tests: the number of the piece of our own work that is to panic.
const TEST_PANIC: &str = "XPUPROF_TEST_PANIC";
/// For tests: how many of our allocations are to succeed.
const TEST_ALLOCATIONS: &str = "XPUPROF_TEST_ALLOCATIONS";

static CURRENT: AtomicPtr<Process> = AtomicPtr::new(null_mut());

pub struct Process {
    pub settings: &'static Settings,
    /// True, in a page that the kernel zeroes in a child.
    pub ours: &'static AtomicBool,
    pub opencl: opencl::State,
    pub level_zero: level_zero::State,
    pub gate: Gate,
    pub stacks: Stacks,
    pub sampler: Option<Sampler>,
    pub watch: crate::watch::State,
    pub transfers: crate::transfers::State,
    pub test_panic: Option<AtomicU64>,
    pub replay: crate::replay::State,
    pub image: u64,
    pid: u32,
    ids: AtomicU64,
    outlets: Mutex<Outlets>,
    /// The first that the CLI was given, which can be had with no lock.
    first_segment: OnceLock<&'static Segment>,
}

#[derive(Default)]
struct Outlets {
    segments: Vec<&'static Segment>,
    opened: usize,
    /// Those whose threads have ended.
    free: Vec<&'static Outlet>,
    closed: bool,
}

impl Outlets {
    fn close(&mut self) {
        self.closed = true;
        self.segments.iter().for_each(|segment| segment.set_mode(Mode::Closed));
    }
}

/// Takes a lock, even one that a panic has poisoned. Unless its owner says otherwise, a lock is held only for a
/// moment, and never across a call to a driver.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Process {
    /// This process's state, if it has made a GPU call.
    pub fn current() -> Option<&'static Self> {
        // SAFETY: the pointer is null or a leaked box. Acquire: pairs with the exchange that set it.
        unsafe { CURRENT.load(Acquire).as_ref() }.filter(|process| process.ours.load(Relaxed))
    }

    /// This process's state, made if need be. `None` when it is not being profiled.
    pub fn attach() -> Option<&'static Self> {
        let parents = CURRENT.load(Acquire);
        if let Some(process) = Self::current() {
            return Some(process);
        }
        let settings = entry::settings()?;
        let number = |name| std::env::var(name).ok()?.parse().ok();
        let test_panic = number(TEST_PANIC).map(AtomicU64::new);
        number(TEST_ALLOCATIONS).into_iter().for_each(heap::fail_after);
        let process = Box::into_raw(Box::new(Self {
            settings,
            sampler: (settings.sample_period_ns != 0)
                .then(|| Sampler::new(settings.sample_period_ns, monotonic_ns())),
            opencl: opencl::State::default(),
            level_zero: level_zero::State::default(),
            gate: Gate::default(),
            watch: crate::watch::State::default(),
            stacks: Stacks::default(),
            transfers: crate::transfers::State::default(),
            test_panic,
            first_segment: OnceLock::new(),
            image: monotonic_ns(),
            pid: std::process::id(),
            ids: AtomicU64::new(1),
            replay: crate::replay::State::default(),
            // Last, since the page is lost if anything after it fails.
            ours: wiped_on_fork()?,
            outlets: Mutex::new(Outlets { closed: settings.role != Role::Profile, ..Outlets::default() }),
        }));
        // A thread that loses this race leaks its attempt, and uses the winner's.
        let _ = CURRENT.compare_exchange(parents, process, AcqRel, Acquire);
        static HOOKS: Once = Once::new();
        HOOKS.call_once(|| {
            // The hook is that of our own copy of std. A panic reaches the user as a notice.
            std::panic::set_hook(Box::new(|_| {}));
            // SAFETY: the handler is async-signal-safe, and the library is never unloaded.
            unsafe { libc::pthread_atfork(None, None, Some(after_fork)) };
        });
        entry::forks::watch();
        Self::current()
    }

    #[inline]
    pub fn next_id(&self) -> u64 {
        // Relaxed: only uniqueness matters.
        self.ids.fetch_add(1, Relaxed)
    }

    /// An outlet that no thread has. If the CLI cannot be reached, it is closed and leads nowhere.
    pub fn take_outlet(&'static self) -> Option<&'static Outlet> {
        let mut outlets = lock(&self.outlets);
        if let Some(outlet) = outlets.free.pop() {
            return Some(outlet);
        }
        let (index, opened) = (outlets.opened % SLOTS, outlets.opened);
        // Memory comes first, so that no segment is shared and then lost, and a thread's end needs none.
        outlets.segments.reserve(1);
        outlets.free.reserve(opened + 1);
        let place = Box::new_uninit();
        if index == 0 {
            let shared = if outlets.closed { None } else { self.share_segment() };
            let Some(segment) = shared.or_else(|| closed_segment(null_mut())) else {
                // The thread's calls must still be wrapped, since other threads' objects may be ours in part.
                outlets.close();
                self.report_out_of_memory();
                return Some(Box::leak(Box::write(place, Outlet::muted(self, outlets.segments.last()?))));
            };
            outlets.segments.push(segment);
        }
        if heap::has_failed() {
            self.report_out_of_memory();
        }
        outlets.opened += 1;
        let segment = outlets.segments.last()?;
        Some(Box::leak(Box::write(place, Outlet::new(self, segment, segment.slot(index)))))
    }

    pub fn return_outlet(&self, outlet: &'static Outlet) {
        // Only a muted outlet can find no room.
        let free = &mut lock(&self.outlets).free;
        if free.len() < free.capacity() {
            free.push(outlet);
        }
    }

    /// Stops all tracing in this process. Its calls pass through from now on.
    pub fn close(&self) {
        lock(&self.outlets).close();
    }

    /// Stops tracing for want of memory. The allocator calls this, so it takes no lock: the CLI closes the other
    /// segments.
    pub fn report_out_of_memory(&self) {
        self.first_segment.get().inspect(|segment| segment.report_out_of_memory());
    }

    /// Runs `exec`, and lets the CLI know meanwhile that this image may be gone though its process lives.
    pub fn during_exec<T>(exec: impl FnOnce() -> T) -> T {
        // The child of a `vfork` sees its parent's state.
        let ours = Self::current().filter(|process| process.pid == std::process::id());
        let execs = ours.and_then(|process| process.first_segment.get()).map(|segment| &segment.execs);
        // Relaxed: it only tells the CLI to ask the kernel.
        execs.inspect(|execs| _ = execs.fetch_add(1, Relaxed));
        let failure = exec();
        execs.inspect(|execs| _ = execs.fetch_sub(1, Relaxed));
        failure
    }

    /// Pauses or resumes every thread, as the gate now stands.
    pub fn obey_gate(&self) {
        let outlets = lock(&self.outlets);
        let held = self.gate.is_shut(self.settings);
        outlets.segments.iter().for_each(|segment| segment.set_self_paused(held));
    }

    fn share_segment(&self) -> Option<&'static Segment> {
        handover::share_segment(self.settings, self.image, |segment| {
            if !self.settings.window.contains(&monotonic_ns()) {
                segment.set_mode(Mode::Paused);
            }
            segment.set_self_paused(self.gate.is_shut(self.settings));
        })
        .inspect(|segment| _ = self.first_segment.set(segment))
    }
}

extern "C" fn after_fork() {
    // For kernels that cannot wipe.
    if let Some(parents) = Process::current() {
        parents.ours.store(false, Relaxed);
    }
    // A fork from a callback or a signal handler returns into a call that still writes to its segment.
    if let Some(outlet) = outlet::last_used() {
        closed_segment(from_ref(outlet.segment).cast_mut());
    }
}
