//! The JSON renderer. A [`View`] or a [`Diff`] is serialised as it is.

use super::text;
use super::view::{Options, View};
use crate::analysis::diff::Diff;
use crate::model::summary::Summary;

pub fn summary(summary: &Summary, options: &Options) -> String {
    pretty(&View::new(summary, options))
}

pub fn diff(diff: &Diff) -> String {
    pretty(diff)
}

/// Indented JSON that is safe to print on a terminal.
pub fn pretty(view: &impl serde::Serialize) -> String {
    let text = serde_json::to_string_pretty(view).expect("a view always serialises");
    // JSON lets these stand for themselves, but a terminal acts on them. They occur in strings only.
    if text.is_ascii() && !text.contains('\u{7f}') {
        return text + "\n";
    }
    let mut safe = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        match c {
            '\u{7f}'.. if text::is_terminal_control(c) => safe += &format!("\\u{:04x}", u32::from(c)),
            _ => safe.push(c),
        }
    }
    safe + "\n"
}
