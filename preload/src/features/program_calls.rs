//! The outermost layer of a profiled call. It keeps the calls of loaders and drivers from the layers inside it.

use xpuprof_wire::{Role, Settings};

use super::backend;
use crate::intercept::layer::{Call, CallLayer};

pub struct ProgramCalls;

impl CallLayer for ProgramCalls {
    fn is_on(&self, settings: &Settings) -> bool {
        settings.role == Role::Profile && settings.layers.is_on()
    }

    unsafe fn around(&self, call: &mut Call) -> u64 {
        let function = call.arguments.function;
        let is_the_programs = call.before(|scope, facts| {
            facts.entered = scope.writer.clock.now_ordered();
            Some(!backend::of(function).is_loader_call(function))
        });
        // SAFETY: the caller's promise.
        unsafe { if is_the_programs == Some(true) { call.proceed() } else { call.skip_layers() } }
    }
}
