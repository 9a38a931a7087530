//! The profiled program's process, which behaves as if xpuprof were not between it and its caller.
//!
//! Signals are handled on a thread of their own, so a slow disk or a flood of records never delays one.

mod forwarder;
mod inherited;
pub mod observer;
pub mod signals;

use std::ffi::OsString;
use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal};
use xpuprof_report::model::event::Exit;

use self::forwarder::SignalForwarder;
use self::inherited::InheritedState;
use self::observer::SignalObserver;
use self::signals::SignalSet;

pub struct Program {
    pid: u32,
    exit: Arc<OnceLock<Option<Exit>>>,
    exit_fd: PipeReader,
    interrupted: Arc<AtomicBool>,
}

/// What has to be done well before the program starts.
pub struct Launcher {
    inherited: InheritedState,
    /// Without one the forwarder goes by each signal's sender.
    observer: Option<SignalObserver>,
}

impl Launcher {
    /// Takes over the signals, so it has to come before the first thread starts. The observer takes as long to start
    /// as the rest of the set-up, and does so beside it.
    pub fn new(words: &[OsString]) -> Self {
        let inherited = InheritedState::take_over_signals();
        Self { inherited, observer: SignalObserver::start(words).ok() }
    }

    /// The outer error is a failure of ours, and the inner one says why the program cannot be run.
    pub fn start(self, mut command: Command) -> Result<io::Result<Program>> {
        let (exit_fd, notifier) = io::pipe().context("cannot create a pipe")?;
        let mut program = Program { pid: 0, exit: Arc::default(), exit_fd, interrupted: Arc::default() };
        let (exit, interrupted) = (program.exit.clone(), program.interrupted());
        let (hand_over, handed_over) = mpsc::sync_channel(1);
        // The thread comes first: once the program runs, nothing may fail.
        let watch = move || {
            let Ok((child, observer)) = handed_over.recv() else { return };
            let status = SignalForwarder::new(&child, observer).run();
            // The key that ended the program is not a second request.
            SignalSet::all().discard_pending();
            exit.get_or_init(|| status);
            drop(notifier);
            watch_keyboard(&interrupted);
        };
        thread::Builder::new().name("signals".into()).spawn(watch).context("cannot start a thread")?;

        let observer = self.observer.filter(|observer| observer.forget_as_it_starts(&mut command).is_ok());
        self.inherited.restore_in(&mut command);
        Ok(command.spawn().map(|child| {
            program.pid = child.id();
            hand_over.send((child, observer)).expect("the signal thread waits for this");
            program
        }))
    }
}

impl Program {
    pub fn pid(&self) -> u32 {
        self.pid
    }

    pub fn kill(&self) {
        if let Some(pid) = Pid::from_raw(self.pid as i32).filter(|_| !self.has_ended()) {
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
    }

    pub fn has_ended(&self) -> bool {
        self.exit.get().is_some()
    }

    /// Becomes readable when the program has ended.
    pub fn exit_fd(&self) -> BorrowedFd<'_> {
        self.exit_fd.as_fd()
    }

    /// Waits for the program itself, and for none of its children. `None` if its status could not be had.
    pub fn wait(&self) -> Option<Exit> {
        *self.exit.wait()
    }

    /// Set by a Ctrl-C that comes after the program has ended.
    pub fn interrupted(&self) -> Arc<AtomicBool> {
        self.interrupted.clone()
    }
}

/// With the program gone, the keyboard's signals are for us. Others stay blocked, since a launcher's SIGTERM
/// must not cost the trace.
fn watch_keyboard(interrupted: &AtomicBool) {
    SignalSet::of(&[libc::SIGQUIT, libc::SIGTSTP]).mask(libc::SIG_UNBLOCK);
    while SignalSet::of(&[libc::SIGINT]).take(None).is_some() {
        // Relaxed: the flag stands alone, and publishes no other data.
        interrupted.store(true, Ordering::Relaxed);
    }
}
