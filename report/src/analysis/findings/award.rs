//! Shares one gap out among the rules that claim it, so that no time is saved twice and none is dropped.

use std::cmp::Reverse;

use super::command::{MIN_GAP_NS, TimedCommand};
use super::lead::Lead;
use super::rule::Remedy;
use super::savings::{Claim, RuleIndex, SavingsByRule, Subject};

/// From this length on, the host's own code is a task that could be shortened, and not the cost of submitting.
const LONG_NS: u64 = 1_000_000;

#[derive(Clone)]
pub struct Bid {
    pub rule: RuleIndex,
    pub remedy: Remedy,
    pub claim: Claim,
}

/// Serves the bids with this remedy from what is left of the gap. Returns what they got.
fn serve(bids: &mut [Bid], remedy: Remedy, left_ns: &mut u64) -> u64 {
    let before_ns = *left_ns;
    for bid in bids.iter_mut().filter(|bid| bid.remedy == remedy) {
        bid.claim.ns = bid.claim.ns.min(*left_ns);
        *left_ns -= bid.claim.ns;
    }
    before_ns - *left_ns
}

/// Cuts each claim down to its share, in the order of [`Remedy`], and settles with the lead of earlier waits.
#[inline(always)]
pub fn award(bids: &mut Vec<Bid>, lead: &mut Lead, timed: &TimedCommand, savings: &mut SavingsByRule) {
    match &mut bids[..] {
        // A loop of short launches has this at every gap.
        [Bid { remedy: Remedy::Fuses, claim, .. }] if lead.is_empty() && claim.ahead_ns == 0 => {
            claim.ns = claim.ns.min(timed.starved_ns());
        }
        _ => share_out(bids, lead, timed, savings),
    }
}

#[cold]
fn share_out(bids: &mut Vec<Bid>, lead: &mut Lead, timed: &TimedCommand, savings: &mut SavingsByRule) {
    if !lead.is_empty() && timed.follows_wait() && !bids.iter().any(|bid| bid.claim.skips_waits) {
        lead.clear();
    }
    bids.sort_by_key(|bid| (bid.remedy, Reverse(bid.claim.ns)));
    let fallback = bids.pop_if(|bid| bid.remedy == Remedy::Fallback);
    let mut left_ns = timed.gap_ns();
    let removed_ns = serve(bids, Remedy::Removes, &mut left_ns);
    let ahead_ns = serve(bids, Remedy::RunsAhead, &mut left_ns);
    let lead_ns = lead.ns().min(timed.starved_ns().saturating_sub(removed_ns + ahead_ns));
    left_ns -= lead_ns;
    // What the others leave of the time that the device starved.
    let mut starved_ns = timed.starved_ns().saturating_sub(timed.gap_ns() - left_ns);
    let fused_ns = serve(bids, Remedy::Fuses, &mut starved_ns);
    let hidden_ns = ahead_ns + lead_ns + fused_ns;
    let mut overrules = false;
    if let Some(mut fallback) = fallback {
        let is_in_a_call = matches!(fallback.claim.subject, Subject::Function(_));
        // The others hide the host's time or remove calls, so only time in a call competes with all of them.
        let rivals_ns = hidden_ns + if is_in_a_call { removed_ns } else { 0 };
        let margin = if is_in_a_call || fallback.claim.ns < LONG_NS { 2 } else { 1 };
        overrules = fallback.claim.ns > rivals_ns.saturating_mul(margin);
        if overrules {
            let is_rival = |bid: &&mut Bid| is_in_a_call || bid.remedy != Remedy::Removes;
            bids.iter_mut().filter(is_rival).for_each(|bid| bid.claim.ns = 0);
        }
        let room_ns = left_ns - fused_ns + if overrules { rivals_ns } else { 0 };
        fallback.claim.ns = fallback.claim.ns.min(room_ns);
        if fallback.claim.ns >= MIN_GAP_NS && (overrules || !is_in_a_call) {
            bids.push(fallback);
        }
    }
    lead.spend(lead_ns, !overrules, savings);
    // `--check-transfers` waits for the device by itself, and the host cannot get ahead of that.
    for bid in bids.iter().filter(|bid| bid.claim.ahead_ns > 0 && !savings.is_checked) {
        lead.add(bid.rule, &bid.claim);
    }
}
