//! Which live process plays which recorded one. A session is dropped once its process has gone.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::sync::Arc;

use anyhow::{Result, bail};
use xpuprof_replay_wire::Hello;

use super::divergence::Divergence;
use super::session::{Session, is_debugged};
use super::survey::Survey;
use crate::replay::lineage::{Census, Lineage};

/// A pid and an image.
pub type Key = (u32, u64);

pub struct Roster {
    survey: Arc<Survey>,
    ignore_data: bool,
    /// The process that we started.
    first_pid: u32,
    census: Census,
    /// The recorded processes, by each of their [`Lineage::marks`].
    marked: HashMap<u64, Vec<usize>>,
    /// By recorded process, the latest to play it.
    players: Vec<Option<Key>>,
    sessions: HashMap<Key, Arc<Session>>,
    connections: HashMap<Key, u32>,
    /// Those that have lost their last connection. A program may close ours and live on.
    detached: Vec<Key>,
    /// By recorded process, how a player that has gone fell short of it.
    shortfalls: BTreeMap<usize, anyhow::Error>,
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

impl Roster {
    pub fn new(survey: Arc<Survey>, ignore_data: bool, first_pid: u32) -> Self {
        let mut marked = HashMap::<_, Vec<_>>::new();
        for (index, process) in survey.processes.iter().enumerate() {
            process.lineage.marks().into_iter().for_each(|mark| marked.entry(mark).or_default().push(index));
        }
        Self {
            players: vec![None; survey.processes.len()],
            survey,
            ignore_data,
            first_pid,
            census: Census::default(),
            marked,
            sessions: HashMap::new(),
            connections: HashMap::new(),
            detached: Vec::new(),
            shortfalls: BTreeMap::new(),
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

    /// Gives a process the recorded one that is most like it, among those that no other is playing.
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
        let (lineage, is_debugged) = (self.census.place(pid, hello), is_debugged(pid));
        let Some(index) = self.likest(&lineage, is_debugged) else {
            let process = format!("process {pid} ({})", lineage.command_line());
            bail!(match self.survey.sudden_end() {
                Some(cause) =>
                    Divergence::at_cut(&format!("the recording ends before {process} began: {cause}")),
                None => Divergence::new(&format!("the recording has no process left for {process}")),
            })
        };
        let session = Arc::new(Session::new(self.survey.clone(), index, pid, self.ignore_data));
        self.players[index].replace(key).map(|earlier| self.sessions.remove(&earlier));
        self.shortfalls.remove(&index);
        self.sessions.insert(key, session.clone());
        self.was_debugged |= is_debugged;
        Ok(session)
    }

    fn likest(&self, lineage: &Lineage, is_debugged: bool) -> Option<usize> {
        // A debugger may start the program again.
        let is_free =
            |&index: &usize| self.players[index].is_none_or(|(pid, _)| is_debugged && has_gone(pid));
        let best = |candidates: &mut dyn DoubleEndedIterator<Item = usize>| {
            candidates.rev().filter(is_free).max_by_key(|&index| {
                (self.survey.processes[index].lineage.likeness(lineage), self.players[index].is_none())
            })
        };
        let mut marked = lineage.marks().into_iter().filter_map(|mark| self.marked.get(&mark));
        marked
            .find_map(|alike| best(&mut alike.iter().copied()))
            .or_else(|| best(&mut (0..self.players.len())))
    }

    /// A process that was killed, as a debugger's is when the user quits, may have left calls unmade.
    fn retire(&mut self, key: Key) {
        let Some(session) = self.sessions.remove(&key) else { return };
        if (session.pid == self.first_pid || session.lock().has_exited)
            && let Err(error) = session.check_end(None)
        {
            self.shortfalls.insert(session.process, error);
        }
    }

    /// Whether the program, which has exited, has made all of the recorded calls.
    pub fn check_ends(&mut self) -> Result<()> {
        Vec::from_iter(self.sessions.keys().copied()).into_iter().for_each(|key| self.retire(key));
        if let Some((_, error)) = self.shortfalls.pop_first() {
            return Err(error);
        }
        let mut parts = self.survey.processes.iter().zip(&self.players);
        match parts.find(|(process, player)| process.has_work && player.is_none() && !self.was_debugged) {
            Some((process, _)) => bail!(Divergence::new(&format!(
                "the program ended, and the GPU calls of `{}` were never made",
                process.lineage.command_line()
            ))),
            None => Ok(()),
        }
    }
}
