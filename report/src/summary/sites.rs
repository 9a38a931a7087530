//! What each call site asked for. Its size follows the number of sites, and of the kinds of work at each.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Durations, Operation, Sample, add};
use crate::event::{Call, Frame, Role, Site, SiteId, Timing, Untimed};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteTotals {
    /// With the callers that it had first.
    pub site: Site,
    pub work: Vec<(Operation, Share)>,
    pub calls: SiteCalls,
}

/// A site's part of one kind of work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub count: u64,
    pub timed: Durations,
    #[serde(default, skip_serializing_if = "Sample::is_empty")]
    pub sample: Sample,
    pub bytes: u64,
}

/// These names are also those of a report's keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteCalls {
    pub calls: u64,
    pub host_ns: u64,
    /// The calls that waited for a device.
    pub syncs: u64,
    pub waited_ns: u64,
    pub allocations: u64,
    pub allocated_bytes: u64,
}

impl SiteCalls {
    pub fn merge(&mut self, other: &Self) {
        add(&mut self.calls, other.calls);
        add(&mut self.host_ns, other.host_ns);
        add(&mut self.syncs, other.syncs);
        add(&mut self.waited_ns, other.waited_ns);
        add(&mut self.allocations, other.allocations);
        add(&mut self.allocated_bytes, other.allocated_bytes);
    }
}

#[derive(Default)]
pub struct SiteTotaller {
    pub rows: Vec<SiteTotals>,
    /// By site id, an index into `rows`.
    sites: Vec<usize>,
    frames: FxHashMap<Frame, usize>,
    shares: FxHashMap<(usize, Operation), usize>,
}

impl SiteTotaller {
    pub fn define(&mut self, site: &Site) {
        self.sites.push(*self.frames.entry(site.frame.clone()).or_insert_with(|| {
            self.rows.push(SiteTotals { site: site.clone(), work: Vec::new(), calls: SiteCalls::default() });
            self.rows.len() - 1
        }));
    }

    pub fn call(&mut self, site: SiteId, call: &Call, role: Role) {
        let (host_ns, allocated) = (call.span.duration_ns(), role == Role::Allocate && call.error.is_none());
        self.rows[self.sites[site.index()]].calls.merge(&SiteCalls {
            calls: 1,
            host_ns,
            syncs: call.waited.into(),
            waited_ns: if call.waited { host_ns } else { 0 },
            allocations: allocated.into(),
            allocated_bytes: call.bytes.filter(|_| allocated).unwrap_or(0),
        });
    }

    pub fn work(&mut self, site: SiteId, operation: Operation, bytes: Option<u64>, timing: Timing) {
        let row = self.sites[site.index()];
        let work = &mut self.rows[row].work;
        let at = *self.shares.entry((row, operation)).or_insert_with(|| {
            work.push((operation, Share::default()));
            work.len() - 1
        });
        let share = &mut work[at].1;
        share.count += 1;
        add(&mut share.bytes, bytes.unwrap_or(0));
        match timing {
            Timing::Timed { span, one_in, .. } => {
                share.timed.record(span.duration_ns());
                share.sample.record(span.duration_ns(), one_in);
            }
            Timing::Untimed(reason) => share.sample.skipped += u64::from(reason == Untimed::NotSampled),
        }
    }
}
