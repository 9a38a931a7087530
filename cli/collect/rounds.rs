//! Spaces the work that the draining thread does between two drains, so that the rings get most of its time.
//!
//! A round is followed by a multiple of its CPU time. By the wall clock, one that a busy machine had interrupted would
//! leave a long hole.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

pub struct Rounds {
    rest_factor: u32,
    period: Duration,
    next: Instant,
}

impl Rounds {
    /// Rounds begin `rest_factor` times their CPU time apart, and at least `period`.
    pub fn new(rest_factor: u32, period: Duration) -> Self {
        Self { rest_factor, period, next: Instant::now() + period }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next
    }

    /// It reads the thread's CPU clock twice, and each reading is a system call.
    pub fn run(&mut self, round: impl FnOnce()) {
        let (start, before) = (Instant::now(), cpu_time());
        round();
        self.next = start + self.period.max(cpu_time().saturating_sub(before) * self.rest_factor);
    }

    pub fn run_if_due(&mut self, round: impl FnOnce()) {
        if self.is_due() {
            self.run(round);
        }
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_rests_for_its_work_and_not_for_the_time_that_it_was_kept_from_running() {
        const ROUND: Duration = Duration::from_millis(50);
        let rest_after = |round: fn()| {
            let (mut rounds, mut began) = (Rounds::new(1000, Duration::ZERO), Instant::now());
            rounds.run_if_due(|| {
                began = Instant::now();
                round();
            });
            rounds.next.saturating_duration_since(began)
        };
        let work = || {
            let until = cpu_time() + ROUND;
            while cpu_time() < until {}
        };
        assert!(rest_after(work) > ROUND * 500);
        assert!(rest_after(|| std::thread::sleep(ROUND)) < ROUND * 500);
    }
}
