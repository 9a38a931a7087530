//! The library that `xpuprof run` preloads. It only captures: naming, clocks and statistics are the CLI's.
//!
//! It lives in someone else's process. While it profiles, it does next to nothing until the first GPU call or
//! annotation, prints nothing, installs no signal handler, starts no thread, keeps no descriptor open, and keeps
//! `errno`.
//!
//! * [`entry`] is how it gets in: `dlsym`, `exec*`, and load and exit.
//! * [`opencl`] and [`level_zero`] each wrap an API's entry points, with the wrappers of [`row`].
//! * [`annotations`] takes the program's ranges, and its pauses, as an ITT collector.
//! * [`watch`] logs and serialises calls, and hands them to [`transfers`], which checks copies.
//! * [`origin`] tells who made a call and what it waits for, and [`runtime`] times SYCL's calls around it.
//! * [`replay`] is `xpuprof record` and `xpuprof replay`, under which nothing is profiled. It hooks
//!   `pthread_create`, to name threads.
//! * [`scope`] is one call in progress. It writes to its thread's [`outlet`], which the [`process`] hands
//!   out and has shared with the CLI in a [`handover`].
//! * [`heap`] survives a failed allocation, and [`checkers`] keeps our work from the sanitizers.

#![cfg_attr(alloc_error_hook, feature(alloc_error_hook))]

mod annotations;
mod batch;
mod checkers;
mod digest;
mod driver;
mod entry;
mod handle_map;
mod handover;
mod heap;
mod level_zero;
mod link;
mod mappings;
mod opencl;
mod origin;
mod outlet;
mod pages;
mod pending;
mod process;
mod replay;
mod row;
mod runtime;
mod sampler;
mod scope;
mod spirv;
mod transfers;
mod unwind;
mod watch;
