//! The sizes of Level Zero kernels' arguments, from their SPIR-V. A launch that takes its arguments along does not
//! give them, and no query of the core API does.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use xpuprof_api::Handle;

use super::abi::{KernelDesc, Linked};
use super::entry_points::*;
use super::{LevelZero, module};
use crate::features::capture::InlineArguments;
use crate::features::spirv;
use crate::features::spirv::Signatures;
use crate::intercept::arguments::{Arguments, match_call};
use crate::sys::sync::lock;
use crate::transport::process::Process;

/// Of the modules and kernels that are alive.
#[derive(Default)]
pub struct Sizes {
    modules: Mutex<BTreeMap<Handle, Signatures>>,
    kernels: Mutex<BTreeMap<Handle, Arc<[u32]>>>,
}

impl Sizes {
    /// Zero for an argument whose size cannot be told. `None` if the kernel is not from SPIR-V.
    pub fn of(&self, kernel: Handle) -> Option<Arc<[u32]>> {
        lock(&self.kernels).get(&kernel).cloned()
    }
}

impl InlineArguments for LevelZero {
    fn find(&self, process: &Process, arguments: Arguments) -> Option<(usize, Arc<[u32]>)> {
        let launch = arguments.of::<zeCommandListAppendLaunchKernelWithArguments>()?;
        Some((launch.pArguments as usize, process.level_zero().sizes.of(launch.hKernel)?))
    }

    fn forget(&self, process: &Process, arguments: Arguments) {
        let known = &process.level_zero().sizes;
        match_call! { arguments, |a|
            zeModuleDestroy => _ = lock(&known.modules).remove(&a.hModule),
            zeKernelDestroy => _ = lock(&known.kernels).remove(&a.hKernel),
            ; {}
        }
    }

    unsafe fn learn(&self, process: &Process, arguments: Arguments) -> Option<()> {
        let known = &process.level_zero().sizes;
        // SAFETY: the caller's promise.
        unsafe {
            match_call! { arguments, |a|
                zeModuleCreate => {
                    let signatures = module::code(a.desc).into_iter().flat_map(spirv::signatures).collect();
                    lock(&known.modules).insert(*a.phModule, signatures);
                },
                zeKernelCreate => {
                    let name = CStr::from_ptr(KernelDesc::read(a.desc)?.name as _).to_bytes();
                    let modules = lock(&known.modules);
                    let sizes = modules.get(&a.hModule)?.get(name)?.iter().map(|parameter| parameter.bytes.unwrap_or(0));
                    lock(&known.kernels).insert(*a.phKernel, sizes.collect());
                },
                ; {}
            }
        }
        Some(())
    }
}
