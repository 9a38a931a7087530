//! `xpuprof completions`: a shell's completion script, made from the definitions that parse the command line.

use anyhow::Result;
use clap::{Command, ValueEnum};
use clap_complete::aot;

use crate::terminal::print::print;

const EXAMPLES: &str = "\
The packages and install.sh install all three.

Examples:
  source <(xpuprof completions bash)    in ~/.bashrc
  source <(xpuprof completions zsh)     in ~/.zshrc, after compinit
  xpuprof completions fish | source     in ~/.config/fish/config.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub fn run(args: Args, all: &Command) -> Result<()> {
    // The generators offer hidden commands too.

    let public = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = Command::new("xpuprof").version(env!("CARGO_PKG_VERSION")).subcommands(public);
    let shell = match args.shell {
        Shell::Bash => aot::Shell::Bash,
        Shell::Zsh => aot::Shell::Zsh,
        Shell::Fish => aot::Shell::Fish,
    };
    let mut script = Vec::new();
    aot::generate(shell, &mut command, "xpuprof", &mut script);
    print(&String::from_utf8(script)?)
}
