//! The handles that a replayed process has been given, and the recorded ones that they stand for.
//!
//! No live handle is given twice. A recorded one is, and then stands for the latest object. An earlier one is
//! forgotten once the program has released it. Until then it stays, since programs do use what they have released.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::Result;
use xpuprof_replay_wire::entry::CallId;
use xpuprof_replay_wire::protocol::{OBJECT_BYTES, OBJECTS, Reply};

use super::connection::Connection;
use super::memory::Lent;
use super::schedule::EntryIndex;
use crate::backends::Api;
use crate::backends::replay_rules::Effect;
use crate::call::CapturedCall;

#[derive(Default)]
pub struct Object {
    /// Zero for an event that stands for none at present.
    pub recorded: u64,
    /// For an event or a fence: the recorded one whose work it tells of, and since when.
    pub work: Option<(u64, EntryIndex)>,
    /// What a poll of it was last told.
    pub status: Option<i32>,
    /// Since when it has been polled without success where the recording has no poll, and how often.
    pub unmatched_polls: Option<(Instant, u32)>,
    /// For a program: how much room the program has been told to make for each binary.
    pub binary_sizes: Vec<u64>,
    pub lent: Option<Lent>,
    pub retention: Retention,
    /// The program's releases of it, less its retains.
    releases: i64,
}

/// For how long a list keeps the commands that it is given, and may run them again.
#[derive(Default)]
pub enum Retention {
    #[default]
    Nothing,
    /// It is a regular list, whose commands have these targets.
    UntilReset(Vec<(CallId, u32)>),
    ForGood,
}

#[derive(Default)]
pub struct Objects {
    live: HashMap<u64, Object>,
    by_recorded: HashMap<u64, u64>,
    /// By API, the unused part of the last block of handles that the library made.
    spare: HashMap<Option<&'static str>, std::ops::Range<u64>>,
}

impl Objects {
    pub fn get(&self, live: u64) -> Option<&Object> {
        self.live.get(&live)
    }

    pub fn get_mut(&mut self, live: u64) -> Option<&mut Object> {
        self.live.get_mut(&live)
    }

    /// The memory that has been lent to the buffer or the image that a call is about.
    pub fn lent_to(&self, call: CapturedCall) -> Option<Lent> {
        self.get(["buffer", "image", "memobj"].into_iter().find_map(|name| call.argument(name))?)?.lent
    }

    pub fn find(&self, recorded: u64) -> Option<u64> {
        self.by_recorded.get(&recorded).copied()
    }

    /// Each live handle, and the recorded one that it stands for.
    pub fn all(&self) -> impl Iterator<Item = (u64, u64)> {
        self.live.iter().map(|(&live, object)| (live, object.recorded))
    }

    /// A handle that stands for none of the recording's, for the API of `function`.
    pub fn make(&mut self, connection: &mut Connection, function: u16) -> Result<u64> {
        let spare = self.spare.entry(Api::of(function).map(|api| api.id)).or_default();
        if spare.is_empty() {
            let first = connection.execute(&Reply::Objects { function })?;
            *spare = first..first + (OBJECTS * OBJECT_BYTES) as u64;
        }
        let live = spare.start;
        spare.start += OBJECT_BYTES as u64;
        self.live.insert(live, Object::default());
        Ok(live)
    }

    /// The handle to give for a recorded one. Unless that `is_new`, it may have been given before.
    pub fn give(
        &mut self,
        connection: &mut Connection,
        function: u16,
        recorded: u64,
        is_new: bool,
    ) -> Result<u64> {
        if let Some(live) = self.find(recorded).filter(|_| !is_new).or((recorded == 0).then_some(0)) {
            return Ok(live);
        }
        let live = self.make(connection, function)?;
        self.live.insert(live, Object { recorded, ..Object::default() });
        self.by_recorded.insert(recorded, live).inspect(|&earlier| self.forget_if_gone(earlier));
        Ok(live)
    }

    /// Takes note of a call that has succeeded.
    pub fn count_references(&mut self, effect: Effect, live: u64) {
        if let (Effect::Retain | Effect::Release, Some(object)) = (effect, self.live.get_mut(&live)) {
            object.releases += if effect == Effect::Release { 1 } else { -1 };
            self.forget_if_gone(live);
        }
    }

    fn forget_if_gone(&mut self, live: u64) {
        if self
            .get(live)
            .is_some_and(|object| object.releases > 0 && self.find(object.recorded) != Some(live))
        {
            self.live.remove(&live);
        }
    }

    /// Makes `live`, and no other, stand for `recorded`.
    pub fn bind(&mut self, live: u64, recorded: u64) {
        let former = std::mem::replace(&mut self.live.entry(live).or_default().recorded, recorded);
        if former != recorded && self.find(former) == Some(live) {
            self.by_recorded.remove(&former);
        }
        let other = self.by_recorded.insert(recorded, live).filter(|&other| other != live);
        other.and_then(|other| self.live.get_mut(&other)).into_iter().for_each(|other| other.recorded = 0);
        other.inspect(|&other| self.forget_if_gone(other));
    }

    /// A recorded event or fence now tells of new work.
    pub fn arm(&mut self, recorded: u64, since: EntryIndex) {
        if let Some(event) = self.find(recorded).and_then(|live| self.live.get_mut(&live)) {
            (event.work, event.status, event.unmatched_polls) = (Some((recorded, since)), None, None);
        }
    }
}
