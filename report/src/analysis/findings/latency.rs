//! The least latency that any command has beside its own time. No remedy saves that.

use super::call_history::MAX_LAUNCH_NS;

/// The least so far, of commands that nothing else held up.
#[derive(Clone, Copy)]
pub struct Latency {
    pub(super) start_ns: u64,
    pub(super) return_ns: u64,
    /// Sixteen times the recent mean of the gaps before commands that were queued in good time.
    queued: u64,
}

impl Default for Latency {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

/// Zero until one is known.
fn known(ns: u64) -> u64 {
    if ns < MAX_LAUNCH_NS { ns } else { 0 }
}

impl Latency {
    pub const UNKNOWN: Self = Self { start_ns: MAX_LAUNCH_NS, return_ns: MAX_LAUNCH_NS, queued: 0 };

    /// What a device takes to go from one command to the next that it already has.
    #[inline]
    pub fn queued_ns(&self) -> u64 {
        self.queued / 16
    }

    #[inline]
    pub(super) fn note_queued(&mut self, gap_ns: u64) {
        self.queued = self.queued - self.queued_ns() + gap_ns;
    }

    /// From a call's start to that of its command, on an idle device.
    pub fn start_ns(&self) -> u64 {
        known(self.start_ns)
    }

    /// From a command's end to that of a call that waited for it.
    pub fn return_ns(&self) -> u64 {
        known(self.return_ns)
    }
}
