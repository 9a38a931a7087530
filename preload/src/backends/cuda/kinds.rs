//! Which kinds of activity record CUPTI makes: those that the library wants, and those that a guest does.

use std::sync::Mutex;

use super::abi::{COPY, FILL, KERNEL, MANAGED, PEER_COPY};
use super::functions::{Cupti, checked};
use crate::sys::sync::lock;

/// A set of kinds.
pub type Kinds = u128;

pub const COPIES: Kinds = only(COPY) | only(PEER_COPY);
pub const COMMANDS: Kinds = only(KERNEL) | only(FILL) | COPIES;
pub const MIGRATIONS: Kinds = only(MANAGED);

pub const fn only(kind: u32) -> Kinds {
    if kind < Kinds::BITS { 1 << kind } else { 0 }
}

pub fn each(kinds: Kinds) -> impl Iterator<Item = u32> {
    (0..Kinds::BITS).filter(move |&kind| kinds & only(kind) != 0)
}

struct Wanted {
    ours: Kinds,
    guests: Kinds,
}

/// It is held across the calls to CUPTI that follow from it, so that they come in its order.
static WANTED: Mutex<Wanted> = Mutex::new(Wanted { ours: 0, guests: 0 });

/// If CUPTI refuses one kind, all stay as they were.
pub fn set_ours(cupti: &Cupti, kinds: Kinds, on: bool) -> Result<(), u32> {
    let mut wanted = lock(&WANTED);
    let changing = kinds & if on { !wanted.ours } else { wanted.ours };
    let switch = |kind, on| {
        // SAFETY: CUPTI checks the kind.
        checked(unsafe {
            if on { (cupti.cuptiActivityEnable)(kind) } else { (cupti.cuptiActivityDisable)(kind) }
        })
    };
    let switching = changing & !wanted.guests;
    for kind in each(switching) {
        let done = each(switching & (only(kind) - 1));
        switch(kind, on).inspect_err(|_| done.for_each(|kind| _ = switch(kind, !on)))?;
    }
    wanted.ours ^= changing;
    Ok(())
}

pub fn enable_for_guest(cupti: &Cupti, kind: u32) -> Result<(), u32> {
    let is_on = {
        let mut wanted = lock(&WANTED);
        wanted.guests |= only(kind);
        wanted.ours & only(kind) != 0
    };
    // With no lock, since this may start CUDA, and the library with it.
    // SAFETY: CUPTI checks the kind.
    let result = if is_on { Ok(()) } else { checked(unsafe { (cupti.cuptiActivityEnable)(kind) }) };
    result.inspect_err(|_| lock(&WANTED).guests &= !only(kind))
}

pub fn disable_for_guest(cupti: &Cupti, kind: u32) -> Result<(), u32> {
    let mut wanted = lock(&WANTED);
    wanted.guests &= !only(kind);
    if wanted.ours & only(kind) != 0 {
        Ok(())
    } else {
        // SAFETY: CUPTI checks the kind.
        checked(unsafe { (cupti.cuptiActivityDisable)(kind) })
    }
}

pub fn guests() -> Kinds {
    lock(&WANTED).guests
}
