//! What we know of one kind of OpenCL object, for as long as the program holds a reference to it.
//!
//! We count those references ourselves. A driver's count may take in commands that use the object, and a destructor
//! callback makes Intel's GPU driver wait for the device in the release.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::Handle;
use crate::intercept::scope::CallScope;
use crate::sys::handle_map::HandleMap;

#[derive(Default)]
struct Counted<T> {
    /// The references beyond the first, so that an object with no entry has one.
    retains: AtomicU64,
    value: T,
}

#[derive(Default)]
pub struct Objects<T: 'static, const BUCKETS: usize>(HandleMap<Counted<T>, BUCKETS>);

impl<T: Default, const BUCKETS: usize> Objects<T, BUCKETS> {
    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.0.get(handle).map(|counted| &counted.value)
    }

    pub fn entry(&self, handle: Handle) -> &T {
        &self.0.entry(handle).value
    }

    /// Comes after the driver has taken the reference.
    pub fn retain(&self, scope: &CallScope, handle: Handle) {
        if let Some(counted) = self.0.get(handle).or_else(|| scope.guarded(|| self.0.entry(handle))) {
            // Relaxed: the thread has the object by another reference, which cannot be the last to go before this.
            counted.retains.fetch_add(1, Relaxed);
        }
    }

    /// Whether the next release is the last.
    pub fn has_one_reference(&self, handle: Handle) -> bool {
        self.0.get(handle).is_none_or(|counted| counted.retains.load(Acquire) == 0)
    }

    /// Comes before the driver's release, after which another thread may be given the same handle. If it is the last
    /// of an object that has an entry, `take` is called, and must leave the default value.
    pub fn release<R>(&self, scope: &CallScope, handle: Handle, take: impl FnOnce(&T) -> R) -> Option<R> {
        let counted = self.0.get(handle)?;
        // Acquire and release: the last thread to let go sees what the others did to the value.
        counted.retains.fetch_update(AcqRel, Acquire, |count| count.checked_sub(1)).err()?;
        scope.guarded(|| {
            let taken = take(&counted.value);
            self.0.remove(handle);
            taken
        })
    }
}

/// Intercepts the retain of objects that are in this field of the process's state.
macro_rules! retains {
    ($call:ident.$handle:ident in $objects:ident) => {
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                // SAFETY: the program's arguments.
                let code = unsafe { scope.call(self) };
                if code == 0 {
                    scope.process().opencl().$objects.retain(scope, self.$handle);
                }
                code
            }
        }
    };
}
pub(super) use retains;
