//! Wraps the program's callbacks. A driver may run one inside a call, where the calls that it makes would be taken
//! for the driver's own. So each runs behind a trampoline that marks them as the program's.

use std::cell::Cell;
use std::ffi::c_void;

use super::constants::CL_COMPLETE;
use super::entry_points::*;
use super::{Handle, sync};
use crate::intercept::driver::Driver;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::sanitizers::Root;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// Whether the thread is in a callback of the program's, which may be keeping the driver from its work.
pub fn is_running() -> bool {
    DEPTH.get() != 0
}

/// What the program gave. The trampoline gets this as its user data.
struct Callback {
    function: usize,
    user_data: *mut c_void,
    driver: &'static Driver,
    _root: Root,
}

macro_rules! trampolines {
    ($($name:ident($($param:ident: $type:ty),*);)*) => {$(
        /// `ONCE`: the specification promises a single call, so the box can go.
        unsafe extern "C-unwind" fn $name<const ONCE: bool>($($param: $type,)* boxed: *mut Callback) {
            // SAFETY: `wrap` made the box, from a function of this signature.
            unsafe {
                let Callback { function, user_data, .. } = *boxed;
                if ONCE {
                    drop(Box::from_raw(boxed));
                }
                let function = std::mem::transmute::<usize, unsafe extern "C-unwind" fn($($type,)* *mut c_void)>(function);
                DEPTH.set(DEPTH.get() + 1);
                CallScope::call_back(|| function($($param,)* user_data));
                DEPTH.set(DEPTH.get() - 1);
            }
        }
    )*};
}

trampolines! {
    of_object(object: Handle);
    of_event(event: Handle, status: i32);
    of_svm_free(queue: Handle, count: u32, pointers: *mut *mut c_void);
}

/// To be told that a command has ended is a sync.
unsafe extern "C-unwind" fn of_status(event: Handle, status: i32, boxed: *mut Callback) {
    // SAFETY: `wrap` made the box, which lasts until the program's function is called.
    unsafe {
        if status <= CL_COMPLETE {
            sync::collect_in_callback((*boxed).driver, event, status);
        }
        of_event::<true>(event, status, boxed);
    }
}

fn wrap(scope: &CallScope, function: &mut usize, user_data: &mut *mut c_void, trampoline: *const ()) {
    let (driver, data) = (scope.driver, *user_data);
    let callback =
        || Box::new(Callback { function: *function, user_data: data, driver, _root: Root::new(data) });
    if let Some(boxed) = (*function != 0).then(|| scope.guarded(callback)).flatten() {
        (*function, *user_data) = (trampoline as usize, Box::into_raw(boxed).cast());
    }
}

pub fn wrap_svm_free(scope: &CallScope, function: &mut usize, user_data: &mut *mut c_void) {
    wrap(scope, function, user_data, of_svm_free::<true> as _);
}

/// Nothing says that a build for several devices calls back only once.
pub fn wrap_build(scope: &CallScope, function: &mut usize, user_data: &mut *mut c_void) {
    wrap(scope, function, user_data, of_object::<false> as _);
}

macro_rules! notifies {
    ($($($call:ident)|+ => $trampoline:expr,)*) => {$($(
        impl $call {
            pub unsafe fn intercept(mut self, scope: &CallScope) -> <Self as EntryPoint>::Output {
                wrap(scope, &mut self.pfn_notify, &mut self.user_data, $trampoline as _);
                // SAFETY: the program's arguments, and a callback that calls its own.
                unsafe { scope.call(self) }
            }
        }
    )+)*};
}

notifies! {
    clSetEventCallback => of_status,
    clSetMemObjectDestructorCallback | clSetProgramReleaseCallback | clSetContextDestructorCallback => of_object::<true>,
}
