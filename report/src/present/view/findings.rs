//! The findings of each run whose events tell the whole story of its devices.

use serde::Serialize;

use super::RunRow;
use crate::analysis::findings::least_saving_ns;
use crate::model::finding::{Finding, Findings};
use crate::model::summary::{Coverage, Run, Summary};

/// How many findings end a summary.
const TOP: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct FindingsView {
    /// The largest saving first.
    #[serde(rename = "findings")]
    pub rows: Vec<FindingRow>,
    /// Sentences on why they are withheld, or not of the whole run.
    #[serde(rename = "findings_caveats")]
    pub caveats: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct FindingRow {
    #[serde(flatten)]
    pub finding: Finding,
    pub rank: Option<u32>,
    /// Whose it is, if there are several runs.
    #[serde(skip)]
    pub owner: Option<String>,
}

/// Why a device that looks idle in this run may not have been, or not by the program's doing.
fn reason_to_withhold(run: &Run) -> Option<&'static str> {
    Some(match &run.end {
        _ if matches!(run.coverage, Coverage::CutOff { .. }) => "the trace is cut off",
        end if end.altered => "a filter, a window, a pause, a cut or a debugging option shaped this trace",
        end if end.lost_records > 0 || end.untraced_processes > 0 => "part of the run was lost or not traced",
        end if end.stalled_ns >= least_saving_ns(run.wall_ns()) => "the program had to wait for xpuprof",
        _ => return None,
    })
}

impl FindingsView {
    pub fn of(summary: &Summary, rows: &[RunRow]) -> Self {
        let mut findings = Self::default();
        for (run, row) in summary.runs.iter().zip(rows) {
            let found =
                reason_to_withhold(run).map_or_else(|| run.totals.findings.clone(), Findings::withheld);
            let owner = (rows.len() > 1).then(|| row.label.clone());
            let whose = owner.as_ref().map_or(String::new(), |owner| format!("{owner}: "));
            findings.caveats.extend(found.caveat.map(|caveat| whose + &caveat));
            let owned = |finding| FindingRow { finding, rank: row.rank, owner: owner.clone() };
            findings.rows.extend(found.rows.into_iter().map(owned));
        }
        findings.rows.sort_by_key(|row| std::cmp::Reverse(row.finding.saving_ns));
        findings
    }

    /// The first few. Ranks tend to waste alike, so of those with one remedy only the worst is among them.
    pub fn top(&self) -> Vec<&FindingRow> {
        let mut top: Vec<&FindingRow> = Vec::new();
        for row in &self.rows {
            let is_repeat =
                |shown: &&FindingRow| shown.owner != row.owner && shown.finding.fix == row.finding.fix;
            if top.len() < TOP && !top.iter().any(is_repeat) {
                top.push(row);
            }
        }
        top
    }
}
