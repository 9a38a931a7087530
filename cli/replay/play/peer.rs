//! One connection to the library, which one of the program's threads is waiting on.

use std::io::Write;
use std::os::unix::net::UnixStream;

use anyhow::{Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::de::DeserializeOwned;
use xpuprof_replay_wire::protocol::{Reply, Request};
use xpuprof_replay_wire::{frame, receive};

pub struct Peer {
    stream: UnixStream,
    buffer: Vec<u8>,
}

/// The process has ended, which is not our failure.
#[derive(Debug)]
pub struct Gone;

impl std::fmt::Display for Gone {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the process has ended")
    }
}

impl Peer {
    pub fn new(stream: UnixStream) -> Self {
        Self { stream, buffer: Vec::new() }
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        let Some(message) = receive(&mut self.stream, &mut self.buffer) else { bail!(Gone) };
        Ok(message)
    }

    /// For a peer that is waiting for an order, and so sends nothing.
    pub fn has_hung_up(&self) -> bool {
        poll(&mut [PollFd::new(&self.stream, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    /// For the orders that have no result.
    pub fn tell(&mut self, order: &Reply) -> Result<()> {
        self.buffer.clear();
        frame(&mut self.buffer, order);
        let Ok(()) = self.stream.write_all(&self.buffer) else { bail!(Gone) };
        Ok(())
    }

    /// Returns once the order has been carried out.
    pub fn order(&mut self, order: &Reply) -> Result<u64> {
        self.tell(order)?;
        let Request::Done(result) = self.receive()? else { bail!(Gone) };
        Ok(result)
    }
}
