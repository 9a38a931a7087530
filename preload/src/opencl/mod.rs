//! OpenCL, hooked between the ICD loader and each vendor's driver.
//!
//! [`icd`] puts the wrappers in place. Most only count and time their call; the other modules hold the
//! `intercept`s of those that do more.

mod callback;
mod command_buffer;
mod commands;
mod completion;
pub mod constants;
pub mod debug;
mod device;
mod dispatch_table;
mod extensions;
mod host_stamped;
mod icd;
mod kernel;
mod loader;
mod memory;
mod objects;
mod poll;
mod profiling;
mod program;
pub mod query;
mod queue;
mod quirks;
mod submit;
mod sync;
mod timing_cost;
pub mod transfers;

use std::sync::atomic::AtomicU64;

pub use icd::{is_driver_entry, is_for_loaders, wrap_driver_entry};
pub use loader::{is_the_loaders, note_start};
use xpuprof_api::Handle;
use xpuprof_api::opencl::id;

use self::objects::Objects;
use crate::handle_map::HandleMap;
use crate::row::array;

pub mod rows {
    use std::ffi::c_void;

    use super::{Handle, id};
    use crate::driver::for_seat;
    use crate::row::wrappers;

    xpuprof_api::opencl_entry_points!(wrappers);
}

/// What a process knows of its OpenCL objects.
#[derive(Default)]
pub struct State {
    /// Root devices, which last as long as the process.
    devices: HandleMap<device::Device, 8>,
    queues: queue::Queues,
    /// Kernels and command buffers, and the keys of their names; zero until the CLI has those.
    named: Objects<AtomicU64, 2048>,
    buffers: Objects<memory::Buffer, 1024>,
    command_buffers: HandleMap<command_buffer::CommandBuffer, 64>,
    programs: Objects<program::Program, 256>,
    copied_maps: host_stamped::CopiedMaps,
    occasions: timing_cost::Occasions,
}
