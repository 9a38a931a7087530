//! A connection to the CLI that stays open. Its descriptor is far above those that the program is using, and if
//! the program closes it anyway, another is opened.

use std::io::{self, ErrorKind, Read};
use std::os::fd::{AsRawFd, IntoRawFd, RawFd};

use xpuprof_replay_wire::{Hello, frame};

use super::identity;
use crate::sys::syscall::check;
use crate::transport::link;
use crate::transport::process::Process;

/// Under the usual limit of 1,024, with room for many threads.
const FIRST_DESCRIPTOR: RawFd = 800;

/// It is never closed: by then the number might be the program's.
pub struct Channel(RawFd);

impl Channel {
    pub fn open(process: &Process) -> io::Result<Self> {
        let socket = link::connect(process.settings, libc::SOCK_STREAM)?;
        // SAFETY: the descriptor is ours.
        let high = check(unsafe { libc::fcntl(socket.as_raw_fd(), libc::F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR) });
        let channel = Self(high.unwrap_or_else(|_| socket.into_raw_fd()));
        let command = std::fs::read("/proc/self/cmdline").unwrap_or_default();
        let mut hello = Vec::new();
        frame(&mut hello, &Hello { image: process.image, forks: identity::forks(), command });
        channel.send(&hello).map(|()| channel)
    }

    /// Waits for as long as the CLI does not read, since nothing may be left out.
    pub fn send(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            // SAFETY: the pointer goes with its length. Unlike `write`, this refuses a file of the program's.
            match check(unsafe { libc::send(self.0, bytes.as_ptr().cast(), bytes.len(), libc::MSG_NOSIGNAL) })
            {
                Ok(sent) => bytes = &bytes[sent as usize..],
                Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Sends on `channel`, or on a new one if there is none or the program has closed it. Returns the one used.
    pub fn send_on(channel: Option<Self>, process: &Process, bytes: &[u8]) -> io::Result<Self> {
        match channel.map(|channel| channel.send(bytes).map(|()| channel)) {
            Some(Err(error)) if matches!(error.raw_os_error(), Some(libc::EBADF | libc::ENOTSOCK)) => {}
            Some(result) => return result,
            None => {}
        }
        Self::open(process).and_then(|channel| channel.send(bytes).map(|()| channel))
    }
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the pointer goes with its length.
        check(unsafe { libc::recv(self.0, buffer.as_mut_ptr().cast(), buffer.len(), 0) })
            .map(|read| read as usize)
    }
}
