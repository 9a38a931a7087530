//! OpenCL's part in `--serialize block`: it waits on each command's event.

use xpuprof_api::Class;
use xpuprof_wire::record::Waited;

use super::OpenCl;
use super::constants::*;
use super::entry_points::*;
use super::query::Object;
use super::{Handle, completion, poll};
use crate::features::serialize::block::wait_limit;
use crate::features::serialize::block::{CommandWaits, held};
use crate::features::serialize::lock::take_turn;
use crate::intercept::arguments::Arguments;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// Gives up the event of a command that was not waited for, which would keep its released queue alive.
pub fn forget_queue(scope: &CallScope, queue: Handle) {
    let event = lock(held(scope)).remove(&queue);
    completion::release(scope, event.unwrap_or_default());
}

impl CommandWaits for OpenCl {
    fn prepare(&self, _: &CallScope, arguments: Arguments, event: *mut usize) -> bool {
        let roles = arguments.roles();
        roles.class == Class::Submit && roles.event.is_some_and(|at| arguments.offer(at, event))
    }

    unsafe fn wait(
        &self,
        scope: &CallScope,
        arguments: Arguments,
        own_event: bool,
        announce: &dyn Fn(),
    ) -> Waited {
        let roles = arguments.roles();
        let Some(place) = roles.event.filter(|_| roles.class == Class::Submit) else { return Waited::No };
        // SAFETY: the driver was given a place for the event, and has written it.
        let event = unsafe { *(arguments.word(place) as *const Handle) };
        if event == Handle::NULL {
            return Waited::Unable;
        }
        let in_turn = || take_turn(scope, Class::Other);
        let status = |event| {
            let _turn = in_turn();
            Object::event(scope, event).get::<i32>(CL_EVENT_COMMAND_EXECUTION_STATUS)
        };
        let is_pending = |&event: &Handle| status(event).is_some_and(|status| status > CL_COMPLETE);
        let release = |event| {
            let _turn = in_turn();
            // SAFETY: the reference is ours.
            unsafe { scope.own_call(clReleaseEvent { event }) };
        };

        announce();
        let turn = in_turn();
        let queue = Object::event(scope, event).get(CL_EVENT_COMMAND_QUEUE).unwrap_or(Handle::NULL);
        // SAFETY: the event is alive until the program's call returns, and so is its queue.
        unsafe {
            if !own_event {
                scope.own_call(clRetainEvent { event });
            }
            if queue != Handle::NULL {
                scope.own_call(clFlush { command_queue: queue });
            }
        }
        drop(turn);
        let before = lock(held(scope)).remove(&queue);
        // SAFETY: the caller's promise.
        let waits = unsafe { arguments.handles(roles.waits) };
        let awaits_the_host = || super::callback::is_running() || waits.iter().any(is_pending);
        let (limit, otherwise) = wait_limit(before.as_ref().is_some_and(is_pending), awaits_the_host);
        before.into_iter().for_each(release);

        let waited = match poll::until_over(limit, || status(event)) {
            Some(CL_COMPLETE) => Waited::Ended,
            Some(error @ ..CL_COMPLETE) => Waited::Failed { error },
            None => Waited::Unable,
            Some(_) => {
                let displaced = lock(held(scope)).insert(queue, event);
                displaced.into_iter().for_each(release);
                return otherwise;
            }
        };
        release(event);
        waited
    }
}
