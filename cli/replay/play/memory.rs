//! The allocations that replay gives a process in place of the driver's.
//!
//! Each lies at its recorded address, if that is free. Pointers that the program or a kernel stored in its data then
//! stay valid, and a runtime's pools split it in the same way.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, ensure};
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::{CallId, MemoryKind, NewMemory};
use xpuprof_replay_wire::protocol::{Reply, Write};

use super::connection::Connection;

/// No process has memory from here up, where some devices' addresses are.
pub const HOST_END: u64 = 1 << 56;
const MAX_ALIGNMENT: u64 = 2 << 20;

#[derive(Clone, Copy)]
pub struct Allocation {
    pub made: NewMemory,
    call: CallId,
    /// Kernels have written it, in whatever order their threads came.
    has_results: bool,
}

/// Memory that the program has lent to an object.
#[derive(Clone, Copy)]
pub struct Lent {
    pub recorded: u64,
    pub live: Region,
}

impl Lent {
    /// What is left of it from a recorded address on.
    pub fn rest_from(self, recorded: u64) -> Option<Region> {
        let offset = recorded.checked_sub(self.recorded).filter(|&offset| offset < self.live.span())?;
        Some(Region::run(self.live.address.wrapping_add(offset), self.live.span() - offset))
    }
}

#[derive(Default)]
pub struct AddressSpace {
    /// By live address.
    allocations: BTreeMap<u64, Allocation>,
    /// By recorded address, the live one of the latest allocation that was there.
    by_recorded: BTreeMap<u64, u64>,
    /// The starts and ends of the pages that replies have made. They are kept for good, and are zero while unused.
    pages: BTreeMap<u64, u64>,
    /// Where each call's data may go. All of it is memory that the program named, or that a reply made.
    pub targets: HashMap<(CallId, u32), Region>,
    /// The targets that are the program's again once they have been filled.
    pub single_use: HashSet<(CallId, u32)>,
    texts: HashMap<Vec<u8>, u64>,
    /// The unused part of the memory for texts.
    spare: std::ops::Range<u64>,
}

fn page() -> u64 {
    rustix::param::page_size() as u64
}

fn map(connection: &mut Connection, bytes: u64) -> Result<u64> {
    let address = connection.execute(&Reply::Map { address: 0, bytes })?;
    ensure!(
        address != 0,
        "cannot give the program {} of memory; check `ulimit -v`",
        xpuprof_report::model::units::bytes(bytes)
    );
    Ok(address)
}

impl AddressSpace {
    /// The allocation that holds a live address, or ends at it, and that address as it was recorded.
    pub fn find(&self, live: u64) -> Option<(NewMemory, u64)> {
        let (start, Allocation { made, .. }) = self.allocations.range(..=live).next_back()?;
        (live - start <= made.bytes).then(|| (*made, made.address.wrapping_add(live - start)))
    }

    pub fn is_on_device(&self, live: u64) -> bool {
        let below = self.allocations.range(..=live).next_back();
        below.is_some_and(|(start, Allocation { made, .. })| {
            live - start < made.bytes && made.kind == MemoryKind::Device
        })
    }

    pub fn note_results(&mut self, address: u64) {
        self.allocations.entry(address).and_modify(|allocation| allocation.has_results = true);
    }

    pub fn has_results(&self, live: u64) -> bool {
        let below = self.allocations.range(..=live).next_back();
        below
            .is_some_and(|(start, allocation)| live - start < allocation.made.bytes && allocation.has_results)
    }

    /// The live address for a recorded one. One that the host cannot have used stays as it is.
    pub fn live(&self, recorded: u64) -> u64 {
        let within = |(&start, live): (&u64, &u64)| {
            (recorded - start < self.allocations.get(live)?.made.bytes)
                .then(|| live.wrapping_add(recorded - start))
        };
        self.by_recorded.range(..=recorded).next_back().and_then(within).unwrap_or(recorded)
    }

    /// Gives memory in place of what `call` was given, and makes it that call's target.
    pub fn make(
        &mut self,
        connection: &mut Connection,
        call: CallId,
        made: NewMemory,
        lent: Option<Lent>,
    ) -> Result<Region> {
        if let Some(lent) =
            lent.and_then(|lent| lent.rest_from(made.address)).filter(|_| made.kind == MemoryKind::Lent)
        {
            let given = Region::run(lent.address, lent.bytes().min(made.bytes));
            self.targets.insert((call, 0), given);
            return Ok(given);
        }
        let bytes = made.bytes.max(1);
        ensure!(bytes < HOST_END, "the recording is damaged: it has an allocation of {bytes} bytes");
        let end = made.address.saturating_add(bytes);
        let below = self.allocations.range(..end).next_back();
        let is_free =
            below.is_none_or(|(start, other)| start.saturating_add(other.made.bytes.max(1)) <= made.address);
        let is_far = made.address >= HOST_END && made.kind == MemoryKind::Device;
        let address = if is_free && (is_far || end < HOST_END && self.cover(connection, made.address, end)?) {
            made.address
        } else {
            let alignment = 1 << (made.address | MAX_ALIGNMENT).trailing_zeros();
            map(connection, bytes + alignment)?.next_multiple_of(alignment)
        };
        while let Some((&earlier, _)) = self.by_recorded.range(made.address..end).next() {
            self.by_recorded.remove(&earlier);
        }
        self.by_recorded.insert(made.address, address);
        self.allocations.insert(address, Allocation { made, call, has_results: false });
        let given = Region::run(address, made.bytes);
        self.targets.extend((address < HOST_END).then_some(((call, 0), given)));
        Ok(given)
    }

    /// Makes the pages of a range ours. Returns false if the program has some of them.
    fn cover(&mut self, connection: &mut Connection, start: u64, end: u64) -> Result<bool> {
        let (mut at, end) = (start / page() * page(), end.next_multiple_of(page()));
        while at < end {
            if let Some((_, &last)) = self.pages.range(..=at).next_back().filter(|&(_, &last)| last > at) {
                at = last;
                continue;
            }
            let next = self.pages.range(at..end).next().map_or(end, |(&first, _)| first);
            if at == 0 || connection.execute(&Reply::Map { address: at, bytes: next - at })? != at {
                return Ok(false);
            }
            self.pages.insert(at, next);
            at = next;
        }
        Ok(true)
    }

    /// Takes back the allocation that starts at a live address, if there is one and it is of a kind that `is_wanted`.
    pub fn free(
        &mut self,
        connection: &mut Connection,
        address: u64,
        is_wanted: impl Fn(MemoryKind) -> bool,
    ) -> Result<()> {
        let Some(&Allocation { made, call, .. }) =
            self.allocations.get(&address).filter(|found| is_wanted(found.made.kind))
        else {
            return Ok(());
        };
        self.allocations.remove(&address);
        if self.by_recorded.get(&made.address) == Some(&address) {
            self.by_recorded.remove(&made.address);
        }
        if self.targets.remove(&(call, 0)).is_some() {
            connection.execute(&Reply::Clear { address, bytes: made.bytes })?;
        }
        Ok(())
    }

    /// The address of a copy of `bytes` that lasts as long as the process, with a NUL after it.
    pub fn keep(&mut self, connection: &mut Connection, bytes: &[u8]) -> Result<u64> {
        if let Some(&address) = self.texts.get(bytes) {
            return Ok(address);
        }
        let size = (bytes.len() as u64 + 1).next_multiple_of(8);
        if self.spare.end - self.spare.start < size {
            let (room, first) = (size.max(1 << 20), map(connection, size.max(1 << 20))?);
            self.spare = first..first + room;
        }
        let address = self.spare.start;
        self.spare.start += size;
        connection.execute(&Reply::Write(vec![Write { address, bytes: bytes.into() }]))?;
        self.texts.insert(bytes.into(), address);
        Ok(address)
    }
}
