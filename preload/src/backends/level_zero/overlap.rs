//! Where timing and overlap exclude each other.
//!
//! An out-of-order list keeps its overlap, and loses the times of commands whose events can have no
//! [proxy](super::proxy). In-order lists keep their times. Before Xe3P a kernel writes either its timestamps or its
//! list's counter as it ends. With no counter to wait for, Intel's driver keeps the list's order by stalling the whole
//! engine, whichever kind of event has the timestamps. That holds back the kernels of the engine's other lists.

use std::sync::atomic::Ordering::Relaxed;

use super::Handle;
use super::completion::{Waited, collect};
use super::queue::{Placement, Queue};
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// What an out-of-order list has shown of whether its commands overlap.
#[derive(Clone, Copy, Default)]
pub struct Overlap {
    /// Its last command is work that signals an event, and that the next might run beside.
    pub is_possible: bool,
    /// It has been given such a next command.
    pub is_seen: bool,
    /// It is an immediate list that has reset a proxy in flight. To save such timestamps takes a list of megabytes.
    pub resets_proxies: bool,
}

impl Overlap {
    /// Whether a substitute does less harm than a proxy. The signal that follows one holds back the next command, but
    /// so far each has waited anyway.
    pub fn prefers_substitutes(self) -> bool {
        self.resets_proxies && !self.is_seen
    }
}

#[cold]
pub fn report_untimed(scope: &CallScope) {
    // Relaxed: the notice may as well come twice.
    if !scope.process().level_zero().spared_overlap.swap(true, Relaxed) {
        scope.writer.notice(
            "Some commands on an out-of-order Level Zero list are untimed, since timing them would keep them from \
             overlapping. To time them, make their events with timestamps, as SYCL's enable_profiling does.",
        );
    }
}

/// Before the immediate list of `placement` is given work, if the engine's last work was another list's. `is_free`
/// tells whether this is a kernel that waits for no event.
#[cold]
#[inline(never)]
pub fn note_other_list(scope: &CallScope, placement: &Placement, is_free: bool) {
    let has_told = &scope.process().level_zero().prevented_overlap;
    // Relaxed, for both: they decide only a notice, which may as well come twice or with a later kernel.
    if has_told.load(Relaxed) {
        return;
    }
    let other = Handle(placement.last_on_engine.swap(placement.handle.0, Relaxed));
    let is_in_order = |queue: &&Queue| lock(&queue.placement).is_some_and(|other| other.chains());
    if is_free
        && placement.device.stalls_for_timestamps
        && other != Handle::NULL
        && let Some(other) = Queue::find(scope, other).filter(is_in_order)
    {
        collect(scope, other, Waited::Perhaps);
        if !other.pending.is_empty() && !has_told.swap(true, Relaxed) {
            scope.writer.notice(
                "Kernels of different Level Zero lists ran one after the other, where they might have overlapped: \
                 this GPU stalls for each timed command of an in-order list. --host-only avoids that, and \
                 --sample mostly does if the kernels are short.",
            );
        }
    }
}
