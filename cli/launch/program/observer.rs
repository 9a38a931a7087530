//! Tells a signal that was sent to xpuprof alone from one that reached the program too.
//!
//! The two look the same to their receiver. So a second child, `signal-witness` in `ps`, runs beside the program with
//! every signal blocked: what is pending there went to the whole process group, or to every process of the job. It
//! carries the program's command line and not xpuprof's name, so that a sender who picks processes by either hits
//! the observer only along with the program. It never outlives xpuprof.

use std::env;
use std::ffi::{CStr, OsString};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use libc::c_int;
use rustix::net::SendFlags;
use rustix::process::{Signal, getpgrp, set_parent_process_death_signal, setpgid};

use super::signals::SignalSet;

const NAME: &CStr = c"signal-witness";
/// How long a sender that goes through a job's processes one by one, as systemd and Slurm do, may take to
/// get here. A signal for xpuprof alone reaches the program this much later.
const GRACE: Duration = Duration::from_millis(50);
/// An observer that is silent for this long was stopped.
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);
/// In place of a signal's number: forget every signal so far.
const FORGET: u8 = 0;

pub struct SignalObserver {
    process: Child,
    socket: UnixStream,
}

impl SignalObserver {
    /// The caller has every signal blocked, and the observer inherits that.
    pub(super) fn start(words: &[OsString]) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(REPLY_TIMEOUT))?;
        let process = Command::new("/proc/self/exe")
            .arg0(&*NAME.to_string_lossy())
            .args(words)
            .env_remove("LD_PRELOAD")
            .stdout(OwnedFd::from(theirs.try_clone()?))
            .stdin(OwnedFd::from(theirs))
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { process, socket })
    }

    /// What the observer got before the program's process existed has yet to be passed on to it.
    pub(super) fn forget_as_it_starts(&self, program: &mut Command) -> io::Result<()> {
        let childs_socket = self.socket.try_clone()?;
        let forget = move || {
            let _ = ask(&childs_socket, FORGET);
            Ok(())
        };
        // SAFETY: `forget` allocates nothing, and only sends and receives.
        unsafe { program.pre_exec(forget) };
        Ok(())
    }

    /// Whether the observer got this signal too, since it was last asked about it.
    pub(super) fn saw(&mut self, signal: c_int) -> io::Result<bool> {
        ask(&self.socket, signal as u8)
    }
}

fn ask(mut socket: &UnixStream, request: u8) -> io::Result<bool> {
    let mut answer = [0];
    rustix::net::send(socket, &[request], SendFlags::NOSIGNAL)?;
    socket.read_exact(&mut answer)?;
    Ok(answer != [0])
}

impl Drop for SignalObserver {
    fn drop(&mut self) {
        // It may be gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn is_this_process() -> bool {
    env::args_os().next().is_some_and(|name| name.as_encoded_bytes() == NAME.to_bytes())
}

/// Answers requests until xpuprof is gone.
pub fn serve() {
    // The end of stdin ends an observer too, but not one that is stopped. The name is only for `ps`.
    let _ = set_parent_process_death_signal(Some(Signal::KILL));
    let _ = rustix::thread::set_name(NAME);
    let mut request = [0];
    while io::stdin().read_exact(&mut request).is_ok() {
        let saw = match request {
            [FORGET] => SignalSet::all().discard_pending(),
            [signal] => SignalSet::of(&[signal.into()]).take(Some(GRACE)).is_some(),
        };
        // This changes nothing, but waits for the lock that the kernel holds while it signals a group. So by
        // the time of the answer, xpuprof has its copy of whatever was taken here.
        let _ = setpgid(None, Some(getpgrp()));
        if rustix::io::write(io::stdout(), &[saw.into()]).is_err() {
            return;
        }
    }
}
