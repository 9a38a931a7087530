//! Takes the connections of a replayed program's processes, and ends the replay at the first divergence.

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::net::SocketFlags;
use xpuprof_replay_wire::Hello;
use xpuprof_replay_wire::protocol::{Reply, Request};
use xpuprof_report::model::event::Exit;

use super::connection::{Connection, Disconnected};
use super::divergence::Divergence;
use super::index::RecordingIndex;
use super::processes::ProcessMap;
use super::session::is_debugged;
use super::synthesize::list_drivers;
use crate::backends::rules_for;
use crate::call::CapturedCall;
use crate::launch::program::Program;
use crate::replay::setup::Link;
use crate::terminal::message::{say, say_lines};

pub struct Server {
    recording: Arc<RecordingIndex>,
    program: Arc<Program>,
    process_map: Mutex<ProcessMap>,
    /// It is held while the failure is told, so that we do not exit before that.
    has_failed: Mutex<bool>,
}

impl Server {
    pub fn new(recording: RecordingIndex, ignore_data: bool, program: Arc<Program>) -> Arc<Self> {
        let recording = Arc::new(recording);
        let process_map = Mutex::new(ProcessMap::new(recording.clone(), ignore_data, program.pid()));
        Arc::new(Self { recording, program, process_map, has_failed: Mutex::new(false) })
    }

    /// Starts a thread for each connection, until the program has ended.
    pub fn listen(self: &Arc<Self>, link: &Link) {
        let take = || match link.accept(SocketFlags::empty()) {
            Some((stream, pid)) => {
                let server = self.clone();
                thread::Builder::new()
                    .spawn(move || server.serve_connection(Connection::new(stream), pid))
                    .map(drop)
            }
            // This fails too, if it was for want of a descriptor.
            None => self.program.exit_fd().try_clone_to_owned().map(drop),
        };
        while !self.program.has_ended() {
            if let Err(error) = take() {
                self.fail(
                    &anyhow::Error::from(error).context("cannot serve another thread of the program"),
                    false,
                );
                return self.program.kill();
            }
            let all = link.sockets.descriptors().chain([self.program.exit_fd()]);
            let _ =
                poll(&mut Vec::from_iter(all.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN))), None);
        }
    }

    fn process_map(&self) -> MutexGuard<'_, ProcessMap> {
        self.process_map.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn has_failed(&self) -> MutexGuard<'_, bool> {
        self.has_failed.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Tells of the first failure, and of each under a debugger, where the program may be run again.
    fn fail(&self, error: &anyhow::Error, is_debugged: bool) {
        let mut has_failed = self.has_failed();
        if !std::mem::replace(&mut *has_failed, true) || is_debugged {
            match error.downcast_ref::<Divergence>() {
                Some(divergence) => say_lines(divergence),
                None => say(format_args!("{error:#}")),
            }
        }
    }

    fn serve_connection(&self, mut connection: Connection, pid: u32) {
        let Ok(hello) = connection.receive::<Hello>() else { return };
        self.process_map().connect((pid, hello.image));
        let served = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            self.serve(&mut connection, pid, &hello)
        }));
        self.process_map().disconnect((pid, hello.image));
        let error = match served {
            Ok(Err(error)) if !error.is::<Disconnected>() => error,
            Ok(_) => return,
            Err(_) => anyhow::anyhow!("replay stopped on the internal error above"),
        };
        let is_debugged = is_debugged(pid);
        self.fail(&error, is_debugged);
        // It answers by ending. The rest of the program might wait for it for ever.
        let _ = connection.execute(&Reply::Stop);
        if !is_debugged {
            self.program.kill();
        }
    }

    fn serve(&self, connection: &mut Connection, pid: u32, hello: &Hello) -> Result<()> {
        let mut known = None;
        loop {
            let request = connection.receive()?;
            known = known.or_else(|| self.process_map().session((pid, hello.image)));
            let reply = match (request, &known) {
                (Request::Tables, _) => Reply::Tables {
                    version: self.recording.tables.0,
                    entry_points: self.recording.tables.1.iter().copied().collect(),
                },
                (Request::Call { caller, invocation }, _) => {
                    let live = CapturedCall::new(invocation.function, &invocation.memory, None)
                        .context("the program sent nonsense")?;
                    // A program that found no driver of an API was not recorded as asking. In a file that is cut
                    // off before any work, it may have found one.
                    let listing = rules_for(live).and_then(|rules| rules.driver_listing(live));
                    let is_unrecorded = !self.recording.asked.contains(&live.function)
                        && (self.recording.has_work || self.recording.early_end().is_none());
                    match listing.filter(|listing| listing.needs_driver && is_unrecorded) {
                        Some(listing) => list_drivers(live, &listing, &[]).into_reply(),
                        None => {
                            let session =
                                known.take().map_or_else(|| self.process_map().admit(pid, hello), Ok)?;
                            known.insert(session).call(connection, &caller, live, &invocation)?.into_reply()
                        }
                    }
                }
                (Request::Unknown, _) => bail!(Divergence::new(&format!(
                    "process {pid} has called a function that xpuprof cannot record"
                ))),
                (Request::Callbacks, Some(session)) => return session.serve_callbacks(connection),
                (Request::CallbackEnd(stream), Some(session)) => {
                    session.check_end(Some(stream)).map(|()| done())?
                }
                (Request::Exit, Some(session)) => {
                    session.lock().has_exited = true;
                    done()
                }
                _ => done(),
            };
            connection.send(&reply)?;
        }
    }

    /// Returns whether the program has kept to the recording, up to its end.
    pub fn finish(&self, exit: Option<Exit>) -> bool {
        if !*self.has_failed()
            && matches!(exit, Some(Exit::Code(_)))
            && let Err(error) = self.process_map().check_ends()
        {
            self.fail(&error, false);
        }
        !*self.has_failed()
    }
}

fn done() -> Reply {
    Reply::Return { writes: Vec::new(), output: 0 }
}
