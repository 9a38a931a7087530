//! Which live thread plays which recorded one.

use std::collections::HashMap;

use xpuprof_replay_wire::entry::StreamId;
use xpuprof_replay_wire::protocol::Caller;

use super::survey::Thread;

/// A recorded thread, and the live one that plays it.
struct Part {
    stream: StreamId,
    name: String,
    player: Option<Caller>,
}

/// The recorded threads, and who plays them.
pub struct Cast {
    parts: Vec<Part>,
    /// The parts of each name, in their order.
    named: HashMap<String, Vec<usize>>,
    /// The index of each live thread's part.
    roles: HashMap<Caller, usize>,
}

impl Cast {
    pub fn of(threads: &[Thread]) -> Self {
        let part = |thread: &Thread| Part { stream: thread.stream, name: thread.name.clone(), player: None };
        let mut named = HashMap::<_, Vec<_>>::new();
        for (index, thread) in threads.iter().enumerate().filter(|(_, thread)| thread.name != "unnamed") {
            named.entry(thread.name.clone()).or_default().push(index);
        }
        Self { parts: threads.iter().map(part).collect(), named, roles: HashMap::new() }
    }

    /// The stream that a caller plays, if it has one yet. A thread's is that of the recorded thread with its name.
    pub fn stream_of(&mut self, caller: &Caller) -> Option<StreamId> {
        let name = match caller {
            &Caller::Callback(stream) => return Some(stream),
            Caller::Thread { name, .. } => name,
        };
        if let Some(role) = self.roles.get(caller) {
            return Some(self.parts[*role].stream);
        }
        let part = *self.named.get(name)?.iter().find(|&&part| self.parts[part].player.is_none())?;
        self.give(caller, part);
        Some(self.parts[part].stream)
    }

    /// Gives a thread a part. Whoever had that takes the thread's old one.
    pub fn give(&mut self, caller: &Caller, part: usize) {
        let (former, other) =
            (self.roles.insert(caller.clone(), part), self.parts[part].player.replace(caller.clone()));
        if let Some(other) = &other {
            self.roles.remove(other);
            self.roles.extend(former.map(|former| (other.clone(), former)));
        }
        former.into_iter().for_each(|former| self.parts[former].player = other.clone());
    }

    /// The other parts that a thread of this name may take: those of its pool, and if it has none, any that is free.
    pub fn open_to(&self, name: &str, own: Option<StreamId>) -> Vec<(usize, StreamId)> {
        fn pool(name: &str) -> Option<&str> {
            name.rsplit_once('#').map(|(pool, _)| pool)
        }
        let is_open = |part: &&Part| pool(&part.name) == pool(name) || own.is_none() && part.player.is_none();
        let others =
            self.parts.iter().enumerate().filter(|(_, part)| Some(part.stream) != own && is_open(part));
        others.map(|(index, part)| (index, part.stream)).collect()
    }
}
