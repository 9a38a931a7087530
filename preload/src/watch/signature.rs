//! The sizes of Level Zero kernels' arguments, from their SPIR-V. A launch that takes its arguments along does not
//! give them, and no query of the core API does.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use xpuprof_api::Handle;

use super::{Arguments, by_row};
use crate::level_zero::abi::{KernelDesc, Linked};
use crate::level_zero::debug::module_code;
use crate::level_zero::rows::*;
use crate::process::lock;
use crate::spirv::{self, Signatures};

/// Of the modules and kernels that are alive.
#[derive(Default)]
pub struct Sizes {
    modules: Mutex<BTreeMap<Handle, Signatures>>,
    kernels: Mutex<BTreeMap<Handle, Arc<[u32]>>>,
}

impl Sizes {
    /// Before a call, after which another thread may be given the handle that it destroys.
    pub fn forget(&self, arguments: Arguments) {
        by_row! { arguments, |a|
            zeModuleDestroy => _ = lock(&self.modules).remove(&a.hModule),
            zeKernelDestroy => _ = lock(&self.kernels).remove(&a.hKernel),
            ; {}
        }
    }

    /// # Safety
    /// The call has succeeded.
    pub unsafe fn learn(&self, arguments: Arguments) -> Option<()> {
        // SAFETY: the caller's promise.
        unsafe {
            by_row! { arguments, |a|
                zeModuleCreate => {
                    let signatures = module_code(a.desc).into_iter().flat_map(spirv::signatures).collect();
                    lock(&self.modules).insert(*a.phModule, signatures);
                },
                zeKernelCreate => {
                    let name = CStr::from_ptr(KernelDesc::read(a.desc)?.name as _).to_bytes();
                    let modules = lock(&self.modules);
                    let sizes = modules.get(&a.hModule)?.get(name)?.iter().map(|parameter| parameter.bytes.unwrap_or(0));
                    lock(&self.kernels).insert(*a.phKernel, sizes.collect());
                },
                ; {}
            }
        }
        Some(())
    }

    /// Zero for an argument whose size cannot be told. `None` if the kernel is not from SPIR-V.
    pub fn of(&self, kernel: Handle) -> Option<Arc<[u32]>> {
        lock(&self.kernels).get(&kernel).cloned()
    }
}
