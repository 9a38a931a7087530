//! The driver of a replay. The CLI names this library to each loader as a driver, and the `dlsym` hook gives it the
//! entries of one, which it could not export without hiding the loaders' own.

use std::ffi::{CStr, c_void};

use xpuprof_replay_wire::protocol::{OBJECT_BYTES, Request};

use super::client::{request, stop};
use crate::sys::libraries::library_of;

/// Any driver slot will do, since no driver has one.
pub const SLOT: usize = 0;
/// No API's table of functions has this many entries.
pub const ROOM: usize = 512;

/// How the library passes for a driver of one API.
pub trait FakeDriver {
    /// Whether a loader gets into a driver by `name`. This may run before constructors, and must not allocate.
    fn is_entry(&self, name: &CStr) -> bool;

    /// The address of such an entry. Zero for one that this driver lacks.
    fn entry(&self, name: &CStr) -> usize;

    /// The address of an entry point's wrapper.
    fn thunk(&self, function: u16) -> usize;

    /// What each object holds, which leads a loader to our functions.
    fn object(&self) -> [usize; OBJECT_BYTES / 8];
}

pub fn is_this_library(handle: *mut c_void) -> bool {
    library_of(unknown_function as *const () as usize).is_some_and(|(path, _)| {
        // SAFETY: with `RTLD_NOLOAD` no code is loaded or run, and this library is never unloaded.
        handle == unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }
    })
}

/// The address that stands for any function that the library does not know.
pub fn unknown_function() -> usize {
    extern "C" fn unknown() -> ! {
        request(Request::Unknown);
        stop()
    }
    unknown as *const () as usize
}

pub fn leak(table: Vec<usize>) -> usize {
    table.leak().as_ptr() as usize
}
