//! Tells the builds of new code that a program makes once from those that it goes on making.
//!
//! A line *recompiles* if it builds and then launches a kernel of a name that it had built before, or if its builds
//! keep coming although results have been read in between. A first step builds or loads much, but does neither.
//! CUDA's runtime loads a library's prebuilt kernels at their first use, whenever that is, so only the first test holds there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::call_history::PastCall;
use super::command::TimedCommand;
use super::savings::{Claim, Subject};
use crate::model::event::{Call, Command, DeviceId, Direction, LineId, ProcessId, Role, Span, StackId, Time};
use crate::model::names::calls::loads_lazily;

/// After how many reads, each followed by a build, a line recompiles; and a program whose lines are not known.
const MIN_ROUNDS: (u64, u64) = (3, 8);
/// With this many pairs of a line and a kernel, all are forgotten: a recompile may be missed, but none is made up.
const MAX_BUILT: usize = 1 << 16;
/// No compiler is done in less.
const LONG_GAP_NS: u64 = 1_000_000;

/// What was built since the previous command was submitted.
pub struct GapBuilds {
    /// It counts the builds, and claims the idle time in them and in the compiler that led to them.
    pub claim: Claim,
    pub is_again: bool,
}

#[derive(Clone, Default)]
struct LineState {
    /// How many results had been read at its latest build, and how many times that had changed.
    reads: Option<u64>,
    rounds: u64,
    /// How many commands had run at its latest build, not counting those that tuned a kernel.
    commands: Option<u64>,
    is_again: bool,
}

#[derive(Clone, Default)]
pub struct Builds {
    /// The start of the latest build, and its stack.
    latest: Option<Time>,
    latest_stack: Option<StackId>,
    reads: u64,
    commands: u64,
    /// Some line has recompiled, so a gap may hold its compiler's time with no build.
    has_recompiled: bool,
    lines: FxHashMap<(ProcessId, Option<LineId>), LineState>,
    built: FxHashSet<(ProcessId, DeviceId, Option<LineId>, String)>,
}

impl Builds {
    /// Takes a call that builds.
    pub fn call(&mut self, call: &Call) {
        (self.latest, self.latest_stack) = (Some(call.span.start), call.stack);
    }

    /// Whether [`Self::in_gap`] is worth asking.
    #[inline]
    pub fn may_precede(&self, timed: &TimedCommand) -> bool {
        let may_have_built = self
            .latest
            .is_some_and(|latest| timed.previous.is_none_or(|previous| previous.submitted < latest));
        may_have_built || self.has_recompiled && timed.gap_ns() >= LONG_GAP_NS
    }

    /// Takes each command, once its gap is dealt with.
    #[inline]
    pub fn count(&mut self, timed: &TimedCommand) {
        self.commands += u64::from(!timed.places.of(timed.work.stack).in_compiler);
        self.reads +=
            u64::from(matches!(timed.work.command, Command::Copy { direction: Direction::DeviceToHost, .. }));
    }

    #[cold]
    pub fn in_gap(&mut self, timed: &TimedCommand) -> Option<GapBuilds> {
        if timed.previous.is_none() {
            self.note_build(timed, timed.places.of(self.latest_stack).line, false);
            return None;
        }
        let is_new = |call: &PastCall| call.role == Role::Build && !call.rebuilt;
        let (mut latest, mut count, mut idle_ns) = (None, 0, 0);
        timed.calls_between(|call| {
            if is_new(call) {
                (latest, count) = (latest.or(Some(call)), count + 1);
            }
        });
        timed.idle_calls(|call, ns| idle_ns += if is_new(call) { ns } else { 0 });
        let claim = match latest {
            Some(call) => timed.claim_at(call, Subject::Run, idle_ns),
            None => {
                let mut compiler = None;
                timed.divide(0, |stack, _| {
                    compiler = compiler.or(stack.filter(|_| timed.places.of(stack).in_compiler))
                });
                Claim { stack: Some(compiler?), ..timed.claim(Subject::Run, 0) }
            }
        };
        let place = timed.places.of(claim.stack);
        let is_again = match count {
            0 => self
                .lines
                .get(&(timed.queue.process, place.line))
                .filter(|state| state.is_again)
                .map(|_| true)?,
            _ => {
                let is_lazy =
                    latest.is_some_and(|call| loads_lazily(&timed.history.function(call.function).name));
                self.note_build(timed, place.line, is_lazy)
            }
        };
        self.has_recompiled |= is_again;
        // Tracing and generating code come before the driver's build, and often take longer.
        let compiler_ns = match is_again && place.is_python {
            true => timed.own_ns_in(|sampled| sampled.in_compiler || sampled.line == place.line),
            false => 0,
        };
        Some(GapBuilds { claim: Claim { count, ns: idle_ns + compiler_ns, ..claim }, is_again })
    }

    /// Notes that `line` has built just before the command. Returns whether it recompiles.
    fn note_build(&mut self, timed: &TimedCommand, line: Option<LineId>, is_lazy: bool) -> bool {
        let (process, mut is_same_kernel) = (timed.queue.process, false);
        if let Command::Kernel { kernel, .. } = timed.work.command {
            if self.built.len() == MAX_BUILT {
                self.built.clear();
            }
            let name = timed.definitions.kernels[kernel.index()].name.clone();
            is_same_kernel = !self.built.insert((process, timed.queue.device, line, name));
        }
        let state = self.lines.entry((process, line)).or_default();
        if is_lazy && !is_same_kernel {
            return false;
        }
        state.rounds += u64::from(state.reads.replace(self.reads).is_some_and(|reads| reads != self.reads));
        if state.commands.replace(self.commands) != Some(self.commands) {
            let min_rounds = if line.is_some() { MIN_ROUNDS.0 } else { MIN_ROUNDS.1 };
            state.is_again = is_same_kernel || state.rounds >= min_rounds;
        }
        state.is_again
    }
}

/// The part of a build that is after `until`, which it moves on: threads that build side by side hold the work up once.
pub fn uncovered_ns(span: Span, until: &mut Option<Time>) -> u64 {
    let from = until.map_or(span.start, |until| until.clamp(span.start, span.end));
    *until = (*until).max(Some(span.end));
    from.ns_until(span.end)
}
