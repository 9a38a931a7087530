//! The replay of one process. Each of its threads is served by one of ours, and all share one [`State`].

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use xpuprof_replay_wire::entry::{CallId, Invocation, StreamId};
use xpuprof_replay_wire::protocol::{Caller, Reply};

use super::answer::{Answering, CallResult};
use super::callback::Registration;
use super::cast::Cast;
use super::compare::Leeway;
use super::delivery::Deliveries;
use super::divergence::{Divergence, HISTORY, Side};
use super::improvise::{list_drivers, recorded_drivers};
use super::objects::Objects;
use super::order::{Line, Patiences};
use super::peer::Peer;
use super::script::{Cue, Moment, Script};
use super::search::Found;
use super::space::Space;
use super::survey::{Process, Survey};
use crate::backends::replay_rules::Effect;
use crate::backends::{effect, rules_for};
use crate::call::Copied;
use crate::replay::file::Lines;

/// How long a thread that has reached the recording's end leaves the others to reach theirs, or the program's crash.
const GRACE: Duration = Duration::from_secs(2);

pub struct Session {
    pub pid: u32,
    pub survey: Arc<Survey>,
    /// Which of the recording's it plays.
    pub process: usize,
    state: Mutex<State>,
    pub changed: Condvar,
    /// The host has signalled an event.
    pub signalled: Condvar,
}

pub struct State {
    pub script: Script,
    pub objects: Objects,
    pub space: Space,
    pub deliveries: Deliveries,
    pub leeway: Leeway,
    pub cast: Cast,
    pub history: HashMap<StreamId, VecDeque<Cue>>,
    pub registrations: HashMap<CallId, Registration>,
    serves_callbacks: bool,
    /// When the calls returned that have been matched, and have not returned yet.
    pub returning: BTreeSet<Moment>,
    /// The latest ordered call that has been matched, and how many calls have been.
    pub latest: Moment,
    pub progress: u64,
    /// Nobody waits any more for calls, and for callbacks, from before these.
    pub excused: Moment,
    pub excused_callbacks: Moment,
    pub patiences: Patiences,
    pub line: Line,
    /// It has called `exit`.
    pub has_exited: bool,
}

pub fn is_debugged(pid: u32) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    status.lines().any(|line| line.strip_prefix("TracerPid:").is_some_and(|tracer| tracer.trim() != "0"))
}

impl Session {
    pub fn new(survey: Arc<Survey>, index: usize, pid: u32, ignore_data: bool) -> Self {
        let process = &survey.processes[index];
        let inherited = !process.lineage.forks.is_empty();
        let state = State {
            script: Script::new(Lines::new(survey.archive.clone(), process.number, &process.spans), process),
            objects: Objects::default(),
            space: Space::default(),
            deliveries: Deliveries::new(survey.archive.clone()),
            leeway: Leeway { races: process.races, data: ignore_data, inherited, ..Leeway::default() },
            cast: Cast::of(&process.threads),
            history: HashMap::new(),
            registrations: HashMap::new(),
            serves_callbacks: false,
            returning: BTreeSet::new(),
            latest: Moment::default(),
            progress: 0,
            excused: Moment::default(),
            excused_callbacks: Moment::default(),
            patiences: Patiences::default(),
            line: Line::default(),
            has_exited: false,
        };
        let (changed, signalled) = Default::default();
        Self { pid, survey, process: index, state: Mutex::new(state), changed, signalled }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn recorded(&self) -> &Process {
        &self.survey.processes[self.process]
    }

    pub fn is_debugged(&self) -> bool {
        is_debugged(self.pid)
    }

    /// Why its recording ends before the process did, if it does.
    pub fn sudden_end(&self) -> Option<String> {
        self.recorded().stops_early.clone().or_else(|| self.survey.sudden_end())
    }

    pub fn call(
        &self,
        peer: &mut Peer,
        caller: &Caller,
        live: Copied,
        invocation: &Invocation,
    ) -> Result<CallResult> {
        let mut state = self.lock();
        let found = state.search(peer, caller, live, invocation)?;
        let own = state.cast.stream_of(caller);
        state.note_arrival(own, &found);
        self.announce(&state);

        // Such a process may have found a driver after the cut.
        let Process { has_work, facts, .. } = self.recorded();
        let is_unknown = !has_work && !facts.contains_key(&live.function) && self.sudden_end().is_some();
        let succeeded = matches!(&found, Found::Cue(cue) if cue.step.code() == Some(0));
        if let Some(listing) = rules_for(live).and_then(|rules| rules.driver_listing(live))
            && !(listing.only_initializes && succeeded)
            && !is_unknown
        {
            let recorded = recorded_drivers(self.recorded(), listing.sources).into_iter();
            let handles = recorded.map(|driver| state.objects.give(peer, live.function, driver, false));
            return Ok(list_drivers(live, &listing, &handles.collect::<Result<Vec<_>>>()?));
        }
        let sides = |expected| [expected, Side::Live(live)];
        match found {
            Found::Cue(cue) if cue.step.leave.as_ref().is_some_and(|leave| !leave.partial) => {
                self.play(state, peer, own, cue, live, invocation)
            }
            Found::Cue(cue) if cue.step.leave.is_some() => {
                let why = Side::Words("the same call, part of whose answer could not be recorded".into());
                bail!(self.diverge(&mut state, caller, [Side::Recorded(&cue), why], None))
            }
            Found::Cue(_) => bail!(self.run_out(state, caller, live, true)),
            Found::Mismatch(None) => bail!(self.run_out(state, caller, live, false)),
            Found::Mismatch(Some((cue, difference))) => {
                bail!(self.diverge(&mut state, caller, sides(Side::Recorded(&cue)), Some(difference)))
            }
            Found::Nothing => {
                let Some((reply, needs)) = state.improvise(peer, self.recorded(), live)? else {
                    bail!(self.unanswerable(state, caller, live)?)
                };
                for id in needs.into_iter().map(Some) {
                    state = self.await_signals(state, own, id);
                    let State { deliveries, script, space, .. } = &mut *state;
                    deliveries.deliver(peer, script, space, id)?;
                }
                state.follow(peer, live, &reply)?;
                Ok(reply)
            }
        }
    }

    fn play<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        peer: &mut Peer,
        own: Option<StreamId>,
        cue: Cue,
        live: Copied,
        invocation: &Invocation,
    ) -> Result<CallResult> {
        let (step, stream) = (&cue.step, cue.step.enter.stream);
        let leave = step.leave.as_ref().expect("the caller has checked");
        let State { objects, space, .. } = &mut *state;
        let reply = Answering { live, recorded: step.copied(), leave, peer, objects, space }.reply()?;
        state.begin(&cue, live, invocation, reply.output);
        if matches!(effect(live), Some(Effect::SignalEvent { .. })) {
            self.signalled.notify_all();
        }
        if state.registrations.contains_key(&leave.call)
            && !std::mem::replace(&mut state.serves_callbacks, true)
        {
            peer.order(&Reply::ServeCallbacks)?;
        }
        self.announce(&state);

        for &callback in &cue.callbacks {
            state = self.call_back(state, peer, callback, true)?;
        }
        state = self.await_signals(state, own, leave.needs);
        state = self.await_turn(state, Some(stream), cue.left);
        state.returning.remove(&cue.left);
        state.progress += 1;
        self.announce(&state);
        let State { deliveries, script, space, .. } = &mut *state;
        deliveries.deliver(peer, script, space, leave.needs)?;
        state.follow(peer, live, &reply)?;
        if !step.enter.invocation.aside {
            let history = state.history.entry(stream).or_default();
            history.drain(..(history.len() + 1).saturating_sub(HISTORY));
            history.push_back(cue);
        }
        while let Some(spent) = state.script.close_spent() {
            state.history.remove(&spent);
        }
        Ok(reply)
    }

    /// A call that floats, and that the recording has no answer to.
    fn unanswerable<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        caller: &Caller,
        live: Copied,
    ) -> Result<Divergence> {
        // Where the recording ends early, floating steps that are left over tell of no difference.
        let (own, is_cut) = (state.cast.stream_of(caller), self.sudden_end().is_some());
        let Some(stream) = own.filter(|&stream| match is_cut {
            true => state.script.next_ordered(stream).is_ok_and(|cue| cue.is_some()),
            false => state.script.cue(stream, 0).is_ok_and(|cue| cue.is_some()),
        }) else {
            return Ok(self.run_out(state, caller, live, false));
        };
        let cue = state.script.remove(stream, 0).expect("it has just been read");
        let difference = state.compare(live, &cue.step, state.leeway).err();
        if difference.is_none() && cue.step.leave.is_none() {
            return Ok(self.run_out(state, caller, live, true));
        }
        Ok(self.diverge(&mut state, caller, [Side::Recorded(&cue), Side::Live(live)], difference))
    }

    /// The thread has no recorded call left; or if `was_in_it`, the recorded one never returned from this one.
    fn run_out<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        caller: &Caller,
        live: Copied,
        was_in_it: bool,
    ) -> Divergence {
        let (sudden_end, mut since, mut progress) = (self.sudden_end(), Instant::now(), state.progress);
        let is_main = matches!(caller, Caller::Thread { name, .. } if name == "main");
        // The program ended with this thread still waiting.
        let stays = was_in_it && sudden_end.is_none() && !is_main;
        while stays || state.script.races && (sudden_end.is_some() || !is_main) && since.elapsed() < GRACE {
            state = self.wait(state, GRACE / 10);
            if std::mem::replace(&mut progress, state.progress) != state.progress {
                since = Instant::now();
            }
        }
        let place = if was_in_it { "within this call" } else { "before this call" };
        let expected = match sudden_end {
            Some(cause) => Side::Cut(format!("the recording ends {place}: {cause}")),
            None => Side::Words(format!("nothing, since the recording ends {place}")),
        };
        self.diverge(&mut state, caller, [expected, Side::Live(live)], None)
    }

    /// A callback has returned, or the process has exited: has it made all of its calls?
    pub fn check_end(&self, callback: Option<StreamId>) -> Result<()> {
        let mut state = self.lock();
        let threads = self.recorded().threads.iter().filter(|_| callback.is_none());
        let threads = threads
            .map(|thread| (thread.stream, Caller::Thread { name: thread.name.clone(), number: u64::MAX }));
        for (stream, caller) in threads.chain(callback.map(|stream| (stream, Caller::Callback(stream)))) {
            let (latest, is_main) =
                (state.latest, matches!(&caller, Caller::Thread { name, .. } if name == "main"));
            // How far another thread gets before the main one exits is chance.
            let is_missed =
                |cue: &Cue| cue.step.leave.is_some() && (is_main || callback.is_some() || cue.left < latest);
            let Some((index, _)) = state.script.next_ordered(stream)?.filter(|(_, cue)| is_missed(cue))
            else {
                continue;
            };
            (0..index).for_each(|_| state.script.skip(stream));
            let cue = state.script.remove(stream, 0).expect("it has just been read");
            let ended = Side::Words(
                if callback.is_some() { "the callback returned" } else { "the program ended" }.into(),
            );
            bail!(self.diverge(&mut state, &caller, [Side::Recorded(&cue), ended], None));
        }
        if let Some(stream) = callback {
            while state.script.cue(stream, 0)?.is_some() {
                state.script.skip(stream);
            }
            state.script.close(stream);
            state.history.remove(&stream);
            self.announce(&state);
        }
        Ok(())
    }
}

impl State {
    /// The thread that plays `own` has made a call. To take a floating step of another's moves neither on.
    fn note_arrival(&mut self, own: Option<StreamId>, found: &Found) {
        self.progress += 1;
        if let Found::Cue(cue) = found
            && Some(cue.step.enter.stream) == own
            && let Some(stream) = self.script.streams.get_mut(&cue.step.enter.stream)
        {
            (stream.reached, stream.is_idle) = (stream.reached.max(cue.entered), false);
        }
    }
}
