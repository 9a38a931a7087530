//! OpenCL's part in `--stacks`: which arguments name queues and events, and which calls order commands.

use std::ptr::null;

use xpuprof_wire::record::Order;

use super::{Handle, id};
use crate::features::stacks::Effect;

/// Stores an argument in the call's `Links`, if the API's headers give it one of these names.
#[rustfmt::skip]
macro_rules! pick {
    ($to:ident, command_queue, $value:expr) => { $to.queue = $value };
    ($to:ident, event_wait_list, $value:expr) => { $to.waits = $value };
    ($to:ident, event_list, $value:expr) => { $to.waits = $value };
    ($to:ident, num_events_in_wait_list, $value:expr) => { $to.wait_count = $value };
    ($to:ident, num_events, $value:expr) => { $to.wait_count = $value };
    ($to:ident, event, $value:expr) => { $to.event = super::stacks::EventArgument::place($value) };
    ($to:ident, $other:ident, $value:expr) => {};
}
pub(super) use pick;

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

pub const fn effect(function: u16) -> Effect {
    match function {
        id::clEnqueueMarker | id::clEnqueueMarkerWithWaitList => Effect::Orders(Order::Marker),
        id::clEnqueueBarrier | id::clEnqueueBarrierWithWaitList | id::clEnqueueWaitForEvents => {
            Effect::Orders(Order::Barrier)
        }
        id::clCreateUserEvent | id::clCreateEventFromGLsyncKHR | id::clCreateEventFromEGLSyncKHR => {
            Effect::Makes
        }
        _ => Effect::None,
    }
}
