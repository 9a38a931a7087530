//! xpuprof's own messages, on stderr. Printing one never fails, and control characters are escaped.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use xpuprof_report::present::text::printable;

/// Prints one line, in one write so that the lines of several ranks do not mix.
pub fn say(message: impl Display) {
    say_lines(printable(&message.to_string()));
}

/// As [`say`], for text whose lines are each printable already.
pub fn say_lines(message: impl Display) {
    let line = format!("xpuprof: {message}\n");
    // With stderr closed or hung up there is nobody to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// A path as a message shows it.
pub fn path_name(path: &Path) -> String {
    printable(&path.display().to_string())
}
