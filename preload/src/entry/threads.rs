//! `pthread_create`, through which a recording and its replay give each thread the same name. While profiling, the hook
//! only passes the call on. It cannot panic: its own work is guarded, and the real function is looked up at load.

use std::ffi::{c_int, c_void};

use libc::{pthread_attr_t, pthread_t};
use redhook::{hook, real};

use crate::features::replay::identity::{self, Routine};
use crate::sys::next::look_up_real;

pub fn look_up() {
    look_up_real!(pthread_create c"pthread_create");
}

hook! {
    unsafe fn pthread_create(
        thread: *mut pthread_t, attributes: *const pthread_attr_t, routine: Routine, argument: *mut c_void
    ) -> c_int => create_named {
        // SAFETY: the caller's arguments go to libc's function, or a routine that calls the caller's.
        unsafe {
            identity::spawn(routine, argument, |routine, argument| {
                real!(pthread_create)(thread, attributes, routine, argument)
            })
        }
    }
}
