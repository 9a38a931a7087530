//! Answers one client, on a thread that the program's threads and the draining of the rings take precedence over.
//!
//! It asks the draining thread only for what is quick to copy, through an [`Errand`]. All else happens here.

use std::io::{self, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use xpuprof_report::formats::Format;
use xpuprof_report::model::event::{End, Event, Start, Time};
use xpuprof_report::pipeline::Interim;
use xpuprof_report::pipeline::flight::Snapshot;

use super::protocol::{Description, Reply, Request, Status, send};

/// What a snapshot holds if the run keeps no past, and the client gave no duration.
const DEFAULT_COMING_NS: u64 = 2_000_000_000;
/// A longer one would overflow a time.
const MAX_COMING_NS: u64 = 1 << 60;
/// How often a waiting thread looks whether it should go on.
const TICK: Duration = Duration::from_millis(250);
/// How long a client may leave its reply unread: while the program runs, and after that.
const PATIENCE: Duration = Duration::from_secs(30);
const CLOSING_PATIENCE: Duration = Duration::from_secs(2);
/// However slowly a client reads, it delays the run's exit by no more.
const CLOSING_LIMIT: Duration = Duration::from_secs(30);
const NICENESS: i32 = 10;

/// What the draining thread is asked for. It drops an errand that the end of the run has overtaken.
pub enum Errand {
    Status { ranges: bool, reply: Sender<StatusParts> },
    Snapshot { coming_ns: Option<u64>, order: Order },
}

pub struct Order {
    pub reply: Sender<(Snapshot, End)>,
    /// It dangles once the client has gone.
    pub client: Weak<()>,
}

/// A [`Status`] whose totals are yet to be worked out.
pub struct StatusParts {
    pub interim: Interim,
    pub settled: Time,
    pub unfinished: Vec<Event>,
    pub status: Status,
}

pub struct Service {
    pub start: Start,
    pub started: Instant,
    pub keeps_timeline: bool,
    pub errands: Sender<Errand>,
    /// When the run began to close.
    pub closed: OnceLock<Instant>,
}

/// Lets all that the program and the draining thread want to do come before this thread.
pub fn step_back() {
    // On Linux it holds for the thread alone. If it fails, the thread only gets a larger share.
    _ = rustix::process::nice(NICENESS);
}

impl Service {
    pub fn serve(self: Arc<Self>, connection: UnixStream, request: Request) -> io::Result<()> {
        step_back();
        connection.set_nonblocking(false)?;
        connection.set_write_timeout(Some(TICK))?;
        let mut out = Outgoing { connection, service: self.clone() };
        match request {
            Request::Describe => {
                let (command, rank) = (self.start.command.clone(), self.start.rank.map(|rank| rank.rank));
                let wall_ns = self.started.elapsed().as_nanos() as u64;
                send(out, &Reply::Description(Description { command, rank, wall_ns }))
            }
            Request::Status { ranges } => {
                let (reply, parts) = mpsc::channel();
                _ = self.errands.send(Errand::Status { ranges, reply });
                let StatusParts { interim, settled, unfinished, mut status } = out.wait_for(&parts)?;
                let (totals, stepping) = interim.totals(settled, unfinished, &status.end);
                let recent = stepping.as_ref().map_or(&[][..], |watched| &watched.recent);
                status.recent_steps_ns = recent.iter().map(|step| step.span.duration_ns()).collect();
                (status.totals, status.stepping) = (totals, stepping.map(|watched| watched.steps));
                send(out, &Reply::Status(Box::new(status)))
            }
            Request::Snapshot { coming_ns } => {
                let coming_ns = coming_ns.or((!self.keeps_timeline).then_some(DEFAULT_COMING_NS));
                let coming_ns = coming_ns.map(|ns| ns.min(MAX_COMING_NS));
                let ((reply, taken), here) = (mpsc::channel(), Arc::new(()));
                let order = Order { reply, client: Arc::downgrade(&here) };
                _ = self.errands.send(Errand::Snapshot { coming_ns, order });
                send(&mut out, &Reply::Snapshot { coming_ns })?;
                let (snapshot, end) = out.wait_for(&taken)?;
                snapshot.write(&end, (Format::Compact, Box::new(out))).error.map_or(Ok(()), Err)
            }
        }
    }
}

/// A connection that is given up when its client stops reading.
struct Outgoing {
    connection: UnixStream,
    service: Arc<Service>,
}

impl Outgoing {
    fn wait_for<T>(&self, answer: &mpsc::Receiver<T>) -> io::Result<T> {
        loop {
            match answer.recv_timeout(TICK) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) if !self.has_hung_up() => {}
                Err(_) => return Err(ErrorKind::ConnectionAborted.into()),
            }
        }
    }

    fn has_hung_up(&self) -> bool {
        let mut waits = [PollFd::new(&self.connection, PollFlags::empty())];
        rustix::event::poll(&mut waits, Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
    }
}

impl Write for Outgoing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let began = Instant::now();
        loop {
            let closed = self.service.closed.get();
            let patience = if closed.is_some() { CLOSING_PATIENCE } else { PATIENCE };
            if began.elapsed() > patience || closed.is_some_and(|closed| closed.elapsed() > CLOSING_LIMIT) {
                return Err(ErrorKind::TimedOut.into());
            }
            match self.connection.write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
