//! One function of a GPU API, as the struct of its arguments.

use xpuprof_api::Class;

use super::scope::CallScope;

pub trait EntryPoint: Copy {
    type Output: Copy;
    const ID: u16;
    const CLASS: Class;

    /// Calls the function at `address`. Returns its result and its error code, which is zero for success.
    ///
    /// # Safety
    /// The function has this entry point's signature, and the arguments are fit for it.
    unsafe fn call(self, address: usize) -> (Self::Output, i32);

    /// Makes the call on the program's behalf, and records it.
    ///
    /// # Safety
    /// Here and in every `intercept`: the arguments are the program's, as valid as its API requires. What
    /// they point to is read only after the driver has accepted them, wherever that is possible.
    #[inline(always)]
    unsafe fn intercept(self, scope: &CallScope) -> Self::Output {
        // SAFETY: the caller's promise.
        unsafe { scope.call(self) }
    }
}
