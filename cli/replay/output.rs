//! The file that `record` writes.
//!
//! An existing file stays until the new recording holds as much: one with GPU work is not replaced by one that only
//! listed devices.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xpuprof_replay_wire::entry::{Entry, Invocation};

use super::file::{Line, Reader};
use crate::backends::match_policy;
use crate::backends::replay_rules::MatchPolicy;
use crate::call::CapturedCall;
use crate::launch;

const PRIVATE: u32 = 0o600;

/// The most that a recording holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contents {
    #[default]
    Nothing,
    /// Queries about the machine, as from a program that finds no device.
    MachineQueries,
    Work,
}

impl Contents {
    pub fn of_call(invocation: &Invocation) -> Self {
        let call = CapturedCall::new(invocation.function, &invocation.memory, None);
        if call.is_some_and(|call| match_policy(call, false) == MatchPolicy::MachineQuery) {
            Self::MachineQueries
        } else {
            Self::Work
        }
    }

    /// Whatever is not a recording that we can read counts as work, since it may be any tool's trace.
    fn of_file(path: &Path) -> Self {
        let read = || -> Result<Self> {
            let (mut reader, mut contents) = (Reader::open(path)?, Self::Nothing);
            while contents < Self::Work
                && let Some((_, line)) = reader.next()?
            {
                if let Line::Entry(Entry::Enter(enter)) = line {
                    contents = Self::of_call(&enter.invocation);
                }
            }
            Ok(contents)
        };
        let is_empty = !path.metadata().is_ok_and(|about| about.is_file() && about.len() != 0);
        if is_empty { Self::Nothing } else { read().unwrap_or(Self::Work) }
    }
}

/// Dropped before it is begun, it leaves the folder as it was.
pub struct Output {
    path: PathBuf,
    file: File,
    /// We made the file, and have not begun to write it.
    is_placeholder: bool,
    /// What the file held.
    earlier: Contents,
    /// What has been written while the earlier file held more. `None` once it has given way.
    held_back: Option<Vec<u8>>,
    /// Where the earlier file is until ours is whole, and where it was.
    set_aside: Option<[PathBuf; 2]>,
    pub bytes: u64,
}

fn open_locked(path: &Path) -> Result<File> {
    let file = File::options().write(true).create(true).truncate(false).mode(PRIVATE).open(path)?;
    ensure!(!file.metadata()?.is_file() || launch::lock_output(&file), "another run is writing it");
    Ok(file)
}

impl Output {
    /// The path may be a link, a pipe or a device.
    pub fn open(path: &Path) -> Result<Self> {
        let is_placeholder = path.symlink_metadata().is_err();
        let (file, earlier) = (open_locked(path)?, Contents::of_file(path));
        // It changes nothing, and fails where we could not make the file private.
        if let Some(about) = Some(file.metadata()?).filter(|about| about.is_file()) {
            file.set_permissions(about.permissions())?;
        }
        let held_back = Some(Vec::new());
        Ok(Self { path: path.into(), file, is_placeholder, earlier, held_back, set_aside: None, bytes: 0 })
    }

    /// The recording has come to hold this much.
    pub fn offer(&mut self, contents: Contents) -> io::Result<()> {
        let Some(held_back) = self.held_back.take_if(|_| contents >= self.earlier) else { return Ok(()) };
        self.is_placeholder = false;
        if self.earlier > Contents::Nothing {
            // In a folder that is not ours to change, it is written over.
            let _ = self.move_aside();
        }
        if self.file.metadata()?.is_file() {
            self.file.set_permissions(Permissions::from_mode(PRIVATE))?;
            self.file.set_len(0)?;
        }
        self.file.write_all(&held_back)
    }

    fn move_aside(&mut self) -> Result<()> {
        let place = self.path.canonicalize()?;
        let mut aside = place.clone().into_os_string();
        aside.push(format!(".before-{}", std::process::id()));
        fs::rename(&place, &aside)?;
        match open_locked(&place) {
            Ok(file) => (self.file, self.set_aside) = (file, Some([aside.into(), place])),
            Err(_) => fs::rename(&aside, &place)?,
        }
        Ok(())
    }

    /// Whether the earlier file is there after all, should this be dropped now.
    pub fn keeps_earlier(&self) -> bool {
        self.earlier > Contents::Nothing && (self.held_back.is_some() || self.set_aside.is_some())
    }

    /// The recording is whole, so the earlier file goes.
    pub fn commit(&mut self) {
        // At worst it stays beside ours.
        self.set_aside.take().map(|[aside, _]| fs::remove_file(aside));
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = match &mut self.held_back {
            Some(held_back) => held_back.write(bytes),
            None => self.file.write(bytes),
        };
        count.inspect(|&count| self.bytes += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // At worst an empty file stays, or the earlier one keeps its other name.
        let _ = match self.set_aside.take() {
            Some([aside, place]) => fs::rename(aside, place),
            None if self.is_placeholder => fs::remove_file(&self.path),
            None => Ok(()),
        };
    }
}
