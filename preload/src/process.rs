//! The state of one process image. A forked child starts with none, and makes its own at its first GPU call.
//!
//! Nothing here is ever freed, and a child never touches its parent's copy, so a lock that another thread
//! held at the fork does not matter.

use std::os::fd::AsFd;
use std::ptr::{from_ref, null_mut};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use xpuprof_wire::clock::monotonic_ns;
use xpuprof_wire::segment::{Mode, SLOTS, Segment};
use xpuprof_wire::{Greeting, Role, Settings};

use crate::annotations::Gate;
use crate::origin::Stacks;
use crate::outlet::{self, Outlet};
use crate::pages::{closed_segment, sealed_memory, wiped_on_fork};
use crate::sampler::Sampler;
use crate::{entry, level_zero, link, opencl};

/// For tests: the number of the piece of our own work that is to panic.
const TEST_PANIC: &str = "XPUPROF_TEST_PANIC";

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
    ids: AtomicU64,
    outlets: Mutex<Outlets>,
}

#[derive(Default)]
struct Outlets {
    segments: Vec<&'static Segment>,
    opened: usize,
    /// Those whose threads have ended.
    free: Vec<&'static Outlet>,
    closed: bool,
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
        let process = Box::into_raw(Box::new(Self {
            settings,
            sampler: (settings.sample_period_ns != 0)
                .then(|| Sampler::new(settings.sample_period_ns, monotonic_ns())),
            ours: wiped_on_fork()?,
            opencl: opencl::State::default(),
            level_zero: level_zero::State::default(),
            gate: Gate::default(),
            watch: crate::watch::State::default(),
            stacks: Stacks::default(),
            transfers: crate::transfers::State::default(),
            test_panic: std::env::var(TEST_PANIC).ok().and_then(|n| n.parse().ok()).map(AtomicU64::new),
            image: monotonic_ns(),
            ids: AtomicU64::new(1),
            replay: crate::replay::State::default(),
            outlets: Mutex::new(Outlets { closed: settings.role != Role::Profile, ..Outlets::default() }),
        }));
        // A thread that loses this race leaks its attempt, and uses the winner's.
        let _ = CURRENT.compare_exchange(parents, process, AcqRel, Acquire);
        static HOOKS: Once = Once::new();
        HOOKS.call_once(|| {
            // The hook is that of our own copy of std. A panic reaches the user as a notice.
            std::panic::set_hook(Box::new(|_| {}));
            // SAFETY: the handlers are async-signal-safe, and the library is never unloaded.
            unsafe {
                libc::pthread_atfork(
                    Some(entry::forks::before),
                    Some(entry::forks::in_parent),
                    Some(after_fork),
                )
            };
        });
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
        let index = outlets.opened % SLOTS;
        if index == 0 {
            let shared = if outlets.closed { None } else { self.share_segment() };
            outlets.segments.push(shared.or_else(|| closed_segment(null_mut()))?);
        }
        outlets.opened += 1;
        let segment = outlets.segments.last()?;
        Some(Box::leak(Box::new(Outlet::new(self, segment, segment.slot(index)))))
    }

    pub fn return_outlet(&self, outlet: &'static Outlet) {
        lock(&self.outlets).free.push(outlet);
    }

    /// Stops all tracing in this process. Its calls pass through from now on.
    pub fn close(&self) {
        let mut outlets = lock(&self.outlets);
        outlets.closed = true;
        outlets.segments.iter().for_each(|segment| segment.set_mode(Mode::Closed));
    }

    /// Pauses or resumes every thread, as the gate now stands.
    pub fn obey_gate(&self) {
        let outlets = lock(&self.outlets);
        let held = self.gate.is_shut(self.settings);
        outlets.segments.iter().for_each(|segment| segment.set_held(held));
    }

    fn share_segment(&self) -> Option<&'static Segment> {
        let made = sealed_memory().and_then(|memory| Ok((Segment::map(memory.as_fd())?, memory)));
        let (address, memory) = made
            .inspect_err(|error| {
                let _ = link::send(self.settings, Greeting::Untraced(error.to_string().as_bytes()), None);
            })
            .ok()?;
        // SAFETY: the mapping is a segment's size, and is never unmapped. A child has no use for it.
        let segment = unsafe {
            libc::madvise(address.as_ptr().cast(), Segment::BYTES, libc::MADV_DONTFORK);
            libc::madvise(address.as_ptr().cast(), Segment::BYTES, libc::MADV_DONTDUMP);
            address.as_ref()
        };
        if !self.settings.window.contains(&monotonic_ns()) {
            segment.set_mode(Mode::Paused);
        }
        segment.set_held(self.gate.is_shut(self.settings));
        let command = std::fs::read("/proc/self/cmdline").unwrap_or_default();
        let greeting = Greeting::Segment { image: self.image, command: &command };
        if link::send(self.settings, greeting, Some(memory.as_fd())).is_err() {
            segment.set_mode(Mode::Closed);
        }
        Some(segment)
    }
}

extern "C" fn after_fork() {
    entry::forks::in_child();
    // For kernels that cannot wipe.
    if let Some(parents) = Process::current() {
        parents.ours.store(false, Relaxed);
    }
    // A fork from a callback or a signal handler returns into a call that still writes to its segment.
    if let Some(outlet) = outlet::last_used() {
        closed_segment(from_ref(outlet.segment).cast_mut());
    }
}
