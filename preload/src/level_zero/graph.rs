//! Graphs. What is appended during a capture does not run, and is left as it is. A replay is timed as one
//! span, which is named for the kernels that were captured.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::append::{Append, Role};
use super::event::Event;
use super::list::{self, Form, List};
use super::rows::*;
use super::{Handle, completion, kernel};
use crate::batch::Launches;
use crate::process::lock;
use crate::row::array;
use crate::scope::Scope;

#[derive(Default)]
pub struct Captures {
    /// Whether there are any. Relaxed: the program orders a capture's start before the appends to it.
    any: AtomicBool,
    all: Mutex<Vec<Capture>>,
}

struct Capture {
    id: u64,
    /// The list that began it. Another joins it by waiting for an event that was signalled in it.
    list: Handle,
    /// Null if the driver is to make it.
    graph: Handle,
    launches: Launches,
}

#[inline]
pub fn is_under_way(scope: &Scope) -> bool {
    scope.process().level_zero.captures.any.load(Relaxed)
}

/// Whether the append goes into a graph. `joined` is the capture that its list last took part in.
///
/// # Safety
/// As for [`crate::row::Row::intercept`].
#[cold]
pub unsafe fn captures(scope: &Scope, append: &Append, joined: &mut u64) -> bool {
    // SAFETY: the caller's promise.
    let waits = unsafe { array(append.waits, append.wait_count) };
    let awaited =
        waits.iter().filter_map(|&event| Event::find(scope, event)).map(|event| event.now().capture);
    let mut all = lock(&scope.process().level_zero.captures.all);
    let Some(index) =
        [*joined].into_iter().chain(awaited).find_map(|id| all.iter().position(|capture| capture.id == id))
    else {
        return false;
    };
    *joined = all[index].id;
    if let Role::Work(kernel) = append.role
        && kernel != Handle::NULL
    {
        all[index].launches.add(kernel::name_of(scope, kernel));
    }
    drop(all);
    if let Some(event) = Event::find(scope, append.event) {
        if let Some(command) = event.release(scope) {
            completion::give_up(scope, command);
        }
        // Replays will signal and reset it unseen, so it no longer serves for timing unless it must.
        let mut state = lock(&event.state);
        state.covers = None;
        state.capture = if append.role == Role::Reset { state.capture } else { *joined };
        if let Some(kind) = state.kind.as_mut() {
            kind.in_a_graph = true;
        }
    }
    true
}

fn begin(scope: &Scope, list: Handle, graph: Handle) {
    let (id, captures) = (scope.process().next_id(), &scope.process().level_zero.captures);
    if let Some(entry) = list::find(scope, list)
        && let Some(List { form: Form::Immediate { capture, .. }, .. }) = lock(entry).as_mut()
    {
        *capture = id;
    }
    let mut all = lock(&captures.all);
    all.push(Capture { id, list, graph, launches: Launches::default() });
    captures.any.store(true, Relaxed);
}

/// Ends the capture that this list began, or that goes into this graph.
pub fn abandon(scope: &Scope, handle: Handle) -> Option<(Handle, Launches)> {
    let captures = &scope.process().level_zero.captures;
    let mut all = lock(&captures.all);
    let index = all
        .iter()
        .position(|capture| handle != Handle::NULL && [capture.list, capture.graph].contains(&handle))?;
    let Capture { graph, launches, .. } = all.swap_remove(index);
    captures.any.store(!all.is_empty(), Relaxed);
    Some((graph, launches))
}

/// Each entry is some rows, and what follows from their success.
macro_rules! steps {
    (|$scope:ident, $args:ident| $($($row:ident)|+ => $step:expr,)*) => {$($(
        impl $row {
            pub unsafe fn intercept(self, $scope: &Scope) -> i32 {
                let $args = self;
                // SAFETY: the program's arguments. On success the driver has written what they point to.
                unsafe { $scope.call_then(self, |_, _| _ = $step) }
            }
        }
    )+)*};
}

steps! { |scope, a|
    zeGraphCreateExt | zeGraphCreateExp => kernel::rename(scope, *a.phGraph, b"graph".into(), false),
    zeCommandListBeginGraphCaptureExt | zeCommandListBeginGraphCaptureExp
        => begin(scope, a.hCommandList, Handle::NULL),
    zeCommandListBeginCaptureIntoGraphExt | zeCommandListBeginCaptureIntoGraphExp
        => begin(scope, a.hCommandList, a.hGraph),
    zeCommandListEndGraphCaptureExt | zeCommandListEndGraphCaptureExp => {
        abandon(scope, a.hCommandList).map(|(graph, launches)| {
            let graph = a.phGraph.as_ref().copied().unwrap_or(graph);
            kernel::rename(scope, graph, launches.name("graph"), false);
        })
    },
    zeGraphInstantiateExt | zeCommandListInstantiateGraphExp
        => kernel::rename(scope, *a.phExecutableGraph, kernel::name_of(scope, a.hGraph), false),
    zeGraphDestroyExt | zeGraphDestroyExp => abandon(scope, a.hGraph),
}
