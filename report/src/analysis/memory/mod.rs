//! Who held each device's memory at its peak, and at the end of the run.
//!
//! Allocations are numbered as they come. Those held at the peak are the ones up to some number that are still live,
//! and those among them that have been freed since. So a new peak copies nothing, and memory follows the number of
//! allocations that are live at one time.

mod open_ranges;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::model::event::{Allocation, AllocationId, DeviceId, Event, Free, Memory, Span, ThreadId, Time};
use crate::model::memory::{Holdings, MemoryOwners, Owner};
use crate::model::names::ranges::stem;
use crate::model::stacks::StackTree;
use crate::model::totals::{add, sum};
use open_ranges::{Enclosing, OpenRanges};

/// Sorts the allocations of a thread by time. The last part is the allocation's number.
type Key = (ThreadId, Time, u64);

#[derive(Clone)]
struct Record {
    allocation: Allocation,
    is_python: bool,
    range: Option<Enclosing>,
    /// Which of the three it counts in. It is dropped once that is none.
    is_live: bool,
    is_freed_since_peak: bool,
    is_freed_at_exit: bool,
}

#[derive(Clone, Default)]
struct DeviceState {
    /// The most bytes held, when that first was, and how many allocations had come by then.
    peak: Option<(u64, Time, u64)>,
    freed_since_peak: Vec<Key>,
    /// The latest frees, if they were not the program's own doing and it has not used the device since.
    freed_at_exit: Vec<Key>,
    latest_free: Time,
    has_records: bool,
}

#[derive(Clone, Default)]
pub struct OwnerTable {
    devices: Vec<DeviceState>,
    records: BTreeMap<Key, Record>,
    live: FxHashMap<AllocationId, Key>,
    count: u64,
    labels: Vec<String>,
    open_ranges: OpenRanges,
    /// The time of the latest allocation. No range that starts later holds one yet.
    latest: Option<Time>,
    /// The end of the latest call that frees, and whether Python code made it.
    free_call: Option<(Time, bool)>,
    /// False only if no device has any [`DeviceState::freed_at_exit`].
    may_be_exiting: bool,
}

impl OwnerTable {
    pub fn define_device(&mut self) {
        self.devices.push(DeviceState::default());
    }

    /// Takes labels and ranges. A short range comes before the allocations in it, and a long one after them.
    pub fn mark(&mut self, event: &Event) {
        match event {
            Event::Label(_, label) => self.labels.push(label.name.clone()),
            Event::Range(range) => {
                let enclosing = self.open_ranges.add(range);
                if self.latest >= Some(range.span.start) {
                    let within = (range.thread, range.span.start, 0)..(range.thread, range.span.end, 0);
                    for (_, record) in self.records.range_mut(within) {
                        record.range =
                            record.range.into_iter().chain([enclosing]).min_by_key(Enclosing::depth_key);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn allocate(&mut self, allocation: &Allocation, is_python: bool) {
        let Allocation { id, device, thread, time, .. } = *allocation;
        self.free(&Free { id, time });
        self.forget_exit(device.index());
        self.count += 1;
        let (key, range) = ((thread, time, self.count), self.open_ranges.innermost(thread, time));
        let (is_freed_since_peak, is_freed_at_exit) = (false, false);
        let record = Record {
            allocation: *allocation,
            is_python,
            range,
            is_live: true,
            is_freed_since_peak,
            is_freed_at_exit,
        };
        self.records.insert(key, record);
        self.live.insert(id, key);
        self.latest = self.latest.max(Some(time));
        self.devices[device.index()].has_records = true;
    }

    /// Returns what was freed.
    pub fn free(&mut self, free: &Free) -> Option<Allocation> {
        let key = self.live.remove(&free.id)?;
        let record = self.records.get_mut(&key)?;
        let (allocation, device) = (record.allocation, &mut self.devices[record.allocation.device.index()]);
        let is_asked =
            self.free_call.is_some_and(|(end, by_python)| free.time <= end && by_python >= record.is_python);
        record.is_freed_since_peak = device.peak.is_some_and(|(_, _, count)| key.2 <= count);
        record.is_freed_at_exit = !is_asked;
        device.freed_since_peak.extend(record.is_freed_since_peak.then_some(key));
        device.freed_at_exit.extend(record.is_freed_at_exit.then_some(key));
        device.latest_free = free.time;
        self.may_be_exiting |= record.is_freed_at_exit;
        self.update(key, |record| record.is_live = false);
        Some(allocation)
    }

    /// Takes a call that frees, whose [`Free`] comes just before it or within it. Once an interpreter is shutting
    /// down, its calls have no Python stack.
    pub fn free_call(&mut self, span: Span, by_python: bool) {
        self.free_call = Some((span.end, by_python));
        for device in 0..self.devices.len() {
            let last = self.devices[device].freed_at_exit.last().copied();
            if let Some(key) = last.filter(|key| by_python >= self.records[key].is_python) {
                self.devices[device].freed_at_exit.pop();
                self.update(key, |record| record.is_freed_at_exit = false);
            }
        }
    }

    /// Whether it needs to hear of what is [`Self::submitted`].
    #[inline]
    pub fn may_be_exiting(&self) -> bool {
        self.may_be_exiting
    }

    pub fn submitted(&mut self, device: DeviceId, time: Time) {
        if self.devices[device.index()].latest_free < time {
            self.forget_exit(device.index());
        }
        self.may_be_exiting = self.devices.iter().any(|device| !device.freed_at_exit.is_empty());
    }

    fn forget_exit(&mut self, device: usize) {
        while let Some(key) = self.devices[device].freed_at_exit.pop() {
            self.update(key, |record| record.is_freed_at_exit = false);
        }
    }

    pub fn level(&mut self, memory: &Memory) {
        let device = memory.device.index();
        if self.devices[device].peak.is_none_or(|(bytes, ..)| bytes < memory.bytes) {
            self.devices[device].peak = Some((memory.bytes, memory.time, self.count));
            while let Some(key) = self.devices[device].freed_since_peak.pop() {
                self.update(key, |record| record.is_freed_since_peak = false);
            }
        }
    }

    fn update(&mut self, key: Key, change: impl FnOnce(&mut Record)) {
        let Some(record) = self.records.get_mut(&key) else { return };
        change(record);
        if !(record.is_live || record.is_freed_since_peak || record.is_freed_at_exit) {
            self.records.remove(&key);
        }
    }

    /// One for each device whose memory was counted.
    pub fn report(&self, stacks: &StackTree, is_pooled: impl Fn(usize) -> bool) -> Vec<MemoryOwners> {
        let of = |(device, state): (usize, &DeviceState)| {
            let (peak_bytes, peak_at, count) = state.peak?;
            let held = |is_held: &dyn Fn(&Key, &Record) -> bool| {
                let own =
                    self.records.iter().filter(|(_, record)| record.allocation.device.index() == device);
                self.holdings(
                    own.filter(|(key, record)| is_held(key, record)).map(|(_, record)| record),
                    stacks,
                )
            };
            let mut at_peak =
                held(&|key, record| record.is_freed_since_peak || (record.is_live && key.2 <= count));
            // An older trace has only the sum.
            if sum(at_peak.lines.iter().map(|owner| owner.bytes)) != peak_bytes {
                at_peak = Holdings::unknown(peak_bytes);
            }
            let at_exit =
                state.has_records.then(|| held(&|_, record| record.is_live || record.is_freed_at_exit));
            Some(MemoryOwners { device, peak_at, at_peak, at_exit, is_pooled: is_pooled(device) })
        };
        self.devices.iter().enumerate().filter_map(of).collect()
    }

    fn holdings<'a>(
        &self,
        records: impl Iterator<Item = &'a Record> + Clone,
        stacks: &StackTree,
    ) -> Holdings {
        let source = |record: &Record| record.allocation.stack.and_then(|stack| stacks.source(stack));
        let range = |record: &Record| record.range.map(|range| stem(&self.labels[range.label.index()]));
        Holdings { lines: owners(records.clone(), source), ranges: owners(records, range) }
    }
}

/// The largest first.
fn owners<'a, 'b, T: Ord + ToOwned + ?Sized + 'b>(
    records: impl Iterator<Item = &'a Record>,
    owner_of: impl Fn(&Record) -> Option<&'b T>,
) -> Vec<Owner<T::Owned>> {
    let mut sums = BTreeMap::<_, (u64, u64)>::new();
    for record in records {
        let (bytes, count) = sums.entry(owner_of(record)).or_default();
        add(bytes, record.allocation.bytes);
        *count += 1;
    }
    let owner = |(owner, (bytes, count)): (Option<&T>, _)| Owner {
        owner: owner.map(T::to_owned),
        bytes,
        count: Some(count),
    };
    let mut owners: Vec<_> = sums.into_iter().map(owner).collect();
    owners.sort_by_key(|owner| std::cmp::Reverse(owner.bytes));
    owners
}
