//! `register-spill`: a kernel that matters, and whose registers the compiler spilled to memory.
//!
//! No timeline tells what the spill costs, so it claims no saving.

use super::book::{Book, Entry, Topic};
use super::step::Step;
use crate::model::event::{Kernel, KernelId};
use crate::model::finding::{Finding, Rule};
use crate::model::names::KernelNames;
use crate::model::totals::add;
use crate::model::units::{bytes, duration, percent, plural};

/// A kernel matters from this part of the time of all kernels.
const LEAST_PART: u64 = 20;

#[derive(Default)]
pub struct Watch {
    kernel_ns: u64,
}

fn spill_bytes(kernel: &Kernel) -> u32 {
    kernel.resources.map_or(0, |resources| resources.spill_bytes)
}

impl Watch {
    #[inline]
    pub fn launch(&mut self, book: &mut Book, step: &Step, id: KernelId, kernel: &Kernel) {
        add(&mut self.kernel_ns, step.span.duration_ns());
        if spill_bytes(kernel) > 0 {
            book.enter(&step.claim(Topic::RegisterSpill(id), step.span.duration_ns()));
        }
    }

    pub fn finding(&self, entry: &Entry, kernel: &Kernel) -> Option<Finding> {
        let what = format!(
            "{} spills {}, and ran {} for {}, {} of all kernels' time.",
            KernelNames::default().of(&kernel.name).short,
            bytes(spill_bytes(kernel).into()),
            plural(entry.count, "time"),
            duration(entry.ns),
            percent(entry.ns, self.kernel_ns)
        );
        let fix = "Try a narrower SIMD width, more registers a thread, or less unrolling.";
        (entry.ns >= self.kernel_ns / LEAST_PART)
            .then(|| Finding::new(Rule::RegisterSpill, entry.count, what, fix))
    }
}
