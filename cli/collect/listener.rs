//! The socket on which processes hand over their shared memory.
//!
//! It is in the abstract namespace, so it leaves no file behind and any user can reach it. Only the
//! greetings of our own user are taken, or everyone's when we are root and the program may drop privileges.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::Errno;
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SocketAddrUnix, SocketFlags,
    SocketType,
};
use xpuprof_wire::Greeting;
use xpuprof_wire::clock::monotonic_ns;

const FLAGS: SocketFlags = SocketFlags::CLOEXEC.union(SocketFlags::NONBLOCK);

pub struct Listener {
    pub name: String,
    socket: OwnedFd,
    /// Connections whose packet has not come yet, with their processes.
    waiting: Vec<(OwnedFd, u32)>,
}

pub struct Packet {
    /// In our namespace; zero if the process has none there.
    pub pid: u32,
    pub bytes: Vec<u8>,
    pub descriptor: Option<OwnedFd>,
}

impl Listener {
    pub fn new() -> io::Result<Self> {
        let name = socket_name();
        let socket = net::socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, FLAGS, None)?;
        net::bind(&socket, &SocketAddrUnix::new_abstract_name(name.as_bytes())?)?;
        net::listen(&socket, i32::MAX)?;
        Ok(Self { name, socket, waiting: Vec::new() })
    }

    /// The next packet that has arrived.
    pub fn receive(&mut self) -> Option<Packet> {
        let mut index = 0;
        loop {
            if index == self.waiting.len() {
                let accepted = self.accept()?;
                self.waiting.push(accepted);
            }
            match read(&self.waiting[index]) {
                Err(Errno::AGAIN | Errno::INTR) => index += 1,
                result => {
                    self.waiting.remove(index);
                    // A connection with no packet only asks whether we are still here.
                    if let Some(packet) = result.ok().filter(|packet| !packet.bytes.is_empty()) {
                        return Some(packet);
                    }
                }
            }
        }
    }

    fn accept(&self) -> Option<(OwnedFd, u32)> {
        std::iter::from_fn(|| net::accept_with(&self.socket, FLAGS).ok())
            .find_map(|connection| peer_pid(&connection).map(|pid| (connection, pid)))
    }

    /// Those that are readable when there is something to receive.
    pub fn descriptors(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.waiting.iter().map(|(connection, _)| connection.as_fd()).chain([self.socket.as_fd()])
    }
}

pub fn socket_name() -> String {
    format!("xpuprof-{}-{:x}", std::process::id(), monotonic_ns())
}

/// `None` if the process at the other end is not to be trusted.
pub fn peer_pid(connection: impl AsFd) -> Option<u32> {
    let us = rustix::process::geteuid();
    credentials(connection.as_fd())
        .filter(|peer| us.is_root() || peer.uid == us.as_raw())
        .map(|peer| peer.pid as u32)
}

/// Through libc, because rustix cannot represent the pid of zero that a peer in another namespace has.
fn credentials(connection: BorrowedFd) -> Option<libc::ucred> {
    use std::os::fd::AsRawFd;
    let (mut peer, mut size) = (libc::ucred { pid: 0, uid: 0, gid: 0 }, size_of::<libc::ucred>() as u32);
    // SAFETY: `peer` is writable, and `size` is its size.
    let result = unsafe {
        libc::getsockopt(
            connection.as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_PEERCRED,
            (&raw mut peer).cast(),
            &mut size,
        )
    };
    (result == 0).then_some(peer)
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
    Ok(Packet { pid: *pid, bytes, descriptor })
}
