//! Follows allocations, kernels, lists and events from their making to their end.

use std::ffi::{CStr, c_void};

use xpuprof_wire::transfers::Mode;

use super::{events, lists};
use crate::backends::level_zero::abi::Link;
use crate::backends::level_zero::entry_points::*;
use crate::backends::level_zero::{Handle, hook, kernel, memory, module};
use crate::features::transfers::{Allocation, Kernels, MemoryRef, Op, free, handed_out, ledger};
use crate::intercept::arguments::{Arguments, match_call};
use crate::intercept::scope::CallScope;

/// The one descriptor that can follow an allocation's without letting others at its memory.
const RELAXED_LIMITS: u32 = 0x20001;

pub fn before(scope: &CallScope, arguments: Arguments) {
    match_call! { arguments, |a|
        zeMemFree | zeMemFreeExt | zeMemCloseIpcHandle => free(scope, |buffers| buffers.release_at(a.ptr as u64)),
        zeVirtualMemUnmap => for start in memory::unmapped_by(scope, a) {
            free(scope, |buffers| buffers.release_at(start));
        },
        zeContextDestroy => free(scope, |buffers| buffers.release_context(a.hContext)),
        zeCommandListReset | zeCommandListDestroy => _ = lists(scope).recorded.remove(&a.hCommandList),
        zeModuleDestroy => ledger(scope).kernels.define_module(a.hModule, Default::default()),
        zeKernelDestroy => ledger(scope).kernels.forget(a.hKernel),
        zeEventHostSignal => _ = events::signal(scope, a.hEvent),
        zeEventHostReset => events::reset_by_host(scope, a.hEvent),
        zeEventDestroy => events::destroy(scope, a.hEvent),
        ; ()
    }
}

/// # Safety
/// The driver has accepted the call.
pub unsafe fn after(scope: &CallScope, arguments: Arguments) {
    let add = |at: *const c_void, bytes: usize, context, device, exposed| {
        let asked = Allocation { bytes: bytes as u64, context, device, mode: Mode::BOTH, exposed };
        ledger(scope).buffers.add_at(at as u64, asked);
    };
    // SAFETY: the caller's promise, for all that the arguments point to.
    unsafe {
        let is_extended =
            |first: *const c_void| first.cast::<Link>().as_ref().is_some_and(|link| link.next != 0);
        match_call! { arguments, |a|
            zeMemAllocDevice => {
                let mut extensions = Link::chain(a.device_desc).skip(1);
                add(*a.pptr, a.size, a.hContext, a.hDevice, extensions.any(|link| link.kind != RELAXED_LIMITS));
            },
            zeMemAllocShared => add(*a.pptr, a.size, a.hContext, a.hDevice, true),
            // Other addresses, and other processes, may lead to the same memory as these two.
            zeVirtualMemMap => add(a.ptr, a.size, a.hContext, Handle::NULL, true),
            zeMemOpenIpcHandle => if let Some((base, bytes)) = memory::range_of(scope, a.hContext, *a.pptr) {
                add(base, bytes, a.hContext, a.hDevice, true);
            },
            zeMemGetIpcHandle | zeMemGetIpcHandleWithProperties => ledger(scope).buffers.expose(MemoryRef::of(a.ptr)),
            // An extension of this query exports the memory as a file descriptor.
            zeMemGetAllocProperties => if is_extended(a.pMemAllocProperties) {
                ledger(scope).buffers.expose(MemoryRef::of(a.ptr));
            },
            // An image may be made over an allocation, in a way that only its extensions tell.
            zeImageCreate => if is_extended(a.desc) {
                ledger(scope).is_disordered = true;
            },
            // What follows these may be held up until after work that is submitted later.
            zeCommandListAppendHostFunction | zeCommandListAppendWaitExternalSemaphoreExt
                | zexCommandListAppendWaitOnMemory | zexCommandListAppendWaitOnMemory64 => ledger(scope).is_disordered = true,
            zeContextMakeMemoryResident => ledger(scope).has_residents = true,
            zeDriverGetExtensionFunctionAddress => {
                let name = CStr::from_ptr(a.name.cast());
                if !(*a.ppFunctionAddress).is_null() && hook::entry_point_named(name).is_none() {
                    handed_out(scope, name.to_bytes(), &["Append", "Enqueue", "Mem"]);
                }
            },

            zeModuleCreate => {
                let signatures = Kernels::read(module::code(a.desc));
                ledger(scope).kernels.define_module(*a.phModule, signatures);
            },
            zeKernelCreate => {
                let name = kernel::name_of(scope, *a.phKernel);
                ledger(scope).kernels.define(*a.phKernel, a.hModule, &name);
            },
            // Intel's driver takes a pointer whatever size it is told.
            zeKernelSetArgumentValue => {
                let mut ledger = ledger(scope);
                let bytes = ledger.kernels.size(a.hKernel, a.argIndex).unwrap_or(a.argSize.max(size_of::<usize>()));
                ledger.set_argument_at(a.hKernel, a.argIndex, a.pArgValue as usize, bytes);
            },
            zeKernelSetIndirectAccess => if a.flags != 0 {
                ledger(scope).kernels.allow_indirect(a.hKernel);
            },

            zeCommandListCreateCloneExp => {
                let recorded = &mut lists(scope).recorded;
                recorded.insert(*a.phClonedCommandList, recorded.get(&a.hCommandList).cloned().unwrap_or_default());
            },
            zeCommandListUpdateMutableCommandsExp | zeCommandListUpdateMutableCommandKernelsExp
                | zeCommandListUpdateMutableCommandSignalEventExp | zeCommandListUpdateMutableCommandWaitEventsExp => {
                ledger(scope).is_disordered = true;
                for append in lists(scope).recorded.entry(a.hCommandList).or_default() {
                    (append.op, append.waits) = (Op::Unknown, Vec::new());
                }
            },
            ; ()
        }
    }
}
