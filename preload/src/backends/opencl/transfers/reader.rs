//! Reads buffers back through the program's own queue, with commands that do not block and are not recorded.

use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use crate::backends::opencl::constants::*;
use crate::backends::opencl::entry_points::*;
use crate::backends::opencl::query::Object;
use crate::backends::opencl::queue::Queue;
use crate::backends::opencl::{Handle, callback, poll};
use crate::features::transfers::{Fetched, MemoryRef, Reader, Unfinished};
use crate::intercept::scope::CallScope;

pub struct OnQueue {
    /// `None` if the program has given something else.
    pub queue: Option<Handle>,
    /// The program's copy is one of SVM, and not of USM.
    pub is_svm: bool,
}

/// The event of a command of ours.
struct Ours(Handle);

impl Unfinished for Ours {
    fn has_ended(&self, scope: &CallScope) -> bool {
        self.end(scope, Duration::ZERO).is_some()
    }
}

impl Ours {
    /// As [`outcome`]. An event that has ended is released.
    fn end(&self, scope: &CallScope, limit: Duration) -> Option<bool> {
        outcome(scope, self.0, limit).inspect(|_| self.release(scope))
    }

    fn release(&self, scope: &CallScope) {
        // SAFETY: the reference is ours.
        unsafe { scope.own_call(clReleaseEvent { event: self.0 }) };
    }
}

/// Whether the event has ended well, or `None` if it is not known to have ended within the limit.
fn outcome(scope: &CallScope, event: Handle, limit: Duration) -> Option<bool> {
    match poll::until_over(limit, || Object::event(scope, event).get(CL_EVENT_COMMAND_EXECUTION_STATUS)) {
        Some(CL_COMPLETE) => Some(true),
        Some(..CL_COMPLETE) => Some(false),
        _ => None,
    }
}

fn flush(scope: &CallScope, command_queue: Handle) {
    // SAFETY: the program holds each queue that this is given.
    unsafe { scope.own_call(clFlush { command_queue }) };
}

/// Waits for a read-back's command, which the queue has just taken.
fn wait(scope: &CallScope, queue: Handle, event: Handle, limit: Duration) -> Fetched {
    flush(scope, queue);
    match Ours(event).end(scope, limit) {
        Some(true) => Fetched::Done,
        Some(false) => Fetched::Refused,
        None => Fetched::Pending(Box::new(Ours(event))),
    }
}

/// The arguments of an enqueue that waits for nothing, and gives an event.
macro_rules! plain {
    ($call:ident, $queue:expr, $event:expr, $($field:ident: $value:expr),*) => {
        $call {
            command_queue: $queue,
            num_events_in_wait_list: 0,
            event_wait_list: null(),
            event: $event,
            $($field: $value),*
        }
    };
}

impl Reader for OnQueue {
    fn settle(&mut self, scope: &CallScope, waits: &[Handle], limit: Duration) -> bool {
        let (Some(command_queue), mut event) = (self.queue, Handle::NULL) else { return false };
        // The program need not have flushed the queues that it waits for yet.
        waits
            .iter()
            .filter_map(|&event| Object::event(scope, event).get(CL_EVENT_COMMAND_QUEUE))
            .filter(|&queue| Queue::known(scope, queue).is_some_and(Queue::is_defined))
            .for_each(|queue| flush(scope, queue));
        // The driver may refuse the program's copy, so our marker must not be left waiting in its place.
        let since = Instant::now();
        let ends_well = |event| outcome(scope, event, limit.saturating_sub(since.elapsed())) == Some(true);
        if !waits.iter().copied().all(ends_well) {
            return false;
        }
        let marker = clEnqueueMarkerWithWaitList {
            command_queue,
            num_events_in_wait_list: waits.len() as u32,
            event_wait_list: if waits.is_empty() { null() } else { waits.as_ptr() },
            event: &raw mut event,
        };
        // SAFETY: the queue and the events are those that the program is about to give the driver.
        if unsafe { scope.own_call(marker) }.is_none() {
            return false;
        }
        flush(scope, command_queue);
        let is_reached = ends_well(event);
        Ours(event).release(scope);
        is_reached
    }

    fn fetch(
        &mut self,
        scope: &CallScope,
        from: MemoryRef,
        _: Handle,
        into: &mut [u8],
        limit: Duration,
    ) -> Fetched {
        let (Some(queue), mut event) = (self.queue, Handle::NULL) else { return Fetched::Refused };
        let (place, ptr, size) = (&raw mut event, into.as_mut_ptr().cast(), into.len());
        // SAFETY: the bytes are within a live buffer, and `into` lasts until they have come.
        let taken = unsafe {
            let read = |buffer, offset| {
                scope.own_call(plain!(
                    clEnqueueReadBuffer, queue, place,
                    buffer: buffer, blocking_read: 0, offset: offset, size: size, ptr: ptr
                ))
            };
            let svm = || {
                scope.own_call(plain!(
                    clEnqueueSVMMemcpy, queue, place,
                    blocking_copy: 0, dst_ptr: ptr, src_ptr: from.at as _, size: size
                ))
            };
            let usm = || {
                scope.own_call(plain!(
                    clEnqueueMemcpyINTEL, queue, place,
                    blocking: 0, dst_ptr: ptr, src_ptr: from.at as _, size: size
                ))
            };
            match from.object {
                Handle::NULL if self.is_svm => svm(),
                Handle::NULL => usm().or_else(svm),
                buffer => match read(buffer, from.at as usize) {
                    None => match through_a_copy(scope, queue, from, size, limit, read) {
                        Some(Fetched::Done) => Some(0),
                        failed => return failed.unwrap_or(Fetched::Refused),
                    },
                    taken => taken,
                },
            }
        };
        taken.map_or(Fetched::Refused, |_| wait(scope, queue, event, limit))
    }

    fn is_in_callback(&self) -> bool {
        callback::is_running()
    }
}

/// For a buffer whose flags keep the host from reading it: has `read` take the bytes from a buffer of our own.
/// `Done` says that the queue has taken that read.
///
/// # Safety
/// The bytes are within a live buffer of the queue's context.
unsafe fn through_a_copy(
    scope: &CallScope,
    queue: Handle,
    from: MemoryRef,
    size: usize,
    limit: Duration,
    read: impl FnOnce(Handle, usize) -> Option<i32>,
) -> Option<Fetched> {
    let (context, mut event) = (Object::queue(scope, queue).get(CL_QUEUE_CONTEXT)?, Handle::NULL);
    // SAFETY: the caller's promise. The driver keeps our buffer until its commands have ended.
    unsafe {
        let memobj = scope.own_call(clCreateBuffer {
            context,
            flags: 0,
            size,
            host_ptr: null_mut(),
            errcode_ret: null_mut(),
        })?;
        let copy = plain!(
            clEnqueueCopyBuffer, queue, &raw mut event,
            src_buffer: from.object, dst_buffer: memobj, src_offset: from.at as usize, dst_offset: 0, size: size
        );
        let taken = scope.own_call(copy).and_then(|_| match wait(scope, queue, event, limit) {
            Fetched::Done => read(memobj, 0).map(|_| Fetched::Done),
            failed => Some(failed),
        });
        scope.own_call(clReleaseMemObject { memobj });
        taken
    }
}
