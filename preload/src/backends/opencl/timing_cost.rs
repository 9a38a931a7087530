//! Measures what timing adds to a command, which on some GPUs is as much as a small one costs alone.
//!
//! The saving from fewer waits or fewer small copies must not include that. So once in a process, after many of
//! those and when nothing is in flight, a few tiny copies are made with timing and without. They have queues and
//! buffers of their own, so nothing of the program's is behind or ahead of them.

use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_wire::record::Record;

use super::constants::*;
use super::entry_points::*;
use super::query::Object;
use super::queue::Queue;
use super::{Handle, callback, completion, sync};
use crate::intercept::scope::CallScope;

const MOST_BYTES: u64 = 16 << 10;
/// Fewer waits and small copies than this cannot waste a millisecond.
const DUE: u64 = 64;
const MEASURED: u64 = u64::MAX;
const COPIES: usize = 25;
const BYTES: usize = 64;

/// How many waits and small copies the process has made, up to [`DUE`]; and then [`MEASURED`]. Relaxed: it
/// guards no data.
#[derive(Default)]
pub struct Triggers(AtomicU64);

impl Triggers {
    /// Counts one. Returns whether it is time to measure.
    #[inline]
    fn add(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |count| (count < DUE).then(|| count + 1)) == Err(DUE)
    }
}

#[inline]
pub fn note_copy(scope: &CallScope, bytes: u64) {
    if bytes <= MOST_BYTES {
        scope.process().opencl().triggers.add();
    }
}

/// The program has just waited on `handle`, and what has ended has been collected.
#[inline]
pub fn after_sync(scope: &CallScope, handle: Handle, queue: &Queue) {
    if scope.process().opencl().triggers.add() {
        measure(scope, handle, queue);
    }
}

#[cold]
fn measure(scope: &CallScope, handle: Handle, queue: &Queue) -> Option<()> {
    let (process, info) = (scope.process(), Object::queue(scope, handle));
    if !sync::times_every_command(scope) || !process.opencl().queues.are_idle() || callback::is_running() {
        return None;
    }
    process.opencl().triggers.0.compare_exchange(DUE, MEASURED, Relaxed, Relaxed).ok()?;
    (!queue.details().quirks.queues_interfere).then_some(())?;
    let (context, device) = (info.get(CL_QUEUE_CONTEXT)?, info.get(CL_QUEUE_DEVICE)?);
    Object::device(scope, device).get(CL_DEVICE_TYPE).filter(|kind: &u64| kind & CL_DEVICE_TYPE_GPU != 0)?;
    // Profiling that the program asked for is a cost of its own.
    let its_own = if queue.is_hidden() { 0 } else { CL_QUEUE_PROFILING_ENABLE };
    let alone = ticks_to_copy(scope, context, device, its_own, false)?;
    let timed = ticks_to_copy(scope, context, device, CL_QUEUE_PROFILING_ENABLE, true)?;
    let [ticks, blocking_ticks] = [0, 1].map(|kind| timed[kind].saturating_sub(alone[kind]));
    scope.writer.define(Record::TimingCost { ticks, blocking_ticks }, &[]);
    Some(())
}

/// The median length of [`COPIES`] calls, unless one fails. Each gets its number, and a place for its event if `timed`.
fn median_ticks(
    scope: &CallScope,
    timed: bool,
    mut call: impl FnMut(usize, *mut Handle) -> Option<i32>,
) -> Option<u64> {
    let (mut events, mut ticks) = ([Handle::NULL; COPIES], Vec::with_capacity(COPIES));
    for (index, event) in events.iter_mut().enumerate() {
        let begin = scope.writer.clock.now();
        let answer = call(index, if timed { event } else { null_mut() });
        ticks.extend(answer.map(|_| scope.writer.clock.now().0.saturating_sub(begin.0)));
    }
    events.into_iter().for_each(|event| completion::release(scope, event));
    ticks.sort_unstable();
    (ticks.len() == COPIES).then(|| ticks[COPIES / 2])
}

/// How long a call takes that submits a write, and one that waits for a read.
fn ticks_to_copy(
    scope: &CallScope,
    context: Handle,
    device: Handle,
    properties: u64,
    timed: bool,
) -> Option<[u64; 2]> {
    static DATA: [u8; BYTES] = [0; BYTES];
    let (size, errcode_ret, mut room) = (BYTES, null_mut(), DATA);
    // SAFETY: the context and the device are those of a queue that the program is using. All else is ours, and
    // is released only after a copy that blocks.
    unsafe {
        let command_queue =
            scope.own_call(clCreateCommandQueue { context, device, properties, errcode_ret })?;
        let buffer =
            scope.own_call(clCreateBuffer { context, flags: 0, size, host_ptr: null_mut(), errcode_ret });
        let medians = buffer.and_then(|buffer| {
            let write = median_ticks(scope, timed, |index, event| {
                scope.own_call(clEnqueueWriteBuffer {
                    command_queue,
                    buffer,
                    blocking_write: u32::from(index == COPIES - 1),
                    offset: 0,
                    size,
                    ptr: DATA.as_ptr().cast(),
                    num_events_in_wait_list: 0,
                    event_wait_list: null(),
                    event,
                })
            });
            let read = median_ticks(scope, timed, |_, event| {
                scope.own_call(clEnqueueReadBuffer {
                    command_queue,
                    buffer,
                    blocking_read: 1,
                    offset: 0,
                    size,
                    ptr: room.as_mut_ptr().cast(),
                    num_events_in_wait_list: 0,
                    event_wait_list: null(),
                    event,
                })
            });
            scope.own_call(clReleaseMemObject { memobj: buffer });
            Some([write?, read?])
        });
        scope.own_call(clReleaseCommandQueue { command_queue });
        medians
    }
}
