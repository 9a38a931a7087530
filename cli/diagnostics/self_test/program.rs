//! The program that the self-test runs bare and profiled. It puts each form through the same steps, and tells what
//! it could see for itself.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xpuprof_wire::clock::monotonic_ns;

use super::footprint::{self, Footprint};
use super::results::{self, ROUNDS, Submission};
use crate::backends::DeviceAddress;

use crate::device::open_call::OpenCall;
use crate::device::self_test::{
    Batch, FormSpec, OpenGate, QueryResults, Submitter, TestContext, Unsupported,
};

/// The sizes of the batches of long kernels. They come first and again last, so that a wrong rate of the clock shows.
const LONG_BATCHES: [usize; 3] = [1, 1, 3];
/// Memory is read after each run of so many batches of so many commands.
const MEMORY_READINGS: usize = 6;
const BATCHES_PER_READING: usize = 10;
const COMMANDS_PER_BATCH: usize = 25;
/// Gated work cannot end, so a call that waits for it would never return. One that lasts this long is taken to be such.
const BLOCKED: Duration = Duration::from_millis(400);
/// The same for many shorter waits.
const BLOCKED_IN_ALL: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
pub enum Progress {
    /// The device is open, and the kernel is built.
    Started,
    /// The call that has been open for long, or that none is any more.
    Slow(Option<String>),
    /// The end of the next form.
    Unsupported(String),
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
    pub answers: QueryResults,
    pub gated: Option<Gated>,
    /// Bytes for each command.
    pub growth: f64,
}

/// How it went to submit work that could not start, and to poll it.
#[derive(Serialize, Deserialize)]
pub struct Gated {
    pub took_ns: u64,
    /// The call for which the gate had to be opened early.
    pub blocked_in: Option<String>,
    pub polls: QueryResults,
}

type SendProgress = fn(&Progress) -> Result<()>;

/// Stops at the first error, which may leave the driver in any state.
pub fn run(address: DeviceAddress, forms: &[usize], send_progress: SendProgress) -> Result<()> {
    let (device, specs) = (address.open()?, (address.api.forms)());
    thread::spawn(move || report_slow_calls(send_progress));
    let test_context = device.test_context()?;
    send_progress(&Progress::Started)?;
    for &form in forms {
        send_progress(&match run_form(&*test_context, form, &specs[form]) {
            Ok(observation) => Progress::Ran(observation),
            Err(error) => Progress::Unsupported(error.downcast::<Unsupported>()?.to_string()),
        })?;
    }
    Ok(())
}

fn report_slow_calls(send_progress: SendProgress) -> Result<()> {
    let mut told = None;
    loop {
        thread::sleep(POLL_INTERVAL);
        let slow = blocked_call();
        if std::mem::replace(&mut told, slow) != slow {
            send_progress(&Progress::Slow(slow.map(str::to_owned)))?;
        }
    }
}

fn blocked_call() -> Option<&'static str> {
    OpenCall::current().filter(|call| call.since.elapsed() > BLOCKED).map(|call| call.function)
}

struct FormRun<'a> {
    test_context: &'a dyn TestContext,
    spec: &'a FormSpec,
    submitter: Box<dyn Submitter + 'a>,
    seen: Observation,
}

fn run_form(test_context: &dyn TestContext, form: usize, spec: &FormSpec) -> Result<Observation> {
    test_context.write(&results::at_start())?;
    let began = monotonic_ns();
    // With room for all, so that this list's growth is not taken for the driver's.
    let submissions = Vec::with_capacity(2 * LONG_BATCHES.len() + 1 + MEMORY_READINGS * BATCHES_PER_READING);
    let seen = Observation { submissions, ..Observation::default() };
    let mut form_run = FormRun { test_context, spec, submitter: test_context.submitter(form)?, seen };
    form_run.long_batches()?;
    form_run.gated_batch()?;
    form_run.measure_growth()?;
    form_run.long_batches()?;

    let FormRun { submitter, mut seen, .. } = form_run;
    submitter.destroy()?;
    seen.host_ns = [began, monotonic_ns()];
    let in_the_end = results::on_device(spec.effect, &seen.submissions, &test_context.read()?);
    seen.wrong = in_the_end.or(seen.wrong);
    Ok(seen)
}

impl FormRun<'_> {
    fn long_batches(&mut self) -> Result<()> {
        LONG_BATCHES
            .into_iter()
            .try_for_each(|commands| self.run(Batch { commands, rounds: ROUNDS, is_gated: false }))
    }

    fn gated_batch(&mut self) -> Result<()> {
        let Some(open) = self.submitter.close_gate()? else { return Ok(()) };
        let (batch, before) =
            (Batch { commands: self.spec.gated, rounds: 0, is_gated: true }, monotonic_ns());
        let (submitted, is_submitted) = mpsc::channel();
        let holder = thread::spawn(move || hold_gate(open, &is_submitted));
        let polls = self.submitter.submit(batch).and_then(|()| self.submitter.poll());
        let took_ns = monotonic_ns() - before;
        drop(submitted);
        let blocked_in = holder.join().expect("the keeper does not panic");
        self.seen.gated = Some(Gated { took_ns, polls: polls?, blocked_in: blocked_in?.map(str::to_owned) });
        self.finish(batch, before)
    }

    fn measure_growth(&mut self) -> Result<()> {
        let (batch, mut readings) = (
            Batch { commands: COMMANDS_PER_BATCH, rounds: 0, is_gated: false },
            [Footprint::default(); MEMORY_READINGS],
        );
        for reading in &mut readings {
            (0..BATCHES_PER_READING).try_for_each(|_| self.run(batch))?;
            *reading = Footprint::now()?;
        }
        let commands = BATCHES_PER_READING * COMMANDS_PER_BATCH * self.spec.runs;
        self.seen.growth = footprint::steady_growth(&readings) as f64 / commands as f64;
        Ok(())
    }

    fn run(&mut self, batch: Batch) -> Result<()> {
        let before = monotonic_ns();
        self.submitter.submit(batch)?;
        self.finish(batch, before)
    }

    fn finish(&mut self, batch: Batch, before: u64) -> Result<()> {
        self.submitter.wait()?;
        let (host_ns, is_long, seen) = ([before, monotonic_ns()], batch.rounds > 0, &mut self.seen);
        let commands = batch.commands * self.spec.runs;
        seen.submissions.push(Submission { commands, is_long, host_ns, own: Vec::new() });
        if is_long && seen.wrong.is_none() {
            seen.wrong = results::on_host(self.test_context, self.spec.effect, &seen.submissions);
        }
        if seen.submissions.len() == 1 {
            seen.answers = self.submitter.query()?;
        }
        // A driver may take seconds to say that an event is not ready, so once is enough.
        let results = self.submitter.read_events((is_long || batch.is_gated) && !seen.is_unready)?;
        seen.is_unready |= results.is_unready;
        seen.submissions.last_mut().expect("one was just added").own = results.stamps;
        Ok(())
    }
}

/// Opens the gate when the channel closes, or earlier for a call that is blocked, which it names.
fn hold_gate(open: OpenGate, is_submitted: &mpsc::Receiver<()>) -> Result<Option<&'static str>> {
    let (began, mut blocked) = (Instant::now(), None);
    while blocked.is_none() && is_submitted.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        blocked = match began.elapsed() > BLOCKED_IN_ALL {
            true => OpenCall::current().map(|call| call.function),
            false => blocked_call(),
        };
    }
    open().map(|()| blocked)
}
