//! Hands a segment over in System V shared memory, which takes no descriptor, socket or file.
//!
//! The process makes a [`PostedSegment`], puts its id in a free cell of the CLI's [`Mailbox`], and waits. The CLI
//! attaches the segment and clears the cell. Only the user who made either, and root, can attach it. Each is marked
//! for removal as soon as it is made, so it goes with its last user.

use std::hash::{DefaultHasher, Hasher};
use std::io::{Error, ErrorKind, Result};
use std::ops::Deref;
use std::ptr::{NonNull, null, null_mut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::segment::Segment;

/// # Safety
/// The type is all atomics, for which any bits are a value.
pub unsafe trait Shareable {}

// SAFETY: see their fields.
unsafe impl Shareable for Mailbox {}
// SAFETY: as above.
unsafe impl Shareable for PostedSegment {}

#[repr(C)]
pub struct PostedSegment {
    pub segment: Segment,
    /// As in a [`Greeting`](crate::Greeting). Relaxed: posting the segment publishes it.
    pub image: AtomicU64,
}

#[repr(C)]
pub struct Mailbox {
    /// A hash of the run's name, for as long as the CLI takes segments. In another IPC namespace, or after the run,
    /// the id may be anyone's. Relaxed: it stands alone.
    owner: AtomicU64,
    /// Each is zero, or one more than a segment's id.
    cells: [AtomicU64; 63],
}

fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(name.as_bytes());
    hasher.finish() | 1
}

impl Mailbox {
    pub fn open(&self, name: &str) {
        self.owner.store(hash(name), Relaxed);
    }

    pub fn close(&self) {
        self.owner.store(0, Relaxed);
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.owner.load(Relaxed) == hash(name)
    }

    /// Returns false if every cell is taken.
    pub fn post(&self, id: i32) -> bool {
        // Release: whoever finds the id finds the segment filled in.
        self.cells.iter().any(|cell| cell.compare_exchange(0, id as u64 + 1, Release, Relaxed).is_ok())
    }

    pub fn holds(&self, id: i32) -> bool {
        self.posted().any(|posted| posted == id)
    }

    pub fn posted(&self) -> impl Iterator<Item = i32> {
        // Acquire: pairs with `post` and with `clear`.
        self.cells.iter().filter_map(|cell| cell.load(Acquire).checked_sub(1)?.try_into().ok())
    }

    pub fn clear(&self, id: i32) {
        // Release: the poster goes on only after the CLI has attached.
        self.cells.iter().for_each(|cell| _ = cell.compare_exchange(id as u64 + 1, 0, Release, Relaxed));
    }
}

/// A piece of System V shared memory. It is detached when this is dropped.
pub struct Shared<T> {
    address: NonNull<T>,
    pub id: i32,
}

fn status(id: i32) -> Result<libc::shmid_ds> {
    // SAFETY: zeroes are a value of the struct, which is writable.
    unsafe {
        let mut status = std::mem::zeroed();
        if libc::shmctl(id, libc::IPC_STAT, &mut status) < 0 {
            Err(Error::last_os_error())
        } else {
            Ok(status)
        }
    }
}

impl<T: Shareable> Shared<T> {
    /// All zeroes. Only the pages that are touched take memory.
    pub fn new() -> Result<Self> {
        // SAFETY: plain system calls, on memory that is new.
        unsafe {
            let id = libc::shmget(libc::IPC_PRIVATE, size_of::<T>(), 0o600 | libc::SHM_NORESERVE);
            if id < 0 {
                return Err(Error::last_os_error());
            }
            let attached = Self::attach(id);
            libc::shmctl(id, libc::IPC_RMID, null_mut());
            attached
        }
    }

    /// Fails unless the memory has the size of a `T`. It cannot be resized.
    pub fn attach(id: i32) -> Result<Self> {
        if status(id)?.shm_segsz != size_of::<T>() {
            return Err(ErrorKind::InvalidData.into());
        }
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        let address = unsafe { libc::shmat(id, null(), 0) };
        let address = NonNull::new(address.cast()).filter(|_| address != libc::MAP_FAILED);
        Ok(Self { address: address.ok_or_else(Error::last_os_error)?, id })
    }

    /// The process that made it, in our pid namespace; zero if it has no pid there.
    pub fn creator(&self) -> u32 {
        status(self.id).map_or(0, |status| status.shm_cpid as u32)
    }

    pub fn is_attached_elsewhere(&self) -> bool {
        status(self.id).is_ok_and(|status| status.shm_nattch > 1)
    }

    /// Keeps it attached for good.
    pub fn leak(self) -> &'static T {
        // SAFETY: as for `deref`, and nothing detaches it now.
        unsafe { std::mem::ManuallyDrop::new(self).address.as_ref() }
    }
}

impl<T: Shareable> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: it is attached, has this size, and is all atomics, so the other end may change any of it.
        unsafe { self.address.as_ref() }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: the attachment is ours, and nothing borrows it any more.
        unsafe { libc::shmdt(self.address.as_ptr().cast()) };
    }
}
