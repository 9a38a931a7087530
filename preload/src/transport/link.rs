//! Reaches the CLI by its sockets, or failing those by its bell, a futex that only says that something went untraced.
//!
//! Each message has a connection of its own, so no descriptor stays open.

use std::fmt;
use std::io::{Cursor, Error, ErrorKind, Result, Write};
use std::mem::zeroed;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::ptr::{from_mut, from_ref};

use libc::c_int;
use xpuprof_wire::{Address, Greeting, Role, Settings};

use crate::sys::syscall::{check, own, uncancelled};

/// How long the CLI may leave us waiting, as it does while it is stopped, before we go on without it.
pub const TIMEOUT_SECONDS: i64 = 10;

/// `kind` is the socket's type, with any flags.
pub fn connect(settings: &Settings, kind: c_int) -> Result<OwnedFd> {
    let Address { name, path, .. } = &settings.address;
    let is_busy = |error: &Error| error.kind() == ErrorKind::WouldBlock;
    // A name in the abstract namespace starts with a NUL.
    connect_to(settings, kind, ["\0", name]).or_else(|error| {
        match path.as_deref().filter(|_| !is_busy(&error)) {
            Some(path) => connect_to(settings, kind, [path, "\0"])
                .map_err(|other| if is_busy(&other) { other } else { error }),
            None => Err(error),
        }
    })
}

fn connect_to(settings: &Settings, kind: c_int, name: [&str; 2]) -> Result<OwnedFd> {
    // SAFETY: zeroes are a value of each C struct here, and each pointer goes with its object's size.
    unsafe {
        let socket = own(libc::socket(libc::AF_UNIX, kind | libc::SOCK_CLOEXEC, 0))?;
        let fd = socket.as_raw_fd();
        let timeout = libc::timeval { tv_sec: TIMEOUT_SECONDS, tv_usec: 0 };
        let size = size_of_val(&timeout) as u32;
        libc::setsockopt(fd, libc::SOL_SOCKET, libc::SO_SNDTIMEO, from_ref(&timeout).cast(), size);

        let mut address = libc::sockaddr_un { sun_family: libc::AF_UNIX as _, ..zeroed() };
        let name = address.sun_path.iter_mut().zip(name.into_iter().flat_map(str::bytes));
        let length = name.map(|(to, from)| *to = from as _).count();
        let size = (std::mem::offset_of!(libc::sockaddr_un, sun_path) + length) as u32;
        while let Err(error) = check(libc::connect(fd, from_ref(&address).cast(), size)) {
            if error.raw_os_error() != Some(libc::EINTR) {
                return Err(error);
            }
        }

        // Once the CLI has gone, anyone may take its socket's name.
        let (mut peer, mut size) = (zeroed::<libc::ucred>(), size_of::<libc::ucred>() as u32);
        check(libc::getsockopt(
            fd,
            libc::SOL_SOCKET,
            libc::SO_PEERCRED,
            from_mut(&mut peer).cast(),
            &mut size,
        ))?;
        if ![settings.uid, libc::geteuid()].contains(&peer.uid) {
            return Err(Error::from_raw_os_error(libc::ECONNREFUSED));
        }
        Ok(socket)
    }
}

pub fn send(settings: &Settings, greeting: Greeting) -> Result<()> {
    uncancelled(|| send_on(connect(settings, libc::SOCK_SEQPACKET)?.as_fd(), greeting, None))
}

pub fn send_on(socket: BorrowedFd, greeting: Greeting, descriptor: Option<BorrowedFd>) -> Result<()> {
    /// The last field takes the place of padding, which valgrind would find undefined.
    #[repr(C)]
    struct Rights(libc::cmsghdr, c_int, c_int);

    let mut room = [0; Greeting::MAX_BYTES];
    let packet = greeting.encode(&mut room);
    let mut data = libc::iovec { iov_base: packet.as_ptr().cast_mut().cast(), iov_len: packet.len() };
    // SAFETY: zeroes are a value of both structs, and all that `message` points to outlives the call.
    unsafe {
        let mut message = libc::msghdr { msg_iov: &mut data, msg_iovlen: 1, ..zeroed() };
        let mut rights = zeroed::<Rights>();
        if let Some(descriptor) = descriptor {
            rights.0.cmsg_len = libc::CMSG_LEN(size_of::<c_int>() as u32) as _;
            (rights.0.cmsg_level, rights.0.cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
            rights.1 = descriptor.as_raw_fd();
            (message.msg_control, message.msg_controllen) =
                (from_mut(&mut rights).cast(), size_of::<Rights>());
        }
        check(libc::sendmsg(socket.as_raw_fd(), &message, libc::MSG_NOSIGNAL)).map(drop)
    }
}

/// Tells the CLI of GPU work that it may miss, where there is no ring to say so in. `fate` finishes a sentence about
/// the process. If that cannot be sent, rings the bell.
pub fn tell_untraced(settings: &Settings, fate: fmt::Arguments) {
    let mut text = Cursor::new([0; 512]);
    // What does not fit is cut.
    let _ = text.write_fmt(fate);
    let greeting = Greeting::Untraced(&text.get_ref()[..text.position() as usize]);
    if settings.role == Role::Profile && send(settings, greeting).is_err() {
        ring_bell(settings);
    }
}

/// Says that something is untraced, by the one way that no sandbox blocks. This is async-signal-safe.
pub fn ring_bell(settings: &Settings) {
    unsafe extern "C" {
        /// The linker's name for the start of the library's file.
        static __ehdr_start: u32;
    }
    if let Some(index) = settings.address.bell {
        let word = (&raw const __ehdr_start).wrapping_add(index.into());
        // SAFETY: waking a futex touches no memory of ours.
        unsafe { libc::syscall(libc::SYS_futex, word, libc::FUTEX_WAKE, c_int::MAX) };
    }
}
