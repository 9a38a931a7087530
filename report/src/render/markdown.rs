//! The summary as GitHub's Markdown, for issues and pull requests. No name can become markup.

use std::fmt::Write;

use super::sheet::{Column, Sheet};
use super::text::printable;
use super::{overview, sheets};
use crate::summary::Summary;
use crate::view::{Options, View};

pub fn escape(text: &str) -> String {
    let chars: Vec<_> = printable(text).chars().collect();
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let is_word = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
        // Within a word an underscore is no emphasis, and kernel names are full of them.
        let is_markup = match c {
            '_' => !(is_word(at.wrapping_sub(1)) && is_word(at + 1)),
            '-' | '+' | '=' => at == 0 && chars.len() > 1,
            _ => "\\`*[]<>|&~#$@!".contains(c),
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

pub fn markdown(summary: &Summary, options: &Options) -> String {
    let view = View::condensed(summary, options, None);
    let (command, facts) = overview::headline(&view);
    let mut page = format!("## {}\n\n{}\n", escape(command), escape(&facts.join(" · ")));
    let mut bullets = Vec::from_iter(overview::imbalance(&view));
    if let [run] = view.runs.as_slice() {
        for device in overview::used_devices(&view) {
            let mut facts = vec![overview::load(device, run.wall_ns)];
            facts.extend(overview::details(device, run.wall_ns).concat());
            bullets.push(format!(
                "Device {}, {}: {}",
                device.id,
                overview::device_name(device),
                facts.join(" · ")
            ));
        }
        let host = overview::host(&view, run);
        bullets.extend((!host.is_empty()).then(|| format!("Host: {}", host.join(" · "))));
    }
    list(&mut page, None, &bullets);
    sheets::all(&view, false).into_iter().for_each(|sheet| table(&mut page, sheet));
    if options.shows_findings() && !view.advice.findings.is_empty() {
        super::findings::list(&mut page, &view.advice);
    }
    list(&mut page, Some(overview::UNFINISHED), &overview::unfinished(&view));
    list(&mut page, Some("Warnings"), &view.warnings);
    page
}

pub fn table(page: &mut String, mut sheet: Sheet) {
    // The column with no header holds bars.
    sheet.columns.retain(|column| !column.header.is_empty());
    let line = |cell: &dyn Fn(&Column) -> String| {
        format!("| {} |\n", sheet.columns.iter().map(cell).collect::<Vec<_>>().join(" | "))
    };
    *page += "\n";
    *page += &line(&|column| column.header.to_owned());
    *page += &line(&|column| if column.is_text { ":--" } else { "--:" }.to_owned());
    for row in 0..sheet.alerts.len() {
        *page += &line(&|column| escape(&column.cells[row]));
    }
    list(page, None, &sheet.notes);
}

pub fn list(page: &mut String, title: Option<&str>, items: &[String]) {
    if items.is_empty() {
        return;
    }
    *page += &title.map_or("\n".to_owned(), |title| format!("\n### {title}\n\n"));
    for item in items {
        _ = writeln!(page, "- {}", escape(item));
    }
}
