//! Level Zero's part in `--serialize block`: it waits on the queue or the immediate list that was given a command.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use xpuprof_api::Class;
use xpuprof_wire::record::Waited;

use super::LevelZero;
use super::abi::NOT_READY;
use super::entry_points::*;
use super::list;
use super::list::{Form, List};
use super::{Handle, id};
use crate::features::serialize::block::wait_limit;
use crate::features::serialize::block::{CommandWaits, held};
use crate::features::serialize::lock::take_turn;
use crate::intercept::arguments::Arguments;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// The events of each regular list: those that it waits for and does not signal first, and those it signals.
pub type Dependencies = Mutex<BTreeMap<Handle, [BTreeSet<Handle>; 2]>>;

/// The queue or the list that a call gives a command to.
fn target(arguments: Arguments) -> Option<Handle> {
    let roles = arguments.roles();
    (roles.class == Class::Submit || roles.waits.is_some() || roles.event.is_some())
        .then(|| Handle(arguments.word(0)))
}

/// The result of waiting for the call's target. `None` if the driver cannot.
///
/// # Safety
/// The target is a queue or an immediate list.
unsafe fn synchronize(scope: &CallScope, arguments: Arguments, timeout: u64) -> Option<i32> {
    unsafe fn result<R: EntryPoint<Output = i32>>(scope: &CallScope, args: R) -> Option<i32> {
        let address = Some(scope.driver.function(R::ID)).filter(|&address| address != 0)?;
        // SAFETY: the caller's promise.
        Some(unsafe { args.call(address) }.0)
    }
    let (target, event) = (target(arguments)?, arguments.roles().event.map_or(0, |at| arguments.word(at)));
    // SAFETY: the caller's promise. An event is used only once the driver has accepted it.
    unsafe {
        if arguments.function == id::zeCommandQueueExecuteCommandLists {
            return result(scope, zeCommandQueueSynchronize { hCommandQueue: target, timeout });
        }
        // Loaders before Level Zero 1.6 lack the first.
        result(scope, zeCommandListHostSynchronize { hCommandList: target, timeout }).or_else(|| {
            (event != 0 && timeout != 0)
                .then(|| result(scope, zeEventHostSynchronize { hEvent: Handle(event), timeout }))?
        })
    }
}

/// Before a call: its target is no longer held if it has caught up. With the new command in it, none could tell.
fn release_if_idle(scope: &CallScope, arguments: Arguments) {
    let held = held(scope);
    let Some(target) = target(arguments).filter(|target| lock(held).contains_key(target)) else { return };
    let _turn = take_turn(scope, Class::Other);
    // SAFETY: only queues and immediate lists are held.
    if !is_capturing(scope, target) && unsafe { synchronize(scope, arguments, 0) } != Some(NOT_READY) {
        lock(held).remove(&target);
    }
}

/// To wait for a list that is being captured into a graph is an error.
fn is_capturing(scope: &CallScope, hCommandList: Handle) -> bool {
    const TRUE: [i32; 2] = [0x7800_0022, 0x7fff_0000];
    // SAFETY: the list is alive.
    let ask = || unsafe {
        let newer = scope.own_call(zeCommandListIsGraphCaptureEnabledExt { hCommandList });
        newer.or_else(|| scope.own_call(zeCommandListIsGraphCaptureEnabledExp { hCommandList }))
    };
    is_immediate(scope, hCommandList) && ask().is_some_and(|answer| TRUE.contains(&answer))
}

fn is_immediate(scope: &CallScope, handle: Handle) -> bool {
    list::find(scope, handle)
        .is_some_and(|entry| matches!(*lock(entry), Some(List { form: Form::Immediate { .. }, .. })))
}

impl CommandWaits for LevelZero {
    fn prepare(&self, scope: &CallScope, arguments: Arguments, _: *mut usize) -> bool {
        release_if_idle(scope, arguments);
        false
    }

    /// A regular list runs nothing yet, so only its events are noted.
    unsafe fn wait(&self, scope: &CallScope, arguments: Arguments, _: bool, announce: &dyn Fn()) -> Waited {
        let (roles, process) = (arguments.roles(), scope.process());
        let (held, dependencies) = (held(scope), &process.level_zero().dependencies);
        if [id::zeCommandListReset, id::zeCommandListDestroy, id::zeCommandQueueDestroy]
            .contains(&arguments.function)
        {
            lock(dependencies).remove(&Handle(arguments.word(0)));
            lock(held).remove(&Handle(arguments.word(0)));
        }
        let Some(target) = target(arguments) else { return Waited::No };
        // SAFETY: the caller's promise.
        let (waits, lists) = unsafe { (arguments.handles(roles.waits), arguments.handles(roles.lists)) };
        if arguments.function != id::zeCommandQueueExecuteCommandLists && !is_immediate(scope, target) {
            let mut dependencies = lock(dependencies);
            let [awaited, signalled] = dependencies.entry(target).or_default();
            awaited.extend(waits.iter().filter(|event| !signalled.contains(event)));
            signalled.extend(roles.event.map(|at| Handle(arguments.word(at))));
            return Waited::No;
        }
        if is_capturing(scope, target) {
            return Waited::No;
        }

        announce();
        let awaits_the_host = || {
            let (mut awaited, mut signalled) = (waits.to_vec(), BTreeSet::<Handle>::new());
            let dependencies = lock(dependencies);
            for [waits, signals] in lists.iter().filter_map(|list| dependencies.get(list)) {
                awaited.extend(waits.difference(&signalled));
                signalled.extend(signals);
            }
            drop(dependencies);
            let _turn = take_turn(scope, Class::Other);
            // SAFETY: an event outlives the commands that wait for it.
            awaited
                .into_iter()
                .any(|hEvent| unsafe { scope.own_call(zeEventQueryStatus { hEvent }) } == Some(NOT_READY))
        };
        let is_held = lock(held).contains_key(&target);
        let (limit, otherwise) = wait_limit(is_held, awaits_the_host);
        // SAFETY: it is one or the other.
        match unsafe { synchronize(scope, arguments, limit.as_nanos() as u64) } {
            Some(0) => Waited::Ended,
            Some(NOT_READY) | None if otherwise == Waited::Held => hold(scope, target, otherwise),
            Some(NOT_READY) => hold(scope, target, otherwise),
            Some(error) => Waited::Failed { error },
            None => Waited::Unable,
        }
    }
}

fn hold(scope: &CallScope, target: Handle, why: Waited) -> Waited {
    lock(held(scope)).insert(target, Handle::NULL);
    why
}
