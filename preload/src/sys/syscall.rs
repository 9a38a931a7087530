//! Raw system calls: their errors, their descriptors, and thread cancellation inside them.

use std::ffi::c_int;
use std::io::{Error, Result};
use std::os::fd::{FromRawFd, OwnedFd};

pub fn check<T: Default + PartialOrd>(result: T) -> Result<T> {
    if result < T::default() { Err(Error::last_os_error()) } else { Ok(result) }
}

/// Takes ownership of what a system call that makes a descriptor returned.
///
/// # Safety
/// `result` is negative, or a descriptor that nothing else owns.
pub unsafe fn own(result: c_int) -> Result<OwnedFd> {
    // SAFETY: the caller's promise.
    check(result).map(|fd| unsafe { OwnedFd::from_raw_fd(fd) })
}

/// Runs `work` with thread cancellation put off: our frames must not be unwound from a system call.
pub fn uncancelled<T>(work: impl FnOnce() -> T) -> T {
    const DISABLE: c_int = 1;
    unsafe extern "C" {
        fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int;
    }
    /// Puts the state back, even if `work` unwinds.
    struct Old(c_int);
    impl Drop for Old {
        fn drop(&mut self) {
            // SAFETY: the field is writable.
            unsafe { pthread_setcancelstate(self.0, &mut self.0) };
        }
    }
    let mut old = Old(0);
    // SAFETY: as above.
    unsafe { pthread_setcancelstate(DISABLE, &mut old.0) };
    work()
}
