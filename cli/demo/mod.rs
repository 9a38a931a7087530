//! `xpuprof demo`: profiles a built-in workload exactly as `xpuprof run` would any other program.
//!
//! The workload is this binary, started again. Drivers are only ever loaded in such children.

mod opencl;
mod workload;

use std::env;
use std::ffi::OsStr;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, FromArgMatches};

use self::workload::Device;
use crate::run;

/// Returns one API's devices, or why it has none.
type ListDevices = fn() -> Result<Vec<Box<dyn Device>>>;

const APIS: &[ListDevices] = &[opencl::devices];

const WHAT_TO_INSTALL: &str = "Install your GPU's OpenCL driver (intel-opencl-icd for Intel), or PoCL to \
    run on the CPU: `apt install pocl-opencl-icd` on Debian and Ubuntu, `dnf install pocl` on Fedora";

pub fn run() -> Result<()> {
    let this = env::current_exe().context("cannot find xpuprof's own file")?;
    // Looking first spares a machine without a device an empty trace, and a summary of nothing.
    let search = Command::new(&this).args(["internal", "find-device"]).stdin(Stdio::null()).output();
    let search = search.with_context(|| format!("cannot start {}", this.display()))?;
    if !search.status.success() {
        let said = String::from_utf8_lossy(&search.stderr);
        let reason = said.lines().rev().find_map(|line| line.strip_prefix("xpuprof: "));
        return Err(match reason {
            Some(reason) => anyhow!("{reason}"),
            None => anyhow!("a driver failed while listing its devices ({}); try clinfo", search.status),
        });
    }

    let words = [OsStr::new("run"), this.as_os_str(), OsStr::new("internal"), OsStr::new("workload")];
    let matches = run::Args::augment_args(clap::Command::new("run")).try_get_matches_from(words)?;
    let status = run::run(run::Args::from_arg_matches(&matches)?)?;
    ensure!(status == 0, "the demo's workload ended with status {status}");
    Ok(())
}

/// The first GPU, or else the first device of any kind.
pub fn find_device() -> Result<Box<dyn Device>> {
    let mut devices = Vec::new();
    let mut reasons = Vec::new();
    for list in APIS {
        match list() {
            Ok(found) => devices.extend(found),
            Err(reason) => reasons.push(format!("{reason:#}")),
        }
    }
    let best = devices.into_iter().min_by_key(|device| !device.is_gpu());
    best.with_context(|| format!("no device was found: {}. {WHAT_TO_INSTALL}.", reasons.join("; ")))
}

pub fn run_workload() -> Result<()> {
    workload::run(&*find_device()?)
}
