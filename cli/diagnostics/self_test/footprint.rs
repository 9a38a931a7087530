//! How much memory this process holds, and whether that keeps growing.
//!
//! Resident size would not do: it grows as the tracer's ring is first used, and it hides a leak into a heap that
//! has room. Drivers map their command buffers, so those count as address space even where they are not resident.

use std::fs;

use anyhow::{Context, Result};

#[derive(Clone, Copy, Default)]
pub struct Footprint {
    /// Bytes that `malloc` has given out, which it counts in 32 bits.
    heap: i32,
    mapped: i64,
}

impl Footprint {
    pub fn now() -> Result<Self> {
        let sizes = fs::read_to_string("/proc/self/statm").context("cannot read /proc/self/statm")?;
        let pages: i64 = sizes.split(' ').next().unwrap_or_default().parse()?;
        // SAFETY: it has no precondition. glibc 2.28 has no `mallinfo2`.
        let heap = unsafe { libc::mallinfo() }.uordblks;
        Ok(Self { heap, mapped: pages * rustix::param::page_size() as i64 })
    }
}

/// By how many bytes it grew from one reading to the next, at all steps but one. A new thread, a cache that fills
/// or objects that are freed late make it grow at some steps only.
pub fn steady_growth(readings: &[Footprint]) -> i64 {
    let second_least = |step: fn(&Footprint, &Footprint) -> i64| {
        let mut steps: Vec<_> = readings.windows(2).map(|pair| step(&pair[0], &pair[1])).collect();
        steps.sort_unstable();
        steps[1]
    };
    let heap = second_least(|before, after| after.heap.wrapping_sub(before.heap).into());
    second_least(|before, after| after.mapped - before.mapped).max(heap).max(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_growth_that_goes_on_counts() {
        let of_heap = |sizes: [i32; 6]| steady_growth(&sizes.map(|heap| Footprint { heap, mapped: 0 }));
        assert_eq!(of_heap([0, 900, 900, 1800, 1800, 2700]), 0);
        assert_eq!(of_heap([0, 100, 50, 150, 250, 9000]), 100);
        assert_eq!(of_heap([0, 1, 2, 3, 4, 5].map(|step| (i32::MAX - 250).wrapping_add(step * 100))), 100);
        assert_eq!(steady_growth(&[0, 70, 140, 210].map(|mapped| Footprint { heap: 0, mapped })), 70);
    }
}
