//! Each kernel's current arguments, and whether it declares that it reads or writes them.

use std::collections::BTreeMap;

use xpuprof_api::Handle;
use xpuprof_wire::transfers::Mode;

use super::buffers::End;
use super::ledger::Ledger;
use super::step::{MemoryRef, Op};
use crate::features::spirv;
use crate::features::spirv::Signatures;
use crate::sys::probe::Probe;

/// How much of an argument is searched for buffers.
const LARGEST_ARGUMENT: usize = 64 << 10;

#[derive(Clone, Default)]
struct Kernel {
    /// By index. One that is not here may be read and written.
    declared: BTreeMap<u32, Mode>,
    /// By index, the buffers in each: a structure may hold several.
    arguments: BTreeMap<u32, Vec<MemoryRef>>,
    /// Of all its arguments, if its module tells them.
    sizes: Option<Vec<u32>>,
    indirect: bool,
}

#[derive(Default)]
pub struct Kernels {
    modules: BTreeMap<Handle, Signatures>,
    all: BTreeMap<Handle, Kernel>,
}

impl Kernels {
    /// What is not SPIR-V declares nothing. The modules are read before any lock is taken.
    pub fn read<'a>(modules: impl IntoIterator<Item = &'a [u8]>) -> Signatures {
        modules.into_iter().flat_map(spirv::signatures).collect()
    }

    /// A module with no signatures, such as one that is gone, takes no room.
    pub fn define_module(&mut self, module: Handle, signatures: Signatures) {
        match signatures.is_empty() {
            true => self.modules.remove(&module),
            false => self.modules.insert(module, signatures),
        };
    }

    pub fn define(&mut self, kernel: Handle, module: Handle, name: &[u8]) {
        let parameters = self.modules.get(&module).and_then(|module| module.get(name));
        let modes =
            (0..).zip(parameters.into_iter().flatten()).filter_map(|(index, one)| Some((index, one.mode?)));
        let sizes = parameters.and_then(|all| all.iter().map(|one| one.bytes).collect());
        self.all.insert(kernel, Kernel { declared: modes.collect(), sizes, ..Kernel::default() });
    }

    pub fn forget(&mut self, kernel: Handle) {
        self.all.remove(&kernel);
    }

    pub fn define_twin(&mut self, twin: Handle, kernel: Handle) {
        let copy = self.all.get(&kernel).cloned().unwrap_or_default();
        self.all.insert(twin, copy);
    }

    /// The outer `None` is for a kernel that we did not see made.
    pub fn sizes(&self, kernel: Handle) -> Option<Option<Vec<u32>>> {
        self.all.get(&kernel).map(|kernel| kernel.sizes.clone())
    }

    pub fn size(&self, kernel: Handle, index: u32) -> Option<usize> {
        Some(*self.all.get(&kernel)?.sizes.as_ref()?.get(index as usize)? as usize)
    }

    pub fn is_declared(&self, kernel: Handle, index: u32) -> bool {
        self.all.get(&kernel).is_some_and(|kernel| kernel.declared.contains_key(&index))
    }

    pub fn declare(&mut self, kernel: Handle, index: u32, mode: Mode) {
        self.all.entry(kernel).or_default().declared.insert(index, mode);
    }

    pub fn allow_indirect(&mut self, kernel: Handle) {
        self.all.entry(kernel).or_default().indirect = true;
    }

    /// A kernel that we did not see made may do anything.
    pub fn launch(&self, kernel: Handle) -> Op {
        let Some(Kernel { declared, arguments, indirect, .. }) = self.all.get(&kernel) else {
            return Op::Unknown;
        };
        let with_modes = arguments.iter().flat_map(|(index, spots)| {
            spots.iter().map(move |&spot| (spot, declared.get(index).copied().unwrap_or(Mode::BOTH)))
        });
        Op::Launch { arguments: with_modes.collect(), indirect: *indirect }
    }
}

impl Ledger {
    /// As [`Self::set_argument`], with as much of the value as can be read: a driver need not have checked its size.
    pub fn set_argument_at(&mut self, kernel: Handle, index: u32, address: usize, bytes: usize) -> bool {
        let value = Probe::new().read(address, bytes.min(LARGEST_ARGUMENT));
        if value.len() == LARGEST_ARGUMENT {
            self.kernels.allow_indirect(kernel);
        }
        self.set_argument(kernel, index, value)
    }

    /// Any word of `value` that is a buffer's handle, or an address in one, is taken for that. Returns whether one is.
    pub fn set_argument(&mut self, kernel: Handle, index: u32, value: &[u8]) -> bool {
        let mut spots = Vec::new();
        for word in value.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word)) {
            for spot in [MemoryRef::within(Handle(word), 0), MemoryRef::at(word as u64)] {
                if let End::Device(place) = self.buffers.resolve(spot) {
                    self.buffers[place.buffer].history.is_offered = true;
                    spots.push(spot);
                    break;
                }
            }
        }
        let has_buffers = !spots.is_empty();
        self.kernels.all.entry(kernel).or_default().arguments.insert(index, spots);
        has_buffers
    }
}
