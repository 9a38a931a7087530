//! Makes a segment and gets it to the CLI: as a memfd over a socket, or failing that through the mailbox.

use std::io::{Error, ErrorKind, Result};
use std::os::fd::{AsFd, BorrowedFd};
use std::ptr::from_ref;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use xpuprof_wire::mailbox::{Mailbox, PostedSegment, Shared};
use xpuprof_wire::segment::Segment;
use xpuprof_wire::{Address, Greeting, Settings};

use super::link;
use super::link::TIMEOUT_SECONDS;
use crate::sys::pages::sealed_memory;

/// The mailbox has worked where the sockets did not. Relaxed: it stands alone.
static POSTED: AtomicBool = AtomicBool::new(false);

/// A segment that the CLI has, and that lasts for ever. `prepare` sees it before the CLI does. If there is no way
/// to share one, the CLI is told as much as can be.
pub fn share_segment(
    settings: &Settings,
    image: u64,
    prepare: impl Fn(&Segment),
) -> Option<&'static Segment> {
    let prepare = |segment: &Segment| {
        // SAFETY: the advice covers only the segment's own mapping. A child has no use for it.
        unsafe {
            libc::madvise(from_ref(segment).cast_mut().cast(), Segment::BYTES, libc::MADV_DONTFORK);
            libc::madvise(from_ref(segment).cast_mut().cast(), Segment::BYTES, libc::MADV_DONTDUMP);
        }
        prepare(segment);
    };
    let command = std::fs::read("/proc/self/cmdline").unwrap_or_default();
    let sent = link::connect(settings, libc::SOCK_SEQPACKET)
        .and_then(|socket| send(socket.as_fd(), Greeting::Segment { image, command: &command }, prepare));
    sent.or_else(|error| post(settings, image, prepare).map_err(|_| error))
        .inspect_err(|error| link::tell_untraced(settings, format_args!("is not traced: {error}")))
        .ok()
}

fn send(socket: BorrowedFd, greeting: Greeting, prepare: impl Fn(&Segment)) -> Result<&'static Segment> {
    let memory = sealed_memory()?;
    let address = Segment::map(memory.as_fd())?;
    // SAFETY: the mapping is a segment's size, and is unmapped only if nobody is given it.
    unsafe {
        prepare(address.as_ref());
        link::send_on(socket, greeting, Some(memory.as_fd()))
            .map(|()| address.as_ref())
            .inspect_err(|_| _ = libc::munmap(address.as_ptr().cast(), Segment::BYTES))
    }
}

fn mailbox(address: &Address) -> Result<Shared<Mailbox>> {
    let mailbox = Shared::<Mailbox>::attach(address.mailbox.ok_or(ErrorKind::NotFound)?)?;
    if mailbox.is_open(&address.name) { Ok(mailbox) } else { Err(ErrorKind::NotFound.into()) }
}

/// Waits for the CLI to attach, since the segment would otherwise go with a process that ends at once.
fn post(settings: &Settings, image: u64, prepare: impl Fn(&Segment)) -> Result<&'static Segment> {
    let address = &settings.address;
    let (mailbox, posted) = (mailbox(address)?, Shared::<PostedSegment>::new()?);
    posted.image.store(image, Relaxed);
    prepare(&posted.segment);
    let since = Instant::now();
    let nap = || {
        std::thread::sleep(Duration::from_micros(500));
        mailbox.is_open(&address.name) && since.elapsed().as_secs() < TIMEOUT_SECONDS as u64
    };
    while !mailbox.post(posted.id) && nap() {}
    while mailbox.holds(posted.id) && nap() {}
    mailbox.clear(posted.id);
    if !posted.is_attached_elsewhere() {
        return Err(Error::from(ErrorKind::TimedOut));
    }
    POSTED.store(true, Relaxed);
    Ok(&posted.leak().segment)
}

/// Whether every way that may have led to the CLI now leads nowhere.
pub fn collector_is_gone(settings: &Settings) -> bool {
    link::connect(settings, libc::SOCK_SEQPACKET | libc::SOCK_NONBLOCK)
        .is_err_and(|error| error.raw_os_error() == Some(libc::ECONNREFUSED) || POSTED.load(Relaxed))
        && mailbox(&settings.address).is_err_and(|error| error.kind() != ErrorKind::OutOfMemory)
}
