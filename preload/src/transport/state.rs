//! The state that the features and each back end keep for one process. It is stored with its type erased, so that the
//! transport need not know them, and is found with one load. It is never freed.

use std::ptr::{from_ref, null};

/// # Safety
/// The type is [added](States::add) in every process before it is asked for.
pub unsafe trait ProcessState: Sync + 'static {
    /// Zero for the features, and one more than its API's number for a back end.
    const INDEX: usize;
}

pub struct States([*const (); 1 + xpuprof_api::APIS]);

// SAFETY: the pointers stand for references to values that are `Sync`.
unsafe impl Sync for States {}

impl States {
    pub const NONE: Self = Self([null(); 1 + xpuprof_api::APIS]);

    pub fn add<T: ProcessState>(&mut self, state: T) {
        assert!(self.0[T::INDEX].is_null(), "two states have one index");
        self.0[T::INDEX] = from_ref(Box::leak(Box::new(state))).cast();
    }

    #[inline(always)]
    pub fn get<T: ProcessState>(&self) -> &'static T {
        // SAFETY: the trait promises that a `T` was added, and `add` lets no other type have its index.
        unsafe { &*self.0[T::INDEX].cast() }
    }
}
