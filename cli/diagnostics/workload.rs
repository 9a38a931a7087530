//! The program that the doctor traces. It runs one command at a time, in every form, and notes of each what it can
//! know with no profiler: the host's clock before and after, and its own event's timestamps.

use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use xpuprof_wire::clock::monotonic_ns;

use crate::device::{Command, Device, Form, Kernel, Launch, Timestamps};

const SIDE: usize = 128;
pub const BYTES: u64 = (SIDE * SIDE * size_of::<f32>()) as u64;
/// Of each form, before the pause and again after it.
const LAUNCHES: usize = 3;
/// Long enough to tell the rate of the device's clock to a part in a thousand.
const PAUSE: Duration = Duration::from_millis(200);

pub type Log = Vec<Step>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Step {
    pub command: Task,
    pub form: Form,
    /// `CLOCK_MONOTONIC` before it was submitted, and once it was known to have ended.
    pub host_ns: [u64; 2],
    pub own: Option<Timestamps>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Fill,
    CopyToDevice,
    Kernel,
    CopyToHost,
}

pub fn run(device: &dyn Device) -> Result<Log> {
    let (queue, mut log) = (&mut *device.start()?, Log::new());
    let heaters: Vec<f32> = (0..SIDE * SIDE).map(|cell| (cell % 251) as f32).collect();
    let (from, to) = (queue.allocate(heaters.len())?, queue.allocate(heaters.len())?);
    let (launch, mut plate) =
        (Launch { kernel: Kernel::AddHeat, from, to, size: [SIDE; 2] }, vec![0.0; heaters.len()]);
    let forms = queue.forms();

    let mut step = |command, form| {
        let before = monotonic_ns();
        let own = match command {
            Task::Kernel => queue.launch_as(form, launch)?,
            Task::Fill => queue.submit(Command::Zero(to)).and_then(|()| queue.finish()).map(|()| None)?,
            Task::CopyToDevice => {
                queue.submit(Command::Write(&heaters, from)).and_then(|()| queue.finish()).map(|()| None)?
            }
            Task::CopyToHost => queue.submit(Command::Read(to, &mut plate)).map(|()| None)?,
        };
        log.push(Step { command, form, host_ns: [before, monotonic_ns()], own });
        anyhow::Ok(())
    };
    step(Task::Fill, Form::NoEvent)?;
    step(Task::CopyToDevice, Form::NoEvent)?;
    for pause in [Duration::ZERO, PAUSE] {
        thread::sleep(pause);
        for &form in &forms {
            (0..LAUNCHES).try_for_each(|_| step(Task::Kernel, form))?;
        }
    }
    step(Task::CopyToHost, Form::NoEvent)?;

    let launches = (2 * LAUNCHES * forms.len()) as f32;
    let wrong = plate.iter().zip(&heaters).filter(|&(&found, heat)| found != heat * launches).count();
    ensure!(wrong == 0, "computed {wrong} of {} values wrongly", plate.len());
    Ok(log)
}
