//! Describes a command by the arguments of the call that submitted it.

use xpuprof_wire::clock::Ticks;
use xpuprof_wire::late::{Operation, Side, Submission};

use super::abi::{BY_ADDRESS, MEMORY_TYPE, ON_HOST};
use super::call::Call;
use super::devices::Placed;
use super::entry_points::{End, Fields, Work};
use super::preparation::Prepared;
use super::recording::Recorded;

/// A command that the driver has taken.
pub struct Submitted {
    pub submission: Submission,
    /// Its device had been defined by then.
    pub known_at: Ticks,
    /// The call waited for the device.
    pub waited: bool,
    /// The command had ended when the call returned.
    pub has_ended: bool,
}

impl Call<'_> {
    /// `None` if the command went into a graph.
    ///
    /// # Safety
    /// The driver has accepted the call.
    #[inline]
    pub unsafe fn submitted(&self, prepared: Prepared, recorded: Recorded) -> Option<Submitted> {
        // SAFETY: the caller's promise.
        let (handle, operation) = unsafe { (self.stream_handle(), self.operation(prepared.name)?) };
        if self.is_captured(handle) {
            return None;
        }
        let expect = self.expect(prepared, recorded);
        // What CUDA's manual promises of copies, under "API synchronization behavior". One from pageable memory waits
        // for the stream, but may return once its data are staged.
        let (waited, has_ended) = match (operation, self.entry_point.stream.is_some()) {
            (Operation::Copy { from: Side::Device, to: Side::Pageable, .. }, _) => (true, true),
            (Operation::Copy { from: Side::Device, to: Side::Pinned, .. }, false) => (true, true),
            (Operation::Copy { from: Side::Pageable | Side::Pinned, .. }, false) => (true, false),
            _ => (false, false),
        };
        let correlation = self.data.correlationId;
        let (Placed { stream, context }, known_at) = self.stream(handle)?;
        let submission = Submission { correlation, context, stream, expect, operation };
        Some(Submitted { submission, known_at, waited, has_ended })
    }

    /// `None` if there is nothing to do.
    unsafe fn operation(&self, name: u64) -> Option<Operation> {
        let kernel = |fields: Fields, at| Operation::Kernel {
            kernel: name,
            grid: fields.get(at),
            block: fields.get(at + 12),
        };
        // SAFETY: the caller's promise, and these calls' first parameter is a pointer to their struct.
        let first = || unsafe { self.parameters.target(0) };
        Some(match self.entry_point.work {
            Work::None => return None,
            Work::Kernel(grid) => kernel(self.parameters, grid),
            Work::ConfiguredKernel => kernel(first(), 0),
            Work::Graph => Operation::Graph { graph: self.parameters.word(0), name },
            Work::Fill { sizes, element_bytes } => {
                let bytes = self.parameters.product(&sizes).saturating_mul(element_bytes.into());
                Operation::Fill { bytes: Some((bytes != 0).then_some(bytes)?) }
            }
            Work::Copy { in_struct, from, to, sizes, .. } => {
                let fields = if in_struct { first() } else { self.parameters };
                let bytes = Some(fields.product(&sizes)).filter(|&bytes| bytes != 0)?;
                Operation::Copy {
                    from: self.side(fields, from),
                    to: self.side(fields, to),
                    bytes: Some(bytes),
                }
            }
            Work::Batch => Operation::Copy { from: Side::Unknown, to: Side::Unknown, bytes: None },
        })
    }

    #[inline(never)]
    fn side(&self, fields: Fields, end: End) -> Side {
        let pointer = match end.memory_type.map(|at| fields.get(at)) {
            None => end.host.or(end.address),
            Some(ON_HOST) => end.host,
            Some(BY_ADDRESS) => end.address,
            Some(_) => None,
        };
        let Some(pointer) = pointer else { return Side::Device };
        let mut memory_type = 0;
        // SAFETY: the one attribute has a place. This form takes any address, and leaves zero for a foreign one.
        let result = unsafe {
            (self.tracer.driver.cuPointerGetAttributes)(
                1,
                &MEMORY_TYPE,
                &&raw mut memory_type,
                fields.get(pointer),
            )
        };
        match memory_type {
            _ if result != 0 => Side::Unknown,
            0 => Side::Pageable,
            ON_HOST => Side::Pinned,
            _ => Side::Device,
        }
    }
}
