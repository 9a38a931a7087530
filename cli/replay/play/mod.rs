//! Answers a program's calls from a recording. What is live belongs to this run, as against the recorded one.
//!
//! The [`index`] checks the whole file first. [`processes`] gives each process that connects a [`session`], which
//! reads that process's calls into a [`schedule`]. [`dispatch`] takes each live call: [`search`] finds the recorded
//! one by [`compare`], and [`answer`] translates its result to the live [`objects`] and [`memory`]. [`ordering`] says
//! when the call may return, and [`delivery`] writes the data of the commands that have ended by then.

mod answer;
mod callback;
mod compare;
mod connection;
mod delivery;
mod dispatch;
mod divergence;
mod effects;
mod index;
mod memory;
mod objects;
mod ordering;
mod processes;
mod schedule;
mod search;
mod server;
mod session;
mod synthesize;
mod threads;
mod waits;

use std::ffi::OsString;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use xpuprof_wire::Role;

use self::index::RecordingIndex;
use self::server::Server;
use super::setup;
use crate::backends::APIS;
use crate::launch::program::Launcher;
use crate::launch::{self, library};

/// Returns the status to exit with.
pub fn run(words: &[OsString], file: &Path, ignore_data: bool) -> Result<u8> {
    let recording = RecordingIndex::of(file)?;
    let launcher = Launcher::new(words);
    let library = library::locate()?;

    let (mut command, link) = setup::prepare(Role::Replay, words, &library)?;
    setup::turn_off_pools(&mut command, |name| recording.variables.iter().any(|set| set == name));
    let rules = APIS.iter().filter_map(|api| api.replay);
    let _folders: Vec<_> =
        rules.map(|rules| rules.replace_drivers(&mut command, &library)).collect::<Result<_>>()?;
    let program = match launcher.start(command)? {
        Ok(program) => Arc::new(program),
        Err(error) => return Ok(launch::explain_failed_start(&words[0], &error)),
    };
    setup::raise_descriptor_limit();
    let server = Server::new(recording, ignore_data, program.clone());
    server.listen(&link);
    let exit = program.wait();
    Ok(if server.finish(exit) { launch::status_of(exit) } else { launch::OWN_FAILURE })
}
