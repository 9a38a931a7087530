//! One device's self-test for a terminal or a bug report: a row for each form, and then what went wrong.

use xpuprof_report::model::units::plural;
use xpuprof_report::present::page::{BOLD, Page, RED};

use super::checks::{Name, Verdict};
use super::{Row, SelfTest, Status};
use crate::diagnostics::page::GREEN;

const COLUMNS: [(Name, &str); 6] = [
    (Name::Result, "result"),
    (Name::Calls, "calls"),
    (Name::Count, "count"),
    (Name::Times, "times"),
    (Name::Waits, "waits"),
    (Name::Memory, "memory"),
];
/// With the columns, it fits a screen of 80.
const NAME_WIDTH: usize = 38;
/// How many faults of one column and one side are spelled out.
const DETAILS: usize = 4;

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "ok",
        Verdict::Failed => "FAIL",
        Verdict::DriverFault => "DRIVER",
        Verdict::Unchecked => "-",
    }
}

fn cells(words: [&str; 6]) -> String {
    words.map(|word| format!("{word:6}")).join(" ").trim_end().to_owned()
}

impl Row {
    fn verdict(&self, name: Name) -> Verdict {
        self.checks.iter().find(|check| check.name == name).map_or(Verdict::Unchecked, |check| check.verdict)
    }
}

impl SelfTest {
    pub fn render(&self, page: &mut Page) {
        page.line(BOLD, &format!("{:NAME_WIDTH$} {}", "    form", cells(COLUMNS.map(|column| column.1))));
        let mut heading = "";
        for row in &self.forms {
            let (list, rest) = row.name.split_once('/').expect("a form's name has three parts");
            if std::mem::replace(&mut heading, list) != list {
                page.line("", &format!("    {list}/"));
            }
            let text = match row.status {
                Status::NotOffered => "not offered".to_owned(),
                Status::NotRun => "not run".to_owned(),
                _ => cells(COLUMNS.map(|(name, _)| word(row.verdict(name)))),
            };
            let style = if matches!(row.status, Status::Passed | Status::NotOffered) { "" } else { RED };
            page.line(style, &format!("{:NAME_WIDTH$} {text}", format!("      {rest}")));
        }
        for verdict in [Verdict::Failed, Verdict::DriverFault] {
            COLUMNS.into_iter().for_each(|column| self.faults(page, column, verdict));
        }
        page.warnings(&self.notices);
        self.totals(page);
    }

    fn faults(&self, page: &mut Page, (name, title): (Name, &str), verdict: Verdict) {
        let label = format!("    {:8}", word(verdict));
        let faults: Vec<_> = self.forms.iter().filter(|row| row.verdict(name) == verdict).collect();
        for row in faults.iter().take(DETAILS) {
            let check = row.checks.iter().find(|check| check.name == name).expect("it has that verdict");
            let printed = row.failure.as_ref().and_then(|failure| failure.output.lines().last());
            let printed = printed.map(|last| format!(". It printed: {last}")).unwrap_or_default();
            page.painted_paragraph(
                RED,
                &label,
                &format!("{title} of {}: {}{printed}", row.name, check.detail),
            );
        }
        if faults.len() > DETAILS {
            let more = plural((faults.len() - DETAILS) as u64, "more form");
            page.painted_paragraph(
                RED,
                &label,
                &format!("{title} of {more}, which --format json spells out"),
            );
        }
    }

    fn totals(&self, page: &mut Page) {
        let mut lacks: Vec<_> = self.forms.iter().filter_map(|row| row.lacks.as_deref()).collect();
        lacks.sort_unstable();
        lacks.dedup();
        let others = [
            (Status::Failed, "failed only under xpuprof".to_owned()),
            (Status::DriverFault, "failed through the driver's fault".to_owned()),
            (Status::NotRun, "not run".to_owned()),
            (Status::NotOffered, format!("not offered ({})", lacks.join(", "))),
        ];
        let mut totals = format!("{} passed", plural(self.count(Status::Passed) as u64, "form"));
        for (status, words) in others.into_iter().filter(|other| self.count(other.0) > 0) {
            totals += &format!(", {} {words}", self.count(status));
        }
        let (style, label) = if self.passed { (GREEN, "    ok      ") } else { (RED, "    FAIL    ") };
        page.painted_paragraph(style, label, &totals);
    }
}
