//! Level Zero, hooked between the loader and each driver, below every layer.
//!
//! [`hook`] puts the wrappers in place. Most only count and time their call; the other modules hold the
//! `intercept`s of those that do more.
//!
//! A command's timestamps land in an event. The [`plan`] of an [`append`] says which: the program's [`event`] or
//! its [`proxy`], or one from our [`event_pool`], perhaps as a [`substitute`]. The [`recording`] of a regular list or
//! a [`graph`] keeps the choice for each time that we [`execute`] it. A command then waits in its [`queue`] until a
//! [`sync`] leads to its [`completion`]. If a device would wipe the event before that, it first takes a [`snapshot`].
#![allow(non_snake_case, reason = "parameters have the names that the API gives them")]

mod abi;
mod append;
mod build_log;
mod candidacy;
mod clock;
mod commands;
mod completion;
mod device;
mod event;
mod event_kind;
mod event_pool;
mod execute;
mod graph;
mod hook;
mod kernel;
mod list;
mod lookup;
mod memory;
mod module;
mod mutable;
mod overlap;
mod plan;
mod proxy;
mod queue;
mod recording;
mod redirect;
mod replay;
mod serialize;
mod signature;
mod snapshot;
mod spare;
mod stacks;
mod substitute;
mod sync;
mod tools;
mod transfers;

use std::ffi::CStr;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use xpuprof_api::Handle;
use xpuprof_api::level_zero::{FIRST, FUNCTIONS, NUMBER, id};

use crate::features::backend::Backend;
use crate::features::call_log::BuildLogs;
use crate::features::capture::InlineArguments;
use crate::features::replay::Replayable;
use crate::features::serialize::block::CommandWaits;
use crate::features::stacks::RecordedLists;
use crate::features::transfers::MemoryEffects;
use crate::sys::handle_map::HandleMap;
use crate::transport::process::Process;
use crate::transport::state::{ProcessState, States};

/// The loader knows of four drivers. Each slot costs a thunk for every entry point, so there are fewer than OpenCL's.
const DRIVER_SLOTS: usize = 6;

/// As [`crate::intercept::driver::for_slot`], for these slots.
macro_rules! for_slot {
    ($slot:expr, $($function:ident)::+) => {
        $crate::intercept::driver::for_slot!(@ $slot, ($($function)::+), 0 1 2 3 4 5)
    };
}
use for_slot;

mod entry_points {
    use std::ffi::c_void;

    use xpuprof_api::level_zero::{IpcHandle, Triple, error_in_answer};

    use super::proxy::untraced;
    use super::redirect::divert;
    use super::stacks::{effect, pick};
    use super::{Handle, id, proxy, redirect};
    use crate::backends::wrappers::wrappers;

    xpuprof_api::level_zero_entry_points!(wrappers);
}

/// What a process knows of its Level Zero objects.
#[derive(Default)]
struct State {
    devices: HandleMap<device::Entry, 16>,
    /// By context, and then by device.
    event_pools: HandleMap<HandleMap<event_pool::EventPool, 2>, 8>,
    queues: HandleMap<queue::Queue, 16>,
    /// Those that may have pending commands.
    busy: Mutex<Vec<&'static queue::Queue>>,
    lists: HandleMap<list::Entry, 256>,
    /// What has ended once each is signalled.
    fences: HandleMap<Mutex<Option<queue::Mark>>, 256>,
    pools: HandleMap<Mutex<event_kind::Pool>, 256>,
    events: HandleMap<event::Event, 4096>,
    /// How many of those may each hold a substitute.
    borrowers: AtomicUsize,
    images: HandleMap<memory::Image, 64>,
    mappings: memory::Mappings,
    globals: memory::Globals,
    named: HandleMap<kernel::Named, 1024>,
    keys: kernel::Keys,
    graphs: graph::Graphs,
    dependencies: serialize::Dependencies,
    sizes: signature::Sizes,
    transfers: Mutex<transfers::Lists>,
    met_unknown_list: AtomicBool,
    spared_overlap: AtomicBool,
    prevented_overlap: AtomicBool,
    /// Our exit handler has run.
    exiting: AtomicBool,
}

// SAFETY: `add_state` adds it to every process.
unsafe impl ProcessState for State {
    const INDEX: usize = 1 + NUMBER;
}

impl Process {
    #[inline(always)]
    fn level_zero(&self) -> &'static State {
        self.states.get()
    }
}

pub struct LevelZero;

impl Backend for LevelZero {
    fn entry_points(&self) -> Range<u16> {
        FIRST..FIRST + FUNCTIONS.len() as u16
    }

    fn add_state(&self, states: &mut States) {
        states.add(State::default());
    }

    fn is_driver_entry(&self, name: &CStr) -> bool {
        hook::is_table_getter(name)
    }

    fn wrap_driver_entry(&self, name: &CStr, found: usize, library: usize) -> usize {
        hook::wrap_table_getter(name, found, library)
    }

    fn is_driver(&self, defines: &dyn Fn(&CStr) -> bool) -> bool {
        defines(c"zeGetGlobalProcAddrTable")
            && !defines(c"zelLoaderGetVersion")
            && !defines(c"zelLoaderGetVersions")
    }

    fn loader_symbol(&self) -> &'static CStr {
        c"zeInit"
    }

    fn inline_arguments(&self) -> Option<&dyn InlineArguments> {
        Some(self)
    }

    fn build_logs(&self) -> Option<&dyn BuildLogs> {
        Some(self)
    }

    fn command_waits(&self) -> Option<&dyn CommandWaits> {
        Some(self)
    }

    fn recorded_lists(&self) -> Option<&dyn RecordedLists> {
        Some(self)
    }

    fn memory_effects(&self) -> Option<&dyn MemoryEffects> {
        Some(self)
    }

    fn replayable(&self) -> Option<&dyn Replayable> {
        Some(self)
    }
}
