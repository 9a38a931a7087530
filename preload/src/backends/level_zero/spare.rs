//! Spare instances of a graph, each with events of its own.
//!
//! All instances of a graph signal the events that we added to its capture. On Intel's driver an in-order list goes on
//! once its command's event is signalled, so two replays at once would release each other too early. One of them runs
//! a spare instead. A spare is made by having the driver append the graph's commands to a capture of ours.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{from_mut, null, null_mut};

use super::Handle;
use super::abi::{Linked, QUEUE_IN_ORDER, QueueDesc, VISIT_APPENDS_AGAIN, VisitDesc};
use super::entry_points::*;
use super::event::Event;
use super::event_pool::keep_plain;
use super::queue::Placement;
use super::recording::Recording;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;

pub struct Spare {
    pub instance: Handle,
    /// Null once it is destroyed.
    graph: Handle,
}

/// Gets a command's function and wait list, and may change the event that it signals.
type Visitor<'a> = &'a mut dyn FnMut(&CStr, &[Handle], &mut Handle);

type Visit = unsafe extern "C-unwind" fn(Handle, *const c_void) -> i32;

/// Intel's `zeGraphVisitExt`, which its earlier drivers lack.
fn visit_function(scope: &CallScope, placement: &Placement) -> Option<Visit> {
    let mut function = null_mut();
    // SAFETY: the handle is the driver's, and the function of this name has this signature.
    unsafe {
        scope.own_call(zeDriverGetExtensionFunctionAddress {
            hDriver: placement.device.driver_handle?,
            name: c"zeGraphVisitExt".as_ptr().cast(),
            ppFunctionAddress: &mut function,
        })?;
        std::mem::transmute::<*mut c_void, Option<Visit>>(function)
    }
}

/// Whether the driver of this list can make spares at all.
pub fn is_supported(scope: &CallScope, placement: &Placement) -> bool {
    visit_function(scope, placement).is_some()
}

/// Shows `visitor` each command of a graph, and then appends it to `list` unless that is null.
///
/// # Safety
/// The graph and all that it names are alive, and the thread may append to `list`.
unsafe fn visit(
    scope: &CallScope,
    placement: &Placement,
    graph: Handle,
    list: Handle,
    mut visitor: Visitor,
) -> Option<()> {
    unsafe extern "C" fn before(
        name: *const c_char,
        visitor: *mut Visitor,
        count: *mut u32,
        waits: *mut *mut Handle,
        event: *mut Handle,
    ) {
        // SAFETY: the driver's arguments, and the pointer that it was given.
        unsafe { (*visitor)(CStr::from_ptr(name), array(*waits, *count), &mut *event) }
    }
    let desc = VisitDesc {
        data: from_mut(&mut visitor) as usize,
        list: list.0,
        before: before as *const () as usize,
        action: if list == Handle::NULL { 0 } else { VISIT_APPENDS_AGAIN },
        ..VisitDesc::new()
    };
    // SAFETY: the caller's promise.
    (unsafe { visit_function(scope, placement)?(graph, desc.as_in()) } == 0).then_some(())
}

/// Whether the driver can append the graph's commands again. It cannot if they may be changed later, as it does to
/// those that wait for an external event. Nor would a copy wait for the same signal of a counter-based event from outside.
///
/// # Safety
/// As for [`visit`].
unsafe fn can_be_copied(scope: &CallScope, placement: &Placement, graph: Handle) -> bool {
    let (mut is_fixed, mut signalled) = (true, BTreeSet::new());
    let mut look = |name: &CStr, waits: &[Handle], signal: &mut Handle| {
        let is_external = |event: &Handle| {
            let kind = Event::find(scope, *event).and_then(|event| event.now().kind);
            kind.is_none_or(|kind| kind.external || kind.counter_based && !signalled.contains(event))
        };
        let is_append = [b"zeCommandListAppend".as_slice(), b"zexCommandListAppend"]
            .iter()
            .any(|prefix| name.to_bytes().starts_with(prefix));
        is_fixed &= is_append && !waits.iter().any(is_external);
        signalled.insert(*signal);
    };
    // SAFETY: the caller's promise.
    unsafe { visit(scope, placement, graph, Handle::NULL, &mut look) }.is_some() && is_fixed
}

/// A graph with the commands of `original`, which signal other `events`.
///
/// # Safety
/// As for [`visit`].
unsafe fn capture(
    scope: &CallScope,
    placement: &Placement,
    original: Handle,
    hCommandList: Handle,
    events: &BTreeMap<Handle, Handle>,
) -> Option<Handle> {
    let (mut graph, pNext) = (Handle::NULL, null());
    let mut swap = |_: &CStr, _: &[Handle], event: &mut Handle| *event = *events.get(event).unwrap_or(event);
    // SAFETY: the caller's promise, and there is room for the handle.
    unsafe {
        scope
            .own_call(zeCommandListBeginGraphCaptureExt { hCommandList, pNext })
            .or_else(|| scope.own_call(zeCommandListBeginGraphCaptureExp { hCommandList, pNext }))?;
        let (copied, phGraph) = (visit(scope, placement, original, hCommandList, &mut swap), &raw mut graph);
        scope.own_call(zeCommandListEndGraphCaptureExt { hCommandList, pNext, phGraph }).or_else(|| {
            scope.own_call(zeCommandListEndGraphCaptureExp { hCommandList, phGraph, pNext: null_mut() })
        })?;
        if copied.is_none() {
            Spare { instance: Handle::NULL, graph }.destroy(scope);
        }
        copied.map(|()| graph)
    }
}

impl Spare {
    /// A spare and its recording. Branches of the graph run one after the other in it.
    ///
    /// # Safety
    /// The program is instantiating `original`, which the list of `placement` began to capture.
    pub unsafe fn new(
        scope: &CallScope,
        placement: &Placement,
        original: Handle,
        recording: &Recording,
    ) -> Option<(Self, Recording)> {
        let Placement { context: hContext, device, group, index, in_order, .. } = *placement;
        let desc =
            QueueDesc { group, index, flags: if in_order { QUEUE_IN_ORDER } else { 0 }, ..QueueDesc::new() };
        let (mut hCommandList, mut instance) = (Handle::NULL, Handle::NULL);
        // SAFETY: the caller's promise. All else is ours, and there is room for the handles.
        unsafe {
            can_be_copied(scope, placement, original).then_some(())?;
            let copy = recording.with_other_events(scope, placement)?;
            let events = recording.our_events().zip(copy.our_events()).collect();
            scope.own_call(zeCommandListCreateImmediate {
                hContext,
                hDevice: device.handle,
                altdesc: desc.as_in(),
                phCommandList: &mut hCommandList,
            })?;
            let graph = capture(scope, placement, original, hCommandList, &events).inspect(|&hGraph| {
                let phExecutableGraph = &raw mut instance;
                scope.own_call(zeGraphInstantiateExt { hGraph, pNext: null(), phExecutableGraph }).or_else(
                    || {
                        scope.own_call(zeCommandListInstantiateGraphExp {
                            hGraph,
                            phExecutableGraph,
                            pNext: null_mut(),
                        })
                    },
                );
            });
            scope.own_call(zeCommandListDestroy { hCommandList });
            let spare = Self { instance, graph: graph? };
            if instance == Handle::NULL {
                spare.destroy(scope);
                return None;
            }
            keep_plain(scope, hContext, device.handle, &Vec::from_iter(events.into_values()));
            Some((spare, copy))
        }
    }

    /// When the program destroys its graph. Intel's driver writes to a graph's events then, which may be gone later.
    pub fn destroy_graph(&mut self, scope: &CallScope) {
        let hGraph = std::mem::take(&mut self.graph);
        if hGraph != Handle::NULL {
            // SAFETY: the graph is ours.
            unsafe {
                scope
                    .own_call(zeGraphDestroyExt { hGraph })
                    .or_else(|| scope.own_call(zeGraphDestroyExp { hGraph }))
            };
        }
    }

    /// Once no replay is using it.
    pub fn destroy(mut self, scope: &CallScope) {
        let hGraph = self.instance;
        if hGraph != Handle::NULL {
            // SAFETY: the instance is ours.
            unsafe {
                scope
                    .own_call(zeExecutableGraphDestroyExt { hGraph })
                    .or_else(|| scope.own_call(zeExecutableGraphDestroyExp { hGraph }))
            };
        }
        self.destroy_graph(scope);
    }
}
