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

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use xpuprof_wire::Role;

use self::server::Server;
use self::survey::Survey;
use super::setup;
use crate::backends::APIS;
use crate::launch::program::{Inheritance, Program};
use crate::launch::{self, library};

/// Returns the status to exit with.
pub fn run(words: &[OsString], file: &Path, ignore_data: bool) -> Result<u8> {
    let survey = Survey::of(file)?;
    let inheritance = Inheritance::take_over_signals();
    let library = library::locate()?;

    let (mut command, link) = setup::prepare(Role::Replay, words, &library)?;
    setup::turn_off_pools(&mut command, |name| survey.variables.iter().any(|set| set == name));
    let rules = APIS.iter().filter_map(|api| api.replay);
    let _folders: Vec<_> =
        rules.map(|rules| rules.replace_drivers(&mut command, &library)).collect::<Result<_>>()?;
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
