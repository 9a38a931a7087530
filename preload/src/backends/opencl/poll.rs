//! Waits for an event with a timeout, which OpenCL lacks, by polling it.

use std::time::{Duration, Instant};

use super::constants::CL_COMPLETE;

/// Asks for an event's `status` until its command is over, the driver gives none, or `limit` has passed. Returns
/// the last answer.
pub fn until_over(limit: Duration, status: impl Fn() -> Option<i32>) -> Option<i32> {
    let started = Instant::now();
    loop {
        let status = status()?;
        match started.elapsed() {
            waited if status <= CL_COMPLETE || waited >= limit => return Some(status),
            waited if waited < Duration::from_micros(200) => std::thread::yield_now(),
            waited => std::thread::sleep((waited / 8).min(Duration::from_millis(1))),
        }
    }
}
