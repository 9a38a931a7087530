//! Locks that stay usable after a panic of the library's.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Takes a lock, even one that a panic has poisoned. Unless its owner says otherwise, a lock is held only for a
/// moment, and never across a call to a driver.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
