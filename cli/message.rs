//! What xpuprof itself tells the user, on stderr. Saying something never fails, and never steers the terminal.

use std::fmt::Display;
use std::io::{self, Write};

use xpuprof_report::render::printable;

/// Prints one line, in one write so that the lines of several ranks do not mix.
pub fn say(message: impl Display) {
    let line = format!("xpuprof: {}\n", printable(&message.to_string()));
    // With stderr closed or hung up there is nobody to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}
