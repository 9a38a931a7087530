//! Finds the times in a trace that cannot be true, and makes their work untimed.
//!
//! A tool's device clock may be off from its host clock by milliseconds while every duration is right. So where a
//! command lies is held only to a loose bound, and how long it lasts to a tight one.

use std::io;

use rustc_hash::FxHashMap;

use super::api_names::SyncScope;
use super::slice::{Kind, Slice, Slices, ordered};
use super::tracks::Tracks;
use crate::model::event::Time;

const SECOND: i64 = 1_000_000_000;
const DAY: i64 = 86_400 * SECOND;
/// How far the two clocks may disagree.
const MAX_SKEW: i64 = SECOND;
/// A longer slice is a difference from a time that was never set.
const MAX_DURATION: i64 = 365 * DAY;
/// If all other slices begin later than this, a time of zero stands for none.
const FAR_FROM_ZERO: i64 = 60 * SECOND;
/// Beside a part in 100, by how much a command may seem longer than the host saw it take.
const ROUNDING: i64 = 20_000;
/// A shorter sync may have been for an idle queue, which a trace does not show.
const MIN_WAIT: i64 = 50_000;

pub fn is_possible(start: i64, duration: i64) -> bool {
    (0..=MAX_DURATION).contains(&duration) && Time(start + duration).is_sane()
}

/// What the trace as a whole says of when its run took place.
#[derive(Default)]
pub struct TimeBounds {
    /// Of the slices that start after zero: the first start, and the first start and last end on the host.
    first: Option<i64>,
    host: Option<(i64, i64)>,
    /// When the tool says that it stopped recording.
    pub stopped: Option<i64>,
}

impl TimeBounds {
    pub fn add(&mut self, slice: &Slice) {
        if slice.start <= 0 {
            return;
        }
        self.first = Some(self.first.map_or(slice.start, |first| first.min(slice.start)));
        if slice.kind != Kind::Work {
            let (first, last) = self.host.unwrap_or((slice.start, slice.start));
            self.host = Some((first.min(slice.start), last.max(slice.end())));
        }
    }

    /// The host's clock is believed before the device's.
    fn beginning(&self) -> i64 {
        self.host.map(|(first, _)| first).or(self.first).unwrap_or(0)
    }

    pub fn is_unset(&self, start: i64) -> bool {
        start == Slice::NO_START || start <= 0 && self.beginning() > FAR_FROM_ZERO
    }

    /// Work that cannot have run where the trace has it is untimed. Untimed work goes where it was submitted.
    pub fn check(&self, work: Slice) -> Slice {
        let is_outside = |(first, last): (i64, i64)| work.start < first - DAY || work.end() > last + DAY;
        let is_impossible = self.is_unset(work.start)
            || self.host.is_some_and(is_outside)
            || self.stopped.is_some_and(|stopped| work.end() > stopped + MAX_SKEW)
            || work.submission.is_some_and(|from| work.start < from.start - MAX_SKEW);
        if !is_impossible && work.is_timed() {
            return work;
        }
        untimed(work, if is_impossible { self.beginning() } else { work.start })
    }
}

fn untimed(work: Slice, fallback: i64) -> Slice {
    let start = work.submission.map_or(fallback, |from| from.start);
    Slice { start, duration: work.duration.map(|_| -1), ..work }
}

/// Where one process's work ran.
struct QueueUsage {
    first_track: u32,
    one_queue: bool,
    one_device: bool,
}

/// Holds each command to the first sync that is known to have waited for it.
#[derive(Default)]
pub struct SyncCheck {
    /// By process, the latest first: syncs by their start, and work by the end of its call.
    slices: Slices,
    /// By title.
    scopes: FxHashMap<u32, SyncScope>,
    places: FxHashMap<u32, QueueUsage>,
}

impl SyncCheck {
    pub fn add_sync(&mut self, process: u32, scope: SyncScope, call: &Slice) {
        self.scopes.insert(call.title, scope);
        self.slices.push([process.into(), !ordered(call.start), 0], call);
    }

    /// Gives back work that no sync can speak of.
    pub fn add_work(&mut self, tracks: &Tracks, work: Slice) -> Option<Slice> {
        let Some(from) = work.submission.filter(|_| !self.scopes.is_empty()) else { return Some(work) };
        let process = tracks.owner(from.track);
        // cliloader can put the work of all queues on one track, which has no tid here.
        let one_queue = !tracks.get(work.track).tid.is_empty();
        let places = QueueUsage { first_track: work.track, one_queue, one_device: true };
        let places = self.places.entry(process).or_insert(places);
        places.one_queue &= places.first_track == work.track;
        places.one_device &= tracks.owner(places.first_track) == tracks.owner(work.track);
        self.slices.push([process.into(), !ordered(from.end), 1], &work);
        None
    }

    pub fn finish(self, mut visit: impl FnMut(Slice)) -> io::Result<()> {
        // The earliest end of a later sync that waited for all of the process's work, and of one for its whole device.
        let (mut current, mut is_last, mut ends) = (None, true, [i64::MAX; 2]);
        self.slices.finish(|[process, ..], slice| {
            if current.replace(process) != Some(process) {
                (is_last, ends) = (true, [i64::MAX; 2]);
            }
            let Some(places) = self.places.get(&(process as u32)) else { return };
            let Some(from) = slice.submission else {
                let (scope, was_last) = (self.scopes[&slice.title], std::mem::take(&mut is_last));
                let covers = match scope {
                    SyncScope::Device => places.one_device,
                    SyncScope::Queue => places.one_queue && (was_last || slice.duration >= Some(MIN_WAIT)),
                    SyncScope::QueueOrTimeout => places.one_queue && was_last,
                    SyncScope::Event => false,
                };
                if covers {
                    let ends = if scope == SyncScope::Device { &mut ends[..] } else { &mut ends[..1] };
                    ends.iter_mut().for_each(|end| *end = slice.end().min(*end));
                }
                return;
            };
            let [synced, device_synced] = ends;
            let duration = slice.duration.unwrap_or(0);
            let is_too_long = (slice.start..slice.end()).contains(&synced)
                && duration - duration / 100 - ROUNDING > synced - from.start;
            let is_impossible = slice.is_timed() && (is_too_long || slice.end() - MAX_SKEW > device_synced);
            visit(if is_impossible { untimed(slice, from.start) } else { slice });
        })
    }
}
