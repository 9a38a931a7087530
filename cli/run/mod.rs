//! `xpuprof run`: starts a program with the library preloaded, and records it until it exits.
//!
//! Whatever can be refused is refused before the program starts. From then on the exit status is the
//! program's, whatever goes wrong on our side.

mod args;
mod environment;
mod hints;
pub mod library;
mod output;
mod program;
mod quantity;
mod rank;
mod recording;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};
use xpuprof_report::Recorded;
use xpuprof_report::event::{End, Exit, Start};

pub use self::args::Args;
use self::output::Output;
pub use self::program::witness;
use self::program::{Inheritance, Program};
use self::recording::Recording;
use crate::collect::Collector;
use crate::message::say;
use crate::report::print_run_summary;

pub const OWN_FAILURE: u8 = 125;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Returns the status to exit with.
pub fn run(args: Args) -> Result<u8> {
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let rank = rank::detect(|name| env::var(name).ok());
    // Opening a named pipe waits for its reader, so Ctrl-C has to work until this is done.
    let output = Output::prepare(args.output.as_deref(), &host, rank)?;
    let inheritance = Inheritance::take_over_signals();
    let library = library::locate()?;
    let collector = Collector::new(args.capture()).context("cannot set up the link to the program")?;
    let command_line = quote(&args.program);
    let start =
        Start { base_ns: collector.base_ns(), time: collector.now(), command: command_line, host, rank };

    let mut command = Command::new(&args.program[0]);
    command.args(&args.program[1..]).envs(environment::preloading(&library)).envs(collector.environment());
    let program = match Program::start(command, inheritance)? {
        Ok(program) => program,
        Err(error) => return Ok(explain_failed_start(&args.program[0], &error)),
    };

    let recording = Recording::new(start, output, args.max_size, program.hurry());
    if panic::catch_unwind(AssertUnwindSafe(|| record(&program, collector, recording, &args))).is_err() {
        say("profiling stopped on the internal error above; the program was left to run to its end");
    }
    Ok(match program.wait() {
        Some(Exit::Code(code)) => code as u8,
        Some(Exit::Signal(signal)) => 128 + signal as u8,
        None => OWN_FAILURE,
    })
}

fn record(program: &Program, mut collector: Collector, mut recording: Recording, args: &Args) {
    while !program.has_ended() {
        collector.step(&mut recording, program.end_notice());
    }
    let outcome = collector.finish(&mut recording);
    let end = End {
        time: outcome.time,
        exit: program.wait(),
        lost_records: outcome.lost_records,
        stalled_ns: outcome.stalled_ns,
        notices: outcome.notices.clone(),
    };

    if outcome.saw_calls {
        let (recorded, path) = recording.finish(end);
        return print_run_summary(&recorded.summary, &path, recorded.bytes);
    }

    let kept = recording.earlier_trace();
    say(hints::no_calls(&args.program[0], &outcome.hints, kept.as_deref()));
    outcome.notices.iter().for_each(say);
    // An empty trace is there for scripts that read one next, but is not worth an earlier one.
    if kept.is_none()
        && let (Recorded { error: Some(error), .. }, path) = recording.finish(end)
    {
        say(format_args!("cannot write {}: {error}", path.display()));
    }
}

fn explain_failed_start(program: &OsString, error: &io::Error) -> u8 {
    say(hints::failed_start(program, error));
    match error.raw_os_error() {
        Some(libc::ENOENT) => NOT_FOUND,
        Some(libc::EAGAIN | libc::EMFILE | libc::ENFILE) => OWN_FAILURE,
        _ => CANNOT_RUN,
    }
}

/// A command line as a shell would take it.
fn quote(words: &[OsString]) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "%+,-./:=@_".contains(character);
    let quoted = words.iter().map(|word| match word.to_string_lossy() {
        word if !word.is_empty() && word.chars().all(is_plain) => word.into_owned(),
        word => format!("'{}'", word.replace('\'', r"'\''")),
    });
    quoted.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_words_that_a_shell_would_change_are_quoted() {
        let words = ["python", "--lr=0.1", "a b", "", "it's", "$HOME"].map(Into::into);
        assert_eq!(super::quote(&words), r"python --lr=0.1 'a b' '' 'it'\''s' '$HOME'");
    }
}
