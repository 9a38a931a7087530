//! Tells the CLI of devices. Work and memory on a sub-device count as its root's.

use std::iter::successors;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use xpuprof_wire::record::Record;

use super::Handle;
use super::constants::*;
use super::query::{Object, devices_of};
use super::quirks::Quirks;
use crate::intercept::scope::CallScope;

#[derive(Default)]
pub struct Device {
    /// The CLI has been told of it.
    announced: AtomicBool,
    quirks: OnceLock<Quirks>,
}

pub fn quirks(scope: &CallScope, root: Handle) -> Quirks {
    let known = &scope.process().opencl().devices.entry(root).quirks;
    // The driver is asked outside the cell's lock.
    let quirks = known.get().copied().unwrap_or_else(|| Quirks::of(scope, root));
    *known.get_or_init(|| quirks)
}

/// The root of `device`, of which the CLI then knows.
pub fn announce(scope: &CallScope, device: Handle) -> Handle {
    let parent = |&device: &Handle| {
        Object::device(scope, device).get(CL_DEVICE_PARENT_DEVICE).filter(|&parent| parent != Handle::NULL)
    };
    let root = successors(Some(device), parent).take(8).last().unwrap_or(device);
    let announced = &scope.process().opencl().devices.entry(root).announced;
    // Acquire and release: a record that names the device is stamped after the one that defines it.
    if !announced.load(Acquire) {
        let info = Object::device(scope, root);
        let text = [
            b"OpenCL".to_vec(),
            info.text(CL_DEVICE_NAME),
            info.text(CL_DRIVER_VERSION),
            identity(scope, root),
        ];
        let record = Record::Device {
            handle: root.key(),
            memory_bytes: info.get(CL_DEVICE_GLOBAL_MEM_SIZE),
            discrete: info.get(CL_DEVICE_HOST_UNIFIED_MEMORY) == Some(0_u32),
        };
        announced.store(scope.writer.define(record, &text.join(&0)), Release);
    }
    root
}

/// Its platform, its UUID if it has one, and its place among those that are alike in both. Its place among
/// all would not do: processes may each be shown some of a machine's devices.
fn identity(scope: &CallScope, device: Handle) -> Vec<u8> {
    let uuid = |device| Object::device(scope, device).get::<[u8; 16]>(CL_DEVICE_UUID_KHR).unwrap_or_default();
    let Some(platform) = Object::device(scope, device).get(CL_DEVICE_PLATFORM) else { return Vec::new() };
    let twins = devices_of(scope, platform).into_iter().filter(|&other| uuid(other) == uuid(device));
    let place = twins.take_while(|&other| other != device).count();
    [&Object::platform(scope, platform).text(CL_PLATFORM_NAME), &uuid(device)[..], &place.to_le_bytes()]
        .concat()
}
