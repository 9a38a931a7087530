//! Runs forms in child processes. One process takes as many as it can, since each has to build the kernel, and a
//! new one goes on after the form that failed.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::program::{Observation, Progress};
use super::traced::Traced;
use crate::backends::DeviceAddress;
use crate::device::self_test::FormSpec;
use crate::diagnostics::probe::{ChildHooks, Failure, FailureKind, NoHooks, Probe};
use crate::diagnostics::tracer::Tracer;

/// After so many the other forms are not run, or a device that has stopped would take the limit for each.
const HANGS: usize = 3;

pub enum Outcome {
    Unsupported(String),
    Failed(Failure),
    /// With what the trace has of it, if it was profiled.
    Ran(Observation, Option<Traced>),
}

impl Outcome {
    fn is_hang(&self) -> bool {
        matches!(self, Self::Failed(Failure { kind: FailureKind::Hang, .. }))
    }
}

/// By the form's index. One that is missing was not run.
pub type Outcomes = BTreeMap<usize, Outcome>;

pub struct Runner<'a> {
    pub address: DeviceAddress,
    pub specs: &'a [FormSpec],
    pub limit: Duration,
    /// Is told what runs next.
    pub show: &'a dyn Fn(&str),
    /// The tracer's.
    pub notices: Vec<String>,
}

impl Runner<'_> {
    /// Profiles them if it is given the library.
    pub fn run(&mut self, mut forms: &[usize], library: Option<&Path>) -> Result<Outcomes> {
        let (mut outcomes, mut hangs) = (Outcomes::new(), 0);
        while !forms.is_empty() && hangs < HANGS {
            let (has_started, ended) = self.in_one_process(forms, library)?;
            hangs += ended.iter().filter(|outcome| outcome.is_hang()).count();
            let (done, rest) = forms.split_at(ended.len());
            outcomes.extend(done.iter().copied().zip(ended));
            forms = if has_started { rest } else { &[] };
        }
        Ok(outcomes)
    }

    /// Whether the kernel was built, and how the first one or more of these forms ended.
    fn in_one_process(&mut self, forms: &[usize], library: Option<&Path>) -> Result<(bool, Vec<Outcome>)> {
        let mut tracer = library.map(Tracer::new).transpose()?;
        let (mut has_started, mut slow_call, mut ended) = (false, None, Vec::new());
        let on_progress = |progress| {
            match progress {
                Progress::Slow(call) => {
                    slow_call = call;
                    return false;
                }
                Progress::Started => has_started = true,
                Progress::Unsupported(what) => ended.push(Outcome::Unsupported(what)),
                Progress::Ran(observation) => ended.push(Outcome::Ran(observation, None)),
            }
            if let Some(&next) = forms.get(ended.len()) {
                (self.show)(&format!(
                    "{}, {}",
                    self.specs[next].name,
                    if library.is_some() { "profiled" } else { "bare" }
                ));
            }
            true
        };
        let hooks: &mut dyn ChildHooks = match &mut tracer {
            Some(tracer) => tracer,
            None => &mut NoHooks,
        };
        let answer = Probe::SelfTest(self.address, forms.to_vec()).run_with_hooks::<(), _>(
            self.limit,
            hooks,
            on_progress,
        )?;

        let trace = tracer.map(Tracer::finish);
        if let Some(trace) = &trace {
            for (outcome, &form) in ended.iter_mut().zip(forms) {
                if let Outcome::Ran(observation, traced) = outcome {
                    *traced = Some(Traced::of(trace, &self.specs[form], observation));
                }
            }
            // Of a process that was killed, they would say only that.
            if !matches!(answer, Err(Failure { kind: FailureKind::Hang, .. })) {
                self.notices.extend(trace.end.notices.iter().cloned());
            }
        }
        if let Err(mut failure) = answer {
            let call = slow_call
                .as_deref()
                .filter(|_| failure.kind == FailureKind::Hang)
                .or_else(|| trace.as_ref()?.open_call());
            if let Some(function) = call.filter(|_| failure.kind != FailureKind::Error) {
                failure.message += &format!(" in {function}");
            }
            // A failure at exit counts against the last form.
            ended.truncate(forms.len() - 1);
            ended.push(Outcome::Failed(failure));
        }
        Ok((has_started, ended))
    }
}
