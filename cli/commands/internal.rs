//! `xpuprof internal`: steps of other commands and of install.sh. They may change in any release.

use clap::Subcommand;

use super::demo;
use crate::backends::DeviceAddress;
use crate::diagnostics;
use crate::launch::library;

#[derive(Subcommand)]
pub enum Step {
    /// Succeed if the demo has a device to run on
    FindDevice,
    /// Run the demo's workload
    Demo(DeviceAddress),
    /// Run one of the doctor's probes
    Probe { probe: String },
    /// Write the embedded library to stdout
    Library,
}

pub fn run(step: Step) -> anyhow::Result<()> {
    match step {
        Step::FindDevice => demo::find_device(None).map(drop),
        Step::Demo(address) => demo::run_workload(address),
        Step::Probe { probe } => diagnostics::probe::serve(&probe),
        Step::Library => library::print(),
    }
}
