//! Adds calls, commands and idle time up by the line of the user's own code that is behind them.

use super::shares::{Shares, calls_of};
use crate::analysis::blame::{Blame, IdleBlame};
use crate::model::event::{Call, Event, Role, StackId, Timing, Work};
use crate::model::stacks::StackTree;
use crate::model::totals::{LineTotals, Lines, Operation, SiteCalls, add};

#[derive(Clone, Default)]
pub struct LineAggregator {
    rows: Rows,
    shares: Shares,
    idle: IdleBlame,
}

#[derive(Clone, Default)]
struct Rows {
    totals: Vec<LineTotals>,
    /// By line id, an index into `totals`. Most lines only lead to others, and have no row.
    indices: Vec<Option<usize>>,
}

impl Rows {
    #[inline]
    fn of(&mut self, tree: &StackTree, stack: StackId) -> Option<(usize, &mut LineTotals)> {
        let line = tree.line(stack)?;
        if self.indices.len() <= line.index() {
            self.indices.resize(line.index() + 1, None);
        }
        let index = *self.indices[line.index()].get_or_insert_with(|| {
            self.totals.push(LineTotals {
                source: tree.source_of(line).clone(),
                hash: None,
                work: Vec::new(),
                calls: SiteCalls::default(),
                builds: 0,
                idle_ns: 0,
                sampled_idle_ns: 0,
                idle_until: None,
            });
            self.totals.len() - 1
        });
        Some((index, &mut self.totals[index]))
    }

    #[inline(never)]
    fn idle(&mut self, tree: &StackTree, stack: StackId, Blame { gap, ns, is_sampled, .. }: Blame) {
        if let Some((_, row)) = self.of(tree, stack) {
            add(&mut row.idle_ns, ns);
            row.idle_until = Some(gap.end);
            add(&mut row.sampled_idle_ns, if is_sampled { ns } else { 0 });
        }
    }
}

impl LineAggregator {
    /// Takes every event that is neither a call nor a command.
    pub fn other(&mut self, event: &Event) {
        self.idle.other(event);
    }

    /// Blames the idle time before a command.
    #[inline(always)]
    pub fn idle(&mut self, tree: &StackTree, work: &Work) {
        self.idle.work(work, |blame| {
            if let Some(stack) = blame.stack {
                self.rows.idle(tree, stack, blame);
            }
        });
    }

    pub fn call(&mut self, tree: &StackTree, stack: StackId, call: &Call, role: Role) {
        if let Some((_, row)) = self.rows.of(tree, stack) {
            row.calls.merge(&calls_of(call, role));
            row.builds += u64::from(role == Role::Build);
        }
    }

    pub fn work(
        &mut self,
        tree: &StackTree,
        stack: StackId,
        operation: Operation,
        bytes: Option<u64>,
        timing: Timing,
    ) {
        if let Some((index, row)) = self.rows.of(tree, stack) {
            self.shares.record(index, &mut row.work, operation, bytes, timing);
        }
    }

    /// The totals so far.
    pub fn totals(&self, tree: &StackTree) -> Lines {
        let hashed = |row: &LineTotals| LineTotals {
            hash: tree.hash(&row.source.file).map(str::to_owned),
            ..row.clone()
        };
        match &self.rows.totals[..] {
            [] => Lines::default(),
            rows => Lines { rows: rows.iter().map(hashed).collect(), idle: self.idle.coverage() },
        }
    }
}
