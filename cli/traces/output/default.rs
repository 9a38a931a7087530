//! The trace file of a run without `-o`. It never overwrites a file that the user may want.
//!
//! The trace grows under a name of its own and takes the default name only when the run is over: until
//! then the program itself, or another run, may want an `out.json`.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use xpuprof_report::formats::is_xpuprof_trace;

use crate::terminal::message::say;

pub struct DefaultFile {
    /// A name in the current folder.
    pub(super) path: PathBuf,
    /// What had that name when the run started.
    earlier: Option<Version>,
    unfinished: Option<PathBuf>,
}

/// Tells one state of a regular file from any other.
#[derive(PartialEq)]
struct Version {
    inode: u64,
    modified: (i64, i64),
}

impl Version {
    fn of(path: &Path) -> Option<Self> {
        let about = path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        Some(Self { inode: about.ino(), modified: (about.mtime(), about.mtime_nsec()) })
    }
}

impl DefaultFile {
    pub fn prepare(path: PathBuf) -> Result<Self> {
        // A file with no name, so that nothing is left if a signal ends us here.
        tempfile::tempfile_in(".").map_err(|error| {
            let (name, cause) = (path.display(), error.kind());
            anyhow!("cannot write {name} in the current folder: {cause}; choose another place with -o")
        })?;
        Ok(Self { earlier: Version::of(&path), path, unfinished: None })
    }

    pub fn begin(&mut self) -> io::Result<File> {
        let (file, path) = super::unfinished_in(
            ".".as_ref(),
            &self.stem().to_string(),
            ".json",
            Permissions::from_mode(0o666),
        )?;
        self.unfinished = path.file_name().map(PathBuf::from);
        Ok(file)
    }

    /// Gives the trace the default name, or the first free one like it, and returns that.
    pub fn publish(mut self, is_whole: bool) -> PathBuf {
        let Some(unfinished) = self.unfinished.take() else { return self.path };
        self.set_earlier_trace_aside(is_whole);
        match self.take_free_name(&unfinished) {
            Ok(name) => {
                if name != self.path {
                    say(format_args!(
                        "{} is taken, so the trace is in {}",
                        self.path.display(),
                        name.display()
                    ));
                }
                name
            }
            Err(error) => {
                say(format_args!(
                    "cannot rename {} to {}: {error}",
                    unfinished.display(),
                    self.path.display()
                ));
                unfinished
            }
        }
    }

    pub fn discard(self) {
        // At worst a trace with nothing in it stays.
        let _ = self.unfinished.map(fs::remove_file);
    }

    /// Only a trace from before this run moves, and only onto another trace. That one gives way only if
    /// the new trace `is_whole`.
    fn set_earlier_trace_aside(&self, is_whole: bool) {
        let is_unchanged = || self.earlier.is_some() && Version::of(&self.path) == self.earlier;
        let is_trace = |path: &Path| Version::of(path).is_some() && is_xpuprof_trace(path);
        let old = self.path.with_extension("json.old");
        if is_trace(&self.path)
            && let Ok(file) = File::open(&self.path)
            && crate::launch::lock_output(&file)
            && is_unchanged()
            && (old.symlink_metadata().is_err() || is_whole && is_trace(&old))
        {
            // If this fails the name stays taken, and the new trace gets another.
            let _ = fs::rename(&self.path, old);
        }
    }

    fn take_free_name(&self, unfinished: &Path) -> io::Result<PathBuf> {
        let mut name = self.path.clone();
        let mut attempt = 0;
        // Creating the file claims the name, even on file systems with no rename that refuses to replace.
        while let Err(error) = File::create_new(&name) {
            if error.kind() != io::ErrorKind::AlreadyExists {
                return Err(error);
            }
            attempt += 1;
            name = format!("{}-{attempt}.json", self.stem()).into();
        }
        fs::rename(unfinished, &name).inspect_err(|_| drop(fs::remove_file(&name)))?;
        Ok(name)
    }

    fn stem(&self) -> impl std::fmt::Display {
        self.path.file_stem().unwrap_or_default().display()
    }
}
