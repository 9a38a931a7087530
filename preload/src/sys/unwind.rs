//! Walks the calling thread's stack with the unwinder that C++ exceptions use, which needs no frame pointers and no
//! debug information.

use std::ffi::{c_int, c_void};

use super::forks::between_forks;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    /// Within the instruction that made the call, or that a signal interrupted.
    pub address: usize,
    pub stack: usize,
}

unsafe extern "C" {
    fn _Unwind_Backtrace(
        each: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        visit: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIPInfo(context: *mut c_void, is_exact: &mut c_int) -> usize;
    fn _Unwind_GetCFA(context: *mut c_void) -> usize;
}

/// Gives `visit` each frame, innermost first, for as long as it returns true.
pub fn walk<F: FnMut(Frame) -> bool>(mut visit: F) {
    unsafe extern "C" fn each<F: FnMut(Frame) -> bool>(context: *mut c_void, visit: *mut c_void) -> c_int {
        let mut is_exact = 0;
        // SAFETY: the unwinder passes its context, and the closure below. Any result but zero stops it.
        unsafe {
            let (address, stack) = (_Unwind_GetIPInfo(context, &mut is_exact), _Unwind_GetCFA(context));
            // A return address may belong to the next line, or the next function.
            let frame = || Frame { address: address - usize::from(is_exact == 0), stack };
            c_int::from(address == 0 || !(*visit.cast::<F>())(frame()))
        }
    }
    // Before glibc 2.35 and GCC 12, the unwinder visits the linker's list for each frame.
    // SAFETY: `each` takes its last argument for what it is.
    between_forks(|| unsafe { _Unwind_Backtrace(each::<F>, (&raw mut visit).cast()) });
}
