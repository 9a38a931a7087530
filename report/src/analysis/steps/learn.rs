//! Finds the loop in a log whose turns are steps.
//!
//! Layers, inner loops, micro-batches and epochs repeat too. So a loop must hold most of the work and show some sign
//! of being a step, and of nested loops the outer wins unless the inner is plainly the program's real work.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cadence::{Anchor, Boundary, Cadence, Turn};
use super::hint::Hint;
use super::log::Entry;
use super::names::UPLOAD;
use crate::model::event::Time;
use crate::model::totals::add;

const MIN_TURNS: usize = 3;
/// No network has more layers than this, and few have more than that.
const MAX_LAYERS: usize = 128;
const USUAL_LAYERS: usize = 32;
/// A layer has fewer launches than this.
const LONG_TURN: usize = 256;
/// A step may accumulate gradients over this many micro-batches.
const MAX_MICRO_BATCHES: usize = 8;
/// A solver's iteration may have this many stages that are alike, as BiCGStab has two.
const MAX_STAGES: usize = 3;
/// A loop of this many different kernels does more than read results.
const MANY_KERNELS: usize = 12;
/// A loop with this many turns for each wait or upload does not meet the host in most of its regular ones.
const RARELY: usize = 8;
/// How many anchors are tried, and how many turns of each show what is typical.
const MAX_ANCHORS: usize = 12;
const SAMPLED_TURNS: usize = 16;

pub fn learn(commands: &[Entry], names: usize, hint: impl Fn(u32) -> Hint) -> Option<Cadence> {
    let all = Launches::among(commands);
    let mut boundaries = boundaries(commands, names);
    boundaries.sort_by_key(|(candidate, _)| Reverse(candidate.period));
    let mut best = None::<Loop>;
    for (Candidate { period, places, .. }, boundary) in boundaries {
        let is_inner = best.as_ref().is_some_and(|best| !is_near(best.cadence.launches, period));
        // It cannot displace the outer loop, and has many turns to go through.
        if is_inner && period < LONG_TURN && places.len() > RARELY * (all.after_waits + all.uploads) {
            continue;
        }
        let found = Loop::at(boundary, commands, names, all, &hint);
        best = found
            .filter(|next| !next.is_layer())
            .filter(|next| match &best {
                None => next.is_step(),
                Some(outer) if is_inner => next.displaces(outer),
                Some(best) => next.is_step() && next.fit() > best.fit(),
            })
            .or(best);
    }
    let best = best?;
    if !best.only_repeats() {
        return Some(best.cadence);
    }
    if is_shared(best.cadence.boundary.anchor, commands) {
        return None;
    }
    let breaks = Loop::at(Boundary { anchor: Anchor::Break, lead: 0, quiet: 0 }, commands, names, all, &hint);
    let pass = breaks.filter(|outer| outer.is_pass_over(&best));
    pass.or(Some(best).filter(|best| best.most(Hint::Attention) != 1)).map(|found| found.cadence)
}

/// Whether no thread launches three quarters of an anchor. Its turns are then of several loops that run side by side.
fn is_shared(anchor: Anchor, commands: &[Entry]) -> bool {
    let mut counts = [0_usize; 256];
    for entry in commands.iter().filter(|entry| Anchor::Kernel(entry.name) == anchor) {
        counts[usize::from(entry.thread)] += 1;
    }
    counts.iter().max().is_some_and(|most| most * 4 < counts.iter().sum::<usize>() * 3)
}

fn is_near(first: usize, second: usize) -> bool {
    first.max(second) * 2 <= first.min(second) * 3
}

/// In a steady loop most values are the same, and then they need not be stored and ordered.
fn median(values: impl ExactSizeIterator<Item = usize> + Clone) -> usize {
    let middle = values.len() / 2;
    match values.clone().nth(middle) {
        Some(likely) if values.clone().filter(|&value| value == likely).count() > middle => likely,
        _ => *Vec::from_iter(values).select_nth_unstable(middle).1,
    }
}

/// An anchor that occurs at even distances. `places` count launches.
struct Candidate {
    anchor: Anchor,
    quiet: usize,
    places: Vec<usize>,
    period: usize,
    /// The launches that lie in turns of about that period.
    covered: usize,
}

impl Candidate {
    fn of(anchor: Anchor, quiet: usize, places: Vec<usize>, launches: usize) -> Option<Self> {
        let last = places.last().filter(|_| places.len() >= MIN_TURNS)?;
        let gaps = || places.windows(2).map(|pair| pair[1] - pair[0]);
        let period = median(gaps());
        let covered = period.min(launches - last) + gaps().filter(|&gap| is_near(gap, period)).sum::<usize>();
        (covered * 10 >= launches).then_some(Self { anchor, quiet, places, period, covered })
    }
}

/// The first place of each burst, and the lull that sets bursts apart. `None` unless the places come in bursts.
/// `positions` gives each launch's place among the commands.
fn bursts(places: &[usize], positions: &[usize]) -> Option<(usize, Vec<usize>)> {
    let gap = |pair: &[usize]| positions[pair[1]] - positions[pair[0]];
    let gaps = places.windows(2).map(gap);
    let within = (gaps.len() > MIN_TURNS).then(|| median(gaps.clone()))?;
    let within = within.min(gaps.clone().skip(gaps.len() / 2).take(2).min()?);
    let lulls: Vec<_> = gaps.filter(|&gap| gap > 4 * within).collect();
    let quiet = (lulls.len() >= MIN_TURNS - 1).then(|| median(lulls.into_iter()) / 2)?;
    let later = places.windows(2).filter(|pair| gap(pair) > quiet).map(|pair| pair[1]);
    Some((quiet, [places[0]].into_iter().chain(later).collect()))
}

/// The boundaries whose anchors occur at the most even distances.
fn boundaries(commands: &[Entry], names: usize) -> Vec<(Candidate, Boundary)> {
    let (mut positions, mut after_waits) = (Vec::with_capacity(commands.len()), vec![0]);
    let (mut places, mut latest_calls) = (vec![Vec::<usize>::new(); names], vec![Time::NEVER; names]);
    for (position, entry) in commands.iter().enumerate().filter(|(_, entry)| entry.is_launch()) {
        let (at, name) = (positions.len(), entry.name as usize);
        positions.push(position);
        if std::mem::replace(&mut latest_calls[name], entry.submitted) != entry.submitted {
            places[name].push(at);
        }
        if entry.follows_wait && at > 0 {
            after_waits.push(at);
        }
    }
    let (launches, launch) = (positions.len(), |at: usize| &commands[positions[at]]);
    let mut even = Vec::from_iter(Candidate::of(Anchor::Wait, 0, after_waits, launches));
    for (anchor, places) in (0..).map(Anchor::Kernel).zip(places) {
        let all = bursts(&places, &positions).into_iter().chain([(0, places)]);
        even.extend(all.filter_map(|(quiet, places)| Candidate::of(anchor, quiet, places, launches)));
    }
    even.sort_by_key(|one| (one.quiet > 0, Reverse(one.covered), one.anchor == Anchor::Wait, one.places[0]));
    let mut tried: Vec<(Candidate, Boundary)> = Vec::new();
    for candidate in even {
        let Candidate { anchor, quiet, ref places, period, .. } = candidate;
        let alike = tried.iter().filter(|(other, _)| other.period.abs_diff(period) <= period / 20).count();
        if anchor == Anchor::Wait || tried.len() < MAX_ANCHORS && alike < 2 {
            // The first turn begins as far before its anchor as the second has the same launches there.
            let same = |back: &usize| {
                let (first, second) = (places[0] - back, places[1] - back);
                launch(first).name == launch(second).name && !launch(second + 1).follows_wait
            };
            let lead = (1..period.min(places[0] + 1)).take_while(same).count();
            tried.push((candidate, Boundary { anchor, lead, quiet }));
        }
    }
    tried
}

/// `None` if the turns have too little in common.
fn cadence(boundary: Boundary, commands: &[Entry], starts: &[usize]) -> Option<Cadence> {
    let launches_of = |turn: &[Entry]| turn.iter().filter(|entry| entry.is_launch()).count();
    let turns = starts.windows(2).map(|pair| &commands[pair[0]..pair[1]]);
    let turns = turns.filter(|turn| turn.iter().any(Entry::is_launch));
    let lengths = Vec::from_iter(turns.clone().map(launches_of));
    if lengths.len() < MIN_TURNS - 1 {
        return None;
    }
    let launches = median(lengths.iter().copied());
    let is_exact = lengths.iter().filter(|&&length| length == launches).count() * 2 > lengths.len();
    let is_typical = |length: usize| if is_exact { length == launches } else { is_near(length, launches) };
    let stride = lengths.iter().filter(|&&length| is_typical(length)).count().div_ceil(SAMPLED_TURNS);
    let typical = turns.zip(&lengths).filter(|&(_, &length)| is_typical(length));
    let sample: Vec<_> = typical.step_by(stride).map(|(turn, _)| turn).collect();
    let mut counts = FxHashMap::<u32, Vec<u32>>::default();
    for (index, turn) in sample.iter().enumerate() {
        for entry in turn.iter().filter(|entry| entry.is_launch()) {
            counts.entry(entry.name).or_insert_with(|| vec![0; sample.len()])[index] += 1;
        }
    }
    // What three turns in four reach, so that an inner loop may vary in length.
    let usual = |(name, mut counts): (u32, Vec<u32>)| (name, *counts.select_nth_unstable(sample.len() / 4).1);
    let mut core: Vec<_> = counts.into_iter().map(usual).filter(|&(_, count)| count > 0).collect();
    core.sort_unstable();
    let commands = median(sample.iter().map(|turn| turn.len()));
    let found = Cadence { boundary, core, launches, commands };
    let longest = sample.iter().map(|turn| launches_of(turn)).max()?;
    // Threads that launch side by side keep no order, and an inner loop that varies in length leaves a small core.
    let is_alike = sample.len() > 1 && found.core_launches() * 20 >= longest * 19
        || found.core_launches() * 3 > launches && keep_an_order(&sample);
    is_alike.then_some(found)
}

/// Whether most triples of launches in a turn are in the turn before it too. Those at random are not.
fn keep_an_order(turns: &[&[Entry]]) -> bool {
    let triples = |turn: &&[Entry]| {
        let names: Vec<_> = turn.iter().filter(|entry| entry.is_launch()).map(|entry| entry.name).collect();
        names.windows(3).map(|names| [names[0], names[1], names[2]]).collect::<FxHashSet<_>>()
    };
    let triples: Vec<_> = turns.iter().map(triples).collect();
    let kept: usize = triples.windows(2).map(|pair| pair[0].intersection(&pair[1]).count()).sum();
    kept * 2 > triples[1..].iter().map(FxHashSet::len).sum()
}

/// A cadence, and what a log shows of it. The counts are over its regular turns.
struct Loop {
    cadence: Cadence,
    turns: usize,
    /// Of all launches, and of their device time.
    launch_share: f64,
    time_share: f64,
    /// Of all its turns, regular or not, those of just the typical length.
    exact_share: f64,
    /// How many turns have any.
    with_wait: usize,
    with_upload: usize,
    /// It waits after nearly every launch, which says nothing of where a step ends.
    is_serialised: bool,
    /// The most turns of just the typical length that follow each other.
    longest_run: usize,
    /// Other kernels follow it or interrupt it, as a network's head follows its layers.
    has_head: bool,
    /// The host waits between its turns now and then, as for an evaluation pass or a log's line.
    pauses: bool,
    /// For each kernel of the core, what its name tells and how often a turn has it.
    hints: Vec<(Hint, u32)>,
}

/// Sums over the launches among some commands, and how many of the others are uploads.
#[derive(Clone, Copy, Default)]
struct Launches {
    count: usize,
    ns: u64,
    after_waits: usize,
    uploads: usize,
}

impl Launches {
    #[inline]
    fn among(commands: &[Entry]) -> Self {
        let mut sums = Self::default();
        for entry in commands {
            if entry.is_launch() {
                sums.count += 1;
                add(&mut sums.ns, entry.span.duration_ns());
                sums.after_waits += usize::from(entry.follows_wait);
            } else {
                sums.uploads += usize::from(entry.name == UPLOAD);
            }
        }
        sums
    }
}

impl Loop {
    fn at(
        boundary: Boundary,
        commands: &[Entry],
        names: usize,
        all: Launches,
        hint: impl Fn(u32) -> Hint,
    ) -> Option<Self> {
        let starts = boundary.starts(commands, false);
        let cadence = cadence(boundary, commands, &starts)?;
        let mut turns = cadence.turns_from(commands, names, &starts);
        let (second, last) = (turns.get(1)?.start, *turns.last()?);
        let mut in_core = vec![false; cadence.core.last().map_or(0, |&(name, _)| name as usize + 1)];
        cadence.core.iter().for_each(|&(name, _)| in_core[name as usize] = true);
        let is_core = |entry: &Entry| in_core.get(entry.name as usize) == Some(&true);
        let has_head = last.launches > cadence.launches
            || turns[1..turns.len() - 1].iter().any(|turn| turn.launches != cadence.launches)
            || commands[second..].iter().any(|entry| entry.is_launch() && !is_core(entry));
        *turns.last_mut()? = cadence.trimmed(last);
        let runs = turns.split(|turn| turn.launches != cadence.launches);
        let longest_run = runs.map(<[Turn]>::len).max()?;
        let exact_share =
            turns.iter().filter(|turn| turn.launches == cadence.launches).count() as f64 / turns.len() as f64;
        turns.retain(|turn| cadence.is_regular(turn));
        let (mut count, mut ns, mut waits, mut with_wait, mut with_upload) = (0, 0, 0, 0, 0);
        for own in turns.iter().map(|turn| Launches::among(&commands[turn.start..turn.end])) {
            (count, waits) = (count + own.count, waits + own.after_waits);
            add(&mut ns, own.ns);
            with_wait += usize::from(own.after_waits > 0);
            with_upload += usize::from(own.uploads > 0);
        }
        let launch_share = count as f64 / all.count as f64;
        (turns.len() >= MIN_TURNS).then(|| Self {
            turns: turns.len(),
            launch_share,
            time_share: if all.ns > 0 { ns as f64 / all.ns as f64 } else { launch_share },
            exact_share,
            with_wait,
            with_upload,
            is_serialised: cadence.launches > 1 && waits * 10 >= count * 9,
            longest_run,
            has_head,
            pauses: commands[second..last.start].iter().any(|entry| entry.follows_wait),
            hints: cadence.core.iter().map(|&(name, count)| (hint(name), count)).collect(),
            cadence,
        })
    }

    fn share(&self) -> f64 {
        self.launch_share.midpoint(self.time_share)
    }

    /// An anchor that moves within the step cuts turns of uneven lengths.
    fn fit(&self) -> f64 {
        self.share() + self.exact_share / 10.0
    }

    /// A layer's input is on the device already, and its output stays there.
    fn waits(&self) -> bool {
        self.with_wait * 3 >= self.turns * 2 && !self.is_serialised
    }

    fn uploads(&self) -> bool {
        self.with_upload * 3 >= self.turns * 2
    }

    fn is_long(&self) -> bool {
        self.cadence.launches >= LONG_TURN
    }

    /// How often a turn has the commonest kernel of a kind.
    fn most(&self, kind: Hint) -> u32 {
        self.hints.iter().filter(|&&(hint, _)| hint == kind).map(|&(_, count)| count).max().unwrap_or(0)
    }

    /// Whether each turn attends once and has nothing that a whole pass has, though it may wait as a step does.
    fn is_layer(&self) -> bool {
        let counts =
            [Hint::Attention, Hint::Embedding, Hint::Choice, Hint::Training].map(|kind| self.most(kind));
        self.has_head && self.longest_run <= MAX_LAYERS && counts == [1, 0, 0, 0]
    }

    /// Whether its turns show nothing of a step but that they follow each other, as equal layers do too.
    fn only_repeats(&self) -> bool {
        let is_whole_pass =
            [Hint::Embedding, Hint::Choice, Hint::Training].map(|kind| self.most(kind)) != [0; 3];
        !(self.waits() || self.is_serialised || self.uploads() || self.is_long() || is_whole_pass)
    }

    /// Whether each of its turns is the same number of `inner`'s. Pauses that come by chance are not so even.
    fn is_pass_over(&self, inner: &Self) -> bool {
        let (launches, each) = (self.cadence.launches, inner.cadence.launches);
        launches.is_multiple_of(each)
            && (2..=MAX_LAYERS).contains(&(launches / each))
            && self.exact_share >= 0.75
            && self.launch_share >= inner.launch_share * 0.9
    }

    fn is_step(&self) -> bool {
        let is_many = self.turns > USUAL_LAYERS;
        let meets_host = self.uploads() || self.is_serialised;
        let least_share = match () {
            () if self.waits() || self.longest_run > MAX_LAYERS => 0.4,
            () if self.is_long() || meets_host && (is_many || !self.has_head) => 0.6,
            () if self.uploads() && self.pauses => 0.4,
            () if !self.has_head && (is_many || self.cadence.launches >= 8) => 0.6,
            () => return false,
        };
        self.share() >= least_share
            && (self.launch_share.min(self.time_share) >= 0.1 || self.turns > MAX_LAYERS)
    }

    /// Whether this is the step, and `outer` only the period of its evaluation passes or its logging.
    fn displaces(&self, outer: &Self) -> bool {
        let (inner, around) = (&self.cadence, &outer.cadence);
        let count =
            |name: u32| inner.core.binary_search_by_key(&name, |&(name, _)| name).map(|at| inner.core[at].1);
        let in_outer = |&(name, all): &(u32, u32)| Some(all / count(name).ok()?);
        let Some(repeats) = around.core.iter().filter_map(in_outer).min() else { return false };
        // An evaluation pass runs a step's kernels again. An optimiser has its own.
        let own: u32 =
            around.core.iter().filter(|&&(name, _)| count(name).is_err()).map(|&(_, all)| all).sum();
        let extra = around.core_launches().saturating_sub(repeats as usize * inner.core_launches());
        let is_accumulated = repeats as usize <= MAX_MICRO_BATCHES && own as usize * 2 > extra;
        // Libraries choose among kernels by a size's alignment, so a text that grows has a period of a few tokens.
        let has_variants = self.exact_share >= 0.95 && inner.core_launches() * 10 >= inner.launches * 9;
        let is_token = self.most(Hint::Choice) > 0 && outer.most(Hint::Training) == 0;
        let is_part = (is_accumulated || repeats as usize <= MAX_STAGES) && !has_variants && !is_token;
        // A loop that reads results one by one has few of the kernels, or little of the time.
        let kernel_share = inner.core.len() as f64 / around.core.len().min(MANY_KERNELS) as f64;
        let weight = kernel_share.min(1.0) * (self.time_share / outer.time_share.max(self.time_share));
        (self.waits() || self.uploads() || self.is_long()) && !is_part && weight >= 0.4
    }
}
