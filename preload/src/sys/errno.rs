//! Keeps the program's `errno` across the library's own work.

use std::ffi::c_int;

/// Puts `errno` back when dropped.
pub struct SavedErrno(*mut c_int, c_int);

impl SavedErrno {
    #[inline(always)]
    pub fn new() -> Self {
        // SAFETY: the address is this thread's `errno`.
        unsafe {
            let errno = libc::__errno_location();
            Self(errno, *errno)
        }
    }
}

impl Drop for SavedErrno {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: a raw pointer keeps `self` on the thread whose `errno` this is.
        unsafe { *self.0 = self.1 };
    }
}
