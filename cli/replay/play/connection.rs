//! One connection to the library, on which one of the program's threads waits for replies.

use std::io::Write;
use std::os::unix::net::UnixStream;

use anyhow::{Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::de::DeserializeOwned;
use xpuprof_replay_wire::protocol::{Reply, Request};
use xpuprof_replay_wire::{frame, receive};

pub struct Connection {
    stream: UnixStream,
    buffer: Vec<u8>,
}

/// The process has ended, which is not our failure.
#[derive(Debug)]
pub struct Disconnected;

impl std::fmt::Display for Disconnected {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the process has ended")
    }
}

impl Connection {
    pub fn new(stream: UnixStream) -> Self {
        Self { stream, buffer: Vec::new() }
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        let Some(message) = receive(&mut self.stream, &mut self.buffer) else { bail!(Disconnected) };
        Ok(message)
    }

    /// For a connection that is waiting for a reply, and so sends nothing.
    pub fn has_hung_up(&self) -> bool {
        poll(&mut [PollFd::new(&self.stream, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    /// For the replies that have no result.
    pub fn send(&mut self, reply: &Reply) -> Result<()> {
        self.buffer.clear();
        frame(&mut self.buffer, reply);
        let Ok(()) = self.stream.write_all(&self.buffer) else { bail!(Disconnected) };
        Ok(())
    }

    /// Returns once the reply has been carried out.
    pub fn execute(&mut self, reply: &Reply) -> Result<u64> {
        self.send(reply)?;
        let Request::Done(result) = self.receive()? else { bail!(Disconnected) };
        Ok(result)
    }
}
