//! The `export` command.

mod target;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use xpuprof_report::export::{Export, Source, Window};
use xpuprof_report::render::units;
use xpuprof_report::summary::Coverage;
use xpuprof_report::{Destination, Format, Recorded};

use crate::input::{self, Progress};
use crate::message::say;
use crate::quantity;
use target::Draft;

/// The status of a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;
const SELECTION: &str = "What to take";
const EXAMPLES: &str = "\
Examples:
  xpuprof export out.json -o out.pftrace               convert
  xpuprof export long.xpuprof --from 10m -o end.json   from the tenth minute on
  xpuprof export out.json torch.json -o all.pftrace    with PyTorch's trace
  xpuprof export job.rank*.json -o job.pftrace         all ranks on one axis";

/// Set by Ctrl-C.
static STOP: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    pub selection: Selection,

    /// Write this .json, .json.gz, .pftrace or .xpuprof file. May be repeated
    #[arg(short, long, required = true, value_name = "OUT", value_parser = output, value_hint = clap::ValueHint::FilePath)]
    output: Vec<(PathBuf, Format)>,
}

/// What to take from which traces.
#[derive(clap::Args)]
pub struct Selection {
    /// Traces in any format that `xpuprof report` reads. Several are merged on one time axis
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Leave out what ends before this long after the run's start, such as 500ms, 30s or 2m
    #[arg(long, value_name = "TIME", help_heading = SELECTION)]
    #[arg(value_parser = quantity::time, allow_hyphen_values = true)]
    from: Option<Duration>,

    /// Leave out what begins later than this long after the run's start
    #[arg(long, value_name = "TIME", help_heading = SELECTION)]
    #[arg(value_parser = quantity::time, allow_hyphen_values = true)]
    to: Option<Duration>,

    /// Stop a timeline at this size before compression, such as 200MB. A .xpuprof file has no limit
    #[arg(long, value_name = "SIZE", default_value = "1GiB", help_heading = SELECTION)]
    #[arg(value_parser = quantity::size, allow_hyphen_values = true)]
    max_size: u64,
}

/// The format that a name asks for.
pub fn format_of(path: &Path) -> Result<Format, String> {
    let extensions = || Format::ALL.map(Format::extension).join(", ");
    let other_command = match path.extension().and_then(|extension| extension.to_str()) {
        Some("csv") => "; for a table, use `xpuprof report --format csv`",
        Some("rec") => "; for a recording, use `xpuprof record`",
        _ => "",
    };
    Format::of_name(path).ok_or_else(|| {
        format!("the extension picks the format, and is one of {}{other_command}", extensions())
    })
}

fn output(name: &str) -> Result<(PathBuf, Format), String> {
    Ok((name.into(), format_of(name.as_ref())?))
}

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.to.is_some_and(|to| to <= self.from.unwrap_or_default())
    }

    /// Whether it is all of one file, which is within the size.
    pub fn is_whole_file(&self) -> bool {
        let fits = |file: &PathBuf| file.metadata().is_ok_and(|about| about.len() <= self.max_size);
        matches!(&self.files[..], [file] if fits(file)) && self.from.is_none() && self.to.is_none()
    }

    /// Also tells the user what the new files lack.
    pub fn export(&self, destinations: Vec<Destination>) -> Result<Recorded> {
        self.files.iter().try_for_each(|path| input::refuse_recording(path))?;
        let progress = Progress::through(&self.files);
        let open =
            |path: &PathBuf| Ok(Source { name: input::name(path), input: Box::new(progress.open(path)?) });
        let sources = self.files.iter().map(open).collect::<Result<_>>()?;
        drop(progress);
        let [from, to] = [self.from, self.to].map(|time| time.map(|time| time.as_nanos() as u64));
        let export = Export { window: Window { from, to }, max_size: self.max_size, stop: &STOP };
        let recorded = export.run(sources, destinations)?;
        for run in &recorded.summary.runs {
            run.end.notices.iter().for_each(say);
            if let Coverage::Capped(time) = run.coverage {
                let kept = units::duration(time.0.abs_diff(run.start.time.0));
                say(format_args!(
                    "the timeline stops after {kept}, where it reached --max-size; \
                     --from and --to pick another part of a trace that has it"
                ));
            }
        }
        Ok(recorded)
    }
}

/// Returns the status to exit with.
pub fn run(args: Args) -> Result<u8> {
    let (mut destinations, mut drafts) = (Vec::<Destination>::new(), Vec::new());
    for (path, format) in &args.output {
        let name = input::name(path);
        let is_input = args.selection.files.iter().any(|file| is_same_file(file, path));
        ensure!(!is_input, "{name} is one of the traces to read; choose another name with -o");
        if let Some(what) = target::irreplaceable(path, &args.selection.files) {
            bail!("{name} {what}; choose another name with -o");
        }
        let (file, draft) =
            target::begin(path).map_err(|error| anyhow!("cannot write {name}: {}", error.kind()))?;
        destinations.push((*format, file));
        drafts.push(draft);
    }
    // Relaxed, here and below: the flag stands alone. A second Ctrl-C ends a read that waits on a pipe.
    let unfinished: Vec<_> = drafts.iter().flatten().map(|draft| draft.path().to_owned()).collect();
    ctrlc::set_handler(move || {
        if STOP.swap(true, Ordering::Relaxed) {
            unfinished.iter().for_each(|draft| _ = fs::remove_file(draft));
            std::process::exit(INTERRUPTED.into());
        }
    })?;
    let recorded = args.selection.export(destinations)?;
    let is_stopped = STOP.load(Ordering::Relaxed);
    for ((path, _), draft) in args.output.iter().zip(&drafts).filter(|_| !is_stopped) {
        if let Some(loss) = draft.as_ref().and_then(|draft| draft.loss(&recorded.summary)) {
            bail!(
                "{} {loss}, so nothing was written; remove it, or choose another name with -o",
                input::name(path)
            );
        }
    }
    for (((path, _), draft), file) in args.output.iter().zip(drafts).zip(recorded.files) {
        let name = input::name(path);
        if is_stopped && draft.as_ref().is_some_and(Draft::replaces) {
            say(format_args!("{name} is as it was, since the export was stopped"));
            continue;
        }
        let publish = || draft.map_or(Ok(()), Draft::publish);
        file.error.map_or_else(publish, Err).map_err(|error| anyhow!("cannot write {name}: {error}"))?;
        say(format_args!("wrote {name} ({})", units::bytes(file.bytes)));
    }
    Ok(if is_stopped { INTERRUPTED } else { 0 })
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|about| (about.dev(), about.ino()));
    identity(first).is_some_and(|first| Some(first) == identity(second))
}
