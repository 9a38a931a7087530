//! Detects a process that has loaded the library but cannot reach xpuprof's sockets, as in a sandbox.
//!
//! The library's file is the one thing that every such process shares with us, and the kernel identifies a futex in a
//! mapped file by the file's inode. So a thread here waits on a word of the library, and the process wakes it, through
//! any namespace and with no descriptor. The word is never written.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use rustix::io::Errno;
use rustix::mm::{MapFlags, ProtFlags, mmap};
use rustix::thread::futex::{self, Flags};
use xpuprof_wire::Address;

pub struct Doorbell {
    pub index: u16,
    word: &'static AtomicU32,
    /// It ends when it is woken, and otherwise with the process.
    waiter: JoinHandle<()>,
}

impl Doorbell {
    pub fn listen(library: &Path) -> io::Result<Self> {
        // Runs that overlap have different pids, and so seldom the same word.
        let index = (std::process::id() % u32::from(Address::BELLS)) as u16;
        let (file, bytes) = (File::open(library)?, usize::from(Address::BELLS) * size_of::<u32>());
        // SAFETY: the library is longer than the mapping, which stays for good. Relaxed loads may be of read-only memory.
        let word = unsafe {
            let words = mmap(std::ptr::null_mut(), bytes, ProtFlags::READ, MapFlags::SHARED, &file, 0)?;
            &*words.cast::<AtomicU32>().add(index.into())
        };
        let value = word.load(Relaxed);
        let wait = move || while futex::wait(word, Flags::empty(), value, None) == Err(Errno::INTR) {};
        let bell = Self { index, word, waiter: thread::Builder::new().name("bell".into()).spawn(wait)? };
        // This also holds the program back until the thread waits.
        if bell.has_rung() { Err(io::ErrorKind::Unsupported.into()) } else { Ok(bell) }
    }

    pub fn has_rung(&self) -> bool {
        // Moving the waiters to where they are counts them.
        let count =
            || futex::cmp_requeue(self.word, Flags::empty(), 0, 1, self.word, self.word.load(Relaxed));
        while !self.waiter.is_finished() && count() == Ok(0) {
            thread::yield_now();
        }
        self.waiter.is_finished()
    }
}
