//! Mutable lists. A recorded launch follows each change to its kernel, its sizes and its event.

use xpuprof_wire::record::Action;

use super::Handle;
use super::abi::{Linked, MutableGroupCount, MutableGroupSize, MutableIdDesc};
use super::entry_points::*;
use super::event::Event;
use super::kernel;
use super::kernel::Launch;
use super::list::with_recording;
use super::proxy;
use super::recording::Recording;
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
                        // An event that it signals or waits for may be swapped, but only for one of its own kind.
                        proxy::forbid();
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

impl zeCommandListUpdateMutableCommandWaitEventsExp {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe {
            array(self.phWaitEvents, self.numWaitEvents)
                .iter()
                .for_each(|&event| proxy::rule_out(scope, event));
            scope.call(self)
        }
    }
}

impl zeCommandListUpdateMutableCommandSignalEventExp {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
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
