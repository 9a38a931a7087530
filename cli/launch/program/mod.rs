//! The profiled program's process, which behaves as if xpuprof were not between it and its caller.
//!
//! Signals are handled on a thread of their own, so a slow disk or a flood of records never delays one.

mod inheritance;
mod relay;
mod signals;
pub mod witness;

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal};
use xpuprof_report::model::event::Exit;

pub use self::inheritance::Inheritance;
use self::relay::Relay;
use self::signals::SignalSet;
use self::witness::Witness;

pub struct Program {
    pid: u32,
    exit: Arc<OnceLock<Option<Exit>>>,
    end_notice: PipeReader,
    hurry: Arc<AtomicBool>,
}

impl Program {
    /// The outer error is a failure of ours, and the inner one says why the program cannot be run.
    pub fn start(mut command: Command, inheritance: Inheritance) -> Result<io::Result<Self>> {
        let (end_notice, notifier) = io::pipe().context("cannot create a pipe")?;
        let mut program = Self { pid: 0, exit: Arc::default(), end_notice, hurry: Arc::default() };
        let (exit, hurry) = (program.exit.clone(), program.hurry());
        let (hand_over, handed_over) = mpsc::sync_channel(1);
        // The thread comes first: once the program runs, nothing may fail.
        let watch = move || {
            let Ok((child, witness)) = handed_over.recv() else { return };
            let status = Relay::new(&child, witness).run();
            // The key that ended the program is not a second request.
            SignalSet::all().discard_pending();
            exit.get_or_init(|| status);
            drop(notifier);
            watch_keyboard(&hurry);
        };
        thread::Builder::new().name("signals".into()).spawn(watch).context("cannot start a thread")?;

        // Without a witness the relay goes by each signal's sender.
        let witness = Witness::start(&mut command).ok();
        inheritance.bequeath(&mut command);
        Ok(command.spawn().map(|child| {
            program.pid = child.id();
            hand_over.send((child, witness)).expect("the signal thread waits for this");
            program
        }))
    }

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
    pub fn end_notice(&self) -> BorrowedFd<'_> {
        self.end_notice.as_fd()
    }

    /// Waits for the program itself, and for none of its children. `None` if its status could not be had.
    pub fn wait(&self) -> Option<Exit> {
        *self.exit.wait()
    }

    /// Set by a Ctrl-C that comes after the program has ended.
    pub fn hurry(&self) -> Arc<AtomicBool> {
        self.hurry.clone()
    }
}

/// With the program gone, the keyboard's signals are for us. Others stay blocked, since a launcher's SIGTERM
/// must not cost the trace.
fn watch_keyboard(hurry: &AtomicBool) {
    SignalSet::of(&[libc::SIGQUIT, libc::SIGTSTP]).mask(libc::SIG_UNBLOCK);
    while SignalSet::of(&[libc::SIGINT]).take(None).is_some() {
        // Relaxed: the flag stands alone, and publishes no other data.
        hurry.store(true, Ordering::Relaxed);
    }
}
