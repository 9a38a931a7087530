//! What `xpuprof record` and `xpuprof replay` do in the program. Each is a call layer, and nothing is profiled
//! meanwhile.
//!
//! Both describe each call as an [`invocation`], and send it on a [`channel`] to the CLI. Under [`record`] the driver
//! then answers, and its answer follows. Under replay the [`fake_driver`] is the only driver: the CLI finds the answer,
//! and the [`client`] hands it to the program.

mod channel;
pub mod client;
pub mod fake_driver;
pub mod identity;
pub mod image;
pub mod invocation;
pub mod record;

use std::sync::Mutex;

use xpuprof_replay_wire::entry::Invocation;
use xpuprof_wire::{Role, Settings};

use self::fake_driver::FakeDriver;
use self::record::semantics::Semantics;
use super::backend;
use crate::intercept::arguments::Arguments;
use crate::intercept::layer::{Call, CallLayer};
use crate::sys::errno::SavedErrno;
use crate::transport::process::Process;

/// What recording and replaying need to know of an API.
pub trait Replayable: Semantics + FakeDriver {
    /// Adds the memory that the call reads or fills, and that its plan cannot measure. This asks no driver.
    ///
    /// # Safety
    /// The arguments are as valid as their API requires.
    unsafe fn measure(
        &self,
        process: &Process,
        arguments: Arguments,
        invocation: &mut Invocation,
    ) -> Option<()>;

    /// Takes note of what `measure` will need to know of a new object.
    ///
    /// # Safety
    /// The call has succeeded with `output`.
    unsafe fn learn(&self, process: &Process, arguments: Arguments, output: u64) -> Option<()>;
}

#[derive(Default)]
pub struct State {
    images: image::Formats,
    recorder: Mutex<record::Recorder>,
    /// A replayed call holds one until it returns.
    idle_channels: Mutex<Vec<channel::Channel>>,
}

/// # Safety
/// As for [`Replayable::learn`].
unsafe fn learn(api: &dyn Replayable, process: &Process, arguments: Arguments, output: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        api.learn(process, arguments, output);
        backend::of(arguments.function).inline_arguments().map(|inline| inline.learn(process, arguments));
    }
}

pub fn role() -> Role {
    crate::transport::settings().map_or(Role::Profile, |settings| settings.role)
}

/// The layer of both commands.
pub struct RecordOrReplay;

impl CallLayer for RecordOrReplay {
    fn is_on(&self, settings: &Settings) -> bool {
        settings.role != Role::Profile
    }

    unsafe fn around(&self, call: &mut Call) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            let (arguments, mut forward) = (call.arguments, || call.skip_layers());
            match backend::of(arguments.function).replayable() {
                Some(api) if role() == Role::Replay => client::call(api, arguments),
                Some(api) => {
                    record::call(api, arguments, call.driver, false, &mut forward).unwrap_or_else(forward)
                }
                None => forward(),
            }
        }
    }
}

pub fn at_exit() {
    let _errno = SavedErrno::new();
    match role() {
        Role::Profile => {}
        Role::Record => record::report_if_out_of_memory(),
        Role::Replay => client::announce_exit(),
    }
}
