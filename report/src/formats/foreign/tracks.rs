//! Numbers a trace's tracks, and the processes or devices that own them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A row of the trace, as the file spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Track {
    pub pid: String,
    pub tid: String,
    pub tile: Option<u32>,
}

#[derive(Default)]
pub struct Tracks {
    tracks: IndexSet<Track, FxBuildHasher>,
    pids: IndexSet<String, FxBuildHasher>,
    /// By track, an index into `pids`.
    owners: Vec<u32>,
    latest: u32,
}

impl Tracks {
    pub fn intern(&mut self, track: Track) -> u32 {
        let (index, is_new) = self.tracks.insert_full(track);
        if is_new {
            self.owners.push(self.pids.insert_full(self.tracks[index].pid.clone()).0 as u32);
        }
        index as u32
    }

    /// The same for an event's track. It is mostly that of the event before, and then nothing is allocated.
    pub fn of_event(&mut self, pid: &str, tid: &str, tile: Option<u32>) -> u32 {
        let is_same = |track: &Track| track.tid == tid && track.pid == pid && track.tile == tile;
        if !self.tracks.get_index(self.latest as usize).is_some_and(is_same) {
            self.latest = self.intern(Track { pid: pid.to_owned(), tid: tid.to_owned(), tile });
        }
        self.latest
    }

    pub fn get(&self, track: u32) -> &Track {
        &self.tracks[track as usize]
    }

    /// The same number for all tracks of one pid: a process, or on a track of work usually a device.
    pub fn owner(&self, track: u32) -> u32 {
        self.owners[track as usize]
    }
}
