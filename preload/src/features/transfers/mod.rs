//! `--check-transfers`: follows buffers, and finds the copies that were of no use.
//!
//! ```text
//! a call ── its API's `transfers` ── Steps ── candidate ── readback ── the driver ── ledger ── verdicts
//! ```
//!
//! Hashes and declarations only make a copy a [`candidate`]. That a copy changes nothing is always shown by a
//! [`readback`] of the bytes, so a kernel that breaks its declarations costs time and never makes a false finding.

mod buffers;
mod candidate;
mod kernels;
mod late;
mod ledger;
mod readback;
mod step;

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use xpuprof_wire::Settings;
use xpuprof_wire::record::Record;
use xpuprof_wire::transfers::BufferUse;

pub use self::buffers::Allocation;
use self::buffers::{BufferId, End};
pub use self::kernels::Kernels;
pub use self::late::Unfinished;
pub use self::ledger::Ledger;
use self::ledger::Outcome;
pub use self::readback::{Fetched, Reader};
pub use self::step::{MemoryRef, Op, Step, Submission};
use super::backend;
use crate::intercept::arguments::Arguments;
use crate::intercept::layer::{Call, CallLayer};
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;
use crate::sys::syscall::uncancelled;

/// How long a free waits for a read-back of the same buffer.
const TIMEOUT: Duration = Duration::from_secs(30);
const NOTICEABLE: Duration = Duration::from_micros(10);

#[derive(Default)]
pub struct State {
    ledger: Mutex<Ledger>,
    readbacks: readback::Readbacks,
}

pub fn ledger(scope: &CallScope) -> MutexGuard<'static, Ledger> {
    lock(&scope.process().features().transfers.ledger)
}

/// What was found out about a call's steps before the driver saw it.
struct Check {
    submission: Submission,
    outcomes: Vec<Outcome>,
}

/// Does `work`, and tells the CLI if it took long enough to be mistaken for the program's own.
fn timed<T>(scope: &CallScope, work: impl FnOnce() -> T) -> T {
    let (begin, since) = (scope.writer.clock.now(), Instant::now());
    let result = work();
    if since.elapsed() >= NOTICEABLE && scope.capturing() {
        scope.writer.define(Record::Checked { begin }, &[]);
    }
    result
}

/// What an API's calls do to memory.
pub trait MemoryEffects {
    /// Comes before each call. If that submits work, returns its steps, and a way to read the device's bytes back.
    fn before(&self, scope: &CallScope, arguments: Arguments) -> Option<(Submission, Box<dyn Reader>)>;

    /// # Safety
    /// The driver has accepted the call, which returned `output`.
    unsafe fn after(&self, scope: &CallScope, arguments: Arguments, output: u64);
}

pub struct CheckTransfers;

impl CallLayer for CheckTransfers {
    fn is_on(&self, settings: &Settings) -> bool {
        settings.layers.check_transfers
    }

    unsafe fn around(&self, call: &mut Call) -> u64 {
        let arguments = call.arguments;
        let prepared = call.before(|scope, _| {
            let api = backend::of(arguments.function).memory_effects()?;
            Some((api, timed(scope, || examine(scope, api, arguments))))
        });
        // SAFETY: the caller's promise.
        let output = unsafe { call.proceed() };
        let Some((api, check)) = prepared.filter(|_| call.facts.result == 0) else { return output };
        call.after(|scope, _| {
            timed(scope, || {
                // SAFETY: the driver has accepted the call.
                unsafe { api.after(scope, arguments, output) };
                check.into_iter().for_each(|check| commit(scope, check));
            })
        });
        output
    }
}

fn examine(scope: &CallScope, api: &dyn MemoryEffects, arguments: Arguments) -> Option<Check> {
    let (submission, reader) = api.before(scope, arguments)?;
    // A list may hold commands that we did not see appended.
    let written = candidate::Written::at_first(submission.is_recorded && ledger(scope).has_blind_spot);
    let (mut written, mut progress) = (written, readback::CallReadback::new(reader));
    let check = |step: &Step| {
        progress.reach(step);
        let mut outcome = Outcome::default();
        let (Some(index), true) = (step.index, scope.capturing()) else {
            written.add(&ledger(scope), &step.op);
            return outcome;
        };
        if let Op::Copy { from, to, bytes } = step.op {
            outcome.copy = Some(scope.process().next_id());
            let ends = [from, to].map(|spot| ledger(scope).buffers.resolve(spot));
            if let [End::Host(address), end @ End::Device(_)] = ends
                && ledger(scope).buffers.fits(end, bytes)
            {
                outcome.hash = readback::hash(address, bytes);
            }
            let candidates = ledger(scope).candidates(from, to, bytes, outcome.hash, &written);
            let readbacks = &scope.process().features().transfers.readbacks;
            outcome.proved = uncancelled(|| readbacks.prove(scope, &mut progress, bytes, candidates));
        }
        announce(scope, arguments.function, index, outcome.copy, &step.op);
        written.add(&ledger(scope), &step.op);
        outcome
    };
    let mut outcomes: Vec<_> = submission.steps.iter().map(check).collect();
    let since = ledger(scope).note_reads(submission.steps.iter().map(|step| &step.op));
    outcomes.iter_mut().for_each(|outcome| outcome.since = since);
    progress.reader.close(scope);
    Some(Check { submission, outcomes })
}

fn announce(scope: &CallScope, function: u16, index: u32, copy: Option<u64>, op: &Op) {
    let ledger = ledger(scope);
    let indirect = ledger.is_indirect(op);
    let taken = ledger.buffers.taken_by(op).into_iter().map(|(buffer, mode)| BufferUse {
        buffer: buffer.0,
        bytes: ledger.buffers[buffer].bytes,
        mode,
    });
    let text = BufferUse::encode(taken);
    drop(ledger);
    if indirect || !text.is_empty() {
        scope.writer.define(Record::BufferUses { function, index, copy, indirect }, &text);
    }
}

fn commit(
    scope: &CallScope,
    Check { submission: Submission { steps, queue, device, blocks, .. }, outcomes }: Check,
) {
    for (step, mut outcome) in steps.iter().zip(outcomes) {
        if let (Op::Copy { from, to, bytes }, true) = (&step.op, blocks && outcome.copy.is_some()) {
            let ends = [*from, *to].map(|spot| ledger(scope).buffers.resolve(spot));
            if let [End::Device(_), End::Host(address)] = ends {
                outcome.hash = readback::hash(address, *bytes);
            }
        }
        outcome.running_on = (!blocks).then_some(queue);
        ledger(scope).commit(&step.op, device, outcome);
    }
    publish(scope);
}

/// Enters a new buffer that the driver has filled from the host's memory at `address`.
pub fn filled(scope: &CallScope, to: MemoryRef, address: u64, bytes: u64) {
    let outcome = Outcome { hash: readback::hash(address, bytes), ..Outcome::default() };
    ledger(scope).commit(&Op::Copy { from: MemoryRef::at(address), to, bytes }, Default::default(), outcome);
}

/// Comes after the driver has handed out a function that has no wrapper, and whose calls we therefore do not see.
/// It is taken to use buffers if its name has one of the `words`.
pub fn handed_out(scope: &CallScope, name: &[u8], words: &[&str]) {
    let name = String::from_utf8_lossy(name);
    let may_use_buffers = words.iter().any(|word| name.contains(word));
    if !may_use_buffers || !scope.process().settings.layers.check_transfers {
        return;
    }
    let mut ledger = ledger(scope);
    ledger.is_disordered = true;
    if !std::mem::replace(&mut ledger.has_blind_spot, true) {
        drop(ledger);
        scope.writer.notice(&format!(
            "--check-transfers cannot follow {}, which the program has looked up. From then on, it leaves out the \
             findings that rest on seeing every use of a buffer.",
            name.escape_debug()
        ));
    }
}

/// Comes before the call that frees the names that `release` gives up, after which they may be reused.
pub fn free<I: IntoIterator<Item = BufferId>>(
    scope: &CallScope,
    release: impl FnOnce(&mut buffers::Buffers) -> I,
) {
    let freed = release(&mut ledger(scope).buffers);
    for buffer in freed {
        ledger(scope).free(buffer);
        uncancelled(|| await_reads(scope, buffer));
    }
    publish(scope);
}

/// Comes before a call that may end a context, which the events of late read-backs would keep alive.
pub fn let_go(scope: &CallScope) {
    uncancelled(|| scope.process().features().transfers.readbacks.late.collect(scope));
}

fn await_reads(scope: &CallScope, buffer: BufferId) {
    let (late, since) = (&scope.process().features().transfers.readbacks.late, Instant::now());
    while ledger(scope).pinned.contains(&buffer) {
        if since.elapsed() >= TIMEOUT {
            return late.abandon(buffer);
        }
        late.collect(scope);
        std::thread::sleep(Duration::from_micros(100));
    }
}

fn publish(scope: &CallScope) {
    let verdicts = std::mem::take(&mut ledger(scope).verdicts);
    for (copy, verdict) in verdicts {
        scope.writer.define(Record::Wasted { copy, verdict }, &[]);
    }
}
