//! The forms of OpenCL that the self-test tries.

use super::abi::{QUEUE_OUT_OF_ORDER, QUEUE_PROFILING_ENABLE};
use crate::device::self_test::{CommandKind, FormSpec, MANY};

#[derive(Clone, Copy)]
pub struct Form {
    pub queue: Queue,
    pub command: CommandKind,
    pub event: Event,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Queue {
    Profiling,
    InOrder,
    /// In order too, and made by the call of OpenCL 2.0 with an empty list.
    WithProperties,
    OutOfOrder,
    OutOfOrderProfiling,
    /// An in-order queue that runs command buffers. The event is the whole run's.
    CommandBuffer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    None,
    /// Waited for, and then released.
    Kept,
    /// Released in flight.
    Released,
    /// Has a callback, which must be called once.
    Callback,
}

impl Queue {
    pub fn properties(self) -> u64 {
        match self {
            Self::InOrder | Self::WithProperties | Self::CommandBuffer => 0,
            Self::Profiling => QUEUE_PROFILING_ENABLE,
            Self::OutOfOrder => QUEUE_OUT_OF_ORDER,
            Self::OutOfOrderProfiling => QUEUE_OUT_OF_ORDER | QUEUE_PROFILING_ENABLE,
        }
    }
}

impl Form {
    pub fn has_stamps(self) -> bool {
        self.queue.properties() & QUEUE_PROFILING_ENABLE != 0
            && matches!(self.event, Event::Kept | Event::Callback)
    }
}

pub fn forms() -> Vec<Form> {
    use CommandKind::*;
    use Event::{Callback, Kept, None, Released};
    let table: [(Queue, &[CommandKind], &[Event]); 9] = [
        (Queue::Profiling, &[Kernel], &[Kept, None, Released, Callback]),
        (Queue::Profiling, &[Copy, Fill, Download], &[Kept]),
        (Queue::InOrder, &[Kernel], &[Kept, None, Released, Callback]),
        (Queue::InOrder, &[Copy, Fill, Download], &[None]),
        (Queue::WithProperties, &[Kernel], &[Kept]),
        (Queue::OutOfOrder, &[Kernel], &[Kept, None, Released]),
        (Queue::OutOfOrder, &[Copy], &[None]),
        (Queue::OutOfOrderProfiling, &[Kernel], &[Kept, None]),
        (Queue::CommandBuffer, &[Kernel], &[Kept, None]),
    ];
    let mut forms = Vec::new();
    for (queue, commands, events) in table {
        for &command in commands {
            forms.extend(events.iter().map(|&event| Form { queue, command, event }));
        }
    }
    forms
}

pub fn specs() -> Vec<FormSpec> {
    let spec = |form: Form| {
        let queue = match form.queue {
            Queue::Profiling => "profiling",
            Queue::InOrder => "in-order",
            Queue::WithProperties => "with-properties",
            Queue::OutOfOrder => "out-of-order",
            Queue::OutOfOrderProfiling => "out-of-order-profiling",
            Queue::CommandBuffer => "command-buffer",
        };
        let command = match form.command {
            CommandKind::Kernel => "kernel",
            CommandKind::Copy => "copy",
            CommandKind::Fill => "fill",
            CommandKind::Download => "download",
        };
        let event = match form.event {
            Event::None => "no-event",
            Event::Kept => "event",
            Event::Released => "event-released",
            Event::Callback => "event-callback",
        };
        FormSpec {
            name: format!("{queue}/{command}/{event}"),
            effect: form.command,
            runs: 1,
            gated: MANY,
            has_stamps: form.has_stamps(),
            may_batch: form.queue == Queue::CommandBuffer,
        }
    };
    forms().into_iter().map(spec).collect()
}
