//! Adds up each rule's claims by subject and by line, with the ranges and the call sites that they fell in.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::by_range::TimeByRange;
use super::places::Places;
use crate::model::event::{Direction, Event, FunctionId, KernelId, LineId, StackId, ThreadId, Time};
use crate::model::names::ranges::stem;
use crate::model::totals::add;

/// A copy that is found to be wasted more than this many copies later is not counted.
pub const MAX_TRACKED_COPIES: usize = 1 << 16;

/// A rule's place in the list of rules.
pub type RuleIndex = u8;

/// What a claim is about. Claims on different subjects never share a finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Run,
    Copies(Direction),
    Function(FunctionId),
    Kernel(KernelId),
    /// A data loader, with all the code that it calls.
    Loader,
    /// A framework's own work of turning operations into launches.
    Dispatch,
}

/// Occurrences of a rule's pattern and the time that they wasted.
#[derive(Clone, Copy)]
pub struct Claim {
    pub subject: Subject,
    pub count: u64,
    pub ns: u64,
    pub bytes: u64,
    /// Where to blame: a stack whose line is the one to change, and a thread from `time` on for `spread_ns`.
    pub stack: Option<StackId>,
    pub thread: ThreadId,
    pub time: Time,
    pub spread_ns: u64,
    /// How far ahead the remedy would leave the host once this gap is closed.
    pub ahead_ns: u64,
    /// The remedy does away with every wait since the previous command.
    pub skips_waits: bool,
}

impl Claim {
    /// One occurrence.
    #[inline]
    pub fn new(subject: Subject, ns: u64, thread: ThreadId, time: Time, stack: Option<StackId>) -> Self {
        Self {
            subject,
            count: 1,
            ns,
            bytes: 0,
            stack,
            thread,
            time,
            spread_ns: 0,
            ahead_ns: 0,
            skips_waits: false,
        }
    }
}

/// The sum of one rule's claims on one subject, at one line or at several.
#[derive(Clone)]
pub struct Saving {
    pub rule: RuleIndex,
    pub subject: Subject,
    pub line: Option<LineId>,
    pub count: u64,
    pub ns: u64,
    pub bytes: u64,
    /// The part of `ns` from gaps that ended with a first use.
    pub warm_up_ns: u64,
    /// The part of the rest that the tracing of calls caused, at its nominal cost.
    pub overhead_ns: u64,
    /// How many commands had started at its latest claim.
    pub last_command: u64,
    /// The largest claim outside warm-up, and its time.
    pub largest: Option<(u64, Time)>,
    /// All that was claimed, by innermost range and by call site. `None` is for what had none.
    pub ranges: BTreeMap<Option<String>, u64>,
    pub sites: BTreeMap<Option<String>, u64>,
}

impl Saving {
    pub fn merge(&mut self, other: &Self) {
        add(&mut self.count, other.count);
        add(&mut self.ns, other.ns);
        add(&mut self.bytes, other.bytes);
        add(&mut self.warm_up_ns, other.warm_up_ns);
        add(&mut self.overhead_ns, other.overhead_ns);
        self.last_command = self.last_command.max(other.last_command);
        self.largest = self.largest.max(other.largest);
        for (own, more) in [(&mut self.ranges, &other.ranges), (&mut self.sites, &other.sites)] {
            more.iter().for_each(|(name, &ns)| add(own.entry(name.clone()).or_default(), ns));
        }
    }
}

/// Where one rule adds its claims.
pub struct Account<'a> {
    savings: &'a mut SavingsByRule,
    rule: RuleIndex,
}

impl Account<'_> {
    #[inline]
    pub fn add(&mut self, claim: &Claim) {
        self.savings.add(self.rule, claim, true);
    }

    /// Adds a claim that another rule's remedy would mend.
    pub fn pass_to(&mut self, rule: RuleIndex, claim: &Claim) {
        self.savings.add(rule, claim, true);
    }

    /// Adds the claim of a wasted copy, in place of the time that other rules have at its call.
    pub fn take_over(&mut self, claim: &Claim) {
        for (tag, ns) in SavingsByRule::credits(&mut self.savings.by_call, claim).take().unwrap_or_default() {
            let entry = &mut self.savings.entries[tag as usize];
            entry.ns = entry.ns.saturating_sub(ns);
        }
        self.savings.add(self.rule, claim, false);
    }
}

/// For the latest calls, the tags that have time there. `None` once a wasted copy has taken it over.
type Credits = BTreeMap<(Time, ThreadId), Option<Vec<(u32, u64)>>>;
type Key = (RuleIndex, Subject, Option<StackId>);

/// The sum of the claims with one key. Its index is its tag.
#[derive(Clone)]
struct Entry {
    key: Key,
    count: u64,
    ns: u64,
    bytes: u64,
    warm_up_ns: u64,
    overhead_ns: u64,
    last_command: u64,
    largest: Option<(u64, Time)>,
}

#[derive(Clone, Default)]
pub struct SavingsByRule {
    index: FxHashMap<Key, u32>,
    /// The latest that was looked up in `index`. Most claims come in runs of one key.
    latest: Option<(Key, u32)>,
    entries: Vec<Entry>,
    labels: Vec<String>,
    pub by_range: TimeByRange,
    /// The gap that is being claimed ends with a first use.
    pub is_warm_up: bool,
    /// The profiler's part of that gap, as far as no claim has it yet; and how many commands have started.
    pub overhead_ns: u64,
    pub commands: u64,
    /// The run checked its transfers, so time that is credited at a call may have to be given back.
    pub is_checked: bool,
    by_call: Credits,
}

impl SavingsByRule {
    #[inline(always)]
    pub fn account(&mut self, rule: RuleIndex) -> Account<'_> {
        Account { savings: self, rule }
    }

    /// Takes labels and ranges.
    pub fn event(&mut self, event: &Event) {
        if let Event::Label(_, label) = event {
            self.labels.push(label.name.clone());
        }
        self.by_range.event(event);
    }

    #[inline(never)]
    fn look_up(&mut self, key: Key) -> u32 {
        let tag = *self.index.entry(key).or_insert_with(|| {
            self.entries.push(Entry {
                key,
                count: 0,
                ns: 0,
                bytes: 0,
                warm_up_ns: 0,
                overhead_ns: 0,
                last_command: 0,
                largest: None,
            });
            self.entries.len() as u32 - 1
        });
        self.latest = Some((key, tag));
        tag
    }

    #[inline(never)]
    fn add(&mut self, rule: RuleIndex, claim: &Claim, may_be_taken_over: bool) {
        let key = (rule, claim.subject, claim.stack);
        let tag = match self.latest {
            Some((latest, tag)) if latest == key => tag,
            _ => self.look_up(key),
        };
        let entry = &mut self.entries[tag as usize];
        add(&mut entry.count, claim.count);
        add(&mut entry.bytes, claim.bytes);
        entry.last_command = self.commands;
        if claim.ns == 0 {
            return;
        }
        if self.is_checked && may_be_taken_over {
            let Some(credits) = Self::credits(&mut self.by_call, claim) else { return };
            credits.push((tag, claim.ns));
        }
        add(&mut entry.ns, claim.ns);
        let overhead_ns = claim.ns.min(self.overhead_ns);
        self.overhead_ns -= overhead_ns;
        match self.is_warm_up {
            true => add(&mut entry.warm_up_ns, claim.ns),
            false => add(&mut entry.overhead_ns, overhead_ns),
        }
        let steady_ns = if self.is_warm_up { 0 } else { claim.ns };
        if entry.largest.is_none_or(|(ns, _)| ns <= steady_ns) {
            entry.largest = entry.largest.max(Some((steady_ns, claim.time)));
        }
        self.by_range.note(claim, tag);
    }

    #[inline(never)]
    fn credits<'a>(by_call: &'a mut Credits, claim: &Claim) -> &'a mut Option<Vec<(u32, u64)>> {
        if by_call.len() > 2 * MAX_TRACKED_COPIES {
            by_call.pop_first();
        }
        by_call.entry((claim.time, claim.thread)).or_insert(Some(Vec::new()))
    }

    /// By tag and by name without a trailing number, the time in ranges. It can be asked only once.
    pub fn take_ranges(&mut self) -> RangeSums {
        let mut sums = RangeSums::default();
        for ((tag, label), ns) in std::mem::take(&mut self.by_range).finish() {
            let name = stem(&self.labels[label.index()]).to_owned();
            add(sums.entry(tag).or_default().entry(Some(name)).or_default(), ns);
        }
        sums
    }

    /// One for each rule, subject and line, in that order.
    pub fn by_line(&self, places: &Places, mut ranges: RangeSums) -> Vec<Saving> {
        let mut savings = BTreeMap::new();
        for (tag, entry) in (0..).zip(&self.entries) {
            let Entry {
                key: (rule, subject, stack),
                count,
                ns,
                bytes,
                warm_up_ns,
                overhead_ns,
                last_command,
                largest,
            } = *entry;
            let mut ranges = ranges.remove(&tag).unwrap_or_default();
            ranges.insert(None, ranges.values().fold(ns, |left, &ns| left.saturating_sub(ns)));
            let site = stack.and_then(|stack| places.tree.site(stack)).map(|frame| frame.title());
            let (line, sites) = (places.of(stack).line, BTreeMap::from([(site, ns)]));
            let saving = Saving {
                rule,
                subject,
                line,
                count,
                ns,
                bytes,
                warm_up_ns,
                overhead_ns,
                last_command,
                largest,
                ranges,
                sites,
            };
            savings
                .entry((rule, subject, line))
                .and_modify(|sum: &mut Saving| sum.merge(&saving))
                .or_insert(saving);
        }
        savings.into_values().collect()
    }
}

pub type RangeSums = FxHashMap<u32, BTreeMap<Option<String>, u64>>;
