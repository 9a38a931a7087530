//! A file that the user named. It is written in place, so a link, a pipe or a device works too.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

pub struct ChosenFile {
    pub(super) path: PathBuf,
    file: File,
    is_regular: bool,
    /// We created it, and have not begun to write it.
    is_placeholder: bool,
}

impl ChosenFile {
    pub fn open(path: PathBuf) -> Result<Self> {
        let is_new = path.symlink_metadata().is_err();
        let file = File::options().write(true).create(true).truncate(false).open(&path).map_err(|error| {
            let advice = match error.kind() {
                io::ErrorKind::NotFound => "create its folder first",
                _ => "choose another file with -o",
            };
            anyhow!("cannot write {}: {error}; {advice}", path.display())
        })?;
        let is_regular = file.metadata()?.is_file();
        ensure!(
            !is_regular || super::lock(&file),
            "another run is writing {}; choose another name, or put %p in it",
            path.display()
        );
        Ok(Self { path, file, is_regular, is_placeholder: is_new })
    }

    pub fn begin(&mut self) -> io::Result<File> {
        self.is_placeholder = false;
        if self.is_regular {
            self.file.set_len(0)?;
        }
        self.file.try_clone()
    }
}

impl Drop for ChosenFile {
    fn drop(&mut self) {
        if self.is_placeholder {
            // At worst an empty file stays.
            let _ = fs::remove_file(&self.path);
        }
    }
}
