//! Pairs each live thread with a recorded one: by name, or for a pool's threads by the calls that they make.

use std::collections::HashMap;

use xpuprof_replay_wire::entry::StreamId;
use xpuprof_replay_wire::protocol::Caller;

use super::index::Thread;

/// A recorded thread, and the live one that is paired with it.
struct RecordedThread {
    stream: StreamId,
    name: String,
    live: Option<Caller>,
}

pub struct ThreadMap {
    slots: Vec<RecordedThread>,
    /// The slots of each name, in their order.
    named: HashMap<String, Vec<usize>>,
    /// The index of each live thread's slot.
    by_caller: HashMap<Caller, usize>,
}

impl ThreadMap {
    pub fn of(threads: &[Thread]) -> Self {
        let slot =
            |thread: &Thread| RecordedThread { stream: thread.stream, name: thread.name.clone(), live: None };
        let mut named = HashMap::<_, Vec<_>>::new();
        for (index, thread) in threads.iter().enumerate().filter(|(_, thread)| thread.name != "unnamed") {
            named.entry(thread.name.clone()).or_default().push(index);
        }
        Self { slots: threads.iter().map(slot).collect(), named, by_caller: HashMap::new() }
    }

    /// The stream that a caller is paired with, if it has one yet. A thread's is that of the recorded thread with its name.
    pub fn stream_of(&mut self, caller: &Caller) -> Option<StreamId> {
        let name = match caller {
            &Caller::Callback(stream) => return Some(stream),
            Caller::Thread { name, .. } => name,
        };
        if let Some(role) = self.by_caller.get(caller) {
            return Some(self.slots[*role].stream);
        }
        let slot = *self.named.get(name)?.iter().find(|&&slot| self.slots[slot].live.is_none())?;
        self.give(caller, slot);
        Some(self.slots[slot].stream)
    }

    /// Gives a thread a slot. Whoever had that takes the thread's old one.
    pub fn give(&mut self, caller: &Caller, slot: usize) {
        let (former, other) =
            (self.by_caller.insert(caller.clone(), slot), self.slots[slot].live.replace(caller.clone()));
        if let Some(other) = &other {
            self.by_caller.remove(other);
            self.by_caller.extend(former.map(|former| (other.clone(), former)));
        }
        former.into_iter().for_each(|former| self.slots[former].live = other.clone());
    }

    /// The other slots that a thread of this name may take: those of its pool, and if it has none, any that is free.
    pub fn open_to(&self, name: &str, own: Option<StreamId>) -> Vec<(usize, StreamId)> {
        fn pool(name: &str) -> Option<&str> {
            name.rsplit_once('#').map(|(pool, _)| pool)
        }
        let is_open =
            |slot: &&RecordedThread| pool(&slot.name) == pool(name) || own.is_none() && slot.live.is_none();
        let others =
            self.slots.iter().enumerate().filter(|(_, slot)| Some(slot.stream) != own && is_open(slot));
        others.map(|(index, slot)| (index, slot.stream)).collect()
    }
}
