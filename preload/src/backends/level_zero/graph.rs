//! Graphs. What is appended during a capture does not run, and goes into the graph's [`Recording`] as it would into
//! a regular list's. All instances of a graph signal the same events, so they share that recording.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use super::entry_points::*;
use super::event::Event;
use super::execute::{Run, report_nested};
use super::list;
use super::list::{Form, List};
use super::plan::{Append, Plan, Role};
use super::queue::Placement;
use super::recording::Recording;
use super::{Handle, event_pool, snapshot, sync};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;
use crate::sys::sync::lock;

pub struct Graph {
    /// The list that began its capture.
    placement: Placement,
    pub recording: Recording,
}

impl Graph {
    /// A replay's timestamps are read by the clock of one device, and our events last as long as one context.
    pub fn may_time(&self, placement: &Placement) -> bool {
        std::ptr::eq(placement.event_pool, self.placement.event_pool)
    }
}

type Shared = Arc<Mutex<Graph>>;

#[derive(Default)]
pub struct Graphs {
    /// Whether there is any capture. Relaxed: the program orders a capture's start before the appends to it.
    any_capture: AtomicBool,
    captures: Mutex<Vec<Capture>>,
    /// Graphs that have been captured, and their instances.
    by_handle: Mutex<BTreeMap<Handle, Shared>>,
}

struct Capture {
    id: u64,
    /// The list that began it. Another joins it by waiting for an event that was signalled in it.
    list: Handle,
    /// The graph's handle; null until the driver, if it made the graph, has told the program.
    handle: Handle,
    graph: Shared,
    /// What its lists are given runs at once.
    is_paused: bool,
}

fn captures(scope: &CallScope) -> MutexGuard<'static, Vec<Capture>> {
    lock(&scope.process().level_zero().graphs.captures)
}

fn by_handle(scope: &CallScope) -> MutexGuard<'static, BTreeMap<Handle, Shared>> {
    lock(&scope.process().level_zero().graphs.by_handle)
}

#[inline]
pub fn is_under_way(scope: &CallScope) -> bool {
    scope.process().level_zero().graphs.any_capture.load(Relaxed)
}

/// The graph that this capture is filling now.
pub fn of_capture(scope: &CallScope, id: u64) -> Option<Shared> {
    let is_filling = |capture: &&Capture| capture.id == id && !capture.is_paused;
    captures(scope).iter().find(is_filling).map(|capture| capture.graph.clone())
}

/// The graph that the append goes into, if any. `joined` is the capture that its list last took part in.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
#[cold]
pub unsafe fn join(scope: &CallScope, append: &Append, joined: &mut u64) -> Option<Shared> {
    // SAFETY: the caller's promise.
    let waits = unsafe { array(append.waits, append.wait_count) };
    let awaited =
        waits.iter().filter_map(|&event| Event::find(scope, event)).map(|event| event.now().capture);
    let (id, graph) =
        [*joined].into_iter().chain(awaited).find_map(|id| Some((id, of_capture(scope, id)?)))?;
    *joined = id;
    Some(graph)
}

fn begin(scope: &CallScope, list: Handle, handle: Handle) {
    let Some(mut entry) = list::find(scope, list).map(lock) else { return };
    let Some(List { placement, form: Form::Immediate { capture, .. } }) = entry.as_mut() else { return };
    *capture = scope.process().next_id();
    let graph = Arc::new(Mutex::new(Graph { placement: *placement, recording: Recording::default() }));
    let mut all = captures(scope);
    all.push(Capture { id: *capture, list, handle, graph, is_paused: false });
    scope.process().level_zero().graphs.any_capture.store(true, Relaxed);
}

/// Ends the capture that this list began, or that goes into this graph. `made` is the graph that the driver has
/// given for it, or null.
pub fn end(scope: &CallScope, list_or_graph: Handle, made: Handle) {
    let mut all = captures(scope);
    let is_it = |capture: &Capture| [capture.list, capture.handle].contains(&list_or_graph);
    let Some(index) = all.iter().position(is_it).filter(|_| list_or_graph != Handle::NULL) else { return };
    let Capture { handle, graph, .. } = all.swap_remove(index);
    scope.process().level_zero().graphs.any_capture.store(!all.is_empty(), Relaxed);
    drop(all);
    // With no handle, the graph is never destroyed, and keeps our events for as long as their context lasts.
    match [made, handle].into_iter().find(|&handle| handle != Handle::NULL) {
        Some(handle) => drop(by_handle(scope).insert(handle, graph)),
        None => std::mem::forget(graph),
    }
}

/// Lets `change` alter the capture that goes into this graph, or that this list takes part in.
fn change_capture(scope: &CallScope, graph: Handle, list: Handle, change: impl FnOnce(&mut Capture)) {
    let joined = list::find(scope, list).and_then(|entry| match *lock(entry) {
        Some(List { form: Form::Immediate { capture, .. }, .. }) => Some(capture),
        _ => None,
    });
    let is_it = |capture: &&mut Capture| joined.map_or(capture.handle == graph, |id| capture.id == id);
    if let Some(capture) = captures(scope).iter_mut().find(is_it) {
        change(capture);
    }
}

fn add_instance(scope: &CallScope, graph: Handle, instance: Handle) {
    let Some(shared) = by_handle(scope).get(&graph).cloned() else { return };
    let graph = lock(&shared);
    let events: Vec<_> = graph.recording.our_events().collect();
    if !events.is_empty() {
        // Intel's driver has just bound them to this instance, and another's replay would not show in them.
        // SAFETY: the events are ours, and the program is using their context.
        unsafe {
            event_pool::keep_plain(scope, graph.placement.context, graph.placement.device.handle, &events)
        };
    }
    drop(graph);
    by_handle(scope).insert(instance, shared);
}

/// Before the context is destroyed, with all of its work ended.
pub fn retire_context(scope: &CallScope, context: Handle) {
    let all: Vec<_> = by_handle(scope).values().cloned().collect();
    for graph in all {
        let mut graph = lock(&graph);
        if graph.placement.context == context {
            std::mem::take(&mut graph.recording).retire(scope);
        }
    }
}

/// Each line names entry points, and what follows from their success.
macro_rules! steps {
    (|$scope:ident, $args:ident| $($($call:ident)|+ => $step:expr,)*) => {$($(
        impl $call {
            pub unsafe fn intercept(self, $scope: &CallScope) -> i32 {
                let $args = self;
                // SAFETY: the program's arguments. On success the driver has written what they point to.
                unsafe { $scope.call_then(self, |_, _| _ = $step) }
            }
        }
    )+)*};
}

steps! { |scope, a|
    zeCommandListBeginGraphCaptureExt | zeCommandListBeginGraphCaptureExp
        => begin(scope, a.hCommandList, Handle::NULL),
    zeCommandListBeginCaptureIntoGraphExt | zeCommandListBeginCaptureIntoGraphExp
        => begin(scope, a.hCommandList, a.hGraph),
    zeCommandListGetGraphExt | zeCommandListGetGraphExp
        => change_capture(scope, Handle::NULL, a.hCommandList, |capture| capture.handle = *a.phGraph),
    zeGraphPauseCaptureExt => change_capture(scope, a.hGraph, Handle::NULL, |capture| capture.is_paused = true),
    zeGraphResumeCaptureExt => change_capture(scope, a.hGraph, Handle::NULL, |capture| capture.is_paused = false),
    zeCommandListEndGraphCaptureExt | zeCommandListEndGraphCaptureExp
        => end(scope, a.hCommandList, a.phGraph.as_ref().copied().unwrap_or_default()),
    zeGraphInstantiateExt | zeCommandListInstantiateGraphExp => add_instance(scope, a.hGraph, *a.phExecutableGraph),
}

macro_rules! destroys {
    ($($call:ident),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                // Before the call, after which another thread may be given the same handle.
                let graph = scope.guarded(|| {
                    end(scope, self.hGraph, Handle::NULL);
                    by_handle(scope).remove(&self.hGraph)
                });
                // SAFETY: the program's arguments.
                let result = unsafe { scope.call(self) };
                // After it, since Intel's driver writes to the events in a graph as it destroys that.
                scope.guarded(|| {
                    if let Some(last) = graph.flatten().and_then(Arc::into_inner) {
                        std::mem::take(&mut lock(&last).recording).retire(scope);
                        sync::tidy_if_exiting(scope);
                    }
                });
                result
            }
        }
    )*};
}
destroys!(zeGraphDestroyExt, zeGraphDestroyExp, zeExecutableGraphDestroyExt, zeExecutableGraphDestroyExp);

/// Plans a replay, and runs the list of ours that must come before it. `None` if its commands cannot be followed.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn prepare<'a>(scope: &CallScope, plan: &Plan, graph: &Shared) -> Option<Run<'a>> {
    let (append, mut graph) = (plan.append, lock(graph));
    // SAFETY: the caller's promise.
    let waits = unsafe { array(append.waits, append.wait_count) };
    // SAFETY: as above.
    let run = plan.submits().then(|| unsafe { Run::new(scope, append.list, &[], Some(waits)) }).flatten();
    let Some(mut run) = run.filter(|run| graph.may_time(&run.placement)) else {
        // It will signal our events unseen.
        graph.recording.has_twin = true;
        return None;
    };
    let placement = run.placement;
    run.add(scope, &placement, &mut graph.recording);
    if let Some(&ours) = run.lists.first()
        // SAFETY: the caller's promise, and the other list is ours.
        && unsafe { snapshot::run_own(scope, append.list, ours, Handle::NULL, waits) }.is_none()
    {
        run.do_without_ours(scope);
    }
    Some(run)
}

/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn replay<R: EntryPoint<Output = i32>>(
    scope: &CallScope,
    args: R,
    shared: Append,
    instance: Handle,
) -> i32 {
    let mut plan = Plan::new(shared);
    // SAFETY: the caller's promise.
    unsafe {
        let prepared = scope.guarded(|| {
            plan.decide(scope);
            let graph = by_handle(scope).get(&instance).cloned()?;
            let run = prepare(scope, &plan, &graph)?;
            Some((graph, run))
        });
        let (result, mut answer) = scope.forward(args);
        let prepared = prepared.flatten();
        answer.waited = prepared.as_ref().is_some_and(|(_, run)| run.placement.synchronous);
        scope.guarded(|| {
            scope.record(answer);
            match prepared {
                Some((graph, run)) => run.carry_out(scope, &answer, |note| note(&mut lock(&graph).recording)),
                None if answer.error != 0 => {}
                None if plan.is_captured() => report_nested(scope),
                None => scope.writer.untraced(
                    "A graph was replayed by a regular list, or on another device than it was captured on. \
                     Its commands are not traced.",
                ),
            }
            plan.carry_out(scope, &answer, answer.error == 0, None);
        });
        result
    }
}

macro_rules! replays {
    ($($call:ident),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                let (list, event, waits) = (self.hCommandList, self.hSignalEvent, self.phWaitEvents);
                let shared = Append { list, event, waits, wait_count: self.numWaitEvents, role: Role::Other };
                // SAFETY: the program's arguments.
                unsafe { replay(scope, self, shared, self.hGraph) }
            }
        }
    )*};
}
replays!(zeCommandListAppendGraphExt, zeCommandListAppendGraphExp);
