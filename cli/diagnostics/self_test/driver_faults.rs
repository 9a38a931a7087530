//! What the bare runs of some forms show of a driver, which explains a failure in others.
//!
//! A form with no timestamps of its own cannot see that the device's clock is wrong, and a driver that computes
//! wrongly now and then may do so in a profiled run only.

use super::checks::{Check, Name, Verdict};
use super::runs::{Outcome, Outcomes};
use super::times;
use crate::device::self_test::{CommandKind, FormSpec};

/// Each API's first form is a kernel with timestamps. It always runs, to tell whose fault a wrong time is.
pub const REFERENCE: usize = 0;

#[derive(Default)]
pub struct DriverFaults {
    /// The commands whose timestamps cannot be had or cannot be true. With kernels', none is trusted.
    bad_stamps: Vec<CommandKind>,
    /// The kinds of list that gave a wrong result.
    wrong_lists: Vec<String>,
}

impl DriverFaults {
    pub fn learn(&mut self, bare: &Outcomes, specs: &[FormSpec]) {
        for (&form, outcome) in bare {
            let spec = &specs[form];
            match outcome {
                Outcome::Ran(seen, _) => {
                    let fault = times::fault_in_own(&seen.submissions, spec.effect == CommandKind::Kernel);
                    if spec.has_stamps && (seen.is_unready || fault.is_some()) {
                        self.bad_stamps.push(spec.effect);
                    }
                    self.wrong_lists.extend(seen.wrong.as_ref().map(|_| spec.list().to_owned()));
                }
                Outcome::Failed(_) if form == REFERENCE => self.bad_stamps.push(spec.effect),
                _ => {}
            }
        }
    }

    /// Makes a failure the driver's, if it has shown that fault.
    pub fn attribute(&self, spec: &FormSpec, check: Check) -> Check {
        let has_bad_stamps =
            self.bad_stamps.contains(&CommandKind::Kernel) || self.bad_stamps.contains(&spec.effect);
        let has_wrong_list = self.wrong_lists.iter().any(|list| list == spec.list());
        let reason = match (check.verdict, check.name) {
            (Verdict::Failed, Name::Times) if has_bad_stamps => "the device's timestamps fail",
            (Verdict::Failed, Name::Result) if has_wrong_list => "this kind of list computes wrongly",
            _ => return check,
        };
        check.name.is(Verdict::DriverFault, format!("{}; {reason} without xpuprof too", check.detail))
    }
}
