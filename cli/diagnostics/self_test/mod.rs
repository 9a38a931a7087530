//! `xpuprof doctor --self-test`: runs each form that a device offers with and without the tracer, and compares.
//!
//! The run without it is called bare. A form passes only if it ran to its end both ways, and no check found a fault
//! of ours or of the driver's.

mod checks;
mod driver_faults;
mod footprint;
pub mod program;
mod results;
mod runs;
mod table;
mod times;
mod traced;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use self::checks::{Check, Comparison, Name, Verdict};
use self::driver_faults::{DriverFaults, REFERENCE};
use self::runs::{Outcome, Runner};
use super::probe::Failure;
use crate::backends::DeviceAddress;
use crate::device::self_test::FormSpec;

/// A failure that a busy machine could have caused counts only if the form fails this often in a row.
const ATTEMPTS: u32 = 3;

#[derive(Serialize)]
pub struct SelfTest {
    pub passed: bool,
    forms: Vec<Row>,
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    status: Status,
    /// Why it is not offered.
    lacks: Option<String>,
    /// Why a run did not get to its end.
    failure: Option<Failure>,
    attempts: u32,
    checks: Vec<Check>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    DriverFault,
    NotOffered,
    NotRun,
}

impl SelfTest {
    /// With no `wanted` parts of names, it runs every form.
    pub fn of(
        address: DeviceAddress,
        wanted: &[String],
        library: &Path,
        limit: Duration,
        show: &dyn Fn(&str),
    ) -> Result<Self> {
        let specs = &(address.api.forms)();
        let is_wanted = |&form: &usize| {
            form == REFERENCE
                || wanted.is_empty()
                || wanted.iter().any(|part| specs[form].name.contains(part))
        };
        let mut forms: Vec<_> = (0..specs.len()).filter(is_wanted).collect();
        let mut runner = Runner { address, specs, limit, show, notices: Vec::new() };
        let (mut rows, mut known) = (BTreeMap::new(), DriverFaults::default());
        for attempts in 1..=ATTEMPTS {
            let bare = runner.run(&forms, None)?;
            known.learn(&bare, specs);
            let working: Vec<_> = forms
                .iter()
                .copied()
                .filter(|form| matches!(bare.get(form), Some(Outcome::Ran(..))))
                .collect();
            let profiled = runner.run(&working, Some(library))?;
            for &form in &forms {
                let row = Row::of(&specs[form], bare.get(&form), profiled.get(&form), &known);
                rows.insert(form, Row { attempts, ..row });
            }
            forms.retain(|form| rows[form].may_be_noise());
        }
        runner.notices.sort();
        runner.notices.dedup();
        let forms: Vec<_> = rows.into_values().collect();
        let passed = forms.iter().any(|row| row.status == Status::Passed)
            && forms.iter().all(|row| matches!(row.status, Status::Passed | Status::NotOffered));
        Ok(Self { passed, forms, notices: runner.notices })
    }

    pub fn count(&self, status: Status) -> usize {
        self.forms.iter().filter(|row| row.status == status).count()
    }
}

impl Row {
    fn of(spec: &FormSpec, bare: Option<&Outcome>, profiled: Option<&Outcome>, known: &DriverFaults) -> Self {
        let row = Self {
            name: spec.name.clone(),
            status: Status::NotRun,
            lacks: None,
            failure: None,
            attempts: 1,
            checks: Vec::new(),
        };
        let stopped = |verdict, how, failure: &Failure| {
            (
                vec![Name::Calls.is(verdict, format!("{how} xpuprof, {}", failure.message))],
                Some(failure.clone()),
            )
        };
        let (checks, failure) = match (bare, profiled) {
            (Some(Outcome::Unsupported(what)), _) => {
                return Self { status: Status::NotOffered, lacks: Some(what.clone()), ..row };
            }
            (Some(Outcome::Failed(failure)), _) => stopped(Verdict::DriverFault, "without", failure),
            (_, Some(Outcome::Failed(failure))) => stopped(Verdict::Failed, "under", failure),
            (_, Some(Outcome::Unsupported(what))) => {
                (vec![Name::Calls.is(Verdict::Failed, format!("under xpuprof, there is {what}"))], None)
            }
            (Some(Outcome::Ran(bare, _)), Some(Outcome::Ran(profiled, Some(traced)))) => {
                let checks = Comparison { spec, bare, profiled, traced }.checks();
                (checks.into_iter().map(|check| known.attribute(spec, check)).collect(), None)
            }
            _ => return row,
        };
        let has = |verdict| checks.iter().any(|check| check.verdict == verdict);
        let status = match (has(Verdict::Failed), has(Verdict::DriverFault)) {
            (true, _) => Status::Failed,
            (_, true) => Status::DriverFault,
            _ => Status::Passed,
        };
        Self { status, failure, checks, ..row }
    }

    fn may_be_noise(&self) -> bool {
        self.status == Status::Failed
            && self.checks.iter().all(|check| check.verdict != Verdict::Failed || check.may_be_noise)
    }
}
