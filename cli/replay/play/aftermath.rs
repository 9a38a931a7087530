//! What an answered call does to the live objects and memory.

use anyhow::Result;
use xpuprof_api::Class;
use xpuprof_api::schema::Type;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::{Invocation, MemoryKind};
use xpuprof_wire::pieces::number_at;

use super::answer::CallResult;
use super::callback::Registration;
use super::objects::Keeps;
use super::peer::Peer;
use super::script::Cue;
use super::session::State;
use super::space::{HOST_END, Lent};
use crate::backends::replay_rules::{Effect, MatchPolicy};
use crate::backends::{effect, match_policy};
use crate::call::Copied;

impl State {
    /// Takes note of what a matched call has set going.
    pub fn begin(&mut self, cue: &Cue, live: Copied, invocation: &Invocation, output: u64) {
        let Some(leave) = &cue.step.leave else { return };
        self.deliveries.note_made(leave.call);
        self.returning.insert(cue.left);
        self.latest =
            self.latest.max(if cue.policy == MatchPolicy::Ordered { cue.entered } else { self.latest });
        if self.script.races {
            self.script.skip_stale(self.latest);
        }
        leave.armed.iter().for_each(|&event| self.objects.arm(event, cue.entered));
        self.registrations
            .extend(Registration::of(&cue.step, live).map(|registration| (leave.call, registration)));
        if cue.step.code() != Some(0) {
            return;
        }
        let lent = cue
            .step
            .enter
            .invocation
            .lent
            .zip(invocation.lent)
            .map(|(recorded, live)| Lent { recorded: recorded.address, live });
        // A sub-buffer has its parent's.
        let lent = lent.or(self.objects.lent_to(live));
        self.objects.get_mut(output).into_iter().for_each(|object| object.lent = lent);
        let effect = effect(live);
        let told = live
            .argument("program")
            .and_then(|program| self.objects.get(program))
            .map(|program| program.binary_sizes.clone());
        for (index, &target) in (0..).zip(&invocation.targets) {
            let target = match &told {
                Some(sizes) => Region::run(target.address, sizes.get(index as usize).copied().unwrap_or(0)),
                None => target,
            };
            let is_on_device = self.space.is_on_device(target.address) && effect != Some(Effect::MapInPlace);
            if (1..HOST_END).contains(&target.address) && !is_on_device {
                let key = (leave.call, index);
                self.space.targets.insert(key, target);
                match self.objects.get_mut(live.number(0, 8)).map(|queue| &mut queue.keeps) {
                    Some(Keeps::UntilReset(targets)) => targets.push(key),
                    Some(Keeps::ForGood) => {}
                    _ if effect == Some(Effect::RecordCommand) => {}
                    _ => _ = self.space.single_use.insert(key),
                }
            }
        }
        self.leeway.padding |= effect == Some(Effect::LoadModule);
    }

    /// Does what any answered call does to the live objects and memory.
    pub fn follow(&mut self, peer: &mut Peer, live: Copied, reply: &CallResult) -> Result<()> {
        let (effect, class) = (effect(live), xpuprof_api::plan::ROLES[usize::from(live.function)].class);
        let succeeded = reply.output as i32 == 0 || live.layout.returns == Type::Void;
        if let Some(object) = self.objects.get_mut(live.number(0, 8)) {
            if match_policy(live, false) == MatchPolicy::Poll {
                let status =
                    reply.writes.iter().find(|write| Some(write.address) == live.argument("param_value"));
                let status =
                    status.and_then(|write| write.bytes.first_chunk().copied()).map(i32::from_le_bytes);
                object.status = Some(status.unwrap_or(reply.output as i32));
            } else if class == Class::Submit || succeeded && effect == Some(Effect::ResetEvent) {
                (object.work, object.status, object.vain_polls) = (None, None, None);
            }
        }
        if let Some(effect) = effect.filter(|_| succeeded) {
            self.follow_lists(effect, live, reply);
            self.objects.count_references(effect, live.number(0, 8));
        }
        let is_unmap = effect == Some(Effect::Unmap);
        let frees = is_unmap || class == Class::Free || effect == Some(Effect::Free);
        match ["ptr", "svm_pointer", "mapped_ptr"].into_iter().find_map(|name| live.argument(name)) {
            Some(address) if frees && succeeded => self.space.free(peer, address, |kind| {
                matches!(kind, MemoryKind::Mapped | MemoryKind::Lent) == is_unmap
            }),
            _ => Ok(()),
        }
    }

    /// Follows which lists keep their commands, whose targets may then be filled again.
    fn follow_lists(&mut self, effect: Effect, live: Copied, reply: &CallResult) {
        let list = match effect {
            Effect::CreateList => reply.writes.first().and_then(|write| number_at(&write.bytes, 0, 8)),
            _ => Some(live.number(0, 8)),
        };
        let Some(keeps) = list.and_then(|list| self.objects.get_mut(list)).map(|list| &mut list.keeps) else {
            return;
        };
        match (effect, &mut *keeps) {
            (Effect::CreateList, _) => *keeps = Keeps::UntilReset(Vec::new()),
            (Effect::ResetList | Effect::Release, Keeps::UntilReset(targets)) => {
                targets.drain(..).for_each(|key| _ = self.space.targets.remove(&key))
            }
            (Effect::ShareList, _) => *keeps = Keeps::ForGood,
            (Effect::EndCapture, _) => *keeps = Keeps::Nothing,
            _ => {}
        }
    }
}
