//! `xpuprof run`: starts a program with the library preloaded, and records it until it exits.
//!
//! Whatever can be refused is refused before the program starts. From then on the exit status is the
//! program's, whatever goes wrong on our side.

mod args;
mod debugging;
pub mod environment;
mod hints;
pub mod library;
mod output;
mod program;
mod rank;
mod recording;
pub mod variables;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};
use xpuprof_report::Written;
use xpuprof_report::event::{End, Exit, Start};
use xpuprof_report::render::{TraceFile, shell_line};

pub use self::args::Args;
pub use self::environment::preloading;
pub use self::hints::is_program;
use self::output::Output;
pub use self::output::lock as lock_output;
pub use self::program::witness;
pub use self::program::{Inheritance, Program};
use self::recording::Recording;
use crate::collect::Collector;
use crate::message::say;
use crate::report::print_run_summary;

pub const OWN_FAILURE: u8 = 125;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Returns the status to exit with.
pub fn run(args: Args) -> Result<u8> {
    args.refuse_detached_value(&env::args_os().collect::<Vec<_>>())?;
    let host = host_name();
    let rank = rank::detect(|name| env::var(name).ok());
    // Opening a named pipe waits for its reader, so Ctrl-C has to work until this is done.
    let outputs = Output::prepare(&args.output, &host, rank)?;
    let log = args.debugging.log(&host, rank, args.runtime_calls)?;
    let inheritance = Inheritance::take_over_signals();
    let library = library::locate()?;
    let mut collector = Collector::new(args.capture()).context("cannot set up the link to the program")?;
    collector.hang_bell(&library);
    log.into_iter().for_each(|log| collector.log_to(log));
    for sentence in args.debugging.distortions(|name| env::var(name).ok()) {
        collector.notice(sentence);
    }
    let command_line = args.title.clone().unwrap_or_else(|| quote(&args.program));
    let start =
        Start { base_ns: collector.base_ns(), time: collector.now(), command: command_line, host, rank };

    let mut command = Command::new(&args.program[0]);
    command.args(&args.program[1..]).envs(preloading(&library)).envs(collector.environment());
    command.envs(environment::itt_collector(&library, &args.capture().annotations)?);
    variables::names().iter().for_each(|name| _ = command.env_remove(name));
    if args.runtime_calls {
        command.envs(environment::runtime_subscriber(&library)?);
    }
    let program = match Program::start(command, inheritance)? {
        Ok(program) => program,
        Err(error) => return Ok(explain_failed_start(&args.program[0], &error)),
    };

    let recording = Recording::new(start, outputs, args.max_size, program.hurry());
    if panic::catch_unwind(AssertUnwindSafe(|| record(&program, collector, recording, &args))).is_err() {
        say("profiling stopped on the internal error above; the program was left to run to its end");
    }
    Ok(status_of(program.wait()))
}

/// The status to exit with, for a program that ended so.
pub fn status_of(exit: Option<Exit>) -> u8 {
    match exit {
        Some(Exit::Code(code)) => code as u8,
        Some(Exit::Signal(signal)) => 128 + signal as u8,
        None => OWN_FAILURE,
    }
}

fn record(program: &Program, mut collector: Collector, mut recording: Recording, args: &Args) {
    while !program.has_ended() {
        collector.step(&mut recording, program.end_notice());
    }
    let outcome = collector.finish(&mut recording);
    let end = End { exit: program.wait(), ..outcome.end };

    // An empty trace is there for scripts that read one next, but is not worth an earlier one.
    let kept = outcome.is_empty.then(|| recording.earlier_trace()).flatten();
    if outcome.saw_calls && kept.is_none() {
        let (recorded, paths) = recording.finish(end);
        let files = paths.iter().zip(&recorded.files).map(|(path, file)| TraceFile {
            path: path.display().to_string(),
            bytes: file.bytes,
            is_recording: false,
        });
        print_run_summary(&recorded.summary, &files.collect::<Vec<_>>());
        // The summary tells that writing failed, but not of which file.
        if paths.len() > 1 {
            name_failures(&recorded.files, &paths);
        }
        return;
    }

    match kept.as_deref() {
        Some(kept) if outcome.saw_calls => {
            say(format_args!("no call was captured. {}.", hints::is_older(kept)))
        }
        kept => say(hints::no_calls(&args.program[0], &outcome.hints, kept)),
    }
    end.notices.iter().for_each(say);
    if kept.is_some() {
        return recording.discard();
    }
    let (recorded, paths) = recording.finish(end);
    name_failures(&recorded.files, &paths);
}

fn name_failures(files: &[Written], paths: &[PathBuf]) {
    for (error, path) in files.iter().zip(paths).filter_map(|(file, path)| Some((file.error.as_ref()?, path)))
    {
        say(format_args!("cannot write {}: {error}", path.display()));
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

#[cfg(test)]
mod tests {
    #[test]
    fn only_words_that_a_shell_would_change_are_quoted() {
        let words = ["python", "--lr=0.1", "a b", "", "it's", "$HOME"].map(Into::into);
        assert_eq!(super::quote(&words), r"python --lr=0.1 'a b' '' 'it'\''s' '$HOME'");
    }
}
