//! Which of the extension functions that we do not wrap may give the device work, and so leave a gap in the trace.

/// By OpenCL's naming, these query or set state, count references, or serve a loader.
const IDLE_VERBS: [&str; 5] = ["clGet", "clSet", "clRetain", "clRelease", "clIcd"];

/// These neither give the device a command that a report shows, nor allocate its memory.
const IDLE: [&str; 23] = [
    "clAddCommentINTEL",
    "clCreateAcceleratorINTEL",
    "clCreateTracingHandleINTEL",
    "clDestroyTracingHandleINTEL",
    "clDisableTracingINTEL",
    "clEnableTracingINTEL",
    // It compares a simulator's memory.
    "clEnqueueVerifyMemoryINTEL",
    "clCreateSemaphoreWithPropertiesKHR",
    "clEnqueueSignalSemaphoresKHR",
    "clEnqueueWaitSemaphoresKHR",
    "clReImportSemaphoreSyncFdKHR",
    "clTerminateContextKHR",
    // These change a command buffer, whose run is timed as a whole.
    "clUpdateMutableCommandsKHR",
    "clCommandReadBufferPOCL",
    "clCommandReadBufferRectPOCL",
    "clCommandReadImagePOCL",
    "clCommandSVMMemcpyPOCL",
    "clCommandSVMMemcpyRectPOCL",
    "clCommandSVMMemfillPOCL",
    "clCommandSVMMemfillRectPOCL",
    "clCommandWriteBufferPOCL",
    "clCommandWriteBufferRectPOCL",
    "clCommandWriteImagePOCL",
];

/// A function whose name has one of these may use buffers.
pub const BUFFER_WORDS: &[&str] = &["Append", "Enqueue", "clCommand", "Mem"];

pub fn may_do_work(name: &str) -> bool {
    !IDLE_VERBS.iter().any(|verb| name.starts_with(verb)) && !IDLE.contains(&name)
}
