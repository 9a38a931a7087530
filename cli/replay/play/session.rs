//! The replay of one process. Each of its threads is served by one of ours, and all share one [`State`].

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use xpuprof_replay_wire::entry::{CallId, StreamId};

use super::compare::Tolerance;
use super::delivery::Deliveries;
use super::index::{Process, RecordingIndex};
use super::memory::AddressSpace;
use super::objects::Objects;
use super::schedule::{EntryIndex, ExpectedCall, Registration, Schedule};
use super::threads::ThreadMap;
use super::waits::{Timeouts, WaitQueue};
use crate::replay::file::Lines;

pub struct Session {
    pub pid: u32,
    pub recording: Arc<RecordingIndex>,
    /// The index of its recorded process.
    pub process: usize,
    state: Mutex<State>,
    pub changed: Condvar,
    /// The host has signalled an event.
    pub signalled: Condvar,
}

pub struct State {
    pub schedule: Schedule,
    pub objects: Objects,
    pub space: AddressSpace,
    pub deliveries: Deliveries,
    pub tolerance: Tolerance,
    pub thread_map: ThreadMap,
    pub history: HashMap<StreamId, VecDeque<ExpectedCall>>,
    pub registrations: HashMap<CallId, Registration>,
    pub serves_callbacks: bool,
    /// When the calls returned that have been matched, and have not returned yet.
    pub returning: BTreeSet<EntryIndex>,
    /// The latest ordered call that has been matched, and how many calls have been.
    pub latest: EntryIndex,
    pub progress: u64,
    /// Nobody waits any more for calls, and for callbacks, from before these.
    pub given_up_calls: EntryIndex,
    pub given_up_callbacks: EntryIndex,
    pub timeouts: Timeouts,
    pub wait_queue: WaitQueue,
    /// It has called `exit`.
    pub has_exited: bool,
}

pub fn is_debugged(pid: u32) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    status.lines().any(|line| line.strip_prefix("TracerPid:").is_some_and(|tracer| tracer.trim() != "0"))
}

impl Session {
    pub fn new(recording: Arc<RecordingIndex>, index: usize, pid: u32, ignore_data: bool) -> Self {
        let process = &recording.processes[index];
        let inherited = !process.identity.forks.is_empty();
        let state = State {
            schedule: Schedule::new(
                Lines::new(recording.archive.clone(), process.number, &process.spans),
                process,
            ),
            objects: Objects::default(),
            space: AddressSpace::default(),
            deliveries: Deliveries::new(recording.archive.clone()),
            tolerance: Tolerance {
                races: process.races,
                data: ignore_data,
                inherited,
                ..Tolerance::default()
            },
            thread_map: ThreadMap::of(&process.threads),
            history: HashMap::new(),
            registrations: HashMap::new(),
            serves_callbacks: false,
            returning: BTreeSet::new(),
            latest: EntryIndex::default(),
            progress: 0,
            given_up_calls: EntryIndex::default(),
            given_up_callbacks: EntryIndex::default(),
            timeouts: Timeouts::default(),
            wait_queue: WaitQueue::default(),
            has_exited: false,
        };
        let (changed, signalled) = Default::default();
        Self { pid, recording, process: index, state: Mutex::new(state), changed, signalled }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn recorded(&self) -> &Process {
        &self.recording.processes[self.process]
    }

    pub fn is_debugged(&self) -> bool {
        is_debugged(self.pid)
    }

    /// Why its recording ends before the process did, if it does.
    pub fn early_end(&self) -> Option<String> {
        self.recorded().stops_early.clone().or_else(|| self.recording.early_end())
    }
}
