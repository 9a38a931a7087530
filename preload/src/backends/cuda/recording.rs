//! Which commands CUPTI makes records of for the library, and the one place that switches them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use super::functions::Cupti;
use super::kinds::{self, COMMANDS, COPIES};
use super::safepoint::{Safepoint, Urgency};
use crate::transport::writer::ThreadWriter;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Recorded {
    #[default]
    Nothing,
    Copies,
    All,
}

/// The atomics are Relaxed: the safepoint orders the first, and the others only save doing something again.
#[derive(Default)]
pub struct Recording {
    pub safepoint: Safepoint,
    /// A [`Recorded`].
    recorded: AtomicU8,
    /// CUPTI has refused to make records.
    is_refused: AtomicBool,
    has_told_of_a_miss: AtomicBool,
}

impl Recording {
    /// For a thread that has entered the safepoint, it holds until that leaves.
    #[inline]
    pub fn recorded(&self) -> Recorded {
        [Recorded::Nothing, Recorded::Copies, Recorded::All][usize::from(self.recorded.load(Relaxed))]
    }

    pub fn is_refused(&self) -> bool {
        self.is_refused.load(Relaxed)
    }

    /// Switches records, unless another thread's call is in the way. If CUPTI refuses, commands are still counted.
    #[inline]
    pub fn switch(&self, cupti: &Cupti, writer: &ThreadWriter, wanted: Recorded, urgency: Urgency) {
        if self.recorded() != wanted && !self.is_refused() {
            self.switch_at_safepoint(cupti, writer, wanted, urgency);
        }
    }

    #[cold]
    fn switch_at_safepoint(&self, cupti: &Cupti, writer: &ThreadWriter, wanted: Recorded, urgency: Urgency) {
        let Some(stopped) = self.safepoint.stop(urgency) else { return };
        // Switching fills' records off stops those of copies too, so all go off first.
        if wanted < self.recorded() {
            let _ = kinds::set_ours(cupti, COMMANDS, false);
        }
        let Err(error) = kinds::set_ours(cupti, [0, COPIES, COMMANDS][wanted as usize], true) else {
            return self.recorded.store(wanted as u8, Relaxed);
        };
        self.is_refused.store(true, Relaxed);
        drop(stopped);
        let error = cupti.error_name(error);
        writer.notice(&format!(
            "CUPTI refused to time the device ({error}), so CUDA's commands are only counted; \
             install the CUPTI that matches the driver and the GPU."
        ));
    }

    /// Says why a command has no record, though all are to be timed.
    #[cold]
    pub fn tell_of_a_miss(&self, writer: &ThreadWriter) {
        if !self.has_told_of_a_miss.swap(true, Relaxed) {
            writer.notice(
                "Capture began while another thread was blocked in a CUDA call, so commands were not timed until that \
                 returned.",
            );
        }
    }
}
