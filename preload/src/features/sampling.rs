//! Chooses which launches to time under `--sample`.
//!
//! Each kernel and launch shape is timed in full at first. From then on each launch is timed by chance, so
//! no period in the program can line up with the choice, and the chance goes with the launch for the CLI to
//! weigh it by. The chance falls as the count grows, but stays high enough to keep the total's error near
//! one per cent, and falls no further than the overhead budget needs.
//!
//! Everything is `Relaxed`, and threads may lose each other's updates: that changes only the rate.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use xpuprof_wire::record::Expect;

use crate::intercept::scope::CallScope;

/// The first launches run cold, and say nothing of the rest.
const COLD_LAUNCHES: u64 = 4;
/// So many are timed in full, and at least about as many again each time that the count triples.
const LEAST_TIMINGS: f32 = 64.0;
/// The relative standard error of a total to aim for.
const PRECISION: f32 = 0.01;
/// Means follow about this many of the latest timings.
const MEMORY: u64 = 256;
const MAX_ONE_IN: f32 = 1024.0;

/// Kinds of launch that find no room are timed in full.
const KINDS: usize = 8192;
const PROBES: usize = 8;

/// One kernel with one shape.
#[derive(Default)]
pub struct Kind {
    key: AtomicU64,
    launches: AtomicU64,
    timings: AtomicU64,
    /// The bits of the mean duration, and of the mean square of its deviations.
    mean: AtomicU32,
    variance: AtomicU32,
    /// Zero at first, which is as good as one.
    one_in: AtomicU32,
}

pub struct Sampler {
    /// How much of a kernel's time there must be for each timing, to keep to the overhead budget.
    period_ns: f32,
    seed: u64,
    kinds: Box<[Kind]>,
}

/// Whether to time one launch.
#[derive(Clone, Copy)]
pub struct Choice {
    pub timed: bool,
    pub one_in: u32,
    /// To be told how long it took.
    pub kind: Option<&'static Kind>,
}

impl Choice {
    pub const ALWAYS: Self = Self { timed: true, one_in: 1, kind: None };

    /// What to tell the CLI of a launch that the driver can time.
    #[inline]
    pub fn expect(self) -> Expect {
        match self {
            Self { timed: false, .. } => Expect::NotSampled,
            Self { one_in: 1, .. } => Expect::Completion,
            Self { one_in, .. } => Expect::Sampled { one_in },
        }
    }
}

/// Folds `word` into `hash`. Every bit of the result depends on every bit of both.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        (product >> 64) as u64 ^ product as u64
    };
    fold(fold(hash ^ word ^ 0x2d35_8dcc_aa6c_78a5, 0x9e37_79b9_7f4a_7c15), 0xd6e8_feb8_6659_fd93)
}

/// Stands for a kernel's name, so that a kernel that is made afresh for each launch is still one kind. Never zero.
pub fn name_key(name: &[u8]) -> u64 {
    name.iter().fold(0, |hash, &byte| mix(hash, byte.into())) | 1
}

impl Sampler {
    /// `None` unless the user has asked for sampling.
    #[inline(always)]
    pub fn of(scope: &CallScope) -> Option<&'static Self> {
        scope.process().features().sampler.as_ref()
    }

    pub fn new(period_ns: u64, seed: u64) -> Self {
        Self { period_ns: period_ns as f32, seed, kinds: (0..KINDS).map(|_| Kind::default()).collect() }
    }

    pub fn choose(&'static self, name_key: u64, global: [u64; 3], local: [u32; 3]) -> Choice {
        let sizes = global.into_iter().zip(local).map(|(global, local)| global ^ u64::from(local) << 44);
        let key = sizes.fold(name_key, mix).max(1);
        let is_ours = |kind: &&Kind| match kind.key.load(Relaxed) {
            0 => kind.key.compare_exchange(0, key, Relaxed, Relaxed).is_ok(),
            held => held == key,
        };
        let Some(kind) =
            (0..PROBES).map(|probe| &self.kinds[(key as usize).wrapping_add(probe) % KINDS]).find(is_ours)
        else {
            return Choice::ALWAYS;
        };
        let (launch, one_in) = (kind.launches.fetch_add(1, Relaxed), kind.one_in.load(Relaxed).max(1));
        let draw = mix(mix(self.seed, key), launch) >> 32;
        Choice { timed: (draw * u64::from(one_in)) >> 32 == 0, one_in, kind: Some(kind) }
    }

    /// Takes in how long a timed launch ran, and sets the chance for later ones.
    pub fn learn(&self, kind: &Kind, duration_ns: u64) {
        let Some(warm) = kind.timings.fetch_add(1, Relaxed).checked_sub(COLD_LAUNCHES) else { return };
        let [mean, variance] = [&kind.mean, &kind.variance].map(|bits| f32::from_bits(bits.load(Relaxed)));
        let (step, deviation) = (1.0 / (warm + 1).min(MEMORY) as f32, duration_ns as f32 - mean);
        let (mean, variance) =
            (mean + step * deviation, (1.0 - step) * (variance + step * deviation * deviation));
        kind.mean.store(mean.to_bits(), Relaxed);
        kind.variance.store(variance.to_bits(), Relaxed);

        let launches = kind.launches.load(Relaxed) as f32;
        let wanted_timings = LEAST_TIMINGS.max(variance / (mean * PRECISION).powi(2));
        let for_precision = if (warm as f32) < LEAST_TIMINGS { 1.0 } else { launches / wanted_timings };
        let for_budget = (self.period_ns / mean).round();
        // The first launches were timed beyond the budget. Half its rate pays that back.
        let for_budget = if warm as f32 * for_budget > launches { 2.0 * for_budget } else { for_budget };
        kind.one_in.store(for_precision.min(for_budget).min(MAX_ONE_IN) as u32, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of 100,000 launches are timed, under a budget of 1% for events of 5 µs.
    fn timed(duration_ns: impl Fn(u64) -> u64) -> Vec<u64> {
        let sampler = Box::leak(Box::new(Sampler::new(500_000, 7)));
        let is_timed = |&launch: &u64| {
            let choice = sampler.choose(name_key(b"gemm"), [1024, 1, 1], [0; 3]);
            choice.timed.then(|| sampler.learn(choice.kind.unwrap(), duration_ns(launch))).is_some()
        };
        (0..100_000).filter(is_timed).collect()
    }

    #[test]
    fn a_short_steady_kernel_is_timed_in_full_at_first_and_then_to_the_budget() {
        let timed = timed(|_| 10_000);
        assert_eq!(timed[..64], (0..64).collect::<Vec<_>>());
        let late = timed.iter().filter(|&&launch| launch >= 50_000).count();
        assert!((900..1100).contains(&late), "{late} of 50,000, for one in 50");
        assert!((1900..2100).contains(&timed.len()), "{} in all, the first included", timed.len());
    }

    #[test]
    fn long_and_erratic_kernels_are_timed_in_full() {
        assert_eq!(timed(|_| 400_000).len(), 100_000);
        assert_eq!(timed(|launch| if launch.is_multiple_of(20) { 300_000 } else { 1000 }).len(), 100_000);
    }

    #[test]
    fn no_phase_of_a_period_is_favoured() {
        let timed = timed(|_| 10_000);
        for period in [2, 5, 8, 10] {
            let expected = timed.len() / period;
            for phase in 0..period {
                let count = timed.iter().filter(|&&launch| launch as usize % period == phase).count();
                assert!(count.abs_diff(expected) < expected / 4, "{count} at {phase} of {period}");
            }
        }
    }
}
