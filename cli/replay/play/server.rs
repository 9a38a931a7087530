//! Takes the connections of a replayed program's processes, gives each process its part of the recording, and ends
//! the replay at the first divergence.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::{fs, thread};

use anyhow::{Context, Result, bail};
use xpuprof_report::event::Exit;
use xpuprof_tape::Hello;
use xpuprof_tape::order::{Ask, Order};

use super::divergence::Divergence;
use super::improvise::list_drivers;
use super::peer::{Gone, Peer};
use super::session::Session;
use super::survey::Survey;
use crate::call::Copied;
use crate::message::{say, say_lines};
use crate::replay::launch::Socket;
use crate::replay::lineage::Census;
use crate::run::Program;

pub struct Server {
    survey: Arc<Survey>,
    ignore_data: bool,
    program: Arc<Program>,
    roster: Mutex<Roster>,
}

#[derive(Default)]
struct Roster {
    census: Census,
    /// By pid and image.
    sessions: HashMap<(u32, u64), Arc<Session>>,
    has_failed: bool,
}

pub fn is_debugged(pid: u32) -> bool {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    status.lines().any(|line| line.strip_prefix("TracerPid:").is_some_and(|tracer| tracer.trim() != "0"))
}

impl Server {
    pub fn start(
        survey: Survey,
        ignore_data: bool,
        socket: Socket,
        program: Arc<Program>,
    ) -> Result<Arc<Self>> {
        let server =
            Arc::new(Self { survey: Arc::new(survey), ignore_data, program, roster: Mutex::default() });
        let listener = server.clone();
        let listen = move || {
            let error = loop {
                let server = listener.clone();
                let serve = |(stream, pid)| {
                    thread::Builder::new().spawn(move || server.attend(Peer::new(stream), pid))
                };
                if let Err(error) = socket.accept().and_then(serve) {
                    break error;
                }
            };
            listener.fail(
                &anyhow::Error::from(error).context("cannot serve another thread of the program"),
                false,
            );
            listener.program.kill();
        };
        thread::Builder::new().name("listener".into()).spawn(listen).context("cannot start a thread")?;
        Ok(server)
    }

    fn roster(&self) -> MutexGuard<'_, Roster> {
        self.roster.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Tells of the first failure, and of each under a debugger, where the program may be run again.
    fn fail(&self, error: &anyhow::Error, is_debugged: bool) {
        let mut roster = self.roster();
        if !std::mem::replace(&mut roster.has_failed, true) || is_debugged {
            match error.downcast_ref::<Divergence>() {
                Some(divergence) => say_lines(divergence),
                None => say(format_args!("{error:#}")),
            }
        }
    }

    fn attend(&self, mut peer: Peer, pid: u32) {
        let served = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.serve(&mut peer, pid)));
        let error = match served {
            Ok(Err(error)) if !error.is::<Gone>() => error,
            Ok(_) => return,
            Err(_) => anyhow::anyhow!("replay stopped on the internal error above"),
        };
        let is_debugged = is_debugged(pid);
        self.fail(&error, is_debugged);
        // It answers by ending. The rest of the program might wait for it for ever.
        let _ = peer.order(&Order::Stop);
        if !is_debugged {
            self.program.kill();
        }
    }

    fn serve(&self, peer: &mut Peer, pid: u32) -> Result<()> {
        let hello: Hello = peer.receive()?;
        let mut known = None;
        loop {
            let ask = peer.receive()?;
            known = known.or_else(|| self.roster().sessions.get(&(pid, hello.image)).cloned());
            let order = match (ask, &known) {
                (Ask::Tables, _) => Order::Tables {
                    version: self.survey.tables.0,
                    rows: self.survey.tables.1.iter().copied().collect(),
                },
                (Ask::Call { caller, question }, _) => {
                    let live = Copied::new(question.function, &question.memory, None)
                        .context("the program sent nonsense")?;
                    // A program that found no driver of an API was not recorded as asking.
                    let is_recorded = |function| {
                        self.survey.processes.iter().any(|process| process.facts.contains_key(&function))
                    };
                    match list_drivers(live, |_| Ok(Vec::new()))?
                        .filter(|_| live.name().starts_with("cl") && !is_recorded(live.function))
                    {
                        Some(reply) => reply.into_order(),
                        None => {
                            let session = known.take().map_or_else(|| self.admit(pid, &hello), Ok)?;
                            known.insert(session).call(peer, &caller, live, &question)?.into_order()
                        }
                    }
                }
                (Ask::Unknown, _) => bail!(Divergence::new(&format!(
                    "process {pid} has called a function that xpuprof cannot record"
                ))),
                (Ask::Callbacks, Some(session)) => return session.serve_callbacks(peer),
                (Ask::CallbackEnd(stream), Some(session)) => {
                    session.check_end(Some(stream)).map(|()| done())?
                }
                (Ask::Exit, Some(session)) => {
                    session.lock().has_exited = true;
                    done()
                }
                _ => done(),
            };
            peer.tell(&order)?;
        }
    }

    /// Gives a process the recorded one that is most like it, among those that no other is playing.
    fn admit(&self, pid: u32, hello: &Hello) -> Result<Arc<Session>> {
        let mut roster = self.roster();
        if let Some(session) = roster.sessions.get(&(pid, hello.image)) {
            return Ok(session.clone());
        }
        let lineage = roster.census.place(pid, hello);
        let players = |index| roster.sessions.values().filter(move |session| session.process == index);
        // A debugger may start the program again.
        let is_free = |index| {
            players(index).all(|session| {
                is_debugged(pid) && !fs::exists(format!("/proc/{}", session.pid)).unwrap_or(true)
            })
        };
        let candidates = self.survey.processes.iter().enumerate().rev().filter(|&(index, _)| is_free(index));
        let best = candidates.max_by_key(|&(index, process)| {
            (process.lineage.likeness(&lineage), players(index).count() == 0)
        });
        let Some((index, _)) = best else {
            bail!(Divergence::new(&format!(
                "the recording has no process left for process {pid} ({})",
                lineage.command_line()
            )))
        };
        let session = Arc::new(Session::new(self.survey.clone(), index, pid, self.ignore_data)?);
        roster.sessions.retain(|_, earlier| earlier.process != index);
        roster.sessions.insert((pid, hello.image), session.clone());
        Ok(session)
    }

    /// Returns whether the program has kept to the recording, up to its end.
    pub fn finish(&self, exit: Option<Exit>) -> bool {
        if !self.roster().has_failed
            && matches!(exit, Some(Exit::Code(_)))
            && let Err(error) = self.check_ends()
        {
            self.fail(&error, false);
        }
        !self.roster().has_failed
    }

    /// A process that was killed, as a debugger's is when the user quits, may have left calls unmade.
    fn check_ends(&self) -> Result<()> {
        let sessions: Vec<_> = self.roster().sessions.values().cloned().collect();
        let has_exited = |session: &Session| session.pid == self.program.pid() || session.lock().has_exited;
        sessions
            .iter()
            .filter(|session| has_exited(session))
            .try_for_each(|session| session.check_end(None))?;
        let is_played = |index| sessions.iter().any(|session| session.process == index);
        let unplayed = self
            .survey
            .processes
            .iter()
            .enumerate()
            .find(|&(index, process)| process.has_work && !is_played(index));
        match unplayed.filter(|_| !sessions.iter().any(|session| session.was_debugged)) {
            Some((_, process)) => bail!(Divergence::new(&format!(
                "the program ended, and the GPU calls of `{}` were never made",
                process.lineage.command_line()
            ))),
            None => Ok(()),
        }
    }
}

fn done() -> Order {
    Order::Return { writes: Vec::new(), output: 0 }
}
