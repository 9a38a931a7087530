//! Tells the CLI of devices and their clocks. A sub-device is a tile of its root, with a clock of its own.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Engine, Reading, Record};

use super::Handle;
use super::abi::*;
use super::rows::*;
use crate::driver::Driver;
use crate::row::array;
use crate::scope::Scope;

/// A clock is read again once this many of the host's ticks have passed: 10 to 50 ms.
const READING_LASTS: u64 = 50_000_000;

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
    pub root: Handle,
    pub tile: Option<u32>,
    ticks_per_second: u64,
    /// How many of the counter's bits both a reading and a command's timestamps have.
    bits: u32,
    groups: Vec<GroupProperties>,
    /// When its clock was last read. Relaxed: a second reading does no harm.
    read_at: AtomicU64,
    /// Its clock has shown something other than zero. Relaxed: it stands by itself.
    keeps_time: AtomicBool,
}

/// Asks for a count, and then for that many.
fn list<T: Linked>(ask: impl Fn(*mut u32, *mut T) -> Option<i32>) -> Vec<T> {
    let mut count = 0;
    ask(&mut count, std::ptr::null_mut());
    let mut all = vec![T::new(); count as usize];
    if count == 0 || ask(&mut count, all.as_mut_ptr()).is_none() { Vec::new() } else { all }
}

impl Device {
    /// Roughly how far apart two timestamps are, if the counter has wrapped at most once.
    pub fn duration_ns(&self, start: u64, end: u64) -> u64 {
        let ticks = end.wrapping_sub(start) & u64::MAX >> (64 - self.bits.clamp(1, 64));
        (ticks as f64 * 1e9 / self.ticks_per_second as f64) as u64
    }

    /// `handle` is one that the driver has accepted.
    pub fn find(scope: &Scope, handle: Handle) -> Option<&'static Self> {
        let entry = scope.process().level_zero.devices.entry(handle);
        entry
            .device
            .get()
            .or_else(|| Self::describe(scope, handle, entry).map(|new| entry.device.get_or_init(|| new)))
    }

    #[cold]
    fn describe(scope: &Scope, hDevice: Handle, entry: &Entry) -> Option<Self> {
        let (mut properties, mut parent) = (DeviceProperties::new(), Handle::NULL);
        // SAFETY: the device is the driver's, and each query has room for its answer.
        let groups = unsafe {
            scope.ask(zeDeviceGetProperties { hDevice, pDeviceProperties: properties.as_out() })?;
            if let Some(&known) = entry.parent.get() {
                parent = known;
            } else if properties.flags & DEVICE_IS_SUBDEVICE != 0 {
                scope.ask(zeDeviceGetRootDevice { hDevice, phRootDevice: &mut parent });
            }
            list(|pCount, all: *mut GroupProperties| {
                scope.ask(zeDeviceGetCommandQueueGroupProperties {
                    hDevice,
                    pCount,
                    pCommandQueueGroupProperties: all.cast(),
                })
            })
        };
        let (root, tile) = if parent == Handle::NULL || parent == hDevice {
            announce(scope, hDevice, entry, &properties).then_some((hDevice, None))?
        } else {
            let parent = Self::find(scope, parent)?;
            (parent.root, parent.tile.or(Some(properties.subdevice)))
        };
        let device = Self {
            handle: hDevice,
            driver: scope.driver,
            root,
            tile,
            ticks_per_second: properties.ticks_per_second,
            bits: properties.kernel_bits.min(properties.device_bits),
            groups,
            read_at: AtomicU64::new(0),
            keeps_time: AtomicBool::new(false),
        };
        if scope.may_time() {
            device.read_clock(scope);
        }
        Some(device)
    }

    /// Engines of a kind are numbered through all the groups of that kind.
    pub fn engine(&self, group: u32, index: u32) -> Option<Engine> {
        let copies = |group: &GroupProperties| group.flags & GROUP_COMPUTES == 0;
        let copy = copies(self.groups.get(group as usize)?);
        let before = self.groups[..group as usize].iter().filter(|other| copies(other) == copy);
        Some(Engine { copy, index: before.map(|other| other.engines).sum::<u32>() + index })
    }

    #[inline]
    pub fn keeps_time(&self) -> bool {
        self.keeps_time.load(Relaxed)
    }

    /// Makes sure that the CLI has a reading of the clock from shortly before `now`, or later.
    #[inline]
    pub fn refresh_clock(&self, scope: &Scope, now: Ticks) {
        if now.0.saturating_sub(self.read_at.load(Relaxed)) > READING_LASTS {
            self.read_clock(scope);
        }
    }

    /// Publishes the tighter of two readings, since either may be interrupted.
    #[cold]
    fn read_clock(&self, scope: &Scope) {
        let read = |_| {
            let (mut host, mut count, before) = (0, 0, scope.outlet.clock.now_ordered());
            let args = zeDeviceGetGlobalTimestamps {
                hDevice: self.handle,
                hostTimestamp: &mut host,
                deviceTimestamp: &mut count,
            };
            // SAFETY: the device is the driver's, and both pointers are to words.
            unsafe { scope.ask(args) }?;
            let after = scope.outlet.clock.now_ordered();
            Some(Reading { before, after, count, ticks_per_second: self.ticks_per_second, bits: self.bits })
        };
        self.read_at.store(scope.outlet.clock.now().0, Relaxed);
        if let Some(reading) =
            (0..2).map_while(read).min_by_key(|reading| reading.after.0.wrapping_sub(reading.before.0))
        {
            self.keeps_time.fetch_or(reading.count != 0, Relaxed);
            scope.outlet.define(Record::Counter { counter: self.handle.key(), reading }, &[]);
        }
    }
}

/// Returns whether the CLI was told.
fn announce(scope: &Scope, hDevice: Handle, entry: &Entry, properties: &DeviceProperties) -> bool {
    let mut driver = DriverProperties::new();
    // SAFETY: both handles are the driver's, and each query has room for its answer.
    let (version, memories) = unsafe {
        let ask = |&hDriver| scope.ask(zeDriverGetProperties { hDriver, pDriverProperties: driver.as_out() });
        let version = entry.driver.get().and_then(ask).map(|_| driver.version);
        let memories = list(|pCount, all: *mut MemoryProperties| {
            scope.ask(zeDeviceGetMemoryProperties { hDevice, pCount, pMemProperties: all.cast() })
        });
        (version, memories)
    };
    // Intel packs its versions so. The API says only that they rise.
    let version =
        version.map_or_else(String::new, |v| format!("{}.{}.{}", v >> 24, v >> 16 & 0xff, v & 0xffff));
    let name = properties.name.split(|&byte| byte == 0).next().unwrap_or_default();
    let memory_bytes = memories.iter().map(|memory| memory.bytes).reduce(u64::saturating_add);
    let discrete = properties.flags & DEVICE_IS_INTEGRATED == 0;
    let text = [b"Level Zero", name, version.as_bytes(), &properties.uuid].join(&0);
    scope.outlet.define(Record::Device { handle: hDevice.key(), memory_bytes, discrete }, &text)
}

/// Each entry is a row that lists devices, and what their entries are to remember of the call.
macro_rules! listings {
    ($($row:ident: $devices:ident, $field:ident = $source:ident;)*) => {$(
        impl $row {
            pub unsafe fn intercept(self, scope: &Scope) -> i32 {
                // SAFETY: the program's arguments. On success the driver has written as many as there was
                // room for.
                unsafe {
                    let room = self.pCount.as_ref().map_or(0, |&room| room);
                    scope.call_then(self, |_, _| {
                        for &device in array(self.$devices, room.min(*self.pCount)) {
                            let _ = scope.process().level_zero.devices.entry(device).$field.set(self.$source);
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
