//! A runtime's calls in the log. Like any, one has its line when it returns. If other lines of its thread come first,
//! it is announced before them and they are indented.

use std::fmt::Write;

use regex::Regex;
use rustc_hash::FxHashMap;
use xpuprof_report::model::event::Time;
use xpuprof_report::present::text::printable;

use super::{Detail, Log};
use crate::collect::run_state::text;

/// More than this means that records were lost.
const MAX_DEPTH: usize = 16;

struct Open {
    name: String,
    time: Time,
    shown: bool,
    announced: bool,
}

#[derive(Default)]
pub struct RuntimeCalls {
    /// Of the names that are shown.
    pub filter: Option<Regex>,
    /// By pid and tid, outermost first.
    open: FxHashMap<(u32, u32), Vec<Open>>,
}

impl RuntimeCalls {
    /// The time and the text of each announcement that is due before a line of this thread, and its indentation.
    pub(super) fn before_line(&mut self, pid: u32, tid: u32) -> (Vec<(Time, String)>, String) {
        let (mut due, mut indent) = (Vec::new(), String::new());
        for call in self.open.get_mut(&(pid, tid)).into_iter().flatten().filter(|call| call.shown) {
            if !std::mem::replace(&mut call.announced, true) {
                due.push((call.time, format!("{indent}{} ...", call.name)));
            }
            indent += "  ";
        }
        (due, indent)
    }

    fn pop(&mut self, pid: u32, tid: u32) -> Option<Open> {
        let calls = self.open.get_mut(&(pid, tid))?;
        let call = calls.pop();
        if calls.is_empty() {
            self.open.remove(&(pid, tid));
        }
        call
    }
}

impl Log {
    pub fn runtime_enter(&mut self, time: Time, pid: u32, tid: u32, name: &[u8]) {
        let name = printable(&text(name));
        let shown = self.runtime.filter.as_ref().is_none_or(|filter| filter.is_match(&name));
        let calls = self.runtime.open.entry((pid, tid)).or_default();
        if calls.len() == MAX_DEPTH {
            calls.clear();
        }
        calls.push(Open { name, time, shown, announced: false });
    }

    /// `said` is the result's name, a NUL, and the arguments.
    pub fn runtime_leave(&mut self, pid: u32, tid: u32, duration_ns: u64, failed: bool, said: &[u8]) {
        let needs = if failed { Detail::Errors } else { Detail::Calls };
        let is_wanted = |call: &Open| call.announced || call.shown && self.detail >= needs;
        let Some(call) = self.runtime.pop(pid, tid).filter(is_wanted) else { return };
        let mut parts = said.splitn(2, |&byte| byte == 0);
        let [result, arguments] = [(); 2].map(|()| printable(&text(parts.next().unwrap_or_default())));
        let line = self.begin_line(call.time, pid, tid);
        let _ = write!(line, "{}({arguments}) = {result}", call.name);
        super::write_duration(line, duration_ns);
        self.end_line();
    }

    /// Shows the calls that a process was in when it ended. Those that hold a driver's call are announced already.
    pub(super) fn runtime_finish(&mut self, pid: u32, state: &str) {
        let mut threads: Vec<_> =
            self.runtime.open.keys().filter(|key| key.0 == pid).map(|key| key.1).collect();
        threads.sort_unstable();
        for tid in threads {
            let innermost = self.runtime.pop(pid, tid).filter(|call| call.shown && !call.announced);
            if let Some(call) = innermost {
                self.begin_line(call.time, pid, tid).extend([&call.name, state]);
                self.end_line();
            }
            self.runtime.open.remove(&(pid, tid));
        }
    }
}
