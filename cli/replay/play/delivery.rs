//! Writes the output of finished commands to the program's memory, once, when the first thread learns of their end.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;
use xpuprof_replay_wire::entry::{CallId, CompletionId, Data, StreamId};
use xpuprof_replay_wire::protocol::{Reply, Write};

use super::connection::Connection;
use super::memory::AddressSpace;
use super::schedule::{EntryIndex, Schedule, Stream};
use crate::replay::file::{Archive, Stored};

pub struct Deliveries {
    archive: Arc<Archive>,
    /// One bit for each recorded call that the program has made, by words.
    made: HashMap<u64, u64>,
    /// A wait on a shared queue may have covered another thread's command by chance. Until that thread gives the
    /// command again, its data stays here.
    early: Vec<Data<Stored>>,
    /// By recorded event, when it was last known to be over.
    ends: HashMap<u64, EntryIndex>,
}

/// All that is due of what `id` implies, earliest first.
fn closure(schedule: &Schedule, id: Option<CompletionId>) -> BTreeSet<CompletionId> {
    let (mut all, mut rest) = (BTreeSet::new(), Vec::from_iter(id));
    while let Some(id) = rest.pop() {
        if let Some(due) = schedule.due.get(&id).filter(|_| !all.contains(&id)) {
            all.insert(id);
            rest.extend(&due.completion.needs);
        }
    }
    all
}

/// The other threads whose writes may be among the data that `id` implies, and that have yet to make them again.
pub fn late_writers(schedule: &Schedule, own: Option<StreamId>, id: Option<CompletionId>) -> Vec<StreamId> {
    let mut late = Vec::new();
    for due in closure(schedule, id).iter().map(|id| &schedule.due[id]) {
        let is_late = |stream: &Stream| !stream.is_idle && stream.reached < due.moment;
        let others = due.concurrent_writers.iter().filter(|&&other| Some(other) != own);
        late.extend(others.filter(|other| schedule.streams.get(other).is_some_and(is_late)));
    }
    late
}

impl Deliveries {
    pub fn new(archive: Arc<Archive>) -> Self {
        Self { archive, made: HashMap::new(), early: Vec::new(), ends: HashMap::new() }
    }

    pub fn note_made(&mut self, call: CallId) {
        *self.made.entry(call.0 / 64).or_default() |= 1 << (call.0 % 64);
    }

    pub fn was_made(&self, call: CallId) -> bool {
        self.made.get(&(call.0 / 64)).is_some_and(|bits| bits >> (call.0 % 64) & 1 != 0)
    }

    /// Whether the work that a recorded event has told of since a moment has been delivered.
    pub fn is_over(&self, (event, since): (u64, EntryIndex)) -> bool {
        self.ends.get(&event).is_some_and(|&end| end > since)
    }

    /// A call that signalled an event on which `id` depends, and that the program has not made yet.
    pub fn awaited_signal(&self, schedule: &Schedule, id: Option<CompletionId>) -> Option<CallId> {
        closure(schedule, id)
            .iter()
            .filter_map(|id| schedule.due[id].completion.signal)
            .find(|&call| !self.was_made(call))
    }

    pub fn deliver(
        &mut self,
        connection: &mut Connection,
        schedule: &mut Schedule,
        space: &mut AddressSpace,
        id: Option<CompletionId>,
    ) -> Result<()> {
        let mut data = if id.is_some() { std::mem::take(&mut self.early) } else { Vec::new() };
        for mut due in closure(schedule, id).into_iter().filter_map(|id| schedule.take_due(id)) {
            for event in due.completion.events {
                self.ends.entry(event).and_modify(|end| *end = due.moment.max(*end)).or_insert(due.moment);
            }
            data.append(&mut due.data);
        }
        for data in data {
            if self.was_made(data.writer) {
                self.write(connection, space, &data)?
            } else {
                self.early.push(data)
            }
        }
        Ok(())
    }

    /// Whatever the recording says, nothing is written outside the target.
    fn write(
        &mut self,
        connection: &mut Connection,
        space: &mut AddressSpace,
        data: &Data<Stored>,
    ) -> Result<()> {
        // The program has freed it.
        let Some(&target) = space.targets.get(&data.target) else { return Ok(()) };
        if data.mask.is_some() {
            space.note_results(target.address);
        }
        let bytes = self.archive.get(&data.bytes)?;
        if data.offset.saturating_add(bytes.len() as u64) >= target.bytes()
            && space.single_use.remove(&data.target)
        {
            space.targets.remove(&data.target);
        }
        let mask = data.mask.as_ref().map(|mask| self.archive.get(mask)).transpose()?;
        let is_written = |at: usize| {
            mask.as_ref().is_none_or(|mask| mask.get(at / 8).is_some_and(|bits| bits >> (at % 8) & 1 != 0))
        };
        let (mut writes, mut start) = (Vec::new(), 0);
        while start < bytes.len() {
            let end = if mask.is_none() {
                bytes.len()
            } else {
                (start..bytes.len()).find(|&at| !is_written(at)).unwrap_or(bytes.len())
            };
            for (address, length) in target.runs(data.offset.saturating_add(start as u64), end - start) {
                writes.push(Write { address, bytes: bytes[start..start + length].into() });
                start += length;
            }
            start = end + 1;
        }
        connection.execute(&Reply::Write(writes)).map(drop)
    }
}
