//! Tells the CLI of devices. A sub-device is a tile of its root, with a clock of its own.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;

use xpuprof_wire::record::{Engine, Record};

use super::Handle;
use super::abi::*;
use super::clock::Clock;
use super::entry_points::*;
use crate::intercept::driver::Driver;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;

/// A device's handle is never reused.
#[derive(Default)]
pub struct Entry {
    driver: OnceLock<Handle>,
    parent: OnceLock<Handle>,
    device: OnceLock<Device>,
}

/// One that the CLI knows of.
pub struct Device {
    pub handle: Handle,
    pub driver: &'static Driver,
    pub driver_handle: Option<Handle>,
    pub root: Handle,
    pub tile: Option<u32>,
    pub clock: Clock,
    pub is_intels: bool,
    /// A signal with a scope flushes its last cache, unless a kernel gives it to a counter-based event.
    pub signals_flush: bool,
    /// It is Intel's, from before Xe3P: an in-order list has its engine wait for each timed command.
    pub stalls_for_timestamps: bool,
    /// The immediate list that last gave work to each compute engine, and to each copy engine.
    pub last_lists: [[AtomicUsize; 8]; 2],
    groups: Vec<GroupProperties>,
}

/// The architecture, in Intel's IP versions.
const XE3P: u32 = 35;

/// Asks for a count, and then for that many.
fn list<T: Clone>(blank: T, ask: impl Fn(*mut u32, *mut T) -> Option<i32>) -> Vec<T> {
    let mut count = 0;
    ask(&mut count, std::ptr::null_mut());
    let mut all = vec![blank; count as usize];
    if count == 0 || ask(&mut count, all.as_mut_ptr()).is_none() { Vec::new() } else { all }
}

impl Device {
    /// `handle` is one that the driver has accepted.
    pub fn find(scope: &CallScope, handle: Handle) -> Option<&'static Self> {
        let entry = scope.process().level_zero().devices.entry(handle);
        entry
            .device
            .get()
            .or_else(|| Self::describe(scope, handle, entry).map(|new| entry.device.get_or_init(|| new)))
    }

    #[cold]
    fn describe(scope: &CallScope, hDevice: Handle, entry: &Entry) -> Option<Self> {
        let (mut properties, mut ip, mut parent) = (DeviceProperties::new(), IpVersion::new(), Handle::NULL);
        properties.link.next = ip.as_out() as usize;
        // SAFETY: the device is the driver's, and each query has room for its answer.
        let groups = unsafe {
            scope.own_call(zeDeviceGetProperties { hDevice, pDeviceProperties: properties.as_out() })?;
            if let Some(&known) = entry.parent.get() {
                parent = known;
            } else if properties.flags & DEVICE_IS_SUBDEVICE != 0 {
                scope.own_call(zeDeviceGetRootDevice { hDevice, phRootDevice: &mut parent });
            }
            list(GroupProperties::new(), |pCount, all| {
                scope.own_call(zeDeviceGetCommandQueueGroupProperties {
                    hDevice,
                    pCount,
                    pCommandQueueGroupProperties: all.cast(),
                })
            })
        };
        let (root, tile, driver_handle) = if parent == Handle::NULL || parent == hDevice {
            announce(scope, hDevice, entry, &properties).then_some((
                hDevice,
                None,
                entry.driver.get().copied(),
            ))?
        } else {
            let parent = Self::find(scope, parent)?;
            (parent.root, parent.tile.or(Some(properties.subdevice)), parent.driver_handle)
        };
        let device = Self {
            handle: hDevice,
            driver: scope.driver,
            driver_handle,
            root,
            tile,
            clock: Clock::new(hDevice, &properties),
            is_intels: properties.vendor == INTEL,
            signals_flush: signals_flush(&properties, ip.version),
            stalls_for_timestamps: properties.vendor == INTEL && ip.version >> 22 < XE3P,
            last_lists: Default::default(),
            groups,
        };
        if scope.may_time() {
            device.clock.read(scope);
        }
        Some(device)
    }

    /// Whether each of `others` has timestamps as wide as this device's. None stands for all of its driver's.
    pub fn stamps_like(&self, scope: &CallScope, others: &[Handle]) -> bool {
        let bits = |&hDevice: &Handle| {
            let mut properties = DeviceProperties::new();
            // SAFETY: the device is the driver's, and there is room for the answer.
            unsafe {
                scope.own_call(zeDeviceGetProperties { hDevice, pDeviceProperties: properties.as_out() })
            }
            .map(|_| properties.kernel_bits)
        };
        let all = match self.driver_handle.filter(|_| others.is_empty()) {
            // SAFETY: the handle is the driver's, and there is room for as many as the count says.
            Some(hDriver) => list(Handle::NULL, |pCount, phDevices| unsafe {
                scope.own_call(zeDeviceGet { hDriver, pCount, phDevices })
            }),
            None => others.to_vec(),
        };
        let own = bits(&self.handle);
        all.iter().all(|other| bits(other) == own)
    }

    pub fn compute_engines(&self) -> u32 {
        self.groups.iter().filter(|group| group.flags & GROUP_COMPUTES != 0).map(|group| group.engines).sum()
    }

    /// Engines of a kind are numbered through all the groups of that kind.
    pub fn engine(&self, group: u32, index: u32) -> Option<Engine> {
        let copies = |group: &GroupProperties| group.flags & GROUP_COMPUTES == 0;
        let copy = copies(self.groups.get(group as usize)?);
        let before = self.groups[..group as usize].iter().filter(|other| copies(other) == copy);
        Some(Engine { copy, index: before.map(|other| other.engines).sum::<u32>() + index })
    }
}

/// True of Intel's integrated GPUs before Xe3P, and of its discrete ones before Data Center Max. On the others, a
/// kernel's own event needs the scope: it fences the kernel's writes to system memory.
fn signals_flush(properties: &DeviceProperties, ip_version: u32) -> bool {
    let (architecture, release) = (ip_version >> 22, ip_version >> 14 & 0xff);
    let first_without = if properties.flags & DEVICE_IS_INTEGRATED != 0 { (XE3P, 0) } else { (12, 60) };
    properties.vendor == INTEL && ((12, 0)..first_without).contains(&(architecture, release))
}

/// Returns whether the CLI was told.
fn announce(scope: &CallScope, hDevice: Handle, entry: &Entry, properties: &DeviceProperties) -> bool {
    let mut driver = DriverProperties::new();
    // SAFETY: both handles are the driver's, and each query has room for its answer.
    let (version, memories) = unsafe {
        let ask =
            |&hDriver| scope.own_call(zeDriverGetProperties { hDriver, pDriverProperties: driver.as_out() });
        let version = entry.driver.get().and_then(ask).map(|_| driver.version);
        let memories = list(MemoryProperties::new(), |pCount, all| {
            scope.own_call(zeDeviceGetMemoryProperties { hDevice, pCount, pMemProperties: all.cast() })
        });
        (version, memories)
    };
    // Intel packs its versions so. The API says only that they rise.
    let version =
        version.map_or_else(String::new, |v| format!("{}.{}.{}", v >> 24, v >> 16 & 0xff, v & 0xffff));
    let name = properties.name.split(|&byte| byte == 0).next().unwrap_or_default();
    if properties.kernel_bits.min(properties.device_bits) == 0 {
        scope.writer.notice(&format!(
            "{} has no timestamps. Its work is counted, and only the calls that submit and wait for it are timed.",
            String::from_utf8_lossy(name)
        ));
    }
    let memory_bytes = memories.iter().map(|memory| memory.bytes).reduce(u64::saturating_add);
    let discrete = properties.flags & DEVICE_IS_INTEGRATED == 0;
    let text = [b"Level Zero", name, version.as_bytes(), &properties.uuid].join(&0);
    scope.writer.define(Record::Device { handle: hDevice.key(), memory_bytes, discrete }, &text)
}

/// Each line names an entry point that lists devices, and what their entries are to remember of the call.
macro_rules! listings {
    ($($call:ident: $devices:ident, $field:ident = $source:ident;)*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                // SAFETY: the program's arguments. On success the driver has written as many as there was
                // room for.
                unsafe {
                    let room = self.pCount.as_ref().map_or(0, |&room| room);
                    scope.call_then(self, |_, _| {
                        for &device in array(self.$devices, room.min(*self.pCount)) {
                            let _ = scope.process().level_zero().devices.entry(device).$field.set(self.$source);
                        }
                    })
                }
            }
        }
    )*};
}

listings! {
    zeDeviceGet: phDevices, driver = hDriver;
    zeDeviceGetSubDevices: phSubdevices, parent = hDevice;
}
