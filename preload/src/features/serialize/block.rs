//! `--serialize block`: waits for each command after it is submitted, always with a timeout.
//!
//! Every earlier command has been waited for. So an event in the wait list that is not complete is one that the
//! host has yet to signal, perhaps on this very thread, and the command gets only 10 ms. Its queue is then *held*:
//! later commands there are not waited for, until the queue has caught up.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use xpuprof_api::Handle;
use xpuprof_wire::Settings;
use xpuprof_wire::record::{Record, Waited};

use crate::features::backend;
use crate::intercept::arguments::Arguments;
use crate::intercept::layer::{Call, CallLayer};
use crate::intercept::scope::CallScope;
use crate::sys::syscall::uncancelled;

/// The queues that are held, each with the event of its last command if its API has one.
pub type Held = Mutex<BTreeMap<Handle, Handle>>;

/// How long to wait for a command, and what to say if that is not enough.
pub fn wait_limit(queue_is_held: bool, awaits_the_host: impl FnOnce() -> bool) -> (Duration, Waited) {
    if queue_is_held {
        (Duration::ZERO, Waited::Held)
    } else if awaits_the_host() {
        (Duration::from_millis(10), Waited::Held)
    } else {
        (Duration::from_secs(10), Waited::TooLong)
    }
}

pub fn held(scope: &CallScope) -> &'static Held {
    &scope.process().features().held
}

/// How an API waits for one command.
pub trait CommandWaits {
    /// Comes before each call. Returns whether it has put `event` among the arguments, as the place for an event of
    /// ours.
    fn prepare(&self, scope: &CallScope, arguments: Arguments, event: *mut usize) -> bool;

    /// Waits for the call's command, if it submitted one, for as long as [`wait_limit`] allows. `announce` comes first.
    ///
    /// # Safety
    /// The driver has accepted the call.
    unsafe fn wait(
        &self,
        scope: &CallScope,
        arguments: Arguments,
        own_event: bool,
        announce: &dyn Fn(),
    ) -> Waited;
}

pub struct Block;

impl CallLayer for Block {
    fn is_on(&self, settings: &Settings) -> bool {
        settings.layers.block
    }

    unsafe fn around(&self, call: &mut Call) -> u64 {
        let (arguments, mut event) = (call.arguments, 0);
        let prepared = call.before(|scope, _| {
            let waits = backend::of(arguments.function).command_waits()?;
            Some((waits, waits.prepare(scope, arguments, &raw mut event)))
        });
        // SAFETY: the caller's promise, and `event` outlives the call.
        let output = unsafe { call.proceed() };
        let Some((waits, own_event)) = prepared.filter(|_| call.facts.result == 0) else { return output };
        call.after(|scope, facts| {
            // If the device brings the process down, this is the call that it was in.
            let announce = || {
                scope.writer.define(Record::Waiting { entered: facts.entered }, &[]);
                scope.writer.slot.set_open_call(arguments.function, scope.writer.clock.now());
            };
            // SAFETY: the driver has accepted the call.
            facts.waited = uncancelled(|| unsafe { waits.wait(scope, arguments, own_event, &announce) });
            scope.writer.slot.clear_open_call();
        });
        output
    }
}
