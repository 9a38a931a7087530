//! Lets the program pause its own capture: ITT's pause and resume, `--start-paused` and `--capture-range`.
//!
//! The gate is open unless the program has paused, or a range is awaited and none of that name is open. A change
//! holds for every thread by the time its cause returns. The CLI's window of time applies on top.

use std::ptr::from_ref;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use xpuprof_wire::Settings;
use xpuprof_wire::record::{RangeKey, RangeKind, Record};

use super::writer::{Thread, ThreadWriter};
use crate::sys::sync::lock;

const UNSET: u8 = 0;
const RESUMED: u8 = 1;
const PAUSED: u8 = 2;
/// Paused for good.
const DETACHED: u8 = 3;

/// What the program said last. A forked child keeps it.
///
/// Relaxed, as is `Gate::open_ranges`: each change is followed by `Process::apply_gate`, which takes a lock.
static REQUESTED: AtomicU8 = AtomicU8::new(UNSET);

#[derive(Default)]
pub struct Gate {
    awaited: Mutex<Vec<Awaited>>,
    /// How many `awaited` holds.
    open_ranges: AtomicUsize,
}

/// An open range of the name that `--capture-range` gives.
struct Awaited {
    identity: (RangeKey, usize),
    /// How many ranges inside it have the same identity, and so end first.
    inside: u64,
}

/// A task is its thread's. Any thread may end another kind of range.
fn identity(key: RangeKey) -> (RangeKey, usize) {
    (key, if key.kind == RangeKind::Task { from_ref(Thread::current()) as usize } else { 0 })
}

impl Gate {
    pub fn is_shut(&self, settings: &Settings) -> bool {
        let (requested, options) = (REQUESTED.load(Relaxed), &settings.annotations);
        let paused = if requested == UNSET { options.start_paused } else { requested != RESUMED };
        paused || options.capture_range.is_some() && self.open_ranges.load(Relaxed) == 0
    }

    pub fn pause(&self, writer: &ThreadWriter, paused: bool) {
        Self::request(writer, if paused { PAUSED } else { RESUMED });
    }

    pub fn detach(&self, writer: &ThreadWriter) {
        Self::request(writer, DETACHED);
    }

    fn request(writer: &ThreadWriter, word: u8) {
        if REQUESTED
            .fetch_update(Relaxed, Relaxed, |requested| (requested != DETACHED).then_some(word))
            .is_ok()
        {
            writer.process.apply_gate();
            writer.publish(writer.clock.now_ordered(), Record::Pause { paused: word != RESUMED });
        }
    }

    #[inline]
    pub fn range_begins<'a>(&self, writer: &ThreadWriter, key: RangeKey, name: impl FnOnce() -> &'a [u8]) {
        let Some(wanted) = &writer.process.settings.annotations.capture_range else { return };
        let is_wanted = name() == wanted.as_bytes();
        if !is_wanted && self.open_ranges.load(Relaxed) == 0 {
            return;
        }
        self.change(
            writer,
            |begun| begun == identity(key),
            |awaited, known| match known {
                // A frame that is open does not begin again.
                Some(at) => awaited[at].inside += u64::from(key.kind != RangeKind::Frame),
                None => awaited.extend(is_wanted.then(|| Awaited { identity: identity(key), inside: 0 })),
            },
        );
    }

    #[inline]
    pub fn range_ends(&self, writer: &ThreadWriter, key: RangeKey) {
        if self.open_ranges.load(Relaxed) != 0 {
            let fits = |(begun, thread)| key.ends(begun) && thread == identity(key).1;
            self.change(writer, fits, |awaited, known| match known {
                Some(at) if awaited[at].inside == 0 => _ = awaited.remove(at),
                Some(at) => awaited[at].inside -= 1,
                None => {}
            });
        }
    }

    /// `edit` also gets the place of the latest range whose identity `fits`.
    fn change(
        &self,
        writer: &ThreadWriter,
        fits: impl Fn((RangeKey, usize)) -> bool,
        edit: impl FnOnce(&mut Vec<Awaited>, Option<usize>),
    ) {
        let mut awaited = lock(&self.awaited);
        let known = awaited.iter().rposition(|range| fits(range.identity));
        edit(&mut awaited, known);
        if self.open_ranges.swap(awaited.len(), Relaxed) != awaited.len() {
            writer.process.apply_gate();
        }
    }
}
