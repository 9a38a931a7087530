//! One call of the program's, as a callback of CUPTI's shows it.

use std::ffi::CStr;
use std::sync::atomic::Ordering::Relaxed;

use xpuprof_api::Handle;
use xpuprof_wire::clock::Ticks;

use super::abi::{CallbackData, LaunchConfig};
use super::devices::Placed;
use super::entry_points::{EntryPoint, Fields, Work};
use super::tracer::Tracer;
use crate::intercept::scope::CallScope;
use crate::transport::writer::ThreadWriter;

pub struct Call<'a> {
    pub scope: &'a CallScope,
    pub writer: &'static ThreadWriter,
    pub tracer: &'static Tracer,
    pub entry_point: &'static EntryPoint,
    pub data: &'a CallbackData,
    pub parameters: Fields,
}

impl Call<'_> {
    /// Of a call that launches one.
    #[inline]
    pub fn kernel_handle(&self) -> u64 {
        self.parameters.word(matches!(self.entry_point.work, Work::ConfiguredKernel).into())
    }

    pub fn kernel_name(&self) -> &[u8] {
        if self.data.symbolName.is_null() {
            b""
        } else {
            // SAFETY: CUPTI gives the name of a launch's kernel, or null.
            unsafe { CStr::from_ptr(self.data.symbolName) }.to_bytes()
        }
    }

    /// The handle of its stream. A call that takes none uses the default one.
    ///
    /// # Safety
    /// The driver has accepted the call, or the call takes no struct.
    #[inline]
    pub unsafe fn stream_handle(&self) -> Handle {
        self.entry_point.stream_meant(match (self.entry_point.work, self.entry_point.stream) {
            // SAFETY: the caller's promise.
            (Work::ConfiguredKernel, _) => unsafe {
                (*self.parameters.get::<*const LaunchConfig>(0)).hStream
            },
            (_, Some(offset)) => self.parameters.get(offset),
            (_, None) => Handle::NULL,
        })
    }

    /// As [`Devices::stream`](super::devices::Devices::stream). `handle` is live.
    #[inline]
    pub fn stream(&self, handle: Handle) -> Option<(Placed, Ticks)> {
        self.tracer.devices.stream(self.tracer.cupti, self.writer, self.data, handle)
    }

    /// Whether some stream of the process is being captured into a graph.
    #[inline]
    pub fn any_capture(&self) -> bool {
        self.tracer.captures.load(Relaxed) != 0
    }

    /// Whether what is given to a live stream goes into a graph, and is not run.
    #[inline]
    pub fn is_captured(&self, stream: Handle) -> bool {
        let mut status = 0;
        // SAFETY: the stream is live, and the place is writable. The legacy stream is never captured.
        self.any_capture()
            && stream != Handle::NULL
            && unsafe { (self.tracer.driver.cuStreamIsCapturing)(stream, &mut status) } == 0
            && status != 0
    }
}
