//! Puts a question to a child process, which may load a driver to answer it.
//!
//! The asker never waits past its limit, and no child outlives it. Drivers print where they like, so the answer
//! comes through a socket that is the child's stdin.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::to_value;
use xpuprof_report::render::units;

use super::trial;
use crate::device::{Address, Api, Description};

/// How much of the end of a failed child's output is kept.
const OUTPUT_BYTES: u64 = 1000;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Question {
    /// Is answered with its path.
    Loader(Api),
    /// Is answered with a [`Listing`].
    Driver(Api, usize),
    /// Is answered with a [`trial::Log`].
    Trial(Address),
}

pub type Listing = (Option<String>, Vec<Description>);

#[derive(Serialize)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
    /// The end of what the child printed.
    pub output: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Error,
    Crash,
    Hang,
}

/// The child's side.
pub fn answer(question: &str) -> Result<()> {
    let text = |path: PathBuf| path.display().to_string();
    let answer = match serde_json::from_str(question)? {
        Question::Loader(api) => api.loader_path().map(|path| to_value(text(path))),
        Question::Driver(api, driver) => api.open(driver).map(|(path, devices)| {
            to_value::<Listing>((path.map(text), devices.iter().map(|one| one.describe().clone()).collect()))
        }),
        Question::Trial(address) => address.open().and_then(|device| trial::run(&*device)).map(to_value),
    };
    let answer = match answer {
        Ok(value) => Ok(value?),
        Err(error) => Err(format!("{error:#}")),
    };
    Ok(File::from(io::stdin().as_fd().try_clone_to_owned()?).write_all(&serde_json::to_vec(&answer)?)?)
}

impl Question {
    /// The outer error is a failure of ours.
    pub fn ask<T: DeserializeOwned>(self, limit: Duration) -> Result<Result<T, Failure>> {
        let nap = |news: BorrowedFd| {
            let _ = poll(
                &mut [PollFd::new(&news, PollFlags::IN)],
                Some(&Timespec { tv_sec: 0, tv_nsec: 50_000_000 }),
            );
        };
        self.ask_with(limit, |_| {}, nap)
    }

    /// `meanwhile` is called again and again, and should return soon after its descriptor becomes readable.
    pub fn ask_with<T: DeserializeOwned>(
        self,
        limit: Duration,
        prepare: impl FnOnce(&mut Command),
        mut meanwhile: impl FnMut(BorrowedFd),
    ) -> Result<Result<T, Failure>> {
        let (mut line, theirs) = UnixStream::pair()?;
        line.set_nonblocking(true)?;
        let output = File::from(memfd_create("output", MemfdFlags::CLOEXEC)?);
        let mut command = Command::new(env::current_exe().context("cannot find xpuprof's own file")?);
        command.args(["internal", "probe", &serde_json::to_string(&self)?]);
        command.stdin(OwnedFd::from(theirs)).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let confine = || {
            setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
            Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
        };
        // SAFETY: `confine` makes two system calls, and allocates nothing.
        prepare(unsafe { command.pre_exec(confine) });
        let mut child = command.spawn().context("cannot start a process")?;
        drop(command);

        let (began, mut answer) = (Instant::now(), Vec::new());
        let status = loop {
            let status = child.try_wait()?;
            let is_closed = line.read_to_end(&mut answer).is_ok();
            if status.is_some() || began.elapsed() > limit {
                break status;
            }
            meanwhile(line.as_fd());
            if is_closed {
                // It is on its way out, and the socket stays readable.
                thread::sleep(Duration::from_millis(1));
            }
        };
        if status.is_none() {
            // Nobody waits for it: one that is stuck in the kernel's driver may never end.
            child.kill()?;
        }
        let (kind, message) = match (status, serde_json::from_slice::<Result<T, String>>(&answer)) {
            (Some(status), Ok(Ok(answer))) if status.success() => return Ok(Ok(answer)),
            (_, Ok(Err(message))) => (Kind::Error, message),
            (status, answer) => {
                let (kind, what) = ending(status, limit);
                (kind, if answer.is_ok() { what + " at exit" } else { what })
            }
        };
        Ok(Err(Failure { kind, message, output: end_of(output)? }))
    }
}

fn ending(status: Option<ExitStatus>, limit: Duration) -> (Kind, String) {
    match status {
        None => (Kind::Hang, format!("hung for {}", units::duration(limit.as_nanos() as u64))),
        Some(status) if status.signal().is_some() => (Kind::Crash, format!("crashed with {status}")),
        Some(status) => (Kind::Crash, format!("ended its process with {status}")),
    }
}

fn end_of(mut output: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    output.seek(io::SeekFrom::Start(output.metadata()?.len().saturating_sub(OUTPUT_BYTES)))?;
    output.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
}
