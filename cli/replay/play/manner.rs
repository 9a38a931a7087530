//! How strictly a call must keep its place in its thread.
//!
//! The same program does not make the same calls twice: loaders differ, collectors free objects when they please, and
//! a runtime's threads race to recycle events. Such calls float. They give the device no work and the program no data
//! that the others do not account for.

use xpuprof_api::Class;

use crate::call::Copied;

const CL_EVENT_COMMAND_EXECUTION_STATUS: u64 = 0x11d3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// It must be its thread's next such call.
    Ordered,
    /// Its answer describes the machine, and holds whenever it is asked for.
    Fact,
    /// It retains, releases or frees an object, or flushes a queue.
    Upkeep,
    /// It asks whether work is over, and waits for a limited time at most.
    Poll,
    /// Where threads race: it waits for events.
    Wait,
    /// Where threads race: it makes, resets or passes on an event.
    Recycling,
}

impl Manner {
    pub fn of(call: Copied, races: bool) -> Self {
        let name = call.name();
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        match name {
            "clGetEventInfo" if call.argument("param_name") == Some(CL_EVENT_COMMAND_EXECUTION_STATUS) => {
                Self::Poll
            }
            "zeEventQueryStatus" | "zeFenceQueryStatus" => Self::Poll,
            _ if call.argument("timeout").is_some_and(|timeout| timeout != u64::MAX) => Self::Poll,
            "clWaitForEvents" | "zeEventHostSynchronize" if races => Self::Wait,
            "zeEventCreate"
            | "zeEventPoolCreate"
            | "zeEventCounterBasedCreate"
            | "zexCounterBasedEventCreate"
            | "zexCounterBasedEventCreate2"
            | "zeEventHostReset"
            | "zeCommandListAppendWaitOnEvents"
            | "zeCommandListAppendEventReset"
                if races =>
            {
                Self::Recycling
            }
            "clGetPlatformInfo" | "clGetDeviceIDs" | "clGetDeviceInfo" | "clIcdGetPlatformIDsKHR" => {
                Self::Fact
            }
            "zeDeviceGet"
            | "zeDeviceGetSubDevices"
            | "zeDeviceGetRootDevice"
            | "zeIntelGetDriverVersionString" => Self::Fact,
            "zeDriverGetLastErrorDescription" => Self::Ordered,
            _ if starts(&["clGetExtensionFunctionAddress", "zeInit", "zeDriverGet"]) => Self::Fact,
            _ if name.starts_with("zeDevice") && name.contains("Properties") => Self::Fact,
            _ if starts(&["clRetain", "clRelease", "clFlush"]) || name.ends_with("Destroy") => Self::Upkeep,
            _ if xpuprof_api::function(call.function).is_some_and(|row| row.class == Class::Free) => {
                Self::Upkeep
            }
            _ => Self::Ordered,
        }
    }
}
