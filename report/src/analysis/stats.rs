//! The count, total, mean and percentiles that every row of a report or a diff shows.

use serde::Serialize;

use crate::model::totals::{Durations, Estimate, Spread, mean};

/// The columns that every row has. Times are of the timed part of `count`, but that the total and the
/// mean take in an estimate for launches that sampling passed over.
#[derive(Clone, Debug, Serialize)]
pub struct Stats {
    pub count: u64,
    pub timed: u64,
    pub total_ns: u64,
    pub mean_ns: Option<u64>,
    pub min_ns: Option<u64>,
    pub p50_ns: Option<u64>,
    pub p99_ns: Option<u64>,
    pub max_ns: Option<u64>,
    #[serde(skip)]
    pub spread: Spread,
    #[serde(skip)]
    pub skipped: Estimate,
}

impl Stats {
    pub(crate) fn new(count: u64, timed: &Durations) -> Self {
        Self {
            count,
            timed: timed.count,
            total_ns: timed.total_ns,
            mean_ns: timed.mean_ns(),
            min_ns: timed.min_ns,
            p50_ns: timed.percentile_ns(50),
            p99_ns: timed.percentile_ns(99),
            max_ns: timed.max_ns,
            spread: timed.spread(),
            skipped: Estimate::default(),
        }
    }

    pub(crate) fn with(self, skipped: Estimate) -> Self {
        let (total_ns, covered) =
            (self.total_ns.saturating_add(skipped.ns()), self.timed.saturating_add(skipped.launches));
        Self { total_ns, mean_ns: mean(total_ns, covered), skipped, ..self }
    }

    /// How many have no time, for any reason but sampling.
    pub(crate) fn untimed(&self) -> u64 {
        self.count.saturating_sub(self.timed).saturating_sub(self.skipped.launches)
    }

    /// `None` if there are no durations.
    pub(crate) fn of(durations: &Durations) -> Option<Self> {
        (durations.count > 0).then(|| Self::new(durations.count, durations))
    }
}
