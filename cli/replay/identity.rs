//! Identifies a process from one run to the next, by its command line and its place among forks and siblings.
//!
//! The identity is the same whether or not a debugger or a shell started the program.

use std::collections::HashMap;
use std::fs;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use xpuprof_replay_wire::Hello;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessIdentity {
    /// The words of its command line.
    pub command: Vec<String>,
    /// Which fork of its parent it is, and so on for each parent since the last `exec`.
    pub forks: Vec<u32>,
    /// How many processes that are like it in both were started before it.
    pub rank: u32,
}

/// The processes that have said hello, by kind: each start time in order, and how many programs it has run.
#[derive(Default)]
pub struct SeenProcesses(HashMap<Kind, Vec<(StartTime, usize)>>);

/// A command line, and forks.
type Kind = (Vec<String>, Vec<u32>);

/// When a process started, in the kernel's ticks, and its pid.
type StartTime = (u64, u32);

/// Without the descriptors that Python gives the children that it spawns, since a driver holds some of its own.
fn words(command: &[u8]) -> Vec<String> {
    let words = command.strip_suffix(&[0]).unwrap_or(command).split(|&byte| byte == 0);
    static DESCRIPTOR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(pipe_handle|tracker_fd)=\d+").expect("it is valid"));
    let plain = |word: String| {
        if word.contains("multiprocessing") { DESCRIPTOR.replace_all(&word, "$1=N").into() } else { word }
    };
    words.map(|word| plain(String::from_utf8_lossy(word).into())).collect()
}

/// Its parent, and its start time.
fn origin(pid: u32) -> Option<(u32, StartTime)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    Some((fields.get(1)?.parse().ok()?, (fields.get(19)?.parse().ok()?, pid)))
}

/// The living children of `parent` that have this command line. Some may not have made a GPU call yet.
fn siblings(parent: u32, command: &[String]) -> Vec<StartTime> {
    let pids = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let children = pids.filter_map(origin).filter(|&(of, _)| of == parent).map(|(_, start_time)| start_time);
    children
        .filter(|(_, pid)| {
            fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|found| words(&found) == command)
        })
        .collect()
}

impl SeenProcesses {
    pub fn place(&mut self, pid: u32, hello: &Hello) -> ProcessIdentity {
        let (command, forks) = (words(&hello.command), hello.forks.clone());
        let (parent, start_time) = origin(pid).unwrap_or((0, (u64::MAX, pid)));
        let alike = self.0.entry((command.clone(), forks.clone())).or_default();
        let find = |alike: &[(StartTime, usize)], start_time| {
            alike.binary_search_by_key(&start_time, |&(known, _)| known)
        };
        let siblings = if forks.is_empty() && parent != std::process::id() {
            siblings(parent, &command)
        } else {
            Vec::new()
        };
        let unseen_older = siblings
            .into_iter()
            .filter(|&sibling| sibling < start_time && find(alike, sibling).is_err())
            .count();
        let older = find(alike, start_time).unwrap_or_else(|place| {
            alike.insert(place, (start_time, 0));
            place
        });
        // An earlier program of this very process is an older one too.
        let rank = (older + unseen_older + alike[older].1) as u32;
        alike[older].1 += 1;
        ProcessIdentity { command, forks, rank }
    }
}

impl ProcessIdentity {
    fn file(&self) -> Option<&str> {
        self.command.first()?.rsplit('/').next()
    }

    /// Hashes for an index. Those that share the first are as alike as can be, and those that share the second are
    /// more alike than any that do not.
    pub fn index_keys(&self) -> [u64; 2] {
        let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new();
        [
            hasher.hash_one((&self.forks, self.command.get(1..), self.file(), self.rank)),
            hasher.hash_one(&self.forks),
        ]
    }

    /// Greater the surer it is that `other` is this process in another run.
    pub fn similarity(&self, other: &Self) -> impl Ord + use<> {
        let same_arguments = self.command.get(1..) == other.command.get(1..);
        let same_depth = self.forks.len() == other.forks.len();
        (
            same_depth,
            self.forks == other.forks,
            same_arguments,
            self.file() == other.file(),
            self.rank == other.rank,
        )
    }

    pub fn command_line(&self) -> String {
        xpuprof_report::present::text::shell_line(&self.command)
    }
}
