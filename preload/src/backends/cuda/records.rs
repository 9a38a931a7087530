//! Turns CUPTI's activity records into descriptions.

use std::ffi::CStr;

use xpuprof_wire::late::{Description, Late, Operation, Side, Stream};
use xpuprof_wire::record::Record;

use super::abi::*;
use super::buffers::Records;
use super::tracer::{Tracer, own_scope, publish};
use super::{clock, names};
use crate::transport::writer::ThreadWriter;

/// The stream that stands for the driver's own migrations.
const NO_STREAM: u32 = u32::MAX;

/// `None` if the record is too short to be one.
fn view<T>(record: &[u8]) -> Option<&T> {
    // SAFETY: there is room, the address is aligned, and any bits are a value of each struct that this is used for.
    (record.len() >= size_of::<T>() && record.as_ptr().cast::<T>().is_aligned())
        .then(|| unsafe { &*record.as_ptr().cast() })
}

/// A [`Reader`](super::buffers::Reader).
pub fn read(records: Records, dropped: usize) {
    let Some(scope) = own_scope().filter(|scope| scope.may_time()) else { return };
    let Some(tracer) = Tracer::of(&scope) else { return };
    let reader = Reader { tracer, writer: scope.writer };
    let mut sampled = 0;
    // Not `CallScope::guarded`: this is no thread of the program's, so its time is not the program's loss.
    let described = crate::sys::heap::guarded(|| {
        for (kind, record) in records {
            if let Some(description) = reader.describe(kind, record) {
                sampled += u64::from(is_sampled(description.operation));
                publish(scope.writer, Late::Described { description });
            }
        }
        clock::publish_reading(scope.writer);
        tracer.windows.count(sampled);
        if dropped != 0 {
            scope
                .writer
                .untraced("CUPTI dropped some of its records, so commands may lack times or be missing.");
        }
    });
    if described.is_none() {
        scope.process().close();
    }
}

/// Whether `--sample` times such commands by chance.
fn is_sampled(operation: Operation) -> bool {
    matches!(
        operation,
        Operation::Kernel { .. }
            | Operation::Fill { .. }
            | Operation::Copy { from: Side::Device, to: Side::Device, .. }
    )
}

struct Reader<'a> {
    tracer: &'a Tracer,
    writer: &'a ThreadWriter,
}

impl Reader<'_> {
    fn describe(&self, kind: u32, record: &[u8]) -> Option<Description> {
        macro_rules! description {
            ($record:ident, $operation:expr) => {
                Some(Description {
                    correlation: $record.correlationId,
                    stream: self.stream($record.deviceId, $record.streamId)?,
                    start: $record.start,
                    end: $record.end,
                    operation: $operation,
                })
            };
        }
        match kind {
            KERNEL => {
                let kernel = view::<KernelRecord>(record)?;
                description!(kernel, self.kernel(kernel))
            }
            COPY => {
                let copy = view::<CopyRecord>(record)?;
                let (from, to) = sides(copy);
                description!(copy, Operation::Copy { from, to, bytes: Some(copy.bytes) })
            }
            PEER_COPY => {
                let copy = view::<PeerCopyRecord>(record)?;
                description!(
                    copy,
                    Operation::Copy { from: Side::Device, to: Side::Device, bytes: Some(copy.bytes) }
                )
            }
            FILL => {
                let fill = view::<FillRecord>(record)?;
                description!(fill, Operation::Fill { bytes: Some(fill.bytes) })
            }
            MANAGED => self.migration(view(record)?),
            _ => None,
        }
    }

    fn stream(&self, device: u32, id: u32) -> Option<Stream> {
        Some(Stream { device: self.tracer.devices.handle(self.writer, device)?, id })
    }

    fn kernel(&self, record: &KernelRecord) -> Operation {
        let name =
            // SAFETY: CUPTI gives a C string that it keeps, or null.
            if record.name.is_null() { c"" } else { unsafe { CStr::from_ptr(record.name) } }.to_bytes();
        let (registers, private_bytes) = (record.registersPerThread.into(), record.localMemoryPerThread);
        let dynamic_bytes = record.dynamicSharedMemory;
        let shared_bytes = record.staticSharedMemory.saturating_add(dynamic_bytes);
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let resources = [pair(registers, private_bytes), pair(shared_bytes, dynamic_bytes)];
        let handle = resources.into_iter().fold(names::handle_of(name), names::variant_of);
        let late = Late::Kernel { handle, registers, shared_bytes, dynamic_bytes, private_bytes };
        self.tracer.known.add(handle, || self.writer.define(Record::Late { late }, name));
        let (grid, block) =
            ([record.gridX, record.gridY, record.gridZ], [record.blockX, record.blockY, record.blockZ]);
        Operation::Kernel { kernel: handle, grid, block }
    }

    fn migration(&self, record: &ManagedRecord) -> Option<Description> {
        let (from, to, device) = match record.counterKind {
            MOVED_TO_DEVICE => (Side::Host, Side::Device, record.dstId),
            MOVED_TO_HOST => (Side::Device, Side::Host, record.srcId),
            MOVED_BETWEEN_DEVICES => (Side::Device, Side::Device, record.dstId),
            kind => {
                let on_host = u64::from(kind == HOST_FAULT);
                let on_devices = if kind == DEVICE_FAULTS { record.value } else { 0 };
                publish(self.writer, Late::Faults { at: record.start, on_host, on_devices });
                return None;
            }
        };
        let operation = Operation::Migrate { from, to, bytes: record.value };
        let stream = self.stream(device, NO_STREAM)?;
        Some(Description { correlation: 0, stream, start: record.start, end: record.end, operation })
    }
}

fn sides(copy: &CopyRecord) -> (Side, Side) {
    let host = |memory| match memory {
        PAGEABLE => Side::Pageable,
        PINNED => Side::Pinned,
        _ => Side::Host,
    };
    match copy.copyKind {
        0 => (Side::Unknown, Side::Unknown),
        HOST_TO_DEVICE | HOST_TO_ARRAY => (host(copy.srcKind), Side::Device),
        DEVICE_TO_HOST | ARRAY_TO_HOST => (Side::Device, host(copy.dstKind)),
        HOST_TO_HOST => (host(copy.srcKind), host(copy.dstKind)),
        _ => (Side::Device, Side::Device),
    }
}
