//! Level Zero, hooked between the loader and each driver, below every layer.
//!
//! [`hook`] puts the wrappers in place. Most only count and time their call; the other modules hold the
//! `intercept`s of those that do more.

#[allow(dead_code)]
mod abi;
mod hook;

pub use hook::{is_table_getter, wrap_table_getter};
use xpuprof_api::Handle;
use xpuprof_api::level_zero::id;

/// The loader knows of four drivers. Each seat costs a thunk for every row, so there are fewer than OpenCL's.
const SEATS: usize = 6;

/// As [`crate::driver::for_seat`], for these seats.
macro_rules! for_seat {
    ($seat:expr, $($function:ident)::+) => {
        $crate::driver::for_seat!(@ $seat, ($($function)::+), 0 1 2 3 4 5)
    };
}
use for_seat;

#[allow(non_snake_case)]
mod rows {
    use std::ffi::c_void;

    use xpuprof_api::level_zero::{IpcHandle, Triple};

    use super::{Handle, id};
    use crate::row::wrappers;

    xpuprof_api::level_zero_rows!(wrappers);
}
