//! What each event will be once all that has been submitted has run, and so which waits hold a queue up.

use super::{lists, reader};
use crate::backends::level_zero::Handle;
use crate::features::transfers::ledger;
use crate::intercept::scope::CallScope;

/// Of an event that has none, the driver is asked.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Signalled,
    /// By a command, which need not have run yet.
    Reset,
    /// By a command behind a wait for it, so that the next signal does not last.
    ResetAfterSignal,
}

/// Returns whether that has opened a gate.
pub fn signal(scope: &CallScope, event: Handle) -> bool {
    let next =
        |fate: &mut Fate| *fate = if *fate == Fate::ResetAfterSignal { Fate::Reset } else { Fate::Signalled };
    lists(scope).fates.entry(event).and_modify(next).or_insert(Fate::Signalled);
    ledger(scope).open_gate(event)
}

pub fn reset_by_command(scope: &CallScope, event: Handle) {
    let fate = if ledger(scope).is_shut(event) { Fate::ResetAfterSignal } else { Fate::Reset };
    lists(scope).fates.insert(event, fate);
}

pub fn reset_by_host(scope: &CallScope, event: Handle) {
    let fates = &mut lists(scope).fates;
    if fates.get(&event) != Some(&Fate::ResetAfterSignal) {
        fates.remove(&event);
    }
}

pub fn destroy(scope: &CallScope, event: Handle) {
    lists(scope).fates.remove(&event);
    ledger(scope).open_gate(event);
}

/// Enters a wait. Returns whether it is a shut gate: one for an event that nothing submitted will signal.
pub fn wait(scope: &CallScope, event: Handle) -> bool {
    let fate = lists(scope).fates.get(&event).copied();
    let is_shut = fate.map_or_else(|| !reader::has_happened(scope, event, 0), |fate| fate != Fate::Signalled);
    if is_shut {
        ledger(scope).shut_gate(event);
    }
    is_shut
}
