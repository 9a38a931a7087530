//! `--check-transfers`: follows buffers, and finds the copies that were of no use.
//!
//! ```text
//! a call ── its API's `transfers` ── Steps ── suspicion ── look ── the driver ── ledger ── verdicts
//! ```
//!
//! Hashes and declarations only raise a [`suspicion`]. That a copy changes nothing is always shown by a [`look`] at
//! the bytes, so a kernel that breaks its declarations costs time and never makes a false finding.

mod buffers;
mod kernels;
mod late;
mod ledger;
mod look;
mod step;
mod suspicion;

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use xpuprof_wire::record::Record;
use xpuprof_wire::transfers::BufferUse;

pub use self::buffers::Allocation;
use self::buffers::{BufferId, End};
pub use self::kernels::Kernels;
pub use self::late::Unfinished;
pub use self::ledger::Ledger;
use self::ledger::Outcome;
pub use self::look::{Fetched, Reader};
pub use self::step::{Op, Spot, Step, Submission};
use crate::link::uncancelled;
use crate::process::lock;
use crate::scope::Scope;
use crate::watch::Arguments;
use crate::{level_zero, opencl};

/// How long a free waits for a read-back of the same buffer.
const PATIENCE: Duration = Duration::from_secs(30);
const NOTICEABLE: Duration = Duration::from_micros(10);

#[derive(Default)]
pub struct State {
    ledger: Mutex<Ledger>,
    looks: look::Looks,
    pub level_zero: Mutex<level_zero::transfers::Lists>,
}

pub fn ledger(scope: &Scope) -> MutexGuard<'static, Ledger> {
    lock(&scope.process().transfers.ledger)
}

/// What was found out about a call's steps before the driver saw it.
pub struct Check {
    submission: Submission,
    outcomes: Vec<Outcome>,
}

/// Does `work`, and tells the CLI if it took long enough to be mistaken for the program's own.
fn timed<T>(scope: &Scope, work: impl FnOnce() -> T) -> T {
    let (begin, since) = (scope.outlet.clock.now(), Instant::now());
    let result = work();
    if since.elapsed() >= NOTICEABLE && scope.capturing() {
        scope.outlet.define(Record::Checked { begin }, &[]);
    }
    result
}

/// Comes before each call of the program's.
pub fn before(scope: &Scope, arguments: Arguments) -> Option<Check> {
    timed(scope, || examine(scope, arguments))
}

fn examine(scope: &Scope, arguments: Arguments) -> Option<Check> {
    let (submission, reader) = match arguments.is_level_zero() {
        true => level_zero::transfers::before(scope, arguments)?,
        false => opencl::transfers::before(scope, arguments)?,
    };
    // A list may hold commands that we did not see appended.
    let written = suspicion::Written::at_first(submission.is_recorded && ledger(scope).has_blind_spot);
    let (mut written, mut visit) = (written, look::Visit::new(reader));
    let check = |step: &Step| {
        visit.reach(step);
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
                outcome.hash = look::hash(address, bytes);
            }
            let suspicions = ledger(scope).suspect(from, to, bytes, outcome.hash, &written);
            let looks = &scope.process().transfers.looks;
            outcome.proved = uncancelled(|| looks.prove(scope, &mut visit, bytes, suspicions));
        }
        announce(scope, arguments.function, index, outcome.copy, &step.op);
        written.add(&ledger(scope), &step.op);
        outcome
    };
    let mut outcomes: Vec<_> = submission.steps.iter().map(check).collect();
    let since = ledger(scope).foresee(submission.steps.iter().map(|step| &step.op));
    outcomes.iter_mut().for_each(|outcome| outcome.since = since);
    visit.reader.close(scope);
    Some(Check { submission, outcomes })
}

fn announce(scope: &Scope, function: u16, index: u32, copy: Option<u64>, op: &Op) {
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
        scope.outlet.define(Record::BufferUses { function, index, copy, indirect }, &text);
    }
}

/// Comes after each call that the driver has accepted. `output` is what it returned.
///
/// # Safety
/// The driver has accepted the arguments.
pub unsafe fn after(scope: &Scope, arguments: Arguments, check: Option<Check>, output: u64) {
    timed(scope, || {
        // SAFETY: the caller's promise.
        unsafe {
            match arguments.is_level_zero() {
                true => level_zero::transfers::after(scope, arguments),
                false => opencl::transfers::after(scope, arguments, output),
            }
        }
        check.into_iter().for_each(|check| commit(scope, check));
    });
}

fn commit(
    scope: &Scope,
    Check { submission: Submission { steps, queue, device, blocks, .. }, outcomes }: Check,
) {
    for (step, mut outcome) in steps.iter().zip(outcomes) {
        if let (Op::Copy { from, to, bytes }, true) = (&step.op, blocks && outcome.copy.is_some()) {
            let ends = [*from, *to].map(|spot| ledger(scope).buffers.resolve(spot));
            if let [End::Device(_), End::Host(address)] = ends {
                outcome.hash = look::hash(address, *bytes);
            }
        }
        outcome.running_on = (!blocks).then_some(queue);
        ledger(scope).commit(&step.op, device, outcome);
    }
    publish(scope);
}

/// Enters a new buffer that the driver has filled from the host's memory at `address`.
pub fn filled(scope: &Scope, to: Spot, address: u64, bytes: u64) {
    let outcome = Outcome { hash: look::hash(address, bytes), ..Outcome::default() };
    ledger(scope).commit(&Op::Copy { from: Spot::at(address), to, bytes }, Default::default(), outcome);
}

/// Comes after the driver has handed out a function that has no row, and whose calls we therefore do not see.
pub fn handed_out(scope: &Scope, name: &[u8]) {
    let name = String::from_utf8_lossy(name);
    let may_use_buffers = ["Append", "Enqueue", "clCommand", "Mem"].iter().any(|word| name.contains(word));
    if !may_use_buffers || !scope.process().settings.layers.check_transfers {
        return;
    }
    let mut ledger = ledger(scope);
    ledger.is_disordered = true;
    if !std::mem::replace(&mut ledger.has_blind_spot, true) {
        drop(ledger);
        scope.outlet.notice(&format!(
            "--check-transfers cannot follow {}, which the program has looked up. From then on, it leaves out the \
             findings that rest on seeing every use of a buffer.",
            name.escape_debug()
        ));
    }
}

/// Comes before the call that frees the names that `release` gives up, after which they may be reused.
pub fn free<I: IntoIterator<Item = BufferId>>(
    scope: &Scope,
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
pub fn let_go(scope: &Scope) {
    uncancelled(|| scope.process().transfers.looks.late.collect(scope));
}

fn await_reads(scope: &Scope, buffer: BufferId) {
    let (late, since) = (&scope.process().transfers.looks.late, Instant::now());
    while ledger(scope).pinned.contains(&buffer) {
        if since.elapsed() >= PATIENCE {
            return late.abandon(buffer);
        }
        late.collect(scope);
        std::thread::sleep(Duration::from_micros(100));
    }
}

fn publish(scope: &Scope) {
    let verdicts = std::mem::take(&mut ledger(scope).verdicts);
    for (copy, verdict) in verdicts {
        scope.outlet.define(Record::Wasted { copy, verdict }, &[]);
    }
}
