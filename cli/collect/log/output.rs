//! Where the log's lines go. They are written whole, and soon. A log that cannot be written stops nothing else.

use std::io::{self, Write};

use xpuprof_report::model::event::Time;
use xpuprof_report::model::units::plural;
use xpuprof_wire::record::Waited;

use crate::call::write_stamp;

/// Lines are written once there are this many bytes of them, if not before.
const BATCH: usize = 32 << 10;

/// What gets a line. Each shows all that the one before does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Commands that failed on the device, and calls that never returned.
    Faults,
    Errors,
    Calls,
}

pub struct Log {
    pub detail: Detail,
    pub start: Time,
    pub runtime: super::runtime::RuntimeCalls,
    name: String,
    writer: Box<dyn Write>,
    lines: String,
    error: Option<io::Error>,
    first_fault: Option<String>,
    /// Commands that `--serialize` did not see end well, by why.
    failed: u64,
    held: u64,
    too_long: u64,
    unable: u64,
}

impl Log {
    pub fn new(detail: Detail, name: String, writer: Box<dyn Write>) -> Self {
        let (start, lines, error, first_fault) = (Time(0), String::new(), None, None);
        Self {
            detail,
            start,
            runtime: Default::default(),
            name,
            writer,
            lines,
            error,
            first_fault,
            failed: 0,
            held: 0,
            too_long: 0,
            unable: 0,
        }
    }

    /// The caller adds to the result, and then calls [`Self::end_line`].
    pub fn begin_line(&mut self, time: Time, pid: u32, tid: u32) -> &mut String {
        let (announcements, indent) = self.runtime.before_line(pid, tid);
        for (time, text) in announcements {
            self.stamp(time, pid, tid).extend([&text, "\n"]);
        }
        self.stamp(time, pid, tid).push_str(&indent);
        &mut self.lines
    }

    fn stamp(&mut self, time: Time, pid: u32, tid: u32) -> &mut String {
        write_stamp(&mut self.lines, time.0.saturating_sub(self.start.0).max(0) as u64, pid, tid);
        &mut self.lines
    }

    pub fn end_line(&mut self) {
        self.lines.push('\n');
        if self.lines.len() >= BATCH {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if self.error.is_none() {
            self.error = self.writer.write_all(self.lines.as_bytes()).err();
        }
        self.lines.clear();
    }

    pub(super) fn count(&mut self, waited: Waited) {
        match waited {
            Waited::No | Waited::Ended => {}
            Waited::Failed { .. } => self.failed += 1,
            Waited::Held => self.held += 1,
            Waited::TooLong => self.too_long += 1,
            Waited::Unable => self.unable += 1,
        }
    }

    pub(super) fn note_fault(&mut self, sentence: String) {
        self.first_fault.get_or_insert(sentence);
    }

    /// Returns what the summary has to say.
    pub fn finish(mut self) -> Vec<String> {
        self.flush();
        let counted = [
            (self.failed.saturating_sub(1), "saw", "fail after the first"),
            (
                self.held,
                "did not wait for",
                "held up by an event that the host had yet to signal, a callback or a slow command",
            ),
            (self.too_long, "stopped waiting for", "after 10 s"),
            (self.unable, "could not wait for", "with this loader and driver"),
        ];
        let counted = counted.into_iter().filter(|(count, ..)| *count != 0);
        let counted =
            counted.map(|(count, did, why)| format!("--serialize {did} {} {why}.", plural(count, "command")));
        let error = self.error.map(|error| format!("The log in {} is incomplete: {error}.", self.name));
        self.first_fault.into_iter().chain(counted).chain(error).collect()
    }
}
