//! Graphs. What is appended during a capture does not run, and goes into the graph's [`Recording`] as it would into
//! a regular list's. All instances of a graph signal the same events, so they share that recording. A replay that
//! might run beside another instance's takes a [`Spare`].

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use xpuprof_wire::clock::Ticks;

use super::entry_points::*;
use super::event::Event;
use super::execute::{Run, report_nested};
use super::list;
use super::list::{Form, List};
use super::plan::{Append, Plan, Role};
use super::queue::{Mark, Placement, Queue};
use super::recording::Recording;
use super::spare::Spare;
use super::{Handle, event_pool, snapshot, spare, sync};
use crate::features::replay;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;
use crate::sys::sync::lock;

pub struct Graph {
    /// The list that began its capture.
    placement: Placement,
    /// Other lists have joined that.
    has_branches: bool,
    /// It is given no events, since two engines could come to share them.
    is_untimed: bool,
    /// How many of the program's are alive.
    instances: usize,
    /// That of the program's own instances comes first. With one for each instance, a replay always finds one free.
    variants: Vec<Variant>,
    /// A replay has found none free, so our events can no longer be told apart.
    is_mixed_up: bool,
}

/// The graph's commands, with one set of our events.
#[derive(Default)]
struct Variant {
    recording: Recording,
    spare: Option<Spare>,
    /// The program's instance that it last ran for, and the point at which that run ends.
    last: Option<(Handle, Mark)>,
}

impl Graph {
    /// What is being captured.
    pub fn recording(&mut self) -> &mut Recording {
        &mut self.variants[0].recording
    }

    /// The index of a variant that `instance` may run on `queue`. The API has the runs of one instance follow each other.
    fn free_variant(&self, instance: Handle, queue: &Queue) -> Option<usize> {
        let mut running =
            self.variants.iter().map(|variant| variant.last.filter(|(_, mark)| !mark.has_ended()));
        let own = running.clone().position(|last| last.is_some_and(|(user, _)| user == instance));
        own.or_else(|| running.position(|last| last.is_none_or(|(_, mark)| std::ptr::eq(mark.queue, queue))))
    }

    /// Once all of its work has ended.
    fn retire(&mut self, scope: &CallScope) {
        self.variants.iter_mut().for_each(|variant| std::mem::take(&mut variant.recording).retire(scope));
    }

    /// A replay's timestamps are read by the clock of one device, and our events last as long as one context.
    fn may_time(&self, placement: &Placement) -> bool {
        std::ptr::eq(placement.event_pool, self.placement.event_pool)
    }

    /// Whether a command that is captured from the list of `placement` is to be timed.
    pub fn takes_events_of(&self, placement: &Placement) -> bool {
        !self.is_untimed && self.may_time(placement)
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
    if std::mem::replace(joined, id) != id {
        lock(&graph).has_branches = true;
    }
    Some(graph)
}

fn begin(scope: &CallScope, list: Handle, handle: Handle) {
    let Some(mut entry) = list::find(scope, list).map(lock) else { return };
    let Some(List { placement, form: Form::Immediate { capture, .. }, .. }) = entry.as_mut() else { return };
    *capture = scope.process().next_id();
    let is_untimed = scope.may_time()
        && placement.device.stalls_for_timestamps
        && placement.device.compute_engines() > 1
        && !spare::is_supported(scope, placement);
    if is_untimed {
        scope.writer.notice(
            "The commands of Level Zero graphs are untimed, since timing could upset their order on a GPU with \
             several compute engines. To time them, use a driver that has zeGraphVisitExt.",
        );
    }
    let graph = Arc::new(Mutex::new(Graph {
        placement: *placement,
        has_branches: false,
        is_untimed,
        instances: 0,
        variants: vec![Variant::default()],
        is_mixed_up: false,
    }));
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

/// Before the program instantiates a graph, so that the driver binds the program's events to that instance last.
fn add_spare(scope: &CallScope, handle: Handle) {
    let Some(shared) = by_handle(scope).get(&handle).cloned() else { return };
    let mut graph = lock(&shared);
    let is_needed =
        graph.instances >= graph.variants.len() && graph.recording().our_events().next().is_some();
    // A spare's branches follow each other. Only an in-order compute list can take any branch, and from Xe3P on the
    // program's own instances run them side by side.
    let may_flatten = graph.placement.chains() && graph.placement.device.stalls_for_timestamps;
    // Another capture may be using the graph's events.
    if is_needed && (may_flatten || !graph.has_branches) && !is_under_way(scope) {
        // SAFETY: the program is instantiating it.
        let made = unsafe { Spare::new(scope, &graph.placement, handle, &graph.variants[0].recording) };
        graph.variants.extend(made.map(|(spare, recording)| Variant {
            recording,
            spare: Some(spare),
            last: None,
        }));
    }
}

fn add_instance(scope: &CallScope, graph: Handle, instance: Handle) {
    let Some(shared) = by_handle(scope).get(&graph).cloned() else { return };
    let mut graph = lock(&shared);
    graph.instances += 1;
    let events: Vec<_> = graph.recording().our_events().collect();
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
            graph.retire(scope);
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
}

macro_rules! instantiates {
    ($($call:ident),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                scope.guarded(|| add_spare(scope, self.hGraph));
                // SAFETY: the program's arguments. On success the driver has written the handle.
                unsafe { scope.call_then(self, |_, _| add_instance(scope, self.hGraph, *self.phExecutableGraph)) }
            }
        }
    )*};
}
instantiates!(zeGraphInstantiateExt, zeCommandListInstantiateGraphExp);

/// Before the driver destroys the program's graph, whose callbacks may destroy the events that these name too.
fn destroy_spares_graphs(scope: &CallScope, shared: &Shared) {
    let mut graph = lock(shared);
    graph
        .variants
        .iter_mut()
        .filter_map(|variant| variant.spare.as_mut())
        .for_each(|spare| spare.destroy_graph(scope));
}

/// Once the driver has destroyed the program's graph, or one of its instances.
fn release(scope: &CallScope, shared: Shared, instance: Option<Handle>) {
    let mut graph = lock(&shared);
    graph.instances -= usize::from(instance.is_some());
    for variant in &mut graph.variants {
        variant.last.take_if(|(user, _)| Some(*user) == instance);
    }
    drop(graph);
    if let Some(last) = Arc::into_inner(shared) {
        let mut graph = lock(&last);
        graph
            .variants
            .iter_mut()
            .filter_map(|variant| variant.spare.take())
            .for_each(|spare| spare.destroy(scope));
        graph.retire(scope);
        sync::tidy_if_exiting(scope);
    }
}

/// Makes a call in which the driver runs the program's callbacks. They may destroy events that we must not touch
/// again, so their calls are traced. A replay runs no such callback, so a recording leaves them out.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn call_with_callbacks<R: EntryPoint<Output = i32>>(scope: &CallScope, args: R) -> i32 {
    let (result, answer) = scope.time::<R>(|| {
        let mut outcome = (0, 0);
        // SAFETY: the caller's promise.
        let mut call = || outcome = unsafe { args.call(scope.driver.function(R::ID)) };
        if replay::role() == xpuprof_wire::Role::Profile {
            CallScope::call_back(call)
        } else {
            call()
        }
        outcome
    });
    scope.guarded(|| scope.record(answer));
    result
}

/// Each entry point comes with whether it destroys an instance.
macro_rules! destroys {
    ($($call:ident: $is_instance:literal),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                // Before the call, after which another thread may be given the same handle.
                let graph = scope.guarded(|| {
                    end(scope, self.hGraph, Handle::NULL);
                    let graph = by_handle(scope).remove(&self.hGraph);
                    graph.iter().filter(|_| !$is_instance).for_each(|graph| destroy_spares_graphs(scope, graph));
                    graph
                });
                // SAFETY: the program's arguments.
                let result = unsafe { call_with_callbacks(scope, self) };
                // After it, since Intel's driver writes to the events in a graph as it destroys that.
                if let Some(graph) = graph.flatten() {
                    scope.guarded(|| release(scope, graph, $is_instance.then_some(self.hGraph)));
                }
                result
            }
        }
    )*};
}
destroys! {
    zeGraphDestroyExt: false, zeGraphDestroyExp: false,
    zeExecutableGraphDestroyExt: true, zeExecutableGraphDestroyExp: true
}

/// A replay that is about to be submitted.
struct Replay<'a> {
    graph: Shared,
    run: Run<'a>,
    /// The index of its variant, that variant's last run before it, and the instance that the driver is to run.
    variant: usize,
    before: Option<(Handle, Mark)>,
    instance: Handle,
}

/// Plans a replay, and runs the list of ours that must come before it. `None` if its commands cannot be followed.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn prepare<'a>(scope: &CallScope, plan: &Plan, instance: Handle) -> Option<Replay<'a>> {
    let shared = by_handle(scope).get(&instance).cloned()?;
    let (append, mut graph) = (plan.append, lock(&shared));
    // SAFETY: the caller's promise.
    let waits = unsafe { array(append.waits, append.wait_count) };
    // SAFETY: as above.
    let run = plan.submits().then(|| unsafe { Run::new(scope, append.list, &[], Some(waits)) }).flatten();
    let Some(mut run) = run.filter(|run| graph.may_time(&run.placement)) else {
        // It will signal our events unseen.
        graph.recording().has_twin = true;
        return None;
    };
    let (placement, free) = (run.placement, graph.free_variant(instance, run.queue));
    if free.is_none()
        && graph.recording().our_events().next().is_some()
        && !std::mem::replace(&mut graph.is_mixed_up, true)
    {
        let order = match placement.device.stalls_for_timestamps {
            true => ", and on two engines may not have kept their order. --host-only adds no events",
            false => "",
        };
        scope.writer.notice(&format!(
            "Two instances of a graph may have run at once, with the same events of xpuprof's. The graph's commands \
             are untimed from then on{order}."
        ));
    }
    let (index, is_mixed_up) = (free.unwrap_or(0), graph.is_mixed_up);
    let variant = &mut graph.variants[index];
    // Until the call has returned, another thread's replay finds the variant in use.
    let before = variant.last.replace((instance, Mark { queue: run.queue, time: Ticks(u64::MAX) }));
    match is_mixed_up && index == 0 {
        true => run.add_untimed(scope, &mut variant.recording),
        false => run.add(scope, &placement, &mut variant.recording),
    }
    let instance = variant.spare.as_ref().map_or(instance, |spare| spare.instance);
    drop(graph);
    if let Some(&ours) = run.lists.first()
        // SAFETY: the caller's promise, and the other list is ours.
        && unsafe { snapshot::run_own(scope, append.list, ours, Handle::NULL, waits) }.is_none()
    {
        run.do_without_ours(scope);
    }
    Some(Replay { graph: shared, run, variant: index, before, instance })
}

/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn replay<R: EntryPoint<Output = i32>>(
    scope: &CallScope,
    with_instance: impl FnOnce(Handle) -> R,
    shared: Append,
    instance: Handle,
) -> i32 {
    let mut plan = Plan::new(shared);
    // SAFETY: the caller's promise.
    unsafe {
        let prepared = scope.guarded(|| {
            plan.decide(scope);
            prepare(scope, &plan, instance)
        });
        let prepared = prepared.flatten();
        let (result, mut answer) =
            scope.forward(with_instance(prepared.as_ref().map_or(instance, |replay| replay.instance)));
        answer.waited = prepared.as_ref().is_some_and(|replay| replay.run.placement.synchronous);
        scope.guarded(|| {
            scope.record(answer);
            match prepared {
                Some(Replay { graph, run, variant, before, .. }) => {
                    let end = Mark { queue: run.queue, time: answer.end };
                    run.carry_out(scope, &answer, |note| {
                        let variant = &mut lock(&graph).variants[variant];
                        variant.last = if answer.error == 0 { Some((instance, end)) } else { before };
                        note(&mut variant.recording);
                    });
                }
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
                unsafe { replay(scope, |hGraph| Self { hGraph, ..self }, shared, self.hGraph) }
            }
        }
    )*};
}
replays!(zeCommandListAppendGraphExt, zeCommandListAppendGraphExp);
