//! Receives each process's shared memory: through a socket, or else through the System V mailbox.
//!
//! A process that can use neither rings the doorbell, and is counted as untraced.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use rustix::io::Errno;
use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SocketFlags, SocketType};
use xpuprof_wire::mailbox::{Mailbox, PostedSegment, Shared};
use xpuprof_wire::{Address, Greeting};

use super::mapping::Mapping;
use crate::launch::doorbell::Doorbell;
use crate::launch::sockets::Sockets;

pub struct Listener {
    sockets: Sockets,
    /// Connections whose packet has not come yet, with their processes.
    waiting: Vec<(OwnedFd, u32)>,
    mailbox: Option<Shared<Mailbox>>,
    bell: Option<Doorbell>,
}

pub struct Packet {
    /// In our namespace; zero if the process has none there.
    pub pid: u32,
    /// A [`Greeting`].
    pub bytes: Vec<u8>,
    pub segment: io::Result<Mapping>,
}

impl Listener {
    pub fn new() -> io::Result<Self> {
        let sockets = Sockets::bind(SocketType::SEQPACKET)?;
        let mailbox = Shared::<Mailbox>::new().inspect(|mailbox| mailbox.open(&sockets.address().name)).ok();
        Ok(Self { sockets, waiting: Vec::new(), mailbox, bell: None })
    }

    pub fn listen_for_doorbell(&mut self, library: &Path) {
        self.bell = Doorbell::listen(library).ok();
    }

    /// Whether some process could not reach us, or could not pass the library on to a program that it started.
    pub fn has_rung(&self) -> bool {
        self.bell.as_ref().is_some_and(Doorbell::has_rung)
    }

    pub fn address(&self) -> Address {
        let (mailbox, bell) = (self.mailbox.as_ref(), self.bell.as_ref());
        Address { mailbox: mailbox.map(|it| it.id), bell: bell.map(|it| it.index), ..self.sockets.address() }
    }

    /// The next packet that has arrived.
    pub fn receive(&mut self) -> Option<Packet> {
        let mut index = 0;
        loop {
            if index == self.waiting.len() {
                match self.sockets.accept(SocketFlags::CLOEXEC | SocketFlags::NONBLOCK) {
                    Some(accepted) => self.waiting.push(accepted),
                    None => return self.take_posted(),
                }
            }
            match read(&self.waiting[index]) {
                Err(Errno::AGAIN | Errno::INTR) => index += 1,
                result => {
                    self.waiting.swap_remove(index);
                    // A connection with no packet only asks whether we are still here.
                    if let Some(packet) = result.ok().filter(|packet| !packet.bytes.is_empty()) {
                        return Some(packet);
                    }
                }
            }
        }
    }

    /// A process whose posted segment cannot be attached sees that, and says so by another way.
    fn take_posted(&self) -> Option<Packet> {
        let mailbox = self.mailbox.as_ref()?;
        mailbox.posted().find_map(|id| {
            let packet = Shared::<PostedSegment>::attach(id).map(|posted| {
                // The process may have no descriptor to read this with. It waits until the cell is clear.
                let pid = posted.creator();
                let command = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
                let greeting = Greeting::Segment { image: posted.image.load(Relaxed), command: &command };
                let bytes = greeting.encode(&mut [0; Greeting::MAX_BYTES]).to_vec();
                Packet { pid, bytes, segment: Ok(Mapping::of_posted(posted)) }
            });
            mailbox.clear(id);
            packet.ok()
        })
    }

    /// Those that are readable when a socket has something to receive. Nothing tells of a posted segment.
    pub fn descriptors(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.waiting.iter().map(|(connection, _)| connection.as_fd()).chain(self.sockets.descriptors())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.mailbox.iter().for_each(|mailbox| mailbox.close());
    }
}

fn read((connection, pid): &(OwnedFd, u32)) -> Result<Packet, Errno> {
    let mut bytes = vec![0; Greeting::MAX_BYTES];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received =
        net::recvmsg(connection, &mut [IoSliceMut::new(&mut bytes)], &mut control, RecvFlags::CMSG_CLOEXEC)?;
    bytes.truncate(received.bytes);
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    Ok(Packet { pid: *pid, bytes, segment: Mapping::of_memfd(descriptor) })
}
