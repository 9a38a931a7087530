//! Mutable lists. A recorded launch follows each change to its kernel, its sizes and its event.
//!
//! To swap an event, Intel's driver changes only an address. So a [`proxy`], which has timestamps, may be swapped only
//! for another.

use xpuprof_wire::record::Action;

use super::abi::{
    Linked, MUTABLE_SIGNAL_EVENT, MUTABLE_WAIT_EVENTS, MutableGroupCount, MutableGroupSize, MutableIdDesc,
};
use super::entry_points::*;
use super::event::Event;
use super::kernel;
use super::kernel::Launch;
use super::list::with_recording;
use super::proxy::Use;
use super::recording::Recording;
use super::{Handle, hook, proxy, redirect};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::raw::array;

macro_rules! next_id {
    ($($call:ident),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                // SAFETY: the program's arguments. On success the driver has read and written what they point
                // to.
                unsafe {
                    scope.call_then(self, |_, _| {
                        let next = MutableIdDesc::read(self.desc).map(|desc| (*self.pCommandId, desc.flags));
                        with_recording(scope, self.hCommandList, |_, list| list.next_mutable = next);
                        let events = MUTABLE_SIGNAL_EVENT | MUTABLE_WAIT_EVENTS;
                        // No flags means all. If there are proxies already, the other events may need them too.
                        if next.is_some_and(|(_, flags)| flags == 0 || flags & events != 0) {
                            redirect::forbid_if_none();
                        }
                    })
                }
            }
        }
    )*};
}
next_id!(zeCommandListGetNextCommandIdExp, zeCommandListGetNextCommandIdWithKernelsExp);

fn index_of(recording: &Recording, id: u64) -> Option<usize> {
    recording.commands.iter().position(|command| command.mutable == Some(id))
}

/// Lets `change` alter a launch's kernel and group size, and its count of groups.
fn relaunch(scope: &CallScope, list: Handle, id: u64, change: impl FnOnce(&mut Launch, &mut [u32; 3])) {
    with_recording(scope, list, |_, recording| {
        let Some(action) = index_of(recording, id).map(|index| &mut recording.commands[index].action) else {
            return;
        };
        if let Action::Kernel { kernel, global, local } = *action {
            let mut launch = Launch { key: kernel, group_size: local };
            let mut groups =
                [0, 1, 2].map(|axis| global[axis].checked_div(local[axis].into()).unwrap_or(0) as u32);
            change(&mut launch, &mut groups);
            *action = launch.action(groups);
        }
    });
}

impl zeCommandListUpdateMutableCommandsExp {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments, which are read once the driver has accepted them.
        unsafe {
            scope.call_then(self, |_, _| {
                for new in MutableGroupSize::all_in(self.desc) {
                    relaunch(scope, self.hCommandList, new.id, |launch, _| launch.group_size = new.size);
                }
                for new in MutableGroupCount::all_in(self.desc) {
                    relaunch(scope, self.hCommandList, new.id, |_, groups| {
                        *groups = *(new.count as *const _)
                    });
                }
            })
        }
    }
}

impl zeCommandListUpdateMutableCommandKernelsExp {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments, which are read once the driver has accepted them.
        unsafe {
            scope.call_then(self, |_, _| {
                for (&id, &new) in
                    array(self.pCommandId, self.numKernels).iter().zip(array(self.phKernels, self.numKernels))
                {
                    let new = kernel::launch(scope, new);
                    // Until the program gives the new kernel a group size, the launch has the one that it
                    // had.
                    let swap = |old: &mut Launch, _: &mut _| {
                        *old = if new.group_size == [0; 3] { Launch { key: new.key, ..*old } } else { new }
                    };
                    relaunch(scope, self.hCommandList, id, swap);
                }
            })
        }
    }
}

/// Whether `events` may take the places from `first` on, as in [`Recording::proxied`], in the launch with this `id`.
/// Each is first made to match the event that it replaces, if it can be.
fn may_swap(scope: &CallScope, list: Handle, id: u64, first: usize, events: &[Handle]) -> bool {
    let check = |placement: &_, recording: &mut Recording| {
        (first..).zip(events).filter(|&(_, &handle)| handle != Handle::NULL).all(|(place, &handle)| {
            let needs_proxy = recording.proxied.contains(&(id, place));
            let how = if place == 0 { Use::SwappedSignal } else { Use::SwappedWait };
            match Event::find(scope, handle) {
                Some(event) if needs_proxy => proxy::consider(scope, placement, event, how),
                _ => proxy::retire(scope, handle),
            }
            redirect::proxy_of(handle).is_some() == needs_proxy
        })
    };
    scope.guarded(|| with_recording(scope, list, check)).flatten().unwrap_or(true)
}

impl zeCommandListUpdateMutableCommandWaitEventsExp {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe {
            match may_swap(
                scope,
                self.hCommandList,
                self.commandId,
                1,
                array(self.phWaitEvents, self.numWaitEvents),
            ) {
                true => scope.call(self),
                false => proxy::refuse::<Self>(scope, hook::name(Self::ID)),
            }
        }
    }
}

impl zeCommandListUpdateMutableCommandSignalEventExp {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        if !may_swap(scope, self.hCommandList, self.commandId, 0, &[self.hSignalEvent]) {
            return proxy::refuse::<Self>(scope, hook::name(Self::ID));
        }
        let swap = |recording: &mut Recording| {
            let index = index_of(recording, self.commandId)?;
            recording.settle(scope);
            recording.detach(index);
            let event = Event::find(scope, self.hSignalEvent)?;
            let timed = scope.may_time() && event.now().kind?.stamps;
            recording.commands[index].source = recording.touch(event, true, timed.then_some(index), None);
            Some(())
        };
        // SAFETY: the program's arguments.
        unsafe {
            scope.call_then(self, |_, _| {
                _ = with_recording(scope, self.hCommandList, |_, recording| swap(recording))
            })
        }
    }
}
