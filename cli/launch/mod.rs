//! Starts a program with the library preloaded, and opens the channels by which the library reaches xpuprof.
//!
//! `run`, `record` and `replay` share this. The program gets the signals, streams and variables that it would have
//! got without xpuprof, and xpuprof exits with the program's status.

pub mod doorbell;
pub mod environment;
pub mod hints;
pub mod library;
pub mod program;
pub mod rank;
pub mod sockets;

use std::ffi::OsString;
use std::fs::File;
use std::io;

use rustix::fs::FlockOperation;
use xpuprof_report::model::event::Exit;
use xpuprof_report::present::text::shell_line;

use crate::terminal::message::say;

/// The exit status when xpuprof itself fails, as `env` and `timeout` have it.
pub const OWN_FAILURE: u8 = 125;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// The status to exit with, for a program that ended so.
pub fn status_of(exit: Option<Exit>) -> u8 {
    match exit {
        Some(Exit::Code(code)) => code as u8,
        Some(Exit::Signal(signal)) => 128 + signal as u8,
        None => OWN_FAILURE,
    }
}

pub fn explain_failed_start(program: &OsString, error: &io::Error) -> u8 {
    say(hints::failed_start(program, error));
    match error.raw_os_error() {
        Some(libc::ENOENT) => NOT_FOUND,
        Some(libc::EAGAIN | libc::EMFILE | libc::ENFILE) => OWN_FAILURE,
        _ => CANNOT_RUN,
    }
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// A command line as a shell would take it.
pub fn quote(words: &[OsString]) -> String {
    shell_line(words.iter().map(|word| word.to_string_lossy()))
}

/// Keeps other runs off a file while it is open. False if one has it; true where files cannot be locked.
pub fn lock_output(file: &File) -> bool {
    rustix::fs::flock(file, FlockOperation::NonBlockingLockExclusive) != Err(rustix::io::Errno::WOULDBLOCK)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_words_that_a_shell_would_change_are_quoted() {
        let words = ["python", "--lr=0.1", "a b", "", "it's", "$HOME"].map(Into::into);
        assert_eq!(super::quote(&words), r"python --lr=0.1 'a b' '' 'it'\''s' '$HOME'");
    }
}
