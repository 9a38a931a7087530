//! A file that `export` writes, or a snapshot.
//!
//! An existing file is replaced only once the new one is complete, and never by one that is cut off or empty if it
//! was not.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use xpuprof_report::formats::read_trace;
use xpuprof_report::formats::reader::Consumer;
use xpuprof_report::model::event::{Event, Start};
use xpuprof_report::model::summary::{Coverage, Summary};
use xpuprof_report::pipeline::read_run;

/// Enough of a trace to tell its rank.
const HEAD_BYTES: u64 = 1 << 20;

/// A file under a name of its own, and the name that it is to take.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

/// A pipe or a device is written in place, and a link keeps pointing at its file.
pub fn begin(path: &Path) -> io::Result<(Box<dyn Write + Send>, Option<Draft>)> {
    if path.exists() && !path.is_file() {
        return Ok((Box::new(File::options().write(true).open(path)?), None));
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mode = target.metadata().map_or(Permissions::from_mode(0o666), |about| about.permissions());
    let folder = target.parent().unwrap_or(&target);
    let file = tempfile::Builder::new().prefix(".xpuprof-export-").permissions(mode).tempfile_in(folder)?;
    Ok((Box::new(file.as_file().try_clone()?), Some(Draft { file, target })))
}

/// What `path` is, if no trace that is made from `inputs` may take its place.
pub fn why_protected(path: &Path, inputs: &[PathBuf]) -> Option<String> {
    if crate::replay::file::is_recording(path) {
        return Some("is a recording".to_owned());
    }
    // With `-o job.rank*.json`, the shell makes the first rank the output and the others the inputs.
    let pattern = |path: &Path| path.to_string_lossy().replace(|c: char| c.is_ascii_digit(), "");
    let sibling = inputs.iter().find(|input| pattern(input) == pattern(path))?;
    let (rank, other) = (rank_of(path)?, rank_of(sibling)?);
    (rank != other).then(|| format!("is the trace of rank {rank}, and named like those to read"))
}

impl Draft {
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn replaces(&self) -> bool {
        self.target.exists()
    }

    /// What the file that is there has, and the new trace has not.
    pub fn loss(&self, new: &Summary) -> Option<String> {
        let is_cut_off = |summary: &Summary| {
            summary.runs.iter().any(|run| run.end.cut_off || matches!(run.coverage, Coverage::CutOff { .. }))
        };
        let is_empty = |summary: &Summary| {
            !summary.saw_calls() && summary.runs.iter().all(|run| run.totals.ranges.is_empty())
        };
        if !is_cut_off(new) && !is_empty(new) {
            return None;
        }
        let old = Summary::of(vec![read_run(File::open(&self.target).ok()?).ok()?]);
        match (is_empty(&old), is_empty(new), is_cut_off(&old)) {
            (false, true, _) => Some("is a trace with events in it, and the new one has none".to_owned()),
            (false, _, false) => Some("is a whole trace, and the new one is cut off".to_owned()),
            _ => None,
        }
    }

    pub fn publish(self) -> io::Result<()> {
        // Otherwise a crash could leave the name to a file whose bytes never reached the disk.
        if self.replaces() {
            self.file.as_file().sync_data()?;
        }
        self.file.persist(self.target).map(drop).map_err(|failed| failed.error)
    }

    /// Takes the first of `names` that no file has, though another process may be after the same. Returns that name.
    pub fn publish_as_new(self, names: impl Iterator<Item = PathBuf>) -> io::Result<PathBuf> {
        for name in names {
            // Creating the file claims the name, also on a file system that has neither links nor exclusive renames.
            match File::create_new(&name) {
                Ok(_) => {
                    let published = self.file.persist(&name).map_err(|failed| failed.error);
                    return published.inspect_err(|_| _ = fs::remove_file(&name)).map(|_| name);
                }
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
        Err(io::ErrorKind::AlreadyExists.into())
    }
}

fn rank_of(path: &Path) -> Option<u32> {
    struct Rank(Option<u32>);
    impl Consumer for Rank {
        fn start(&mut self, start: &Start) {
            self.0 = start.rank.map(|rank| rank.rank);
        }

        fn event(&mut self, _: &Event) {}
    }
    let mut rank = Rank(None);
    // A trace that is damaged further on has still told its rank.
    _ = read_trace(File::open(path.is_file().then_some(path)?).ok()?.take(HEAD_BYTES), &mut rank);
    rank.0
}
