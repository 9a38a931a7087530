//! `xpuprof run`: starts a program with the library preloaded, and records it until it exits.
//!
//! Whatever can be refused is refused before the program starts. From then on the exit status is the
//! program's, whatever goes wrong on our side.

mod args;
mod debugging;

pub mod variables;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};
use xpuprof_report::formats::writer::WriteOutcome;
use xpuprof_report::model::event::{End, Start};
use xpuprof_report::model::summary::Summary;
use xpuprof_report::present;
use xpuprof_report::present::terminal::FileInfo;
use xpuprof_report::present::view::Options;

pub use self::args::Args;

use crate::collect::Collector;
use crate::launch::environment::{self, preloading};
use crate::launch::program::{Launcher, Program};
use crate::launch::{explain_failed_start, hints, host_name, library, quote, rank, status_of};
use crate::live::{Live, SnapshotNames};
use crate::terminal::message::say;
use crate::terminal::print::screen;
use crate::traces::live::LiveTrace;
use crate::traces::output::{Output, mention_source};

/// Returns the status to exit with.
pub fn run(args: Args) -> Result<u8> {
    args.refuse_detached_value(&env::args_os().collect::<Vec<_>>())?;
    let host = host_name();
    let rank = rank::detect(|name| env::var(name).ok());
    // Opening a named pipe waits for its reader, so Ctrl-C has to work until this is done.
    let mut outputs = Output::prepare(&args.output, &host, rank)?;
    outputs.iter_mut().for_each(|(_, format)| *format = format.quoting_source(!args.no_source));
    let log = args.debugging.log(&host, rank, args.runtime_calls)?;
    let launcher = Launcher::new(&args.program);
    let library = library::locate()?;
    let mut collector = Collector::new(args.capture()).context("cannot set up the link to the program")?;
    collector.listen_for_doorbell(&library);
    log.into_iter().for_each(|log| collector.log_to(log));
    for sentence in args.debugging.distortions(|name| env::var(name).ok()) {
        collector.notice(sentence);
    }
    let command_line = args.title.clone().unwrap_or_else(|| quote(&args.program));
    let start =
        Start { base_ns: collector.base_ns(), time: collector.now(), command: command_line, host, rank };

    let mut command = Command::new(&args.program[0]);
    command.args(&args.program[1..]);
    if environment::is_under_ncu() {
        collector.notice("ncu has started xpuprof, which stands aside and traces nothing.".into());
    } else {
        command.envs(preloading(&library)).envs(collector.environment());
        command.envs(environment::itt_collector(&library, &args.capture().annotations)?);
        for sentence in environment::inject(&mut command, &library, &args.capture().left_out) {
            collector.notice(sentence);
        }
    }
    variables::names().iter().for_each(|name| _ = command.env_remove(name));
    if args.runtime_calls {
        command.envs(environment::runtime_subscriber(&library)?);
    }
    let (trace, format) = (outputs[0].0.path().to_owned(), outputs[0].1);
    let names = SnapshotNames { trace, is_chosen: !args.output.is_empty(), format, max_size: args.max_size };
    let live = Live::new(&start, args.keep_last, &args.snapshot_on, names);
    let program = match launcher.start(command)? {
        Ok(program) => program,
        Err(error) => return Ok(explain_failed_start(&args.program[0], &error)),
    };

    let trace = LiveTrace::new(start, outputs, args.max_size, program.interrupted()).keeping(args.keep_last);
    if panic::catch_unwind(AssertUnwindSafe(|| profile(&program, collector, trace, live, &args))).is_err() {
        say("profiling stopped on the internal error above; the program was left to run to its end");
    }
    Ok(status_of(program.wait()))
}

fn profile(program: &Program, mut collector: Collector, mut trace: LiveTrace, mut live: Live, args: &Args) {
    live.begin(&mut trace);
    while !program.has_ended() {
        collector.step(&mut trace, program.exit_fd());
        live.attend(&mut collector, &mut trace);
    }
    let outcome = collector.finish(&mut trace);
    let mut end = End { exit: program.wait(), ..outcome.end };
    live.finish(&mut trace, &mut end);

    // An empty trace is there for scripts that read one next, but is not worth an earlier one.
    let kept = outcome.is_empty.then(|| trace.earlier_trace()).flatten();
    if outcome.saw_calls && kept.is_none() {
        let (recorded, paths) = trace.finish(end);
        let files = paths.iter().zip(&recorded.files).map(|(path, file)| FileInfo {
            path: path.display().to_string(),
            bytes: file.bytes,
            is_recording: false,
        });
        print_run_summary(&recorded.summary, &files.collect::<Vec<_>>());
        // The summary tells that writing failed, but not of which file.
        if paths.len() > 1 {
            name_failures(&recorded.files, &paths);
        }
        paths.iter().zip(&recorded.files).for_each(|(path, file)| mention_source(path.display(), file));
        return;
    }

    match kept.as_deref() {
        Some(kept) if outcome.saw_calls => {
            say(format_args!("no call was captured. {}.", hints::is_older(kept)))
        }
        kept => say(hints::no_calls(&args.program[0], &args.capture().left_out, &outcome.hints, kept)),
    }
    end.notices.iter().for_each(say);
    if kept.is_some() {
        return trace.discard();
    }
    let (recorded, paths) = trace.finish(end);
    name_failures(&recorded.files, &paths);
}

fn name_failures(files: &[WriteOutcome], paths: &[PathBuf]) {
    for (error, path) in files.iter().zip(paths).filter_map(|(file, path)| Some((file.error.as_ref()?, path)))
    {
        say(format_args!("cannot write {}: {error}", path.display()));
    }
}

/// Prints a run's summary on stderr, if there still is one.
fn print_run_summary(summary: &Summary, files: &[FileInfo]) {
    let text = present::terminal::summary(summary, &Options::default(), files, screen(io::stderr()));
    _ = io::stderr().write_all(text.as_bytes());
}
