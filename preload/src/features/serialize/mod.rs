//! `--serialize`: two layers that take the concurrency out of a program's GPU work, to find the call that goes wrong.

pub mod block;
pub mod lock;
