//! `pageable-copy`: large copies between a discrete device and memory that its driver must stage or pin each time.
//!
//! Such a copy costs its own time, the idle time in which the driver had it and had not started it, and after a
//! download the idle time until the driver let go. Pinned memory would leave only the time that the bytes need at
//! the best rate of the run's pinned copies; or, if it has none, at a rate that no PCIe 5.0 link exceeds.

use rustc_hash::FxHashMap;

use super::book::{Book, Claim, Entry, Topic};
use super::latency::Latency;
use super::step::{Step, length};
use crate::model::event::{
    Command, Correlation, Device, DeviceId, Direction, HostMemory, Time, Timing, Work,
};
use crate::model::finding::{Finding, Rule};
use crate::model::totals::add;
use crate::model::units::{bytes, count};

/// Below this, a copy's time is mostly latency.
const LEAST_BYTES: u64 = 64 << 10;
/// A smaller pinned copy does not reach the link's rate.
const TELLING_BYTES: u64 = 1 << 20;
/// Pinning memory costs as much as a few copies of it.
const LEAST_COUNT: u64 = 8;
/// In bytes a nanosecond: 16 lanes of PCIe 5.0.
const FASTEST_LINK: f64 = 64.0;
/// Likewise. Idle time beyond what this explains was a wait for something else.
const SLOWEST_STAGING: u64 = 1;

#[derive(Default)]
pub struct Watch {
    /// By device.
    discrete: Vec<bool>,
    links: FxHashMap<(DeviceId, Direction), Link>,
    bytes: u64,
    /// The latest copy that was counted.
    latest: Option<Correlation>,
    /// The part of the claim on a gap between two such copies that is the first one's.
    held: Option<Claim>,
}

#[derive(Default)]
struct Link {
    /// What pageable copies moved while nothing else ran.
    bytes: u64,
    pinned_rate: Option<f64>,
}

/// The direction and the size of a copy that this rule is about, if its device is discrete.
#[inline]
pub fn staged(work: &Work) -> Option<(Direction, u64)> {
    match work.command {
        Command::Copy { direction, bytes: Some(bytes @ LEAST_BYTES..), host: Some(HostMemory::Pageable) } => {
            Some((direction, bytes))
        }
        _ => None,
    }
}

/// The copy that the gap follows, and its size, if that is a pageable download.
#[inline]
fn download<'a>(step: &Step<'a>) -> Option<(&'a Work, u64)> {
    let before = step.previous?;
    let (Direction::DeviceToHost, bytes) = staged(before)? else { return None };
    matches!(before.timing, Timing::Timed { span, .. } if span.end == step.busy_until)
        .then_some((before, bytes))
}

/// The part of the gap in which the driver still had the download that was submitted at `called`.
fn held_ns(step: &Step, latency: &Latency, called: Time) -> u64 {
    let submitted = step.work.submitted;
    if submitted < step.busy_until {
        return step.gap_ns();
    }
    let mut idle_ns = 0_u64;
    step.idle_calls(|call, ns| {
        let holds = call.waited || call.span.start == called;
        idle_ns += if holds && call.span.start < submitted { ns } else { 0 };
    });
    idle_ns.saturating_sub(latency.return_ns())
}

impl Watch {
    pub fn define_device(&mut self, device: &Device) {
        self.discrete.push(device.discrete);
    }

    /// The claim is on the gap alone. Once that is settled, it goes to [`Self::enter`].
    #[inline]
    pub fn step(&mut self, step: &Step, latency: &Latency) -> Option<Claim> {
        let is_copy = |work: &Work| matches!(work.command, Command::Copy { .. });
        if is_copy(step.work) || step.previous.is_some_and(is_copy) {
            self.at_a_copy(step, latency)
        } else {
            None
        }
    }

    fn at_a_copy(&mut self, step: &Step, latency: &Latency) -> Option<Claim> {
        if let Command::Copy {
            direction,
            bytes: Some(bytes @ TELLING_BYTES..),
            host: Some(HostMemory::Pinned),
        } = step.work.command
        {
            let link = self.links.entry((step.queue.device, direction)).or_default();
            let rate = bytes as f64 / step.span.duration_ns().max(1) as f64;
            link.pinned_rate = Some(link.pinned_rate.map_or(rate, |best| best.max(rate)));
        }
        let this = staged(step.work).filter(|_| self.discrete[step.queue.device.index()]);
        let before = download(step).filter(|(before, _)| self.latest == Some(before.flow));
        self.held = before.map(|(&Work { thread, submitted: time, site, .. }, bytes)| {
            let ns = held_ns(step, latency, time).min(bytes / SLOWEST_STAGING);
            Claim { topic: Topic::PageableCopy, count: 0, ns, thread, time, site }
        });
        let Some((_, bytes)) = this else { return self.held.take() };
        let held_ns = self.held.map_or(0, |claim| claim.ns);
        let ns = match step.work.submitted {
            early if early < step.busy_until => step.gap_ns(),
            late => length(late, step.span.start).saturating_sub(latency.start_ns()),
        };
        Some(step.claim(Topic::PageableCopy, (held_ns + ns.min(bytes / SLOWEST_STAGING)).min(step.gap_ns())))
    }

    pub fn enter(&mut self, book: &mut Book, step: &Step, mut claim: Claim) {
        if let Some(held) = self.held.take().filter(|held| held.ns <= claim.ns) {
            claim.ns -= held.ns;
            book.enter(&held);
        }
        if let Some((direction, bytes)) = staged(step.work).filter(|_| claim.count > 0) {
            let alone =
                u128::from(bytes) * u128::from(step.alone_ns()) / u128::from(step.span.duration_ns().max(1));
            add(&mut self.links.entry((step.queue.device, direction)).or_default().bytes, alone as u64);
            add(&mut self.bytes, bytes);
            add(&mut claim.ns, step.alone_ns());
            self.latest = Some(step.work.flow);
        }
        book.enter(&claim);
    }

    /// How long the copies would take from pinned memory, at the least.
    pub fn pinned_ns(&self) -> u64 {
        let ns = |link: &Link| (link.bytes as f64 / link.pinned_rate.unwrap_or(FASTEST_LINK)) as u64;
        self.links.values().map(ns).fold(0, u64::saturating_add)
    }

    pub fn finding(&self, entry: &Entry) -> Option<Finding> {
        let is_measured = self.links.values().all(|link| link.bytes == 0 || link.pinned_rate.is_some());
        let what = format!(
            "{} copies moved {} of pageable memory. The saving assumes {}.",
            count(entry.count),
            bytes(self.bytes),
            if is_measured { "the rate of this run's pinned copies" } else { "the full rate of PCIe 5.0" }
        );
        let fix = "Keep that data in pinned host memory, allocated once.";
        (entry.count >= LEAST_COUNT).then(|| entry.finding(Rule::PageableCopy, what, fix))
    }
}
