//! Commands that are described late, after they end: see [`xpuprof_wire::late`].
//!
//! Descriptions wait for the next flush mark. They are then matched to their submissions, placed in time together, and
//! reported. A submission that the mark has passed with no description is reported as its call described it, untimed.

mod captured;
mod dependencies;
mod graph;
mod offset;
mod reporter;
mod stamp_clock;
mod submissions;
mod unowned;
mod unwanted;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use xpuprof_report::model::event::*;
use xpuprof_report::model::units::plural;
use xpuprof_wire::late::{self, Description, Late, Operation, Stream};
use xpuprof_wire::record::Expect;

use self::captured::Captured;
use self::dependencies::Dependencies;
use self::graph::Graph;
use self::offset::{Bounded, Offset};
pub use self::reporter::Reporter;
use self::stamp_clock::StampClock;
pub use self::submissions::Origin;
use self::submissions::{Number, Progress, Submission, Submissions, key_of};
use self::unowned::Unowned;
use self::unwanted::Unwanted;
use super::run_state::{RunState, text};
use super::tracks::Tracks;

/// A description may overtake its submission, and in a race a submission's record may miss its mark. So each waits for
/// the other for this many marks more.
const GRACE_MARKS: usize = 6;
/// A wait returns a little after its commands end. Those that ended this shortly before a mark wait for the next.
const WAKING_NS: i64 = 2_000_000;
/// A command that never ends holds the mark back. Past this weight of submissions, or this many descriptions, the oldest
/// go anyway.
const MAX_OPEN: usize = 1 << 18;
/// A command that no wait has covered for this long is taken to be still running.
const LONG_NS: i64 = 500_000_000;

struct Arrived {
    description: Description,
    at: Time,
    /// How many marks there had been.
    mark: usize,
    owner: Option<Number>,
}

/// One process's.
#[derive(Default)]
pub struct LateCommands {
    submissions: Submissions,
    arrived: Vec<Arrived>,
    unwanted: Unwanted,
    unowned: Unowned,
    captured: Captured,
    graphs: FxHashMap<u64, Rc<RefCell<Graph>>>,
    dependencies: Dependencies,
    clock: StampClock,
    offsets: FxHashMap<u64, Offset>,
    /// By stream, where its last command ended: as measured, and as placed.
    ends: FxHashMap<u64, (Time, Time)>,
    destroyed: VecDeque<(Time, Stream)>,
    marks: usize,
    /// What the latest marks were through, oldest first.
    through: VecDeque<Time>,
    /// It stands for the submitter of what no traced call submitted.
    last_thread: Option<ThreadId>,
    /// On the host, and on devices.
    faults: [u64; 2],
}

impl LateCommands {
    /// Takes a record that was stamped `now`. `origin` is its thread's last call. `None` if it makes no sense.
    pub fn take<S: Sink>(
        &mut self,
        reporter: &mut Reporter<S>,
        record: Late,
        name: &[u8],
        now: Time,
        origin: Option<Origin>,
    ) -> Option<()> {
        self.last_thread = origin.map(|origin| origin.thread).or(self.last_thread);
        match record {
            Late::Submitted { submission } => self.submit(reporter, origin?, submission)?,
            Late::Skipped { correlation } => self.unwanted.add(correlation, now),
            Late::Described {
                description: Description { operation: Operation::Migrate { .. }, start, .. },
            } if !self.was_capturing(reporter.run, start, now) => {}
            Late::Described { description } => {
                reporter.knows(description.stream, description.operation).then_some(())?;
                self.arrived.push(Arrived { description, at: now, mark: self.marks, owner: None });
                if self.arrived.len() > MAX_OPEN {
                    self.report_arrived(reporter, None);
                    self.make_room(reporter);
                }
            }
            Late::Flushed { through } => self.flushed(reporter, reporter.run.clock.time(through), now),
            Late::Clock { stamp, is_new, in_ns } => self.clock.add(stamp, now, is_new, in_ns),
            Late::Kernel { handle, registers, shared_bytes, dynamic_bytes, private_bytes } => {
                let resources = Some(Resources {
                    simd_width: 32,
                    local_bytes: shared_bytes,
                    spill_bytes: private_bytes,
                    registers: Some(registers),
                    dynamic_local_bytes: Some(dynamic_bytes.min(shared_bytes)),
                });
                reporter.kernels.insert(
                    handle,
                    reporter
                        .run
                        .kernel(reporter.sink, Kernel { name: text(name), resources, collective: None }),
                );
            }
            Late::Waits { event, stream } if stream.is_known() => {
                self.dependencies.wait(event, key_of(stream))
            }
            Late::Marked { event, stream, since } => {
                if reporter.run.capture.stacks {
                    self.dependencies.mark(event, key_of(stream));
                }
                self.submissions.mark(event, stream, reporter.run.clock.time(since))
            }
            Late::Awaited { work } => self.submissions.awaited(work, origin?.call, origin?.correlation),
            // Where no mark comes, nothing waits for one.
            Late::StreamDestroyed { stream } if reporter.run.capture.host_only => {
                reporter.tracks.release(key_of(stream))
            }
            Late::StreamDestroyed { stream } => self.destroyed.push_back((now, stream)),
            Late::GraphChanged { graph } => _ = self.graphs.remove(&graph),
            Late::Faults { at, on_host, on_devices } if self.was_capturing(reporter.run, at, now) => {
                self.faults =
                    [self.faults[0].saturating_add(on_host), self.faults[1].saturating_add(on_devices)]
            }
            Late::Gate { is_shut } => self.captured.note(now, is_shut),
            Late::Waits { .. } | Late::Faults { .. } | Late::Label { .. } => {}
        }
        Some(())
    }

    pub fn meet_thread(&mut self, thread: ThreadId) {
        self.last_thread.get_or_insert(thread);
    }

    /// At a `stamp` that a record has brought `now`.
    fn was_capturing(&self, run: &RunState, stamp: u64, now: Time) -> bool {
        let time = self.clock.time(stamp).unwrap_or(now);
        run.memory.is_in_window(time) && self.captured.includes(time)
    }

    fn submit<S: Sink>(
        &mut self,
        reporter: &mut Reporter<S>,
        origin: Origin,
        told: late::Submission,
    ) -> Option<()> {
        reporter.knows(told.stream, told.operation).then_some(())?;
        // Its thread was held up for so long that its commands have been counted without it.
        // Of a graph that was skipped, only the copies have been.
        if self.unowned.claim(told.correlation)
            && !matches!((told.operation, told.expect), (Operation::Graph { .. }, Expect::NotSampled))
        {
            return Some(());
        }
        // Tracks are then in the order in which the program first used its streams.
        reporter.queue(told.stream, true)?;
        let graph = match told.operation {
            Operation::Graph { graph, .. } => Some(self.graphs.entry(graph).or_default().clone()),
            _ => None,
        };
        let flow = (graph.is_none() && told.stream.is_known()).then_some(origin.correlation);
        let mut submission = Submission::new(origin, told, graph);
        if reporter.run.capture.stacks {
            submission.progress.waits = self.dependencies.submit(key_of(told.stream), flow);
        }
        if told.expect == Expect::NoStamps {
            // Its kind of record may be on all the same, as for a guest.
            self.unwanted.add(told.correlation, origin.call.end);
        }
        if matches!(told.expect, Expect::HostOnly | Expect::NoStamps) {
            close(reporter, submission, false);
        } else {
            self.submissions.add(submission);
        }
        self.make_room(reporter);
        Some(())
    }

    /// If too much is open, closes the oldest half, though descriptions of those may still come. The few that are known
    /// to lack some stay open, behind the rest.
    fn make_room<S: Sink>(&mut self, reporter: &mut Reporter<S>) {
        if self.submissions.weight() <= MAX_OPEN {
            return;
        }
        self.report_arrived(reporter, None);
        let (mut overdue, mut room) = (Vec::new(), MAX_OPEN / 4);
        while self.submissions.weight() > MAX_OPEN / 2
            && let Some(mut submission) = self.submissions.close(|_| true)
        {
            let Submission { told, descriptions, ref graph, .. } = submission;
            let is_timed = told.expect != Expect::NotSampled;
            let lacks_some = descriptions == 0
                || graph.as_ref().is_some_and(|(graph, nodes)| graph.borrow().has_more_than(nodes.len()));
            if is_timed && lacks_some && submission.weight() <= room {
                room -= submission.weight();
                submission.is_overdue = true;
                overdue.push(submission);
            } else if !is_timed || descriptions == 0 {
                self.unwanted.add_to_run(told.correlation, submission.origin.call.end);
                close(reporter, submission, false);
            } else if let Operation::Graph { .. } | Operation::Copy { bytes: None, .. } = told.operation {
                // Any more of its commands will be counted, with no call.
                self.unwanted.end_run();
                self.unowned.expect_forgotten();
            }
        }
        overdue.into_iter().for_each(|submission| self.submissions.add(submission));
        self.submissions.prune();
    }

    fn flushed<S: Sink>(&mut self, reporter: &mut Reporter<S>, through: Time, now: Time) {
        self.marks += 1;
        self.through.push_back(through);
        let settled = (self.through.len() > GRACE_MARKS).then(|| self.through.pop_front()).flatten();
        self.report_arrived(reporter, Some(now));

        // What still waits to be placed keeps its submission open.
        let waiting = self.arrived.iter().filter_map(|arrived| arrived.owner).min();
        let waiting =
            waiting.and_then(|number| self.submissions.get(number)).map(|first| first.origin.correlation);
        self.close_while(reporter, true, |submission| {
            let is_whole = match submission.told.operation {
                _ if submission.descriptions == 0 => false,
                Operation::Kernel { .. } => true,
                _ => submission.origin.call.end <= through,
            };
            Some(submission.origin.correlation) != waiting
                && (is_whole || Some(submission.origin.call.end) <= settled)
        });
        self.make_room(reporter);
        self.submissions.find_held(Time(now.0 - LONG_NS));
        self.unwanted.forget_through(settled);
        let oldest = self.oldest();
        let is_past = |time: Time| Some(time) <= settled && oldest.is_none_or(|oldest| time < oldest);
        while let Some(&(_, stream)) = self.destroyed.front().filter(|&&(time, _)| is_past(time)) {
            self.destroyed.pop_front();
            self.ends.remove(&key_of(stream));
            reporter.tracks.release(key_of(stream));
        }
    }

    /// Closes the oldest submissions, which `have_ended` or not.
    fn close_while<S: Sink>(
        &mut self,
        reporter: &mut Reporter<S>,
        have_ended: bool,
        is_over: impl Fn(&Submission) -> bool,
    ) {
        while let Some(submission) = self.submissions.close(&is_over) {
            close(reporter, submission, have_ended);
        }
        self.submissions.prune();
    }

    /// Reports the descriptions that need wait no longer at a mark that is stamped `now`, or else all but those whose
    /// submissions may be yet to come.
    fn report_arrived<S: Sink>(&mut self, reporter: &mut Reporter<S>, now: Option<Time>) {
        let (mut timed, mut waiting) = (Vec::with_capacity(self.arrived.len()), Vec::new());
        for mut arrived in std::mem::take(&mut self.arrived) {
            let Description { correlation, start, end, operation, .. } = arrived.description;
            let has_call = !matches!(operation, Operation::Migrate { .. });
            if has_call && arrived.owner.is_none() {
                arrived.owner = self.submissions.claim(correlation);
                if arrived.owner.is_none() && self.unwanted.has(correlation) {
                    continue;
                }
            }
            let measured =
                self.clock.time(start).zip(self.clock.time(end)).map(|(start, end)| Span { start, end });
            let owner = arrived.owner.and_then(|number| self.submissions.get(number));
            let waits = match &owner {
                None => has_call && self.marks < arrived.mark + GRACE_MARKS && waiting.len() < MAX_OPEN / 2,
                Some(owner) => now.is_some_and(|now| {
                    let is_fresh = measured.is_some_and(|span| span.end.0 > now.0 - WAKING_NS);
                    owner.ended_by.is_none() && is_fresh && self.marks == arrived.mark + 1
                }),
            };
            if !waits && has_call && owner.is_none() && self.unwanted.has_in_a_run(correlation) {
                continue;
            }
            let within = Span {
                start: owner
                    .as_ref()
                    .map_or(reporter.run.clock.time(Default::default()), |owner| owner.origin.call.start),
                end: owner
                    .and_then(|owner| owner.ended_by)
                    .map_or(arrived.at, |ended_by| ended_by.min(arrived.at)),
            };
            match measured.filter(|span| span.is_sane()) {
                _ if waits => waiting.push(arrived),
                _ if start == 0 || end == 0 => self.report(reporter, &arrived, Err(Untimed::InFlight)),
                None => self.report(reporter, &arrived, Err(Untimed::BadStamps)),
                Some(measured) => timed.push((arrived, Bounded { measured, within })),
            }
        }
        self.arrived = waiting;

        timed.sort_by_key(|(arrived, bounded)| (arrived.description.stream.device, bounded.measured.start));
        for of_device in timed
            .chunk_by(|(one, _), (next, _)| one.description.stream.device == next.description.stream.device)
        {
            let offset = self.offsets.entry(of_device[0].0.description.stream.device).or_default();
            let placed = offset.place(&of_device.iter().map(|(_, bounded)| *bounded).collect::<Vec<_>>());
            for ((arrived, bounded), placed) in of_device.iter().zip(placed) {
                let placed =
                    placed.map(|span| self.keep_in_order(arrived.description.stream, *bounded, span));
                self.report(reporter, arrived, placed.ok_or(Untimed::BadStamps));
            }
        }
    }

    /// A change of the offset must not carry a command back into the one before it in its stream.
    fn keep_in_order(&mut self, stream: Stream, Bounded { measured, within }: Bounded, span: Span) -> Span {
        let (measured_end, placed_end) =
            self.ends.entry(key_of(stream)).or_insert((measured.start, span.start));
        let overlap = if measured.start >= *measured_end { span.start.ns_until(*placed_end) } else { 0 };
        let by = overlap.min(span.end.ns_until(within.end)) as i64;
        (*measured_end, *placed_end) = (measured.end, Time(span.end.0 + by));
        Span { start: Time(span.start.0 + by), end: *placed_end }
    }

    fn report<S: Sink>(
        &mut self,
        reporter: &mut Reporter<S>,
        arrived: &Arrived,
        placed: Result<Span, Untimed>,
    ) {
        let Description { correlation, stream, operation, .. } = arrived.description;
        let timed = |one_in| {
            placed.map_or_else(Timing::Untimed, |span| Timing::Timed { span, queued_ns: None, one_in })
        };
        if let Some(owner) = arrived.owner.and_then(|number| self.submissions.get(number)) {
            // A time that came by luck, outside a window, would bias the estimate.
            let timing = match owner.told.expect.one_in() {
                None => Timing::Untimed(Untimed::NotSampled),
                Some(one_in) => timed(one_in.max(1)),
            };
            owner.graph.iter_mut().for_each(|(_, nodes)| nodes.push(operation));
            reporter.report(owner.origin, &mut owner.progress, stream, operation, timing);
        } else if let Some(thread) = self.last_thread {
            if !matches!(operation, Operation::Migrate { .. }) {
                self.unowned.add(correlation);
            }
            let at = placed.map_or(arrived.at, |span| span.start);
            let origin = Origin {
                thread,
                call: Span { start: at, end: at },
                correlation: reporter.run.correlation(),
                stack: None,
            };
            reporter.report(origin, &mut Progress::default(), stream, operation, timed(1));
        }
    }

    /// How many submissions are open.
    pub fn len(&self) -> usize {
        self.submissions.len()
    }

    /// Those that have had no description, as their calls described them. One that a wait has covered is no longer
    /// in flight: it is left out if its description is about to come.
    pub fn in_flight(
        &self,
        kernels: &FxHashMap<u64, Option<KernelId>>,
        tracks: &mut Tracks,
    ) -> impl Iterator<Item = Work> {
        self.submissions.iter().filter(|submission| submission.descriptions == 0).filter_map(|submission| {
            let Submission { origin: Origin { thread, call, correlation, stack }, told, ended_by, .. } =
                *submission;
            let timing = Timing::Untimed(match (ended_by, told.expect) {
                (None, _) => Untimed::InFlight,
                (Some(_), Expect::NotSampled) => Untimed::NotSampled,
                (Some(_), _) => return None,
            });
            let (command, track) =
                (reporter::command(kernels, told.operation)?, tracks.find(key_of(told.stream))?);
            let (queue, submitted) = (tracks.get(track).id, call.start);
            Some(Work { queue, command, timing, thread, submitted, correlation, flow: correlation, stack })
        })
    }

    /// No work that is yet to be reported was submitted before this.
    pub fn oldest(&self) -> Option<Time> {
        // They are in the order of their calls' ends, so a long call of another thread's may have begun earlier.
        let submitted = self.submissions.iter().take(64).filter(|submission| !submission.is_overdue);
        let submitted = submitted.map(|submission| submission.origin.call.start);
        let unowned = self.arrived.first().and_then(|arrived| self.clock.time(arrived.description.start));
        submitted.chain(unowned).min()
    }

    /// From when on only some of the work that has ended has been reported.
    pub fn hole(&self) -> Option<Time> {
        self.submissions.hole()
    }

    /// Reports all that is left when the process has ended.
    pub fn finish<S: Sink>(&mut self, reporter: &mut Reporter<S>, pid: u32) {
        self.marks += GRACE_MARKS;
        self.report_arrived(reporter, None);
        let through = self.through.back().copied();
        self.close_while(reporter, true, |submission| Some(submission.origin.call.end) <= through);
        self.close_while(reporter, false, |_| true);
        self.unowned.tell(reporter.run, pid);
        if let [on_host, on_devices] = self.faults
            && self.faults != [0; 2]
        {
            let faults = plural(on_devices, "page fault");
            reporter.run.notice(format!(
                "The managed memory of process {pid} had {faults} on the device, and {on_host} on the host."
            ));
        }
    }
}

/// Reports what of a submission has had no description. It `is_flushed` if it has had all that it will get.
fn close<S: Sink>(reporter: &mut Reporter<S>, submission: Submission, is_flushed: bool) {
    let Submission { origin, told, descriptions, mut progress, graph, .. } = submission;
    let why = match told.expect {
        Expect::HostOnly => Untimed::HostOnly,
        Expect::NotSampled => Untimed::NotSampled,
        Expect::NoStamps => Untimed::NoStamps,
        Expect::Completion | Expect::Sampled { .. } if !is_flushed => Untimed::InFlight,
        Expect::Sampled { .. } => Untimed::NotSampled,
        Expect::Completion => Untimed::NoStamps,
    };
    let itself_unless = |is_described: bool| Vec::from_iter((!is_described).then_some(told.operation));
    let rest = match graph {
        Some((graph, nodes)) if is_flushed && told.expect.one_in().is_some() && !nodes.is_empty() => {
            return graph.borrow_mut().learn(nodes);
        }
        // Its copies may be described where its other nodes are not.
        Some((graph, nodes)) => graph.borrow().others(&nodes).unwrap_or_else(|| {
            itself_unless(nodes.iter().any(|node| matches!(node, Operation::Kernel { .. })))
        }),
        None => itself_unless(descriptions != 0),
    };
    for operation in rest {
        reporter.report(origin, &mut progress, told.stream, operation, Timing::Untimed(why));
    }
}
