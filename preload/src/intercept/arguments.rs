//! The struct of a call's arguments, for code that knows the entry point only by its number.

use xpuprof_api::Handle;
use xpuprof_api::plan::{Plan, ROLES, Roles};

use super::entry_point::EntryPoint;
use crate::sys::probe::Probe;
use crate::sys::raw::array;

/// A `match` on the entry point of some [`Arguments`], with the entry point's struct in each arm. What follows the
/// `;` is for the rest.
macro_rules! match_call {
    ($arguments:ident, |$args:ident| $($($call:ident)|+ => $then:expr,)* ; $otherwise:expr) => {
        match $arguments.function {
            $($(<$call as $crate::intercept::entry_point::EntryPoint>::ID => {
                #[allow(unused_variables)]
                let $args = $arguments.of::<$call>().expect("it is this function's");
                $then
            })+)*
            _ => $otherwise,
        }
    };
}
pub(crate) use match_call;

/// Every offset given to it is that of a field of the type in question, as the entry point's [`Roles`] are.
#[derive(Clone, Copy)]
pub struct Arguments {
    pub function: u16,
    start: *mut u8,
}

impl Arguments {
    /// # Safety
    /// `start` is the entry point's struct, which is writable and outlives the result.
    pub unsafe fn new(function: u16, start: *mut u8) -> Self {
        Self { function, start }
    }

    pub fn roles(self) -> &'static Roles {
        &ROLES[usize::from(self.function)]
    }

    pub fn address(self) -> *const u8 {
        self.start
    }

    /// The arguments with their types, if they are `R`'s.
    pub fn of<R: EntryPoint>(self) -> Option<R> {
        // SAFETY: the struct is the entry point's.
        (self.function == R::ID).then(|| unsafe { *self.start.cast() })
    }

    fn field<T>(self, offset: u8) -> *mut T {
        let (plan, layout) = Plan::of(self.function);
        assert!(usize::from(offset) + size_of::<T>() <= plan.layout(layout).0);
        self.start.wrapping_add(offset.into()).cast()
    }

    pub fn count(self, offset: u8) -> u32 {
        // SAFETY: it is a field of the struct.
        unsafe { *self.field(offset) }
    }

    /// A handle or a pointer.
    pub fn word(self, offset: u8) -> usize {
        // SAFETY: it is a field of the struct.
        unsafe { *self.field(offset) }
    }

    /// The handles that a count and a pointer stand for.
    ///
    /// # Safety
    /// The driver has accepted the call.
    pub unsafe fn handles<'a>(self, role: Option<(u8, u8)>) -> &'a [Handle] {
        // SAFETY: the caller's promise.
        role.map_or(&[], |(count, first)| unsafe {
            array(self.word(first) as *const Handle, self.count(count))
        })
    }

    /// As [`Self::handles`], before the driver has seen them: as many as can be read.
    pub fn unchecked_handles(self, role: Option<(u8, u8)>) -> Vec<Handle> {
        role.map_or(Vec::new(), |(count, first)| Self::probe_words(self.word(first) as _, self.count(count)))
    }

    pub fn probe_words(first: *const Handle, count: u32) -> Vec<Handle> {
        let bytes = Probe::new().copy(first as usize, count as usize * size_of::<Handle>());
        bytes.as_chunks().0.iter().map(|&word| Handle(usize::from_ne_bytes(word))).collect()
    }

    /// Returns the pointer that was there.
    pub fn replace(self, offset: u8, pointer: usize) -> usize {
        // SAFETY: it is a field of the struct.
        unsafe { self.field::<usize>(offset).replace(pointer) }
    }

    /// Puts `place` for a null pointer. Returns whether it did.
    pub fn offer(self, offset: u8, place: *mut usize) -> bool {
        self.word(offset) == 0 && self.replace(offset, place as usize) == 0
    }
}
