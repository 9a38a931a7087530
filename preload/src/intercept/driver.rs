//! The real functions of each driver in the process, which the wrappers call.
//!
//! A wrapper must know which driver to call, and its arguments do not always say. So each driver takes one of a
//! fixed number of driver slots, and each slot has its own thunk for every entry point.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use xpuprof_api::COUNT;

pub const DRIVER_SLOTS: usize = 16;

/// The address of the instance of a function, generic over a `usize`, for a slot.
macro_rules! for_slot {
    ($slot:expr, $($function:ident)::+) => {
        $crate::intercept::driver::for_slot!(@ $slot, ($($function)::+), 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    (@ $slot:expr, $function:tt, $($n:literal)*) => {
        match $slot {
            $($n => $crate::intercept::driver::for_slot!(@ $function $n),)*
            _ => unreachable!(),
        }
    };
    (@ ($($function:ident)::+) $n:literal) => { $($function)::+::<$n> as *const () as usize };
}
pub(crate) use for_slot;

/// Sets `cell` to `value` if it is zero. Returns whether it now holds `value`.
fn claim(cell: &AtomicUsize, value: usize) -> bool {
    // Acquire and release: whoever is given a thunk finds the address behind it.
    cell.compare_exchange(0, value, AcqRel, Acquire).map_or_else(|held| held == value, |_| true)
}

/// Gives each of a few addresses a slot, for good.
pub struct DriverSlots([AtomicUsize; DRIVER_SLOTS]);

impl DriverSlots {
    pub const fn new() -> Self {
        Self([const { AtomicUsize::new(0) }; DRIVER_SLOTS])
    }

    /// `None` when others have taken them all.
    pub fn take(&self, address: usize) -> Option<usize> {
        self.0.iter().position(|slot| claim(slot, address))
    }

    pub fn address_in(&self, slot: usize) -> usize {
        self.0[slot].load(Acquire)
    }
}

pub struct Driver {
    /// By entry point; zero where the driver has no such function, or we have not met it.
    functions: [AtomicUsize; COUNT],
}

pub static DRIVERS: [Driver; DRIVER_SLOTS] =
    [const { Driver { functions: [const { AtomicUsize::new(0) }; COUNT] } }; DRIVER_SLOTS];

/// The slot of the driver that `identity` stands for.
pub fn slot(identity: usize) -> Option<usize> {
    static TAKEN_SLOTS: DriverSlots = DriverSlots::new();
    TAKEN_SLOTS.take(identity)
}

impl Driver {
    #[inline(always)]
    pub fn function(&self, id: u16) -> usize {
        self.functions[usize::from(id)].load(Acquire)
    }

    /// Learns a function's address. Returns false if the driver has already given another.
    pub fn learn(&self, id: u16, address: usize) -> bool {
        claim(&self.functions[usize::from(id)], address)
    }

    /// Learns a function's address, in place of any other.
    pub fn relearn(&self, id: u16, address: usize) {
        self.functions[usize::from(id)].store(address, Release);
    }
}
