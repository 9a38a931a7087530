//! `xpuprof replay`: answers a program's calls from a recording.
//!
//! A [`survey`] checks the whole file first. Each process that calls then gets from the [`roster`] a [`session`]
//! with a [`script`] of its own.
//! [`search`] finds the recorded step that a call is, by [`compare`], and [`answer`] puts that step's answer in
//! terms of the live [`objects`] and [`space`]. [`order`] says when, and [`delivery`] brings the data.

mod aftermath;
mod answer;
mod callback;
mod cast;
mod compare;
mod delivery;
mod divergence;
mod improvise;
mod manner;
mod objects;
mod order;
mod peer;
mod roster;
mod script;
mod search;
mod server;
mod session;
mod space;
mod survey;

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use xpuprof_wire::Role;

pub use self::manner::Manner;
use self::server::Server;
use self::survey::Survey;
use super::setup;
use crate::launch::program::{Inheritance, Program};
use crate::launch::{self, library};

/// Returns the status to exit with.
pub fn run(words: &[OsString], file: &Path, ignore_data: bool) -> Result<u8> {
    let survey = Survey::of(file)?;
    let inheritance = Inheritance::take_over_signals();
    let library = library::locate()?;
    ensure!(
        !library.as_os_str().as_bytes().contains(&b','),
        "cannot use {}: Level Zero's loader takes no path with a comma; move xpuprof's library",
        library.display()
    );
    let vendors =
        vendors_folder(&library).context("cannot make a folder for OpenCL's loader; check TMPDIR")?;
    let (mut command, link) = setup::prepare(Role::Replay, words, &library)?;
    setup::turn_off_pools(&mut command, |name| survey.variables.iter().any(|set| set == name));
    // Some loaders want the slash.
    command.env("OCL_ICD_VENDORS", vendors.path().join("")).env_remove("OCL_ICD_FILENAMES");
    command.env("ZE_ENABLE_ALT_DRIVERS", &library);
    let program = match Program::start(command, inheritance)? {
        Ok(program) => Arc::new(program),
        Err(error) => return Ok(launch::explain_failed_start(&words[0], &error)),
    };
    setup::raise_descriptor_limit();
    let server = Server::new(survey, ignore_data, program.clone());
    server.listen(&link);
    let exit = program.wait();
    Ok(if server.finish(exit) { launch::status_of(exit) } else { launch::OWN_FAILURE })
}

/// A folder that names the library as the only OpenCL driver.
fn vendors_folder(library: &Path) -> Result<TempDir> {
    // A program that drops privileges has to get in.
    let folder = tempfile::Builder::new().prefix("xpuprof-replay-").tempdir()?;
    let file = folder.path().join("xpuprof.icd");
    fs::write(&file, [library.as_os_str().as_bytes(), b"\n"].concat())?;
    fs::set_permissions(&file, Permissions::from_mode(0o644))?;
    fs::set_permissions(folder.path(), Permissions::from_mode(0o755))?;
    Ok(folder)
}
