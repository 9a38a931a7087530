//! The commands that were reported with no call.
//!
//! A call may be told of after its commands, if its thread was held up. CUPTI 13.0 names no call for the commands in a
//! graph's conditional node. Any other came through a function that the library does not follow or CUPTI does not know.

use std::collections::VecDeque;

use xpuprof_report::model::units::plural;

use crate::collect::run_state::RunState;

/// Each thread has at most one call that has yet to be told of.
const MAX_CALLS: usize = 64;
const NO_CALL: u32 = 0;

#[derive(Default)]
pub struct Unowned {
    /// The correlation ids of the latest calls, newest first, and how many commands each has had.
    calls: VecDeque<(u32, u64)>,
    commands: u64,
    /// Those in conditional nodes, which `commands` leaves out.
    conditional: u64,
    /// Submissions have been forgotten to make room, so these may be theirs.
    may_be_forgotten: bool,
}

impl Unowned {
    pub fn add(&mut self, correlation: u32) {
        if correlation == NO_CALL {
            return self.conditional += 1;
        }
        self.commands += 1;
        if let Some((_, commands)) = self.calls.iter_mut().find(|(id, _)| *id == correlation) {
            *commands += 1;
        } else {
            self.calls.truncate(MAX_CALLS - 1);
            self.calls.push_front((correlation, 1));
        }
    }

    /// Takes a call that has now been told of. Returns whether it has had commands.
    pub fn claim(&mut self, correlation: u32) -> bool {
        let at = self.calls.iter().position(|&(id, _)| id == correlation);
        at.and_then(|at| self.calls.remove(at)).map(|(_, commands)| self.commands -= commands).is_some()
    }

    pub fn expect_forgotten(&mut self) {
        self.may_be_forgotten = true;
    }

    /// Says what is missing for them.
    pub fn tell(&self, run: &mut RunState, pid: u32) {
        if self.conditional != 0 {
            run.notice(format!(
                "This CUPTI names no launch for what runs in a graph's conditional node, so process {pid} has {} \
                 with no line. CUPTI 13.5 names it.",
                plural(self.conditional, "command")
            ));
        }
        if self.commands == 0 || self.may_be_forgotten {
            return;
        }
        let commands = plural(self.commands, "CUDA command");
        let unseen = format!("Process {pid} submitted {commands} by calls that xpuprof did not see");
        if run.capture.sample_percent.is_some() {
            run.partly_traced(pid, format!("{unseen}, and --sample cannot count the others of that kind."));
        } else {
            run.notice(format!("{unseen}, so they have no lines."));
        }
    }
}
