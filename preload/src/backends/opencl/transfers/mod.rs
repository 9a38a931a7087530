//! OpenCL's part in [`crate::features::transfers`]: what each enqueue does to memory.

mod objects;
mod reader;

use std::ffi::c_void;

use xpuprof_api::Class;
use xpuprof_wire::transfers::Mode;

use super::OpenCl;
use super::constants::*;
use super::entry_points::*;
use super::query::Object;
use super::queue::Queue;
use super::{Handle, id};
use crate::features::transfers::MemoryEffects;
use crate::features::transfers::{MemoryRef, Op, Reader, Step, Submission, ledger};
use crate::intercept::arguments::{Arguments, match_call};
use crate::intercept::scope::CallScope;

impl MemoryEffects for OpenCl {
    unsafe fn after(&self, scope: &CallScope, arguments: Arguments, output: u64) {
        // SAFETY: the caller's promise.
        unsafe { objects::after(scope, arguments, output) }
    }

    fn before(&self, scope: &CallScope, arguments: Arguments) -> Option<(Submission, Box<dyn Reader>)> {
        objects::before(scope, arguments);
        let roles = arguments.roles();
        let op = (roles.class == Class::Submit).then(|| describe(scope, arguments))??;
        // A command buffer's call starts with a count, and any other with a queue, which may be no queue.
        let queue = Some(Handle(arguments.word(0))).filter(|_| !matches!(op, Op::Unknown));
        let queue = queue.filter(|&queue| Queue::known(scope, queue).is_some_and(Queue::is_defined));
        let device = match op {
            Op::Launch { .. } => queue.and_then(|queue| Object::queue(scope, queue).get(CL_QUEUE_DEVICE)),
            _ => None,
        };
        let waits =
            if let Op::Copy { .. } = op { arguments.unchecked_handles(roles.waits) } else { Vec::new() };
        // A released queue is forgotten once it is drained.
        ledger(scope).end_downloads(|queue| {
            queue != Handle::NULL && Queue::known(scope, queue).is_none_or(|queue| queue.pending.is_empty())
        });
        let submission = Submission {
            steps: vec![Step { op, index: Some(0), waits, is_gated: false }],
            queue: queue.unwrap_or_default(),
            device: device.unwrap_or_default(),
            blocks: roles.blocking.is_some_and(|at| arguments.count(at) != 0),
            is_recorded: false,
        };
        Some((
            submission,
            Box::new(reader::OnQueue { queue, is_svm: arguments.function == id::clEnqueueSVMMemcpy }),
        ))
    }
}

/// `None` for a command that leaves all bytes as they are, and passes none on.
fn describe(scope: &CallScope, arguments: Arguments) -> Option<Op> {
    let copy = |from, to, bytes: usize| Op::Copy { from, to, bytes: bytes as u64 };
    let fill = |to, bytes: usize| Op::Fill { to, bytes: bytes as u64 };
    let (whole, at) =
        (|object| MemoryRef::within(object, 0), |pointer: *const c_void| MemoryRef::of(pointer));
    let map =
        |spot, flags| Op::Touch(vec![(spot, if flags == CL_MAP_READ { Mode::READ } else { Mode::BOTH })]);
    Some(match_call! { arguments, |a|
        clEnqueueNDRangeKernel | clEnqueueNDCountKernelINTEL | clEnqueueTask =>
            ledger(scope).kernels.launch(a.kernel),
        clEnqueueReadBuffer => copy(MemoryRef::within(a.buffer, a.offset), at(a.ptr), a.size),
        clEnqueueWriteBuffer => copy(at(a.ptr), MemoryRef::within(a.buffer, a.offset), a.size),
        clEnqueueCopyBuffer =>
            copy(MemoryRef::within(a.src_buffer, a.src_offset), MemoryRef::within(a.dst_buffer, a.dst_offset), a.size),
        clEnqueueSVMMemcpy | clEnqueueMemcpyINTEL => copy(at(a.src_ptr), at(a.dst_ptr), a.size),
        clEnqueueFillBuffer => fill(MemoryRef::within(a.buffer, a.offset), a.size),
        clEnqueueSVMMemFill => fill(at(a.svm_ptr), a.size),
        clEnqueueMemFillINTEL | clEnqueueMemsetINTEL => fill(at(a.dst_ptr), a.size),
        clEnqueueReadBufferRect => Op::between(whole(a.buffer), at(a.ptr)),
        clEnqueueWriteBufferRect => Op::between(at(a.ptr), whole(a.buffer)),
        clEnqueueCopyBufferRect => Op::between(whole(a.src_buffer), whole(a.dst_buffer)),
        clEnqueueCopyImageToBuffer => Op::between(whole(a.src_image), whole(a.dst_buffer)),
        clEnqueueCopyBufferToImage => Op::between(whole(a.src_buffer), whole(a.dst_image)),
        clEnqueueReadImage => Op::between(whole(a.image), at(a.ptr)),
        clEnqueueWriteImage => Op::between(at(a.ptr), whole(a.image)),
        clEnqueueMapBuffer => map(whole(a.buffer), a.map_flags),
        clEnqueueSVMMap => map(at(a.svm_ptr), a.flags),
        clEnqueueCopyImage | clEnqueueFillImage | clEnqueueMapImage | clEnqueueUnmapMemObject | clEnqueueSVMUnmap
            | clEnqueueMarker | clEnqueueMarkerWithWaitList | clEnqueueBarrier | clEnqueueBarrierWithWaitList
            | clEnqueueWaitForEvents | clEnqueueMigrateMemObjects | clEnqueueSVMMigrateMem
            | clEnqueueMigrateMemINTEL | clEnqueueMemAdviseINTEL | clEnqueueSVMFree => return None,
        ; Op::Unknown
    })
}
