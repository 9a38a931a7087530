//! Turns profiling on for the program's queues, and answers the program's queries as if it were off.

use std::sync::atomic::Ordering::Relaxed;

use super::Handle;
use super::completion;
use super::completion::Waited;
use super::constants::*;
use super::entry_points::*;
use super::query::Object;
use super::queue::Queue;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

fn wants_profiling(scope: &CallScope, properties: u64) -> bool {
    scope.may_time() && properties & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE) == 0
}

/// Makes a queue with the `profiled` arguments if there are any and the driver takes them, else with the
/// program's. `profiled` has no place for an error code: only the last attempt's is the program's.
unsafe fn create<R: EntryPoint<Output = Handle>>(
    scope: &CallScope,
    args: R,
    profiled: Option<R>,
    code: *mut i32,
    given: Option<Vec<u64>>,
) -> Handle {
    let mut hidden = false;
    // SAFETY: the caller's promise that both sets of arguments are fit, and that `code` is null or writable.
    let (handle, answer) = scope.time::<R>(|| unsafe {
        let Some(handle) = profiled.and_then(|args| scope.own_call(args)) else {
            return args.call(scope.driver.function(R::ID));
        };
        hidden = true;
        if let Some(code) = code.as_mut() {
            *code = 0;
        }
        (handle, 0)
    });
    scope.guarded(|| {
        scope.record(answer);
        if answer.error == 0 {
            Queue::created(scope, handle, hidden, given.filter(|_| hidden));
        }
    });
    handle
}

impl clCreateCommandQueue {
    pub unsafe fn intercept(self, scope: &CallScope) -> Handle {
        let profiled = Self {
            properties: self.properties | CL_QUEUE_PROFILING_ENABLE,
            errcode_ret: std::ptr::null_mut(),
            ..self
        };
        // SAFETY: the program's arguments, and the same with one more flag.
        unsafe {
            create(
                scope,
                self,
                wants_profiling(scope, self.properties).then_some(profiled),
                self.errcode_ret,
                None,
            )
        }
    }
}

/// A property list with the zero that ends it, or nothing for a null one; and the same with profiling on.
///
/// # Safety
/// `list` is null, or pairs of names and values followed by a zero.
unsafe fn with_profiling(scope: &CallScope, list: *const u64) -> Option<(Vec<u64>, Vec<u64>)> {
    // SAFETY: the caller's promise.
    let given = unsafe {
        let length = if list.is_null() {
            0
        } else {
            (0..).step_by(2).find(|&index| *list.add(index as usize) == 0)? + 1
        };
        super::array(list, length).to_vec()
    };
    let mut profiled = if given.is_empty() { vec![0] } else { given.clone() };
    let name = u64::from(CL_QUEUE_PROPERTIES);
    let pair = profiled.chunks(2).position(|pair| pair[0] == name).unwrap_or_else(|| {
        profiled.splice(0..0, [name, 0]);
        0
    });
    let flags = &mut profiled[2 * pair + 1];
    wants_profiling(scope, *flags).then(|| *flags |= CL_QUEUE_PROFILING_ENABLE)?;
    Some((given, profiled))
}

macro_rules! create_with_properties {
    ($($call:ident),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> Handle {
                // SAFETY: the program's arguments, and the same with a list that outlives the call.
                unsafe {
                    let (given, list) = scope.guarded(|| with_profiling(scope, self.properties)).flatten().unzip();
                    let profiled = list.as_ref().map(|list| Self { properties: list.as_ptr(), errcode_ret: std::ptr::null_mut(), ..self });
                    create(scope, self, profiled, self.errcode_ret, given)
                }
            }
        }
    )*};
}
create_with_properties!(clCreateCommandQueueWithProperties, clCreateCommandQueueWithPropertiesKHR);

impl clCreatePerfCountersCommandQueueINTEL {
    /// The driver makes one only with profiling on.
    pub unsafe fn intercept(self, scope: &CallScope) -> Handle {
        // SAFETY: the program's arguments.
        unsafe { create(scope, self, None, self.errcode_ret, None) }
    }
}

impl clGetCommandQueueInfo {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let queue = Queue::known(scope, self.command_queue);
        if let (Some(queue), CL_QUEUE_REFERENCE_COUNT) = (queue, self.param_name) {
            // Some drivers count the events that we hold.
            scope.guarded(|| completion::collect(scope, queue, Waited::Nothing));
        }
        let Some(queue) = queue.filter(|queue| queue.is_hidden()) else {
            // SAFETY: the program's arguments.
            return unsafe { scope.call(self) };
        };
        let (code, answer) = scope.time::<Self>(|| {
            // SAFETY: the program's arguments.
            let code = unsafe { self.hide_profiling(scope, queue) };
            (code, code)
        });
        scope.record(answer);
        code
    }

    unsafe fn hide_profiling(self, scope: &CallScope, queue: &Queue) -> i32 {
        let (real, value) = (scope.driver.function(Self::ID), self.param_value.cast::<u64>());
        // SAFETY: the program's arguments; the driver has written what is read.
        unsafe {
            if self.param_name == CL_QUEUE_PROPERTIES_ARRAY
                && let Some(list) = scope.guarded(|| self.unprofiled_list(scope, queue)).flatten()
            {
                return self.answer_with(&list);
            }
            let code = self.call(real).0;
            if code == 0 && self.param_name == CL_QUEUE_PROPERTIES && !value.is_null() {
                value.write_unaligned(value.read_unaligned() & !CL_QUEUE_PROFILING_ENABLE);
            }
            code
        }
    }

    /// The property list that the driver would have. `None` if it has none to give.
    fn unprofiled_list(self, scope: &CallScope, queue: &Queue) -> Option<Vec<u64>> {
        let mut list = Object::queue(scope, self.command_queue).list::<u64>(CL_QUEUE_PROPERTIES_ARRAY);
        // Intel's GPU driver makes up a list for a queue that was given only flags.
        let (pairs, _) = list.as_chunks_mut::<2>();
        let [_, flags] = pairs.iter_mut().find(|[name, _]| *name == u64::from(CL_QUEUE_PROPERTIES))?;
        *flags &= !CL_QUEUE_PROFILING_ENABLE;
        let list = lock(&queue.given).clone().unwrap_or(list);
        Some(if list == [0] && queue.details().quirks.drops_empty_list { Vec::new() } else { list })
    }

    /// # Safety
    /// The places for the answer and its size are null, or as large as the call says.
    unsafe fn answer_with(self, list: &[u64]) -> i32 {
        let size = size_of_val(list);
        // SAFETY: the caller's promise.
        unsafe {
            if !self.param_value.is_null() {
                if self.param_value_size < size {
                    return CL_INVALID_VALUE;
                }
                self.param_value.cast::<u8>().copy_from_nonoverlapping(list.as_ptr().cast(), size);
            }
            if !self.param_value_size_ret.is_null() {
                self.param_value_size_ret.write_unaligned(size);
            }
        }
        0
    }
}

impl clSetCommandQueueProperty {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let queue = Queue::known(scope, self.command_queue);
        let turns_off = self.enable == 0 && scope.may_time() && queue.is_some_and(Queue::is_profiled);
        let kept = if turns_off { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let changed = |_, _| {
            let Some(queue) = queue else { return };
            // SAFETY: the driver has just written there.
            if let Some(old) = unsafe { self.old_properties.as_mut() }.filter(|_| queue.is_hidden()) {
                *old &= !CL_QUEUE_PROFILING_ENABLE;
            }
            if self.properties & CL_QUEUE_PROFILING_ENABLE != 0 {
                queue.hidden.store(turns_off, Relaxed);
            }
            Queue::define(scope, self.command_queue);
        };
        // SAFETY: the program's arguments, less a flag.
        unsafe { scope.call_then(Self { properties: self.properties & !kept, ..self }, changed) }
    }
}

impl clGetEventProfilingInfo {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let is_hidden = || {
            let queue = Object::event(scope, self.event).get(CL_EVENT_COMMAND_QUEUE);
            queue.is_some_and(|queue| scope.process().opencl().queues.is_hidden(queue))
        };
        if scope.guarded(is_hidden) != Some(true) {
            // SAFETY: the program's arguments.
            return unsafe { scope.call(self) };
        }
        let (code, answer) =
            scope.time::<Self>(|| (CL_PROFILING_INFO_NOT_AVAILABLE, CL_PROFILING_INFO_NOT_AVAILABLE));
        scope.record(answer);
        code
    }
}
