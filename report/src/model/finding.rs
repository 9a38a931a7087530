//! A finding as it is stored in a trace and shown in a report.

use serde::{Deserialize, Serialize};

/// `--format json` shows these as they are, so field names are promises.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The name of its rule. A trace from a newer xpuprof may hold one that this version lacks.
    pub rule: String,
    pub count: u64,
    /// At most. Zero where the timeline cannot tell.
    pub saving_ns: u64,
    /// What happened and what to change, as sentences.
    pub what: String,
    pub fix: String,
    /// The innermost range, and the call site, that account for the most of it.
    pub range: Option<String>,
    pub site: Option<String>,
}

impl Finding {
    pub(crate) fn new(rule: &str, count: u64, what: String, fix: &str) -> Self {
        Self {
            rule: rule.to_owned(),
            count,
            saving_ns: 0,
            what,
            fix: fix.to_owned(),
            range: None,
            site: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// The largest saving first.
    pub rows: Vec<Finding>,
    /// Why they are not of the whole run, as a sentence.
    pub caveat: Option<String>,
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.caveat.is_none()
    }

    pub fn withheld(reason: &str) -> Self {
        Self { rows: Vec::new(), caveat: Some(format!("Findings are withheld: {reason}.")) }
    }
}
