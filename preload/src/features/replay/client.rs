//! The library's end of a replay. For each call it sends the CLI a request, and applies the replies until one says
//! to return.

use std::io::Write as _;
use std::panic::{AssertUnwindSafe, catch_unwind};

use xpuprof_replay_wire::entry::StreamId;
use xpuprof_replay_wire::protocol::{DIVERGED, OBJECT_BYTES, OBJECTS, Reply, Request, Write};
use xpuprof_replay_wire::{frame, receive};

use super::Replayable;
use super::channel::Channel;
use super::identity::CallStream;
use super::{fake_driver, invocation};
use crate::features::backend;
use crate::intercept::arguments::Arguments;
use crate::sys::errno::SavedErrno;
use crate::sys::sanitizers::SanitizerPause;
use crate::sys::sync::lock;
use crate::sys::syscall::uncancelled;
use crate::sys::valgrind;
use crate::transport::process::Process;

/// Does work of our own. With no driver to pass the call to, a failure ends the replay.
fn guarded<T>(work: impl FnOnce() -> T) -> T {
    let _pause = SanitizerPause::begin();
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_held| {
        give_up("xpuprof's library has failed or run out of memory, so this GPU call has no answer")
    })
}

/// # Safety
/// The arguments are the program's.
pub unsafe fn call(api: &dyn Replayable, arguments: Arguments) -> u64 {
    let _errno = SavedErrno::new();
    // SAFETY: the caller's promise.
    let invocation = || unsafe { invocation::describe(api, arguments, process()) }.0;
    let describe = || Request::Call { invocation: invocation(), caller: caller() };
    let Reply::Return { output, .. } = request(guarded(describe)) else { stop() };
    if (output == 0) == arguments.roles().returns_code {
        // SAFETY: the call has succeeded.
        guarded(|| unsafe { super::learn(api, process(), arguments, output) });
    }
    output
}

pub fn caller() -> xpuprof_replay_wire::protocol::Caller {
    CallStream::with(|current| current.caller.clone())
}

pub fn announce_exit() {
    if Process::current().is_some() {
        request(Request::Exit);
    }
}

fn process() -> &'static Process {
    Process::attach().unwrap_or_else(|| lost())
}

/// Returns the reply that ends the talk, whose writes have been made.
pub fn request(mut message: Request) -> Reply {
    let (process, mut buffer) = (guarded(process), Vec::new());
    let mut idle = lock(&process.features().replay.idle_channels).pop();
    loop {
        let exchange = || {
            buffer.clear();
            frame(&mut buffer, &message);
            let mut channel = Channel::send_on(idle.take(), process, &buffer).ok()?;
            Some((receive(&mut channel, &mut buffer)?, channel))
        };
        let Some((reply, channel)) = uncancelled(|| guarded(exchange)) else {
            // Whoever outlives the replay has nothing more to tell it.
            if matches!(
                message,
                Request::Exit | Request::Callbacks | Request::CallbackEnd(_) | Request::Done(SPAWNED)
            ) {
                return Reply::Stop;
            }
            lost()
        };
        // SAFETY: the CLI names only memory that the program has offered for answers, or that a reply made.
        let work = || unsafe { apply(&reply) };
        // A callback is the program's own code, which may throw, and which a sanitizer is to see.
        let is_the_programs = matches!(reply, Reply::Callback { here: true, .. });
        message = Request::Done(if is_the_programs { work() } else { guarded(work) });
        if matches!(reply, Reply::Return { .. } | Reply::Tables { .. }) {
            guarded(|| lock(&process.features().replay.idle_channels).push(channel));
            return reply;
        }
        idle = Some(channel);
    }
}

fn api(function: u16) -> &'static dyn Replayable {
    backend::of(function).replayable().expect("its calls were recorded")
}

/// The result of starting a callback's thread.
const SPAWNED: u64 = u64::MAX;

/// # Safety
/// The reply names only memory that the program has offered for answers, or that an earlier reply made.
unsafe fn apply(reply: &Reply) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match reply {
            Reply::Write(writes) | Reply::Return { writes, .. } => {
                for Write { address, bytes } in writes {
                    // Memory that the program has lent may be constant.
                    let present = std::slice::from_raw_parts(*address as *const u8, bytes.len());
                    if valgrind::quietly(|| present != bytes) {
                        std::ptr::copy_nonoverlapping(bytes.as_ptr(), *address as *mut u8, bytes.len());
                    }
                    valgrind::define_at(*address as usize, bytes.len());
                }
            }
            &Reply::Map { address, bytes } => return map(address, bytes as usize),
            &Reply::Clear { address, bytes } => clear(address as usize, bytes as usize),
            &Reply::Objects { function } => {
                // Not on the heap, where a search for leaks would find them.
                let (head, first) = (api(function).object(), map(0, OBJECTS * OBJECT_BYTES));
                assert_ne!(first, 0, "out of memory");
                std::slice::from_raw_parts_mut(first as *mut _, OBJECTS).fill(head);
                return first;
            }
            &Reply::Function(Some(function)) => return api(function).thunk(function) as u64,
            Reply::Function(None) => return fake_driver::unknown_function() as u64,
            Reply::Digest(regions) => return invocation::digest(regions),
            &Reply::Callback { stream, function, ref arguments, here } => {
                let words = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
                if here {
                    call_back(stream, function, words);
                } else {
                    spawn(move || call_back(stream, function, words));
                    return SPAWNED;
                }
            }
            Reply::ServeCallbacks => spawn(|| _ = request(Request::Callbacks)),
            Reply::Tables { .. } => {}
            Reply::Stop => stop(),
        }
    }
    0
}

/// As a driver's own thread: it is not counted among the program's, and takes none of its signals.
fn spawn(work: impl FnOnce() + Send + 'static) {
    const STACK_BYTES: usize = 8 << 20;
    let thread = crate::transport::writer::Thread::current();
    // SAFETY: both sets are written before they are read.
    unsafe {
        let (mut all, mut before) = std::mem::zeroed();
        libc::sigfillset(&mut all);
        for fault in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP] {
            libc::sigdelset(&mut all, fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
        let was_inside = thread.inside.replace(true);
        let started =
            std::thread::Builder::new().name("xpuprof-replay".into()).stack_size(STACK_BYTES).spawn(work);
        thread.inside.set(was_inside);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        if started.is_err() {
            give_up("cannot start a thread for the program's callbacks")
        }
    }
}

/// No callback takes more than four words, and one that takes fewer leaves the other registers alone.
unsafe fn call_back(stream: StreamId, function: u64, [a, b, c, d]: [u64; 4]) {
    // SAFETY: it is a function that the program gave, with arguments of the kinds that it takes.
    CallStream::as_callback(stream, || unsafe {
        std::mem::transmute::<u64, unsafe extern "C-unwind" fn(u64, u64, u64, u64)>(function)(a, b, c, d)
    });
    request(Request::CallbackEnd(stream));
}

fn map(address: u64, bytes: usize) -> u64 {
    let fixed = if address == 0 { 0 } else { libc::MAP_FIXED_NOREPLACE };
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | fixed;
    // SAFETY: nothing is replaced, and only what this has just mapped is unmapped.
    unsafe {
        match libc::mmap(address as _, bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) {
            libc::MAP_FAILED => 0,
            found if address == 0 || found as u64 == address => found as u64,
            // A kernel that does not know the flag takes the address as a hint.
            elsewhere => u64::from(libc::munmap(elsewhere, bytes) > 0),
        }
    }
}

unsafe fn clear(start: usize, bytes: usize) {
    // SAFETY: the caller's promise that a reply made this memory.
    unsafe {
        let (page, end) = (libc::sysconf(libc::_SC_PAGESIZE) as usize, start + bytes);
        let first = start.next_multiple_of(page).min(end);
        let last = (end / page * page).max(first);
        std::ptr::write_bytes(start as *mut u8, 0, first - start);
        libc::madvise(first as _, last - first, libc::MADV_DONTNEED);
        std::ptr::write_bytes(last as *mut u8, 0, end - last);
    }
}

/// Ends the process, which a debugger first gets to look at.
pub fn stop() -> ! {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    // SAFETY: plain calls. What the program has printed so far is flushed, unless another thread is printing.
    unsafe {
        unsafe extern "C" {
            static stdout: *mut libc::FILE;
            fn ftrylockfile(file: *mut libc::FILE) -> libc::c_int;
        }
        if ftrylockfile(stdout) == 0 {
            libc::fflush(stdout);
        }
        if status.lines().any(|line| line.strip_prefix("TracerPid:").is_some_and(|pid| pid.trim() != "0")) {
            libc::raise(libc::SIGTRAP);
        }
        libc::_exit(DIVERGED.into())
    }
}

fn lost() -> ! {
    give_up("the replay has ended, so this GPU call has no answer")
}

fn give_up(why: &str) -> ! {
    let _ = writeln!(std::io::stderr(), "xpuprof: process {}: {why}", std::process::id());
    stop()
}
