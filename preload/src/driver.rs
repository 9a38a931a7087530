//! The functions of each driver in the process, behind our wrappers.
//!
//! A wrapper must know whose function to call, and its arguments do not always say. So each driver takes
//! one of a fixed number of seats, and each seat has its own thunk for every entry point.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use xpuprof_api::COUNT;

pub const SEATS: usize = 16;

/// The address of the instance of a function, generic over a `usize`, for a seat.
macro_rules! for_seat {
    ($seat:expr, $($function:ident)::+) => {
        $crate::driver::for_seat!(@ $seat, ($($function)::+), 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    (@ $seat:expr, $function:tt, $($n:literal)*) => {
        match $seat {
            $($n => $crate::driver::for_seat!(@ $function $n),)*
            _ => unreachable!(),
        }
    };
    (@ ($($function:ident)::+) $n:literal) => { $($function)::+::<$n> as *const () as usize };
}
pub(crate) use for_seat;

/// Sets `cell` to `value` if it is zero. Returns whether it now holds `value`.
fn claim(cell: &AtomicUsize, value: usize) -> bool {
    // Acquire and release: whoever is given a thunk finds the address behind it.
    cell.compare_exchange(0, value, AcqRel, Acquire).map_or_else(|held| held == value, |_| true)
}

/// Gives each of a few addresses a seat, for good.
pub struct Seats([AtomicUsize; SEATS]);

impl Seats {
    pub const fn new() -> Self {
        Self([const { AtomicUsize::new(0) }; SEATS])
    }

    /// `None` when others have taken them all.
    pub fn take(&self, address: usize) -> Option<usize> {
        self.0.iter().position(|seat| claim(seat, address))
    }

    pub fn occupant(&self, seat: usize) -> usize {
        self.0[seat].load(Acquire)
    }
}

pub struct Driver {
    /// By row; zero where the driver has no such function, or we have not met it.
    functions: [AtomicUsize; COUNT],
}

pub static DRIVERS: [Driver; SEATS] =
    [const { Driver { functions: [const { AtomicUsize::new(0) }; COUNT] } }; SEATS];

/// The seat of the driver that `identity` stands for.
pub fn seat(identity: usize) -> Option<usize> {
    static SEATED: Seats = Seats::new();
    SEATED.take(identity)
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
