//! For `--check-transfers`: joins one process's records of buffer uses and wasted copies to their commands.

use std::collections::{BTreeMap, VecDeque};

use xpuprof_report::analysis::findings::MAX_TRACKED_COPIES;
use xpuprof_report::model::event::{
    BufferAccess, BufferUse, Correlation, Event, Sink, Waste, WasteKind, Work,
};
use xpuprof_wire::record::Verdict;
use xpuprof_wire::transfers as wire;

/// What one command takes.
pub struct CommandUses {
    pub function: u16,
    /// Which of its call's commands it is.
    pub index: u32,
    pub copy: Option<u64>,
    pub indirect: bool,
    pub buffers: Box<[BufferUse]>,
}

pub fn uses(text: &[u8]) -> Box<[BufferUse]> {
    let used = |wire::BufferUse { buffer, bytes, mode }| BufferUse {
        buffer,
        bytes,
        reads: mode.reads,
        writes: mode.writes,
    };
    wire::BufferUse::decode(text).map(used).collect()
}

/// What one thread has said of the call that it is making, and of the one that it has just made.
#[derive(Default)]
pub struct PendingUses {
    coming: VecDeque<CommandUses>,
    current: VecDeque<CommandUses>,
    /// How many commands the latter has had.
    commands: u32,
}

impl PendingUses {
    pub fn add(&mut self, command_uses: CommandUses) {
        // The record of the call that those were for never came.
        if self.coming.back().is_some_and(|last| last.index >= command_uses.index) {
            self.coming.clear();
        }
        self.coming.push_back(command_uses);
    }

    #[inline]
    pub fn call(&mut self, function: u16) {
        if !(self.coming.is_empty() && self.current.is_empty()) {
            (self.current, self.commands) = (std::mem::take(&mut self.coming), 0);
            self.current.retain(|command_uses| command_uses.function == function);
        }
    }
}

/// The flows of the latest copies, by the library's numbers for them.
#[derive(Default)]
pub struct Copies(BTreeMap<u64, Correlation>);

impl Copies {
    /// Takes the thread's next command, which is `None` if the user has left it out.
    #[inline]
    pub fn command(&mut self, sink: &mut impl Sink, thread: &mut PendingUses, work: Option<&Work>) {
        let Some(next) = thread.current.front() else { return };
        thread.commands += 1;
        let command_uses = (next.index < thread.commands).then(|| thread.current.pop_front()).flatten();
        let (Some(CommandUses { copy, indirect, buffers, .. }), Some(work)) = (command_uses, work) else {
            return;
        };
        self.0.extend(copy.map(|copy| (copy, work.flow)));
        if self.0.len() > MAX_TRACKED_COPIES {
            self.0.pop_first();
        }
        sink.event(Event::Access(BufferAccess { flow: work.flow, time: work.submitted, buffers, indirect }));
    }

    /// Only the first verdict on a copy counts.
    pub fn report_waste(&mut self, sink: &mut impl Sink, copy: u64, verdict: Verdict) {
        let kind = match verdict {
            Verdict::Redundant => WasteKind::Redundant,
            Verdict::Outward => WasteKind::Outward,
            Verdict::Return => WasteKind::Return,
            Verdict::Unused => WasteKind::Unused,
            Verdict::Unchanged => WasteKind::Unchanged,
        };
        if let Some(flow) = self.0.remove(&copy) {
            sink.event(Event::Waste(Waste { flow, kind }));
        }
    }
}
