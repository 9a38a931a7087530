//! Records a call: the invocation, the driver's answer, and the data that the program may now read.
//!
//! [`opencl`] and [`level_zero`] say what a call means. From that the [`graph`] knows which commands are over
//! when a wait returns, and [`memory`] what they have written. The driver is asked for no event of ours.

mod callback;
mod graph;
mod journal;
mod level_zero;
mod marks;
mod meaning;
mod memory;
mod opencl;
mod reach;
mod recorder;
mod shadow;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub use opencl::note_platform;
pub use recorder::Recorder;
use xpuprof_api::level_zero::id as ze;
use xpuprof_api::opencl::id as cl;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::{Invocation, Leave};
use xpuprof_wire::clock::monotonic_ns;

use self::meaning::Outcome;
use super::identity::Actor;
use super::invocation;
use crate::checkers::Unseen;
use crate::driver::Driver;
use crate::heap::{self, OutOfMemory};
use crate::link::uncancelled;
use crate::outlet::SavedErrno;
use crate::process::{Process, lock};
use crate::scope::Scope;
use crate::spirv;
use crate::watch::{Arguments, Probe};

/// The version of Level Zero's tables that the loader asked for. Relaxed: the loader's own start orders it.
static TABLE_VERSION: AtomicU32 = AtomicU32::new(0);

pub fn note_table_version(version: u32) {
    TABLE_VERSION.store(version, Relaxed);
}

const STARVED: &str = "xpuprof's library ran out of memory";

/// Does work of our own. If it panics, the recording ends there and the program goes on.
fn contain<T>(process: &Process, work: impl FnOnce() -> Option<T>) -> Option<T> {
    let (_errno, _unseen) = (SavedErrno::new(), Unseen::begin());
    let give_up = |panic: Box<dyn std::any::Any + Send>| {
        let why = match panic.is::<OutOfMemory>() {
            true => STARVED.into(),
            false => format!("xpuprof's library panicked ({})", crate::scope::message_of(&*panic)),
        };
        lock(&process.replay.recorder).give_up(process, &why);
        None
    };
    let work = || {
        if heap::has_failed() {
            lock(&process.replay.recorder).give_up(process, STARVED);
        }
        work()
    };
    uncancelled(|| catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(give_up))
}

/// A failed allocation may have kept calls from us. It ends the recording, which then says so.
pub fn own_up_if_starved() {
    match Process::current() {
        _ if !heap::has_failed() => {}
        Some(process) => _ = contain(process, || Some(())),
        None => crate::entry::settings().into_iter().for_each(crate::link::ring_bell),
    }
}

fn mentions_printf(text: &[u8]) -> bool {
    let after = |at: usize| text[at..].strip_prefix(b"printf");
    (0..text.len()).filter_map(after).any(|rest| rest.trim_ascii_start().starts_with(b"("))
}

/// Whether the call gives source or SPIR-V that prints.
fn has_printf(invocation: &Invocation) -> bool {
    let mut inputs = invocation
        .sources
        .iter()
        .map(|source| Probe::new().read(source.address as usize, source.bytes() as usize));
    match invocation.function {
        cl::clCreateProgramWithSource => inputs.any(mentions_printf),
        cl::clCreateProgramWithIL | cl::clCreateProgramWithILKHR | ze::zeModuleCreate => {
            inputs.any(spirv::calls_printf)
        }
        _ => false,
    }
}

/// # Safety
/// As for [`super::call`].
pub unsafe fn call(
    arguments: Arguments,
    driver: &'static Driver,
    aside: bool,
    forward: &mut dyn FnMut() -> u64,
) -> Option<u64> {
    own_up_if_starved();
    let scope = if aside { Scope::aside(driver) } else { Scope::enter(driver) }?;
    let (process, roles, state) = (scope.process(), arguments.roles(), &scope.process().replay);
    let (ticket, mut copy, blank, targets) = contain(process, || {
        lock(&state.recorder).is_open().then_some(())?;
        // SAFETY: the caller's promise.
        let (mut invocation, mut copy) = unsafe { invocation::pose(arguments, process) };
        invocation.aside |= aside;
        let intent = match arguments.is_level_zero() {
            true => level_zero::intent(&scope, arguments),
            false => opencl::intent(arguments),
        };
        let (prints, targets) = (has_printf(&invocation), invocation.targets.clone());
        let mut recorder = lock(&state.recorder);
        let ticket = Actor::with(|actor| recorder.enter(process, actor, invocation, intent))?;
        if prints {
            recorder
                .notice("Device code calls printf. Replay runs no kernel, so it prints none of that.".into());
        }
        drop(recorder);
        callback::wrap(arguments, &ticket);
        let blank = copy.after();
        Some((ticket, copy, blank, targets))
    })?;
    // Where the program wants no answer, we do.
    let (mut status, mut filled) = (i32::MAX, 0);
    let status_place = roles.status.map(|at| arguments.replace(at, &raw mut status as usize));
    let query = roles.query.filter(|query| arguments.word(query.array) != 0);
    query.map(|query| arguments.offer(query.filled, &raw mut filled));
    drop(scope);

    let outer = Actor::with(|actor| actor.call.replace(Some(ticket.call)));
    let begin = monotonic_ns();
    let output = forward();
    let duration_ns = monotonic_ns() - begin;
    Actor::with(|actor| actor.call.set(outer));
    let status = (status != i32::MAX).then_some(status);
    if let Some((place, status)) = status_place.filter(|&place| place != 0).zip(status) {
        // SAFETY: it is where the program asked for the code.
        unsafe { *(place as *mut i32) = status };
    }

    // In a child that a callback has forked, the call is still the parent's to tell of.
    let Some(scope) = Scope::aside(driver).filter(|scope| std::ptr::eq(scope.process(), process)) else {
        return Some(output);
    };
    contain(process, || {
        let code = if roles.returns_code { output as i32 } else { status.unwrap_or(0) };
        let filled = roles.query.filter(|_| code == 0).and_then(|query| copy.narrow(query, arguments));
        let memory = if code == 0 { copy.after() } else { copy.changed_since(&blank) };
        let mut outcome = Outcome::default();
        // SAFETY: the caller's promise, and the driver has written what a call with this result does.
        unsafe {
            match arguments.is_level_zero() {
                true => level_zero::outcome(&scope, arguments, code, &mut outcome),
                false => opencl::outcome(&scope, arguments, code, output, &mut outcome),
            };
            if code == 0 {
                super::learn(process, arguments, output);
            }
        }
        // A driver may tell of more bytes than it was given room for.
        for (answer, room) in outcome.answers.iter_mut().zip(targets).filter(|_| arguments.is_level_zero()) {
            *answer = Region::run(answer.address, answer.bytes().min(room.bytes()));
        }
        if let Some(kind) = copy.unknown_link.filter(|_| code == 0) {
            let sentence = format!(
                "The program asks for Level Zero properties of type {kind:#x}, which xpuprof does not know. Replay leaves them unfilled."
            );
            outcome.notice = Some(sentence);
        }
        let leave =
            Leave { call: ticket.call, duration_ns, output, status, memory, filled, ..Leave::default() };
        lock(&state.recorder).leave(process, ticket, leave, outcome);
        Some(())
    });
    Some(output)
}
