//! OpenCL, hooked between the ICD loader and each vendor's driver.
//!
//! [`icd`] puts the wrappers in place. Most only count and time their call; the other modules hold the
//! `intercept`s of those that do more.

mod build_log;
mod callback;
mod command_buffer;
mod commands;
mod completion;
mod constants;
mod device;
mod dispatch_table;
mod extensions;
mod host_stamped;
mod icd;
mod kernel;
mod loader;
mod memory;
mod objects;
mod own_callback;
mod poll;
mod profiling;
mod program;
mod query;
mod queue;
mod quirks;
mod replay;
mod serialize;
mod stacks;
mod submit;
mod sync;
mod timing_cost;
mod transfers;
mod unsynced;

use std::ffi::CStr;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

use xpuprof_api::Handle;
use xpuprof_api::opencl::{FIRST, FUNCTIONS, NUMBER, id};

use self::objects::Objects;
use crate::features::backend::Backend;
use crate::features::call_log::BuildLogs;
use crate::features::replay::Replayable;
use crate::features::serialize::block::CommandWaits;
use crate::features::transfers::MemoryEffects;
use crate::sys::handle_map::HandleMap;
use crate::sys::raw::array;
use crate::transport::process::Process;
use crate::transport::state::{ProcessState, States};

mod entry_points {
    use std::ffi::c_void;

    use super::stacks::{effect, pick};
    use super::{Handle, id};
    use crate::backends::wrappers::wrappers;
    use crate::intercept::driver::for_slot;

    /// Every call reaches the driver as it is given.
    macro_rules! divert {
        ($($ignored:tt)*) => {};
    }
    use divert as untraced;

    xpuprof_api::opencl_entry_points!(wrappers);
}

/// What a process knows of its OpenCL objects.
#[derive(Default)]
struct State {
    /// Root devices, which last as long as the process.
    devices: HandleMap<device::Device, 8>,
    queues: queue::Queues,
    callback_thread: own_callback::CallbackThread,
    /// Kernels and command buffers, and the keys of their names; zero until the CLI has those.
    named: Objects<AtomicU64, 2048>,
    buffers: Objects<memory::Buffer, 1024>,
    command_buffers: HandleMap<command_buffer::CommandBuffer, 64>,
    programs: Objects<program::Program, 256>,
    copied_maps: host_stamped::CopiedMaps,
    triggers: timing_cost::Triggers,
}

// SAFETY: `add_state` adds it to every process.
unsafe impl ProcessState for State {
    const INDEX: usize = 1 + NUMBER;
}

impl Process {
    #[inline(always)]
    fn opencl(&self) -> &'static State {
        self.states.get()
    }
}

pub struct OpenCl;

impl Backend for OpenCl {
    fn entry_points(&self) -> Range<u16> {
        FIRST..FIRST + FUNCTIONS.len() as u16
    }

    fn add_state(&self, states: &mut States) {
        states.add(State::default());
    }

    fn is_driver_entry(&self, name: &CStr) -> bool {
        icd::is_driver_entry(name)
    }

    fn wrap_driver_entry(&self, name: &CStr, found: usize, _: usize) -> usize {
        icd::wrap_driver_entry(name, found)
    }

    fn is_driver(&self, defines: &dyn Fn(&CStr) -> bool) -> bool {
        defines(c"clIcdGetPlatformIDsKHR")
            || defines(c"clGetExtensionFunctionAddress") && !defines(c"clGetPlatformIDs")
    }

    fn loader_symbol(&self) -> &'static CStr {
        c"clGetPlatformIDs"
    }

    fn is_loader_call(&self, function: u16) -> bool {
        loader::is_the_loaders(function)
    }

    fn build_logs(&self) -> Option<&dyn BuildLogs> {
        Some(self)
    }

    fn command_waits(&self) -> Option<&dyn CommandWaits> {
        Some(self)
    }

    fn memory_effects(&self) -> Option<&dyn MemoryEffects> {
        Some(self)
    }

    fn replayable(&self) -> Option<&dyn Replayable> {
        Some(self)
    }
}
