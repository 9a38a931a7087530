//! Starts a program under the library in one of our two roles, with a socket for its processes to call.

use std::ffi::OsString;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};
use xpuprof_wire::clock::Clock;
use xpuprof_wire::{Role, Settings};

use crate::collect::{peer_pid, socket_name};
use crate::run::preloading;

/// A cache that one run fills would change the calls of the next. A user's own setting stays.
const CACHES_OFF: [(&str, &str); 4] = [
    // tinygrad's.
    ("CCACHE", "0"),
    ("PYOPENCL_NO_CACHE", "1"),
    ("OPENCV_OPENCL_CACHE_ENABLE", "0"),
    ("SYCL_CACHE_PERSISTENT", "0"),
];

pub struct Socket(pub UnixListener);

impl Socket {
    /// The next connection from a process that we trust, and its pid.
    pub fn accept(&self) -> io::Result<(UnixStream, u32)> {
        loop {
            let (stream, _) = self.0.accept()?;
            if let Some(pid) = peer_pid(&stream) {
                return Ok((stream, pid));
            }
        }
    }
}

pub fn prepare(role: Role, program: &[OsString], library: &Path) -> Result<(Command, Socket)> {
    let socket = socket_name();
    let listener =
        SocketAddr::from_abstract_name(&socket).and_then(|address| UnixListener::bind_addr(&address));
    let listener = listener.context("cannot set up the link to the program")?;
    let settings = Settings {
        socket,
        role,
        watch: Default::default(),
        uid: rustix::process::geteuid().as_raw(),
        clock: Clock::Monotonic,
        host_only: true,
        sample_period_ns: 0,
        window: 0..0,
        stacks: false,
        annotations: Default::default(),
    };
    let mut command = Command::new(&program[0]);
    command.args(&program[1..]).envs(preloading(library)).env(Settings::VARIABLE, settings.to_string());
    command.envs(CACHES_OFF.into_iter().filter(|(name, _)| env::var_os(name).is_none()));
    Ok((command, Socket(listener)))
}
