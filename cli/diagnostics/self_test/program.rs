//! The program that the self-test runs bare and profiled. It puts each form through the same steps, and tells what
//! it could see for itself.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xpuprof_wire::clock::monotonic_ns;

use super::footprint::{self, Footprint};
use super::results::{self, ROUNDS};
use crate::backends::DeviceAddress;
use crate::device::Stamps;
use crate::device::open_call::OpenCall;
use crate::device::rig::{Answers, Batch, Bench, Lacks, OpenGate, Plan, Rig};
use crate::diagnostics::child::tell;

/// The sizes of the batches of long kernels. They come first and again last, so that a wrong rate of the clock shows.
const LONG_BATCHES: [usize; 3] = [1, 1, 3];
/// Memory is read after each stretch of so many batches of so many commands.
const STRETCHES: usize = 6;
const STRETCH_BATCHES: usize = 10;
const STRETCH_COMMANDS: usize = 25;
/// Gated work cannot end, so a call that waits for it would never return. One that lasts this long is taken to be such.
const BLOCKED: Duration = Duration::from_millis(400);
/// The same for many shorter waits.
const BLOCKED_IN_ALL: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
pub enum News {
    /// The device is open, and the kernel is built.
    Started,
    /// The call that has been open for long, or that none is any more.
    Slow(Option<String>),
    /// The end of the next form.
    Lacks(String),
    Ran(Observation),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Observation {
    /// `CLOCK_MONOTONIC` before the form's first call, and after its last.
    pub host_ns: [u64; 2],
    pub submissions: Vec<Submission>,
    /// What the first wrong result was.
    pub wrong: Option<String>,
    /// An event said that its command had not ended, after the wait for it had succeeded.
    pub is_unready: bool,
    pub answers: Answers,
    pub gated: Option<Gated>,
    /// Bytes for each command.
    pub growth: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Submission {
    /// Each run of one counts.
    pub commands: usize,
    /// Its kernels ran for [`ROUNDS`].
    pub is_long: bool,
    /// `CLOCK_MONOTONIC` before it was submitted, and once it was known to have ended.
    pub host_ns: [u64; 2],
    /// Of its last commands.
    pub own: Vec<Stamps>,
}

/// How it went to submit work that could not start, and to poll it.
#[derive(Serialize, Deserialize)]
pub struct Gated {
    pub took_ns: u64,
    /// The call for which the gate had to be opened early.
    pub blocked_in: Option<String>,
    pub polls: Answers,
}

/// Stops at the first error, which may leave the driver in any state.
pub fn run(address: DeviceAddress, forms: &[usize]) -> Result<()> {
    let (device, plans) = (address.open()?, (address.api.forms)());
    thread::spawn(tell_of_slow_calls);
    let bench = device.bench()?;
    tell(&News::Started)?;
    for &form in forms {
        tell(&match exercise(&*bench, form, &plans[form]) {
            Ok(observation) => News::Ran(observation),
            Err(error) => News::Lacks(error.downcast::<Lacks>()?.to_string()),
        })?;
    }
    Ok(())
}

fn tell_of_slow_calls() -> Result<()> {
    let mut told = None;
    loop {
        thread::sleep(GLANCE);
        let slow = blocked_call();
        if std::mem::replace(&mut told, slow) != slow {
            tell(&News::Slow(slow.map(str::to_owned)))?;
        }
    }
}

fn blocked_call() -> Option<&'static str> {
    OpenCall::current().filter(|call| call.since.elapsed() > BLOCKED).map(|call| call.function)
}

struct Exercise<'a> {
    bench: &'a dyn Bench,
    plan: &'a Plan,
    rig: Box<dyn Rig + 'a>,
    seen: Observation,
}

fn exercise(bench: &dyn Bench, form: usize, plan: &Plan) -> Result<Observation> {
    bench.write(&results::at_start())?;
    let began = monotonic_ns();
    // With room for all, so that this list's growth is not taken for the driver's.
    let submissions = Vec::with_capacity(2 * LONG_BATCHES.len() + 1 + STRETCHES * STRETCH_BATCHES);
    let seen = Observation { submissions, ..Observation::default() };
    let mut exercise = Exercise { bench, plan, rig: bench.rig(form)?, seen };
    exercise.long_batches()?;
    exercise.gated_batch()?;
    exercise.stretches()?;
    exercise.long_batches()?;

    let Exercise { rig, mut seen, .. } = exercise;
    rig.destroy()?;
    seen.host_ns = [began, monotonic_ns()];
    let in_the_end = results::on_device(plan.effect, &seen.submissions, &bench.read()?);
    seen.wrong = in_the_end.or(seen.wrong);
    Ok(seen)
}

impl Exercise<'_> {
    fn long_batches(&mut self) -> Result<()> {
        LONG_BATCHES
            .into_iter()
            .try_for_each(|commands| self.run(Batch { commands, rounds: ROUNDS, is_gated: false }))
    }

    fn gated_batch(&mut self) -> Result<()> {
        let Some(open) = self.rig.close_gate()? else { return Ok(()) };
        let (batch, before) =
            (Batch { commands: self.plan.gated, rounds: 0, is_gated: true }, monotonic_ns());
        let (submitted, is_submitted) = mpsc::channel();
        let keeper = thread::spawn(move || keep_gate(open, &is_submitted));
        let polls = self.rig.submit(batch).and_then(|()| self.rig.poll());
        let took_ns = monotonic_ns() - before;
        drop(submitted);
        let blocked_in = keeper.join().expect("the keeper does not panic");
        self.seen.gated = Some(Gated { took_ns, polls: polls?, blocked_in: blocked_in?.map(str::to_owned) });
        self.finish(batch, before)
    }

    fn stretches(&mut self) -> Result<()> {
        let (batch, mut readings) = (
            Batch { commands: STRETCH_COMMANDS, rounds: 0, is_gated: false },
            [Footprint::default(); STRETCHES],
        );
        for reading in &mut readings {
            (0..STRETCH_BATCHES).try_for_each(|_| self.run(batch))?;
            *reading = Footprint::now()?;
        }
        let commands = STRETCH_BATCHES * STRETCH_COMMANDS * self.plan.runs;
        self.seen.growth = footprint::steady_growth(&readings) as f64 / commands as f64;
        Ok(())
    }

    fn run(&mut self, batch: Batch) -> Result<()> {
        let before = monotonic_ns();
        self.rig.submit(batch)?;
        self.finish(batch, before)
    }

    fn finish(&mut self, batch: Batch, before: u64) -> Result<()> {
        self.rig.wait()?;
        let (host_ns, is_long, seen) = ([before, monotonic_ns()], batch.rounds > 0, &mut self.seen);
        let commands = batch.commands * self.plan.runs;
        seen.submissions.push(Submission { commands, is_long, host_ns, own: Vec::new() });
        if is_long && seen.wrong.is_none() {
            seen.wrong = results::on_host(self.bench, self.plan.effect, &seen.submissions);
        }
        if seen.submissions.len() == 1 {
            seen.answers = self.rig.inquire()?;
        }
        // A driver may take seconds to say that an event is not ready, so once is enough.
        let settled = self.rig.settle((is_long || batch.is_gated) && !seen.is_unready)?;
        seen.is_unready |= settled.is_unready;
        seen.submissions.last_mut().expect("one was just added").own = settled.stamps;
        Ok(())
    }
}

/// Opens the gate when the channel closes, or earlier for a call that is blocked, which it names.
fn keep_gate(open: OpenGate, is_submitted: &mpsc::Receiver<()>) -> Result<Option<&'static str>> {
    let (began, mut blocked) = (Instant::now(), None);
    while blocked.is_none() && is_submitted.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
        blocked = match began.elapsed() > BLOCKED_IN_ALL {
            true => OpenCall::current().map(|call| call.function),
            false => blocked_call(),
        };
    }
    open().map(|()| blocked)
}
