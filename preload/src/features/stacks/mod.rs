//! `--stacks`: who made a call, and which events it waits for and signals.
//!
//! A call that has any of that to tell is wrapped in a `CallSite` and a `CallSiteEnd`, so the records between them
//! are as they are without. Only addresses and handles are copied: the CLI finds the names and the dependencies.

mod library;
mod links;
mod stack;

use xpuprof_api::{Class, Handle};
use xpuprof_wire::record::{Order, Record};

pub use self::links::{Effect, Links};
pub use self::stack::Stacks;
use super::backend;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::probe::Probe;

/// A longer wait list is followed only this far.
const MAX_WAITS: u32 = 256;

/// An append to a regular list. It is told again each time that the list runs.
#[derive(Clone)]
pub struct Step {
    stack: u64,
    order: Order,
    /// As a record's text.
    waits: Vec<u8>,
    signal: Handle,
    /// How many commands the list had after it.
    commands: usize,
}

/// For an API whose command lists are filled once and run many times.
pub trait RecordedLists {
    /// Gives `work` a regular list's number of commands, and its steps. `None` if `list` is no such list.
    fn with_steps(&self, scope: &CallScope, list: Handle, work: &dyn Fn(usize, &mut Vec<Step>))
    -> Option<()>;
}

fn with_steps(
    scope: &CallScope,
    function: u16,
    list: Handle,
    work: impl Fn(usize, &mut Vec<Step>),
) -> Option<()> {
    backend::of(function).recorded_lists()?.with_steps(scope, list, &work)
}

/// Makes the program's call with `intercept`, and tells where it came from.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
#[inline(always)]
pub unsafe fn follow<R: EntryPoint>(
    scope: &CallScope,
    links: Links,
    intercept: impl FnOnce() -> R::Output,
) -> R::Output {
    let entered = scope.is_open().then(|| enter(scope, R::ID, R::CLASS, &links)).flatten();
    let output = intercept();
    if let Some(step) = entered {
        let made = (links.effect == Effect::Makes && size_of::<R::Output>() == size_of::<Handle>())
            // SAFETY: such a function returns a handle.
            .then(|| unsafe { std::mem::transmute_copy(&output) });
        // SAFETY: the caller's promise.
        unsafe { leave(scope, R::ID, &links, step, made) };
    }
    output
}

/// The inner value is for an append to a regular list.
#[inline(never)]
fn enter(scope: &CallScope, function: u16, class: Class, links: &Links) -> Option<Option<Step>> {
    scope.guarded(|| {
        let order = match links.effect {
            Effect::Orders(order) => order,
            _ => Order::Plain,
        };
        let is_queued = class == Class::Submit || class == Class::Cheap && order != Order::Plain;
        let is_recorded = is_queued && with_steps(scope, function, links.list, |_, _| ()).is_some();
        let has_site = class != Class::Cheap && (is_recorded || scope.capturing());
        let stack = if has_site { scope.process().features().stacks.here(scope.writer) } else { 0 };
        // The driver has yet to accept these. After a blocking call would be too late: its command is reported by then.
        let mut probe = Probe::new();
        let mut handles = |first: *const Handle, count: u32| {
            probe.read(first as usize, count as usize * size_of::<Handle>())
        };
        let waits = if is_queued {
            handles(links.waits, links.wait_count.min(MAX_WAITS)).to_vec()
        } else {
            Vec::new()
        };
        if is_recorded {
            scope.writer.define(Record::CallSite { function, stack, queue: 0, order }, &[]);
            return Some(Step { stack, order, waits, signal: links.signal, commands: 0 });
        }
        let queue = if is_queued { links.queue.max(links.list).key() } else { 0 };
        scope.writer.define(Record::CallSite { function, stack, queue, order }, &waits);
        if class == Class::Submit && scope.capturing() {
            for &list in handles(links.lists, links.list_count).as_chunks().0 {
                publish_steps(scope, function, Handle(usize::from_ne_bytes(list)));
            }
        }
        None
    })
}

fn publish_steps(scope: &CallScope, function: u16, list: Handle) {
    with_steps(scope, function, list, |_, steps| {
        let mut before = 0;
        for &Step { stack, order, ref waits, signal, commands } in steps.iter() {
            let is_work = commands > std::mem::replace(&mut before, commands);
            scope.writer.define(Record::Recorded { stack, order, signal: signal.key(), is_work }, waits);
        }
    });
}

#[inline(never)]
unsafe fn leave(scope: &CallScope, function: u16, links: &Links, step: Option<Step>, made: Option<Handle>) {
    scope.guarded(|| {
        let accepted = scope.writer.last_error.get() == 0;
        let signal = match (links.effect, step) {
            _ if !accepted => Handle::NULL,
            (_, Some(step)) => {
                with_steps(scope, function, links.list, |commands, steps| {
                    steps.push(Step { commands, ..step.clone() })
                });
                Handle::NULL
            }
            (Effect::ChangesEvents, _) => {
                let cut = |step: &mut Step| (step.waits, step.signal) = Default::default();
                with_steps(scope, function, links.list, |_, steps| steps.iter_mut().for_each(cut));
                Handle::NULL
            }
            (Effect::Makes, _) => made.unwrap_or_default(),
            // SAFETY: the driver has written the event, if it was given a place.
            _ => unsafe { links.event.as_ref() }.copied().unwrap_or(links.signal),
        };
        scope.writer.define(Record::CallSiteEnd { function, accepted, signal: signal.key() }, &[]);
    });
}
