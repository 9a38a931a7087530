//! Adds up host and device time by the name of a range, less any trailing number. No time counts twice in one total,
//! even if such ranges nest.

use super::range_samples::{LaunchKinds, SampleTag, Samples};
use crate::formats::range_matcher::{OpenRange, Outstanding, RangeMatcher, RangeVisitor};
use crate::model::event::{Command, Event, Label, LabelId, Span, Time, Work};
use crate::model::names::ranges::stem;
use crate::model::totals::{Commands, Durations, RangeTotals, Ranges, add};
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct RangeAggregator {
    matcher: RangeMatcher,
    index: FxHashMap<Label, usize>,
    /// By label id, an index into `rows`.
    labels: Vec<usize>,
    rows: Vec<Row>,
    /// Every command that the walk has passed.
    passed: Commands,
    kinds: LaunchKinds,
    /// The rows of the ranges that the walk is in, each once.
    open_rows: Vec<usize>,
    /// By the number of a range that is walked in parts, what those so far held.
    earlier_parts: FxHashMap<u64, Commands>,
    /// Why a walk failed.
    failure: Option<String>,
    has_missed: bool,
    /// It adds up nothing.
    is_off: bool,
}

#[derive(Clone, Default)]
struct Row {
    totals: RangeTotals,
    /// How many of them the walk is in, and where it entered the first.
    open: u64,
    entered: (Time, Commands),
    samples: Samples,
    own_samples: Samples,
}

impl RangeAggregator {
    pub fn off() -> Self {
        Self { is_off: true, ..Self::default() }
    }

    #[inline(always)]
    pub fn work(&mut self, work: &Work) {
        self.matcher.work(work, self.kinds.tag(work));
    }

    pub fn event(&mut self, event: &Event) {
        if let Event::Work(work) = event {
            return self.work(work);
        }
        if self.is_off {
            return;
        }
        self.matcher.event(event);
        match event {
            Event::Label(_, label) => self.label(label),
            Event::Range(range) => {
                let totals = &mut self.row(range.label).totals;
                totals.count += 1;
                totals.unfinished += u64::from(range.unfinished);
            }
            _ => {}
        }
    }

    fn label(&mut self, label: &Label) {
        let key = Label { name: stem(&label.name).to_owned(), domain: label.domain.clone() };
        let row = *self.index.entry(key).or_insert_with(|| {
            let Label { name, domain } = label.clone();
            self.rows
                .push(Row { totals: RangeTotals { name, domain, ..Default::default() }, ..Row::default() });
            self.rows.len() - 1
        });
        self.rows[row].totals.share_with(&label.name);
        self.labels.push(row);
    }

    fn row(&mut self, label: LabelId) -> &mut Row {
        &mut self.rows[self.labels[label.index()]]
    }

    /// Whether it is time to [`Self::settle`]. One that is asked this writes no file from then on.
    pub fn is_filling(&mut self) -> bool {
        self.matcher.stay_in_memory();
        self.matcher.is_filling()
    }

    /// Adds up and forgets the past, as [`RangeMatcher::settle`] does.
    pub fn settle(&mut self, until: Time, outstanding: &Outstanding) {
        let mut matcher = std::mem::take(&mut self.matcher);
        if let Err(error) = matcher.settle(until, outstanding, self) {
            self.failure = Some(error.to_string());
            // The walk broke off inside these.
            self.open_rows.drain(..).for_each(|row| self.rows[row].open = 0);
        }
        self.matcher = matcher;
    }

    /// `timed` gives the timings of a kind of launch in the whole run.
    pub fn finish(mut self, timed: impl Fn(&Command) -> Durations) -> Ranges {
        let matcher = std::mem::take(&mut self.matcher);
        let late = "Device times of ranges are too low: the trace names its first range long after its work.";
        let mut gap = matcher.has_gaps.then(|| late.to_owned());
        if let Some(error) =
            matcher.walk(&mut self).err().map(|error| error.to_string()).or(self.failure.take())
        {
            gap = Some(format!(
                "Times of ranges are missing, since a temporary file failed: {error}. Set TMPDIR to a folder \
                 with room."
            ));
        }
        let missed =
            "Device times of ranges may be too low: some commands were reported long after they ran.";
        let gap = gap.or(self.has_missed.then(|| missed.to_owned()));
        self.rows.retain(|row| row.totals.count > 0);
        let timed: Vec<_> = self.kinds.iter().filter(|_| !self.rows.is_empty()).map(timed).collect();
        let estimated = |row: Row| RangeTotals {
            skipped: row.samples.estimate(&timed),
            own_skipped: row.own_samples.estimate(&timed),
            ..row.totals
        };
        Ranges { rows: self.rows.into_iter().map(estimated).collect(), gap, dropped: None }
    }
}

impl RangeVisitor for RangeAggregator {
    type State = Commands;

    fn begin(&mut self, label: LabelId, span: Span) -> Commands {
        let (passed, index) = (self.passed, self.labels[label.index()]);
        let row = &mut self.rows[index];
        if row.open == 0 {
            self.open_rows.push(index);
            row.entered = (span.start, passed);
        }
        row.open += 1;
        passed
    }

    fn command(&mut self, innermost: &mut OpenRange<Commands>, tag: u64, ran: Option<Span>) {
        let command =
            Commands { count: 1, untimed: ran.is_none().into(), total_ns: ran.map_or(0, Span::duration_ns) };
        self.passed.merge(command);
        self.row(innermost.label).totals.own.merge(command);
        if let Some(sample_tag) = SampleTag::of_tag(tag) {
            self.row(innermost.label).own_samples.record(sample_tag, ran);
            self.open_rows.iter().for_each(|&row| self.rows[row].samples.record(sample_tag, ran));
        }
    }

    fn end(&mut self, range: OpenRange<Commands>, _: &mut [OpenRange<Commands>], _: usize) {
        let (passed, index) = (self.passed, self.labels[range.label.index()]);
        let Row { totals, open, entered: (start, before), .. } = &mut self.rows[index];
        let mut held = passed.since(range.state);
        range
            .part
            .and_then(|part| self.earlier_parts.remove(&part.range))
            .into_iter()
            .for_each(|earlier| held.merge(earlier));
        // One that holds only untimed commands has no device time, not one of zero.
        if let Some(part) = range.part.filter(|part| !part.is_last) {
            self.earlier_parts.insert(part.range, held);
        } else if held.untimed == 0 || held.untimed < held.count {
            totals.each.record(held.total_ns);
        }
        *open -= 1;
        if *open == 0 {
            let place = self.open_rows.iter().rposition(|&row| row == index);
            self.open_rows.swap_remove(place.expect("it was open"));
            totals.inclusive.merge(passed.since(*before));
            add(&mut totals.host_ns, Span { start: *start, end: range.span.end }.duration_ns());
        }
    }

    fn missed(&mut self) {
        self.has_missed = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::external_sort::CAPACITY;
    use crate::model::event::*;
    use proptest::prelude::*;

    fn label(id: u32) -> Event {
        Event::Label(LabelId(id), Label { name: id.to_string(), domain: String::new() })
    }

    fn range(thread: u32, label: u32, start: i64, length: i64) -> Range {
        let span = Span { start: Time(start), end: Time(start + length) };
        Range { thread: ThreadId(thread), label: LabelId(label), span, unfinished: false, crosses: true }
    }

    fn work(thread: u32, submitted: i64, ns: i64) -> Event {
        Event::Work(Work {
            stack: None,
            queue: QueueId(0),
            command: Command::Fill { bytes: None },
            timing: Timing::Timed {
                span: Span { start: Time(0), end: Time(ns) },
                queued_ns: None,
                one_in: 1,
            },
            thread: ThreadId(thread),
            submitted: Time(submitted),
            correlation: Correlation(1),
            flow: Correlation(1),
        })
    }

    fn total(events: impl IntoIterator<Item = Event>) -> Ranges {
        let mut aggregator = RangeAggregator::default();
        events.into_iter().for_each(|event| aggregator.event(&event));
        aggregator.finish(|_| Durations::default())
    }

    proptest! {
        #[test]
        fn any_ranges_in_any_order_hold_what_a_search_finds(
            items in prop::collection::vec((0..2u32, prop::option::of(0..4u32), -20..20i64, 0..15i64), 0..80)
        ) {
            let as_event = |&(thread, label, at, ns): &(u32, Option<u32>, i64, i64)| match label {
                Some(label) => Event::Range(range(thread, label, at, ns)),
                None => work(thread, at, ns),
            };
            let (mut inclusive, mut own) = ([0; 4], [0; 4]);
            for &(thread, _, at, ns) in items.iter().filter(|item| item.1.is_none()) {
                let holds = |r: &&(u32, Option<u32>, i64, i64)| r.1.is_some() && r.0 == thread && (r.2..r.2 + r.3).contains(&at);
                if let Some(innermost) = items.iter().filter(holds).max_by_key(|r| (r.2, -r.3)) {
                    own[innermost.1.unwrap() as usize] += ns as u64;
                }
                for label in (0..4).filter(|&label| items.iter().filter(holds).any(|r| r.1 == Some(label))) {
                    inclusive[label as usize] += ns as u64;
                }
            }
            let (mut found_inclusive, mut found_own) = ([0; 4], [0; 4]);
            for row in total((0..4).map(label).chain(items.iter().map(as_event))).rows {
                let id: usize = row.name.parse().unwrap();
                (found_inclusive[id], found_own[id]) = (row.inclusive.total_ns, row.own.total_ns);
            }
            prop_assert_eq!((found_inclusive, found_own), (inclusive, own));
        }
    }

    proptest! {
        #[test]
        fn settling_as_a_live_run_goes_gives_the_same_totals(
            moves in prop::collection::vec((0..2usize, 0..7u32, 1..9i64), 0..300)
        ) {
            let (mut live, mut events) = (RangeAggregator::default(), Vec::new());
            let mut give = |live: &mut RangeAggregator, event: Event| {
                live.event(&event);
                events.push(event);
            };
            (0..2).for_each(|id| give(&mut live, label(id)));
            let (mut open, end) = ([Vec::<Range>::new(), Vec::new()], moves.len() as i64);
            let until = |range: Range, end| Range { span: Span { end: Time(end), ..range.span }, ..range };
            let mut in_flight = Vec::new();
            for (now, (thread, what, ns)) in (0..).zip(moves) {
                match what {
                    0 | 1 if open[thread].len() < 3 => open[thread].push(range(thread as u32, what, now, 0)),
                    2 => open[thread].pop().into_iter().for_each(|it| give(&mut live, Event::Range(until(it, now)))),
                    // One call may submit several, which then end at any time.
                    3 => in_flight.extend([(thread as u32, now)].repeat(1 + ns as usize / 7)),
                    4 if !in_flight.is_empty() => {
                        let (thread, at) = in_flight.remove(ns as usize % in_flight.len());
                        give(&mut live, work(thread, at, ns));
                    }
                    _ => give(&mut live, work(thread as u32, now, ns)),
                }
                if live.is_filling() {
                    let commands = in_flight.iter().map(|&(thread, at)| (ThreadId(thread), Time(at))).collect();
                    live.settle(Time(now - 2), &Outstanding { ranges: open.concat(), commands });
                }
            }
            in_flight.into_iter().for_each(|(thread, at)| give(&mut live, work(thread, at, 1)));
            open.concat().into_iter().for_each(|range| give(&mut live, Event::Range(until(range, end))));
            prop_assert_eq!(live.finish(|_| Durations::default()), total(events));
        }
    }

    #[test]
    fn a_command_that_comes_after_its_time_is_settled_counts_if_it_was_awaited_and_else_is_missed_aloud() {
        let late = |commands| {
            let mut live = RangeAggregator::default();
            [label(0), Event::Range(range(0, 0, 0, 1000))].iter().for_each(|event| live.event(event));
            live.settle(Time(2000), &Outstanding { ranges: Vec::new(), commands });
            live.event(&work(0, 500, 7));
            let ranges = live.finish(|_| Durations::default());
            (ranges.rows[0].inclusive.total_ns, ranges.gap.is_some())
        };
        // The start of an open call is known only roughly.
        assert_eq!(late(vec![(ThreadId(0), Time(490))]), (7, false));
        assert_eq!(late(vec![(ThreadId(1), Time(500))]), (0, true));
    }

    #[test]
    fn work_long_before_the_first_label_is_missed_aloud_and_only_if_a_range_covers_it() {
        let late = |commands: usize, from| {
            let ranges = [label(0), Event::Range(range(0, 0, from, 1000))];
            let ranges = total((0..commands as i64).map(|at| work(0, at, 1)).chain(ranges));
            (ranges.rows[0].inclusive.count, ranges.gap.is_some())
        };
        assert_eq!(late(CAPACITY, 0), (CAPACITY as u64, false));
        assert_eq!(late(CAPACITY + 1, 0), (1, true));
        assert_eq!(late(CAPACITY + 1, CAPACITY as i64), (1, false));
    }
}
