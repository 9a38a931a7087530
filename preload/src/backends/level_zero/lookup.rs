//! Functions that a program finds by name. One that is among our entry points is wrapped. Any other is named to the
//! user, unless it is known to submit no work. One that could take an event in place of its [`proxy`] is withheld.

use std::ffi::{CStr, c_void};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::abi::{Linked, NpuExtension, UNSUPPORTED_FEATURE};
use super::entry_points::*;
use super::hook::{entry_point_named, slot_of};
use super::{id, proxy, redirect};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::mappings::while_writable;

/// Intel's functions, and its NPU's tables, that have no wrapper and submit no work. Their calls are not counted.
const NO_WORK: &str = "
    zeDeviceGetPriorityLevels zeGraphGetIdExt zeIntelKernelGetBinaryExp zeIntelMemMapDeviceMemToHost
    zeKernelGetModuleHandleExt zeModuleGetDeviceHandleExt zexCommandListSetCleanupCallback
    zexCounterBasedEventCloseIpcHandle zexCounterBasedEventGetIpcHandle zexCounterBasedEventOpenIpcHandle
    zexDeviceGetAggregatedCopyOffloadIncrementValue zexKernelGetArgumentType zexMemFreeRegisterCallbackExt
    zexMemGetIpcHandles zexMemOpenIpcHandles zetDeviceDisableMetricsExp zetDeviceEnableMetricsExp
    ZE_extension_command_queue_npu ZE_extension_context_npu ZE_extension_profiling_data";

/// The entry points in the NPU's table of this name, each with its index there. Early drivers put a version in the
/// name.
fn npu_table(name: &str) -> Option<&'static [(u16, usize)]> {
    match name.trim_end_matches(|last: char| last == '_' || last.is_ascii_digit()) {
        "ZE_extension_graph" => Some(&[(id::zeAppendGraphInitialize, 5), (id::zeAppendGraphExecute, 6)]),
        "ZE_extension_driver_npu" => Some(&[(id::zeDriverGetExtension, 0)]),
        _ => None,
    }
}

/// Puts our thunks into a table of the driver's. Returns whether all of the `entry_points` that it has are wrapped.
///
/// # Safety
/// `table` lasts as long as the driver, and has an entry at each index.
unsafe fn patch(scope: &CallScope, table: *const AtomicUsize, entry_points: &[(u16, usize)]) -> bool {
    entry_points.iter().all(|&(id, index)| {
        // SAFETY: the caller's promise.
        let (entry, thunk) = (unsafe { &*table.add(index) }, thunk(id, slot_of(scope)));
        // Relaxed: it is only compared, or called by the program once this lookup has returned.
        let function = entry.load(Relaxed);
        // Release: a caller that finds the thunk finds the function behind it.
        let write = || entry.store(thunk, Release);
        [0, thunk].contains(&function)
            || scope.driver.learn(id, function)
                && while_writable(entry.as_ptr() as usize, size_of::<usize>(), write).is_ok()
    })
}

/// Returns false if the program must do without the function.
///
/// # Safety
/// The driver has written to `found` the address of what it knows by this name, or null.
unsafe fn wrap(scope: &CallScope, name: &CStr, found: &mut *mut c_void) -> bool {
    if found.is_null() {
        return true;
    }
    if let Some(id) = entry_point_named(name) {
        // A proxy has no address.
        if id == id::zexEventGetDeviceAddress {
            redirect::forbid();
        }
        // If a table has given another address, that is of the same function.
        scope.driver.learn(id, *found as usize);
        *found = thunk(id, slot_of(scope)) as *mut c_void;
        return true;
    }
    let name = name.to_string_lossy();
    let is_followed = match npu_table(&name) {
        // SAFETY: the caller's promise.
        Some(entry_points) => unsafe { patch(scope, found.cast(), entry_points) },
        None => name.starts_with("zetIntelMetric") || NO_WORK.split_whitespace().any(|known| known == name),
    };
    if is_followed {
        return true;
    }
    if ["Append", "Event", "Visit"].iter().any(|word| name.contains(word)) && !redirect::forbid_if_none() {
        *found = std::ptr::null_mut();
        proxy::report_refusal(scope, &name);
        return false;
    }
    scope.writer.untraced(&format!(
        "The program looked up {name}, which xpuprof does not know. Any work that it submits is not traced."
    ));
    true
}

/// Makes a lookup. If it succeeds, `wrap` says whether the program may have what it found.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn look_up<R: EntryPoint<Output = i32>>(
    scope: &CallScope,
    args: R,
    wrap: impl FnOnce() -> bool,
) -> i32 {
    let mut is_given = true;
    // SAFETY: the caller's promise.
    let result = unsafe { scope.call_then(args, |_, _| is_given = wrap()) };
    if is_given { result } else { UNSUPPORTED_FEATURE }
}

impl zeDriverGetExtensionFunctionAddress {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. On success the driver has read the name and written the address.
        unsafe {
            look_up(scope, self, || {
                wrap(scope, CStr::from_ptr(self.name.cast()), &mut *self.ppFunctionAddress)
            })
        }
    }
}

impl zeDriverGetExtension {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. On success the driver has read the name and written the address.
        unsafe {
            look_up(scope, self, || {
                NpuExtension::read(self.pExtension).is_none_or(|NpuExtension { name, table, .. }| {
                    wrap(scope, CStr::from_ptr(name as _), &mut *(table as *mut *mut c_void))
                })
            })
        }
    }
}
