//! What the library needs of Linux, libc and the dynamic linker. Nothing here knows of a GPU API or of the CLI.

pub mod errno;
pub mod forks;
pub mod handle_map;
pub mod heap;
pub mod libraries;
pub mod mappings;
pub mod next;
pub mod pages;
pub mod probe;
pub mod raw;
pub mod sanitizers;
pub mod symbols;
pub mod sync;
pub mod syscall;
pub mod thread;
pub mod thread_owned;
pub mod unwind;
pub mod valgrind;
