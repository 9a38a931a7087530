//! Updates the live objects and memory for a call that has been answered.

use anyhow::Result;
use xpuprof_api::Class;
use xpuprof_api::schema::Type;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::{Invocation, MemoryKind};
use xpuprof_wire::pieces::number_at;

use super::answer::CallResult;

use super::connection::Connection;
use super::memory::{HOST_END, Lent};
use super::objects::Retention;
use super::schedule::{ExpectedCall, Registration};
use super::session::State;
use crate::backends::replay_rules::{Effect, MatchPolicy};
use crate::backends::{effect, match_policy};
use crate::call::CapturedCall;

impl State {
    /// Takes note of what a matched call has set going.
    pub fn begin(
        &mut self,
        expected: &ExpectedCall,
        live: CapturedCall,
        invocation: &Invocation,
        output: u64,
    ) {
        let Some(leave) = &expected.recorded.leave else { return };
        self.deliveries.note_made(leave.call);
        self.returning.insert(expected.left);
        self.latest = self.latest.max(if expected.policy == MatchPolicy::Ordered {
            expected.entered
        } else {
            self.latest
        });
        if self.schedule.races {
            self.schedule.skip_stale(self.latest);
        }
        leave.armed.iter().for_each(|&event| self.objects.arm(event, expected.entered));
        self.registrations.extend(
            Registration::of(&expected.recorded, live).map(|registration| (leave.call, registration)),
        );
        if expected.recorded.code() != Some(0) {
            return;
        }
        let lent = expected
            .recorded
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
                match self.objects.get_mut(live.number(0, 8)).map(|queue| &mut queue.retention) {
                    Some(Retention::UntilReset(targets)) => targets.push(key),
                    Some(Retention::ForGood) => {}
                    _ if effect == Some(Effect::RecordCommand) => {}
                    _ => _ = self.space.single_use.insert(key),
                }
            }
        }
        self.tolerance.padding |= effect == Some(Effect::LoadModule);
    }

    /// Does what any answered call does to the live objects and memory.
    pub fn follow(
        &mut self,
        connection: &mut Connection,
        live: CapturedCall,
        reply: &CallResult,
    ) -> Result<()> {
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
                (object.work, object.status, object.unmatched_polls) = (None, None, None);
            }
        }
        if let Some(effect) = effect.filter(|_| succeeded) {
            self.follow_lists(effect, live, reply);
            self.objects.count_references(effect, live.number(0, 8));
        }
        let is_unmap = effect == Some(Effect::Unmap);
        let frees = is_unmap || class == Class::Free || effect == Some(Effect::Free);
        match ["ptr", "svm_pointer", "mapped_ptr"].into_iter().find_map(|name| live.argument(name)) {
            Some(address) if frees && succeeded => self.space.free(connection, address, |kind| {
                matches!(kind, MemoryKind::Mapped | MemoryKind::Lent) == is_unmap
            }),
            _ => Ok(()),
        }
    }

    /// Follows which lists keep their commands, whose targets may then be filled again.
    fn follow_lists(&mut self, effect: Effect, live: CapturedCall, reply: &CallResult) {
        let list = match effect {
            Effect::CreateList => reply.writes.first().and_then(|write| number_at(&write.bytes, 0, 8)),
            _ => Some(live.number(0, 8)),
        };
        let Some(retention) =
            list.and_then(|list| self.objects.get_mut(list)).map(|list| &mut list.retention)
        else {
            return;
        };
        match (effect, &mut *retention) {
            (Effect::CreateList, _) => *retention = Retention::UntilReset(Vec::new()),
            (Effect::ResetList | Effect::Release, Retention::UntilReset(targets)) => {
                targets.drain(..).for_each(|key| _ = self.space.targets.remove(&key))
            }
            (Effect::ShareList, _) => *retention = Retention::ForGood,
            (Effect::EndCapture, _) => *retention = Retention::Nothing,
            _ => {}
        }
    }
}
