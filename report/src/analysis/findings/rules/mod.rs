//! The list of rules, and the code that calls each in turn. Calls are static, so an unused hook costs nothing.

use std::cmp::Reverse;

use super::award::{Bid, award};
use super::call_history::CallHistory;
use super::command::TimedCommand;
use super::lead::Lead;
use super::rule::{Rule, RunEnd};
use super::savings::{RuleIndex, Saving, SavingsByRule};
use super::wasted_copies::WastedCopy;
use super::wording::add_findings;
use crate::model::event::Call;
use crate::model::finding::Findings;

macro_rules! rules {
    ($($module:ident::$rule:ident,)*) => {
        $(mod $module;)*

        enum Index {
            $($rule,)*
        }

        #[derive(Clone, Default)]
        pub struct Rules {
            $($module: $module::$rule,)*
            /// The claims on the latest gap. Most gaps have one or none.
            bids: Vec<Bid>,
            lead: Lead,
        }

        impl Rules {
            #[inline(always)]
            pub fn call(&mut self, call: &Call, history: &CallHistory, savings: &mut SavingsByRule) {
                $(self.$module.call(call, history, savings.account(Index::$rule as RuleIndex));)*
            }

            #[inline(always)]
            pub fn command(&mut self, timed: &TimedCommand, savings: &mut SavingsByRule) {
                $(self.$module.command(timed, savings.account(Index::$rule as RuleIndex));)*
                self.bids.clear();
                $(if let Some(claim) = self.$module.claim_gap(timed) {
                    self.bids.push(Bid { rule: Index::$rule as RuleIndex, remedy: $module::$rule::REMEDY, claim });
                })*
                if !(self.bids.is_empty() && self.lead.is_empty()) {
                    award(&mut self.bids, &mut self.lead, timed, savings);
                }
                for bid in &self.bids {
                    $(if bid.rule == Index::$rule as RuleIndex {
                        self.$module.settle_gap(timed, &bid.claim, savings.account(bid.rule));
                    })*
                }
            }

            pub fn wasted_copy(&mut self, copy: &WastedCopy, savings: &mut SavingsByRule) {
                $(self.$module.wasted_copy(copy, savings.account(Index::$rule as RuleIndex));)*
            }

            pub fn flush(&mut self, history: &CallHistory, savings: &mut SavingsByRule) {
                $(self.$module.flush(history, savings.account(Index::$rule as RuleIndex));)*
            }

            /// `savings` are in the order of the rules.
            pub fn findings(&self, savings: &[Saving], run: &RunEnd) -> Findings {
                let mut found = Findings::default();
                let from = |rule: RuleIndex| savings.partition_point(|saving| saving.rule < rule);
                $(let own = &savings[from(Index::$rule as RuleIndex)..from(Index::$rule as RuleIndex + 1)];
                add_findings(&self.$module, own, run, &mut found);)*
                found.rows.sort_by_key(|finding| Reverse(finding.saving_ns));
                found
            }
        }
    };
}

// Of equal claims on a gap the earlier rule wins, and of equal savings it is shown first.
rules! {
    redundant_copy::RedundantCopy,
    round_trip::RoundTrip,
    unused_copy::UnusedCopy,
    access_mode::AccessMode,
    idle_gap::IdleGap,
    needless_sync::NeedlessSync,
    scalar_reads::ScalarReads,
    small_copies::SmallCopies,
    pageable_copy::PageableCopy,
    alloc_churn::AllocChurn,
    rebuild::Rebuild,
    recompile::Recompile,
    startup_builds::StartupBuilds,
    launch_bound::LaunchBound,
    exposed_communication::ExposedCommunication,
    register_spill::RegisterSpill,
    leak::Leak,
}
