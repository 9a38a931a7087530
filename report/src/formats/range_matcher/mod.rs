//! Matches each command with the ranges that were open on its thread when it was submitted.
//!
//! A range is known only when it ends, a command's time comes later still, and an imported trace has no order at
//! all. So a [`RangeMatcher`] records both, and sorts them once the stream is over. The result does not depend on the
//! order of events, except that of two ranges with the same span the earlier is the outer.
//!
//! A live run also knows which ranges are open and which commands are in flight, so it can [`RangeMatcher::settle`] its
//! past as it goes.

mod awaited;
mod backlog;

use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use self::awaited::{Awaited, LastParts, Submission};
use self::backlog::Backlog;
use crate::formats::external_sort::{CAPACITY, ExternalSort};
use crate::model::event::{Event, LabelId, Range, Span, ThreadId, Time, Work};

/// In place of a range's length, which makes a command sort after the ranges that start with it.
const COMMAND: u64 = u64::MAX;
/// Likewise for a range that is still open, which is longer than any other.
const UNENDED: u64 = 0;
/// In place of a command's tag, for one that has yet to come.
const AWAITED: u64 = u64::MAX;

/// A time as a word that sorts as times do.
fn word(time: Time) -> u64 {
    time.0.wrapping_sub(i64::MIN) as u64
}

fn time(word: u64) -> Time {
    Time(i64::MIN.wrapping_add_unsigned(word))
}

/// Two words by which spans sort by their start, the longer first.
pub fn span_words(span: Span) -> [u64; 2] {
    [word(span.start), (COMMAND - 1).saturating_sub(span.duration_ns())]
}

pub fn span_of_words([start, length]: [u64; 2]) -> Span {
    Span { start: time(start), end: time(start + (COMMAND - 1 - length)) }
}

#[derive(Clone, Default)]
pub struct RangeMatcher {
    records: ExternalSort<6>,
    has_labels: bool,
    /// It has the commands until then.
    backlog: Backlog,
    ranges: u64,
    /// Some range may have held a command that was let go.
    pub has_gaps: bool,
    /// The open ranges of which a part is settled: the number of each, and where that part ends.
    begun: FxHashMap<(ThreadId, LabelId, Time), (u64, Time)>,
    /// What is settled ends here, and left so many records.
    settled: Option<Time>,
    left: usize,
    awaited: Awaited,
    last_parts: LastParts,
}

/// What a live run has begun, and has yet to give a matcher.
#[derive(Default)]
pub struct Outstanding {
    pub ranges: Vec<Range>,
    /// The thread that submitted each, and when. It may list what turns out to be no command.
    pub commands: Vec<(ThreadId, Time)>,
}

/// A range that has begun, and what a [`RangeVisitor`] keeps for it.
pub struct OpenRange<T> {
    pub label: LabelId,
    pub span: Span,
    pub state: T,
    /// Unless it is the whole range.
    pub part: Option<Part>,
    number: u64,
}

/// A range that was going on when the matcher settled is visited in parts, one after another.
#[derive(Clone, Copy)]
pub struct Part {
    /// The same for all of them, and never zero.
    pub range: u64,
    pub is_last: bool,
}

impl Part {
    fn word(self) -> u64 {
        self.range << 1 | u64::from(self.is_last)
    }

    fn of_word(word: u64) -> Option<Self> {
        (word != 0).then_some(Self { range: word >> 1, is_last: word & 1 == 1 })
    }
}

/// Is led along each thread in turn. `open` holds the other ranges of that moment, from the outermost in.
pub trait RangeVisitor {
    type State;

    fn begin(&mut self, label: LabelId, span: Span) -> Self::State;
    /// `tag` is what the matcher was given with it: its queue's id, unless its owner chose otherwise.
    fn command(&mut self, innermost: &mut OpenRange<Self::State>, tag: u64, ran: Option<Span>);
    /// `depth` is the place that `range` had in `open`.
    fn end(&mut self, range: OpenRange<Self::State>, open: &mut [OpenRange<Self::State>], depth: usize);
    /// A command has come, unannounced, after its time was settled.
    fn missed(&mut self) {}
}

impl RangeMatcher {
    #[inline(always)]
    pub fn event(&mut self, event: &Event) {
        match event {
            Event::Label(..) if !self.has_labels => self.expect_ranges(),
            Event::Range(range) => self.range(range),
            Event::Work(work) => self.work(work, work.queue.0.into()),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn work(&mut self, work: &Work, tag: u64) {
        self.command(work.thread, work.submitted, tag, work.timing.span());
    }

    #[cold]
    fn expect_ranges(&mut self) {
        self.has_labels = true;
        self.backlog.take().for_each(|record| self.records.push(record));
    }

    fn range(&mut self, range: &Range) {
        self.has_gaps |= self.backlog.has_forgotten(range.thread.index(), word(range.span.start));
        self.ranges += 1;
        let (span, part) = match self.begun.remove(&(range.thread, range.label, range.span.start)) {
            Some((number, start)) => (
                Span { start: start.min(range.span.end), ..range.span },
                Part { range: number, is_last: true }.word(),
            ),
            None => (range.span, 0),
        };
        let [start, length] = span_words(span);
        self.records.push([range.thread.0.into(), start, length, self.ranges, range.label.0.into(), part]);
    }

    /// `tag` has at most 63 bits.
    #[inline(always)]
    pub fn command(&mut self, thread: ThreadId, submitted: Time, tag: u64, ran: Option<Span>) {
        let (timed, delay, ns) = ran.map_or((0, 0, 0), |span| {
            (1, word(span.start).wrapping_sub(word(submitted)), span.duration_ns())
        });
        let record = [thread.0.into(), word(submitted), COMMAND, tag << 1 | timed, delay, ns];
        if self.has_labels { self.records.push(record) } else { self.backlog.push(record) }
    }

    pub fn walk<V: RangeVisitor>(mut self, visitor: &mut V) -> io::Result<()> {
        if self.ranges == 0 {
            return Ok(());
        }
        self.walk_some(visitor, &FxHashSet::default(), |record, _| Some(record))
    }

    /// For an owner that settles it whenever it [`Self::is_filling`].
    pub fn stay_in_memory(&mut self) {
        self.records.stays_in_memory = true;
    }

    /// Whether it is time to settle.
    pub fn is_filling(&self) -> bool {
        self.has_labels && self.records.count() >= (CAPACITY / 2).max(self.left * 2)
    }

    /// Walks what came before `until`, and forgets it. Every command that was submitted before then must have come, and
    /// every range that began before then, unless it is `outstanding`.
    pub fn settle(
        &mut self,
        until: Time,
        outstanding: &Outstanding,
        visitor: &mut impl RangeVisitor,
    ) -> io::Result<()> {
        self.left = self.records.count();
        if Some(until) <= self.settled {
            return Ok(());
        }
        let commands = outstanding.commands.iter().filter(|&&(_, submitted)| submitted < until);
        let awaited: FxHashSet<Submission> = commands.map(|&(thread, at)| (thread.0.into(), at)).collect();
        for &(thread, at) in awaited.iter().filter(|&&(_, at)| Some(at) >= self.settled) {
            self.records.push([thread, word(at), COMMAND, AWAITED, 0, 0]);
        }
        let mut open = outstanding.ranges.clone();
        open.sort_by_key(|range| range.span.start);
        for Range { thread, label, span, .. } in open.into_iter().take_while(|range| range.span.start < until)
        {
            self.ranges += 1;
            let (range, done) =
                self.begun.entry((thread, label, span.start)).or_insert((self.ranges, span.start));
            let (start, part) = (std::mem::replace(done, until), Part { range: *range, is_last: false });
            self.records.push([
                thread.0.into(),
                word(start),
                UNENDED,
                self.ranges,
                label.0.into(),
                part.word(),
            ]);
        }
        let outcome = self.walk_some(visitor, &awaited, |record, rest| {
            let [thread, at, length, number, label, part] = record;
            if time(at) >= until {
                rest.push(record);
                return None;
            }
            let end = (length != COMMAND && length != UNENDED).then(|| span_of_words([at, length]).end);
            if length == COMMAND || end.is_some_and(|end| end <= until) {
                return Some(record);
            }
            let range = Part::of_word(part).map_or(number, |part| part.range);
            let part = |start, end, is_last| {
                let [start, length] = span_words(Span { start, end });
                [thread, start, length, number, label, Part { range, is_last }.word()]
            };
            end.into_iter().for_each(|end| rest.push(part(until, end, true)));
            Some(part(time(at), until, false))
        });
        // With many commands in flight it settles less often, so that listing them costs little for each record.
        (self.settled, self.left) = (Some(until), self.records.count() + outstanding.commands.len());
        outcome
    }

    /// `take` sees each record first, and may change it, or keep it from the visitor and leave it for the next walk.
    fn walk_some(
        &mut self,
        visitor: &mut impl RangeVisitor,
        awaited: &FxHashSet<Submission>,
        mut take: impl FnMut([u64; 6], &mut ExternalSort<6>) -> Option<[u64; 6]>,
    ) -> io::Result<()> {
        let last_parts = std::mem::take(&mut self.last_parts);
        let (mut stack, mut current) = (Stack { open: Vec::new(), first_ends: Vec::new(), last_parts }, 0);
        let settled = self.settled.map_or(0, word);
        self.records.take().finish(|record| {
            let Some([thread, at, length, tag, label_or_delay, ns]) = take(record, &mut self.records) else {
                return;
            };
            let same_thread = std::mem::replace(&mut current, thread) == thread;
            stack.end_until(visitor, if same_thread { time(at) } else { Time(i64::MAX) });
            let ran = || {
                let start = at.wrapping_add(label_or_delay);
                (tag & 1 == 1).then(|| Span { start: time(start), end: time(start + ns) })
            };
            if length != COMMAND {
                let (label, span) = (LabelId(label_or_delay as u32), span_of_words([at, length]));
                let (state, part) = (visitor.begin(label, span), Part::of_word(ns));
                stack.push(OpenRange { label, span, state, part, number: tag });
            } else if tag == AWAITED {
                self.awaited.hold((thread, time(at)), &mut stack);
            } else if at < settled {
                if !self.awaited.take((thread, time(at)), tag >> 1, ran()) {
                    visitor.missed();
                }
            } else if let Some(innermost) = stack.open.last_mut() {
                visitor.command(innermost, tag >> 1, ran());
            }
        })?;
        stack.end_until(visitor, Time(i64::MAX));
        self.awaited.visit(awaited, &mut stack, visitor);
        self.last_parts = stack.last_parts;
        Ok(())
    }
}

/// The ranges that are open on a thread, in the order in which they began.
struct Stack<T> {
    open: Vec<OpenRange<T>>,
    /// For each, the first end among it and those before it.
    first_ends: Vec<Time>,
    last_parts: LastParts,
}

impl<T> Stack<T> {
    fn push(&mut self, range: OpenRange<T>) {
        self.first_ends.push(self.first_ends.last().map_or(range.span.end, |&end| end.min(range.span.end)));
        self.open.push(range);
    }

    fn end_until(&mut self, visitor: &mut impl RangeVisitor<State = T>, now: Time) {
        while let Some(&first) = self.first_ends.last().filter(|&&end| end <= now) {
            // Unless ranges cross, it is the last.
            let depth = self.open.iter().rposition(|range| range.span.end == first).unwrap_or(0);
            let (above, mut range) = (self.open.split_off(depth + 1), self.open.remove(depth));
            self.first_ends.truncate(depth);
            above.into_iter().for_each(|range| self.push(range));
            range.part.iter_mut().for_each(|part| self.last_parts.end(part));
            visitor.end(range, &mut self.open, depth);
        }
    }
}
