//! CUDA, through CUPTI.
//!
//! No function is wrapped. The driver loads the library as its tool, and CUPTI then calls back before and after each
//! call, and later gives a record of each command that has ended. `docs/internals/cuda.md` has the whole picture.

mod abi;
mod buffers;
mod call;
mod callbacks;
mod clock;
mod commands;
mod debugging;
mod devices;
mod entry_points;
mod flusher;
mod functions;
mod graphs;
pub mod guest;
mod guest_buffers;
pub mod injection;
mod kinds;
pub mod launchers;
mod ledger;
mod names;
mod objects;
mod order;
mod preparation;
mod recording;
mod records;
mod safepoint;
mod search;
mod subscriber;
mod tracer;
mod windows;

use std::ffi::CStr;
use std::ops::Range;

use xpuprof_api::cuda::{FIRST, FUNCTIONS};

pub use self::abi::{Callback, GiveBuffer, ReadClock, TakeBuffer};
use crate::features::backend::Backend;
use crate::transport::state::States;

pub struct Cuda;

impl Backend for Cuda {
    fn entry_points(&self) -> Range<u16> {
        FIRST..FIRST + FUNCTIONS.len() as u16
    }

    fn add_state(&self, states: &mut States) {
        states.add(tracer::State::default());
    }

    /// These are no driver's: a guest that loads CUPTI by itself, as JAX does, looks them up.
    fn is_driver_entry(&self, name: &CStr) -> bool {
        name.to_bytes().starts_with(b"cupti")
            && guest::stand_in(name).is_some()
            && !functions::IS_LOOKING_UP.get()
    }

    fn wrap_driver_entry(&self, name: &CStr, found: usize, _: usize) -> usize {
        // A second copy of CUPTI is left alone.
        let real = guest::shared().and_then(|_| functions::loaded_function(name.to_str().ok()?));
        guest::stand_in(name).filter(|_| real == Some(found)).unwrap_or(found)
    }

    fn is_driver(&self, _: &dyn Fn(&CStr) -> bool) -> bool {
        false
    }

    fn loader_symbol(&self) -> &'static CStr {
        c"cuInit"
    }
}

/// Defines the symbols by which the driver and a guest reach the back end. Each first calls `$set_up`.
macro_rules! exports {
    ($set_up:path) => {
        const _: () = {
            use std::ffi::c_void;

            use xpuprof_api::Handle;
            use $crate::backends::cuda::guest::{guest_functions, stand_ins};
            use $crate::backends::cuda::{
                Callback, GiveBuffer, ReadClock, TakeBuffer, export_each, injection,
            };

            #[unsafe(no_mangle)]
            extern "C" fn InitializeInjection() -> std::ffi::c_int {
                if $set_up().is_some() {
                    injection::start();
                }
                1
            }

    guest_functions!(export_each $set_up);
        };
    };
}

macro_rules! export_each {
    ($set_up:path; $($name:ident $ours:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> u32 {
            $set_up();
            // SAFETY: the arguments are the guest's, for this function.
            unsafe { stand_ins::$name($($parameter),*) }
        }
    )*};
}
pub(crate) use {export_each, exports};
