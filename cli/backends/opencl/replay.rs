//! What replay needs to know of OpenCL's calls.

use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::abi::{COMPLETE, DEVICE_NOT_FOUND, EVENT_STATUS, PLATFORM_NOT_FOUND};
use super::drivers::{FILENAMES, VENDORS};
use crate::backends::replay_rules::{DriverListing, Effect, MatchPolicy, PollAnswer, ReplayRules};
use crate::call::CapturedCall;

const SUBMITTED: i32 = 2;
const PROGRAM_BINARY_SIZES: u64 = 0x1165;
const PROGRAM_BINARIES: u64 = 0x1166;

pub struct Rules;

impl ReplayRules for Rules {
    fn replace_drivers(&self, program: &mut Command, library: &Path) -> Result<Option<TempDir>> {
        let vendors =
            vendors_folder(library).context("cannot make a folder for OpenCL's loader; check TMPDIR")?;
        // Some loaders want the slash.
        program.env(VENDORS, vendors.path().join("")).env_remove(FILENAMES);
        Ok(Some(vendors))
    }

    fn match_policy(&self, call: CapturedCall, races: bool) -> Option<MatchPolicy> {
        Some(match call.name() {
            "clGetEventInfo" if call.argument("param_name") == Some(EVENT_STATUS.into()) => MatchPolicy::Poll,
            "clWaitForEvents" if races => MatchPolicy::Wait,
            "clGetPlatformInfo" | "clGetDeviceIDs" | "clGetDeviceInfo" | "clIcdGetPlatformIDsKHR" => {
                MatchPolicy::MachineQuery
            }
            name if name.starts_with("clGetExtensionFunctionAddress") => MatchPolicy::MachineQuery,
            name if ["clRetain", "clRelease", "clFlush"].iter().any(|start| name.starts_with(start)) => {
                MatchPolicy::Housekeeping
            }
            _ => return None,
        })
    }

    fn effect(&self, call: CapturedCall) -> Option<Effect> {
        Some(match call.name() {
            "clSetUserEventStatus" => Effect::SignalEvent { is_pooled: false },
            "clEnqueueUnmapMemObject" => Effect::Unmap,
            "clEnqueueSVMMap" => Effect::MapInPlace,
            "clCreateProgramWithIL" | "clCreateProgramWithILKHR" => Effect::LoadModule,
            "clGetDeviceIDs" => Effect::ListDevices { not_found: DEVICE_NOT_FOUND },
            "clGetProgramInfo" => match call.argument("param_name")? {
                PROGRAM_BINARY_SIZES => Effect::QueryBinarySizes,
                PROGRAM_BINARIES => Effect::QueryBinaries,
                _ => return None,
            },
            name if name.starts_with("clGetExtensionFunctionAddress") => Effect::LookUpFunction,
            name if name.starts_with("clRetain") => Effect::Retain,
            name if name.starts_with("clRelease") => Effect::Release,
            name if name.starts_with("clCommand") => Effect::RecordCommand,
            _ => return None,
        })
    }

    fn driver_listing(&self, call: CapturedCall) -> Option<DriverListing> {
        (call.name() == "clIcdGetPlatformIDsKHR").then_some(DriverListing {
            sources: &["clIcdGetPlatformIDsKHR"],
            array: "platforms",
            count: "num_platforms",
            counts_written: false,
            not_found: PLATFORM_NOT_FOUND,
            only_initializes: false,
            needs_driver: true,
        })
    }

    fn poll(&self, is_complete: bool, last: Option<i32>) -> PollAnswer {
        // A status below `COMPLETE` is an error, and stays.
        let status = match is_complete {
            true => last.unwrap_or(COMPLETE).min(COMPLETE),
            false => last.filter(|&status| status > COMPLETE).unwrap_or(SUBMITTED),
        };
        PollAnswer { code: 0, status }
    }
}

/// A folder that names the library as the only OpenCL driver.
fn vendors_folder(library: &Path) -> Result<TempDir> {
    // A program that drops privileges has to get in.
    let folder = tempfile::Builder::new().prefix("xpuprof-replay-").tempdir()?;
    let file = folder.path().join("xpuprof.icd");
    fs::write(&file, [library.as_os_str().as_bytes(), b"\n"].concat())?;
    fs::set_permissions(&file, Permissions::from_mode(0o644))?;
    fs::set_permissions(folder.path(), Permissions::from_mode(0o755))?;
    Ok(folder)
}
