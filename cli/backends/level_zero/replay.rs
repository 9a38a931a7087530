//! What replay needs to know of Level Zero's calls.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::abi::{FOREVER, NOT_READY, UNINITIALIZED};
use super::drivers::ALT_DRIVERS;
use crate::backends::replay_rules::{DriverListing, Effect, MatchPolicy, PollAnswer, ReplayRules};
use crate::call::CapturedCall;

pub struct Rules;

impl ReplayRules for Rules {
    fn replace_drivers(&self, program: &mut Command, library: &Path) -> Result<Option<TempDir>> {
        ensure!(
            !library.as_os_str().as_bytes().contains(&b','),
            "cannot use {}: Level Zero's loader takes no path with a comma; move xpuprof's library",
            library.display()
        );
        program.env(ALT_DRIVERS, library);
        Ok(None)
    }

    fn match_policy(&self, call: CapturedCall, races: bool) -> Option<MatchPolicy> {
        Some(match call.name() {
            "zeEventQueryStatus" | "zeFenceQueryStatus" => MatchPolicy::Poll,
            _ if call.argument("timeout").is_some_and(|timeout| timeout != FOREVER) => MatchPolicy::Poll,
            "zeEventHostSynchronize" if races => MatchPolicy::Wait,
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
                MatchPolicy::EventReuse
            }
            "zeDeviceGet"
            | "zeDeviceGetSubDevices"
            | "zeDeviceGetRootDevice"
            | "zeIntelGetDriverVersionString" => MatchPolicy::MachineQuery,
            "zeDriverGetLastErrorDescription" => MatchPolicy::Ordered,
            name if name.starts_with("zeInit") || name.starts_with("zeDriverGet") => {
                MatchPolicy::MachineQuery
            }
            name if name.starts_with("zeDevice") && name.contains("Properties") => MatchPolicy::MachineQuery,
            name if name.ends_with("Destroy") => MatchPolicy::Housekeeping,
            _ => return None,
        })
    }

    fn effect(&self, call: CapturedCall) -> Option<Effect> {
        Some(match call.name() {
            "zeEventHostReset" | "zeFenceReset" => Effect::ResetEvent,
            "zeEventHostSignal" => Effect::SignalEvent { is_pooled: true },
            "zeVirtualMemFree" | "zeMemCloseIpcHandle" => Effect::Free,
            "zeModuleCreate" => Effect::LoadModule,
            "zeDriverGetExtensionFunctionAddress" => Effect::LookUpFunction,
            "zeCommandListCreate" => Effect::CreateList,
            "zeCommandListReset" => Effect::ResetList,
            "zeCommandListCreateCloneExp" => Effect::ShareList,
            name if name.starts_with("zeCommandListBegin") => Effect::ShareList,
            name if name.starts_with("zeCommandListEndGraphCapture") => Effect::EndCapture,
            name if name.ends_with("Destroy") => Effect::Release,
            _ => return None,
        })
    }

    fn driver_listing(&self, call: CapturedCall) -> Option<DriverListing> {
        matches!(call.name(), "zeInit" | "zeInitDrivers" | "zeDriverGet").then(|| DriverListing {
            sources: &["zeInitDrivers", "zeDriverGet"],
            array: "phDrivers",
            count: "pCount",
            counts_written: true,
            not_found: UNINITIALIZED,
            only_initializes: call.name() == "zeInit",
            needs_driver: false,
        })
    }

    fn poll(&self, is_complete: bool, _: Option<i32>) -> PollAnswer {
        let code = if is_complete { 0 } else { NOT_READY };
        PollAnswer { code, status: code }
    }
}
