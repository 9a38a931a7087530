//! What `xpuprof record` and `xpuprof replay` do in the program. Nothing is profiled meanwhile.
//!
//! Both put each call as a [`invocation`] on a [`channel`] to the CLI. Under [`record`] the driver then answers,
//! and the answer follows. Under replay the [`stand_in`] is the only driver: the CLI finds the answer, and
//! [`obey`] hands it over.

mod channel;
mod identity;
mod image;
mod invocation;
mod obey;
mod record;
pub mod stand_in;
mod tenancy;

use std::sync::Mutex;

pub use record::{note_platform, note_table_version};
use xpuprof_wire::{Role, Settings};

use crate::driver::Driver;
use crate::outlet::SavedErrno;
use crate::process::Process;
use crate::watch::Arguments;

#[derive(Default)]
pub struct State {
    images: image::Formats,
    recorder: Mutex<record::Recorder>,
    /// A replayed call holds one until it returns.
    idle_channels: Mutex<Vec<channel::Channel>>,
}

/// Takes note of what later invocations need to know of a new object.
///
/// # Safety
/// The call has succeeded with `output`.
unsafe fn learn(process: &Process, arguments: Arguments, output: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        process.replay.images.learn(arguments, output);
        process.watch.sizes.learn(arguments);
    }
}

pub fn role() -> Role {
    crate::entry::settings().map_or(Role::Profile, |settings| settings.role)
}

pub fn prepare(settings: &Settings) {
    if settings.role != Role::Profile {
        identity::start();
    }
}

/// Records or replays a call, and returns its result. `None` if it is not the program's, or neither is wanted.
///
/// # Safety
/// The arguments are the program's, and `forward` passes them, as they are by then, to `driver`.
pub unsafe fn call(
    arguments: Arguments,
    driver: &'static Driver,
    forward: &mut dyn FnMut() -> u64,
) -> Option<u64> {
    // SAFETY: the caller's promise.
    unsafe {
        match role() {
            Role::Profile => None,
            Role::Record => record::call(arguments, driver, false, forward),
            Role::Replay => Some(obey::call(arguments)),
        }
    }
}

pub fn at_exit() {
    let _errno = SavedErrno::new();
    match role() {
        Role::Profile => {}
        Role::Record => record::own_up_if_starved(),
        Role::Replay => obey::announce_exit(),
    }
}
