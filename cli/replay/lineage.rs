//! What tells one of a run's processes from the others, in the same way from run to run, and whether or not a
//! debugger or a shell stands above it.

use std::fs;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use xpuprof_tape::Hello;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    /// The words of its command line.
    pub command: Vec<String>,
    /// Which fork of its parent it is, and so on for each parent since the last `exec`.
    pub forks: Vec<u32>,
    /// How many processes that are like it in both were started before it.
    pub rank: u32,
}

/// The processes that have said hello.
#[derive(Default)]
pub struct Census(Vec<(Lineage, Birth)>);

/// When a process started, in the kernel's ticks, and its pid.
type Birth = (u64, u32);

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

/// Its parent, and its birth.
fn origin(pid: u32) -> Option<(u32, Birth)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    Some((fields.get(1)?.parse().ok()?, (fields.get(19)?.parse().ok()?, pid)))
}

/// The living children of `parent` that have this command line. Some may not have made a GPU call yet.
fn twins(parent: u32, command: &[u8]) -> Vec<Birth> {
    let pids = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let children = pids.filter_map(origin).filter(|&(of, _)| of == parent).map(|(_, birth)| birth);
    children
        .filter(|(_, pid)| {
            fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|found| words(&found) == words(command))
        })
        .collect()
}

impl Census {
    pub fn place(&mut self, pid: u32, hello: &Hello) -> Lineage {
        let mut lineage = Lineage { command: words(&hello.command), forks: hello.forks.clone(), rank: 0 };
        let (parent, birth) = origin(pid).unwrap_or((0, (u64::MAX, pid)));
        let is_like = |other: &Lineage| (&other.command, &other.forks) == (&lineage.command, &lineage.forks);
        let mut elders: Vec<Birth> =
            self.0.iter().filter(|(other, ..)| is_like(other)).map(|&(.., birth)| birth).collect();
        // An earlier program of this very process is an elder too.
        let earlier_images = elders.iter().filter(|&&elder| elder == birth).count();
        if hello.forks.is_empty() && parent != std::process::id() {
            elders.extend(twins(parent, &hello.command));
        }
        elders.retain(|&elder| elder < birth);
        elders.sort_unstable();
        elders.dedup();
        lineage.rank = (elders.len() + earlier_images) as u32;
        self.0.push((lineage.clone(), birth));
        lineage
    }
}

impl Lineage {
    /// Greater the surer it is that `other` is this process in another run.
    pub fn likeness(&self, other: &Self) -> impl Ord + use<> {
        let file = |lineage: &Self| {
            lineage.command.first().and_then(|path| Some(path.rsplit('/').next()?.to_owned()))
        };
        let same_arguments = self.command.get(1..) == other.command.get(1..);
        let same_depth = self.forks.len() == other.forks.len();
        (
            same_depth,
            self.forks == other.forks,
            same_arguments,
            file(self) == file(other),
            self.rank == other.rank,
        )
    }

    pub fn command_line(&self) -> String {
        xpuprof_report::render::shell_line(&self.command)
    }
}
