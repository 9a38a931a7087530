//! The names and resources of kernels.
//!
//! A recorded launch may outlive its kernel's handle. So the CLI is told of each distinct name once, under a
//! key of our own.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use xpuprof_wire::record::{Action, Record, Resources};

use super::Handle;
use super::abi::{KernelDesc, KernelProperties, Linked};
use super::entry_points::*;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// Set in our keys, and in no handle.
const KEY: u64 = 1 << 63;

/// By name and resources.
pub type Keys = Mutex<BTreeMap<(Vec<u8>, Option<[u32; 3]>), u64>>;

#[derive(Default)]
pub struct Named {
    /// Zero until the CLI has been told.
    key: AtomicU64,
    /// Relaxed: the program must order setting it and launching.
    group_size: [AtomicU32; 3],
    name: Mutex<Vec<u8>>,
}

/// A kernel as it would be launched now.
#[derive(Clone, Copy)]
pub struct Launch {
    pub key: u64,
    pub group_size: [u32; 3],
}

impl Launch {
    /// Zeroes stand for what is not known.
    #[inline]
    pub fn action(self, groups: [u32; 3]) -> Action {
        let global = [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(self.group_size[axis]));
        Action::Kernel { kernel: self.key, global, local: self.group_size }
    }
}

/// It is asked for before the launch, whose stamp is then later than that of the definition.
#[inline(always)]
pub fn launch(scope: &CallScope, handle: Handle) -> Launch {
    let named = scope.process().level_zero().named.get(handle);
    // Acquire: pairs with the store in `announce`.
    let key = named.map(|named| named.key.load(Acquire)).filter(|&key| key != 0);
    Launch {
        key: key.unwrap_or_else(|| announce_safely(scope, handle, named)),
        group_size: named.map_or([0; 3], |named| named.group_size.each_ref().map(|size| size.load(Relaxed))),
    }
}

#[cold]
fn announce_safely(scope: &CallScope, handle: Handle, named: Option<&Named>) -> u64 {
    scope.guarded(|| announce(scope, handle, named)).unwrap_or(0)
}

fn announce(scope: &CallScope, hKernel: Handle, named: Option<&Named>) -> u64 {
    let Some(named) = named else { return key(scope, b"unknown".into(), None) };
    let name = lock(&named.name).clone();
    let mut found = KernelProperties::new();
    // SAFETY: the kernel is alive, and there is room for the answer.
    let known =
        unsafe { scope.own_call(zeKernelGetProperties { hKernel, pKernelProperties: found.as_out() }) }
            .is_some();
    let key = key(scope, name, known.then_some([found.simd_width, found.local_bytes, found.spill_bytes]));
    named.key.store(key, Release);
    key
}

/// The key under which the CLI has this name; zero if it could not be told.
pub fn key(scope: &CallScope, name: Vec<u8>, resources: Option<[u32; 3]>) -> u64 {
    let (keys, kernel) = (&scope.process().level_zero().keys, (name, resources));
    if let Some(&key) = lock(keys).get(&kernel) {
        return key;
    }
    let handle = KEY | scope.process().next_id();
    let resources = resources.map(|[simd_width, local_bytes, spill_bytes]| Resources {
        simd_width,
        local_bytes,
        spill_bytes,
    });
    if scope.writer.define(Record::Kernel { handle, resources }, &kernel.0) {
        *lock(keys).entry(kernel).or_insert(handle)
    } else {
        0
    }
}

pub fn name_of(scope: &CallScope, handle: Handle) -> Vec<u8> {
    scope.process().level_zero().named.get(handle).map(|named| lock(&named.name).clone()).unwrap_or_default()
}

/// Notes that `handle` is now a new kernel's.
fn rename(scope: &CallScope, handle: Handle, name: Vec<u8>) {
    let named = scope.process().level_zero().named.entry(handle);
    *lock(&named.name) = name;
    // Relaxed: the program hands the new object to other threads with a synchronisation of its own.
    named.key.store(0, Relaxed);
    named.group_size.iter().for_each(|size| size.store(0, Relaxed));
}

impl zeKernelCreate {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments. On success the driver has read the name and written the handle.
        unsafe {
            scope.call_then(self, |_, _| {
                let name = KernelDesc::read(self.desc).map(|desc| CStr::from_ptr(desc.name as _));
                rename(scope, *self.phKernel, name.unwrap_or_default().to_bytes().into());
            })
        }
    }
}

impl zeKernelDestroy {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // Before the call, after which another thread may be given the same handle.
        scope.process().level_zero().named.remove(self.hKernel);
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}

impl zeKernelSetGroupSize {
    #[inline]
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        let result = unsafe { scope.call(self) };
        if let Some(named) = scope.process().level_zero().named.get(self.hKernel).filter(|_| result == 0) {
            for (size, given) in
                named.group_size.iter().zip([self.groupSizeX, self.groupSizeY, self.groupSizeZ])
            {
                size.store(given, Relaxed);
            }
        }
        result
    }
}
