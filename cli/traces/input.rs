//! Opens the traces that a command reads, and shows how far a long reading has come.
//!
//! The bar is drawn on stderr if that is a terminal, only once reading has taken a while, and leaves nothing behind.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use rustix::fs::{Access, access};
use xpuprof_report::model::summary::Run;
use xpuprof_report::pipeline::{Focus, check_step, read_focused};
use xpuprof_report::present::terminal::FileInfo;
use xpuprof_report::present::text::printable;

use crate::replay;
use crate::terminal::message::path_name;

/// A shorter reading shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(500);
const BAR: &str = "Reading {bar:30} {decimal_bytes} of {decimal_total_bytes}, {eta} left";
/// A pipe has no size to go by.
const COUNTER: &str = "Reading {decimal_bytes}";

/// Progress through some files. It leaves the screen when it and its inputs are dropped.
pub struct Progress(ProgressBar);

/// It holds no descriptor until it is first read, so any number may wait their turn.
pub struct Input {
    path: PathBuf,
    file: Option<File>,
    bar: ProgressBar,
    is_waiting: bool,
    /// How much has been read, which is a size for a pipe too.
    pub bytes: u64,
}

/// For what needs a trace: a recording has the host's calls alone.
pub fn refuse_recording(path: &Path) -> Result<()> {
    if replay::file::is_recording(path) {
        let name = path_name(path);
        bail!(
            "{name} is a recording, which has no timeline and times no device; \
             `xpuprof report {name}` shows its calls, and `xpuprof run` writes a trace"
        );
    }
    Ok(())
}

/// Beside a trace, a recording would pass for a run that did nothing on its device.
pub fn refuse_mixture(paths: &[impl AsRef<Path>]) -> Result<()> {
    let paths = || paths.iter().map(AsRef::as_ref);
    // A missing file has an error of its own to come.
    if paths().any(|path| path.exists() && !replay::file::is_recording(path)) {
        paths().try_for_each(refuse_recording)?;
    }
    Ok(())
}

impl Progress {
    pub fn through(paths: &[impl AsRef<Path>]) -> Self {
        let size =
            |path: &Path| path.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        let total: Option<u64> = paths.iter().map(|path| size(path.as_ref())).sum();
        let style = ProgressStyle::with_template(if total.is_some() { BAR } else { COUNTER });
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        Self(bar.with_style(style.expect("the templates are valid")).with_finish(ProgressFinish::AndClear))
    }

    pub fn open(&self, path: &Path) -> Result<Input> {
        let name = path_name(path);
        if path.is_dir() {
            bail!("{name} is a directory; name the traces in it, as in `xpuprof report {name}/*.json`");
        }
        access(path, Access::READ_OK).map_err(|error| anyhow!("cannot open {name}: {error}"))?;
        Ok(Input {
            path: path.to_owned(),
            file: None,
            bar: self.0.clone(),
            is_waiting: io::stderr().is_terminal(),
            bytes: 0,
        })
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let file = self.file.take().map_or_else(|| File::open(&self.path), Ok)?;
        let count = self.file.insert(file).read(buffer)?;
        self.bytes += count as u64;
        if self.is_waiting && self.bar.elapsed() >= BAR_DELAY {
            self.is_waiting = false;
            if self.bar.is_hidden() {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        }
        self.bar.inc(count as u64);
        Ok(count)
    }
}

/// Reads a trace or a recording to its end.
pub fn read_showing(path: &Path, focus: &Focus, progress: &Progress) -> Result<(Run, FileInfo)> {
    let (name, mut file) = (path_name(path), progress.open(path)?);
    if *focus != Focus::default() {
        refuse_recording(path)?;
    }
    if replay::file::is_recording(path) {
        return Ok((
            replay::summary::read_run(path)?,
            FileInfo { path: name, bytes: path.metadata()?.len(), is_recording: true },
        ));
    }
    let run = read_focused(&mut file, focus)
        .map_err(|error| anyhow!("{name} {}", printable(&error.to_string())))?;
    check_step(focus.step.as_deref(), &name, std::slice::from_ref(&run))?;
    Ok((run, FileInfo { path: name, bytes: file.bytes, is_recording: false }))
}
