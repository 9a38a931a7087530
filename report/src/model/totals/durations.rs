//! Statistics of a set of durations, in memory that does not grow with their number.
//!
//! Count, total and extremes are exact. Percentiles come from a sparse log-linear histogram and are within
//! 1/64 of the truth. The result does not depend on the order of recording or merging.

use serde::{Deserialize, Serialize};

/// Each power of two is split into `1 << PRECISION` buckets.
const PRECISION: u32 = 5;
/// Fewer durations than this are not worth the memory of [`Hints`].
const HINTED_COUNT: u64 = 128;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Durations {
    pub count: u64,
    pub total_ns: u64,
    pub min_ns: Option<u64>,
    pub max_ns: Option<u64>,
    /// Bucket and count, by bucket. It covers fewer than `count` when some came as a tally.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    histogram: Vec<(u16, u64)>,
    #[serde(skip)]
    hints: Hints,
}

/// By a bucket's low byte, where in the histogram it was last found. Any of them may be out of date.
#[derive(Clone, Debug, Default, Eq)]
struct Hints(Option<Box<[u16; 256]>>);

impl PartialEq for Hints {
    /// They are no part of the value.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// How far durations lie apart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    /// The root of the mean squared distance from the mean. For a tally, the most that its extremes allow.
    pub deviation_ns: u64,
    pub interquartile_ns: Option<u64>,
}

impl Durations {
    /// Durations of which only these four figures are known.
    pub fn tallied(count: u64, total_ns: u64, min_ns: u64, max_ns: u64) -> Self {
        let known = |ns| (count > 0).then_some(ns);
        Self { count, total_ns, min_ns: known(min_ns), max_ns: known(max_ns), ..Self::default() }
    }

    #[inline(always)]
    pub fn record(&mut self, ns: u64) {
        self.count += 1;
        self.total_ns = self.total_ns.saturating_add(ns);
        if self.min_ns.is_none_or(|min| ns < min) {
            self.min_ns = Some(ns);
        }
        if self.max_ns.is_none_or(|max| ns > max) {
            self.max_ns = Some(ns);
        }
        let bucket = bucket_of(ns);
        let hint = self.hints.0.as_ref().map_or(0, |hints| hints[usize::from(bucket as u8)]);
        match self.histogram.get_mut(usize::from(hint)) {
            Some((found, count)) if *found == bucket => *count = count.saturating_add(1),
            _ => self.record_unhinted(bucket),
        }
    }

    #[inline(never)]
    fn record_unhinted(&mut self, bucket: u16) {
        let at = self.add_to_bucket(bucket, 1);
        if self.count >= HINTED_COUNT {
            self.hints.0.get_or_insert_with(|| Box::new([0; 256]))[usize::from(bucket as u8)] = at as u16;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.min_ns = self.min_ns.into_iter().chain(other.min_ns).min();
        self.max_ns = self.max_ns.max(other.max_ns);
        for &(bucket, count) in &other.histogram {
            self.add_to_bucket(bucket, count);
        }
    }

    /// Returns the bucket's place.
    fn add_to_bucket(&mut self, bucket: u16, count: u64) -> usize {
        let at = self.histogram.partition_point(|entry| entry.0 < bucket);
        match self.histogram.get_mut(at) {
            Some((found, sum)) if *found == bucket => *sum = sum.saturating_add(count),
            _ => self.histogram.insert(at, (bucket, count)),
        }
        at
    }

    pub fn mean_ns(&self) -> Option<u64> {
        super::mean(self.total_ns, self.count)
    }

    pub fn spread(&self) -> Spread {
        let Some((min, max)) = self.min_ns.zip(self.max_ns) else { return Spread::default() };
        let mean = self.total_ns as f64 / self.count as f64;
        // The Bhatia-Davis inequality.
        let mut variance = (max as f64 - mean) * (mean - min as f64);
        let quartiles = self.percentile_ns(25).zip(self.percentile_ns(75));
        if quartiles.is_some() {
            let square =
                |&(bucket, count): &(u16, u64)| count as f64 * (middle_of(bucket) as f64 - mean).powi(2);
            variance = variance.min(self.histogram.iter().map(square).sum::<f64>() / self.count as f64);
        }
        Spread {
            deviation_ns: variance.sqrt() as u64,
            interquartile_ns: quartiles.map(|(lower, upper)| upper.saturating_sub(lower)),
        }
    }

    /// The nearest-rank percentile. `None` unless every duration is in the histogram.
    pub fn percentile_ns(&self, percent: u8) -> Option<u64> {
        let (min, max) = self.min_ns.zip(self.max_ns)?;
        let count = u128::from(self.count);
        if self.histogram.iter().map(|entry| u128::from(entry.1)).sum::<u128>() != count {
            return None;
        }
        let rank = (count * u128::from(percent)).div_ceil(100);
        if rank >= count {
            return Some(max);
        }
        if rank <= 1 {
            return Some(min);
        }
        let mut seen = 0;
        let (bucket, _) = self.histogram.iter().find(|entry| {
            seen += u128::from(entry.1);
            seen >= rank
        })?;
        Some(middle_of(*bucket).max(min).min(max))
    }
}

#[inline]
fn bucket_of(ns: u64) -> u16 {
    let shift = (ns | 1 << PRECISION).ilog2() - PRECISION;
    ((u64::from(shift) << PRECISION) + (ns >> shift)) as u16
}

fn middle_of(bucket: u16) -> u64 {
    let bucket = bucket.min(bucket_of(u64::MAX));
    let shift = (bucket >> PRECISION).saturating_sub(1);
    (u64::from(bucket - (shift << PRECISION)) << shift) + (1 << shift >> 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn of(values: &[u64]) -> Durations {
        let mut durations = Durations::default();
        values.iter().for_each(|&ns| durations.record(ns));
        durations
    }

    fn values() -> impl Strategy<Value = Vec<u64>> {
        prop::collection::vec((any::<u64>(), 0..64u32).prop_map(|(bits, shift)| bits >> shift), 1..600)
    }

    proptest! {
        #[test]
        fn percentiles_are_within_one_part_in_64(mut values in values(), percent in 1..=100u8) {
            let got = of(&values).percentile_ns(percent).unwrap();
            values.sort_unstable();
            let truth = values[(values.len() * usize::from(percent)).div_ceil(100) - 1];
            prop_assert!(got.abs_diff(truth) <= truth / 64, "{got} for {truth}");
        }

        #[test]
        fn merging_equals_recording_both(first in values(), second in values()) {
            let mut merged = of(&first);
            merged.merge(&of(&second));
            prop_assert_eq!(merged, of(&[first, second].concat()));
        }
    }

    #[test]
    fn a_tally_has_no_percentiles() {
        let mut durations = of(&[5, 6, 7]);
        durations.merge(&Durations::tallied(2, 30, 10, 20));
        assert_eq!((durations.mean_ns(), durations.percentile_ns(50)), (Some(10), None));
    }
}
