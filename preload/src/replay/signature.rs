//! The sizes of Level Zero kernels' arguments, from their SPIR-V. A launch that takes its arguments along does not
//! give them, and no query does.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::Mutex;

use xpuprof_api::Handle;
use xpuprof_tape::Region;

use super::question::probed;
use crate::level_zero::abi::{KernelDesc, Linked};
use crate::level_zero::rows::*;
use crate::process::lock;
use crate::spirv::{self, Signatures};
use crate::watch::{Arguments, Probe, by_row};

#[derive(Default)]
pub struct Sizes {
    modules: Mutex<HashMap<u64, Signatures>>,
    /// Zero for an argument whose size cannot be told.
    kernels: Mutex<HashMap<u64, Vec<u32>>>,
}

impl Sizes {
    /// # Safety
    /// The call has succeeded, and `sources` are its own.
    pub unsafe fn learn(&self, arguments: Arguments, sources: &[Region]) -> Option<()> {
        // SAFETY: the caller's promise.
        unsafe {
            by_row! { arguments, |a|
                zeModuleCreate => {
                    let inputs = sources.iter().map(|source| Probe::new().read(source.address as usize, source.bytes() as usize));
                    let signatures = inputs.flat_map(spirv::signatures).collect();
                    lock(&self.modules).insert((*a.phModule).key(), signatures);
                },
                zeKernelCreate => {
                    let name = CStr::from_ptr(KernelDesc::read(a.desc)?.name as _).to_bytes();
                    let modules = lock(&self.modules);
                    let parameters = modules.get(&a.hModule.key()).and_then(|module| module.get(name));
                    let sizes = parameters.into_iter().flatten().map(|parameter| parameter.bytes.unwrap_or(0));
                    lock(&self.kernels).insert((*a.phKernel).key(), sizes.collect());
                },
                ; {}
            }
        }
        Some(())
    }

    /// The values that a launch passes; none if the kernel is not from SPIR-V.
    pub fn values(&self, kernel: Handle, pointers: *const usize) -> Vec<Vec<u8>> {
        let (sizes, mut probe) =
            (lock(&self.kernels).get(&kernel.key()).cloned().unwrap_or_default(), Probe::new());
        let pointers = probed(pointers, sizes.len() as u32);
        pointers
            .iter()
            .zip(sizes)
            .map(|(&pointer, size)| probe.read(pointer as usize, size as usize).into())
            .collect()
    }
}
