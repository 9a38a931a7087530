//! What is installed of each API, whether tracing tells the truth on it, and what to do about the rest.
//!
//! This process loads no loader and no driver. Child processes do, and a crash or a hang of one is a result like
//! any other.

mod advice;
mod checks;
pub mod device_check;
pub mod inventory;
mod machine;
pub mod page;
pub mod probe;
pub mod self_test;
mod tracer;
mod workload;
