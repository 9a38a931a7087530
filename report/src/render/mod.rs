//! The output formats. Each returns text, and none lets a name from the profiled program act as anything else.

mod csv;
mod csv_origins;
pub mod diff;
pub mod findings;
mod markdown;
mod overview;
mod page;
mod sheet;
mod sheets;
mod terminal;
mod text;
pub mod units;

pub use csv::csv;
pub use markdown::markdown;
pub use page::{BOLD, Page, RED, Screen};
pub use terminal::{TraceFile, terminal};
pub use text::{printable, shell_line, shell_word};

use crate::summary::Summary;
use crate::view::{Options, View};

pub fn json(summary: &Summary, options: &Options) -> String {
    safe_json(&View::new(summary, options))
}

pub fn safe_json(view: &impl serde::Serialize) -> String {
    let text = serde_json::to_string_pretty(view).expect("a view always serialises");
    // JSON lets these stand for themselves, but a terminal acts on them. They occur in strings only.
    let mut safe = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        match c {
            '\u{7f}'.. if text::is_active(c) => safe += &format!("\\u{:04x}", u32::from(c)),
            _ => safe.push(c),
        }
    }
    safe + "\n"
}
