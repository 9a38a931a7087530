//! Runs the program's callbacks: within the call that held them in the recording, or else on a thread of their own,
//! once the program has come as far as it had then.

use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use xpuprof_api::plan::CallbackForm;
use xpuprof_replay_wire::entry::StreamId;
use xpuprof_replay_wire::protocol::Reply;

use super::divergence::Divergence;
use super::peer::Peer;
use super::script::Stream;
use super::session::{Session, State};
use crate::backends::replay_rules::MatchPolicy;
use crate::call::Copied;
use crate::replay::step::Step;

/// The recording is read ahead for callbacks until it is this many ordered calls beyond the program.
const LOOKAHEAD: usize = 256;

/// A program that has played all of a recording that ends early, and makes no call for this long, waits for a callback.
const STUCK: Duration = Duration::from_secs(10);

/// A function that the program has given.
#[derive(Clone, Copy)]
pub struct Registration {
    form: CallbackForm,
    function: u64,
    user_data: u64,
    /// The call's first argument, recorded and live.
    object: [u64; 2],
    stream: StreamId,
}

impl Registration {
    pub fn of(step: &Step, live: Copied) -> Option<Self> {
        let (at, form) = step.roles().callback?;
        let [function, user_data] = [at, at + 8].map(|at| live.number(at.into(), 8));
        let object = [step.copied().number(0, 8), live.number(0, 8)];
        (function != 0).then_some(Self { form, function, user_data, object, stream: step.enter.stream })
    }
}

impl State {
    /// Whether a callback that no call holds may start.
    fn is_due(&self, stream: &Stream) -> bool {
        let Some(run) = stream.run.as_ref().filter(|run| run.callback.within.is_none()) else {
            return false;
        };
        let Some(registration) = self.registrations.get(&run.callback.registration) else { return false };
        let next = self.script.streams.get(&registration.stream).and_then(|thread| thread.ordered.front());
        // An object's end follows its releases, though they float.
        let is_still_held = || {
            let earlier = self
                .script
                .active
                .iter()
                .filter_map(|id| self.script.streams.get(id))
                .flat_map(|other| other.cues.iter().take_while(|cue| cue.entered < stream.born));
            earlier
                .filter(|cue| cue.policy == MatchPolicy::Housekeeping)
                .any(|cue| cue.step.copied().number(0, 8) == registration.object[0])
        };
        next.is_none_or(|&next| next > stream.born)
            && !(registration.form == CallbackForm::Object && is_still_held())
            && self.deliveries.awaited_signal(&self.script, run.callback.needs).is_none()
    }
}

impl Session {
    /// Runs the callback of `stream` on the peer's thread if `here`, and else has it start one.
    pub fn call_back<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        peer: &mut Peer,
        id: StreamId,
        here: bool,
    ) -> Result<MutexGuard<'a, State>> {
        let Some((born, run)) =
            state.script.streams.get_mut(&id).and_then(|stream| Some((stream.born, stream.run.as_mut()?)))
        else {
            return Ok(state);
        };
        let (call, needs) = (run.callback.registration, run.callback.needs);
        let (recorded, text) = (run.callback.arguments.clone(), run.callback.text.clone());
        state = self.await_signals(state, Some(id), needs);
        state = self.await_turn(state, Some(id), born);

        let State { script, objects, space, deliveries, registrations, .. } = &mut *state;
        let Some(run) = script.streams.get_mut(&id).and_then(|stream| stream.run.as_mut()) else {
            return Ok(state);
        };
        let Some(registration) = registrations.get(&call).copied() else {
            // Another thread has yet to give the function.
            run.callback.within = None;
            return Ok(state);
        };
        script.unstarted.remove(&id);
        if registration.form.runs_once() {
            registrations.remove(&call);
        }
        deliveries.deliver(peer, script, space, needs)?;
        let first = recorded.first().copied().unwrap_or(0);
        let object = if first == registration.object[0] {
            registration.object[1]
        } else {
            objects.find(first).unwrap_or(0)
        };
        let mut arguments = match registration.form {
            CallbackForm::Bare => Vec::new(),
            CallbackForm::Object | CallbackForm::Built => vec![object],
            CallbackForm::Status => vec![object, recorded.get(1).copied().unwrap_or(0)],
            CallbackForm::Message => vec![space.keep(peer, &text)?, 0, 0],
            CallbackForm::Pointers => {
                let pointers: Vec<u8> =
                    recorded.iter().skip(1).flat_map(|&pointer| space.live(pointer).to_le_bytes()).collect();
                vec![object, pointers.len() as u64 / 8, space.keep(peer, &pointers)?]
            }
        };
        arguments.push(registration.user_data);
        drop(state);
        peer.order(&Reply::Callback { stream: id, function: registration.function, arguments, here })?;
        Ok(self.lock())
    }

    /// Serves the library's thread for callbacks, until its process ends.
    pub fn serve_callbacks(&self, peer: &mut Peer) -> Result<()> {
        let (mut state, mut progress) = (self.lock(), (0, Instant::now()));
        loop {
            while !state.registrations.is_empty()
                && state.script.ordered < LOOKAHEAD
                && state.script.read()?
            {}
            let is_due =
                |id: &&StreamId| state.script.streams.get(id).is_some_and(|stream| state.is_due(stream));
            state = match state.script.unstarted.iter().find(is_due) {
                Some(&id) => self.call_back(state, peer, id, false)?,
                None if progress.1.elapsed() >= STUCK / 5 && peer.has_hung_up() => return Ok(()),
                None => self.wait(state, STUCK / 5),
            };
            if progress.0 != state.progress {
                progress = (state.progress, Instant::now());
            }
            let is_awaited =
                || state.registrations.values().any(|registration| registration.form == CallbackForm::Status);
            if let Some(cause) = self.sudden_end().filter(|_| progress.1.elapsed() >= STUCK)
                && state.script.ordered == 0
                && is_awaited()
                && !self.is_debugged()
            {
                bail!(Divergence::at_cut(&format!(
                    "the recording ends before an event's callback has run: {cause}"
                )));
            }
        }
    }
}
