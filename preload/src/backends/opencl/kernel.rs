//! Tells the CLI a kernel's name at its first launch, and again once its handle has been reused.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use xpuprof_wire::record::Record;

use super::constants::CL_KERNEL_FUNCTION_NAME;
use super::entry_points::*;
use super::objects::retains;
use super::query::Object;
use super::{Handle, array};
use crate::features::sampling::Sampler;
use crate::features::sampling::{Choice, name_key};
use crate::intercept::scope::CallScope;

/// Whether the CLI has a handle's name. It is looked up before the launch, so that the launch's stamp is
/// later than that of another thread's definition.
#[derive(Clone, Copy)]
pub struct Name {
    handle: Handle,
    /// Zero if it has not.
    key: u64,
}

impl Name {
    #[inline]
    pub fn of(scope: &CallScope, handle: Handle) -> Self {
        // Acquire: pairs with the store in `announce`.
        Self { handle, key: scope.process().opencl().named.get(handle).map_or(0, |key| key.load(Acquire)) }
    }

    /// Whether to time a launch. `shape` is asked for only when sampling.
    #[inline]
    pub fn choose(self, scope: &CallScope, shape: impl FnOnce() -> ([u64; 3], [u32; 3])) -> Choice {
        let Some(sampler) = Sampler::of(scope).filter(|_| scope.capturing()) else {
            return Choice::ALWAYS;
        };
        let choose = || {
            let key = if self.key == 0 { name_key(&name_of(scope, self.handle)) } else { self.key };
            let (global, local) = shape();
            sampler.choose(key, global, local)
        };
        scope.guarded(choose).unwrap_or(Choice::ALWAYS)
    }

    /// The key under which the CLI has the name, which `text` gives if need be.
    #[inline]
    pub fn announce(self, scope: &CallScope, text: impl FnOnce() -> Vec<u8>) -> u64 {
        if self.key == 0 {
            let text = text();
            let told =
                scope.writer.define(Record::Kernel { handle: self.handle.key(), resources: None }, &text);
            scope
                .process()
                .opencl()
                .named
                .entry(self.handle)
                .store(if told { name_key(&text) } else { 0 }, Release);
        }
        self.handle.key()
    }

    #[inline]
    pub fn announce_kernel(self, scope: &CallScope) -> u64 {
        self.announce(scope, || name_of(scope, self.handle))
    }
}

pub fn name_of(scope: &CallScope, kernel: Handle) -> Vec<u8> {
    Object::kernel(scope, kernel).text(CL_KERNEL_FUNCTION_NAME)
}

/// Notes that `handle` is now a new object's.
pub fn forget(scope: &CallScope, handle: Handle) {
    if let Some(named) = scope.process().opencl().named.get(handle) {
        // Relaxed: the program hands the new object to other threads with a synchronisation of its own.
        named.store(0, Relaxed);
    }
}

/// Comes before the release of a kernel or a command buffer. Returns whether it is the last.
pub fn release(scope: &CallScope, handle: Handle) -> bool {
    let forget = |key: &AtomicU64| {
        // Relaxed: the map orders this before the entry's next use.
        if key.swap(0, Relaxed) != 0 {
            scope.writer.define(Record::Released { handle: handle.key() }, &[]);
        }
    };
    scope.process().opencl().named.release(scope, handle, forget).is_some()
}

retains!(clRetainKernel.kernel in named);

impl clReleaseKernel {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        release(scope, self.kernel);
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}

impl clCreateKernel {
    pub unsafe fn intercept(self, scope: &CallScope) -> Handle {
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, |kernel, _| forget(scope, kernel)) }
    }
}

impl clCloneKernel {
    pub unsafe fn intercept(self, scope: &CallScope) -> Handle {
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, |kernel, _| forget(scope, kernel)) }
    }
}

impl clCreateKernelsInProgram {
    pub unsafe fn intercept(mut self, scope: &CallScope) -> i32 {
        let mut count = 0;
        if self.num_kernels_ret.is_null() {
            self.num_kernels_ret = &mut count;
        }
        // SAFETY: the program's arguments; on success the driver has written the count, and the kernels.
        unsafe {
            scope.call_then(self, |_, _| {
                for &kernel in array(self.kernels, self.num_kernels.min(*self.num_kernels_ret)) {
                    forget(scope, kernel);
                }
            })
        }
    }
}
