//! What an answered call does to the live objects and memory.

use anyhow::Result;
use xpuprof_api::Class;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::{Invocation, MemoryKind};
use xpuprof_wire::pieces::number_at;

use super::answer::CallResult;
use super::callback::Registration;
use super::manner::Manner;
use super::objects::Keeps;
use super::peer::Peer;
use super::script::Cue;
use super::session::State;
use super::space::{HOST_END, Lent};
use crate::call::Copied;

impl State {
    /// Takes note of what a matched call has set going.
    pub fn begin(&mut self, cue: &Cue, live: Copied, invocation: &Invocation, output: u64) {
        let Some(leave) = &cue.step.leave else { return };
        self.deliveries.note_made(leave.call);
        self.returning.insert(cue.left);
        self.latest = self.latest.max(if cue.manner == Manner::Ordered { cue.entered } else { self.latest });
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
        let told = live
            .argument("program")
            .and_then(|program| self.objects.get(program))
            .map(|program| program.binary_sizes.clone());
        for (index, &target) in (0..).zip(&invocation.targets) {
            let target = match &told {
                Some(sizes) => Region::run(target.address, sizes.get(index as usize).copied().unwrap_or(0)),
                None => target,
            };
            let is_on_device = self.space.is_on_device(target.address) && live.name() != "clEnqueueSVMMap";
            if (1..HOST_END).contains(&target.address) && !is_on_device {
                let key = (leave.call, index);
                self.space.targets.insert(key, target);
                match self.objects.get_mut(live.number(0, 8)).map(|queue| &mut queue.keeps) {
                    Some(Keeps::UntilReset(targets)) => targets.push(key),
                    Some(Keeps::ForGood) => {}
                    _ if live.name().starts_with("clCommand") => {}
                    _ => _ = self.space.single_use.insert(key),
                }
            }
        }
        self.leeway.padding |=
            matches!(live.name(), "zeModuleCreate" | "clCreateProgramWithIL" | "clCreateProgramWithILKHR");
    }

    /// Does what any answered call does to the live objects and memory.
    pub fn follow(&mut self, peer: &mut Peer, live: Copied, reply: &CallResult) -> Result<()> {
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
        if succeeded {
            self.follow_lists(live, reply);
            self.objects.count_references(live);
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

    /// Follows which lists keep their commands, whose targets may then be filled again.
    fn follow_lists(&mut self, live: Copied, reply: &CallResult) {
        let name = live.name();
        let list = match name {
            "zeCommandListCreate" => reply.writes.first().and_then(|write| number_at(&write.bytes, 0, 8)),
            _ => live.argument("hCommandList"),
        };
        let Some(keeps) = list.and_then(|list| self.objects.get_mut(list)).map(|list| &mut list.keeps) else {
            return;
        };
        match (name, &mut *keeps) {
            ("zeCommandListCreate", _) => *keeps = Keeps::UntilReset(Vec::new()),
            ("zeCommandListReset" | "zeCommandListDestroy", Keeps::UntilReset(targets)) => {
                targets.drain(..).for_each(|key| _ = self.space.targets.remove(&key))
            }
            // A clone or a graph outlasts the list.
            ("zeCommandListCreateCloneExp", _) => *keeps = Keeps::ForGood,
            _ if name.starts_with("zeCommandListBegin") => *keeps = Keeps::ForGood,
            _ if name.starts_with("zeCommandListEndGraphCapture") => *keeps = Keeps::Nothing,
            _ => {}
        }
    }
}
