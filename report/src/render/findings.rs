//! Findings in words: the few that end a summary, and the whole list in each format.

use super::csv::{number, text};
use super::page::{BOLD, Page, Screen};
use super::units::duration;
use crate::summary::Summary;
use crate::view::{Advice, FindingRow, Options, View};

const TITLE: &str = "Findings";

fn paragraph(FindingRow { finding, owner, .. }: &FindingRow) -> String {
    let places = [
        finding.range.as_ref().map(|range| format!("in \"{}\"", super::text::clip(range, 40))),
        finding.site.as_ref().map(|site| format!("at {site}")),
    ];
    let places: Vec<_> = places.into_iter().flatten().collect();
    let sentences = [
        owner.as_ref().map(|owner| format!("On {owner}:")),
        (finding.saving_ns > 0).then(|| format!("Up to {}.", duration(finding.saving_ns))),
        Some(finding.what.clone()),
        (!places.is_empty()).then(|| format!("Worst {}.", places.join(" "))),
        Some(finding.fix.clone()),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn put(page: &mut Page, title: &str, rows: &[&FindingRow], advice: &Advice) {
    page.line(BOLD, title);
    let width = rows.iter().map(|row| row.finding.rule.name().len()).max().unwrap_or(0) + 2;
    rows.iter()
        .for_each(|row| page.paragraph(&format!("{:width$}", row.finding.rule.name()), &paragraph(row)));
    page.warnings(&advice.findings_caveats);
}

/// Adds the top findings to a summary, if there are any.
pub fn top(page: &mut Page, advice: &Advice) {
    let (top, all) = (advice.top(), advice.findings.len());
    if !top.is_empty() {
        let more = format!("{TITLE}, {} of {all} (xpuprof report --findings lists all)", top.len());
        page.blank();
        put(page, if top.len() < all { &more } else { TITLE }, &top, advice);
    }
}

/// Adds every finding to a page of Markdown.
pub fn list(page: &mut String, advice: &Advice) {
    let item = |row: &FindingRow| format!("{}: {}", row.finding.rule.name(), paragraph(row));
    let items: Vec<_> =
        advice.findings.iter().map(item).chain(advice.findings_caveats.iter().cloned()).collect();
    super::markdown::list(page, Some(TITLE), &items);
}

fn advice(summary: &Summary) -> Advice {
    View::new(summary, &Options::default()).advice
}

pub fn terminal(summary: &Summary, screen: Screen) -> String {
    let (advice, mut page) = (advice(summary), Page::new(screen));
    let title = if advice.findings.is_empty() { "No findings." } else { TITLE };
    put(&mut page, title, &advice.findings.iter().collect::<Vec<_>>(), &advice);
    page.text
}

pub fn markdown(summary: &Summary) -> String {
    let mut page = String::new();
    list(&mut page, &advice(summary));
    if page.is_empty() { "No findings.\n".to_owned() } else { page.trim_start().to_owned() }
}

pub fn csv(summary: &Summary) -> String {
    let mut table = "rule,count,saving_ns,rank,range,site,what,fix\n".to_owned();
    for FindingRow { finding, rank, .. } in advice(summary).findings {
        let words = [finding.range, finding.site, Some(finding.what), Some(finding.fix)];
        let words = words.map(|cell| text(&cell.unwrap_or_default())).join(",");
        table += &format!(
            "{},{},{},{},{words}\n",
            finding.rule.name(),
            finding.count,
            finding.saving_ns,
            number(rank)
        );
    }
    table
}

/// For the formats that have no place for them.
pub fn caveats(summary: &Summary) -> Vec<String> {
    advice(summary).findings_caveats
}
