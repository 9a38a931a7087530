//! Estimates the time of launches that sampling left untimed.
//!
//! Each launch was timed at random, with a known chance of one in `w`, and so stands for `w - 1` others. The
//! weighted mean of those that were timed is taken for each that was not. Their number is exact, so a kernel
//! that always takes the same time is estimated with no error, however the chance changed during the run.

use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

use super::Durations;

/// What a driver charges for timing a launch, as measured on GPUs.
pub const EVENT_COST_NS: u64 = 5000;
/// With fewer chance timings than this, their spread says too little of the error.
const ENOUGH_TIMINGS: u64 = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Launches that were not timed.
    pub skipped: u64,
    /// Launches that were timed, and might not have been.
    timings: u64,
    /// The sums of `w - 1` times each power of the duration, from 0 up.
    means: [f64; 2],
    /// The same for `w * (w - 1)`.
    spreads: [f64; 3],
}

/// A sum of durations that is known only roughly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub launches: u64,
    ns: f64,
    variance: f64,
}

impl Sample {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    #[inline]
    pub fn record(&mut self, ns: u64, one_in: u32) {
        if one_in > 1 {
            let (ns, weight) = (ns as f64, f64::from(one_in));
            let (mean, spread) = (weight - 1.0, weight * (weight - 1.0));
            self.merge(&Self {
                skipped: 0,
                timings: 1,
                means: [mean, mean * ns],
                spreads: [spread, spread * ns, spread * ns * ns],
            });
        }
    }

    pub fn merge(&mut self, other: &Self) {
        super::add(&mut self.skipped, other.skipped);
        super::add(&mut self.timings, other.timings);
        let sums = self.means.iter_mut().chain(&mut self.spreads);
        sums.zip(other.means.iter().chain(&other.spreads)).for_each(|(sum, more)| *sum += more);
    }

    /// The time of the skipped launches. `timed` holds all others of their kind. With none, there is no estimate.
    pub fn estimate(&self, timed: &Durations) -> Estimate {
        if timed.count == 0 {
            return Estimate::default();
        }
        let (launches, skipped) = (self.skipped, self.skipped as f64);
        let [weight, weighted_ns] = self.means;
        let mean = if weight > 0.0 { weighted_ns / weight } else { timed.mean_ns().unwrap_or(0) as f64 };
        let variance_of_mean = if self.timings < ENOUGH_TIMINGS {
            // The error then spans all that was seen.
            let reach = [timed.min_ns, timed.max_ns].map(|ns| (ns.unwrap_or(0) as f64 - mean).abs());
            (reach[0].max(reach[1]) / 2.0).powi(2)
        } else {
            let [count, sum, squares] = self.spreads;
            let unbias = self.timings as f64 / (self.timings - 1) as f64;
            (squares - 2.0 * mean * sum + mean * mean * count).max(0.0) * unbias / (weight * weight)
        };
        Estimate { launches, ns: skipped * mean, variance: skipped * skipped * variance_of_mean }
    }
}

impl Estimate {
    pub fn is_empty(&self) -> bool {
        self.launches == 0
    }

    pub fn ns(self) -> u64 {
        self.ns.round() as u64
    }

    /// Two standard errors: the truth is this near about 19 times in 20. Never zero for an estimate.
    pub fn error_ns(self) -> u64 {
        ((2.0 * self.variance.sqrt()).ceil() as u64).max(u64::from(self.launches > 0))
    }
}

impl Add for Estimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            launches: self.launches.saturating_add(other.launches),
            ns: self.ns + other.ns,
            variance: self.variance + other.variance,
        }
    }
}

impl Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Samples 20,000 launches at a falling rate. Returns how far off the total is, and its stated error.
    fn trial(mut seed: u64, duration: impl Fn(u64) -> u64) -> (u64, u64) {
        let (mut sample, mut timed, mut truth) = (Sample::default(), Durations::default(), 0);
        for launch in 0..20_000 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let (ns, one_in) = (duration(launch), (launch / 100).clamp(1, 40));
            truth += ns;
            if (seed >> 33).is_multiple_of(one_in) {
                timed.record(ns);
                sample.record(ns, one_in as u32);
            } else {
                sample.skipped += 1;
            }
        }
        let estimate = sample.estimate(&timed);
        ((timed.total_ns + estimate.ns()).abs_diff(truth), estimate.error_ns())
    }

    #[test]
    fn a_steady_kernel_is_estimated_exactly_despite_a_slow_start() {
        assert_eq!(trial(1, |launch| if launch < 10 { 900_000 } else { 13_000 }).0, 0);
    }

    #[test]
    fn the_stated_error_covers_the_truth_about_19_times_in_20() {
        let periodic = |launch: u64| if launch.is_multiple_of(8) { 60_000_u64 } else { 10_000 };
        let slowing = |launch: u64| 10_000 + launch;
        for duration in [&periodic as &dyn Fn(u64) -> u64, &slowing] {
            let covered =
                (1..=200).map(|seed| trial(seed, duration)).filter(|(off, error)| off <= error).count();
            assert!((180..200).contains(&covered), "{covered} of 200");
        }
    }
}
