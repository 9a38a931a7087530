//! The library's one thread. It has CUPTI give up its records many times a second, so that a program that is killed
//! loses few, and it opens and closes the windows of `--sample`.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use xpuprof_wire::late::Late;

use super::abi::FORCED;
use super::safepoint::Urgency;
use super::tracer::{Tracer, own_scope, publish};
use super::windows::SLICE;
use super::{buffers, clock, kinds};
use crate::intercept::scope::CallScope;
use crate::sys::heap::guarded;
use crate::sys::sync::lock;
use crate::sys::syscall::uncancelled;
use crate::transport::process::Process;
use crate::transport::writer::{Thread, last_used};

const SLICES_PER_FLUSH: u32 = 5;
/// CUPTI's code runs on it.
const STACK_BYTES: usize = 1 << 20;
/// How long an exit waits for the thread while no buffer comes back.
const PATIENCE: Duration = Duration::from_secs(1);

/// Whether the process is exiting. The thread holds it while it works, so that it is out of CUPTI by then.
static HAS_STOPPED: Mutex<bool> = Mutex::new(false);

/// Relaxed, both: the first asks the thread for the last flush, and the second only ends the wait for that.
static IS_TO_STOP: AtomicBool = AtomicBool::new(false);
static IS_RUNNING: AtomicBool = AtomicBool::new(false);

/// The process that has the thread. Relaxed: it is set before the thread starts, and a fork copies it.
static STARTED_IN: AtomicU32 = AtomicU32::new(0);

/// Whether this is a forked child, which the thread may have left locks held in, and which cannot use CUDA.
pub fn is_in_a_parent() -> bool {
    ![0, std::process::id()].contains(&STARTED_IN.load(Relaxed))
}

/// Returns false if there can be no thread. Records then come only as buffers fill, and at exit.
pub fn start() -> bool {
    STARTED_IN.store(std::process::id(), Relaxed);
    // SAFETY: the sets are initialised, and the library is never unloaded. The thread inherits a mask that blocks all,
    // so that it takes none of the program's signals.
    unsafe {
        libc::atexit(stop);
        let (mut all, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let thread = std::thread::Builder::new().name("xpuprof-flush".into()).stack_size(STACK_BYTES);
        IS_RUNNING.store(true, Relaxed);
        let work = || {
            guarded(run);
            IS_RUNNING.store(false, Relaxed);
        };
        let has_started = thread.spawn(work).inspect_err(|_| IS_RUNNING.store(false, Relaxed)).is_ok();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        has_started
    }
}

fn run() -> Option<()> {
    for slice in (0..SLICES_PER_FLUSH).cycle() {
        std::thread::sleep(SLICE);
        let has_stopped = lock(&HAS_STOPPED);
        let scope = own_scope().filter(|_| !*has_stopped)?;
        let tracer = Tracer::of(&scope)?;
        if IS_TO_STOP.load(Relaxed) {
            flush(&scope, FORCED);
            break;
        }
        tracer.windows.advance(scope.capturing(), scope.process().settings.sample_period_ns);
        if buffers::IS_STUCK.load(Relaxed) {
            unstick(&scope, tracer);
        }
        if slice == 0 {
            flush(&scope, 0);
            buffers::resize();
        }
        // Nobody reads the rings, and the next launch will switch records off.
        (scope.is_open() || tracer.windows.is_open()).then_some(())?;
    }
    None
}

/// Gives up the time of a long command, for all the records that CUPTI keeps behind that one's. A guest would lose that
/// time too, so with one CUPTI gets more room.
fn unstick(scope: &CallScope, tracer: &Tracer) {
    flush(scope, 0);
    if buffers::are_stuck() {
        match (kinds::guests() == 0).then(|| tracer.recording.safepoint.stop(Urgency::Urgent)).flatten() {
            Some(_stopped) => {
                flush(scope, FORCED);
                scope.writer.notice(
                    "CUPTI kept too many records behind that of a long command, so xpuprof took them without its time.",
                );
            }
            None => buffers::allow_more(),
        }
    }
    buffers::IS_STUCK.store(false, Relaxed);
}

fn flush(scope: &CallScope, flags: u32) {
    let Some(tracer) = Tracer::of(scope) else { return };
    if let Ok(through) = buffers::flush(tracer.cupti, flags) {
        clock::publish_reading(scope.writer);
        publish(scope.writer, Late::Flushed { through });
    }
}

/// A signal is blocked while its handler runs.
fn may_be_in_a_signal_handler() -> bool {
    // SAFETY: the places are writable, and nothing is changed.
    unsafe {
        let (mut blocked, mut action) = (std::mem::zeroed(), std::mem::zeroed::<libc::sigaction>());
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut blocked);
        (1..=libc::SIGRTMAX()).any(|signal| {
            libc::sigismember(&blocked, signal) == 1
                && libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction)
        })
    }
}

/// Whether `exit` was called in the middle of something, so that its thread may hold a lock of CUPTI's or of ours.
fn may_hold_a_lock() -> bool {
    Thread::current().inside.get()
        || buffers::IS_TAKING.get()
        || last_used().is_some_and(|writer| writer.slot.open_call().is_some())
        || may_be_in_a_signal_handler()
}

/// Leaves the last flush to the thread. If that is held up for good, the process exits without it.
fn wait_for_last_flush() {
    buffers::IS_EXITING.store(true, Relaxed);
    IS_TO_STOP.store(true, Relaxed);
    let (mut least_held, mut since) = (buffers::held_bytes(), Instant::now());
    while IS_RUNNING.load(Relaxed) && since.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
        if buffers::held_bytes() < least_held {
            (least_held, since) = (buffers::held_bytes(), Instant::now());
        }
    }
}

extern "C" fn stop() {
    guarded(|| {
        // A forked child inherits the handler, but no thread and no use of CUDA.
        Process::current().filter(|_| !is_in_a_parent())?;
        if may_hold_a_lock() {
            uncancelled(wait_for_last_flush);
            return None;
        }
        let scope = own_scope().filter(|scope| Tracer::of(scope).is_some())?;
        *lock(&HAS_STOPPED) = true;
        buffers::IS_EXITING.store(true, Relaxed);
        // The records of commands that have not ended come too, with no times.
        flush(&scope, FORCED);
        Some(())
    });
}
