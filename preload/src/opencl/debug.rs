//! OpenCL's part in [`crate::watch`]: the compiler's log, and waiting for a command.

use std::ptr::null_mut;

use xpuprof_api::Class;
use xpuprof_wire::record::Waited;

use super::constants::*;
use super::query::Object;
use super::rows::*;
use super::{Handle, completion, poll};
use crate::process::lock;
use crate::scope::Scope;
use crate::watch::{Arguments, patience};

/// What the compiler said for each device, if a build failed with `result`. `output` is what the call returned.
pub fn build_log(scope: &Scope, arguments: Arguments, result: i32, output: u64) -> Vec<u8> {
    // After any other error, the program may be no program.
    let program = match result {
        CL_BUILD_PROGRAM_FAILURE
        | CL_COMPILE_PROGRAM_FAILURE
        | CL_LINK_PROGRAM_FAILURE
        | CL_INVALID_BUILD_OPTIONS
        | CL_INVALID_COMPILER_OPTIONS => Handle(if arguments.of::<clLinkProgram>().is_some() {
            output as usize
        } else {
            arguments.word(0)
        }),
        _ => Handle::NULL,
    };
    let log_for = |device| {
        let mut size = 0;
        let args = clGetProgramBuildInfo {
            program,
            device,
            param_name: CL_PROGRAM_BUILD_LOG,
            param_value_size: 0,
            param_value: null_mut(),
            param_value_size_ret: &raw mut size,
        };
        // SAFETY: the driver has just worked on the program, and is told how much it may write.
        unsafe {
            scope.ask(args)?;
            let mut text = vec![0u8; size];
            scope.ask(clGetProgramBuildInfo {
                param_value_size: size,
                param_value: text.as_mut_ptr().cast(),
                ..args
            })?;
            Some(text.into_iter().take_while(|&byte| byte != 0).collect::<Vec<_>>())
        }
    };
    if program == Handle::NULL {
        return Vec::new();
    }
    let devices = Object::program(scope, program).list::<Handle>(CL_PROGRAM_DEVICES);
    let mut logs: Vec<_> = devices.into_iter().filter_map(log_for).collect();
    logs.dedup();
    logs.join(&b'\n')
}

/// Gives up the event of a command that was not waited for, which would keep its released queue alive.
pub fn forget_queue(scope: &Scope, queue: Handle) {
    let held = lock(&scope.process().watch.held).remove(&queue);
    completion::release(scope, held.unwrap_or_default());
}

/// Waits for an enqueued command, for as long as [`patience`] allows.
///
/// # Safety
/// The driver has accepted the call.
pub unsafe fn wait(scope: &Scope, arguments: Arguments, own_event: bool, announce: impl FnOnce()) -> Waited {
    let (roles, state) = (arguments.roles(), &scope.process().watch);
    let Some(place) = roles.event.filter(|_| roles.class == Class::Submit) else { return Waited::No };
    // SAFETY: the driver was given a place for the event, and has written it.
    let event = unsafe { *(arguments.word(place) as *const Handle) };
    if event == Handle::NULL {
        return Waited::Unable;
    }
    let in_turn = || scope.process().settings.layers.lock.then(|| state.turns.take(scope, Class::Other));
    let status = |event| {
        let _turn = in_turn();
        Object::event(scope, event).get::<i32>(CL_EVENT_COMMAND_EXECUTION_STATUS)
    };
    let is_pending = |&event: &Handle| status(event).is_some_and(|status| status > CL_COMPLETE);
    let release = |event| {
        let _turn = in_turn();
        // SAFETY: the reference is ours.
        unsafe { scope.ask(clReleaseEvent { event }) };
    };

    announce();
    let turn = in_turn();
    let queue = Object::event(scope, event).get(CL_EVENT_COMMAND_QUEUE).unwrap_or(Handle::NULL);
    // SAFETY: the event is alive until the program's call returns, and so is its queue.
    unsafe {
        if !own_event {
            scope.ask(clRetainEvent { event });
        }
        if queue != Handle::NULL {
            scope.ask(clFlush { command_queue: queue });
        }
    }
    drop(turn);
    let before = lock(&state.held).remove(&queue);
    // SAFETY: the caller's promise.
    let waits = unsafe { arguments.handles(roles.waits) };
    let awaits_the_host = || super::callback::is_running() || waits.iter().any(is_pending);
    let (limit, otherwise) = patience(before.as_ref().is_some_and(is_pending), awaits_the_host);
    before.into_iter().for_each(release);

    let waited = match poll::until_over(limit, || status(event)) {
        Some(CL_COMPLETE) => Waited::Ended,
        Some(error @ ..CL_COMPLETE) => Waited::Failed { error },
        None => Waited::Unable,
        Some(_) => {
            let displaced = lock(&state.held).insert(queue, event);
            displaced.into_iter().for_each(release);
            return otherwise;
        }
    };
    release(event);
    waited
}
