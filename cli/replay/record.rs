//! Writes the entries that a program's processes send to a recording, until the program exits.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow, bail};
use rustix::buffer::spare_capacity;
use rustix::event::{Timespec, epoll};
use rustix::net::SocketFlags;
use xpuprof_replay_wire::entry::{Entry, NOT_COVERED, STOPS_EARLY, Sent};
use xpuprof_replay_wire::{Hello, decode, unframe};
use xpuprof_report::model::units::{bytes, plural};
use xpuprof_wire::Role;
use xpuprof_wire::clock::monotonic_ns;

use super::file::{Head, Tail, Writer, function_names};
use super::identity::SeenProcesses;
use super::output::{Contents, Output};
use super::setup::{self, Link};
use super::summary::caveats;
use crate::backends;
use crate::launch::program::{Launcher, Program};
use crate::launch::{self, environment, library};
use crate::terminal::message::path_name;
use crate::terminal::message::say;

/// A kill of xpuprof itself loses at most what came in this long.
const FLUSH_PERIOD: Duration = Duration::from_millis(250);
/// While little comes, we sleep this long between reads: to wake us would cost the program more than to send.
const POLL_INTERVAL: Duration = Duration::from_micros(200);
const READ_BYTES: usize = 256 << 10;
/// The key of the descriptors that are no connection.
const OTHER: u64 = u64::MAX;
const UNREACHED: &str = "A process could not reach xpuprof, as in a sandbox or with no descriptor or memory left. \
    Its GPU calls from then on are not recorded.";

struct Connection {
    stream: UnixStream,
    pid: u32,
    /// Its number, once it has said hello.
    process: Option<u32>,
    unread: Vec<u8>,
}

struct Recording<'a> {
    writer: Writer<&'a mut Output>,
    seen: SeenProcesses,
    /// By pid and image.
    processes: HashMap<(u32, u64), u32>,
    calls: u64,
    contents: Contents,
    notices: BTreeSet<String>,
}

/// Returns the status to exit with.
pub fn run(words: &[OsString], file: &Path) -> Result<u8> {
    let path = path_name(file);
    let mut output = Output::open(file)
        .map_err(|error| anyhow!("cannot write {path}: {error}; choose another file with -o"))?;
    let launcher = Launcher::new(words);
    let library = library::locate()?;
    let (mut command, link) = setup::prepare(Role::Record, words, &library)?;
    let head = Head {
        command: launch::quote(words),
        host: launch::host_name(),
        real_ns: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as i64),
        monotonic_ns: monotonic_ns(),
        functions: function_names().map(String::from).collect(),
    };
    // So that an API which cannot be recorded says so. Under another tool it does not, which does no harm.
    environment::inject(&mut command, &library, &[]);
    let writer = Writer::new(&mut output, &head, &setup::turn_off_pools(&mut command, |_| true))?;
    let waiter = epoll::create(epoll::CreateFlags::CLOEXEC)?;
    link.sockets.descriptors().try_for_each(|socket| wake_for(&waiter, socket, OTHER))?;
    let program = match launcher.start(command)? {
        Ok(program) => program,
        Err(error) => return Ok(launch::explain_failed_start(&words[0], &error)),
    };

    let (seen, processes, contents, notices) = Default::default();
    let mut recording = Recording { writer, seen, processes, calls: 0, contents, notices };
    recording.writer.with_output(|output| output.offer(Contents::Nothing));
    setup::raise_descriptor_limit();
    recording.follow(&program, &link, &waiter);
    if link.has_missed_a_process() {
        recording.notice(UNREACHED.into());
    }
    let (exit, Recording { writer, processes, calls, notices, .. }) = (program.wait(), recording);
    if let Err(error) = writer.finish(Tail { monotonic_ns: monotonic_ns(), exit }) {
        let outcome =
            if output.keeps_earlier() { "it is left as it was" } else { "the recording is incomplete" };
        bail!("cannot write {path}, so {outcome}: {error}");
    }
    output.commit();

    let is_said = |notice: &String| notice.starts_with(NOT_COVERED);
    caveats(notices.iter().filter(|notice| !is_said(notice))).iter().for_each(say);
    let processes = if calls == 0 && notices.iter().any(is_said) { 0 } else { processes.len() };
    let (program, calls, size) = (words[0].display(), plural(calls, "call"), bytes(output.bytes));
    let apis = backends::titles(|api| api.replay.is_some());
    match (processes, output.keeps_earlier()) {
        (0, _) if notices.contains(UNREACHED) => say("recorded no call"),
        (0, true) => say(format_args!("{program} made no {apis} call, so {path} is left as it was")),
        (_, true) => say(format_args!("{program} only asked about devices, so {path} is left as it was")),
        (0, _) => say(format_args!("{program} made no {apis} call, so {path} holds none")),
        (1, _) => say(format_args!("recorded {calls} in {path} ({size})")),
        (count, _) => say(format_args!("recorded {calls} of {count} processes in {path} ({size})")),
    }
    Ok(launch::status_of(exit))
}

fn wake_for(waiter: &OwnedFd, source: impl std::os::fd::AsFd, key: u64) -> io::Result<()> {
    Ok(epoll::add(waiter, source, epoll::EventData::new_u64(key), epoll::EventFlags::IN)?)
}

impl Recording<'_> {
    fn follow(&mut self, program: &Program, link: &Link, waiter: &OwnedFd) {
        // By pid.
        let mut connections = HashMap::<u32, Connection>::new();
        let (mut buffer, mut ready, mut flushed) =
            (vec![0; READ_BYTES], Vec::with_capacity(256), Instant::now());
        // Without it, the program's end is seen at the next flush.
        let _ = wake_for(waiter, program.exit_fd(), OTHER);
        loop {
            let (has_ended, mut received) = (program.has_ended(), 0);
            while let Some((stream, pid)) = link.accept(SocketFlags::NONBLOCK) {
                // A process connects again when it has lost its connection, or has become another program.
                if let Some(mut earlier) = connections.remove(&pid) {
                    self.drain(&mut earlier, &mut buffer, &mut received);
                }
                match wake_for(waiter, &stream, pid.into()) {
                    Ok(()) => {
                        _ = connections
                            .insert(pid, Connection { stream, pid, process: None, unread: Vec::new() })
                    }
                    Err(error) => self.notice(format!("{STOPS_EARLY}{pid} stops early: {error}.")),
                }
            }
            let pids: BTreeSet<u32> = match has_ended {
                true => connections.keys().copied().collect(),
                false => ready
                    .iter()
                    .filter_map(|event: &epoll::Event| { event.data }.u64().try_into().ok())
                    .collect(),
            };
            for pid in pids {
                if connections.get_mut(&pid).is_some_and(|from| !self.drain(from, &mut buffer, &mut received))
                {
                    connections.remove(&pid);
                }
            }
            if has_ended {
                let others = match connections.len() {
                    0 => return,
                    1 => "1 process".to_owned(),
                    count => format!("{count} processes"),
                };
                return self.notice(format!(
                    "The program left {others} running, whose later calls are not recorded."
                ));
            }
            if flushed.elapsed() >= FLUSH_PERIOD {
                self.writer.flush();
                flushed = Instant::now();
            }
            if (1..READ_BYTES / 16).contains(&received) {
                std::thread::sleep(POLL_INTERVAL);
            }
            let until_flush = Timespec::try_from(FLUSH_PERIOD.saturating_sub(flushed.elapsed())).ok();
            ready.clear();
            let _ = epoll::wait(waiter, spare_capacity(&mut ready), until_flush.as_ref());
        }
    }

    /// Takes what has come. Returns whether more may.
    fn drain(&mut self, connection: &mut Connection, buffer: &mut [u8], received: &mut usize) -> bool {
        // More than a socket holds, so that what was there at the start is all taken; and no more, to be fair.
        for _ in 0..32 {
            match connection.stream.read(buffer) {
                Ok(0) => return false,
                Ok(count) => {
                    *received += count;
                    connection.unread.extend_from_slice(&buffer[..count]);
                }
                Err(error) => return matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted),
            }
            let mut rest = &connection.unread[..];
            while let Some((message, more)) = unframe(rest) {
                if self.take(&mut connection.process, connection.pid, message).is_none() {
                    self.notice(format!("{STOPS_EARLY}{} stops early: it sent nonsense.", connection.pid));
                    return false;
                }
                rest = more;
            }
            let used = connection.unread.len() - rest.len();
            connection.unread.drain(..used);
        }
        true
    }

    /// One of our own. Notices are of the whole run, so the file has it among the first process's entries.
    fn notice(&mut self, sentence: String) {
        if !self.processes.is_empty() {
            self.writer.entry(0, Sent::Notice(sentence.clone()));
        }
        self.notices.insert(sentence);
    }

    fn take(&mut self, process: &mut Option<u32>, pid: u32, message: &[u8]) -> Option<()> {
        let Some(process) = *process else {
            let (hello, next) = (decode::<Hello>(message)?, self.processes.len() as u32);
            if *process.insert(*self.processes.entry((pid, hello.image)).or_insert(next)) == next {
                self.writer.process(next, pid, self.seen.place(pid, &hello));
            }
            return Some(());
        };
        let entry: Sent = decode(message)?;
        match &entry {
            Entry::Enter(enter) => {
                self.calls += u64::from(!enter.invocation.by_loader);
                if self.contents < Contents::Work {
                    self.contents = Contents::of_call(&enter.invocation);
                    self.writer.with_output(|output| output.offer(self.contents));
                }
            }
            Entry::Notice(sentence) => {
                let is_new = self.notices.insert(sentence.clone());
                // At once, so that nobody waits for a long run to learn it.
                if is_new && sentence.starts_with(NOT_COVERED) {
                    say(sentence);
                }
            }
            _ => {}
        }
        self.writer.entry(process, entry);
        Some(())
    }
}
