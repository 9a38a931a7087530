//! A vendor's dispatch table, to which each of its objects points, and through which loaders call it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, Release};

use xpuprof_api::Binding;
use xpuprof_api::opencl::{FIRST, FUNCTIONS};

use super::Handle;
use super::constants::{CL_ICD2_TAG_KHR, CL_PLATFORM_VERSION};
use super::entry_points::{clGetExtensionFunctionAddressForPlatform, thunk};
use super::query::Object;
use crate::intercept::driver;
use crate::intercept::driver::DRIVERS;
use crate::intercept::entry_point::EntryPoint;
use crate::sys::mappings::while_writable;

/// A table has no length of its own. From each version of the platform, it has at least this many entries.
const LENGTHS: [(&str, usize); 8] = [
    ("1.0", 75),
    ("1.1", 89),
    ("1.2", 109),
    ("2.0", 136),
    ("2.1", 144),
    ("2.2", 146),
    ("3.0", 149),
    ("3.1", 150),
];

const GET_PLATFORM_INFO: usize = 1;
const GET_EXTENSION_FUNCTION_ADDRESS_FOR_PLATFORM: usize = 107;

/// Whether a 3.0 platform's table has 3.1's entry, as that of Intel's GPU driver does. A driver that knows the
/// function by its core name was built with the longer table.
///
/// # Safety
/// `table` is the platform's, and has 3.0's entries.
unsafe fn has_entry_of_3_1(table: *const usize, platform: Handle) -> bool {
    let func_name = c"clGetKernelSuggestedLocalWorkSize".as_ptr().cast();
    // SAFETY: the caller's promise.
    unsafe {
        let look_up = *table.add(GET_EXTENSION_FUNCTION_ADDRESS_FOR_PLATFORM);
        look_up != 0 && {
            let found = clGetExtensionFunctionAddressForPlatform { platform, func_name }.call(look_up).0;
            !found.is_null() && *table.add(149) == found as usize
        }
    }
}

/// The slot of the platform's driver. Platforms that share a table share a slot.
///
/// # Safety
/// `platform` is an ICD's, and so starts with the address of its table.
pub unsafe fn slot_of(platform: Handle) -> Option<usize> {
    // SAFETY: the caller's promise.
    driver::slot(unsafe { *(platform.0 as *const usize) })
}

/// Puts our thunks in the platform's table, if they are not there yet.
///
/// # Safety
/// As for [`slot_of`], and `slot` is what that returned.
pub unsafe fn patch(platform: Handle, slot: usize) -> std::io::Result<()> {
    // SAFETY: every table has its first entries. ICD 2.0 lets all but the tags be null.
    let (table, version) = unsafe {
        let table = *(platform.0 as *const *const usize);
        (table, Object::new_platform(*table.add(GET_PLATFORM_INFO), platform).text(CL_PLATFORM_VERSION))
    };
    let version = version.strip_prefix(b"OpenCL ").unwrap_or_default();
    let Some(&(_, length)) = LENGTHS.iter().rfind(|(since, _)| version >= since.as_bytes()) else {
        return Ok(());
    };
    // SAFETY: the table is as long as its version says.
    let length = length + usize::from(length == 149 && unsafe { has_entry_of_3_1(table, platform) });
    // Some tables are constants.
    while_writable(table as usize, length * size_of::<usize>(), || {
        // SAFETY: the table has this many entries. Other threads may be calling through it.
        let entries = unsafe { std::slice::from_raw_parts(table.cast::<AtomicUsize>(), length) };
        for (id, function) in (FIRST..).zip(FUNCTIONS) {
            let Binding::Table(index) = function.binding else { continue };
            let Some(entry) = entries.get(index) else { continue };
            let (address, ours) = (entry.load(Relaxed), thunk(id, slot));
            if ![0, CL_ICD2_TAG_KHR, ours].contains(&address) && DRIVERS[slot].learn(id, address) {
                // Release: a caller that finds the thunk finds the function behind it.
                entry.store(ours, Release);
            }
        }
    })
}
