//! The calls that capture, instantiate and change graphs, and what some graphs ask of tracing.

use std::sync::atomic::Ordering::Relaxed;

use xpuprof_api::cuda::id;
use xpuprof_wire::late::Late;

use super::abi::{CAPTURE_INVALIDATED, CAPTURE_UNJOINED, DEVICE_LAUNCH, InstantiateParameters};
use super::call::Call;
use super::recording::Recorded;
use super::safepoint::Urgency;
use super::tracer::publish;

impl Call<'_> {
    /// Comes before any call that makes, changes or destroys an object.
    pub fn before_graphs(&self) {
        match self.entry_point.id {
            // If records are off now, CUPTI will give one for all the turns of a loop in the graph.
            id::cuGraphInstantiateWithFlags | id::cuGraphInstantiateWithParams
                if self.tracer.windows.times_all_graphs() && self.scope.may_time() =>
            {
                self.tracer.recording.switch(self.tracer.cupti, self.writer, Recorded::All, Urgency::Urgent)
            }
            id::cuGraphExecDestroy
            | id::cuGraphExecUpdate
            | id::cuGraphExecUpdate_v2
            | id::cuGraphNodeSetEnabled
            | id::cuGraphExecNodeSetParams
            | id::cuGraphExecKernelNodeSetParams
            | id::cuGraphExecKernelNodeSetParams_v2
            | id::cuGraphExecMemcpyNodeSetParams
            | id::cuGraphExecMemsetNodeSetParams
            | id::cuGraphExecChildGraphNodeSetParams => {
                let graph = self.parameters.word(0);
                self.tracer.change_graph(graph);
                publish(self.writer, Late::GraphChanged { graph });
            }
            _ => {}
        }
    }

    /// Comes after such a call, whatever its result: a capture that has gone wrong ends too.
    pub fn after_graphs(&self, result: i32) {
        let captures = &self.tracer.captures;
        match (self.entry_point.id, result) {
            (id::cuStreamBeginCapture | id::cuStreamBeginCaptureToGraph, 0) => {
                _ = captures.fetch_add(1, Relaxed)
            }
            (id::cuStreamEndCapture, 0 | CAPTURE_INVALIDATED | CAPTURE_UNJOINED) => {
                _ = captures.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1))
            }
            (id::cuGraphConditionalHandleCreate, 0) => self.time_all_graphs(),
            (id::cuGraphInstantiateWithFlags, 0) => self.tell_of_device_launches(self.parameters.word(2)),
            // SAFETY: the driver has accepted the call, and so this struct.
            (id::cuGraphInstantiateWithParams, 0) => self.tell_of_device_launches(unsafe {
                (*self.parameters.get::<*const InstantiateParameters>(16)).flags
            }),
            _ => {}
        }
    }

    /// The device decides what a conditional node runs, so only its records can count that.
    fn time_all_graphs(&self) {
        if self.tracer.windows.time_all_graphs() && self.writer.process.settings.sample_period_ns != 0 {
            self.writer.notice(
                "The program has CUDA graphs with conditional nodes, so --sample times all its graphs.",
            );
        }
    }

    fn tell_of_device_launches(&self, flags: u64) {
        if flags & DEVICE_LAUNCH != 0 {
            self.writer.untraced(
                "The program has a CUDA graph that kernels can launch. CUPTI does not report such launches, so what they \
                 run is missing.",
            );
        }
    }
}
