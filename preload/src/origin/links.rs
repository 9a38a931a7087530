//! The events, queue and lists that a call names, picked out of its arguments by their names in the API's headers.

use std::ptr::null;

use xpuprof_api::level_zero::id as ze;
use xpuprof_api::opencl::id as cl;
use xpuprof_api::{Class, Handle};
use xpuprof_wire::record::Order;

/// What a call does not have is null or zero.
pub struct Links {
    pub queue: Handle,
    /// A Level Zero list, immediate or regular.
    pub list: Handle,
    pub waits: *const Handle,
    pub wait_count: u32,
    pub signal: Handle,
    /// Where the driver puts the event that it will signal.
    pub event: *const Handle,
    /// The regular lists that the call runs.
    pub lists: *const Handle,
    pub list_count: u32,
}

impl Links {
    pub const NONE: Self = Self {
        queue: Handle::NULL,
        list: Handle::NULL,
        waits: null(),
        wait_count: 0,
        signal: Handle::NULL,
        event: null(),
        lists: null(),
        list_count: 0,
    };
}

/// Stores an argument in [`Links`], if its name is one of these. Later arguments win, so that the events whose
/// timestamps a command queries give way to its wait list.
macro_rules! pick {
    ($to:ident, command_queue, $value:expr) => {
        $to.queue = $value
    };
    ($to:ident, hCommandQueue, $value:expr) => {
        $to.queue = $value
    };
    ($to:ident, hCommandList, $value:expr) => {
        $to.list = $value
    };
    ($to:ident, hCommandListImmediate, $value:expr) => {
        $to.list = $value
    };
    ($to:ident, event_wait_list, $value:expr) => {
        $to.waits = $value
    };
    ($to:ident, event_list, $value:expr) => {
        $to.waits = $value
    };
    ($to:ident, phWaitEvents, $value:expr) => {
        $to.waits = $value
    };
    ($to:ident, phEvents, $value:expr) => {
        $to.waits = $value
    };
    ($to:ident, num_events_in_wait_list, $value:expr) => {
        $to.wait_count = $value
    };
    ($to:ident, num_events, $value:expr) => {
        $to.wait_count = $value
    };
    ($to:ident, numWaitEvents, $value:expr) => {
        $to.wait_count = $value
    };
    ($to:ident, numEvents, $value:expr) => {
        $to.wait_count = $value
    };
    ($to:ident, hSignalEvent, $value:expr) => {
        $to.signal = $value
    };
    ($to:ident, hEvent, $value:expr) => {
        $to.signal = $value
    };
    ($to:ident, event, $value:expr) => {
        $to.event = $crate::origin::Links::place($value)
    };
    ($to:ident, phCommandLists, $value:expr) => {
        $to.lists = $value
    };
    ($to:ident, numCommandLists, $value:expr) => {
        $to.list_count = $value
    };
    ($to:ident, $other:ident, $value:expr) => {};
}
pub(crate) use pick;

/// OpenCL calls both an event and the place for one `event`.
pub trait EventArgument {
    fn place(self) -> *const Handle;
}

impl EventArgument for Handle {
    fn place(self) -> *const Handle {
        null()
    }
}

impl EventArgument for *mut Handle {
    fn place(self) -> *const Handle {
        self
    }
}

impl Links {
    pub fn place(argument: impl EventArgument) -> *const Handle {
        argument.place()
    }
}

/// What a function does to events, beyond what its class says.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    Orders(Order),
    /// It returns a new event that no command signals, perhaps with an old one's handle.
    Makes,
    /// It changes the events of a recorded command, after which none of its list's are trusted.
    Rewires,
}

pub const fn effect(function: u16) -> Effect {
    Effect::Orders(match function {
        cl::clEnqueueMarker | cl::clEnqueueMarkerWithWaitList => Order::Marker,
        cl::clEnqueueBarrier
        | cl::clEnqueueBarrierWithWaitList
        | cl::clEnqueueWaitForEvents
        | ze::zeCommandListAppendBarrier
        | ze::zeCommandListAppendMemoryRangesBarrier
        | ze::zeCommandListAppendWaitOnEvents => Order::Barrier,
        ze::zeCommandListAppendSignalEvent => Order::Signal,
        ze::zeCommandListAppendEventReset
        | ze::zeEventHostReset
        | ze::zeEventHostSignal
        | ze::zeEventDestroy
        | ze::zeEventCounterBasedCloseIpcHandle => Order::Reset,
        cl::clCreateUserEvent | cl::clCreateEventFromGLsyncKHR | cl::clCreateEventFromEGLSyncKHR => {
            return Effect::Makes;
        }
        ze::zeCommandListUpdateMutableCommandSignalEventExp
        | ze::zeCommandListUpdateMutableCommandWaitEventsExp => return Effect::Rewires,
        _ => return Effect::None,
    })
}

/// Whether `--stacks` has anything to say of a function's calls.
pub const fn is_followed(function: u16, class: Class) -> bool {
    !matches!((class, effect(function)), (Class::Cheap | Class::Other, Effect::None))
}
