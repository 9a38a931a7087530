//! Finds the recorded step that a live call is.

use anyhow::{Result, ensure};
use xpuprof_api::Class;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::{Invocation, StreamId};
use xpuprof_replay_wire::protocol::{Caller, Reply};

use super::compare::{Comparison, Difference, Leeway, Likeness};
use super::peer::Peer;
use super::script::Cue;
use super::session::State;
use crate::backends::match_policy;
use crate::backends::replay_rules::MatchPolicy;
use crate::call::Copied;
use crate::replay::step::Step;

/// How many floating steps are looked through for one that floats.
const WINDOW: usize = 256;

pub enum Found {
    Cue(Cue),
    /// A call that floats, which the recording does not have here.
    Nothing,
    /// The thread's next step is another; or it has none.
    Mismatch(Option<(Cue, Difference)>),
}

impl State {
    fn comparison<'a>(&'a self, live: Copied<'a>, step: &'a Step, leeway: Leeway) -> Comparison<'a> {
        Comparison { live, recorded: step.copied(), objects: &self.objects, space: &self.space, leeway }
    }

    pub fn compare(&self, live: Copied, step: &Step, leeway: Leeway) -> Result<Likeness, Difference> {
        self.comparison(live, step, leeway).run()
    }

    pub fn search(
        &mut self,
        peer: &mut Peer,
        caller: &Caller,
        live: Copied,
        invocation: &Invocation,
    ) -> Result<Found> {
        let own = self.cast.stream_of(caller);
        if match_policy(live, self.script.races) != MatchPolicy::Ordered {
            return self.search_floating(own, live);
        }
        let mut verdict = match own {
            Some(own) => self.try_next(peer, own, live, invocation)?.map(|tried| (own, tried)),
            None => None,
        };
        // A pool gives a job to any of its threads. One whose name the recording lacks goes by what it does.
        if let (
            Caller::Thread { name, .. },
            None | Some((_, (_, Err(Difference::Function | Difference::Argument(_))))),
        ) = (caller, &verdict)
        {
            for (part, stream) in self.cast.open_to(name, own) {
                if let Some(tried @ (_, Ok(_))) = self.try_next(peer, stream, live, invocation)? {
                    self.cast.give(caller, part);
                    verdict = Some((stream, tried));
                    break;
                }
            }
        }
        let Some((stream, (floating, likeness))) = verdict else { return Ok(Found::Mismatch(None)) };
        (0..floating).for_each(|_| self.script.skip(stream));
        let cue = self.script.remove(stream, 0).expect("it has just been read");
        Ok(match likeness {
            Ok(likeness) => self.accept(cue, likeness),
            Err(difference) => Found::Mismatch(Some((cue, difference))),
        })
    }

    fn accept(&mut self, cue: Cue, likeness: Likeness) -> Found {
        likeness.bindings.into_iter().for_each(|(live, recorded)| self.objects.bind(live, recorded));
        Found::Cue(cue)
    }

    /// Compares with a stream's next ordered step. Also gives how many float before that.
    fn try_next(
        &mut self,
        peer: &mut Peer,
        stream: StreamId,
        live: Copied,
        invocation: &Invocation,
    ) -> Result<Option<(usize, Result<Likeness, Difference>)>> {
        let Some((floating, _)) = self.script.next_ordered(stream)? else { return Ok(None) };
        let step = &self.script.streams[&stream].cues[floating].step;
        let comparison = self.comparison(live, step, self.leeway);
        let mut values = invocation.values.iter().zip(&step.enter.invocation.values);
        let other_value = values.position(|(live, recorded)| !comparison.opaque([live, recorded], true));
        let mut likeness = comparison
            .run()
            .and_then(|likeness| other_value.map(Difference::Value).map_or(Ok(likeness), Err));
        // What was written to a map is an upload. Only the recorder knows the map's shape.
        let map = ["mapped_ptr", "svm_ptr"]
            .into_iter()
            .find_map(|name| live.argument(name))
            .zip(step.enter.invocation.sources.first());
        ensure!(
            likeness.is_err() || !map.is_some_and(|(_, recorded)| recorded.overlaps()),
            "the recording is damaged: it has a map whose rows overlap"
        );
        let sources = map.map_or_else(
            || invocation.sources.clone(),
            |(address, recorded)| vec![Region { address, ..*recorded }],
        );
        // A call that the driver refused may have named memory that is not the program's to give.
        let digest = step.enter.digest.filter(|_| {
            !self.leeway.data
                && step.code().is_none_or(|code| code == 0 || step.roles().class == Class::Build)
        });
        if let (Ok(_), Some(recorded)) = (&likeness, digest)
            && !sources.iter().any(|source| self.space.has_results(source.address))
            && peer.order(&Reply::Digest(sources))? != recorded
        {
            likeness = Err(Difference::Data);
        }
        Ok(Some((floating, likeness)))
    }

    /// Looks before the next ordered step of the caller's stream, and then of the others: a runtime may give the job
    /// to any of its threads.
    fn search_floating(&mut self, own: Option<StreamId>, live: Copied) -> Result<Found> {
        if let Some(own) = own {
            for index in 0..WINDOW {
                match self.script.cue(own, index)? {
                    Some(cue) if cue.policy != MatchPolicy::Ordered => {}
                    _ => break,
                }
                if let Some(found) = self.take_if_same(own, index, live) {
                    return Ok(found);
                }
            }
        }
        // Another thread's polls are its own business.
        if !self.script.races || match_policy(live, true) == MatchPolicy::Poll {
            return Ok(Found::Nothing);
        }
        let active = self.script.active.iter().filter_map(|id| self.script.streams.get_key_value(id));
        let others = active.filter(|&(&id, stream)| Some(id) != own && stream.run.is_none());
        let windows = others.flat_map(|(&id, stream)| {
            let floating =
                stream.cues.iter().take(WINDOW).take_while(|cue| cue.policy != MatchPolicy::Ordered);
            floating
                .enumerate()
                .filter(|(_, cue)| cue.step.function() == live.function)
                .map(move |(index, _)| (id, index))
        });
        let candidates: Vec<_> = windows.collect();
        Ok(candidates
            .into_iter()
            .find_map(|(id, index)| self.take_if_same(id, index, live))
            .unwrap_or(Found::Nothing))
    }

    fn take_if_same(&mut self, stream: StreamId, index: usize, live: Copied) -> Option<Found> {
        let cue = self.script.streams.get(&stream)?.cues.get(index).filter(|cue| cue.step.leave.is_some())?;
        let is_like = cue.policy == match_policy(live, self.script.races);
        let likeness = self.compare(live, &cue.step, self.leeway).ok().filter(|_| is_like)?;
        let cue = self.script.remove(stream, index)?;
        Some(self.accept(cue, likeness))
    }
}
