//! `scalar-reads`: the host fetches one number at a time and waits for each, as `.item()` does.
//!
//! Without a read, the host would be ahead by the time of its call and of its waits. Where one line does nothing but
//! read, a single larger read would take the place of the whole loop. That would still wait once if the loop picks
//! elements, but not if it reduces a tensor for each number, as for a norm of gradients, which can stay on the device.

use crate::analysis::findings::call_history::{CallHistory, PastCall};
use crate::analysis::findings::command::{MIN_GAP_NS, TimedCommand};
use crate::analysis::findings::copies::{TimedCopies, is_scalar_read};
use crate::analysis::findings::rule::{Advice, Lines, MIN_RECURRENCES, Remedy, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::{Command, Role, Shape, StackId, Work};
use crate::model::totals::sum;
use crate::model::units::count;

/// The read's own line may launch this many commands to make the number, and another line one. More are the program's
/// real work.
const MAX_HELPERS: usize = 4;
/// A kernel that picks out one element takes no longer.
const MAX_PICK_NS: u64 = 5_000;

#[derive(Clone, Default)]
pub struct ScalarReads {
    latest: Option<Read>,
    /// How many commands have come since that read, and the stacks of the first few.
    since: usize,
    round: [Option<StackId>; MAX_HELPERS + 1],
    /// The stacks of the round that ended with that read, if it was one of a loop of reads.
    looped: Vec<Option<StackId>>,
    /// The read of a loop whose numbers each come from a tensor of their own.
    reducing: Option<StackId>,
    /// The device time that goes with the current gap: that of the read before it, and of a helper after it.
    copy_ns: u64,
    reads: TimedCopies,
}

#[derive(Clone, Copy)]
struct Read {
    claim: Claim,
    /// The time of its call and of the waits that led to it, and its own on the device.
    host_ns: u64,
    device_ns: u64,
    blocked: bool,
}

fn waited_ns(timed: &TimedCommand, is_part: impl Fn(&PastCall) -> bool) -> u64 {
    let mut ns = 0_u64;
    timed.calls_between(|call| {
        if call.waited && call.role == Role::Sync && is_part(call) {
            ns = ns.saturating_add(call.span.duration_ns());
        }
    });
    ns
}

/// The gap, without the host's own code at other lines than the read's, which may be using the number.
fn loop_ns(timed: &TimedCommand, read: &Read) -> u64 {
    let place = timed.places.of(read.claim.stack);
    let kept_ns = match timed.own_ns().unwrap_or(timed.gap_ns()) {
        own_ns if own_ns < MIN_GAP_NS => timed.checking_ns(),
        own_ns if place.is_python => own_ns - timed.own_ns_in(|sampled| sampled.line == place.line),
        own_ns => own_ns,
    };
    timed.gap_ns().saturating_sub(kept_ns)
}

impl Rule for ScalarReads {
    const NAME: &'static str = "scalar-reads";
    const REMEDY: Remedy = Remedy::RunsAhead;
    const IS_FOR_LOOPS: bool = true;

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        self.since += 1;
        let is_near_a_read = self.latest.is_some() && self.since <= MAX_HELPERS + 1;
        if is_near_a_read || is_scalar_read(timed.work) { self.near_a_read(timed) } else { None }
    }

    fn settle_gap(&mut self, _: &TimedCommand, &claim: &Claim, mut account: Account) {
        account.add(&Claim { ns: claim.ns.saturating_add(std::mem::take(&mut self.copy_ns)), ..claim });
    }

    fn flush(&mut self, history: &CallHistory, mut account: Account) {
        if let Some(Read { claim, .. }) = self.latest.take().filter(|_| self.since == 0)
            && history.waited_until(claim.thread) > Some(claim.time)
        {
            account.add(&claim);
        }
    }

    fn unsaved_ns(&self, _: &Saving, run: &RunEnd) -> u64 {
        self.reads.cost_ns(run.end)
    }

    fn lines(_: Subject) -> Lines {
        Lines::Linked
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let what = format!("{} numbers were read one at a time, with a wait for each.", count(saving.count));
        let fix = run.framework().pick(
            "In place of .item() and its kin, keep them on the device, and read many at once with .tolist().",
            "In place of .item() and its kin, keep them in a tensor, and read many at once with .numpy().",
            "Collect them on the device and read many at once, or read less often.",
        );
        (saving.count >= MIN_RECURRENCES && run.slows_the_loop(saving)).then_some(Advice { what, fix })
    }
}

/// Whether it is a kernel of several work-groups, and so does more than pick out one element.
fn is_wide(work: &Work) -> bool {
    matches!(work.command, Command::Kernel { shape: Some(Shape { global, local: Some(local) }), .. }
        if global != local.map(u64::from))
}

impl ScalarReads {
    #[cold]
    fn near_a_read(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let (work, places) = (timed.work, timed.places);
        let near = self.latest.filter(|_| self.since <= MAX_HELPERS + 1);
        if near.is_some() {
            self.round[self.since - 1] = work.stack;
        }
        let mut claim = near.and_then(|read| self.after(&read, timed));
        if is_scalar_read(work) {
            let is_own = |stack: &Option<StackId>| places.of(*stack).line == places.of(work.stack).line;
            let is_loop = near.and(self.latest).is_some_and(|read| is_own(&read.claim.stack))
                && places.of(work.stack).is_python
                && (self.since <= 2 || self.round[..self.since].iter().all(is_own));
            self.looped.clear();
            self.looped.extend(&self.round[..if is_loop { self.since } else { 0 }]);
            self.since = 0;
            // Some frameworks wait first, and then copy.
            let before_ns = waited_ns(timed, |call| places.in_one_call(call.stack, work.stack));
            self.latest = Some(Read {
                claim: timed.claim(Subject::Run, 0),
                host_ns: before_ns.saturating_add(timed.call.map_or(0, |call| call.span.duration_ns())),
                device_ns: timed.alone_ns(),
                blocked: timed.blocked(),
            });
            if before_ns > 0 && claim.is_none() {
                claim = Some(Claim { count: 0, skips_waits: true, ..timed.claim(Subject::Run, 0) });
            }
        }
        claim
    }

    /// The claim on a gap that comes soon after `read`.
    fn after(&mut self, read: &Read, timed: &TimedCommand) -> Option<Claim> {
        let (work, places, is_next) = (timed.work, timed.places, self.since == 1);
        if is_next
            && !(timed.previous.is_some_and(|previous| previous.thread == work.thread)
                && timed.follows_wait())
        {
            self.latest = None;
            return None;
        }
        let is_same_line = places.of(work.stack).line == places.of(read.claim.stack).line;
        let repeats = self.round[..self.since].iter().all(|stack| self.looped.contains(stack));
        let claim = Claim { count: is_next.into(), ..read.claim };
        if is_next {
            self.reads.add(read.blocked);
        }
        if repeats || (is_next && is_same_line && is_scalar_read(work)) {
            self.reducing = if is_wide(work) { read.claim.stack } else { self.reducing };
            let reduces = self.reducing.is_some() && self.reducing == read.claim.stack;
            let picks = !reduces && !is_scalar_read(work) && timed.span.duration_ns() < MAX_PICK_NS;
            self.copy_ns =
                if is_next { read.device_ns } else { 0 } + if picks { timed.alone_ns() } else { 0 };
            return Some(Claim { ns: loop_ns(timed, read), skips_waits: reduces, ..claim });
        }
        is_next.then(|| {
            let host_ns = sum([read.host_ns, waited_ns(timed, |_| true), timed.traced_ns]);
            self.copy_ns = read.device_ns.min(host_ns);
            let ns = timed.starved_ns().saturating_sub(timed.checking_ns()).min(host_ns - self.copy_ns);
            Claim { ns, ahead_ns: host_ns - self.copy_ns - ns, skips_waits: true, ..claim }
        })
    }
}
