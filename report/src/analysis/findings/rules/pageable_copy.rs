//! `pageable-copy`: large copies between a discrete device and memory that its driver must stage or pin each time.
//!
//! Such a copy costs its own time, the idle time in which the driver had it and had not started it, and after a
//! download the idle time until the driver let go. Pinned memory would leave only the time that the bytes need at
//! the best rate of the run's pinned copies; or, if it has none, at a rate that no PCIe 5.0 link exceeds.
//! In PyTorch it would also let the host run ahead, where now it waits for each upload.

use rustc_hash::FxHashMap;

use crate::analysis::findings::command::TimedCommand;
use crate::analysis::findings::copies::large_pageable;
use crate::analysis::findings::places::Framework;
use crate::analysis::findings::rule::{Advice, Rule, RunEnd};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::{Command, Correlation, DeviceId, Direction, HostMemory, Time, Timing, Work};
use crate::model::totals::add;
use crate::model::units::{bytes, count};

/// A smaller pinned copy does not reach the link's rate.
const TELLING_BYTES: u64 = 1 << 20;
/// Pinning memory costs as much as a few copies of it.
const MIN_COUNT: u64 = 8;
/// In bytes a nanosecond: 16 lanes of PCIe 5.0.
const FASTEST_LINK: f64 = 64.0;
/// Likewise. Idle time beyond what this explains was a wait for something else.
const SLOWEST_STAGING: u64 = 1;

#[derive(Clone, Default)]
pub struct PageableCopy {
    links: FxHashMap<(DeviceId, Direction), Link>,
    /// The latest copy that was counted.
    latest: Option<Correlation>,
    /// The part of the claim on a gap between two such copies that is the first one's.
    held: Option<Claim>,
}

#[derive(Clone, Default)]
struct Link {
    /// What pageable copies moved while nothing else ran.
    bytes: u64,
    pinned_rate: Option<f64>,
}

/// The copy that the gap follows, and its size, if that is a pageable download.
#[inline]
fn download<'a>(timed: &TimedCommand<'a>) -> Option<(&'a Work, u64)> {
    let before = timed.previous?;
    let (Direction::DeviceToHost, bytes) = large_pageable(before)? else { return None };
    matches!(before.timing, Timing::Timed { span, .. } if span.end == timed.busy_until)
        .then_some((before, bytes))
}

/// The part of the gap in which the driver still had the download that was submitted at `called`.
fn held_ns(timed: &TimedCommand, called: Time) -> u64 {
    let submitted = timed.work.submitted;
    if submitted < timed.busy_until {
        return timed.gap_ns();
    }
    let mut idle_ns = 0_u64;
    timed.idle_calls(|call, ns| {
        let holds = call.waited || call.span.start == called;
        idle_ns += if holds && call.span.start < submitted { ns } else { 0 };
    });
    idle_ns.saturating_sub(timed.latency.return_ns())
}

/// The upload that the gap follows, and how much longer than that the host waited, if it is PyTorch's and pageable.
fn waited_upload<'a>(timed: &TimedCommand<'a>) -> Option<(&'a Work, u64)> {
    let before = timed.previous.filter(|_| timed.places.framework == Framework::Torch)?;
    let (Some((Direction::HostToDevice, _)), Timing::Timed { span, .. }) =
        (large_pageable(before), before.timing)
    else {
        return None;
    };
    let mut is_own = before.thread == timed.work.thread;
    timed.calls_between(|call| is_own &= !call.waited || call.stack == before.stack).then_some(())?;
    let waited_ns = before.submitted.ns_until(timed.call?.waited_until.filter(|_| is_own)?);
    Some((before, waited_ns.saturating_sub(span.duration_ns())))
}

impl Rule for PageableCopy {
    const NAME: &'static str = "pageable-copy";
    const IS_FOR_LOOPS: bool = true;

    #[inline]
    fn claim_gap(&mut self, timed: &TimedCommand) -> Option<Claim> {
        let is_copy = |work: &Work| matches!(work.command, Command::Copy { .. });
        if is_copy(timed.work) || timed.previous.is_some_and(is_copy) { self.at_a_copy(timed) } else { None }
    }

    /// Adds the copy's own time to its part of the gap.
    #[cold]
    fn settle_gap(&mut self, timed: &TimedCommand, &(mut claim): &Claim, mut account: Account) {
        if let Some(held) = self.held.take().filter(|held| held.ns <= claim.ns) {
            claim.ns -= held.ns;
            account.add(&held);
        }
        if let Some((direction, bytes)) = large_pageable(timed.work).filter(|_| claim.count > 0) {
            let alone = u128::from(bytes) * u128::from(timed.alone_ns())
                / u128::from(timed.span.duration_ns().max(1));
            add(&mut self.links.entry((timed.queue.device, direction)).or_default().bytes, alone as u64);
            claim.bytes = bytes;
            add(&mut claim.ns, timed.alone_ns());
            self.latest = Some(timed.work.flow);
        }
        account.add(&claim);
    }

    /// How long the copies would take from pinned memory, at the least.
    fn unsaved_ns(&self, _: &Saving, _: &RunEnd) -> u64 {
        let ns = |link: &Link| (link.bytes as f64 / link.pinned_rate.unwrap_or(FASTEST_LINK)) as u64;
        self.links.values().map(ns).fold(0, u64::saturating_add)
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let is_measured = self.links.values().all(|link| link.bytes == 0 || link.pinned_rate.is_some());
        let what = format!(
            "{} copies moved {} of pageable memory. The saving assumes {}.",
            count(saving.count),
            bytes(saving.bytes),
            if is_measured { "the rate of this run's pinned copies" } else { "the full rate of PCIe 5.0" }
        );
        let fix = match run.framework().is_torch() {
            true => {
                "Pin it once, with DataLoader(pin_memory=True) or pin_memory(), and copy with non_blocking=True."
            }
            false => "Keep that data in pinned host memory, allocated once.",
        };
        (saving.count >= MIN_COUNT).then_some(Advice { what, fix })
    }
}

impl PageableCopy {
    #[cold]
    fn at_a_copy(&mut self, timed: &TimedCommand) -> Option<Claim> {
        if let Command::Copy {
            direction,
            bytes: Some(bytes @ TELLING_BYTES..),
            host: Some(HostMemory::Pinned),
        } = timed.work.command
        {
            let link = self.links.entry((timed.queue.device, direction)).or_default();
            let rate = bytes as f64 / timed.span.duration_ns().max(1) as f64;
            link.pinned_rate = Some(link.pinned_rate.map_or(rate, |best| best.max(rate)));
        }
        let this = large_pageable(timed.work)
            .filter(|_| timed.definitions.devices[timed.queue.device.index()].discrete);
        let before = download(timed).filter(|(before, _)| self.latest == Some(before.flow));
        self.held = before.map(|(&Work { thread, submitted: time, stack, .. }, bytes)| {
            let ns = held_ns(timed, time).min(bytes / SLOWEST_STAGING);
            Claim { count: 0, ..Claim::new(Subject::Run, ns, thread, time, stack) }
        });
        let waited = waited_upload(timed).filter(|(before, _)| self.latest == Some(before.flow));
        let Some((_, bytes)) = this else {
            return self.held.take().or(waited.map(|(before, waited_ns)| {
                let hidden_ns =
                    timed.own_ns().filter(|&own_ns| own_ns <= waited_ns).map_or(0, |_| timed.starved_ns());
                let claim = Claim::new(
                    Subject::Run,
                    hidden_ns.min(waited_ns),
                    before.thread,
                    before.submitted,
                    before.stack,
                );
                Claim { count: 0, ahead_ns: waited_ns - claim.ns, skips_waits: true, ..claim }
            }));
        };
        let held_ns = self.held.map_or(0, |claim| claim.ns);
        let ns = match timed.work.submitted {
            early if early < timed.busy_until => timed.gap_ns(),
            late => late.ns_until(timed.span.start).saturating_sub(timed.latency.start_ns()),
        };
        let claim =
            timed.claim(Subject::Run, (held_ns + ns.min(bytes / SLOWEST_STAGING)).min(timed.gap_ns()));
        Some(Claim { ahead_ns: waited.map_or(0, |(_, ns)| ns), skips_waits: waited.is_some(), ..claim })
    }
}
