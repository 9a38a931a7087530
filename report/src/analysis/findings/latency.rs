//! The least latency that any command has beside its own time. No remedy saves that.

use super::call_history::MAX_LAUNCH_NS;

/// The least so far, of commands that nothing else held up.
#[derive(Clone, Copy)]
pub struct Latency {
    pub(super) start_ns: u64,
    pub(super) return_ns: u64,
}

impl Default for Latency {
    fn default() -> Self {
        Self { start_ns: MAX_LAUNCH_NS, return_ns: MAX_LAUNCH_NS }
    }
}

/// Zero until one is known.
fn known(ns: u64) -> u64 {
    if ns < MAX_LAUNCH_NS { ns } else { 0 }
}

impl Latency {
    /// From a call's start to that of its command, on an idle device.
    pub fn start_ns(&self) -> u64 {
        known(self.start_ns)
    }

    /// From a command's end to that of a call that waited for it.
    pub fn return_ns(&self) -> u64 {
        known(self.return_ns)
    }
}
