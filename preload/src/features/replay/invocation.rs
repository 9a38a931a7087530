//! Describes a call for the CLI: its arguments, by the entry point's plan, and the memory that it reads or fills.
//!
//! Recording and replaying share this, and it asks no driver. So the targets of a replayed call are what the
//! program's own arguments say, whatever the recording holds.

use xpuprof_api::Handle;
use xpuprof_api::plan::Plan;
use xpuprof_api::schema::Type;
use xpuprof_replay_wire::entry::Invocation;
use xpuprof_replay_wire::{CHUNK, Region};
use xpuprof_wire::pieces::{ARGUMENTS, find_piece, number_at};
use xxhash_rust::xxh3::Xxh3Default;

use super::Replayable;
use crate::features::backend;
use crate::features::capture::Capture;
use crate::intercept::arguments::Arguments;
use crate::sys::probe::Probe;
use crate::sys::valgrind;
use crate::transport::process::Process;

/// Also returns the copy, from which what the driver writes can be had.
///
/// # Safety
/// The arguments are as valid as their API requires.
pub unsafe fn describe(
    api: &dyn Replayable,
    arguments: Arguments,
    process: &Process,
) -> (Invocation, Capture) {
    let backend = backend::of(arguments.function);
    backend.inline_arguments().inspect(|inline| inline.forget(process, arguments));
    let mut copy = Capture::whole(arguments, process);
    let (function, memory, values) = (arguments.function, copy.take(), std::mem::take(&mut copy.values));
    let by_loader = backend.is_loader_call(function);
    let mut invocation = Invocation { function, memory, values, by_loader, ..Invocation::default() };
    // SAFETY: the caller's promise.
    unsafe { api.measure(process, arguments, &mut invocation) };
    (invocation, copy)
}

/// Of as much of the regions as can be read.
pub fn digest(regions: &[Region]) -> u64 {
    let (mut hasher, mut probe) = (Xxh3Default::new(), Probe::new());
    'all: for (address, length) in regions.iter().flat_map(|region| region.runs(0, usize::MAX)) {
        for offset in (0..length).step_by(CHUNK) {
            let wanted = CHUNK.min(length - offset);
            let found = probe.read(address as usize + offset, wanted);
            hasher.update(found);
            if found.len() < wanted {
                break 'all;
            }
        }
    }
    let mut digest = [hasher.digest()];
    valgrind::define(&mut digest);
    digest[0]
}

/// The bytes of no known type that a call hands to the device: kernels' arguments and patterns.
pub fn opaque_values(invocation: &Invocation) -> impl Iterator<Item = &[u8]> {
    let (plan, layout) = Plan::of(invocation.function);
    let arguments = find_piece(&invocation.memory, ARGUMENTS).unwrap_or_default();
    let leads = plan
        .layout(layout)
        .1
        .iter()
        .filter(|lead| lead.read && matches!(lead.kind, Type::Byte | Type::Answer));
    let addresses =
        leads.filter_map(move |lead| number_at(arguments, lead.offset.into(), 8).filter(|&at| at != 0));
    addresses
        .filter_map(|at| find_piece(&invocation.memory, at))
        .chain(invocation.values.iter().map(Vec::as_slice))
}

/// As many of the words at `first` as can be read. The driver has yet to accept the count.
pub fn probed<T>(first: *const T, count: u32) -> Vec<u64> {
    Arguments::probe_words(first.cast(), count).into_iter().map(Handle::key).collect()
}

pub fn run<T>(address: *const T, bytes: usize) -> Region {
    Region::run(address as u64, if address.is_null() { 0 } else { bytes as u64 })
}

/// As much of each of the call's sources as can be read.
pub fn source_bytes(invocation: &Invocation) -> impl Iterator<Item = &[u8]> {
    invocation
        .sources
        .iter()
        .map(|source| Probe::new().read(source.address as usize, source.bytes() as usize))
}
