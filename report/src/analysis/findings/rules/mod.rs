//! The list of rules, and the code that calls each in turn. Calls are static, so an unused hook costs nothing.

use std::cmp::Reverse;

use super::call_history::CallHistory;
use super::command::TimedCommand;
use super::rule::{Advice, Rule, RunEnd};
use super::savings::{Claim, RuleIndex, Saving, SavingsByRule};
use super::wasted_copies::WastedCopy;
use crate::model::event::Call;
use crate::model::finding::Finding;

macro_rules! rules {
    ($($module:ident::$rule:ident,)*) => {
        $(mod $module;)*

        enum Index {
            $($rule,)*
        }

        #[derive(Default)]
        pub struct Rules {
            $($module: $module::$rule,)*
            /// The claims on the latest gap. Most gaps have one or none.
            claims: Vec<(RuleIndex, Claim)>,
        }

        impl Rules {
            #[inline(always)]
            pub fn call(&mut self, call: &Call, history: &CallHistory, savings: &mut SavingsByRule) {
                $(self.$module.call(call, history, savings.account(Index::$rule as RuleIndex));)*
            }

            #[inline(always)]
            pub fn command(&mut self, timed: &TimedCommand, savings: &mut SavingsByRule) {
                $(self.$module.command(timed, savings.account(Index::$rule as RuleIndex));)*
                let mut fallback = None;
                self.claims.clear();
                $(if let Some(claim) = self.$module.claim_gap(timed) {
                    match $module::$rule::IS_FALLBACK {
                        true => fallback = fallback.or(Some((Index::$rule as RuleIndex, claim))),
                        false => self.claims.push((Index::$rule as RuleIndex, claim)),
                    }
                })*
                if self.claims.len() > 1 || fallback.is_some() {
                    award_gap(&mut self.claims, fallback);
                }
                for &(rule, claim) in &self.claims {
                    $(if rule == Index::$rule as RuleIndex {
                        self.$module.settle_gap(timed, claim, savings.account(rule));
                    })*
                }
            }

            pub fn wasted_copy(&mut self, copy: &WastedCopy, savings: &mut SavingsByRule) {
                $(self.$module.wasted_copy(copy, savings.account(Index::$rule as RuleIndex));)*
            }

            /// The largest saving first.
            pub fn findings(&self, savings: &[Saving], run: &RunEnd) -> Vec<Finding> {
                let mut all = Vec::new();
                $(all.extend(findings(&self.$module, Index::$rule as RuleIndex, savings, run));)*
                all.sort_by_key(|finding| Reverse(finding.saving_ns));
                all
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
    small_copies::SmallCopies,
    pageable_copy::PageableCopy,
    alloc_churn::AllocChurn,
    rebuild::Rebuild,
    launch_bound::LaunchBound,
    register_spill::RegisterSpill,
    leak::Leak,
}

/// The largest claim takes the gap, unless `fallback` is over twice as large. All others keep only their count.
fn award_gap(claims: &mut Vec<(RuleIndex, Claim)>, fallback: Option<(RuleIndex, Claim)>) {
    let best = claims.iter().map(|(_, claim)| claim.ns).max().unwrap_or(0);
    let fallback = fallback.filter(|(_, claim)| claim.ns > best.saturating_mul(2));
    let mut is_taken = fallback.is_some();
    for (_, claim) in claims.iter_mut() {
        if is_taken || claim.ns < best {
            claim.ns = 0;
        } else {
            is_taken = true;
        }
    }
    claims.extend(fallback);
}

/// One rule's findings, the most frequent first.
fn findings<R: Rule>(rule: &R, index: RuleIndex, savings: &[Saving], run: &RunEnd) -> Vec<Finding> {
    let finding = |claimed: &Saving| {
        let ns = claimed.ns.saturating_sub(rule.unsaved_ns(claimed.subject, run));
        if R::ESTIMATES_SAVING && ns < run.least_ns {
            return None;
        }
        let saving = Saving { ns, ..claimed.clone() };
        let Advice { what, fix } = rule.advice(&saving, run)?;
        let (saving_ns, Saving { count, range, site, .. }) =
            (if R::ESTIMATES_SAVING { ns } else { 0 }, saving);
        Some(Finding { saving_ns, range, site, ..Finding::new(R::NAME, count, what, fix) })
    };
    let mut found: Vec<_> =
        savings.iter().filter(|saving| saving.rule == index).filter_map(finding).collect();
    if run.all_timed {
        found.extend(rule.findings_at_exit(run));
    }
    found.sort_by(|a, b| (b.count, &a.what).cmp(&(a.count, &b.what)));
    found
}
