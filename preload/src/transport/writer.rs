//! Each thread's writer: its slot of shared memory, and the writing end of that slot's ring.
//!
//! A writer serves one thread at a time. The thread-local has no destructor, so calls from exit handlers find it. A
//! pthread key passes the writer on when the thread ends.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::ptr::from_ref;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use xpuprof_wire::Settings;
use xpuprof_wire::clock::{Clock, Ticks};
use xpuprof_wire::record::{MAX_TEXT, Record};
use xpuprof_wire::ring::{Words, Writer};
use xpuprof_wire::segment::{Mode, RING_WORDS, Segment, Slot};

use super::handover;
use super::link;
use super::link::TIMEOUT_SECONDS;
use super::process::Process;
use crate::sys::heap::guarded;
use crate::sys::sanitizers;
use crate::sys::syscall::uncancelled;
use crate::sys::thread::tid;

/// No frame without text has more words.
const SHORT_FRAME: usize = 32;

pub struct Thread {
    /// The thread is in a wrapped call, so further calls are the driver's and not the program's.
    pub inside: Cell<bool>,
    writer: Cell<Option<&'static ThreadWriter>>,
}

thread_local! {
    static THREAD: Thread = const { Thread { inside: Cell::new(false), writer: Cell::new(None) } };
/// The name that the program has given the thread through an annotation, padded with NULs.
static NAME: Cell<[u8; 64]> = const { Cell::new([0; 64]) };
}

impl Thread {
    #[inline(always)]
    pub fn current() -> &'static Self {
        // SAFETY: it lasts as long as the thread, and a `Thread` is not `Sync`, so no other can get it.
        THREAD.with(|thread| unsafe { &*from_ref(thread) })
    }

    /// Names the calling thread, if it has yet to make a call. This does not attach it.
    pub fn set_name(name: &[u8]) {
        let mut padded = [0; 64];
        padded.iter_mut().take(63).zip(name).for_each(|(to, from)| *to = *from);
        NAME.set(padded);
    }

    /// `None` when the process is not being profiled.
    #[inline(always)]
    pub fn writer(&self) -> Option<&'static ThreadWriter> {
        match self.writer.get() {
            Some(writer) if writer.ours.load(Relaxed) => Some(writer),
            _ => self.take_writer(),
        }
    }

    #[cold]
    fn take_writer(&self) -> Option<&'static ThreadWriter> {
        let take = || {
            let writer = Process::attach()?.take_writer()?;
            writer.introduce_thread();
            return_at_thread_exit(writer);
            Some(writer)
        };
        self.writer.set(uncancelled(|| guarded(take)).flatten());
        if let (None, Some(settings)) = (self.writer.get(), super::settings()) {
            tell_of_no_memory(settings);
        }
        self.writer.get()
    }
}

/// Tells the CLI, once for each process, that a call is passing by with no writer.
fn tell_of_no_memory(settings: &Settings) {
    /// Relaxed: it stands alone.
    static TOLD_BY: AtomicU32 = AtomicU32::new(0);
    let pid = std::process::id();
    if TOLD_BY.swap(pid, Relaxed) != pid {
        let fate = format_args!("ran out of memory, and made calls that are not traced");
        guarded(|| link::tell_untraced(settings, fate));
    }
}

/// The calling thread's writer, even if it is a parent process's.
pub fn last_used() -> Option<&'static ThreadWriter> {
    Thread::current().writer.get()
}

fn return_at_thread_exit(writer: &'static ThreadWriter) {
    extern "C" fn thread_ends(_: *mut c_void) {
        if let Some(writer) = Thread::current().writer.take().filter(|writer| writer.ours.load(Relaxed)) {
            writer.slot.clear_open_call();
            writer.process.return_writer(writer);
        }
    }
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    let create = || {
        let mut key = 0;
        // SAFETY: `key` is writable, and the library is never unloaded.
        (unsafe { libc::pthread_key_create(&mut key, Some(thread_ends)) } == 0).then_some(key)
    };
    if let Some(key) = KEY.get_or_init(create) {
        // SAFETY: the key exists. Its value only has to be other than null.
        unsafe { libc::pthread_setspecific(*key, from_ref(writer).cast()) };
    }
}

pub struct ThreadWriter {
    pub process: &'static Process,
    pub segment: &'static Segment,
    pub slot: &'static Slot,
    /// These three are the process's, one load nearer.
    pub clock: Clock,
    /// A sanitizer or a test has a part in our own work.
    pub is_instrumented: bool,
    ours: &'static AtomicBool,
    /// The ticks that its threads have spent in calls, wrapping, and the error of the latest.
    pub in_calls: Cell<u64>,
    pub last_error: Cell<i32>,
    ring: Cell<Writer>,
    /// The last wait for room ran out, so there is no other until a record has gone through.
    dropping: Cell<bool>,
    /// Its slot is another's, so it writes no record.
    is_muted: bool,
}

// SAFETY: only the thread that has a writer touches its cells, and it changes hands under a lock.
unsafe impl Sync for ThreadWriter {}

impl ThreadWriter {
    pub fn new(process: &'static Process, segment: &'static Segment, slot: &'static Slot) -> Self {
        let (clock, ours) = (process.settings.clock, process.ours);
        Self {
            process,
            segment,
            slot,
            clock,
            is_instrumented: process.test_panic.is_some() || sanitizers::is_sanitized(),
            ours,
            in_calls: Cell::new(0),
            last_error: Cell::new(0),
            ring: Cell::default(),
            dropping: Cell::new(false),
            is_muted: false,
        }
    }

    /// For a thread that there is no memory for. `segment` is closed.
    pub fn muted(process: &'static Process, segment: &'static Segment) -> Self {
        Self { is_muted: true, ..Self::new(process, segment, segment.slot(0)) }
    }

    fn introduce_thread(&self) {
        let mut name = [0; 64];
        // SAFETY: a thread's name takes at most 16 bytes.
        unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) };
        let name = Some(NAME.get()).filter(|given| given[0] != 0).unwrap_or(name);
        self.define(
            Record::Thread { tid: tid() },
            CStr::from_bytes_until_nul(&name).unwrap_or_default().to_bytes(),
        );
    }

    /// Publishes a record that is stamped now. Returns false if it was dropped, and so must be made again.
    #[inline(never)]
    pub fn define(&self, record: Record, text: &[u8]) -> bool {
        self.publish_with(self.clock.now_ordered(), record, text);
        !self.dropping.get()
    }

    pub fn is_capturing(&self) -> bool {
        self.segment.mode() == Mode::Capturing
    }

    pub fn notice(&self, sentence: &str) {
        self.define(Record::Notice, sentence.as_bytes());
    }

    /// A notice of GPU work that may go untraced. The summary then does not say that nothing was lost.
    pub fn untraced(&self, sentence: &str) {
        self.define(Record::Untraced, sentence.as_bytes());
    }

    /// For a caller that will publish a few records once some long call has returned.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.ring.get().prefetch(&self.slot.ring, SHORT_FRAME as u64);
    }

    #[inline(always)]
    pub fn publish(&self, stamp: Ticks, record: Record) {
        let mut writer = self.ring.get();
        if writer.write_short::<SHORT_FRAME, RING_WORDS>(&self.slot.ring, stamp, record) {
            self.ring.set(writer);
            self.dropping.set(false);
        } else {
            self.encode_and_write(stamp, record, &[]);
        }
    }

    #[inline(never)]
    pub fn publish_with(&self, stamp: Ticks, record: Record, text: &[u8]) {
        self.encode_and_write(stamp, record, &text[..text.len().min(MAX_TEXT)]);
    }

    /// No call takes the record itself, which would keep it out of registers on the path that makes none.
    #[inline(always)]
    fn encode_and_write(&self, stamp: Ticks, record: Record, text: &[u8]) {
        let (mut fields, mut count) = ([0; SHORT_FRAME], 0);
        record.each(|word| {
            fields[count] = word;
            count += 1;
        });
        self.write(stamp, &fields[..count], text);
    }

    #[inline(never)]
    fn write(&self, stamp: Ticks, fields: &[u64], text: &[u8]) {
        if !self.is_muted && !self.try_write(stamp, fields, text) {
            self.write_when_there_is_room(stamp, fields, text);
        }
    }

    #[inline(always)]
    fn try_write(&self, stamp: Ticks, fields: &[u64], text: &[u8]) -> bool {
        let mut writer = self.ring.get();
        let written = writer.write(&self.slot.ring, stamp, fields, text).is_ok();
        if written {
            self.ring.set(writer);
            self.dropping.set(false);
        }
        written
    }

    #[cold]
    fn write_when_there_is_room(&self, stamp: Ticks, fields: &[u64], text: &[u8]) {
        const NAP: Duration = Duration::from_micros(200);
        /// A quarter of a second's worth.
        const NAPS_PER_PROBE: u32 = 1000;
        let (since, started) = (self.clock.now(), Instant::now());
        let mut naps = 0;
        uncancelled(|| {
            while self.segment.mode() != Mode::Closed && !self.try_write(stamp, fields, text) {
                // Counting naps as well, so that time for which the whole job was stopped does not count.
                let timed_out =
                    naps > NAPS_PER_PROBE && started.elapsed().as_secs() >= TIMEOUT_SECONDS as u64;
                if self.dropping.get() || timed_out {
                    self.dropping.set(true);
                    return self.slot.lost.add(1);
                }
                naps += 1;
                if naps % NAPS_PER_PROBE == 10 && handover::collector_is_gone(self.process.settings) {
                    return self.segment.set_mode(Mode::Closed);
                }
                std::thread::sleep(NAP);
            }
        });
        self.slot.stalled.add(self.clock.now().0.saturating_sub(since.0));
    }
}
