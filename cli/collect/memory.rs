//! Live allocations: which side of a copy an address is on, and how much of each device's memory is held.

use std::collections::BTreeMap;
use std::ops::Range;

use xpuprof_report::event::{DeviceId, Direction, Event, Memory, Sink, Time};
use xpuprof_wire::record::{MemoryKind, Place};

pub struct Allocation {
    pub bytes: u64,
    pub kind: MemoryKind,
    /// It is on one or more of these.
    pub devices: Vec<DeviceId>,
}

/// One process's.
#[derive(Default)]
pub struct Allocations(BTreeMap<u64, Allocation>);

impl Allocations {
    pub fn add(
        &mut self,
        levels: &mut Levels,
        sink: &mut impl Sink,
        time: Time,
        key: u64,
        allocation: Allocation,
    ) {
        self.remove(levels, sink, time, key);
        levels.change(sink, time, &allocation, u64::saturating_add);
        self.0.insert(key, allocation);
    }

    pub fn remove(&mut self, levels: &mut Levels, sink: &mut impl Sink, time: Time, key: u64) {
        if let Some(allocation) = self.0.remove(&key) {
            levels.change(sink, time, &allocation, u64::saturating_sub);
        }
    }

    /// A process's memory goes with it.
    pub fn clear(&mut self, levels: &mut Levels, sink: &mut impl Sink, time: Time) {
        while let Some((&key, _)) = self.0.first_key_value() {
            self.remove(levels, sink, time, key);
        }
    }

    pub fn direction(&self, from: Place, to: Place) -> Direction {
        match (self.is_on_device(from), self.is_on_device(to)) {
            (false, true) => Direction::HostToDevice,
            (true, false) => Direction::DeviceToHost,
            (true, true) => Direction::DeviceToDevice,
            (false, false) => Direction::HostToHost,
        }
    }

    fn is_on_device(&self, place: Place) -> bool {
        let Place::Pointer { address } = place else { return place == Place::Device };
        let before = self.0.range(..=address).next_back();
        before.is_some_and(|(start, allocation)| {
            allocation.kind == MemoryKind::Device && address - start < allocation.bytes
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Level {
    bytes: u64,
    /// The part of `bytes` that may be on another device.
    uncertain: u64,
}

/// What all processes hold of each device. Changes are reported only inside the capture window.
pub struct Levels {
    window: Range<Time>,
    /// The levels at the window's start have been reported.
    opened: bool,
    levels: Vec<Level>,
}

impl Levels {
    pub fn new(window: Range<Time>) -> Self {
        Self { window, opened: false, levels: Vec::new() }
    }

    /// Notes that every change before `time` has been made.
    pub fn advance(&mut self, sink: &mut impl Sink, time: Time) {
        if !self.opened && time >= self.window.start {
            self.opened = true;
            for device in (0..self.levels.len() as u32).map(DeviceId) {
                if self.levels[device.index()].bytes != 0 {
                    self.report(sink, self.window.start, device);
                }
            }
        }
    }

    fn change(&mut self, sink: &mut impl Sink, time: Time, allocation: &Allocation, by: fn(u64, u64) -> u64) {
        self.advance(sink, time);
        for &device in &allocation.devices {
            self.levels.resize(self.levels.len().max(device.index() + 1), Level::default());
            let level = &mut self.levels[device.index()];
            level.bytes = by(level.bytes, allocation.bytes);
            if allocation.devices.len() > 1 {
                level.uncertain = by(level.uncertain, allocation.bytes);
            }
            if self.window.contains(&time) {
                self.report(sink, time, device);
            }
        }
    }

    fn report(&self, sink: &mut impl Sink, time: Time, device: DeviceId) {
        let Level { bytes, uncertain } = self.levels[device.index()];
        sink.event(Event::Memory(Memory { device, time, bytes, upper_bound: uncertain != 0 }));
    }
}
