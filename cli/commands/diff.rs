//! `xpuprof diff`: compares two traces. With `--fail-above`, it succeeds only if it could and found no regression.

use std::io;
use std::path::PathBuf;

use anyhow::bail;
use regex::Regex;
use xpuprof_report::model::summary::Summary;
use xpuprof_report::pipeline::compare;
use xpuprof_report::present;
use xpuprof_report::present::content::diff::conclusion;
use xpuprof_report::present::text::printable;

use crate::terminal::message::say;
use crate::terminal::print::{Format, print, screen};
use crate::traces::input;

const REGRESSION: u8 = 3;
const EXAMPLES: &str = "\
Examples:
  xpuprof diff out.json.old out.json                the last two runs
  xpuprof diff base.json new.json --fail-above 5    in CI: exit 3 if 5% slower
  xpuprof diff base.json new.json --filter gemm     only these kernels";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The baseline: any file that `xpuprof report` reads
    before: PathBuf,

    /// The newer trace
    after: PathBuf,

    /// Exit 3 if a kernel, a kind of transfer or all device time grew by more than this, and by more than noise
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    fail_above: Option<f64>,

    /// How to write the comparison
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,

    /// Compare only the kernels, transfers and host calls whose name matches
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..f64::INFINITY).contains(number)).ok_or("give a percentage, such as 5 or 2.5")
}

pub fn run(args: Args) -> anyhow::Result<u8> {
    input::refuse_mixture(&[&args.before, &args.after])?;
    let (before, before_file) = input::read(&args.before)?;
    let (after, after_file) = input::read(&args.after)?;
    let [before, after] = [before, after].map(|run| Summary::of(vec![run]));
    let diff =
        compare([(&before_file.path, &before), (&after_file.path, &after)], args.filter, args.fail_above);
    let text = match args.format {
        Format::Table => present::terminal::diff(&diff, screen(io::stdout())),
        Format::Json => present::json::diff(&diff),
        Format::Csv => present::csv::diff(&diff),
        Format::Markdown => present::markdown::diff(&diff),
    };
    args.format.warn(|| diff.warnings.clone());
    print(&text)?;
    if let (Some(_), Some(cause)) = (args.fail_above, &diff.inconclusive) {
        bail!("cannot apply --fail-above, since {}", printable(cause));
    }
    if diff.regression && args.format != Format::Table {
        say(format_args!("{}", printable(&conclusion(&diff))));
    }
    Ok(if diff.regression { REGRESSION } else { 0 })
}
