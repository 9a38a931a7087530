//! Level Zero's part in `--stacks`: which arguments name lists and events, and which calls order commands.

use xpuprof_wire::record::Order;

use super::list::with_recording;
use super::{Handle, LevelZero, id};
use crate::features::stacks::{Effect, RecordedLists, Step};
use crate::intercept::scope::CallScope;

/// Stores an argument in the call's `Links`, if the API's headers give it one of these names. Later arguments
/// win, so that the events whose timestamps a command queries give way to its wait list.
#[rustfmt::skip]
macro_rules! pick {
    ($to:ident, hCommandQueue, $value:expr) => { $to.queue = $value };
    ($to:ident, hCommandList, $value:expr) => { $to.list = $value };
    ($to:ident, hCommandListImmediate, $value:expr) => { $to.list = $value };
    ($to:ident, phWaitEvents, $value:expr) => { $to.waits = $value };
    ($to:ident, phEvents, $value:expr) => { $to.waits = $value };
    ($to:ident, numWaitEvents, $value:expr) => { $to.wait_count = $value };
    ($to:ident, numEvents, $value:expr) => { $to.wait_count = $value };
    ($to:ident, hSignalEvent, $value:expr) => { $to.signal = $value };
    ($to:ident, hEvent, $value:expr) => { $to.signal = $value };
    ($to:ident, phCommandLists, $value:expr) => { $to.lists = $value };
    ($to:ident, numCommandLists, $value:expr) => { $to.list_count = $value };
    ($to:ident, $other:ident, $value:expr) => {};
}
pub(super) use pick;

pub const fn effect(function: u16) -> Effect {
    match function {
        id::zeCommandListAppendBarrier
        | id::zeCommandListAppendMemoryRangesBarrier
        | id::zeCommandListAppendWaitOnEvents => Effect::Orders(Order::Barrier),
        id::zeCommandListAppendSignalEvent => Effect::Orders(Order::Signal),
        id::zeCommandListAppendEventReset
        | id::zeEventHostReset
        | id::zeEventHostSignal
        | id::zeEventDestroy
        | id::zeEventCounterBasedCloseIpcHandle => Effect::Orders(Order::Reset),
        id::zeCommandListUpdateMutableCommandSignalEventExp
        | id::zeCommandListUpdateMutableCommandWaitEventsExp => Effect::ChangesEvents,
        _ => Effect::None,
    }
}

impl RecordedLists for LevelZero {
    fn with_steps(
        &self,
        scope: &CallScope,
        list: Handle,
        work: &dyn Fn(usize, &mut Vec<Step>),
    ) -> Option<()> {
        with_recording(scope, list, |_, recording| work(recording.commands.len(), &mut recording.steps))
    }
}
