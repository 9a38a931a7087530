//! Tells from times alone that a call waited for the device, as an asynchronous copy to pageable memory or a free may.
//!
//! A call waited if it spent most of its time on work that then ended within it: its own commands and what was queued
//! before them, or, if it has none, all that its process had submitted.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::slice::Slice;

/// A launch that waits for nothing can take this long, and outlast its kernel.
const MIN_NS: i64 = 50_000;
/// How late a device's clock may put the end of what a call waited for.
const SKEW_NS: i64 = 5_000;

/// The work of one call.
struct CallWork {
    process: u32,
    end: i64,
    ns: i64,
    is_transfer: bool,
}

/// Takes work in order of submission, and each call just after its own work.
#[derive(Default)]
pub struct WaitDetector {
    /// By the end and the serial of the calls that have not returned.
    open: BTreeMap<(i64, u64), CallWork>,
    /// By process, the end of the work of the calls that have.
    horizons: FxHashMap<u32, i64>,
}

impl WaitDetector {
    pub fn work(&mut self, process: u32, work: &Slice) {
        let Some(from) = work.submission else { return };
        let own = CallWork { process, end: i64::MIN, ns: 0, is_transfer: work.bytes.is_some() };
        let own = self.open.entry((from.end, from.serial)).or_insert(own);
        (own.end, own.ns) = (own.end.max(work.end()), own.ns.saturating_add(work.end() - work.start));
    }

    pub fn waited(&mut self, process: u32, call: &Slice) -> bool {
        while let Some(returned) = self.open.first_entry().filter(|entry| entry.key().0 <= call.start) {
            let own = returned.remove();
            let horizon = self.horizons.entry(own.process).or_insert(own.end);
            *horizon = own.end.max(*horizon);
        }
        let duration = call.end() - call.start;
        if duration < MIN_NS {
            return false;
        }
        let horizon = self.horizons.get(&process).map_or(call.start, |&horizon| horizon.max(call.start));
        let own = self.open.get(&(call.end(), call.serial));
        let (end, own_ns) = own.map_or((horizon, 0), |own| (own.end, own.ns));
        let busy_ns = own_ns.saturating_add(horizon.min(end) - call.start);
        // Any slow call overlaps some work. But one that transfers also spends time on staging the bytes.
        let least_ns = duration - duration / if own.is_some_and(|own| own.is_transfer) { 2 } else { 10 };
        end <= call.end() + SKEW_NS && busy_ns >= least_ns
    }
}
