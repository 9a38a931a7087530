//! The calls that wait for commands, or order them with events.

use xpuprof_api::Handle;
use xpuprof_api::cuda::id;
use xpuprof_wire::clock::Ticks;
use xpuprof_wire::late::{Awaited, Late, Stream};

use super::call::Call;
use super::tracer::publish;

impl Call<'_> {
    /// Tells what a call that has succeeded waited for, or what its event now stands for. That bounds the times of
    /// commands.
    #[inline(never)]
    pub fn tell_of_order(&self, begin: Ticks) -> Option<()> {
        let stream = || -> Option<Stream> {
            // SAFETY: these calls take no struct.
            let handle = unsafe { self.stream_handle() };
            (!self.is_captured(handle)).then(|| Some(self.stream(handle)?.0.stream))?
        };
        let context = Awaited::Context { context: self.data.contextUid };
        let late = match self.entry_point.id {
            id::cuStreamSynchronize => Late::Awaited { work: Awaited::Stream { stream: stream()? } },
            id::cuEventSynchronize => {
                Late::Awaited { work: Awaited::Event { event: self.parameters.word(0) } }
            }
            id::cuCtxSynchronize => Late::Awaited { work: context },
            id::cuCtxSynchronize_v2
                if [Handle::NULL, self.data.context].contains(&self.parameters.get(0)) =>
            {
                Late::Awaited { work: context }
            }
            id::cuEventRecord | id::cuEventRecordWithFlags => {
                Late::Marked { event: self.parameters.word(0), stream: stream()?, since: begin }
            }
            id::cuStreamWaitEvent if self.writer.process.settings.stacks => {
                Late::Waits { event: self.parameters.word(1), stream: stream()? }
            }
            _ => return None,
        };
        publish(self.writer, late);
        Some(())
    }
}
