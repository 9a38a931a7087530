//! The replay of one process. Each of its threads is served by one of ours, and all share one [`State`].

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use xpuprof_api::Class;
use xpuprof_tape::Region;
use xpuprof_tape::entry::{CallId, MemoryKind, Question, StreamId};
use xpuprof_tape::order::{Caller, Order};

use super::answer::{Answering, Reply};
use super::callback::Registration;
use super::compare::Leeway;
use super::delivery::Deliveries;
use super::divergence::{Divergence, HISTORY, Side};
use super::improvise::{list_drivers, recorded_drivers};
use super::manner::Manner;
use super::objects::Objects;
use super::order::Patiences;
use super::peer::Peer;
use super::script::{Cue, Moment, Script};
use super::search::{Found, Part};
use super::space::{HOST_END, Lent, Space};
use super::survey::{Process, Survey};
use crate::call::Copied;

/// How long a thread that has reached the recording's end leaves the others to reach theirs, or the program's crash.
const GRACE: Duration = Duration::from_secs(2);

pub struct Session {
    pub pid: u32,
    pub survey: Arc<Survey>,
    /// Which of the recording's it plays.
    pub process: usize,
    /// A debugger held it when it began.
    pub was_debugged: bool,
    state: Mutex<State>,
    pub changed: Condvar,
}

pub struct State {
    pub script: Script,
    pub objects: Objects,
    pub space: Space,
    pub deliveries: Deliveries,
    pub leeway: Leeway,
    pub parts: Vec<Part>,
    /// The index of each live thread's part.
    pub roles: HashMap<Caller, usize>,
    pub history: HashMap<StreamId, VecDeque<Cue>>,
    pub registrations: HashMap<CallId, Registration>,
    serves_callbacks: bool,
    /// When the calls returned that have been matched, and have not returned yet.
    pub returning: BTreeSet<Moment>,
    /// The latest ordered call that has been matched, and how many calls have been.
    latest: Moment,
    pub progress: u64,
    /// Nobody waits any more for calls, and for callbacks, from before these.
    pub excused: Moment,
    pub excused_callbacks: Moment,
    pub patiences: Patiences,
    /// It has called `exit`.
    pub has_exited: bool,
}

impl Session {
    pub fn new(survey: Arc<Survey>, index: usize, pid: u32, ignore_data: bool) -> Result<Self> {
        let process = &survey.processes[index];
        let inherited = !process.lineage.forks.is_empty();
        let state = State {
            script: Script::new(survey.reader.again()?, process),
            objects: Objects::default(),
            space: Space::default(),
            deliveries: Deliveries::new(survey.reader.store()?),
            leeway: Leeway { races: process.races, data: ignore_data, inherited, ..Leeway::default() },
            parts: process
                .threads
                .iter()
                .map(|thread| Part { stream: thread.stream, name: thread.name.clone(), player: None })
                .collect(),
            roles: HashMap::new(),
            history: HashMap::new(),
            registrations: HashMap::new(),
            serves_callbacks: false,
            returning: BTreeSet::new(),
            latest: Moment::default(),
            progress: 0,
            excused: Moment::default(),
            excused_callbacks: Moment::default(),
            patiences: Patiences::default(),
            has_exited: false,
        };
        let was_debugged = super::server::is_debugged(pid);
        Ok(Self {
            pid,
            survey,
            was_debugged,
            process: index,
            state: Mutex::new(state),
            changed: Condvar::new(),
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn recorded(&self) -> &Process {
        &self.survey.processes[self.process]
    }

    pub fn is_debugged(&self) -> bool {
        super::server::is_debugged(self.pid)
    }

    pub fn call(&self, peer: &mut Peer, caller: &Caller, live: Copied, question: &Question) -> Result<Reply> {
        let mut state = self.lock();
        let found = state.search(peer, caller, live, question)?;
        let own = state.stream_of(caller);
        state.note_arrival(own, &found);
        self.changed.notify_all();
        let level_zero = live.function >= xpuprof_api::level_zero::FIRST;
        let drivers = |functions: &[&str]| {
            let recorded = recorded_drivers(self.recorded(), functions).into_iter();
            recorded.map(|driver| state.objects.give(peer, level_zero, driver, false)).collect()
        };
        // A recorded `zeInit` is answered as it was, since its program may never have listed the drivers.
        if !matches!((&found, live.name()), (Found::Cue(cue), "zeInit") if cue.step.code() == Some(0))
            && let Some(reply) = list_drivers(live, drivers)?
        {
            return Ok(reply);
        }
        let sides = |expected| [expected, Side::Live(live)];
        match found {
            Found::Cue(cue) if cue.step.leave.as_ref().is_some_and(|leave| !leave.partial) => {
                self.play(state, peer, own, cue, live, question)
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
        question: &Question,
    ) -> Result<Reply> {
        let (step, stream) = (&cue.step, cue.step.enter.stream);
        let leave = step.leave.as_ref().expect("the caller has checked");
        let State { objects, space, .. } = &mut *state;
        let reply = Answering { live, recorded: step.copied(), leave, peer, objects, space }.reply()?;
        state.begin(&cue, live, question, reply.output);
        if state.registrations.contains_key(&leave.call)
            && !std::mem::replace(&mut state.serves_callbacks, true)
        {
            peer.order(&Order::ServeCallbacks)?;
        }
        self.changed.notify_all();

        for &callback in &cue.callbacks {
            state = self.call_back(state, peer, callback, true)?;
        }
        state = self.await_signals(state, own, leave.needs);
        state = self.await_turn(state, Some(stream), cue.left);
        state.returning.remove(&cue.left);
        state.progress += 1;
        self.changed.notify_all();
        let State { deliveries, script, space, .. } = &mut *state;
        deliveries.deliver(peer, script, space, leave.needs)?;
        state.follow(peer, live, &reply)?;
        if !step.enter.question.aside {
            let history = state.history.entry(stream).or_default();
            history.drain(..(history.len() + 1).saturating_sub(HISTORY));
            history.push_back(cue);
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
        let Some(stream) = state
            .stream_of(caller)
            .filter(|&stream| state.script.cue(stream, 0).is_ok_and(|cue| cue.is_some()))
        else {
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
        let (sudden_end, mut since, mut progress) =
            (self.survey.sudden_end(), Instant::now(), state.progress);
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
        let cause = sudden_end.map(|cause| format!(": {cause}")).unwrap_or_default();
        self.diverge(
            &mut state,
            caller,
            [Side::Words(format!("nothing, since the recording ends {place}{cause}")), Side::Live(live)],
            None,
        )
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
            state.script.streams.remove(&stream);
            state.history.remove(&stream);
            self.changed.notify_all();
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

    /// Takes note of what a matched call has set going.
    fn begin(&mut self, cue: &Cue, live: Copied, question: &Question, output: u64) {
        let Some(leave) = &cue.step.leave else { return };
        self.deliveries.note_made(leave.call);
        self.returning.insert(cue.left);
        self.latest = self.latest.max(if cue.manner == Manner::Ordered { cue.entered } else { self.latest });
        leave.armed.iter().for_each(|&event| self.objects.arm(event, cue.entered));
        self.registrations
            .extend(Registration::of(&cue.step, live).map(|registration| (leave.call, registration)));
        if cue.step.code() != Some(0) {
            return;
        }
        let lent = cue
            .step
            .enter
            .question
            .lent
            .zip(question.lent)
            .map(|(recorded, live)| Lent { recorded: recorded.address, live });
        // A sub-buffer has its parent's.
        let lent = lent.or(self.objects.lent_to(live));
        self.objects.get_mut(output).into_iter().for_each(|object| object.lent = lent);
        let told = live
            .argument("program")
            .and_then(|program| self.objects.get(program))
            .map(|program| &program.binary_sizes);
        for (index, &target) in (0..).zip(&question.targets) {
            let target = match told {
                Some(sizes) => Region::run(target.address, sizes.get(index as usize).copied().unwrap_or(0)),
                None => target,
            };
            if (1..HOST_END).contains(&target.address) {
                self.space.targets.insert((leave.call, index), target);
                // A list or a command buffer may run again.
                if !live.name().starts_with("zeCommandList") && !live.name().starts_with("clCommand") {
                    self.space.single_use.insert((leave.call, index));
                }
            }
        }
        self.leeway.padding |=
            matches!(live.name(), "zeModuleCreate" | "clCreateProgramWithIL" | "clCreateProgramWithILKHR");
    }

    /// Does what any answered call does to the live objects and memory.
    fn follow(&mut self, peer: &mut Peer, live: Copied, reply: &Reply) -> Result<()> {
        let (name, class) = (live.name(), xpuprof_api::plan::ROLES[usize::from(live.function)].class);
        let succeeded = reply.output as i32 == 0 || name == "clSVMFree";
        if let Some(object) = self.objects.get_mut(live.number(0, 8)) {
            if Manner::of(live, false) == Manner::Poll {
                let status =
                    reply.writes.iter().find(|write| Some(write.address) == live.argument("param_value"));
                let status =
                    status.and_then(|write| write.bytes.first_chunk().copied()).map(i32::from_le_bytes);
                object.status = Some(status.unwrap_or(reply.output as i32));
            } else if class == Class::Submit
                || succeeded && matches!(name, "zeEventHostReset" | "zeFenceReset")
            {
                (object.work, object.status, object.vain_polls) = (None, None, None);
            }
        }
        let is_unmap = name == "clEnqueueUnmapMemObject";
        let frees =
            is_unmap || class == Class::Free || matches!(name, "zeVirtualMemFree" | "zeMemCloseIpcHandle");
        match ["ptr", "svm_pointer", "mapped_ptr"].into_iter().find_map(|name| live.argument(name)) {
            Some(address) if frees && succeeded => self.space.free(peer, address, |kind| {
                matches!(kind, MemoryKind::Mapped | MemoryKind::Lent) == is_unmap
            }),
            _ => Ok(()),
        }
    }
}
