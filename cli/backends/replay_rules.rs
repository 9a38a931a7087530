//! What replay needs to know of an API's calls, beyond what their schema says.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::call::CapturedCall;

pub trait ReplayRules: Sync {
    /// Makes `library` the only driver that the program's loader finds. A folder must outlive the program.
    fn replace_drivers(&self, program: &mut Command, library: &Path) -> Result<Option<TempDir>>;

    /// `None` leaves it to the call's class: a free is housekeeping, and all else is ordered.
    fn match_policy(&self, call: CapturedCall, races: bool) -> Option<MatchPolicy>;

    fn effect(&self, call: CapturedCall) -> Option<Effect>;

    /// `Some` for a call with which the loader lists platforms or drivers.
    fn driver_listing(&self, call: CapturedCall) -> Option<DriverListing>;

    /// The answer to a poll that the recording lacks. `last` is the status that the object was last told to have.
    fn poll(&self, is_complete: bool, last: Option<i32>) -> PollAnswer;
}

/// How strictly a call must keep its place among its thread's calls.
///
/// The same program does not make the same calls twice: loaders differ, garbage collectors free objects when they
/// please, and a runtime's threads race to reuse events. Such calls are unordered: each may move, be left out or be
/// added. They give the device no work and the program no data that the ordered calls do not account for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchPolicy {
    /// It must be its thread's next ordered call.
    Ordered,
    /// Its answer describes the machine, and holds whenever it is asked for.
    MachineQuery,
    /// It retains, releases or frees an object, or flushes a queue.
    Housekeeping,
    /// It asks whether work is over, and waits for a limited time at most.
    Poll,
    /// Where threads race: it waits for events.
    Wait,
    /// Where threads race: it makes, resets or passes on an event.
    EventReuse,
}

/// What a call does that replay has to follow. An event, a list or an object is the call's first argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Retain,
    Release,
    ResetEvent,
    /// The host signals an event. Racing threads may pick another one from run to run if it `is_pooled`.
    SignalEvent {
        is_pooled: bool,
    },
    /// It frees memory, though its class is not `Free`.
    Free,
    Unmap,
    /// It makes device memory readable on the host, at the same address.
    MapInPlace,
    /// It loads compiled kernels, whose arguments may be structs with padding.
    LoadModule,
    LookUpFunction,
    /// It fills as much room as it is given, or returns `not_found`.
    ListDevices {
        not_found: i32,
    },
    QueryBinarySizes,
    /// Its answer is an array of the program's own pointers, to which the binaries go.
    QueryBinaries,
    /// It adds a command to a command buffer, which may run it many times.
    RecordCommand,
    /// It makes a command list that keeps its commands until it is reset or released.
    CreateList,
    ResetList,
    /// A clone or a graph takes over the list's commands, and outlasts it.
    ShareList,
    EndCapture,
}

/// A call that lists platforms or drivers. At replay, one library lists all that were recorded.
pub struct DriverListing {
    /// The functions whose recorded calls gave the handles.
    pub sources: &'static [&'static str],
    /// The names of the parameters that take the handles and their number.
    pub array: &'static str,
    pub count: &'static str,
    /// The number is that of the handles that fit, and not of all.
    pub counts_written: bool,
    /// The error code if there is none.
    pub not_found: i32,
    /// A recorded success is repeated, since its program may never have listed the drivers.
    pub only_initializes: bool,
    /// Only a driver gets this call, so the recording of a machine that has none lacks it.
    pub needs_driver: bool,
}

pub struct PollAnswer {
    pub code: i32,
    /// What goes to `param_value`, if the call has that.
    pub status: i32,
}
