//! `xpuprof replay`: runs a program with a recording in place of its GPU drivers.

use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
If the program makes a call that the recording does not have, replay shows both and exits 125.

Examples:
  xpuprof replay bug.rec -- ./app        run it again, with no device
  xpuprof replay bug.rec -- gdb ./app    step through its host code";

#[derive(clap::Args)]
#[command(override_usage = "xpuprof replay [OPTIONS] FILE -- PROGRAM [ARGUMENT]...", after_help = EXAMPLES)]
pub struct Args {
    /// A recording that `xpuprof record` wrote
    #[arg(value_name = "FILE")]
    file: PathBuf,

    /// Go on when uploaded data, device code or a kernel's argument is not what was recorded
    #[arg(long)]
    ignore_data: bool,

    /// The program to run, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

/// Returns the status to exit with.
pub fn run(args: Args) -> anyhow::Result<u8> {
    crate::replay::replay(&args.program, &args.file, args.ignore_data)
}
