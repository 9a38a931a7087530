//! A process's shared-memory segment, mapped here. The program may write anything there, but cannot make us fault.

use std::io;
use std::ops::Deref;
use std::os::fd::{AsFd, OwnedFd};
use std::ptr::NonNull;

use rustix::fs::SealFlags;
use xpuprof_wire::mailbox::{PostedSegment, Shared};
use xpuprof_wire::segment::Segment;

/// It is unmapped when this is dropped.
pub struct Mapping(NonNull<Segment>, Option<Shared<PostedSegment>>);

impl Mapping {
    pub fn of_posted(posted: Shared<PostedSegment>) -> Self {
        Self(NonNull::from(&posted.segment), Some(posted))
    }

    pub fn of_memfd(memory: Option<OwnedFd>) -> io::Result<Self> {
        let memory = memory.ok_or_else(|| io::Error::other("its descriptor did not arrive"))?;
        // Memory that could shrink would let the program fault us.
        let sealed = rustix::fs::fcntl_get_seals(&memory)?.contains(SealFlags::SHRINK);
        if !sealed || rustix::fs::fstat(&memory)?.st_size as u64 != Segment::BYTES as u64 {
            return Err(io::Error::other("it has the library of another xpuprof"));
        }
        Segment::map(memory.as_fd()).map(|address| Self(address, None))
    }
}

impl Deref for Mapping {
    type Target = Segment;

    fn deref(&self) -> &Segment {
        // SAFETY: it is mapped, cannot shrink, and is all atomics, so the program may change any of it.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.1.is_none() {
            // SAFETY: the mapping is ours, and nothing borrows it any more.
            let _ = unsafe { rustix::mm::munmap(self.0.as_ptr().cast(), Segment::BYTES) };
        }
    }
}
