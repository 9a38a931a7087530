//! Keeps forks out of our visits to the dynamic linker's list of objects.
//!
//! glibc does not free that list's lock in a child. One that was forked while another thread of ours held it would
//! hang in its first `dlopen`. All is `SeqCst`: each side raises its own count, and must then see the other's.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// Either side may be waiting for its own thread, from a signal handler or a fork handler.
const PATIENCE: Duration = Duration::from_secs(1);

static VISITS: AtomicU32 = AtomicU32::new(0);
static FORKS: AtomicU32 = AtomicU32::new(0);

pub fn between_forks<T>(visit: impl FnOnce() -> T) -> T {
    VISITS.fetch_add(1, SeqCst);
    if FORKS.load(SeqCst) != 0 {
        wait_until(|| {
            lower(&VISITS);
            pause();
            VISITS.fetch_add(1, SeqCst);
            FORKS.load(SeqCst) == 0
        });
    }
    let result = visit();
    lower(&VISITS);
    result
}

pub extern "C" fn before() {
    FORKS.fetch_add(1, SeqCst);
    wait_until(|| {
        let is_clear = VISITS.load(SeqCst) == 0;
        if !is_clear {
            pause();
        }
        is_clear
    });
}

pub extern "C" fn in_parent() {
    lower(&FORKS);
}

pub fn in_child() {
    [&VISITS, &FORKS].into_iter().for_each(|count| count.store(0, SeqCst));
}

/// A child may have cleared it meanwhile.
fn lower(count: &AtomicU32) {
    let _ = count.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
}

fn wait_until(mut is_over: impl FnMut() -> bool) {
    let since = Instant::now();
    while !is_over() && since.elapsed() < PATIENCE {}
}

fn pause() {
    let _errno = crate::outlet::SavedErrno::new();
    crate::link::uncancelled(|| std::thread::sleep(Duration::from_micros(20)));
}
