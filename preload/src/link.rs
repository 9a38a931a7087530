//! The CLI's socket. Each message has a connection of its own, so no descriptor stays open.

use std::io::{Error, Result};
use std::mem::zeroed;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr::{from_mut, from_ref};

use libc::c_int;
use xpuprof_wire::{Greeting, Settings};

/// How long the CLI may leave us waiting, as it does while it is stopped, before we go on without it.
pub const PATIENCE_SECONDS: i64 = 10;

pub fn check<T: Default + PartialOrd>(result: T) -> Result<T> {
    if result < T::default() { Err(Error::last_os_error()) } else { Ok(result) }
}

/// Takes ownership of what a system call that makes a descriptor returned.
///
/// # Safety
/// `result` is negative, or a descriptor that nothing else owns.
pub unsafe fn own(result: c_int) -> Result<OwnedFd> {
    // SAFETY: the caller's promise.
    check(result).map(|fd| unsafe { OwnedFd::from_raw_fd(fd) })
}

/// Runs `work` with thread cancellation put off: our frames must not be unwound from a system call.
pub fn uncancelled<T>(work: impl FnOnce() -> T) -> T {
    const DISABLE: c_int = 1;
    unsafe extern "C" {
        fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int;
    }
    let mut old = 0;
    // SAFETY: `old` is writable.
    unsafe { pthread_setcancelstate(DISABLE, &mut old) };
    let result = work();
    // SAFETY: as above.
    unsafe { pthread_setcancelstate(old, &mut old) };
    result
}

/// `kind` is the socket's type, with any flags.
pub fn connect(settings: &Settings, kind: c_int) -> Result<OwnedFd> {
    // SAFETY: zeroes are a value of each C struct here, and each pointer goes with its object's size.
    unsafe {
        let socket = own(libc::socket(libc::AF_UNIX, kind | libc::SOCK_CLOEXEC, 0))?;
        let fd = socket.as_raw_fd();
        let timeout = libc::timeval { tv_sec: PATIENCE_SECONDS, tv_usec: 0 };
        let size = size_of_val(&timeout) as u32;
        libc::setsockopt(fd, libc::SOL_SOCKET, libc::SO_SNDTIMEO, from_ref(&timeout).cast(), size);

        let mut address = libc::sockaddr_un { sun_family: libc::AF_UNIX as _, ..zeroed() };
        let name = address.sun_path[1..].iter_mut().zip(settings.socket.bytes());
        let length = name.map(|(to, from)| *to = from as _).count();
        let size = (std::mem::offset_of!(libc::sockaddr_un, sun_path) + 1 + length) as u32;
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

pub fn send(settings: &Settings, greeting: Greeting, descriptor: Option<BorrowedFd>) -> Result<()> {
    #[repr(C)]
    struct Rights(libc::cmsghdr, c_int);

    let mut packet = greeting.encode();
    let mut data = libc::iovec { iov_base: packet.as_mut_ptr().cast(), iov_len: packet.len() };
    let socket = connect(settings, libc::SOCK_SEQPACKET)?;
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

/// Whether it is certain that nobody listens.
pub fn collector_is_gone(settings: &Settings) -> bool {
    connect(settings, libc::SOCK_SEQPACKET | libc::SOCK_NONBLOCK)
        .is_err_and(|error| error.raw_os_error() == Some(libc::ECONNREFUSED))
}
