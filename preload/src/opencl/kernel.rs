//! Tells the CLI a kernel's name at its first launch, and again once its handle has been reused.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use xpuprof_wire::record::Record;

use super::constants::CL_KERNEL_FUNCTION_NAME;
use super::query::Object;
use super::rows::{clCloneKernel, clCreateKernel, clCreateKernelsInProgram};
use super::{Handle, array};
use crate::scope::Scope;

/// Whether the CLI has a handle's name. It is looked up before the launch, so that the launch's stamp is
/// later than that of another thread's definition.
#[derive(Clone, Copy)]
pub struct Name {
    handle: Handle,
    known: bool,
}

impl Name {
    #[inline]
    pub fn of(scope: &Scope, handle: Handle) -> Self {
        // Acquire: pairs with the store in `announce`.
        Self {
            handle,
            known: scope.process().opencl.named.get(handle).is_some_and(|named| named.load(Acquire)),
        }
    }

    /// The key under which the CLI has the name, which `text` gives if need be.
    #[inline]
    pub fn announce(self, scope: &Scope, text: impl FnOnce() -> Vec<u8>) -> u64 {
        if !self.known {
            let told =
                scope.outlet.define(Record::Kernel { handle: self.handle.key(), resources: None }, &text());
            scope.process().opencl.named.entry(self.handle).store(told, Release);
        }
        self.handle.key()
    }

    #[inline]
    pub fn announce_kernel(self, scope: &Scope) -> u64 {
        self.announce(scope, || name_of(scope, self.handle))
    }
}

pub fn name_of(scope: &Scope, kernel: Handle) -> Vec<u8> {
    Object::kernel(scope, kernel).text(CL_KERNEL_FUNCTION_NAME)
}

/// Notes that `handle` is now a new object's.
pub fn forget(scope: &Scope, handle: Handle) {
    if let Some(named) = scope.process().opencl.named.get(handle) {
        // Relaxed: the program hands the new object to other threads with a synchronisation of its own.
        named.store(false, Relaxed);
    }
}

impl clCreateKernel {
    pub unsafe fn intercept(self, scope: &Scope) -> Handle {
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, |kernel, _| forget(scope, kernel)) }
    }
}

impl clCloneKernel {
    pub unsafe fn intercept(self, scope: &Scope) -> Handle {
        // SAFETY: the program's arguments.
        unsafe { scope.call_then(self, |kernel, _| forget(scope, kernel)) }
    }
}

impl clCreateKernelsInProgram {
    pub unsafe fn intercept(mut self, scope: &Scope) -> i32 {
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
