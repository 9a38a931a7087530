//! Level Zero, hooked between the loader and each driver, below every layer.
//!
//! [`hook`] puts the wrappers in place. Most only count and time their call; the other modules hold the
//! `intercept`s of those that do more.
//!
//! A command's timestamps land in an event. The [`plan`] of an [`append`] says which: the program's [`event`], or one from
//! our [`stock`], perhaps as a [`stand_in`]. The [`recording`] of a regular list or a [`graph`] keeps the choice
//! for each time that we [`execute`] it. A command then waits in its [`queue`] until a [`sync`] leads to its
//! [`completion`]. If a device would wipe the event before that, it first takes a [`snapshot`].
#![allow(non_snake_case, reason = "parameters have the names that the API gives them")]

pub mod abi;
mod append;
mod clock;
mod commands;
mod completion;
pub mod debug;
mod device;
mod event;
mod event_kind;
mod execute;
mod graph;
pub mod hook;
mod kernel;
mod list;
mod lookup;
mod memory;
mod module;
mod mutable;
mod plan;
mod queue;
mod recording;
mod snapshot;
mod stand_in;
mod stock;
mod sync;
pub mod transfers;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize};

pub use hook::{is_table_getter, wrap_table_getter};
pub use list::with_steps;
pub use memory::image_format;
use xpuprof_api::Handle;
use xpuprof_api::level_zero::id;

use crate::handle_map::HandleMap;

/// The loader knows of four drivers. Each seat costs a thunk for every row, so there are fewer than OpenCL's.
const SEATS: usize = 6;

/// As [`crate::driver::for_seat`], for these seats.
macro_rules! for_seat {
    ($seat:expr, $($function:ident)::+) => {
        $crate::driver::for_seat!(@ $seat, ($($function)::+), 0 1 2 3 4 5)
    };
}
use for_seat;

pub mod rows {
    use std::ffi::c_void;

    use xpuprof_api::level_zero::{IpcHandle, Triple};

    use super::{Handle, id};
    use crate::row::wrappers;

    xpuprof_api::level_zero_entry_points!(wrappers);
}

/// What a process knows of its Level Zero objects.
#[derive(Default)]
pub struct State {
    devices: HandleMap<device::Entry, 16>,
    /// By context, and then by device.
    stocks: HandleMap<HandleMap<stock::Stock, 2>, 8>,
    queues: HandleMap<queue::Queue, 16>,
    /// Those that may have pending commands.
    busy: Mutex<Vec<&'static queue::Queue>>,
    lists: HandleMap<list::Entry, 256>,
    /// What has ended once each is signalled.
    fences: HandleMap<Mutex<Option<queue::Mark>>, 256>,
    pools: HandleMap<Mutex<event_kind::Kind>, 256>,
    events: HandleMap<event::Event, 4096>,
    /// How many of those may each hold a stand-in.
    borrowers: AtomicUsize,
    images: HandleMap<memory::Image, 64>,
    mappings: memory::Mappings,
    globals: memory::Globals,
    named: HandleMap<kernel::Named, 1024>,
    keys: kernel::Keys,
    graphs: graph::Graphs,
    dependencies: debug::Dependencies,
    met_unknown_list: AtomicBool,
    /// Our exit handler has run.
    exiting: AtomicBool,
}
