//! Reads the program's memory through pointers that may be bad, with no signal handler.
//!
//! The thread's own stack, where most arguments point, is readable for certain. Of any other page the kernel
//! is asked, once for each [`Probe`]. Only a thread that unmaps a call's arguments during the call can beat that.

use std::cell::Cell;
use std::ops::Range;

use super::valgrind;

/// No page is smaller.
const PAGE: usize = 4096;

thread_local! {
    /// The ends of the thread's stack, once they have been asked for.
    static STACK: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

pub struct Probe {
    /// The frames of our callers. Empty on a stack that the program made for itself.
    frames: Range<usize>,
    /// The last page that was found readable.
    page: usize,
}

impl Probe {
    #[inline(never)]
    pub fn new() -> Self {
        let (low, high) = STACK.get().unwrap_or_else(stack);
        let here = &raw const low as usize;
        Self { frames: if (low..high).contains(&here) { here..high } else { 0..0 }, page: usize::MAX }
    }

    /// As many of the `length` bytes at `address` as can be read. They are to be copied at once.
    pub fn read<'a>(&mut self, address: usize, length: usize) -> &'a [u8] {
        let (mut known, end) = (address, address.saturating_add(length));
        if self.frames.contains(&address) {
            known = self.frames.end;
        }
        while known < end && (known / PAGE == self.page || is_readable(known / PAGE * PAGE)) {
            self.page = known / PAGE;
            known = (self.page + 1) * PAGE;
        }
        match known.min(end) - address {
            0 => &[],
            // SAFETY: each of these bytes is in a readable page.
            length => unsafe { std::slice::from_raw_parts(address as *const u8, length) },
        }
    }

    /// As [`Self::read`], for bytes that the program may never have set.
    pub fn copy(&mut self, address: usize, length: usize) -> Vec<u8> {
        let mut bytes = self.read(address, length).to_vec();
        valgrind::define(&mut bytes);
        bytes
    }

    /// All of a block, or nothing. A large one costs one system call on Linux 5.14 and later, and not one a page.
    pub fn read_whole<'a>(&mut self, address: usize, length: usize) -> Option<&'a [u8]> {
        let (first, end) = (address / PAGE * PAGE, address.checked_add(length)?);
        // SAFETY: the request does what reading each page would, but fails where that would raise a signal.
        unsafe {
            if length > PAGE && libc::madvise(first as _, end - first, libc::MADV_POPULATE_READ) == 0 {
                return Some(std::slice::from_raw_parts(address as *const u8, length));
            }
        }
        Some(self.read(address, length)).filter(|bytes| bytes.len() == length)
    }

    /// A string with its NUL, or as much of it as `limit` allows and can be read.
    pub fn read_text<'a>(&mut self, address: usize, limit: usize) -> &'a [u8] {
        let mut length = 0;
        loop {
            let wanted = limit.min(length + PAGE - address.wrapping_add(length) % PAGE);
            let text = self.read(address, wanted);
            match text[length.min(text.len())..].iter().position(|&byte| byte == 0) {
                Some(nul) => return &text[..=length + nul],
                None if text.len() < wanted || wanted == limit => return text,
                None => length = wanted,
            }
        }
    }
}

/// The kernel copies in a signal mask before it looks at what to do with it. So a request that means nothing
/// fails with `EINVAL` if the address is good and with `EFAULT` if not, and no sandbox forbids it.
fn is_readable(page: usize) -> bool {
    // Valgrind answers that request itself, and blames the program for it. It passes this one on unchecked.
    if valgrind::is_running() {
        let mut byte = 0u8;
        let [to, from] =
            [(&raw mut byte).cast(), page as _].map(|iov_base| libc::iovec { iov_base, iov_len: 1 });
        // SAFETY: the kernel checks the address that it reads, and writes only to `byte`.
        return unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) } == 1;
    }
    // SAFETY: the call changes nothing. A null mask would be no request at all.
    let failed = page != 0 && unsafe { libc::syscall(libc::SYS_rt_sigprocmask, -1, page, 0, 8) } != 0;
    failed && std::io::Error::last_os_error().raw_os_error() == Some(libc::EINVAL)
}

#[cold]
fn stack() -> (usize, usize) {
    let (mut low, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read only once they are filled in, and the results are writable.
    unsafe {
        let mut attributes = std::mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
            libc::pthread_attr_getstack(&attributes, &mut low, &mut size);
            libc::pthread_attr_destroy(&mut attributes);
        }
    }
    let ends = (low as usize, low as usize + size);
    STACK.set(Some(ends));
    ends
}
