//! `--serialize block`: waits for each command, but never for ever.
//!
//! Every command before this one has been waited for. So an event in its wait list that has not happened is one
//! that the host has yet to signal, perhaps on this very thread, and the command gets only a moment. Its queue is
//! then held: what follows it there is not waited for, until the queue has caught up.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use xpuprof_api::Handle;
use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Record, Waited};

use super::Arguments;
use crate::link::uncancelled;
use crate::scope::Scope;
use crate::{level_zero, opencl};

/// The queues that are held, each with the event of its last command if its API has one.
pub type Held = Mutex<BTreeMap<Handle, Handle>>;

/// How long to wait for a command, and what to say if that is not enough.
pub fn patience(queue_is_held: bool, awaits_the_host: impl FnOnce() -> bool) -> (Duration, Waited) {
    if queue_is_held {
        (Duration::ZERO, Waited::Held)
    } else if awaits_the_host() {
        (Duration::from_millis(10), Waited::Held)
    } else {
        (Duration::from_secs(10), Waited::TooLong)
    }
}

/// Waits for the command, if the call that the driver has just accepted submitted one.
pub(super) fn wait(scope: &Scope, arguments: Arguments, entered: Ticks, own_event: bool) -> Waited {
    // If the device brings the process down, this is the call that it was in.
    let announce = || {
        scope.outlet.define(Record::Waiting { entered }, &[]);
        scope.outlet.slot.set_open_call(arguments.function, scope.outlet.clock.now());
    };
    // SAFETY: the driver has accepted the call.
    let waited = uncancelled(|| unsafe {
        match arguments.is_level_zero() {
            true => level_zero::debug::wait(scope, arguments, announce),
            false => opencl::debug::wait(scope, arguments, own_event, announce),
        }
    });
    scope.outlet.slot.clear_open_call();
    waited
}
