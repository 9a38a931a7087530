//! Takes the connections of a replayed program's processes, and ends the replay at the first divergence.

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::net::SocketFlags;
use xpuprof_replay_wire::Hello;
use xpuprof_replay_wire::protocol::{Reply, Request};
use xpuprof_report::model::event::Exit;

use super::divergence::Divergence;
use super::improvise::list_drivers;
use super::peer::{Gone, Peer};
use super::roster::Roster;
use super::session::is_debugged;
use super::survey::Survey;
use crate::backends::rules_for;
use crate::call::Copied;
use crate::launch::program::Program;
use crate::replay::setup::Link;
use crate::terminal::message::{say, say_lines};

pub struct Server {
    survey: Arc<Survey>,
    program: Arc<Program>,
    roster: Mutex<Roster>,
    /// It is held while the failure is told, so that we do not exit before that.
    has_failed: Mutex<bool>,
}

impl Server {
    pub fn new(survey: Survey, ignore_data: bool, program: Arc<Program>) -> Arc<Self> {
        let survey = Arc::new(survey);
        let roster = Mutex::new(Roster::new(survey.clone(), ignore_data, program.pid()));
        Arc::new(Self { survey, program, roster, has_failed: Mutex::new(false) })
    }

    /// Starts a thread for each connection, until the program has ended.
    pub fn listen(self: &Arc<Self>, link: &Link) {
        let take = || match link.accept(SocketFlags::empty()) {
            Some((stream, pid)) => {
                let server = self.clone();
                thread::Builder::new().spawn(move || server.attend(Peer::new(stream), pid)).map(drop)
            }
            // This fails too, if it was for want of a descriptor.
            None => self.program.end_notice().try_clone_to_owned().map(drop),
        };
        while !self.program.has_ended() {
            if let Err(error) = take() {
                self.fail(
                    &anyhow::Error::from(error).context("cannot serve another thread of the program"),
                    false,
                );
                return self.program.kill();
            }
            let all = link.sockets.descriptors().chain([self.program.end_notice()]);
            let _ =
                poll(&mut Vec::from_iter(all.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN))), None);
        }
    }

    fn roster(&self) -> MutexGuard<'_, Roster> {
        self.roster.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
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

    fn attend(&self, mut peer: Peer, pid: u32) {
        let Ok(hello) = peer.receive::<Hello>() else { return };
        self.roster().connect((pid, hello.image));
        let served =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.serve(&mut peer, pid, &hello)));
        self.roster().disconnect((pid, hello.image));
        let error = match served {
            Ok(Err(error)) if !error.is::<Gone>() => error,
            Ok(_) => return,
            Err(_) => anyhow::anyhow!("replay stopped on the internal error above"),
        };
        let is_debugged = is_debugged(pid);
        self.fail(&error, is_debugged);
        // It answers by ending. The rest of the program might wait for it for ever.
        let _ = peer.order(&Reply::Stop);
        if !is_debugged {
            self.program.kill();
        }
    }

    fn serve(&self, peer: &mut Peer, pid: u32, hello: &Hello) -> Result<()> {
        let mut known = None;
        loop {
            let ask = peer.receive()?;
            known = known.or_else(|| self.roster().session((pid, hello.image)));
            let order = match (ask, &known) {
                (Request::Tables, _) => Reply::Tables {
                    version: self.survey.tables.0,
                    rows: self.survey.tables.1.iter().copied().collect(),
                },
                (Request::Call { caller, invocation }, _) => {
                    let live = Copied::new(invocation.function, &invocation.memory, None)
                        .context("the program sent nonsense")?;
                    // A program that found no driver of an API was not recorded as asking. In a file that is cut
                    // off before any work, it may have found one.
                    let listing = rules_for(live).and_then(|rules| rules.driver_listing(live));
                    let is_unrecorded = !self.survey.asked.contains(&live.function)
                        && (self.survey.has_work || self.survey.sudden_end().is_none());
                    match listing.filter(|listing| listing.needs_driver && is_unrecorded) {
                        Some(listing) => list_drivers(live, &listing, &[]).into_order(),
                        None => {
                            let session = known.take().map_or_else(|| self.roster().admit(pid, hello), Ok)?;
                            known.insert(session).call(peer, &caller, live, &invocation)?.into_order()
                        }
                    }
                }
                (Request::Unknown, _) => bail!(Divergence::new(&format!(
                    "process {pid} has called a function that xpuprof cannot record"
                ))),
                (Request::Callbacks, Some(session)) => return session.serve_callbacks(peer),
                (Request::CallbackEnd(stream), Some(session)) => {
                    session.check_end(Some(stream)).map(|()| done())?
                }
                (Request::Exit, Some(session)) => {
                    session.lock().has_exited = true;
                    done()
                }
                _ => done(),
            };
            peer.tell(&order)?;
        }
    }

    /// Returns whether the program has kept to the recording, up to its end.
    pub fn finish(&self, exit: Option<Exit>) -> bool {
        if !*self.has_failed()
            && matches!(exit, Some(Exit::Code(_)))
            && let Err(error) = self.roster().check_ends()
        {
            self.fail(&error, false);
        }
        !*self.has_failed()
    }
}

fn done() -> Reply {
    Reply::Return { writes: Vec::new(), output: 0 }
}
