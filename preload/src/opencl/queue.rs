//! Turns profiling on for the program's queues, and answers its questions as if it were off.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use xpuprof_wire::record::Record;

use super::completion::{self, Submitted, Waited};
use super::constants::*;
use super::query::Object;
use super::rows::*;
use super::{Handle, device, sync};
use crate::driver::Driver;
use crate::pending::Pending;
use crate::process::lock;
use crate::row::Row;
use crate::scope::Scope;

/// Its flags are `Relaxed`: they change when the queue is made, before the program can share it.
#[derive(Default)]
pub struct Queue {
    pub pending: Pending<Submitted>,
    /// Its driver, for when its commands are collected in a call to another.
    pub driver: Mutex<Option<&'static Driver>>,
    /// Since the last sync, a command has waited for events, which may be other queues'.
    pub has_waited: AtomicBool,
    /// The CLI has its definition, and the program has not released it.
    defined: AtomicBool,
    /// The program's references. Zero for a queue that it has released, or that we did not see it make.
    references: AtomicU64,
    /// As the driver has them.
    properties: AtomicU64,
    /// Profiling is on, and the program did not ask for it.
    hidden: AtomicBool,
    /// The property list that the program gave, where we gave another.
    given: Mutex<Option<Vec<u64>>>,
}

impl Queue {
    /// A queue that the program is about to use. One that was made where we could not see, as before a
    /// fork, is taken as it is.
    #[inline]
    pub fn find(scope: &Scope, handle: Handle) -> Option<&'static Self> {
        match Self::known(scope, handle) {
            // Acquire: a command on this queue is stamped after its definition.
            Some(queue) if queue.defined.load(Acquire) => Some(queue),
            _ => scope.contain(|| Self::define(scope, handle)).flatten(),
        }
    }

    #[inline]
    pub fn known(scope: &Scope, handle: Handle) -> Option<&'static Self> {
        scope.process().opencl.queues.get(handle)
    }

    pub fn of_event(scope: &Scope, event: Handle) -> Option<&'static Self> {
        Self::known(scope, Object::event(scope, event).get(CL_EVENT_COMMAND_QUEUE)?)
    }

    #[cold]
    fn define(scope: &Scope, handle: Handle) -> Option<&'static Self> {
        let info = Object::queue(scope, handle);
        let device = device::announce(scope, info.get(CL_QUEUE_DEVICE)?).key();
        let queue = scope.process().opencl.queues.entry(handle);
        queue.properties.store(info.get(CL_QUEUE_PROPERTIES).unwrap_or(0), Relaxed);
        *lock(&queue.driver) = Some(scope.driver);
        let in_order = queue.is_in_order();
        let record = Record::Queue { handle: handle.key(), device, in_order, tile: None, engine: None };
        queue.defined.store(scope.outlet.define(record, &[]), Release);
        Some(queue)
    }

    /// Whether the program holds it.
    pub fn is_defined(&self) -> bool {
        self.defined.load(Relaxed)
    }

    fn is_counted(&self) -> bool {
        self.references.load(Relaxed) != 0
    }

    #[inline]
    pub fn is_in_order(&self) -> bool {
        self.properties.load(Relaxed) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    #[inline]
    pub fn is_profiled(&self) -> bool {
        self.properties.load(Relaxed) & CL_QUEUE_PROFILING_ENABLE != 0
    }

    pub fn is_hidden(&self) -> bool {
        self.hidden.load(Relaxed)
    }
}

fn wants_profiling(scope: &Scope, properties: u64) -> bool {
    scope.may_time() && properties & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE) == 0
}

/// Makes a queue with the `profiled` arguments if there are any and the driver takes them, else with the
/// program's. `profiled` has no place for an error code: only the last attempt's is the program's.
unsafe fn create<R: Row<Output = Handle>>(
    scope: &Scope,
    args: R,
    profiled: Option<R>,
    code: *mut i32,
    given: Option<Vec<u64>>,
) -> Handle {
    let mut hidden = false;
    // SAFETY: the caller's promise that both sets of arguments are fit, and that `code` is null or writable.
    let (handle, answer) = scope.time::<R>(|| unsafe {
        let Some(handle) = profiled.and_then(|args| scope.ask(args)) else {
            return args.call(scope.driver.function(R::ID));
        };
        hidden = true;
        if let Some(code) = code.as_mut() {
            *code = 0;
        }
        (handle, 0)
    });
    scope.contain(|| {
        scope.record(answer);
        if let Some(queue) = (answer.error == 0).then(|| Queue::define(scope, handle)).flatten() {
            queue.references.store(1, Relaxed);
            queue.hidden.store(hidden, Relaxed);
            *lock(&queue.given) = given.filter(|_| hidden);
        }
    });
    handle
}

impl clCreateCommandQueue {
    pub unsafe fn intercept(self, scope: &Scope) -> Handle {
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
unsafe fn with_profiling(scope: &Scope, list: *const u64) -> Option<(Vec<u64>, Vec<u64>)> {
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
    ($($row:ident),*) => {$(
        impl $row {
            pub unsafe fn intercept(self, scope: &Scope) -> Handle {
                // SAFETY: the program's arguments, and the same with a list that outlives the call.
                unsafe {
                    let (given, list) = scope.contain(|| with_profiling(scope, self.properties)).flatten().unzip();
                    let profiled = list.as_ref().map(|list| Self { properties: list.as_ptr(), errcode_ret: std::ptr::null_mut(), ..self });
                    create(scope, self, profiled, self.errcode_ret, given)
                }
            }
        }
    )*};
}
create_with_properties!(clCreateCommandQueueWithProperties, clCreateCommandQueueWithPropertiesKHR);

impl clRetainCommandQueue {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        // SAFETY: the program's arguments.
        let code = unsafe { scope.call(self) };
        if let Some(queue) =
            Queue::known(scope, self.command_queue).filter(|queue| code == 0 && queue.is_counted())
        {
            queue.references.fetch_add(1, Relaxed);
        }
        code
    }
}

impl clReleaseCommandQueue {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        // Before the call, after which another thread may be given the same handle.
        let last = |queue: &&Queue| {
            queue.references.fetch_update(AcqRel, Acquire, |count| count.checked_sub(1)) == Ok(1)
        };
        let released = Queue::known(scope, self.command_queue).filter(last);
        if let Some(queue) = released {
            queue.defined.store(false, Relaxed);
            scope.contain(|| sync::collect_released(scope, queue));
        }
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}

impl clGetCommandQueueInfo {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        let queue = Queue::known(scope, self.command_queue);
        if let (Some(queue), CL_QUEUE_REFERENCE_COUNT) = (queue, self.param_name) {
            // Some drivers count the events that we hold.
            scope.contain(|| completion::collect(scope, queue, Waited::Nothing));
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

    unsafe fn hide_profiling(self, scope: &Scope, queue: &Queue) -> i32 {
        let (real, value) = (scope.driver.function(Self::ID), self.param_value.cast::<u64>());
        // SAFETY: the program's arguments, for its queue or a twin; the driver has written what is read.
        unsafe {
            if self.param_name == CL_QUEUE_PROPERTIES_ARRAY
                && let Some(command_queue) = scope.contain(|| self.unprofiled_twin(scope, queue)).flatten()
            {
                let code = Self { command_queue, ..self }.call(real).0;
                scope.ask(clReleaseCommandQueue { command_queue });
                return code;
            }
            let code = self.call(real).0;
            if code == 0 && self.param_name == CL_QUEUE_PROPERTIES && !value.is_null() {
                value.write_unaligned(value.read_unaligned() & !CL_QUEUE_PROFILING_ENABLE);
            }
            code
        }
    }

    /// A queue made with the program's own list. Drivers differ in how they give a list back, so one is asked.
    fn unprofiled_twin(self, scope: &Scope, queue: &Queue) -> Option<Handle> {
        let (given, info) = (lock(&queue.given).clone()?, Object::queue(scope, self.command_queue));
        let (context, device) = (info.get(CL_QUEUE_CONTEXT)?, info.get(CL_QUEUE_DEVICE)?);
        let properties = if given.is_empty() { std::ptr::null() } else { given.as_ptr() };
        let errcode_ret = std::ptr::null_mut();
        // SAFETY: the program has made a queue with these arguments.
        unsafe { scope.ask(clCreateCommandQueueWithProperties { context, device, properties, errcode_ret }) }
    }
}

impl clSetCommandQueueProperty {
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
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
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        if !scope.contain(|| Queue::of_event(scope, self.event)).flatten().is_some_and(Queue::is_hidden) {
            // SAFETY: the program's arguments.
            return unsafe { scope.call(self) };
        }
        let (code, answer) =
            scope.time::<Self>(|| (CL_PROFILING_INFO_NOT_AVAILABLE, CL_PROFILING_INFO_NOT_AVAILABLE));
        scope.record(answer);
        code
    }
}
