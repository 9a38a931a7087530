//! `register-spill`: a kernel that matters, and whose registers the compiler spilled to memory.
//!
//! No timeline tells what the spill costs, so it claims no saving.

use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::rule::{Advice, Lines, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Saving, Subject};
use crate::model::event::{Command, Kernel};
use crate::model::names::KernelNames;
use crate::model::totals::add;
use crate::model::units::{bytes, duration, percent, plural};

/// A kernel matters from this part of the time of all kernels.
const MIN_PART: u64 = 20;

#[derive(Clone, Default)]
pub struct RegisterSpill {
    kernel_ns: u64,
}

fn spill_bytes(kernel: &Kernel) -> u32 {
    kernel.resources.map_or(0, |resources| resources.spill_bytes)
}

impl Rule for RegisterSpill {
    const NAME: &'static str = "register-spill";
    const ESTIMATES_SAVING: bool = false;

    #[inline]
    fn command(&mut self, timed: &TimedCommand, mut account: Account) {
        let Command::Kernel { kernel, .. } = timed.work.command else { return };
        add(&mut self.kernel_ns, timed.span.duration_ns());
        if spill_bytes(&timed.definitions.kernels[kernel.index()]) > 0 {
            account.add(&timed.claim(Subject::Kernel(kernel), timed.span.duration_ns()));
        }
    }

    fn lines(_: Subject) -> Lines {
        Lines::Together
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let Subject::Kernel(kernel) = saving.subject else { return None };
        let kernel = &run.kernels[kernel.index()];
        let what = format!(
            "{} spills {}, and ran {} for {}, {} of all kernels' time.",
            KernelNames::default().of(&kernel.name).short,
            bytes(spill_bytes(kernel).into()),
            plural(saving.count, "time"),
            duration(saving.ns),
            percent(saving.ns, self.kernel_ns)
        );
        let fix = "Try a narrower SIMD width, more registers a thread, or less unrolling.";
        (saving.ns >= self.kernel_ns / MIN_PART).then_some(Advice { what, fix })
    }
}
