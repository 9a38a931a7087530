//! Pairs each live process with a recorded one. A session is dropped once its process has gone.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::sync::Arc;

use anyhow::{Result, bail};
use xpuprof_replay_wire::Hello;

use super::divergence::Divergence;
use super::index::RecordingIndex;
use super::session::{Session, is_debugged};
use crate::replay::identity::{ProcessIdentity, SeenProcesses};

/// A pid and an image.
pub type Key = (u32, u64);

pub struct ProcessMap {
    recording: Arc<RecordingIndex>,
    ignore_data: bool,
    /// The process that we started.
    first_pid: u32,
    seen: SeenProcesses,
    /// The recorded processes, by each of their [`ProcessIdentity::index_keys`].
    by_index_key: HashMap<u64, Vec<usize>>,
    /// By recorded process, the latest live one that was paired with it.
    assigned: Vec<Option<Key>>,
    sessions: HashMap<Key, Arc<Session>>,
    connections: HashMap<Key, u32>,
    /// Those that have lost their last connection. A program may close ours and live on.
    detached: Vec<Key>,
    /// By recorded process, the calls that its live one ended without making.
    missed_calls: BTreeMap<usize, anyhow::Error>,
    was_debugged: bool,
}

fn has_gone(pid: u32) -> bool {
    // A process whose main thread has ended looks like a zombie, but has other threads.
    let status = fs::read(format!("/proc/{pid}/status"));
    status.map_or_else(
        |error| error.kind() == std::io::ErrorKind::NotFound,
        |status| {
            ["State:\tZ", "Threads:\t1\n"].iter().all(|line| String::from_utf8_lossy(&status).contains(line))
        },
    )
}

impl ProcessMap {
    pub fn new(recording: Arc<RecordingIndex>, ignore_data: bool, first_pid: u32) -> Self {
        let mut by_index_key = HashMap::<_, Vec<_>>::new();
        for (index, process) in recording.processes.iter().enumerate() {
            process
                .identity
                .index_keys()
                .into_iter()
                .for_each(|mark| by_index_key.entry(mark).or_default().push(index));
        }
        Self {
            assigned: vec![None; recording.processes.len()],
            recording,
            ignore_data,
            first_pid,
            seen: SeenProcesses::default(),
            by_index_key,
            sessions: HashMap::new(),
            connections: HashMap::new(),
            detached: Vec::new(),
            missed_calls: BTreeMap::new(),
            was_debugged: false,
        }
    }

    pub fn session(&self, key: Key) -> Option<Arc<Session>> {
        self.sessions.get(&key).cloned()
    }

    pub fn connect(&mut self, key: Key) {
        *self.connections.entry(key).or_default() += 1;
    }

    pub fn disconnect(&mut self, key: Key) {
        match self.connections.remove(&key) {
            Some(count @ 2..) => _ = self.connections.insert(key, count - 1),
            _ => self.detached.push(key),
        }
    }

    /// Gives a process the recorded one that is most like it, among those that are not taken.
    pub fn admit(&mut self, pid: u32, hello: &Hello) -> Result<Arc<Session>> {
        let key = (pid, hello.image);
        if let Some(session) = self.session(key) {
            return Ok(session);
        }
        for earlier in std::mem::take(&mut self.detached) {
            match earlier.0 == pid || has_gone(earlier.0) {
                _ if self.connections.contains_key(&earlier) => {}
                true => self.retire(earlier),
                false => self.detached.push(earlier),
            }
        }
        let (identity, is_debugged) = (self.seen.place(pid, hello), is_debugged(pid));
        let Some(index) = self.best_match(&identity, is_debugged) else {
            let process = format!("process {pid} ({})", identity.command_line());
            bail!(match self.recording.early_end() {
                Some(cause) =>
                    Divergence::at_cut(&format!("the recording ends before {process} began: {cause}")),
                None => Divergence::new(&format!("the recording has no process left for {process}")),
            })
        };
        let session = Arc::new(Session::new(self.recording.clone(), index, pid, self.ignore_data));
        self.assigned[index].replace(key).map(|earlier| self.sessions.remove(&earlier));
        self.missed_calls.remove(&index);
        self.sessions.insert(key, session.clone());
        self.was_debugged |= is_debugged;
        Ok(session)
    }

    fn best_match(&self, identity: &ProcessIdentity, is_debugged: bool) -> Option<usize> {
        // A debugger may start the program again.
        let is_free =
            |&index: &usize| self.assigned[index].is_none_or(|(pid, _)| is_debugged && has_gone(pid));
        let best = |candidates: &mut dyn DoubleEndedIterator<Item = usize>| {
            candidates.rev().filter(is_free).max_by_key(|&index| {
                (
                    self.recording.processes[index].identity.similarity(identity),
                    self.assigned[index].is_none(),
                )
            })
        };
        let mut by_index_key =
            identity.index_keys().into_iter().filter_map(|mark| self.by_index_key.get(&mark));
        by_index_key
            .find_map(|alike| best(&mut alike.iter().copied()))
            .or_else(|| best(&mut (0..self.assigned.len())))
    }

    /// A process that was killed, as a debugger's is when the user quits, may have left calls unmade.
    fn retire(&mut self, key: Key) {
        let Some(session) = self.sessions.remove(&key) else { return };
        if (session.pid == self.first_pid || session.lock().has_exited)
            && let Err(error) = session.check_end(None)
        {
            self.missed_calls.insert(session.process, error);
        }
    }

    /// Whether the program, which has exited, has made all of the recorded calls.
    pub fn check_ends(&mut self) -> Result<()> {
        Vec::from_iter(self.sessions.keys().copied()).into_iter().for_each(|key| self.retire(key));
        if let Some((_, error)) = self.missed_calls.pop_first() {
            return Err(error);
        }
        let mut parts = self.recording.processes.iter().zip(&self.assigned);
        match parts.find(|(process, live)| process.has_work && live.is_none() && !self.was_debugged) {
            Some((process, _)) => bail!(Divergence::new(&format!(
                "the program ended, and the GPU calls of `{}` were never made",
                process.identity.command_line()
            ))),
            None => Ok(()),
        }
    }
}
