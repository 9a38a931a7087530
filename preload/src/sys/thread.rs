//! The process's threads, as the kernel knows them.

use super::syscall::uncancelled;

pub fn tid() -> u32 {
    // SAFETY: a plain query.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

/// Whether a thread is running, ready to run, or in a short wait inside the kernel, as for a page. No thread has
/// the id zero.
pub fn is_awake(id: u32) -> bool {
    let stat = uncancelled(|| std::fs::read(format!("/proc/self/task/{id}/stat"))).unwrap_or_default();
    // The state follows the name, which is in parentheses and may hold any byte.
    matches!(stat.rsplit(|&byte| byte == b')').next(), Some([b' ', b'R' | b'D', ..]))
}
