//! Allocations and frees, from which the CLI keeps the memory counters and tells which way a copy went.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::sync::Mutex;

use xpuprof_wire::record::{MemoryKind, Record};

use super::Handle;
use super::abi::{ImageDesc, Linked, PhysicalMemoryDesc, Region};
use super::device::Device;
use super::entry_points::*;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// Set in the keys of memory that is known by a handle, and in no address.
const HANDLE_KEY: u64 = 1 << 63 | 1 << 62;

/// The bytes in a pixel and the pixels in all, where the format has whole pixels.
pub type Image = Mutex<Option<(u64, u64)>>;

/// Where each mapping of virtual memory starts.
pub type Mappings = Mutex<BTreeSet<u64>>;

/// The addresses of those of each module's variables that the program has asked for.
pub type Globals = Mutex<BTreeMap<Handle, BTreeSet<u64>>>;

/// The mappings that a call ends, which may be several.
pub fn unmapped_by(scope: &CallScope, call: zeVirtualMemUnmap) -> Vec<u64> {
    let start = call.ptr as u64;
    let range = start..start.saturating_add(call.size as u64);
    lock(&scope.process().level_zero().mappings).range(range).copied().collect()
}

/// The size of part of an image; of all of it if `region` is null.
///
/// # Safety
/// The driver has accepted `region`.
pub unsafe fn image_bytes(scope: &CallScope, image: Handle, region: *const c_void) -> Option<u64> {
    let (pixel, pixels) = (*lock(scope.process().level_zero().images.get(image)?))?;
    // SAFETY: the caller's promise.
    pixel.checked_mul(unsafe { volume(region) }.unwrap_or(pixels))
}

/// # Safety
/// As for [`image_bytes`].
pub unsafe fn volume(region: *const c_void) -> Option<u64> {
    // SAFETY: the caller's promise.
    let [width, height, depth] = unsafe { region.cast::<Region>().as_ref() }?.extent.map(u64::from);
    (width * height.max(1)).checked_mul(depth.max(1))
}

/// The bytes in a pixel, where the format has whole pixels, and the pixels along each side.
///
/// # Safety
/// `desc` is null, or an image's descriptor.
pub unsafe fn image_format(desc: *const c_void) -> Option<(u64, [u64; 3])> {
    // SAFETY: the caller's promise.
    let desc = unsafe { ImageDesc::read(desc) }?;
    let pixel = match desc.layout {
        0..=14 => [1, 2, 4, 2, 4, 4, 8, 8, 16, 4, 4, 2, 2, 2, 1][desc.layout as usize],
        43..=45 => [3, 6, 12][desc.layout as usize - 43],
        _ => return None,
    };
    // By shape: 1D, an array of those, 2D, an array of those, 3D.
    let (height, depth) = match desc.shape {
        1 => (desc.layers, 1),
        2 => (desc.height, 1),
        3 => (desc.height, desc.layers),
        4 => (desc.height, desc.depth),
        _ => (1, 1),
    };
    Some((pixel, [desc.width, height.max(1).into(), depth.max(1).into()]))
}

/// Notes the format of a new image, and returns its size.
///
/// # Safety
/// The driver has accepted `desc`.
unsafe fn describe_image(scope: &CallScope, image: Handle, desc: *const c_void) -> Option<u64> {
    // SAFETY: the caller's promise.
    let format = unsafe { image_format(desc) }
        .and_then(|(pixel, [width, height, depth])| Some((pixel, width.checked_mul(height * depth)?)));
    *lock(scope.process().level_zero().images.entry(image)) = format;
    format.and_then(|(pixel, pixels)| pixel.checked_mul(pixels))
}

/// The start and the size of the allocation that holds `ptr`.
///
/// # Safety
/// The context is alive.
pub unsafe fn range_of(
    scope: &CallScope,
    hContext: Handle,
    ptr: *const c_void,
) -> Option<(*mut c_void, usize)> {
    let (mut base, mut bytes) = (std::ptr::null_mut(), 0);
    // SAFETY: the caller's promise, and there is room for both answers.
    unsafe { scope.own_call(zeMemGetAddressRange { hContext, ptr, pBase: &mut base, pSize: &mut bytes }) }?;
    Some((base, bytes))
}

/// Memory with no `device` counts towards none. Returns its size.
fn allocated(scope: &CallScope, key: u64, bytes: usize, kind: MemoryKind, device: Handle) -> Option<u64> {
    let root = (device != Handle::NULL).then(|| Device::find(scope, device)).flatten();
    let root = root.map(|device| device.root.key().to_le_bytes());
    scope
        .writer
        .define(Record::Allocation { key, bytes: bytes as u64, kind }, root.as_slice().as_flattened());
    Some(bytes as u64)
}

/// Each line names entry points, and what to do with the memory that they give; which yields the size to report.
macro_rules! allocations {
    (|$scope:ident, $args:ident| $($($call:ident)|+ => $follow:expr,)*) => {$($(
        impl $call {
            pub unsafe fn intercept(self, $scope: &CallScope) -> i32 {
                let $args = self;
                // SAFETY: the program's arguments. On success the driver has read and written what they point
                // to.
                unsafe { $scope.call_sized(self, |_| $follow) }
            }
        }
    )+)*};
}

allocations! { |scope, a|
    zeMemAllocDevice | zeMemAllocShared
        => allocated(scope, *a.pptr as u64, a.size, MemoryKind::Device, a.hDevice),
    zeMemAllocHost => allocated(scope, *a.pptr as u64, a.size, MemoryKind::Host, Handle::NULL),
    zexDriverImportExternalPointer => allocated(scope, a.ptr as u64, a.size, MemoryKind::Host, Handle::NULL).and(None),
    zeImageCreate => {
        let bytes = describe_image(scope, *a.phImage, a.desc)? as usize;
        allocated(scope, HANDLE_KEY | (*a.phImage).key(), bytes, MemoryKind::Buffer, a.hDevice)
    },
    zeImageViewCreateExt | zeImageViewCreateExp => describe_image(scope, *a.phImageView, a.desc).and(None),
    zePhysicalMemCreate => {
        let (key, bytes) =
            (HANDLE_KEY | (*a.phPhysicalMemory).key(), PhysicalMemoryDesc::read(a.desc)?.bytes);
        allocated(scope, key, bytes, MemoryKind::Buffer, a.hDevice)
    },
    // These give addresses to memory that is counted elsewhere, or not at all.
    zeModuleGetGlobalPointer => {
        // The program need not have asked for both.
        let (mut at, mut bytes) = (std::ptr::null_mut(), 0);
        scope.own_call(zeModuleGetGlobalPointer { pSize: &mut bytes, pptr: &mut at, ..a })?;
        let is_new = lock(&scope.process().level_zero().globals).entry(a.hModule).or_default().insert(at as u64);
        is_new.then(|| allocated(scope, at as u64, bytes, MemoryKind::Device, Handle::NULL)).and(None)
    },
    zeVirtualMemMap => {
        lock(&scope.process().level_zero().mappings).insert(a.ptr as u64);
        allocated(scope, a.ptr as u64, a.size, MemoryKind::Device, Handle::NULL).and(None)
    },
    zeMemOpenIpcHandle => {
        let (base, bytes) = range_of(scope, a.hContext, *a.pptr)?;
        allocated(scope, base as u64, bytes, MemoryKind::Device, Handle::NULL).and(None)
    },
}

macro_rules! frees {
    (|$scope:ident, $args:ident| $($($call:ident)|+ => $key:expr,)*) => {$($(
        impl $call {
            pub unsafe fn intercept(self, $scope: &CallScope) -> i32 {
                let $args = self;
                // Before the call, after which another thread may be given the same address.
                $scope.guarded(|| $scope.writer.define(Record::Free { key: $key }, &[]));
                // SAFETY: the program's arguments.
                unsafe { $scope.call(self) }
            }
        }
    )+)*};
}

frees! { |scope, a|
    zeMemFree | zeMemFreeExt | zeMemCloseIpcHandle | zexDriverReleaseImportedPointer => a.ptr as u64,
    zeImageDestroy => {
        scope.process().level_zero().images.remove(a.hImage);
        HANDLE_KEY | a.hImage.key()
    },
    zePhysicalMemDestroy => HANDLE_KEY | a.hPhysicalMemory.key(),
}

impl zeVirtualMemUnmap {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // Before the call, after which another thread may map the same addresses.
        scope.guarded(|| {
            for key in unmapped_by(scope, self) {
                lock(&scope.process().level_zero().mappings).remove(&key);
                scope.writer.define(Record::Free { key }, &[]);
            }
        });
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}

impl zeModuleDestroy {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // Before the call, after which another thread may be given the same addresses.
        scope.guarded(|| {
            let globals = lock(&scope.process().level_zero().globals).remove(&self.hModule);
            globals.into_iter().flatten().for_each(|key| _ = scope.writer.define(Record::Free { key }, &[]));
        });
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}
