//! Keeps a fork from happening while the library walks the dynamic linker's list of objects.
//!
//! glibc does not free that list's lock in a child. One that was forked while another thread of ours held it would
//! hang in its first `dlopen`. All is `SeqCst`: each side raises its own count, and must then see the other's.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

/// Either side may be waiting for its own thread, from a signal handler or a fork handler.
const TIMEOUT: Duration = Duration::from_secs(1);

static VISITS: AtomicU32 = AtomicU32::new(0);
static FORKS: AtomicU32 = AtomicU32::new(0);

pub fn between_forks<T>(visit: impl FnOnce() -> T) -> T {
    VISITS.fetch_add(1, SeqCst);
    await_zero(&FORKS, || {
        lower(&VISITS);
        pause();
        VISITS.fetch_add(1, SeqCst);
    });
    let result = visit();
    lower(&VISITS);
    result
}

/// Call this before the first visit that a fork could meet.
pub fn install_handlers() {
    // Not a `Once`, which a child could inherit half done.
    static INSTALLED: AtomicBool = AtomicBool::new(false);
    if !INSTALLED.swap(true, SeqCst) {
        // SAFETY: the handlers are async-signal-safe, and the library is never unloaded.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
    }
}

extern "C" fn before() {
    FORKS.fetch_add(1, SeqCst);
    await_zero(&VISITS, pause);
}

extern "C" fn in_parent() {
    lower(&FORKS);
}

extern "C" fn in_child() {
    [&VISITS, &FORKS].into_iter().for_each(|count| count.store(0, SeqCst));
}

/// It may have been cleared meanwhile.
fn lower(count: &AtomicU32) {
    let _ = count.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
}

/// A count that stays up is cleared, so that it costs one wait: a fork with no handlers may have left it so.
fn await_zero(count: &AtomicU32, pause: impl Fn()) {
    let mut since = None;
    while count.load(SeqCst) != 0 {
        if since.get_or_insert_with(Instant::now).elapsed() >= TIMEOUT {
            return count.store(0, SeqCst);
        }
        pause();
    }
}

fn pause() {
    let _errno = crate::sys::errno::SavedErrno::new();
    crate::sys::syscall::uncancelled(|| std::thread::sleep(Duration::from_micros(20)));
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_count_that_stays_up_costs_one_wait() {
        let (count, pauses) = (AtomicU32::new(2), Cell::new(0));
        let wait = || {
            pauses.set(pauses.get() + 1);
            assert_eq!(pauses.get(), 1, "the wait goes on");
            std::thread::sleep(TIMEOUT);
        };
        await_zero(&count, wait);
        // Those who raised it come back late.
        lower(&count);
        await_zero(&count, wait);
        assert_eq!(count.load(SeqCst), 0);
    }
}
