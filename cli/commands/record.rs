//! `xpuprof record`: runs a program, and saves its GPU calls with their results.

use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
A recording holds the program's data, so only you can read the file.

Examples:
  xpuprof record -o bug.rec -- ./app    on the machine with the GPU
  xpuprof replay bug.rec -- ./app       on any machine
  xpuprof report bug.rec --calls        list what was recorded";

#[derive(clap::Args)]
#[command(override_usage = "xpuprof record -o FILE -- PROGRAM [ARGUMENT]...", after_help = EXAMPLES)]
pub struct Args {
    /// The recording to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The program to run, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

/// Returns the status to exit with.
pub fn run(args: Args) -> anyhow::Result<u8> {
    crate::replay::record(&args.program, &args.output)
}
