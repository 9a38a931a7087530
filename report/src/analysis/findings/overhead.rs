//! The part of each gap that the profiler caused, which a program that runs without it cannot save.
//!
//! Every traced call makes the host a little later. That adds up while the device is busy, shows when it next starves,
//! and is made good by a wait. What a call costs is known only at the end, so gaps are judged at a nominal cost.
//!
//! It also makes that wait shorter than the program's own would be, and so hides part of what dropping the wait saves.

use super::command::TimedCommand;
use super::rule::share;

const NOMINAL_CALL_NS: u64 = 2_000;
/// What CUPTI adds to a call before and after xpuprof's own time, as `tests/bench/cuda_cost.py` measures it.
pub const CUPTI_CALL_NS: u64 = 1_000;
/// No call costs more. The rest was spent once, as on setting up, or while the thread was preempted.
const MAX_CALL_NS: u64 = 10_000;
/// A host that is further ahead than this has waited for room in the driver's queue.
const MAX_CALLS_AHEAD: u64 = 1024;

#[derive(Clone, Default)]
pub struct Overhead {
    /// How many calls had been made when the latest command was submitted.
    calls: u64,
    late_ns: u64,
}

impl Overhead {
    /// How late the host was as it submitted the latest command, beyond what any gap has shown.
    #[inline]
    pub fn late_ns(&self) -> u64 {
        self.late_ns
    }

    /// The profiler's part of the gap before the command, at the nominal cost.
    #[inline]
    pub fn command(&mut self, timed: &TimedCommand) -> u64 {
        let calls = timed.history.calls_up_to_submitter().saturating_sub(self.calls);
        self.calls += calls;
        let earlier_ns = if timed.follows_wait() || timed.follows_blocking_free() { 0 } else { self.late_ns };
        let late_ns = (earlier_ns + calls * NOMINAL_CALL_NS).min(MAX_CALLS_AHEAD * NOMINAL_CALL_NS);
        let shown_ns = late_ns.min(timed.starved_ns());
        self.late_ns = late_ns - shown_ns;
        shown_ns
    }
}

/// A sum of such parts, if a call really costs `call_ns`.
pub fn at_cost(nominal_ns: u64, call_ns: u64) -> u64 {
    share(nominal_ns, call_ns.min(MAX_CALL_NS), NOMINAL_CALL_NS)
}
