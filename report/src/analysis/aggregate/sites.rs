//! Adds calls and commands up by call site. Sites that share their innermost frame share a row.

use rustc_hash::FxHashMap;

use crate::model::event::{Call, Frame, Role, Site, SiteId, Timing, Untimed};
use crate::model::totals::{Operation, Share, SiteCalls, SiteTotals, add};

#[derive(Default)]
pub struct SiteAggregator {
    pub rows: Vec<SiteTotals>,
    /// By site id, an index into `rows`.
    sites: Vec<usize>,
    frames: FxHashMap<Frame, usize>,
    shares: FxHashMap<(usize, Operation), usize>,
}

impl SiteAggregator {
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
