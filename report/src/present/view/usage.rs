//! Sums what some code did, over call sites, lines and ranks.

use std::collections::BTreeMap;

use crate::analysis::stats::Stats;
use crate::model::event::size_class;
use crate::model::names::KernelNames;
use crate::model::totals::{Durations, Estimate, Operation, Share, SiteCalls, Totals, add, sum};

/// What one run's shares refer to.
pub struct Kinds {
    /// The timed commands of each kind, whoever asked for them. They tell the error where a row has too few of its own.
    timed: BTreeMap<Operation, Durations>,
    /// The same for transfers, by the class of their size.
    sized: BTreeMap<(Operation, usize), Durations>,
    /// By symbol, its short name.
    names: Vec<String>,
}

impl Kinds {
    pub fn of(totals: &Totals, names: &mut KernelNames) -> Self {
        let (mut timed, mut sized) = (BTreeMap::<_, Durations>::new(), BTreeMap::<_, Durations>::new());
        for work in &totals.work {
            work.parts().for_each(|(_, stats)| timed.entry(work.operation).or_default().merge(&stats.timed));
            for (class, stats) in &work.sizes {
                sized.entry((work.operation, *class)).or_default().merge(&stats.timed);
            }
        }
        Self {
            timed,
            sized,
            names: totals.symbols.iter().map(|symbol| names.of(&symbol.name).short.clone()).collect(),
        }
    }

    /// The timed commands that are most like those of a share.
    fn like<'a>(&'a self, operation: Operation, share: &'a Share) -> &'a Durations {
        let sized = self.sized.get(&(operation, size_class(share.bytes / share.count.max(1))));
        sized.filter(|timed| timed.count > 0).or(self.timed.get(&operation)).unwrap_or(&share.timed)
    }
}

#[derive(Default)]
pub struct Usage {
    count: u64,
    timed: Durations,
    skipped: Estimate,
    /// The time and the count of each kernel, by short name.
    kernels: BTreeMap<String, (u64, u64)>,
    pub copies: u64,
    pub copy_ns: u64,
    pub copied_bytes: u64,
    pub calls: SiteCalls,
}

impl Usage {
    pub fn add(&mut self, work: &[(Operation, Share)], calls: &SiteCalls, kinds: &Kinds) {
        self.calls.merge(calls);
        for (operation, share) in work {
            let skipped = share.sample.estimate(kinds.like(*operation, share));
            let ns = share.timed.total_ns.saturating_add(skipped.ns());
            add(&mut self.count, share.count);
            self.timed.merge(&share.timed);
            self.skipped = self.skipped + skipped;
            if let Some(name) = operation.symbol().and_then(|symbol| kinds.names.get(symbol)) {
                let kernel = self.kernels.entry(name.clone()).or_default();
                add(&mut kernel.0, ns);
                add(&mut kernel.1, share.count);
            } else if let Operation::Copy(_) = operation {
                add(&mut self.copies, share.count);
                add(&mut self.copy_ns, ns);
                add(&mut self.copied_bytes, share.bytes);
            }
        }
    }

    /// Of all its commands.
    pub fn stats(&self) -> Stats {
        Stats::new(self.count, &self.timed).with(self.skipped)
    }

    pub fn launches(&self) -> u64 {
        sum(self.kernels.values().map(|kernel| kernel.1))
    }

    pub fn kernel_ns(&self) -> u64 {
        sum(self.kernels.values().map(|kernel| kernel.0))
    }

    /// The one that it gave the most time, or failing that launched most often.
    pub fn top_kernel(&self) -> Option<String> {
        self.kernels.iter().max_by_key(|(_, used)| *used).map(|(name, _)| name.clone())
    }
}
