//! Submitted commands whose device times are yet to be read.
//!
//! Submitting never waits for a thread that is reading times, and reading never waits without bound.

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, TryLockError};
use std::time::{Duration, Instant};

use crate::sys::sync::lock;
use crate::transport::writer::Thread;

/// With no sync, times are read after this many more commands, or when the backlog has doubled.
const BATCH: usize = 256;

/// How long a sync waits for another thread to finish reading the same list.
const TIMEOUT: Duration = Duration::from_millis(200);

pub struct Pending<T> {
    /// Locked only for a moment.
    incoming: Mutex<Vec<T>>,
    /// Older than `incoming`, and oldest first. Locked across queries to the driver, so only ever tried.
    held: Mutex<VecDeque<T>>,
    /// The thread that has `held`; zero if none has.
    reader: AtomicUsize,
    /// How many are in both. It is stored under `incoming`'s lock.
    len: AtomicUsize,
    /// How many were left by the last reading.
    backlog: AtomicUsize,
}

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Self {
            incoming: Mutex::default(),
            held: Mutex::default(),
            reader: 0.into(),
            len: 0.into(),
            backlog: 0.into(),
        }
    }
}

impl<T> Pending<T> {
    /// Returns whether it is time to read some.
    #[inline(always)]
    pub fn push(&self, entry: T) -> bool {
        // `Vec::push` must be able to drop the entry if it unwinds, and so builds it twice over on the stack.
        let entry = ManuallyDrop::new(entry);
        let mut incoming = lock(&self.incoming);
        let length = incoming.len();
        incoming.reserve(1);
        // SAFETY: there is room for one more, which is written before the length takes it in.
        unsafe {
            incoming.as_mut_ptr().add(length).write(ManuallyDrop::into_inner(entry));
            incoming.set_len(length + 1);
        }
        // Relaxed: the lock orders the stores.
        self.len.store(self.len.load(Relaxed) + 1, Relaxed);
        incoming.len() >= BATCH.max(self.backlog.load(Relaxed))
    }

    /// Once true, all that was pushed has been published.
    #[inline]
    pub fn is_empty(&self) -> bool {
        // Acquire: pairs with the store that follows a reading.
        self.len.load(Acquire) == 0
    }

    /// Does `work` in one order with every push, and with the end of every reading.
    pub fn between_readings<R>(&self, work: impl FnOnce() -> R) -> R {
        let _incoming = lock(&self.incoming);
        work()
    }

    /// Does `work` if nothing is pending, before anything more is pushed. Returns whether it did.
    pub fn if_empty(&self, work: impl FnOnce()) -> bool {
        self.between_readings(|| self.is_empty().then(work).is_some())
    }

    /// Lets `read` remove what is complete. If another thread is reading, gives up: at once, or if
    /// `may_wait`, after a while. A sync is patient, so that what it waited for is published when it returns.
    pub fn read<R>(&self, may_wait: bool, read: impl FnOnce(&mut VecDeque<T>) -> R) -> Option<R> {
        let (mut since, thread) = (None, std::ptr::from_ref(Thread::current()) as usize);
        // A driver may run the program's callbacks from our queries. Relaxed: only our own store can match.
        let may_wait = may_wait && self.reader.load(Relaxed) != thread;
        let mut held = loop {
            if self.is_empty() {
                return None;
            }
            match self.held.try_lock() {
                Ok(held) => break held,
                Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
                Err(_) if may_wait && since.get_or_insert_with(Instant::now).elapsed() < TIMEOUT => {
                    std::thread::yield_now();
                }
                Err(_) => return None,
            }
        };
        if held.is_empty() {
            // The two trade their memory, so that nothing is copied.
            let spare = Vec::from(std::mem::take(&mut *held));
            *held = std::mem::replace(&mut *lock(&self.incoming), spare).into();
        } else {
            held.extend(lock(&self.incoming).drain(..));
        }
        self.reader.store(thread, Relaxed);
        let result = read(&mut held);
        self.reader.store(0, Relaxed);
        let incoming = lock(&self.incoming);
        self.backlog.store(held.len(), Relaxed);
        self.len.store(held.len() + incoming.len(), Release);
        Some(result)
    }
}
