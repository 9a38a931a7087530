//! The memory that the library takes straight from the kernel. None of it is ever given back.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::segment::{Mode, Segment};

use super::syscall::check;
use super::syscall::own;

/// Room for a segment, which neither end can resize.
pub fn sealed_memory() -> io::Result<OwnedFd> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: plain system calls, on a writable struct and on a descriptor that we own.
    unsafe {
        check(libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit))?;
        // Growing a memfd past the limit would kill the program with SIGXFSZ.
        if limit.rlim_cur < Segment::BYTES as u64 {
            let needed = Segment::BYTES.div_ceil(1 << 20);
            return Err(io::Error::other(format!("its file size limit (ulimit -f) is under {needed} MiB")));
        }
        let memory =
            own(libc::memfd_create(c"xpuprof".as_ptr(), libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING))?;
        check(libc::ftruncate(memory.as_raw_fd(), Segment::BYTES as i64))?;
        let seals = libc::F_SEAL_SHRINK | libc::F_SEAL_GROW | libc::F_SEAL_SEAL;
        check(libc::fcntl(memory.as_raw_fd(), libc::F_ADD_SEALS, seals))?;
        Ok(memory)
    }
}

/// New private memory that lasts for ever, at `wanted` if that is free.
///
/// # Safety
/// All zeroes is a `T`.
unsafe fn zeroed_mapping<T>(wanted: *mut T) -> Option<&'static T> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: without `MAP_FIXED`, nothing is replaced.
    unsafe {
        let address =
            libc::mmap(wanted.cast(), size_of::<T>(), libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
        (address != libc::MAP_FAILED).then(|| &*address.cast())
    }
}

/// A segment that nobody reads.
pub fn closed_segment(wanted: *mut Segment) -> Option<&'static Segment> {
    // SAFETY: a segment is all atomics.
    unsafe { zeroed_mapping(wanted) }.inspect(|segment| segment.set_mode(Mode::Closed))
}

/// A flag that is true here and false in any child, even one made by a bare `clone`.
pub fn wiped_on_fork() -> Option<&'static AtomicBool> {
    // SAFETY: zero is `false`, and the advice covers only the new page.
    let flag = unsafe {
        let flag = zeroed_mapping::<AtomicBool>(null_mut())?;
        libc::madvise(flag.as_ptr().cast(), 1, libc::MADV_WIPEONFORK);
        flag
    };
    // Relaxed: it reaches other threads with the `Process` that holds it.
    flag.store(true, Relaxed);
    Some(flag)
}
