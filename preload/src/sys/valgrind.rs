//! Tells valgrind what the library means to do. Elsewhere each request is five instructions that change nothing.
//!
//! A program's structs have padding, and its buffers have bytes that it never set. We copy and compare those, and
//! that must not turn into an error of the program's.

use std::arch::asm;

const IS_RUNNING: usize = 0x1001;
const CHANGE_QUIETNESS: usize = 0x1801;
const DEFINE_IF_ADDRESSABLE: usize = 0x4d43_000b;

/// Zero unless valgrind answers.
fn request(code: usize, first: usize, second: usize) -> usize {
    let (words, mut answer) = ([code, first, second, 0, 0, 0], 0);
    // SAFETY: the rotations come to whole turns, and the last instruction puts a register in itself. Valgrind knows
    // the sequence, and then reads `words`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") words.as_ptr(), inout("rdx") answer, options(nostack),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61", "orr x10, x10, x10",
            in("x4") words.as_ptr(), inout("x3") answer, options(nostack),
        );
    }
    answer
}

pub fn is_running() -> bool {
    request(IS_RUNNING, 0, 0) != 0
}

/// Makes the values count as set, whatever they were copied or worked out from.
pub fn define<T: Copy>(values: &mut [T]) {
    define_at(values.as_mut_ptr() as usize, size_of_val(values));
}

pub fn define_at(address: usize, bytes: usize) {
    request(DEFINE_IF_ADDRESSABLE, address, bytes);
}

/// Runs `work`, which decides by the program's bytes where they lie, with no error reported.
pub fn quietly<T: Copy>(work: impl FnOnce() -> T) -> T {
    struct Restore;
    impl Drop for Restore {
        fn drop(&mut self) {
            request(CHANGE_QUIETNESS, usize::MAX, 0);
        }
    }
    request(CHANGE_QUIETNESS, 1, 0);
    let _restore = Restore;
    let mut result = [work()];
    define(&mut result);
    result[0]
}
