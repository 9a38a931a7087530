//! What a module is built from: its code, and the size and the [`digest`] of that.

use std::ffi::c_void;

use super::abi::{Link, Linked, ModuleDesc, ModuleProgramDesc};
use super::entry_points::zeModuleCreate;
use crate::features::digest;
use crate::features::digest::Digest;
use crate::intercept::scope::CallScope;
use crate::sys::raw::{array, bytes, text};

/// The last of the API's own formats. Drivers add others, for source code.
const NATIVE: u32 = 1;

/// One piece of a module's code.
#[derive(Hash)]
struct Part<'a> {
    code: &'a [u8],
    options: &'a [u8],
    /// Only the code tells how long their values are, so they cannot be read.
    has_constants: bool,
}

/// # Safety
/// The driver has accepted `desc`, and `several` if that is linked to it.
unsafe fn parts<'a>(desc: ModuleDesc, several: Option<ModuleProgramDesc>) -> Vec<Part<'a>> {
    // SAFETY: the caller's promise. A set of constants starts with their number.
    unsafe {
        let part = |code: usize, length, options: usize, constants: usize| Part {
            code: bytes(code as _, length),
            options: text(options as _),
            has_constants: (constants as *const u32).as_ref().is_some_and(|&count| count != 0),
        };
        let Some(all) = several else {
            return vec![part(desc.input, desc.bytes, desc.options, desc.constants)];
        };
        let one = |index| {
            let at = |list: usize| array(list as *const usize, all.count).get(index).copied().unwrap_or(0);
            part(at(all.inputs), at(all.sizes), at(all.options), at(all.constants))
        };
        (0..all.count as usize).map(one).collect()
    }
}

/// Each piece of code that `desc` gives.
///
/// # Safety
/// The driver has accepted `desc`, which outlives the result.
pub unsafe fn code<'a>(desc: *const c_void) -> Vec<&'a [u8]> {
    // SAFETY: the caller's promise.
    let parts =
        unsafe { ModuleDesc::read(desc).map(|first| parts(first, ModuleProgramDesc::all_in(desc).next())) };
    parts.into_iter().flatten().map(|part| part.code).collect()
}

impl zeModuleCreate {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments, which are read once the driver has accepted them.
        unsafe {
            let (result, mut answer) = scope.forward(self);
            scope.guarded(|| {
                let built = (result == 0 && scope.capturing()).then(|| self.describe()).flatten();
                answer.bytes = built.map(|(bytes, _)| bytes);
                digest::record(scope, answer, built.and_then(|(_, digest)| digest));
            });
            result
        }
    }

    /// # Safety
    /// The driver has accepted the arguments.
    unsafe fn describe(self) -> Option<(u64, Option<Digest>)> {
        // SAFETY: the caller's promise.
        unsafe {
            let (desc, several) = (ModuleDesc::read(self.desc)?, ModuleProgramDesc::all_in(self.desc).next());
            let parts = parts(desc, several);
            // Any other link in the chain is an input that we do not know.
            let is_all = Link::chain(self.desc)
                .skip(1)
                .map(|link| link.kind)
                .eq(several.map(|_| ModuleProgramDesc::KIND));
            let is_known = |part: &Part| {
                !part.has_constants && (desc.format <= NATIVE || !digest::includes_a_file(part.code))
            };
            let digest = (is_all && parts.iter().all(is_known))
                .then(|| digest::of((desc.format, &parts, self.hDevice.key())));
            Some((parts.iter().map(|part| part.code.len() as u64).sum(), digest.flatten()))
        }
    }
}
