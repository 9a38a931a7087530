//! The extension functions that have no wrapper, and whether the trace is whole without their calls.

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

pub fn may_do_work(name: &str) -> bool {
    !IDLE_VERBS.iter().any(|verb| name.starts_with(verb)) && !IDLE.contains(&name)
}
