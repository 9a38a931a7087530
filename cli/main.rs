//! The `xpuprof` command.

fn main() {}
