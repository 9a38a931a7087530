//! Adds up copies by their size.

use rustc_hash::FxHashMap;

use crate::model::event::{Direction, Timing, Untimed};
use crate::model::totals::{Durations, Sample, SizeTotals, add};

type Key = (usize, Direction, usize);

#[derive(Clone, Default)]
pub struct SizeAggregator {
    pub rows: Vec<SizeTotals>,
    index: FxHashMap<Key, usize>,
    /// The latest that was looked up in `index`. Where copies are many, they come in rows of one size.
    latest: Option<(Key, usize)>,
}

impl SizeAggregator {
    #[inline(never)]
    pub fn copy(&mut self, device: usize, direction: Direction, bytes: u64, timing: &Timing) {
        let key = (device, direction, SizeTotals::class(bytes));
        let at = self.latest.filter(|&(latest, _)| latest == key).map(|(_, at)| at).unwrap_or_else(|| {
            *self.index.entry(key).or_insert_with(|| {
                let (min_bytes, max_bytes, timed) = (bytes, bytes, Durations::default());
                let row = SizeTotals {
                    device,
                    direction,
                    min_bytes,
                    max_bytes,
                    count: 0,
                    bytes: 0,
                    timed,
                    timed_bytes: 0,
                    sample: Sample::default(),
                };
                self.rows.push(row);
                self.rows.len() - 1
            })
        });
        self.latest = Some((key, at));
        let row = &mut self.rows[at];
        (row.min_bytes, row.max_bytes) = (row.min_bytes.min(bytes), row.max_bytes.max(bytes));
        row.count += 1;
        add(&mut row.bytes, bytes);
        match *timing {
            Timing::Timed { span, one_in, .. } => {
                row.timed.record(span.duration_ns());
                row.sample.record(span.duration_ns(), one_in);
                add(&mut row.timed_bytes, bytes);
            }
            Timing::Untimed(reason) => row.sample.skipped += u64::from(reason == Untimed::NotSampled),
        }
    }
}
