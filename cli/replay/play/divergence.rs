//! The error for a program whose calls differ from its recording's. It shows them as the call log does.

use std::collections::VecDeque;
use std::fmt;

use xpuprof_replay_wire::protocol::Caller;
use xpuprof_report::present::text::printable;

use super::compare::Difference;
use super::schedule::ExpectedCall;
use super::session::{Session, State};
use crate::call::{self, CapturedCall, HandleNames};

/// How many calls before are shown.
pub const HISTORY: usize = 4;
/// The arguments that lead to data or code.
const SOURCES: [&str; 11] = [
    "ptr",
    "src_ptr",
    "srcptr",
    "host_ptr",
    "mapped_ptr",
    "svm_ptr",
    "fill_color",
    "strings",
    "binaries",
    "il",
    "desc",
];
/// A line is cut after this many characters.
const MAX_LINE: usize = 1000;

const AT_CUT: &str = "replay has reached the cut";

/// The error that ends a replay. It has several lines, all fit for a terminal.
#[derive(Debug)]
pub struct Divergence(String);

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// One side of a divergence.
pub enum Side<'a> {
    Recorded(&'a ExpectedCall),
    Live(CapturedCall<'a>),
    Words(String),
    /// Nothing, since the recording ends early; and why.
    Cut(String),
}

impl Divergence {
    pub fn new(sentence: &str) -> Self {
        Self(format!("replay diverged: {}", printable(sentence)))
    }

    /// The program has kept to the recording, which has no more to give.
    pub fn at_cut(sentence: &str) -> Self {
        Self(format!("{AT_CUT}: {}", printable(sentence)))
    }

    fn line(&mut self, label: &str, text: &str) {
        let cut = text.char_indices().nth(MAX_LINE).map(|(end, _)| format!("{}...", &text[..end]));
        self.0.push_str(&format!("\n  {label:9} {}", cut.as_deref().unwrap_or(text)));
    }
}

impl Session {
    pub fn diverge(
        &self,
        state: &mut State,
        caller: &Caller,
        [expected, actual]: [Side; 2],
        difference: Option<Difference>,
    ) -> Divergence {
        let stream = if let Side::Recorded(expected_call) = expected {
            Some(expected_call.recorded.enter.stream)
        } else {
            state.thread_map.stream_of(caller)
        };
        let names = &mut state.schedule.names;
        state.objects.all().for_each(|(live, recorded)| names.alias(live, recorded));
        let (names, nothing) = (&state.schedule.names, VecDeque::new());
        let history = stream.and_then(|stream| state.history.get(&stream)).unwrap_or(&nothing);
        let position = match expected {
            Side::Recorded(expected_call) => expected_call.position,
            _ => history.back().map_or(0, |expected_call| expected_call.position) + 1,
        };
        let thread = match caller {
            Caller::Thread { name, .. } => format!("thread {}", printable(name)),
            Caller::Callback(_) => "a callback's thread".into(),
        };
        let verdict = if matches!(expected, Side::Cut(_)) { AT_CUT } else { "replay diverged" };
        let mut report =
            Divergence(format!("{verdict} in {thread} of process {}, at call {position}", self.pid));
        for (index, expected_call) in history.iter().enumerate() {
            report
                .line(if index == 0 { "before:" } else { "" }, &text(&Side::Recorded(expected_call), names));
        }
        if let Side::Cut(_) = expected {
            report.line("next:", &text(&actual, names));
            report.line("cause:", &text(&expected, names));
            return report;
        }
        report.line("expected:", &text(&expected, names));
        report.line("actual:", &text(&actual, names));
        match (difference, expected, actual) {
            (Some(Difference::Function), ..) => report.line("differs:", "the function"),
            (Some(Difference::Value(index)), ..) => report
                .line("differs:", &format!("pArguments: the kernel's argument {index} has another value")),
            (Some(Difference::Data), _, Side::Live(live)) => {
                let name =
                    SOURCES.into_iter().find(|name| live.argument(name).is_some()).unwrap_or("its input");
                report.line(
                    "differs:",
                    &format!("{name}: it leads to other data; --ignore-data goes on regardless"),
                );
            }
            (Some(Difference::Argument(index)), Side::Recorded(expected_call), Side::Live(live)) => {
                let [recorded, given] = [expected_call.recorded.captured(), live].map(|call| {
                    let mut value = String::new();
                    call::write_argument(&mut value, CapturedCall { after: None, ..call }, index, names);
                    value
                });
                report.line(
                    "differs:",
                    &format!("{}: recorded as {recorded}, and now {given}", live.layout.fields[index].name),
                );
            }
            _ => {}
        }
        report
    }
}

fn text(side: &Side, names: &HandleNames) -> String {
    let mut line = String::new();
    match side {
        Side::Recorded(expected_call) => expected_call.recorded.write(&mut line, names),
        Side::Live(live) => call::write_call(&mut line, *live, names),
        Side::Words(words) | Side::Cut(words) => line = printable(words),
    }
    line
}
