//! Part of xpuprof.
