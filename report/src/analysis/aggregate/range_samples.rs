//! Estimates, for the ranges of each name, the time of the launches that sampling passed over.
//!
//! Each kind of launch is estimated from its timings within those same ranges, since a kernel may be slow in one
//! operator and fast in another. Where they hold too few, the error spans all that the kind took in the run.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::model::event::{Command, Span, Timing, Untimed, Work};
use crate::model::totals::{Durations, Estimate, Sample};

/// A launch that was left to chance: its kind's number from one, over its chance or zero if it was not timed.
#[derive(Clone, Copy)]
pub struct SampleTag(u64);

impl SampleTag {
    /// The tag of any other command is zero.
    pub fn of_tag(tag: u64) -> Option<Self> {
        (tag != 0).then_some(Self(tag))
    }
}

/// Each is a [`Command::kind`].
#[derive(Clone, Default)]
pub struct LaunchKinds(IndexSet<Command, FxBuildHasher>);

impl LaunchKinds {
    /// What a matcher is to keep of the command.
    #[inline]
    pub fn tag(&mut self, work: &Work) -> u64 {
        match work.timing {
            Timing::Timed { one_in: one_in @ 2.., .. } => self.sample_tag(work, one_in),
            Timing::Untimed(Untimed::NotSampled) => self.sample_tag(work, 0),
            _ => 0,
        }
    }

    #[inline(never)]
    fn sample_tag(&mut self, work: &Work, one_in: u32) -> u64 {
        (self.0.insert_full(work.command.kind()).0 as u64 + 1) << 32 | u64::from(one_in)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Command> {
        self.0.iter()
    }
}

/// By the index of a kind.
#[derive(Clone, Default)]
pub struct Samples(BTreeMap<usize, Sample>);

impl Samples {
    pub fn record(&mut self, SampleTag(sample_tag): SampleTag, ran: Option<Span>) {
        let sample = self.0.entry((sample_tag >> 32) as usize - 1).or_default();
        match ran {
            Some(span) => sample.record(span.duration_ns(), sample_tag as u32),
            None => sample.skipped += 1,
        }
    }

    /// `timed` has each kind's timings in the whole run.
    pub fn estimate(&self, timed: &[Durations]) -> Estimate {
        self.0.iter().map(|(&kind, sample)| sample.estimate(&timed[kind])).sum()
    }
}
