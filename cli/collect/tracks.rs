//! One process's queues, each on a track of the timeline.
//!
//! Once a queue is released and its commands have ended, its track goes to the next queue that is just like it. So
//! the number of tracks follows the queues that are alive together, and not those that were ever made.

use rustc_hash::FxHashMap;
use xpuprof_report::model::event::{Event, Queue, QueueId, Sink};

use super::device_clock::QueueEnd;
use super::run_state::next;

/// A place in one [`Tracks`].
#[derive(Clone, Copy)]
pub struct TrackIndex(u32);

pub struct Track {
    pub id: QueueId,
    pub queue: Queue,
    pub end: QueueEnd,
    /// Its queue's handle, and each of its commands in flight.
    users: u64,
}

#[derive(Default)]
pub struct Tracks {
    tracks: Vec<Track>,
    by_handle: FxHashMap<u64, TrackIndex>,
    /// Those with no user, by what they are like. A process has few kinds of queue.
    vacant: Vec<(Queue, Vec<TrackIndex>)>,
}

impl Tracks {
    /// `ids` counts the tracks of all processes.
    pub fn define(&mut self, sink: &mut impl Sink, ids: &mut u32, handle: u64, queue: Queue) {
        if self.find(handle).is_some_and(|known| self.get(known).queue == queue) {
            return;
        }
        self.release(handle);
        let index = self.vacant_like(&queue).pop().unwrap_or_else(|| {
            let id = QueueId(next(ids));
            sink.event(Event::Queue(id, queue.clone()));
            self.tracks.push(Track { id, queue, end: QueueEnd::default(), users: 0 });
            TrackIndex(self.tracks.len() as u32 - 1)
        });
        self.hold(index);
        self.by_handle.insert(handle, index);
    }

    pub fn release(&mut self, handle: u64) {
        if let Some(index) = self.by_handle.remove(&handle) {
            self.leave(index);
        }
    }

    #[inline]
    pub fn find(&self, handle: u64) -> Option<TrackIndex> {
        self.by_handle.get(&handle).copied()
    }

    #[inline]
    pub fn get(&mut self, index: TrackIndex) -> &mut Track {
        &mut self.tracks[index.0 as usize]
    }

    /// Keeps a track from other queues until [`Self::leave`].
    #[inline]
    pub fn hold(&mut self, index: TrackIndex) {
        self.get(index).users += 1;
    }

    #[inline]
    pub fn leave(&mut self, index: TrackIndex) {
        let track = self.get(index);
        track.users -= 1;
        if track.users == 0 {
            let queue = track.queue.clone();
            self.vacant_like(&queue).push(index);
        }
    }

    fn vacant_like(&mut self, queue: &Queue) -> &mut Vec<TrackIndex> {
        let at = self.vacant.iter().position(|(like, _)| like == queue).unwrap_or_else(|| {
            self.vacant.push((queue.clone(), Vec::new()));
            self.vacant.len() - 1
        });
        &mut self.vacant[at].1
    }
}

#[cfg(test)]
mod tests {
    use xpuprof_report::model::event::{DeviceId, ProcessId, Time};

    use super::*;

    struct Discard;

    impl Sink for Discard {
        fn event(&mut self, _: Event) {}
        fn advance(&mut self, _: Time) {}
    }

    fn define(tracks: &mut Tracks, handle: u64, in_order: bool) -> TrackIndex {
        let queue = Queue { process: ProcessId(0), device: DeviceId(0), in_order, tile: None, engine: None };
        tracks.define(&mut Discard, &mut (tracks.tracks.len() as u32), handle, queue);
        tracks.find(handle).unwrap()
    }

    #[test]
    fn queues_that_come_and_go_share_the_tracks_of_their_kinds() {
        let mut tracks = Tracks::default();
        for handle in 0..1000 {
            let track = define(&mut tracks, handle, handle % 2 == 1);
            assert_eq!(tracks.get(track).id, QueueId(handle as u32 % 2));
            tracks.release(handle);
        }
        assert!(tracks.by_handle.is_empty());
    }

    #[test]
    fn a_released_queue_keeps_its_track_while_a_command_is_in_flight() {
        let mut tracks = Tracks::default();
        let busy = define(&mut tracks, 1, true);
        tracks.hold(busy);
        tracks.release(1);
        assert_ne!(define(&mut tracks, 2, true).0, busy.0);
        tracks.leave(busy);
        assert_eq!(define(&mut tracks, 3, true).0, busy.0);
    }
}
