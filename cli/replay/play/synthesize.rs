//! Answers an unordered call that the recording does not have at this point, such as one more poll.
//!
//! The answer still comes from the recording: from the same query at another time, or from what is known of an
//! event's command.

use std::time::{Duration, Instant};

use anyhow::Result;
use xpuprof_api::schema::{Form, Type};
use xpuprof_replay_wire::entry::CompletionId;
use xpuprof_wire::pieces::{find_piece, number_at};

use super::answer::{CallResult, ResultBuilder};
use super::compare::Tolerance;
use super::connection::Connection;
use super::index::Process;
use super::session::State;
use crate::backends::replay_rules::{DriverListing, Effect, MatchPolicy, PollAnswer};
use crate::backends::{effect, match_policy, rules_for};
use crate::call::CapturedCall;
use crate::replay::recorded_call::RecordedCall;

/// A loop that has polled without success for this long, and this often, will not stop before the work is over.
const BUSY_WAIT: (Duration, u32) = (Duration::from_secs(1), 3);
/// One that goes on for this long, for work that was never seen to end, has diverged.
const ENDLESS_WAIT: (Duration, u32) = (Duration::from_secs(10), 100);

/// A reply, and the completions to deliver first.
pub type Synthesized = Option<(CallResult, Vec<CompletionId>)>;

/// The reply to a call with which a loader lists platforms or drivers. One library stands for all that were recorded.
pub fn list_drivers(live: CapturedCall, listing: &DriverListing, handles: &[u64]) -> CallResult {
    let mut reply = CallResult::of(if handles.is_empty() { listing.not_found } else { 0 });
    reply.fill_named(
        live,
        listing.array,
        &Vec::from_iter(handles.iter().flat_map(|handle| handle.to_le_bytes())),
    );
    let written = reply.writes.first().map(|write| write.bytes.len() / 8).filter(|_| listing.counts_written);
    reply.fill_named(live, listing.count, &(written.unwrap_or(handles.len()) as u32).to_le_bytes());
    reply
}

/// The handles that the recorded calls of these functions gave, in their order.
pub fn recorded_drivers(process: &Process, functions: &[&str]) -> Vec<u64> {
    let mut calls: Vec<&RecordedCall> = process
        .machine_queries
        .values()
        .flatten()
        .filter(|recorded_call| functions.contains(&recorded_call.captured().name()))
        .collect();
    calls.sort_by_key(|recorded_call| recorded_call.enter.call);
    let mut all = Vec::new();
    for call in calls
        .iter()
        .filter(|recorded_call| recorded_call.code() == Some(0))
        .map(|recorded_call| recorded_call.captured())
    {
        for field in call.layout.fields {
            let (Form::Out(count), Type::Handle(_)) = (field.form, field.kind) else { continue };
            let piece =
                call.parent().word(field).filter(|&at| at != 0).and_then(|at| find_piece(call.after?, at));
            let handles = piece
                .unwrap_or_default()
                .as_chunks()
                .0
                .iter()
                .take(call.count(call.parent(), count).unwrap_or(0) as usize);
            all.extend(handles.map(|&handle| u64::from_le_bytes(handle)));
        }
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|&handle| seen.insert(handle));
    all
}

/// Whether a recorded query's answer serves a live one with other room.
fn serves(recorded_call: &RecordedCall, live: CapturedCall) -> bool {
    let Some(query) = recorded_call.roles().query else { return false };
    let room = |call: CapturedCall| match call.number(query.array.into(), 8) {
        0 => None,
        _ => Some(call.number(query.room.offset.into(), query.room.size.into())),
    };
    let no_devices =
        if let Some(Effect::ListDevices { not_found }) = effect(live) { Some(not_found) } else { None };
    match (
        recorded_call.leave.as_ref().and_then(|leave| leave.filled),
        room(recorded_call.captured()),
        room(live),
    ) {
        (Some(_), _, None) => true,
        (Some(filled), Some(had), Some(has)) => {
            had >= filled && (has >= filled || has > 0 && no_devices.is_some())
        }
        // That there is no such device does not depend on the room.
        (None, ..) => no_devices.is_some() && recorded_call.code() == no_devices,
        _ => false,
    }
}

impl State {
    /// `None` if the recording does not tell the answer.
    pub fn synthesize(
        &mut self,
        connection: &mut Connection,
        process: &Process,
        live: CapturedCall,
    ) -> Result<Synthesized> {
        let first = live.number(0, 8);
        let reply = match match_policy(live, self.schedule.races) {
            MatchPolicy::Ordered => None,
            MatchPolicy::MachineQuery => self.answer_query(connection, process, live)?,
            MatchPolicy::Poll => return self.poll(live),
            MatchPolicy::Wait => return self.wait(live),
            _ if self.objects.get(first).is_none() && !self.tolerance.inherited => None,
            MatchPolicy::Housekeeping => Some(CallResult::of(0)),
            MatchPolicy::EventReuse => {
                let mut reply = CallResult::of(0);
                for field in live.layout.fields.iter().filter(|field| matches!(field.form, Form::Out(_))) {
                    reply.fill(live, field, &self.objects.make(connection, live.function)?.to_le_bytes());
                }
                Some(reply)
            }
        };
        Ok(reply.map(|reply| (reply, Vec::new())))
    }

    fn answer_query(
        &mut self,
        connection: &mut Connection,
        process: &Process,
        live: CapturedCall,
    ) -> Result<Option<CallResult>> {
        let machine_queries = || process.machine_queries.get(&live.function).into_iter().flatten();
        let any_room = Tolerance { room: true, ..self.tolerance };
        let exact =
            machine_queries().find(|recorded_call| self.compare(live, recorded_call, self.tolerance).is_ok());
        let recorded_call = exact.or_else(|| {
            machine_queries().find(|recorded_call| {
                serves(recorded_call, live) && self.compare(live, recorded_call, any_room).is_ok()
            })
        });
        let Some((recorded_call, leave)) =
            recorded_call.and_then(|recorded_call| Some((recorded_call, recorded_call.leave.as_ref()?)))
        else {
            return Ok(None);
        };
        recorded_call.name_handles(&mut self.schedule.names);
        let (objects, space) = (&mut self.objects, &mut self.space);
        ResultBuilder { live, recorded: recorded_call.captured(), leave, connection, objects, space }
            .reply()
            .map(Some)
    }

    /// The completion that ends a live event's work: `Some(None)` if it has been delivered, and `None` if the
    /// recording never saw it.
    fn end_of(&mut self, event: u64) -> Result<Option<Option<CompletionId>>> {
        let Some(work @ (recorded, since)) = self.objects.get(event).and_then(|event| event.work) else {
            return Ok(None);
        };
        while !self.deliveries.is_over(work) {
            if let Some(id) = self.schedule.due_for(recorded, since) {
                return Ok(Some(Some(id)));
            }
            if !self.schedule.read()? {
                return Ok(None);
            }
        }
        Ok(Some(None))
    }

    fn wait(&mut self, live: CapturedCall) -> Result<Synthesized> {
        let events = match live.argument("event_list") {
            Some(list) => find_piece(live.before, list).filter(|_| list != 0).unwrap_or_default(),
            None => &live.arguments[..8],
        };
        let mut needs = Vec::new();
        for event in events.chunks(8).filter_map(|event| number_at(event, 0, 8)) {
            let Some(end) = self.end_of(event)? else { return Ok(None) };
            needs.extend(end);
        }
        Ok((!events.is_empty()).then(|| (CallResult::of(0), needs)))
    }

    fn poll(&mut self, live: CapturedCall) -> Result<Synthesized> {
        let handle = live.number(0, 8);
        let Some((object, rules)) = self.objects.get_mut(handle).zip(rules_for(live)) else {
            return Ok(None);
        };
        let (since, polls) = object.unmatched_polls.get_or_insert((Instant::now(), 0));
        *polls += 1;
        let [is_busy_wait, is_endless] =
            [BUSY_WAIT, ENDLESS_WAIT].map(|(time, count)| since.elapsed() >= time && *polls >= count);
        let (status, work) = (object.status, object.work);

        let end = match work {
            Some(work) if self.deliveries.is_over(work) => Some(None),
            Some(_) if is_busy_wait => self.end_of(handle)?,
            // A queue, or an event that no command has been given.
            None if status == Some(0) => Some(None),
            _ => None,
        };
        if end.is_none() && is_endless {
            return Ok(None);
        }
        let end = end.filter(|&end| self.deliveries.awaited_signal(&self.schedule, end).is_none());
        let PollAnswer { code, status } = rules.poll(end.is_some(), status);
        let mut reply = CallResult::of(code);
        reply.fill_named(live, "param_value", &status.to_le_bytes());
        reply.fill_named(live, "param_value_size_ret", &4u64.to_le_bytes());
        Ok(Some((reply, end.flatten().into_iter().collect())))
    }
}
