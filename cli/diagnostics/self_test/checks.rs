//! Judges a form by its two runs. What is wrong in the bare run is the driver's fault, and the rest is ours.

use serde::Serialize;
use xpuprof_report::model::units::{bytes, count, duration};

use super::program::Observation;
use super::times;
use super::traced::Traced;
use crate::device::self_test::{CommandKind, FormSpec, QueryResults};

/// How much more the profiled process may grow for each command, beyond a quarter more than the bare one.
const GROWTH_BYTES: f64 = 64.0;

/// The table's columns.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Name {
    Result,
    Calls,
    Count,
    Times,
    Waits,
    Memory,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    DriverFault,
    Unchecked,
}

#[derive(Serialize)]
pub struct Check {
    pub name: Name,
    pub verdict: Verdict,
    pub detail: String,
    /// A busy machine could have made it fail.
    #[serde(skip)]
    pub may_be_noise: bool,
}

impl Name {
    pub fn is(self, verdict: Verdict, detail: impl Into<String>) -> Check {
        Check { name: self, verdict, detail: detail.into(), may_be_noise: false }
    }

    fn seems_wrong(self, detail: String) -> Check {
        Check { may_be_noise: true, ..self.is(Verdict::Failed, detail) }
    }

    /// If either run has a fault.
    fn blame(self, [bare, profiled]: [Option<String>; 2]) -> Option<Check> {
        let drivers = bare.map(|fault| self.is(Verdict::DriverFault, format!("without xpuprof, {fault}")));
        drivers.or(profiled.map(|fault| self.is(Verdict::Failed, format!("under xpuprof, {fault}"))))
    }
}

/// A form that got to its end both ways.
pub struct Comparison<'a> {
    pub spec: &'a FormSpec,
    pub bare: &'a Observation,
    pub profiled: &'a Observation,
    pub traced: &'a Traced,
}

impl Comparison<'_> {
    pub fn checks(&self) -> Vec<Check> {
        vec![self.result(), self.calls(), self.count(), self.times(), self.waits(), self.memory()]
    }

    fn both(&self) -> [&Observation; 2] {
        [self.bare, self.profiled]
    }

    fn result(&self) -> Check {
        let wrong = Name::Result.blame(self.both().map(|seen| seen.wrong.clone()));
        wrong.unwrap_or_else(|| Name::Result.is(Verdict::Passed, "both runs left the right values in memory"))
    }

    fn calls(&self) -> Check {
        let unready = |seen: &Observation| {
            seen.is_unready.then(|| "an event is not ready after the wait for it".into())
        };
        // Once the gate is open, a poll may say anything.
        let polls = self.both().map(|seen| seen.gated.as_ref().filter(|gated| gated.blocked_in.is_none()));
        let changed = changed(&self.bare.answers, &self.profiled.answers)
            .or_else(|| changed(&polls[0]?.polls, &polls[1]?.polls));
        let check = changed.map(|detail| Name::Calls.is(Verdict::Failed, detail));
        check.or_else(|| Name::Calls.blame(self.both().map(unready))).unwrap_or_else(|| {
            Name::Calls
                .is(Verdict::Passed, "every call succeeded, and queries and polls gave the same answers")
        })
    }

    fn count(&self) -> Check {
        let (all, what) = match self.traced {
            Traced::Mismatch(detail) => return Name::Count.is(Verdict::Failed, detail),
            Traced::Commands(all) => (all, "commands"),
            Traced::Batches(all) => (all, "runs, each as one batch"),
        };
        Name::Count.is(
            Verdict::Passed,
            format!("the trace has all {} {what}", count(all.iter().flatten().count() as u64)),
        )
    }

    fn times(&self) -> Check {
        let (submissions, are_kernels) =
            (&self.profiled.submissions, self.spec.effect == CommandKind::Kernel);
        let in_own = self.both().map(|seen| times::fault_in_own(&seen.submissions, are_kernels));
        let traced = match (Name::Times.blame(in_own), self.traced) {
            (Some(check), _) => return check,
            (_, Traced::Mismatch(_)) => return Name::Times.is(Verdict::Unchecked, "the count is wrong"),
            (_, Traced::Commands(traced) | Traced::Batches(traced)) => traced,
        };
        let durations = match times::untimed(traced) {
            Some(detail) => Err(detail),
            None => times::compare_durations(submissions, traced, are_kernels),
        };
        const PLACED: &str = "each is timed, between its call and its wait";
        match (durations, times::misplaced(submissions, traced)) {
            (Err(detail), _) => Name::Times.is(Verdict::Failed, detail),
            (_, Some(detail)) => Name::Times.seems_wrong(detail),
            (Ok(None), _) if self.spec.has_stamps => {
                Name::Times.is(Verdict::Failed, "the program got no timestamps")
            }
            (Ok(None), _) => Name::Times.is(Verdict::Passed, PLACED),
            (Ok(Some(worst)), _) => {
                let worst = duration(worst.round() as u64);
                Name::Times
                    .is(Verdict::Passed, format!("{PLACED}, and within {worst} of its own event's duration"))
            }
        }
    }

    fn waits(&self) -> Check {
        let [Some(bare), Some(profiled)] = self.both().map(|seen| seen.gated.as_ref()) else {
            return Name::Waits.is(Verdict::Unchecked, "its calls wait by design");
        };
        match (&bare.blocked_in, &profiled.blocked_in) {
            (Some(call), Some(_)) if bare.blocked_in == profiled.blocked_in => {
                Name::Waits.is(Verdict::Unchecked, format!("{call} waits for the device without xpuprof too"))
            }
            (_, Some(call)) => {
                Name::Waits.seems_wrong(format!("{call} waits for the device only under xpuprof"))
            }
            (_, None) => {
                let [bare, profiled] = [bare, profiled].map(|gated| duration(gated.took_ns));
                let what =
                    format!("submitting and polling {} commands that could not start", self.spec.gated);
                Name::Waits.is(Verdict::Passed, format!("{what} took {profiled}, and {bare} bare"))
            }
        }
    }

    fn memory(&self) -> Check {
        let [bare, profiled] = self.both().map(|seen| bytes(seen.growth.round() as u64));
        let detail = format!("the process grew by {profiled} a command, and by {bare} bare");
        match self.profiled.growth > self.bare.growth * 1.25 + GROWTH_BYTES {
            true => Name::Memory.seems_wrong(detail),
            false => Name::Memory.is(Verdict::Passed, detail),
        }
    }
}

fn changed(bare: &QueryResults, profiled: &QueryResults) -> Option<String> {
    let query = bare.keys().chain(profiled.keys()).find(|&query| bare.get(query) != profiled.get(query))?;
    let [bare, profiled] =
        [bare, profiled].map(|answers| answers.get(query).map_or("nothing", String::as_str));
    Some(format!("{query} gives {profiled} under xpuprof, and {bare} without it"))
}
