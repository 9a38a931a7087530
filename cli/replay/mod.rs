//! `xpuprof record` and `xpuprof replay`: one keeps every answer that the drivers gave a program in a [`file`], and
//! the other gives the program those answers again.
//!
//! Whatever can be refused is refused before the program starts.

pub mod file;
mod launch;
mod lineage;
mod listing;
mod output;
mod play;
mod record;
mod step;
pub mod summary;
mod walk;

use std::ffi::OsString;
use std::path::PathBuf;

pub use listing::list_calls;
pub use play::run as replay;
pub use record::run as record;

const RECORD_EXAMPLES: &str = "\
A recording holds the program's data, so only you can read the file.

Examples:
  xpuprof record -o bug.rec -- ./app    on the machine with the GPU
  xpuprof replay bug.rec -- ./app       on any machine
  xpuprof report bug.rec --calls        list what was recorded";

const REPLAY_EXAMPLES: &str = "\
If the program makes a call that the recording does not have, replay shows both and exits 125.

Examples:
  xpuprof replay bug.rec -- ./app        run it again, with no device
  xpuprof replay bug.rec -- gdb ./app    step through its host code";

#[derive(clap::Args)]
#[command(override_usage = "xpuprof record -o FILE -- PROGRAM [ARGUMENT]...", after_help = RECORD_EXAMPLES)]
pub struct RecordArgs {
    /// The recording to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The program to run, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

#[derive(clap::Args)]
#[command(override_usage = "xpuprof replay [OPTIONS] FILE -- PROGRAM [ARGUMENT]...", after_help = REPLAY_EXAMPLES)]
pub struct ReplayArgs {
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
