//! Runs the program's callbacks.
//!
//! One that ran within a call in the recording does so again. Any other runs on a thread of its own, once the program
//! has come as far as it had then.

use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use xpuprof_api::plan::CallbackForm;
use xpuprof_replay_wire::entry::StreamId;
use xpuprof_replay_wire::protocol::Reply;

use super::connection::Connection;
use super::divergence::Divergence;
use super::schedule::Stream;
use super::session::{Session, State};
use crate::backends::replay_rules::MatchPolicy;

/// The recording is read ahead for callbacks until it is this many ordered calls beyond the program.
const LOOKAHEAD: usize = 256;

/// A program that has replayed all of a recording that ends early, and makes no call for this long, waits for a callback.
const STUCK: Duration = Duration::from_secs(10);

impl State {
    /// Whether a callback that no call holds may start.
    fn is_due(&self, stream: &Stream) -> bool {
        let Some(run) = stream.run.as_ref().filter(|run| run.callback.within.is_none()) else {
            return false;
        };
        let Some(registration) = self.registrations.get(&run.callback.registration) else { return false };
        let next = self.schedule.streams.get(&registration.stream).and_then(|thread| thread.ordered.front());
        // An object's end follows its releases, though those are unordered.
        let is_still_held = || {
            let earlier =
                self.schedule.active.iter().filter_map(|id| self.schedule.streams.get(id)).flat_map(
                    |other| other.pending.iter().take_while(|expected| expected.entered < stream.began),
                );
            earlier
                .filter(|expected| expected.policy == MatchPolicy::Housekeeping)
                .any(|expected| expected.recorded.captured().number(0, 8) == registration.object[0])
        };
        next.is_none_or(|&next| next > stream.began)
            && !(registration.form == CallbackForm::Object && is_still_held())
            && self.deliveries.awaited_signal(&self.schedule, run.callback.needs).is_none()
    }
}

impl Session {
    /// Runs the callback of `stream` on the connection's thread if `here`, and else has it start one.
    pub fn call_back<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        connection: &mut Connection,
        id: StreamId,
        here: bool,
    ) -> Result<MutexGuard<'a, State>> {
        let Some((began, run)) =
            state.schedule.streams.get_mut(&id).and_then(|stream| Some((stream.began, stream.run.as_mut()?)))
        else {
            return Ok(state);
        };
        let (call, needs) = (run.callback.registration, run.callback.needs);
        let (recorded, text) = (run.callback.arguments.clone(), run.callback.text.clone());
        state = self.await_signals(state, Some(id), needs);
        state = self.await_turn(state, Some(id), began);

        let State { schedule, objects, space, deliveries, registrations, .. } = &mut *state;
        let Some(run) = schedule.streams.get_mut(&id).and_then(|stream| stream.run.as_mut()) else {
            return Ok(state);
        };
        let Some(registration) = registrations.get(&call).copied() else {
            // Another thread has yet to give the function.
            run.callback.within = None;
            return Ok(state);
        };
        schedule.unstarted.remove(&id);
        if registration.form.runs_once() {
            registrations.remove(&call);
        }
        deliveries.deliver(connection, schedule, space, needs)?;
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
            CallbackForm::Message => vec![space.keep(connection, &text)?, 0, 0],
            CallbackForm::Pointers => {
                let pointers: Vec<u8> =
                    recorded.iter().skip(1).flat_map(|&pointer| space.live(pointer).to_le_bytes()).collect();
                vec![object, pointers.len() as u64 / 8, space.keep(connection, &pointers)?]
            }
        };
        arguments.push(registration.user_data);
        drop(state);
        connection.execute(&Reply::Callback {
            stream: id,
            function: registration.function,
            arguments,
            here,
        })?;
        Ok(self.lock())
    }

    /// Serves the library's thread for callbacks, until its process ends.
    pub fn serve_callbacks(&self, connection: &mut Connection) -> Result<()> {
        let (mut state, mut progress) = (self.lock(), (0, Instant::now()));
        loop {
            while !state.registrations.is_empty()
                && state.schedule.ordered < LOOKAHEAD
                && state.schedule.read()?
            {}
            let is_due =
                |id: &&StreamId| state.schedule.streams.get(id).is_some_and(|stream| state.is_due(stream));
            state = match state.schedule.unstarted.iter().find(is_due) {
                Some(&id) => self.call_back(state, connection, id, false)?,
                None if progress.1.elapsed() >= STUCK / 5 && connection.has_hung_up() => return Ok(()),
                None => self.wait(state, STUCK / 5),
            };
            if progress.0 != state.progress {
                progress = (state.progress, Instant::now());
            }
            let is_awaited =
                || state.registrations.values().any(|registration| registration.form == CallbackForm::Status);
            if let Some(cause) = self.early_end().filter(|_| progress.1.elapsed() >= STUCK)
                && state.schedule.ordered == 0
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
