//! The library as an OpenCL driver, for a replay.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use xpuprof_api::opencl::id::{clGetExtensionFunctionAddress, clIcdGetPlatformIDsKHR};
use xpuprof_api::{Binding, opencl as cl};
use xpuprof_replay_wire::protocol::OBJECT_BYTES;

use crate::backends::opencl::entry_points::thunk;
use crate::backends::opencl::{OpenCl, icd, loader};
use crate::features::backend::Backend;
use crate::features::replay::fake_driver::{FakeDriver, ROOM, SLOT, leak, unknown_function};

impl FakeDriver for OpenCl {
    fn is_entry(&self, name: &CStr) -> bool {
        self.is_driver_entry(name)
    }

    fn entry(&self, name: &CStr) -> usize {
        match name.to_bytes() {
            b"clGetExtensionFunctionAddress" => extension_address as *const () as usize,
            b"clIcdGetPlatformIDsKHR" => platforms as *const () as usize,
            _ => 0,
        }
    }

    fn thunk(&self, function: u16) -> usize {
        thunk(function, SLOT)
    }

    fn object(&self) -> [usize; OBJECT_BYTES / 8] {
        static TABLE: OnceLock<usize> = OnceLock::new();
        let dispatch_table = || {
            let mut table = vec![unknown_function(); ROOM];
            for (id, function) in (cl::FIRST..).zip(cl::FUNCTIONS) {
                if let Binding::Table(index) = function.binding {
                    table[index] = thunk(id, SLOT);
                }
            }
            leak(table)
        };
        [*TABLE.get_or_init(dispatch_table), 0, 0, 0]
    }
}

unsafe extern "C-unwind" fn extension_address(name: *const c_char) -> usize {
    type LookUp = unsafe extern "C-unwind" fn(*const c_char) -> usize;
    // SAFETY: a loader passes a name, and the thunk has this function's signature.
    unsafe {
        let text = CStr::from_ptr(name);
        if !icd::is_for_loaders(text) {
            return std::mem::transmute::<usize, LookUp>(thunk(clGetExtensionFunctionAddress, SLOT))(name);
        }
        match (cl::FIRST..)
            .zip(cl::FUNCTIONS)
            .find(|(_, entry_point)| entry_point.name.as_bytes() == text.to_bytes())
        {
            Some((id, entry_point)) if matches!(entry_point.binding, Binding::Table(_)) => thunk(id, SLOT),
            _ => OpenCl.entry(text),
        }
    }
}

unsafe extern "C-unwind" fn platforms(room: u32, handles: *mut usize, count: *mut u32) -> i32 {
    type List = unsafe extern "C-unwind" fn(u32, *mut usize, *mut u32) -> i32;
    loader::note_start();
    // SAFETY: the loader's arguments go to the thunk of the function that it looked up.
    unsafe { std::mem::transmute::<usize, List>(thunk(clIcdGetPlatformIDsKHR, SLOT))(room, handles, count) }
}
