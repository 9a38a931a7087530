//! Answers one live call: from its recorded call, from a synthesized result, or with a divergence.

use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use xpuprof_replay_wire::entry::{Invocation, StreamId};
use xpuprof_replay_wire::protocol::{Caller, Reply};

use super::answer::{CallResult, ResultBuilder};
use super::connection::Connection;
use super::divergence::{Divergence, HISTORY, Side};
use super::index::Process;
use super::schedule::ExpectedCall;
use super::search::Found;
use super::session::{Session, State};
use super::synthesize::{list_drivers, recorded_drivers};
use crate::backends::replay_rules::Effect;
use crate::backends::{effect, rules_for};
use crate::call::CapturedCall;

/// How long a thread that has reached the recording's end leaves the others to reach theirs, or the program's crash.
const GRACE: Duration = Duration::from_secs(2);

impl Session {
    pub fn call(
        &self,
        connection: &mut Connection,
        caller: &Caller,
        live: CapturedCall,
        invocation: &Invocation,
    ) -> Result<CallResult> {
        let mut state = self.lock();
        let found = state.search(connection, caller, live, invocation)?;
        let own = state.thread_map.stream_of(caller);
        state.note_arrival(own, &found);
        self.announce(&state);

        // Such a process may have found a driver after the cut.
        let Process { has_work, machine_queries, .. } = self.recorded();
        let is_unknown =
            !has_work && !machine_queries.contains_key(&live.function) && self.early_end().is_some();
        let succeeded =
            matches!(&found, Found::ExpectedCall(expected_call) if expected_call.recorded.code() == Some(0));
        if let Some(listing) = rules_for(live).and_then(|rules| rules.driver_listing(live))
            && !(listing.only_initializes && succeeded)
            && !is_unknown
        {
            let recorded = recorded_drivers(self.recorded(), listing.sources).into_iter();
            let handles = recorded.map(|driver| state.objects.give(connection, live.function, driver, false));
            return Ok(list_drivers(live, &listing, &handles.collect::<Result<Vec<_>>>()?));
        }
        let sides = |expected| [expected, Side::Live(live)];
        match found {
            Found::ExpectedCall(expected_call)
                if expected_call.recorded.leave.as_ref().is_some_and(|leave| !leave.partial) =>
            {
                self.play(state, connection, own, expected_call, live, invocation)
            }
            Found::ExpectedCall(expected_call) if expected_call.recorded.leave.is_some() => {
                let why = Side::Words("the same call, part of whose answer could not be recorded".into());
                bail!(self.diverge(&mut state, caller, [Side::Recorded(&expected_call), why], None))
            }
            Found::ExpectedCall(_) => bail!(self.past_end(state, caller, live, true)),
            Found::Mismatch(None) => bail!(self.past_end(state, caller, live, false)),
            Found::Mismatch(Some((expected_call, difference))) => {
                bail!(self.diverge(
                    &mut state,
                    caller,
                    sides(Side::Recorded(&expected_call)),
                    Some(difference)
                ))
            }
            Found::Nothing => {
                let Some((reply, needs)) = state.synthesize(connection, self.recorded(), live)? else {
                    bail!(self.unanswerable(state, caller, live)?)
                };
                for id in needs.into_iter().map(Some) {
                    state = self.await_signals(state, own, id);
                    let State { deliveries, schedule, space, .. } = &mut *state;
                    deliveries.deliver(connection, schedule, space, id)?;
                }
                state.follow(connection, live, &reply)?;
                Ok(reply)
            }
        }
    }

    fn play<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        connection: &mut Connection,
        own: Option<StreamId>,
        expected_call: ExpectedCall,
        live: CapturedCall,
        invocation: &Invocation,
    ) -> Result<CallResult> {
        let (recorded_call, stream) = (&expected_call.recorded, expected_call.recorded.enter.stream);
        let leave = recorded_call.leave.as_ref().expect("the caller has checked");
        let State { objects, space, .. } = &mut *state;
        let reply =
            ResultBuilder { live, recorded: recorded_call.captured(), leave, connection, objects, space }
                .reply()?;
        state.begin(&expected_call, live, invocation, reply.output);
        if matches!(effect(live), Some(Effect::SignalEvent { .. })) {
            self.signalled.notify_all();
        }
        if state.registrations.contains_key(&leave.call)
            && !std::mem::replace(&mut state.serves_callbacks, true)
        {
            connection.execute(&Reply::ServeCallbacks)?;
        }
        self.announce(&state);

        for &callback in &expected_call.callbacks {
            state = self.call_back(state, connection, callback, true)?;
        }
        state = self.await_signals(state, own, leave.needs);
        state = self.await_turn(state, Some(stream), expected_call.left);
        state.returning.remove(&expected_call.left);
        state.progress += 1;
        self.announce(&state);
        let State { deliveries, schedule, space, .. } = &mut *state;
        deliveries.deliver(connection, schedule, space, leave.needs)?;
        state.follow(connection, live, &reply)?;
        if !recorded_call.enter.invocation.by_loader {
            let history = state.history.entry(stream).or_default();
            history.drain(..(history.len() + 1).saturating_sub(HISTORY));
            history.push_back(expected_call);
        }
        while let Some(finished) = state.schedule.close_finished() {
            state.history.remove(&finished);
        }
        Ok(reply)
    }

    /// An unordered call that the recording has no answer to.
    fn unanswerable<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        caller: &Caller,
        live: CapturedCall,
    ) -> Result<Divergence> {
        // Where the recording ends early, unordered calls that are left over tell of no difference.
        let (own, is_cut) = (state.thread_map.stream_of(caller), self.early_end().is_some());
        let Some(stream) = own.filter(|&stream| match is_cut {
            true => state.schedule.next_ordered(stream).is_ok_and(|expected_call| expected_call.is_some()),
            false => state.schedule.expected(stream, 0).is_ok_and(|expected_call| expected_call.is_some()),
        }) else {
            return Ok(self.past_end(state, caller, live, false));
        };
        let expected_call = state.schedule.remove(stream, 0).expect("it has just been read");
        let difference = state.compare(live, &expected_call.recorded, state.tolerance).err();
        if difference.is_none() && expected_call.recorded.leave.is_none() {
            return Ok(self.past_end(state, caller, live, true));
        }
        Ok(self.diverge(&mut state, caller, [Side::Recorded(&expected_call), Side::Live(live)], difference))
    }

    /// The thread has no recorded call left; or if `was_in_it`, the recorded one never returned from this one.
    fn past_end<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        caller: &Caller,
        live: CapturedCall,
        was_in_it: bool,
    ) -> Divergence {
        let (early_end, mut since, mut progress) = (self.early_end(), Instant::now(), state.progress);
        let is_main = matches!(caller, Caller::Thread { name, .. } if name == "main");
        // The program ended with this thread still waiting.
        let stays = was_in_it && early_end.is_none() && !is_main;
        while stays || state.schedule.races && (early_end.is_some() || !is_main) && since.elapsed() < GRACE {
            state = self.wait(state, GRACE / 10);
            if std::mem::replace(&mut progress, state.progress) != state.progress {
                since = Instant::now();
            }
        }
        let place = if was_in_it { "within this call" } else { "before this call" };
        let expected = match early_end {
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
            let is_missed = |expected_call: &ExpectedCall| {
                expected_call.recorded.leave.is_some()
                    && (is_main || callback.is_some() || expected_call.left < latest)
            };
            let Some((index, _)) =
                state.schedule.next_ordered(stream)?.filter(|(_, expected_call)| is_missed(expected_call))
            else {
                continue;
            };
            (0..index).for_each(|_| state.schedule.skip(stream));
            let expected_call = state.schedule.remove(stream, 0).expect("it has just been read");
            let ended = Side::Words(
                if callback.is_some() { "the callback returned" } else { "the program ended" }.into(),
            );
            bail!(self.diverge(&mut state, &caller, [Side::Recorded(&expected_call), ended], None));
        }
        if let Some(stream) = callback {
            while state.schedule.expected(stream, 0)?.is_some() {
                state.schedule.skip(stream);
            }
            state.schedule.close(stream);
            state.history.remove(&stream);
            self.announce(&state);
        }
        Ok(())
    }
}

impl State {
    /// The thread that is paired with `own` has made a call. To take an unordered call of another's moves neither on.
    fn note_arrival(&mut self, own: Option<StreamId>, found: &Found) {
        self.progress += 1;
        if let Found::ExpectedCall(expected_call) = found
            && Some(expected_call.recorded.enter.stream) == own
            && let Some(stream) = self.schedule.streams.get_mut(&expected_call.recorded.enter.stream)
        {
            (stream.reached, stream.is_idle) = (stream.reached.max(expected_call.entered), false);
        }
    }
}
