//! The options of `run` that are for debugging, and the warnings about whatever distorts a run's timing.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use regex::Regex;
use xpuprof_api::plan::ROLES;
use xpuprof_report::model::event::Rank;
use xpuprof_wire::Layers;

use crate::collect::{Detail, Log};
use crate::traces::output::name;

#[derive(clap::Args)]
#[command(next_help_heading = "Debugging")]
pub struct Debugging {
    /// Log each call, with its arguments and result, to stderr or FILE
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    log_calls: Option<Option<PathBuf>>,

    /// Log only calls that fail or never return, and failed builds
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, conflicts_with = "log_calls")]
    log_errors: Option<Option<PathBuf>>,

    /// Log only functions whose name matches REGEX
    #[arg(long, value_name = "REGEX")]
    log_filter: Option<Regex>,

    /// lock: one thread in the driver at a time. block: wait for each command
    #[arg(long, value_name = "HOW")]
    serialize: Option<Serialize>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Serialize {
    Lock,
    Block,
    All,
}

impl Debugging {
    fn serializes(&self, how: Serialize) -> bool {
        self.serialize.is_some_and(|chosen| [how, Serialize::All].contains(&chosen))
    }

    fn detail(&self) -> Option<Detail> {
        if self.log_errors.is_some() {
            Some(Detail::Errors)
        } else if self.log_calls.is_some() || self.log_filter.is_some() {
            Some(Detail::Calls)
        } else {
            self.serializes(Serialize::Block).then_some(Detail::Faults)
        }
    }

    pub fn watch(&self) -> Layers {
        let is_logged =
            |(id, roles): (u16, &xpuprof_api::plan::Roles)| match (&self.log_filter, self.detail()) {
                (Some(filter), _) => xpuprof_api::function(id).is_some_and(|row| filter.is_match(row.name)),
                (None, Some(Detail::Faults)) => roles.class == xpuprof_api::Class::Submit,
                (None, _) => true,
            };
        let logged = self.detail().map(|_| (0..).zip(&ROLES).map(is_logged).collect()).unwrap_or_default();
        let (lock, block) = (self.serializes(Serialize::Lock), self.serializes(Serialize::Block));
        Layers { lock, block, logged, ..Layers::default() }
    }

    /// Opens the log, if there is to be one.
    pub fn log(&self, host: &str, rank: Option<Rank>, runtime_calls: bool) -> Result<Option<Log>> {
        let Some(detail) = self.detail() else { return Ok(None) };
        anyhow::ensure!(
            // A runtime's functions are not known in advance.
            runtime_calls || self.watch().logged.contains(&true),
            "--log-filter matches no function; it takes names such as clEnqueueNDRangeKernel or zeMemAllocDevice"
        );
        let open = |name, writer| {
            let mut log = Log::new(detail, name, writer);
            log.runtime.filter.clone_from(&self.log_filter);
            Some(log)
        };
        let Some(pattern) = self.log_calls.iter().chain(&self.log_errors).flatten().next() else {
            return Ok(open("stderr".into(), Box::new(io::stderr()) as Box<dyn io::Write>));
        };
        let path = name::expand_any(pattern, host, rank)?;
        let file =
            File::create(&path).with_context(|| format!("cannot write the log to {}", path.display()))?;
        Ok(open(path.display().to_string(), Box::new(file)))
    }

    /// Sentences on what makes this run's times other than the program's. `variable` reads the environment.
    pub fn distortions(&self, variable: impl Fn(&str) -> Option<String>) -> Vec<String> {
        let ours =
            self.serialize.map(|_| "--serialize distorts timing: little or nothing overlaps.".to_owned());
        let theirs = [["UR_L0_DEBUG", "ZE_DEBUG"], ["UR_L0_SERIALIZE", "ZE_SERIALIZE"]].map(|names| {
            // Unified Runtime takes the newer name whenever it is set, even to zero.
            let (name, value) = names.into_iter().find_map(|name| Some((name, variable(name)?)))?;
            is_nonzero(&value).then(|| {
                format!("{name}={value} distorts the timing of SYCL on Level Zero: unset it to measure.")
            })
        });
        ours.into_iter().chain(theirs.into_iter().flatten()).collect()
    }
}

/// As C's `atoi` reads it.
fn is_nonzero(value: &str) -> bool {
    let value = value.trim_start();
    let digits = value.strip_prefix(['+', '-']).unwrap_or(value).bytes().take_while(u8::is_ascii_digit);
    digits.into_iter().any(|digit| digit != b'0')
}
