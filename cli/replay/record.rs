//! `xpuprof record`: writes what each of a program's processes tells, until the program exits.

use std::collections::{BTreeSet, HashMap};
use std::fs::{File, Permissions};
use std::io::{ErrorKind, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use xpuprof_report::render::units::{bytes, plural};
use xpuprof_tape::entry::{Entry, Sent};
use xpuprof_tape::{Hello, decode, unframe};
use xpuprof_wire::Role;
use xpuprof_wire::clock::monotonic_ns;

use super::RecordArgs;
use super::file::{Head, Tail, Writer, function_names};
use super::launch::{self, Socket};
use super::lineage::Census;
use super::summary::caveats;
use crate::input::name;
use crate::message::say;
use crate::run::{self, Inheritance, Program, library};

/// A kill of xpuprof itself loses at most what came in this long.
const FLUSH_PERIOD: Duration = Duration::from_secs(1);
/// While little comes, we sleep this long between reads: to wake us would cost the program more than to send.
const NAP: Duration = Duration::from_micros(200);
const READ_BYTES: usize = 256 << 10;

struct Connection {
    stream: UnixStream,
    pid: u32,
    /// Its number, once it has said hello.
    process: Option<u32>,
    unread: Vec<u8>,
}

struct Recording {
    writer: Writer<File>,
    census: Census,
    /// By pid and image.
    processes: HashMap<(u32, u64), u32>,
    calls: u64,
    notices: BTreeSet<String>,
}

/// Returns the status to exit with.
pub fn run(args: RecordArgs) -> Result<u8> {
    let (is_new, output) = (args.output.symlink_metadata().is_err(), name(&args.output));
    let file = open_private(&args.output)
        .map_err(|error| anyhow!("cannot write {output}: {error}; choose another file with -o"))?;
    let started = start(&args);
    let Ok(Ok((program, socket, head))) = started else {
        if is_new {
            let _ = std::fs::remove_file(&args.output);
        }
        return started.map(|started| started.err().unwrap_or(run::OWN_FAILURE));
    };
    // An earlier recording is kept up to here. A pipe or a device has no length.
    let _ = file.set_len(0);
    let recording = Writer::new(file, &head).map(|writer| {
        let (census, processes, notices) = Default::default();
        Recording { writer, census, processes, calls: 0, notices }.follow(&program, socket)
    });
    let exit = program.wait();
    let failed = || format!("cannot write {output}, so the recording is incomplete");
    let Recording { writer, processes, calls, notices, .. } = recording.with_context(failed)?;
    let file = writer.finish(Tail { monotonic_ns: monotonic_ns(), exit }).with_context(failed)?;

    caveats(notices.iter()).iter().for_each(say);
    let size = bytes(file.metadata().map_or(0, |about| about.len()));
    match processes.len() {
        0 => say(format_args!(
            "{} made no OpenCL or Level Zero call, so {output} holds none",
            args.program[0].display()
        )),
        1 => say(format_args!("recorded {} in {output} ({size})", plural(calls, "call"))),
        count => {
            say(format_args!("recorded {} of {count} processes in {output} ({size})", plural(calls, "call")))
        }
    }
    Ok(run::status_of(exit))
}

/// It is in place, so a link or a pipe works too.
fn open_private(path: &Path) -> Result<File> {
    const PRIVATE: u32 = 0o600;
    let file = File::options().write(true).create(true).truncate(false).mode(PRIVATE).open(path)?;
    if file.metadata()?.is_file() {
        ensure!(run::lock_output(&file), "another run is writing it");
        file.set_permissions(Permissions::from_mode(PRIVATE))?;
    }
    Ok(file)
}

/// The inner error is the status to exit with.
fn start(args: &RecordArgs) -> Result<Result<(Program, Socket, Head), u8>> {
    let inheritance = Inheritance::take_over_signals();
    let (command, socket) = launch::prepare(Role::Record, &args.program, &library::locate()?)?;
    socket.0.set_nonblocking(true)?;
    let head = Head {
        command: run::quote(&args.program),
        host: run::host_name(),
        real_ns: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as i64),
        monotonic_ns: monotonic_ns(),
        functions: function_names().map(String::from).collect(),
    };
    let program = Program::start(command, inheritance)?;
    Ok(program
        .map(|program| (program, socket, head))
        .map_err(|error| run::explain_failed_start(&args.program[0], &error)))
}

impl Recording {
    fn follow(mut self, program: &Program, socket: Socket) -> Self {
        let (mut connections, mut buffer, mut flushed) = (Vec::new(), vec![0; READ_BYTES], Instant::now());
        loop {
            let has_ended = program.has_ended();
            while let Ok((stream, pid)) = socket.accept() {
                let stream = stream.set_nonblocking(true).map(|()| stream);
                connections.extend(stream.map(|stream| Connection {
                    stream,
                    pid,
                    process: None,
                    unread: Vec::new(),
                }));
            }
            // Oldest first: a process that has had to connect again goes on where its last connection ends.
            let mut received = 0;
            connections.retain_mut(|connection| self.drain(connection, &mut buffer, &mut received));
            if has_ended {
                let others = match connections.len() {
                    0 => return self,
                    1 => "1 process".to_owned(),
                    count => format!("{count} processes"),
                };
                self.notice(format!(
                    "The program left {others} running, whose later calls are not recorded."
                ));
                return self;
            }
            if flushed.elapsed() >= FLUSH_PERIOD {
                self.writer.flush();
                flushed = Instant::now();
            }
            if received == 0 {
                let streams = connections.iter().map(|connection| connection.stream.as_fd());
                let all = streams.chain([socket.0.as_fd(), program.end_notice()]);
                let mut all: Vec<_> = all.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
                let _ = poll(&mut all, Timespec::try_from(FLUSH_PERIOD).ok().as_ref());
            } else if received < READ_BYTES / 16 {
                std::thread::sleep(NAP);
            }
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
                    self.notice(format!(
                        "The recording of process {} stops early: it sent nonsense.",
                        connection.pid
                    ));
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
                self.writer.process(next, pid, self.census.place(pid, &hello));
            }
            return Some(());
        };
        let entry: Sent = decode(message)?;
        match &entry {
            Entry::Enter(enter) => self.calls += u64::from(!enter.question.aside),
            Entry::Notice(sentence) => _ = self.notices.insert(sentence.clone()),
            _ => {}
        }
        self.writer.entry(process, entry);
        Some(())
    }
}
