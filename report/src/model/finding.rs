//! A finding as it is stored in a trace and shown in a report.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    RedundantCopy,
    RoundTrip,
    UnusedCopy,
    AccessMode,
    IdleGap,
    NeedlessSync,
    SmallCopies,
    PageableCopy,
    AllocChurn,
    Rebuild,
    LaunchBound,
    RegisterSpill,
    Leak,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::RedundantCopy => "redundant-copy",
            Self::RoundTrip => "round-trip",
            Self::UnusedCopy => "unused-copy",
            Self::AccessMode => "access-mode",
            Self::IdleGap => "idle-gap",
            Self::NeedlessSync => "needless-sync",
            Self::SmallCopies => "small-copies",
            Self::PageableCopy => "pageable-copy",
            Self::AllocChurn => "alloc-churn",
            Self::Rebuild => "rebuild",
            Self::LaunchBound => "launch-bound",
            Self::RegisterSpill => "register-spill",
            Self::Leak => "leak",
        }
    }
}

/// `--format json` shows these as they are, so field names are promises.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: Rule,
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
    pub(crate) fn new(rule: Rule, count: u64, what: String, fix: &str) -> Self {
        Self { rule, count, saving_ns: 0, what, fix: fix.to_owned(), range: None, site: None }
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
