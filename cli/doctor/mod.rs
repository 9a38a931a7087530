//! `xpuprof doctor`: what is installed, whether tracing tells the truth on it, and what to do about the rest.
//!
//! This process loads no loader and no driver. Whatever one does to a child is a result like any other.

mod advice;
mod checks;
mod child;
mod examination;
mod machine;
mod page;
mod survey;
mod trial;

use std::io;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use indicatif::ProgressBar;
use serde::Serialize;
use xpuprof_report::render::{printable, safe_json};

pub use self::child::answer;
use self::examination::Examination;
pub use self::survey::Survey;
use crate::device::Api;
use crate::run::library;
use crate::{printing, quantity};

/// How long a driver may take over one step. A first kernel build may take several seconds.
pub const PATIENCE: Duration = Duration::from_secs(30);
const NO_DEVICE_PASSED: u8 = 1;

const EXAMPLES: &str = "\
The exit status is 0 if at least one device passed every check, and otherwise 1.

Examples:
  xpuprof doctor                                  check every device
  xpuprof doctor --api level-zero --format json   to paste into a bug report";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Look at this API only
    #[arg(long, value_enum)]
    api: Option<Api>,

    /// How to write the results. JSON adds every measurement
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,

    /// Take a driver to hang if one step lasts this long [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = limit, allow_hyphen_values = true)]
    timeout: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
}

fn limit(text: &str) -> Result<Duration, &'static str> {
    Some(quantity::time(text)?).filter(|time| !time.is_zero()).ok_or("give a time above zero")
}

#[derive(Serialize)]
struct Json<'a> {
    schema: u32,
    version: &'a str,
    passed: bool,
    #[serde(flatten)]
    survey: &'a Survey,
    advice: &'a [String],
}

/// Returns the status to exit with.
pub fn run(args: Args) -> Result<u8> {
    let (limit, library) = (args.timeout.unwrap_or(PATIENCE), library::locate()?);
    let progress = ProgressBar::new_spinner().with_message("Listing drivers");
    progress.tick();
    let mut survey = Survey::take(args.api, limit)?;
    for device in survey.devices_mut() {
        progress.set_message(format!("Trying {}", printable(&device.description.name)));
        device.examination = Some(Examination::of(device.address, &library, limit)?);
    }
    progress.finish_and_clear();

    let (passed, advice) = (survey.devices().any(survey::Device::passed), survey.advice());
    let text = match args.format {
        Format::Table => page::render(&survey, &advice, printing::screen(io::stdout())),
        Format::Json => {
            let version = env!("CARGO_PKG_VERSION");
            safe_json(&Json { schema: 1, version, passed, survey: &survey, advice: &advice })
        }
    };
    printing::print(&text)?;
    Ok(if passed { 0 } else { NO_DEVICE_PASSED })
}
