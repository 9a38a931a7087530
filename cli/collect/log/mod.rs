//! The call log: one line for each call, written when it returns.
//!
//! The library publishes a call's arguments before it makes the call. So a call that hangs is shown after a
//! while, and one that a process died in is that process's last line.

mod output;
mod runtime;

pub use output::{Detail, Log};
use xpuprof_report::model::event::Time;
use xpuprof_report::present::text::printable;
use xpuprof_wire::clock::Ticks;
use xpuprof_wire::record::{Record, Waited};
use xpuprof_wire::ring::Frame;

use super::run_state::{RunState, text};
use crate::backends::{has_failed, success_name};
use crate::call::{CapturedCall, HandleNames, error_name, write_call, write_duration, write_result};

/// A call that has been in progress for this long is shown as such.
const SLOW_NS: i64 = 2_000_000_000;

/// Calls that a program leaves by an exception never end, and a damaged ring may hold any number.
const MAX_OPEN: usize = 4096;

/// A call that has not returned.
struct Open {
    tid: u32,
    entered: Ticks,
    function: u16,
    shown: bool,
    memory: Vec<u8>,
    build_log: Vec<u8>,
    /// The driver has taken its command, and `--serialize` waits for that.
    waiting: bool,
    told_slow: bool,
}

/// One process's part of the log.
pub struct ProcessLog {
    pid: u32,
    pub handles: HandleNames,
    /// Oldest first.
    open: Vec<Open>,
}

impl Open {
    fn captured<'a>(&'a self, after: Option<&'a [u8]>) -> Option<CapturedCall<'a>> {
        CapturedCall::new(self.function, &self.memory, after)
    }
}

impl ProcessLog {
    pub fn new(pid: u32) -> Self {
        Self { pid, handles: HandleNames::default(), open: Vec::new() }
    }

    /// Takes one of the log's records, from the thread `tid`. `None` if it makes no sense.
    pub fn take(&mut self, run: &mut RunState, tid: u32, record: Record, frame: &Frame) -> Option<()> {
        // A call whose start was dropped has been counted as lost.
        let find = |entered| self.open.iter().rposition(|call| (call.tid, call.entered) == (tid, entered));
        match record {
            Record::Enter { function, shown } => {
                xpuprof_api::function(function)?;
                if self.open.len() == MAX_OPEN {
                    self.open.remove(0);
                }
                let (entered, memory, build_log) = (frame.stamp, frame.text.clone(), Vec::new());
                self.open.push(Open {
                    tid,
                    entered,
                    function,
                    shown,
                    memory,
                    build_log,
                    waiting: false,
                    told_slow: false,
                });
            }
            Record::BuildLog { entered } => {
                _ = find(entered).map(|at| self.open[at].build_log = frame.text.clone())
            }
            Record::Waiting { entered } => _ = find(entered).map(|at| self.open[at].waiting = true),
            Record::Leave { entered, begin, end, result, output, waited } => {
                run.log.as_mut()?.count(waited);
                let Some(call) = find(entered).map(|at| self.open.remove(at)) else { return Some(()) };
                let duration_ns = run.clock.time(end).0.saturating_sub(run.clock.time(begin).0).max(0);
                self.leave(run, &call, Return { result, output, waited, duration_ns }, &frame.text)?;
            }
            Record::RuntimeEnter => {
                run.log.as_mut()?.runtime_enter(run.clock.time(frame.stamp), self.pid, tid, &frame.text)
            }
            Record::RuntimeLeave { duration, failed } => {
                run.log.as_mut()?.runtime_leave(
                    self.pid,
                    tid,
                    run.clock.duration_ns(duration),
                    failed,
                    &frame.text,
                );
            }
            _ => return None,
        }
        Some(())
    }

    fn leave(&mut self, run: &mut RunState, call: &Open, how: Return, memory: &[u8]) -> Option<()> {
        let Return { result, output, waited, duration_ns } = how;
        let captured = call.captured((result == 0).then_some(memory))?;
        captured.name_handles(output, &mut self.handles);
        let failed = has_failed(call.function, result, output);
        let fault = if let Waited::Failed { error } = waited { error_name(error) } else { None };
        if let Some(error) = &fault {
            let mut command = String::new();
            write_call(&mut command, captured, &self.handles);
            run.log.as_mut()?.note_fault(format!(
                "A command of process {} failed on the device with {error}: {command}.",
                self.pid
            ));
        }
        let (time, log) = (run.clock.time(call.entered), run.log.as_mut()?);
        let needs = match (&fault, failed) {
            (Some(_), _) => Detail::Faults,
            (None, true) => Detail::Errors,
            (None, false) => Detail::Calls,
        };
        if !call.shown || log.detail < needs {
            return Some(());
        }

        let line = log.begin_line(time, self.pid, call.tid);
        write_call(line, captured, &self.handles);
        write_result(line, captured, result, output, success_name(call.function), &self.handles);
        write_duration(line, duration_ns.unsigned_abs());
        match (fault, waited) {
            (Some(error), _) => line.extend([" failed on the device: ", &error]),
            (_, Waited::Held | Waited::Unable) => line.push_str(" not waited for"),
            (_, Waited::TooLong) => line.push_str(" still running after the wait"),
            _ => {}
        }
        for said in text(call.build_log.trim_ascii_end()).lines() {
            line.extend(["\n    | ", &printable(&said.replace('\t', "    "))]);
        }
        log.end_line();
        Some(())
    }

    /// Shows each call that has been in progress for long, once.
    pub fn show_slow(&mut self, run: &mut RunState, now: Time) {
        if run.log.as_ref().is_none_or(|log| log.detail != Detail::Calls) {
            return;
        }
        for at in 0..self.open.len() {
            if !self.open[at].told_slow && now.0 - run.clock.time(self.open[at].entered).0 > SLOW_NS {
                self.open[at].told_slow = true;
                self.show_open(run, &self.open[at], " ... has not returned yet");
            }
        }
    }

    /// Shows the calls that the process was in when it ended, the latest last.
    pub fn finish(&mut self, run: &mut RunState, ended: bool) {
        for call in std::mem::take(&mut self.open) {
            match (ended, call.waiting) {
                (false, _) => self.show_open(run, &call, " ... has not returned yet"),
                (true, true) => self.show_open(run, &call, " ... was on the device when the process ended"),
                (true, false) => self.show_open(run, &call, " ... never returned"),
            }
        }
        if let Some(log) = &mut run.log {
            log.runtime_finish(
                self.pid,
                if ended { " ... never returned" } else { " ... has not returned yet" },
            );
        }
    }

    fn show_open(&self, run: &mut RunState, call: &Open, state: &str) {
        let time = run.clock.time(call.entered);
        if let (Some(log), Some(captured), true) = (&mut run.log, call.captured(None), call.shown) {
            let line = log.begin_line(time, self.pid, call.tid);
            write_call(line, captured, &self.handles);
            line.push_str(state);
            log.end_line();
        }
    }
}

#[derive(Clone, Copy)]
struct Return {
    result: i32,
    output: u64,
    waited: Waited,
    duration_ns: i64,
}
