//! Keeps the library's own work out of the reports of the sanitizers and of valgrind's memcheck.
//!
//! ThreadSanitizer sees the library's calls of libc and of the driver, but not its locks, and so would report races.
//! LeakSanitizer would report the driver's objects that only we hold. Each has calls that suspend its checks.

use std::arch::global_asm;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::marker::PhantomData;

type Annotation = unsafe extern "C" fn(file: *const c_char, line: c_int);

/// A function is null unless its sanitizer's runtime is in the process.
#[repr(C)]
struct Runtimes {
    ignore_accesses: Option<Annotation>,
    heed_accesses: Option<Annotation>,
    ignore_leaks: Option<unsafe extern "C" fn()>,
    heed_leaks: Option<unsafe extern "C" fn()>,
}

// Stable Rust has no weak references. The dynamic linker fills these in before any code of ours runs.
global_asm!(
    ".weak AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd, __lsan_disable, __lsan_enable",
    ".pushsection .data.rel.ro, \"aw\"",
    ".balign 8",
    ".globl XPUPROF_SANITIZERS",
    ".hidden XPUPROF_SANITIZERS",
    "XPUPROF_SANITIZERS: .8byte AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd, __lsan_disable, __lsan_enable",
    ".popsection",
);

unsafe extern "C" {
    #[link_name = "XPUPROF_SANITIZERS"]
    safe static RUNTIMES: Runtimes;
}

pub fn is_sanitized() -> bool {
    RUNTIMES.ignore_accesses.is_some() || RUNTIMES.ignore_leaks.is_some()
}

/// Whether a checker follows every block from `malloc`. This allocates nothing.
pub fn track_the_heap() -> bool {
    const MEMCHECK: &[u8] = b"vgpreload_memcheck";
    // SAFETY: the name is a C string, and so is the value if there is one.
    let preloads =
        unsafe { libc::getenv(c"LD_PRELOAD".as_ptr()).as_ref().map(|value| CStr::from_ptr(value)) };
    is_sanitized()
        || preloads.unwrap_or_default().to_bytes().windows(MEMCHECK.len()).any(|part| part == MEMCHECK)
}

/// Until this is dropped, the sanitizers pass over what the thread reads, writes and allocates. They still see the
/// locks that it takes in the driver, which order the program's own accesses.
pub struct SanitizerPause(PhantomData<*const ()>);

impl SanitizerPause {
    #[inline(never)]
    pub fn begin() -> Self {
        // SAFETY: these are the runtimes' signatures. The calls nest, and `drop` ends each on the same thread.
        unsafe {
            RUNTIMES.ignore_accesses.inspect(|ignore| ignore(c"xpuprof".as_ptr(), 0));
            RUNTIMES.ignore_leaks.inspect(|ignore| ignore());
        }
        Self(PhantomData)
    }
}

impl Drop for SanitizerPause {
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: as in `begin`.
        unsafe {
            RUNTIMES.heed_leaks.inspect(|heed| heed());
            RUNTIMES.heed_accesses.inspect(|heed| heed(c"xpuprof".as_ptr(), 0));
        }
    }
}

/// Shows LeakSanitizer a pointer of the program's that only we hold, as it does not search our heap.
pub struct Root(*mut *mut c_void);

impl Root {
    pub fn new(pointer: *mut c_void) -> Self {
        if RUNTIMES.ignore_leaks.is_none() {
            return Self(std::ptr::null_mut());
        }
        // It searches a block that it has been told to pass over.
        let _pause = SanitizerPause::begin();
        // SAFETY: the block has room for a pointer, if there is one.
        unsafe {
            let block = libc::malloc(size_of_val(&pointer)).cast::<*mut c_void>();
            if !block.is_null() {
                block.write(pointer);
            }
            Self(block)
        }
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        // SAFETY: it is null or from `malloc`.
        unsafe { libc::free(self.0.cast()) }
    }
}
