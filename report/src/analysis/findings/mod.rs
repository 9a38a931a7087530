//! What a run wasted, and what mending it would save. docs/findings.md gives each rule's conditions.
//!
//! ```text
//! events ── Host, Sizes ── a Step for each command ── each rule's Claim ── Book ── Findings
//! ```
//!
//! A gap is a time in which no device ran anything. Every rule may count the command that ends one, but only one
//! is credited with its time, so savings add up. Memory follows the number of names, never the length of the run.

mod alloc_churn;
mod book;
mod by_range;
mod host;
mod idle_gap;
mod latency;
mod launch_bound;
mod leak;
mod needless_sync;
mod pageable_copy;
mod rebuild;
mod register_spill;
mod relay;
mod sizes;
mod small_copies;
mod step;
mod timed;
mod transfers;

use rustc_hash::FxHashSet;

use crate::model::event::{Command, End, Event, Kernel, LabelId, Queue, Span, Time, Timing, Work};
use crate::model::finding::{Finding, Findings};
use crate::model::totals::{CallTotals, add};
use crate::model::units::duration;
use book::{Book, Claim, Topic};
use host::Host;
pub(crate) use relay::Relay;
use step::Step;
pub use transfers::KEPT as MAX_TRACKED_COPIES;

/// A saving matters from this much, and from this part of the run.
const LEAST_SAVING_NS: u64 = 1_000_000;
const LEAST_PART: u64 = 100;

/// The least time that matters in a run of this length.
pub fn least_saving_ns(wall_ns: u64) -> u64 {
    LEAST_SAVING_NS.max(wall_ns / LEAST_PART)
}

#[inline(always)]
fn offer(claims: &mut Vec<Claim>, claim: Option<Claim>) {
    if let Some(claim) = claim {
        claims.push(claim);
    }
}

/// The rule that explains the most takes the gap, unless most of it was the host's doing in another way. Then it
/// goes to `starved`, which joins the claims. All others keep only their count.
fn award_gap(claims: &mut Vec<Claim>, starved: Option<Claim>) {
    let best = claims.iter().map(|claim| claim.ns).max().unwrap_or(0);
    let starved = starved.filter(|claim| claim.ns > best.saturating_mul(2));
    let mut is_taken = starved.is_some();
    for claim in claims.iter_mut() {
        if is_taken || claim.ns < best {
            claim.ns = 0;
        } else {
            is_taken = true;
        }
    }
    claims.extend(starved);
}

#[derive(Default)]
pub struct Finder {
    host: Host,
    sizes: sizes::Sizes,
    latency: latency::Latency,
    book: Book,
    transfers: transfers::Watch,
    queues: Vec<Queue>,
    kernels: Vec<Kernel>,
    /// The command that started last, and the end of all so far.
    previous: Option<(Work, Time)>,
    commands: u64,
    /// The labels that torch.profiler gave to steps after the program's first, and when the earliest such step began.
    later_steps: FxHashSet<LabelId>,
    steps_from: Option<Time>,
    /// Those on the latest gap. Most gaps have one or none.
    claims: Vec<Claim>,
    /// The end of the latest gap, and the time of the commands that came too late to fill one before it.
    settled: Option<Time>,
    late_ns: u64,
    /// The first command with no time. From there on, a device that looks idle may not be.
    blind_from: Option<Time>,
    needless_sync: needless_sync::Watch,
    small_copies: small_copies::Watch,
    pageable_copy: pageable_copy::Watch,
    rebuild: rebuild::Watch,
    register_spill: register_spill::Watch,
}

impl Finder {
    #[inline(always)]
    pub fn event(&mut self, event: &Event) {
        match event {
            Event::Thread(_, thread) => self.host.define_thread(thread),
            Event::Function(_, function) => self.host.define_function(function),
            Event::Device(_, device) => self.pageable_copy.define_device(device),
            Event::Queue(_, queue) => self.queues.push(queue.clone()),
            Event::Kernel(_, kernel) => self.kernels.push(kernel.clone()),
            Event::Label(..) | Event::Range(_) | Event::Site(..) => {
                self.book.event(event);
                if self.previous.is_none() {
                    self.note_step(event);
                }
            }
            Event::Access(_) => self.book.is_checked = true,
            Event::Check(check) => self.host.checks.add(check),
            Event::Waste(waste) => self.transfers.waste(&mut self.book, waste),
            Event::Work(work) => self.work(work),
            _ if self.blind_from.is_some() => {}
            Event::Call(call) => {
                let number = self.host.call(call);
                self.sizes.call(&self.host, call, number);
                self.needless_sync.call(&self.host, call);
                self.rebuild.call(&mut self.book, call, self.commands);
            }
            Event::Memory(memory) => self.sizes.level(&mut self.host, memory, self.commands),
            _ => {}
        }
    }

    /// A trace that begins amid a program's steps has no start-up, so the time before its first command is a gap.
    fn note_step(&mut self, event: &Event) {
        match event {
            Event::Label(id, label) if label.name.strip_prefix("ProfilerStep#").is_some_and(|n| n != "0") => {
                self.later_steps.insert(*id);
            }
            Event::Range(range) if self.later_steps.contains(&range.label) => {
                self.steps_from.get_or_insert(range.span.start);
            }
            _ => {}
        }
    }

    fn work(&mut self, work: &Work) {
        let Timing::Timed { span, .. } = work.timing else {
            if Some(work.submitted) < self.settled {
                self.late_ns = u64::MAX;
            }
            self.blind_from.get_or_insert(work.submitted);
            return;
        };
        if Some(span.start) < self.settled {
            add(&mut self.late_ns, span.duration_ns());
        }
        if self.blind_from.is_some() {
            return;
        }
        self.commands += 1;
        let step_start = self.steps_from.take().filter(|&start| start < span.start);
        let busy_until = self.previous.map_or(step_start.unwrap_or(span.start), |(_, end)| end);
        let queue = &self.queues[work.queue.index()];
        let previous = self.previous.as_ref().map(|(previous, _)| previous);
        let previous =
            previous.filter(|previous| self.queues[previous.queue.index()].process == queue.process);
        let mut step = Step::new(&self.host, work, queue, span, previous, busy_until);
        step.opens_step = step_start.is_some();
        if let Command::Kernel { kernel, .. } = work.command {
            self.register_spill.launch(&mut self.book, &step, kernel, &self.kernels[kernel.index()]);
        }
        self.latency.step(&step);
        let claims = &mut self.claims;
        claims.clear();
        // Of equal claims, the first wins.
        offer(claims, self.needless_sync.step(&step));
        offer(claims, self.small_copies.step(&step));
        offer(claims, self.pageable_copy.step(&step, &self.latency));
        offer(claims, alloc_churn::step(&step, &self.latency));
        offer(claims, self.rebuild.step(&step));
        offer(claims, launch_bound::step(&step));
        let starved = idle_gap::step(&step);
        if claims.len() > 1 || starved.is_some() {
            award_gap(claims, starved);
        }
        for claim in claims.iter() {
            match claim.topic {
                Topic::NeedlessSync => {
                    self.needless_sync.credit(&step, claim);
                    self.book.enter(claim);
                }
                Topic::SmallCopies(_) => self.small_copies.hold(&mut self.book, &step, *claim),
                Topic::PageableCopy => self.pageable_copy.enter(&mut self.book, &step, *claim),
                _ => self.book.enter(claim),
            }
        }
        if self.book.is_checked {
            self.transfers.step(&mut self.book, &step);
        }
        if busy_until < span.start {
            self.settled = Some(span.start);
        }
        self.previous = Some((*work, busy_until.max(span.end)));
    }

    pub fn finish(mut self, run: Span, end: &End, tallies: &[CallTotals]) -> Findings {
        // The check may take longer than the program, and must not make its waste look small.
        let checking_ns = self.host.checks.total_ns;
        let tracing_ns = end.tracing_ns.unwrap_or(0).saturating_sub(checking_ns);
        let least_ns = least_saving_ns(run.duration_ns().saturating_sub(checking_ns));
        self.transfers.finish(&mut self.book, self.previous.map_or(run.start, |(_, end)| end));
        if self.late_ns >= least_ns {
            return Findings::withheld("commands were reported too late to tell when the device was idle");
        }
        let mut rows = Vec::new();
        for mut entry in self.book.finish() {
            let unsaved_ns = match entry.topic {
                // The tracer works between calls, where it looks like the program's own code.
                Topic::IdleGap(None) => tracing_ns,
                Topic::NeedlessSync => self.needless_sync.timing_ns(end.timing_cost_ns.unwrap_or(0)),
                Topic::SmallCopies(direction) => self.small_copies.timing_ns(direction, end),
                Topic::Transfer(subject) => self.transfers.timing_ns(subject, end),
                Topic::PageableCopy => self.pageable_copy.pinned_ns(),
                _ => 0,
            };
            entry.ns = entry.ns.saturating_sub(unsaved_ns);
            let finding = match entry.topic {
                Topic::RegisterSpill(kernel) => {
                    self.register_spill.finding(&entry, &self.kernels[kernel.index()])
                }
                _ if entry.ns < least_ns => None,
                Topic::Transfer(subject) => Some(self.transfers.finding(&entry, subject)),
                Topic::IdleGap(cause) => Some(idle_gap::finding(&entry, cause, &self.host, tallies)),
                Topic::NeedlessSync => needless_sync::finding(&entry),
                Topic::SmallCopies(direction) => Some(small_copies::finding(&entry, direction)),
                Topic::PageableCopy => self.pageable_copy.finding(&entry),
                Topic::AllocChurn => alloc_churn::finding(&entry),
                Topic::Rebuild => Some(rebuild::finding(&entry)),
                Topic::LaunchBound => launch_bound::finding(&entry),
            };
            rows.extend(finding.map(|finding| Finding { range: entry.range, site: entry.site, ..finding }));
        }
        if self.blind_from.is_none() {
            rows.extend(leak::findings(&self.sizes, self.commands));
        }
        rows.sort_by(|a, b| {
            (b.saving_ns, a.rule, b.count, &a.what).cmp(&(a.saving_ns, b.rule, a.count, &b.what))
        });
        let caveat = self.blind_from.map(|time| {
            let covered = duration(time.max(run.start).0.abs_diff(run.start.0));
            format!("Findings cover only the first {covered}, up to the first command that was not timed.")
        });
        Findings { rows, caveat }
    }
}
