//! Every option of `run` as an environment variable: `--max-size` is `XPUPROF_MAX_SIZE`.
//!
//! Variables are turned into words of the command line, so an option needs nothing of its own to have one. A flag
//! wins over its own variable, and over those of the options that it cannot be used with.

use std::env;
use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{Arg, Args as _, Command};

use super::Args;

const YES: [&str; 4] = ["1", "true", "yes", "on"];
const NO: [&str; 4] = ["0", "false", "no", "off"];

fn command() -> Command {
    let mut command = Args::augment_args(Command::new("run").disable_help_flag(true).ignore_errors(true));
    command.build();
    command
}

fn name_for(option: &Arg) -> Option<String> {
    option.get_long().map(|long| format!("XPUPROF_{}", long.to_uppercase().replace('-', "_")))
}

/// The program does not inherit these: an xpuprof inside it would write over this one's files.
pub fn names() -> Vec<String> {
    command().get_arguments().filter_map(name_for).collect()
}

/// Adds to the command line of an `xpuprof run` what the environment asks for. Returns each variable that it used.
pub fn apply(words: &mut Vec<OsString>) -> Vec<String> {
    let is_ours = |(name, _): (OsString, _)| name.to_str().is_some_and(|name| name.starts_with("XPUPROF_"));
    if words.get(1).is_none_or(|word| word != "run") || !env::vars_os().any(is_ours) {
        return Vec::new();
    }
    let command = command();
    let Ok(given) = command.clone().try_get_matches_from(&words[1..]) else { return Vec::new() };
    let is_given =
        |option: &&Arg| given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
    let excludes = |one: &Arg, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
    let mut used = Vec::new();
    for option in command.get_arguments() {
        let overrules = |flag| flag == option || excludes(flag, option) || excludes(option, flag);
        if let Some(name) = name_for(option)
            && let Some(value) = env::var_os(&name).filter(|value| !value.is_empty())
            && !command.get_arguments().filter(is_given).any(overrules)
            && let Some(word) = word_for(option, &value)
        {
            words.insert(2, word);
            used.push(format!("{name}={}", value.display()));
        }
    }
    used
}

/// An option that needs no value is turned on or off by a yes or a no.
fn word_for(option: &Arg, value: &OsString) -> Option<OsString> {
    let mut word = OsString::from(format!("--{}", option.get_long()?));
    let is_one_of = |answers: [&str; 4]| {
        option.get_num_args().is_some_and(|range| range.min_values() == 0)
            && answers.iter().any(|answer| value.eq_ignore_ascii_case(answer))
    };
    if !is_one_of(YES) {
        word.extend(["=".as_ref(), value.as_os_str()]);
    }
    (!is_one_of(NO)).then_some(word)
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_option_takes_a_variable_that_means_something_else() {
        let names = super::names();
        assert!(names.contains(&"XPUPROF_MAX_SIZE".into()));
        for name in names {
            let taken = [xpuprof_wire::Settings::VARIABLE, "XPUPROF_BIN", "XPUPROF_UPDATE_MAN"];
            assert!(!taken.contains(&name.as_str()) && !name.starts_with("XPUPROF_TEST_"), "{name}");
        }
    }
}
