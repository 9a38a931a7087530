//! Finds the recorded call that matches a live one.

use anyhow::{Result, ensure};
use xpuprof_api::Class;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::{Invocation, StreamId};
use xpuprof_replay_wire::protocol::{Caller, Reply};

use super::compare::{Comparison, Difference, Match, Tolerance};
use super::connection::Connection;
use super::schedule::ExpectedCall;
use super::session::State;
use crate::backends::match_policy;
use crate::backends::replay_rules::MatchPolicy;
use crate::call::CapturedCall;
use crate::replay::recorded_call::RecordedCall;

/// How many unordered calls of a stream are searched for a match.
const WINDOW: usize = 256;

pub enum Found {
    ExpectedCall(ExpectedCall),
    /// An unordered call, which the recording does not have here.
    Nothing,
    /// The thread's next call is another; or it has none.
    Mismatch(Option<(ExpectedCall, Difference)>),
}

impl State {
    fn comparison<'a>(
        &'a self,
        live: CapturedCall<'a>,
        recorded_call: &'a RecordedCall,
        tolerance: Tolerance,
    ) -> Comparison<'a> {
        Comparison {
            live,
            recorded: recorded_call.captured(),
            objects: &self.objects,
            space: &self.space,
            tolerance,
        }
    }

    pub fn compare(
        &self,
        live: CapturedCall,
        recorded_call: &RecordedCall,
        tolerance: Tolerance,
    ) -> Result<Match, Difference> {
        self.comparison(live, recorded_call, tolerance).run()
    }

    pub fn search(
        &mut self,
        connection: &mut Connection,
        caller: &Caller,
        live: CapturedCall,
        invocation: &Invocation,
    ) -> Result<Found> {
        let own = self.thread_map.stream_of(caller);
        if match_policy(live, self.schedule.races) != MatchPolicy::Ordered {
            return self.search_unordered(own, live);
        }
        let mut verdict = match own {
            Some(own) => self.try_next(connection, own, live, invocation)?.map(|tried| (own, tried)),
            None => None,
        };
        // A pool gives a job to any of its threads. One whose name the recording lacks goes by what it does.
        if let (
            Caller::Thread { name, .. },
            None | Some((_, (_, Err(Difference::Function | Difference::Argument(_))))),
        ) = (caller, &verdict)
        {
            for (slot, stream) in self.thread_map.open_to(name, own) {
                if let Some(tried @ (_, Ok(_))) = self.try_next(connection, stream, live, invocation)? {
                    self.thread_map.give(caller, slot);
                    verdict = Some((stream, tried));
                    break;
                }
            }
        }
        let Some((stream, (unordered, matched))) = verdict else { return Ok(Found::Mismatch(None)) };
        (0..unordered).for_each(|_| self.schedule.skip(stream));
        let expected = self.schedule.remove(stream, 0).expect("it has just been read");
        Ok(match matched {
            Ok(matched) => self.accept(expected, matched),
            Err(difference) => Found::Mismatch(Some((expected, difference))),
        })
    }

    fn accept(&mut self, expected: ExpectedCall, matched: Match) -> Found {
        matched.bindings.into_iter().for_each(|(live, recorded)| self.objects.bind(live, recorded));
        Found::ExpectedCall(expected)
    }

    /// Compares with a stream's next ordered call. Also gives how many unordered calls come before that.
    fn try_next(
        &mut self,
        connection: &mut Connection,
        stream: StreamId,
        live: CapturedCall,
        invocation: &Invocation,
    ) -> Result<Option<(usize, Result<Match, Difference>)>> {
        let Some((unordered, _)) = self.schedule.next_ordered(stream)? else { return Ok(None) };
        let recorded_call = &self.schedule.streams[&stream].pending[unordered].recorded;
        let comparison = self.comparison(live, recorded_call, self.tolerance);
        let mut values = invocation.values.iter().zip(&recorded_call.enter.invocation.values);
        let other_value = values.position(|(live, recorded)| !comparison.opaque([live, recorded], true));
        let mut matched =
            comparison.run().and_then(|matched| other_value.map(Difference::Value).map_or(Ok(matched), Err));
        // What was written to a map is an upload. Only the recorder knows the map's shape.
        let map = ["mapped_ptr", "svm_ptr"]
            .into_iter()
            .find_map(|name| live.argument(name))
            .zip(recorded_call.enter.invocation.sources.first());
        ensure!(
            matched.is_err() || !map.is_some_and(|(_, recorded)| recorded.overlaps()),
            "the recording is damaged: it has a map whose rows overlap"
        );
        let sources = map.map_or_else(
            || invocation.sources.clone(),
            |(address, recorded)| vec![Region { address, ..*recorded }],
        );
        // A call that the driver refused may have named memory that is not the program's to give.
        let digest = recorded_call.enter.digest.filter(|_| {
            !self.tolerance.data
                && recorded_call
                    .code()
                    .is_none_or(|code| code == 0 || recorded_call.roles().class == Class::Build)
        });
        if let (Ok(_), Some(recorded)) = (&matched, digest)
            && !sources.iter().any(|source| self.space.has_results(source.address))
            && connection.execute(&Reply::Digest(sources))? != recorded
        {
            matched = Err(Difference::Data);
        }
        Ok(Some((unordered, matched)))
    }

    /// Looks before the next ordered call of the caller's stream, and then of the others: a runtime may give the job
    /// to any of its threads.
    fn search_unordered(&mut self, own: Option<StreamId>, live: CapturedCall) -> Result<Found> {
        if let Some(own) = own {
            for index in 0..WINDOW {
                match self.schedule.expected(own, index)? {
                    Some(expected) if expected.policy != MatchPolicy::Ordered => {}
                    _ => break,
                }
                if let Some(found) = self.take_if_same(own, index, live) {
                    return Ok(found);
                }
            }
        }
        // Another thread's polls are its own business.
        if !self.schedule.races || match_policy(live, true) == MatchPolicy::Poll {
            return Ok(Found::Nothing);
        }
        let active = self.schedule.active.iter().filter_map(|id| self.schedule.streams.get_key_value(id));
        let others = active.filter(|&(&id, stream)| Some(id) != own && stream.run.is_none());
        let windows = others.flat_map(|(&id, stream)| {
            let unordered = stream
                .pending
                .iter()
                .take(WINDOW)
                .take_while(|expected| expected.policy != MatchPolicy::Ordered);
            unordered
                .enumerate()
                .filter(|(_, expected)| expected.recorded.function() == live.function)
                .map(move |(index, _)| (id, index))
        });
        let candidates: Vec<_> = windows.collect();
        Ok(candidates
            .into_iter()
            .find_map(|(id, index)| self.take_if_same(id, index, live))
            .unwrap_or(Found::Nothing))
    }

    fn take_if_same(&mut self, stream: StreamId, index: usize, live: CapturedCall) -> Option<Found> {
        let expected = self
            .schedule
            .streams
            .get(&stream)?
            .pending
            .get(index)
            .filter(|expected| expected.recorded.leave.is_some())?;
        let is_like = expected.policy == match_policy(live, self.schedule.races);
        let matched = self.compare(live, &expected.recorded, self.tolerance).ok().filter(|_| is_like)?;
        let expected = self.schedule.remove(stream, index)?;
        Some(self.accept(expected, matched))
    }
}
