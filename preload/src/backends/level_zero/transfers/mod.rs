//! Level Zero's part in [`crate::features::transfers`]: what each append does to memory, now or whenever its list
//! is run.

mod events;
mod objects;
mod reader;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::sync::MutexGuard;

use xpuprof_api::Class;
use xpuprof_wire::transfers::Mode;

use super::LevelZero;
use super::abi::{KernelProperties, Linked};
use super::entry_points::*;
use super::list::with_recording;
use super::queue::Queue;
use super::{Handle, graph, id};
use crate::features::transfers::MemoryEffects;
use crate::features::transfers::{MemoryRef, Op, Reader, Step, Submission, ledger};
use crate::intercept::arguments::{Arguments, match_call};
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

#[derive(Clone)]
struct Append {
    op: Op,
    is_command: bool,
    waits: Vec<Handle>,
    /// The event that it changes, and whether that is a signal or a reset.
    event: Option<(Handle, bool)>,
}

#[derive(Default)]
pub struct Lists {
    recorded: BTreeMap<Handle, Vec<Append>>,
    fates: BTreeMap<Handle, events::Fate>,
}

fn lists(scope: &CallScope) -> MutexGuard<'static, Lists> {
    lock(&scope.process().level_zero().transfers)
}

impl MemoryEffects for LevelZero {
    fn before(&self, scope: &CallScope, arguments: Arguments) -> Option<(Submission, Box<dyn Reader>)> {
        objects::before(scope, arguments);
        let target = is_submitted(arguments).then(|| Handle(arguments.word(0)))?;
        let placement = (*lock(&Queue::find(scope, target)?.placement))?;
        let mut appends = vec![describe(scope, arguments)];
        let run = arguments.unchecked_handles(arguments.roles().lists);
        let is_recorded = !run.is_empty();
        if is_recorded {
            // The call's own event follows its lists.
            let last = Append { waits: Vec::new(), ..appends[0].clone() };
            appends[0].event = None;
            for list in run {
                appends.extend(lists(scope).recorded.get(&list).cloned().unwrap_or_default());
            }
            appends.push(last);
        }
        // What is captured into a graph does not run now, and its list must not be waited for.
        if graph::is_under_way(scope) {
            ledger(scope).is_disordered = true;
            appends = vec![Append { op: Op::Unknown, is_command: false, waits: Vec::new(), event: None }];
        }
        ledger(scope)
            .end_downloads(|queue| Queue::find(scope, queue).is_some_and(|queue| queue.pending.is_empty()));
        let submission = Submission {
            steps: in_order(scope, appends),
            queue: target,
            device: placement.device.handle,
            blocks: placement.synchronous,
            is_recorded,
        };
        let is_queue = arguments.function == id::zeCommandQueueExecuteCommandLists;
        Some((submission, Box::new(reader::Beside::new(placement, is_queue))))
    }

    unsafe fn after(&self, scope: &CallScope, arguments: Arguments, _output: u64) {
        // SAFETY: the caller's promise.
        unsafe { objects::after(scope, arguments) };
        let Some(list) = is_submitted(arguments).then(|| Handle(arguments.word(0))) else { return };
        if with_recording(scope, list, |_, _| ()).is_some() {
            let append = describe(scope, arguments);
            lists(scope).recorded.entry(list).or_default().push(append);
        }
    }
}

/// Whether the call gives something to the queue or the list that is its first argument.
fn is_submitted(arguments: Arguments) -> bool {
    let roles = arguments.roles();
    roles.class == Class::Submit
        || roles.event.or(roles.waits.map(|(count, _)| count)).is_some()
        || arguments.function == id::zeCommandListAppendEventReset
}

/// Numbers the commands, and tells the ledger of each wait for an event that nothing submitted will signal.
fn in_order(scope: &CallScope, appends: Vec<Append>) -> Vec<Step> {
    let (mut own, mut commands, mut has_opened) = (BTreeSet::new(), 0, false);
    let step = |Append { op, is_command, mut waits, event }| {
        waits.retain(|event| !own.contains(event));
        // What is waited for may itself be behind a gate that only this call opens.
        let mut is_gated = has_opened && !waits.is_empty();
        waits.iter().for_each(|&event| is_gated |= events::wait(scope, event));
        match event {
            Some((event, true)) => {
                own.insert(event);
                has_opened |= events::signal(scope, event);
            }
            Some((event, false)) => {
                own.remove(&event);
                events::reset_by_command(scope, event);
            }
            None => {}
        }
        commands += u32::from(is_command);
        Step { op, index: is_command.then(|| commands - 1), waits, is_gated }
    };
    appends.into_iter().map(step).collect()
}

fn describe(scope: &CallScope, arguments: Arguments) -> Append {
    let (roles, at) = (arguments.roles(), |pointer: *const c_void| MemoryRef::of(pointer));
    let (launch, image) = (|kernel| ledger(scope).kernels.launch(kernel), MemoryRef::at(0));
    // The device reads an indirect launch's size from memory.
    let launch_sized_at = |kernel, size| match launch(kernel) {
        Op::Launch { mut arguments, indirect } => {
            arguments.push((size, Mode::READ));
            Op::Launch { arguments, indirect }
        }
        other => other,
    };
    let command = match_call! { arguments, |a|
        zeCommandListAppendLaunchKernel | zeCommandListAppendLaunchCooperativeKernel
            | zeCommandListAppendLaunchKernelWithParameters => Some(launch(a.hKernel)),
        zeCommandListAppendLaunchKernelIndirect =>
            Some(launch_sized_at(a.hKernel, MemoryRef::of(a.pLaunchArgumentsBuffer))),
        zeCommandListAppendLaunchKernelWithArguments =>
            launch_with(scope, a.hKernel, a.pArguments).or(Some(Op::Unknown)),
        zeCommandListAppendMemoryCopy | zeCommandListAppendMemoryCopyWithParameters
            | zexCommandListAppendMemoryCopyWithParameters =>
            Some(Op::Copy { from: at(a.srcptr), to: at(a.dstptr), bytes: a.size as u64 }),
        zeCommandListAppendMemoryFill | zeCommandListAppendMemoryFillWithParameters
            | zexCommandListAppendMemoryFillWithParameters =>
            Some(Op::Fill { to: at(a.ptr), bytes: a.size as u64 }),
        zeCommandListAppendMemoryCopyRegion | zeCommandListAppendMemoryCopyFromContext
            | zeRTASBuilderCommandListAppendCopyExt => Some(Op::between(at(a.srcptr), at(a.dstptr))),
        zeCommandListAppendImageCopyToMemory | zeCommandListAppendImageCopyToMemoryExt =>
            Some(Op::between(image, at(a.dstptr))),
        zeCommandListAppendImageCopyFromMemory | zeCommandListAppendImageCopyFromMemoryExt =>
            Some(Op::between(at(a.srcptr), image)),
        zeCommandListAppendImageCopy | zeCommandListAppendImageCopyRegion => Some(Op::NOTHING),
        zeCommandListAppendLaunchMultipleKernelsIndirect | zeCommandListAppendGraphExt | zeCommandListAppendGraphExp
            | zeAppendGraphExecute => Some(Op::Unknown),
        ; None
    };
    let other = || {
        match_call! { arguments, |a|
            zeCommandListAppendWriteGlobalTimestamp | zeCommandListAppendQueryKernelTimestamps =>
                Op::between(image, MemoryRef::of(a.dstptr)),
            zeCommandListAppendHostFunction | zeCommandListAppendSignalExternalSemaphoreExt
                | zeCommandListAppendWaitExternalSemaphoreExt | zexCommandListAppendWaitOnMemory
                | zexCommandListAppendWaitOnMemory64 | zexCommandListAppendWriteToMemory | zeAppendGraphInitialize
                => Op::Unknown,
            ; Op::NOTHING
        }
    };
    let signal = roles.event.map(|at| (Handle(arguments.word(at)), true));
    let reset = arguments.of::<zeCommandListAppendEventReset>().map(|a| (a.hEvent, false));
    Append {
        is_command: command.is_some(),
        op: command.unwrap_or_else(other),
        waits: arguments.unchecked_handles(roles.waits),
        event: signal.or(reset).filter(|&(event, _)| event != Handle::NULL),
    }
}

/// The call does not tell its arguments' sizes. If the module does not either, only the first word of each is known,
/// and the launch counts as indirect.
fn launch_with(scope: &CallScope, hKernel: Handle, values: *mut *mut c_void) -> Option<Op> {
    let sizes = ledger(scope).kernels.sizes(hKernel)?;
    let sizes = sizes.or_else(|| {
        let mut found = KernelProperties::new();
        // SAFETY: the program has made the kernel and is launching it, and there is room for the answer.
        unsafe { scope.own_call(zeKernelGetProperties { hKernel, pKernelProperties: found.as_out() }) }?;
        ledger(scope).kernels.allow_indirect(hKernel);
        let [arguments, ..] = found.demands;
        Some(vec![size_of::<usize>() as u32; arguments as usize])
    })?;
    let mut ledger = ledger(scope);
    let values = Arguments::probe_words(values.cast(), sizes.len() as u32);
    for (index, (value, bytes)) in (0..).zip(values.into_iter().zip(sizes)) {
        ledger.set_argument_at(hKernel, index, value.0, bytes as usize);
    }
    Some(ledger.kernels.launch(hKernel))
}
