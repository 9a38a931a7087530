//! Level Zero's part in [`crate::watch`]: the compiler's log, and waiting for a command.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::offset_of;
use std::ptr::null_mut;
use std::sync::Mutex;

use xpuprof_api::Class;
use xpuprof_wire::record::Waited;

use super::abi::NOT_READY;
use super::list::{self, Form, List};
pub use super::module::code as module_code;
use super::rows::*;
use super::{Handle, id};
use crate::process::lock;
use crate::row::Row;
use crate::scope::Scope;
use crate::watch::{Arguments, patience};

/// The events of each regular list: those that it waits for and does not signal first, and those it signals.
pub type Dependencies = Mutex<BTreeMap<Handle, [BTreeSet<Handle>; 2]>>;

/// The offset of the argument through which a build gives its log.
pub fn place_for_build_log(function: u16) -> Option<u8> {
    match function {
        id::zeModuleCreate => Some(offset_of!(zeModuleCreate, phBuildLog) as u8),
        id::zeModuleDynamicLink => Some(offset_of!(zeModuleDynamicLink, phLinkLog) as u8),
        _ => None,
    }
}

/// What the compiler said, if a build failed with `result`. A log that is `ours` is destroyed.
pub fn build_log(scope: &Scope, arguments: Arguments, result: i32, ours: bool) -> Vec<u8> {
    const BUILD_OR_LINK_FAILURE: [i32; 2] = [0x7000_0004, 0x7000_0005];
    let Some(place) = place_for_build_log(arguments.function) else { return Vec::new() };
    // After any other error the driver may have left the program's variable as it was.
    if !ours && !BUILD_OR_LINK_FAILURE.contains(&result) {
        return Vec::new();
    }
    // SAFETY: the place is ours, or the driver has written to it.
    let hModuleBuildLog = unsafe { *(arguments.word(place) as *const Handle) };
    let (mut size, mut text) = (0, Vec::new());
    let args = zeModuleBuildLogGetString { hModuleBuildLog, pSize: &raw mut size, pBuildLog: null_mut() };
    // SAFETY: the log is alive, and the driver is told how much it may write.
    unsafe {
        if hModuleBuildLog != Handle::NULL && result != 0 && scope.ask(args).is_some() {
            text.resize(size, 0);
            scope.ask(zeModuleBuildLogGetString { pBuildLog: text.as_mut_ptr(), ..args });
        }
        if hModuleBuildLog != Handle::NULL && ours {
            scope.ask(zeModuleBuildLogDestroy { hModuleBuildLog });
        }
    }
    text.into_iter().take_while(|&byte| byte != 0).collect()
}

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
unsafe fn synchronize(scope: &Scope, arguments: Arguments, timeout: u64) -> Option<i32> {
    unsafe fn result<R: Row<Output = i32>>(scope: &Scope, args: R) -> Option<i32> {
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
pub fn release_if_idle(scope: &Scope, arguments: Arguments) {
    let held = &scope.process().watch.held;
    let Some(target) = target(arguments).filter(|target| lock(held).contains_key(target)) else { return };
    // SAFETY: only queues and immediate lists are held.
    if !is_capturing(scope, target) && unsafe { synchronize(scope, arguments, 0) } != Some(NOT_READY) {
        lock(held).remove(&target);
    }
}

/// To wait for a list that is being captured into a graph is an error.
fn is_capturing(scope: &Scope, hCommandList: Handle) -> bool {
    const TRUE: [i32; 2] = [0x7800_0022, 0x7fff_0000];
    // SAFETY: the list is alive.
    let ask = || unsafe {
        let newer = scope.ask(zeCommandListIsGraphCaptureEnabledExt { hCommandList });
        newer.or_else(|| scope.ask(zeCommandListIsGraphCaptureEnabledExp { hCommandList }))
    };
    is_immediate(scope, hCommandList) && ask().is_some_and(|answer| TRUE.contains(&answer))
}

fn is_immediate(scope: &Scope, handle: Handle) -> bool {
    list::find(scope, handle)
        .is_some_and(|entry| matches!(*lock(entry), Some(List { form: Form::Immediate { .. }, .. })))
}

/// Waits for a queue or an immediate list that has been given a command. Of a regular list's, takes note.
///
/// # Safety
/// The driver has accepted the call.
pub unsafe fn wait(scope: &Scope, arguments: Arguments, announce: impl FnOnce()) -> Waited {
    let (roles, process) = (arguments.roles(), scope.process());
    let (held, dependencies) = (&process.watch.held, &process.level_zero.dependencies);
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
        let _turn = process.settings.layers.lock.then(|| process.watch.turns.take(scope, Class::Other));
        // SAFETY: an event outlives the commands that wait for it.
        awaited
            .into_iter()
            .any(|hEvent| unsafe { scope.ask(zeEventQueryStatus { hEvent }) } == Some(NOT_READY))
    };
    let is_held = lock(held).contains_key(&target);
    let (limit, otherwise) = patience(is_held, awaits_the_host);
    // SAFETY: it is one or the other.
    match unsafe { synchronize(scope, arguments, limit.as_nanos() as u64) } {
        Some(0) => Waited::Ended,
        Some(NOT_READY) | None if otherwise == Waited::Held => hold(scope, target, otherwise),
        Some(NOT_READY) => hold(scope, target, otherwise),
        Some(error) => Waited::Failed { error },
        None => Waited::Unable,
    }
}

fn hold(scope: &Scope, target: Handle, why: Waited) -> Waited {
    lock(&scope.process().watch.held).insert(target, Handle::NULL);
    why
}
