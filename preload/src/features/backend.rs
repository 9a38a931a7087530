//! What the rest of the library asks of a GPU API. The wrappers do not come through here, so none of it is on the
//! hot path.

use std::ffi::CStr;
use std::ops::Range;
use std::sync::OnceLock;

use super::call_log::BuildLogs;
use super::capture::InlineArguments;
use super::replay::Replayable;
use super::serialize::block::CommandWaits;
use super::stacks::RecordedLists;
use super::transfers::MemoryEffects;
use crate::transport::state::States;

/// One GPU API. The methods that return an `Option` are its capabilities: without one, that feature passes its
/// calls by.
pub trait Backend: Sync {
    /// The numbers of its entry points.
    fn entry_points(&self) -> Range<u16>;

    /// Adds what it keeps for a process that is attaching.
    fn add_state(&self, states: &mut States);

    /// Whether a loader finds its drivers by looking up `name`. This may run before constructors, and must not
    /// allocate.
    fn is_driver_entry(&self, name: &CStr) -> bool;

    /// What a loader gets in place of the driver entry that `dlsym` has `found` in the `library` with this handle.
    fn wrap_driver_entry(&self, name: &CStr, found: usize, library: usize) -> usize;

    /// Whether a library is one of its drivers, by the symbols that it `defines`.
    fn is_driver(&self, defines: &dyn Fn(&CStr) -> bool) -> bool;

    /// A function that each of its loaders exports.
    fn loader_symbol(&self) -> &'static CStr;

    /// Whether the call that the thread is about to make is a loader's own, and not the program's.
    fn is_loader_call(&self, _function: u16) -> bool {
        false
    }

    fn inline_arguments(&self) -> Option<&dyn InlineArguments> {
        None
    }

    fn build_logs(&self) -> Option<&dyn BuildLogs> {
        None
    }

    fn command_waits(&self) -> Option<&dyn CommandWaits> {
        None
    }

    fn recorded_lists(&self) -> Option<&dyn RecordedLists> {
        None
    }

    fn memory_effects(&self) -> Option<&dyn MemoryEffects> {
        None
    }

    fn replayable(&self) -> Option<&dyn Replayable> {
        None
    }
}

static BACKENDS: OnceLock<&[&dyn Backend]> = OnceLock::new();

/// Comes before any wrapper is handed out.
pub fn install(backends: &'static [&'static dyn Backend]) {
    let _ = BACKENDS.set(backends);
}

/// The back end that has this entry point.
pub fn of(function: u16) -> &'static dyn Backend {
    let mut all = BACKENDS.get().copied().into_iter().flatten();
    *all.find(|backend| backend.entry_points().contains(&function))
        .expect("a back end has wrapped the function")
}
