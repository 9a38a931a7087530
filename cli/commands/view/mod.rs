//! The `view` command: hands a trace to the Perfetto UI, which runs in the user's browser.
//!
//! The trace is never uploaded. The UI's page fetches it from this machine's loopback address.

mod server;

use std::env;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow};
use xpuprof_report::formats::Format;

use self::server::{Served, UI};
use crate::terminal::message::say;
use crate::traces::selection::Selection;

/// The only port that the UI's security policy lets it fetch from.
const UI_PORT: u16 = 9001;
const EXAMPLES: &str = "\
Examples:
  xpuprof view out.json
  xpuprof view long.xpuprof --from 10m --to 605s   five seconds of a long run
  xpuprof view out.json torch.json                 with torch.profiler's trace";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    pub selection: Selection,

    /// Serve on this port, or on any free one if 0. The UI fetches only from port 9001, so forward that to it with SSH
    #[arg(long, default_value_t = UI_PORT)]
    port: u16,

    /// Only print the address to open
    #[arg(long)]
    no_browser: bool,
}

pub fn run(args: Args) -> Result<()> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, args.port)).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => anyhow!(
                "port {} is in use, perhaps by another `xpuprof view`; end that, or over SSH give --port 0",
                args.port
            ),
            _ => anyhow!("cannot listen on port {}: {error}", args.port),
        })?;
    let port = listener.local_addr()?.port();
    let served = Served { name: url_name(&args.selection), file: prepare(&args.selection)? };
    let address = format!("{UI}/#!/?url=http://127.0.0.1:{UI_PORT}/{}", served.name);
    let host = crate::launch::host_name();
    // With stdout closed, a browser may still open.
    _ = writeln!(
        io::stdout(),
        "Serving http://127.0.0.1:{port}/{} until Ctrl-C. Open:\n  {address}\n\
         If your browser is on another computer, first run there:\n  ssh -N -L {UI_PORT}:127.0.0.1:{port} {host}",
        served.name
    );
    if !args.no_browser && port == UI_PORT {
        open_browser(&address);
    }
    server::serve(listener, served)
}

/// What the UI is to load: a .pftrace as it is, and anything else as one. That takes a fraction of the browser's
/// memory that JSON does, keeps tracks in order, and works for a file that is cut off.
fn prepare(selection: &Selection) -> Result<File> {
    let first = &selection.files[0];
    if selection.is_whole_file() && Format::of_file(first) == Some(Format::Perfetto) {
        return Ok(File::open(first)?);
    }
    let unwritable =
        || format!("cannot convert the trace in {}; set TMPDIR to another folder", env::temp_dir().display());
    // It has no name, so it is gone however this process ends.
    let file = tempfile::tempfile().with_context(unwritable)?;
    let recorded = selection.export(vec![(Format::Perfetto, Box::new(file.try_clone()?))], &false.into())?;
    recorded.files.into_iter().find_map(|file| file.error).map_or(Ok(file), Err).with_context(unwritable)
}

/// A name for the browser's tab that needs no escaping.
fn url_name(selection: &Selection) -> String {
    let name = selection.files[0].file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "_");
    if name.is_empty() { "trace".to_owned() } else { name }
}

fn open_browser(address: &str) {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty());
    // With no display, xdg-open would start a text browser. Over SSH, the user's own browser is the better one.
    let is_desktop = set("DISPLAY").or(set("WAYLAND_DISPLAY")).is_some() && set("SSH_CONNECTION").is_none();
    let Some(program) = set("BROWSER").or(is_desktop.then(|| "xdg-open".into())) else { return };
    let mut command = Command::new(&program);
    command.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // In a group of its own, the browser outlives the Ctrl-C that ends us.
    if let Err(error) = std::os::unix::process::CommandExt::process_group(&mut command, 0).spawn() {
        say(format_args!("cannot start {}: {error}; open the address yourself", program.display()));
    }
}
