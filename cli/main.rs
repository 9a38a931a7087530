//! The `xpuprof` command.

mod collect;

fn main() {}
