//! A run that is still going, as others see it: `top`, `snapshot`, and the snapshots that trigger themselves.
//!
//! ```text
//! rings ── Collector ── LiveTrace ── Live::attend ──┬── a thread for each client ── socket ── top, snapshot
//!                                                   └── a thread that saves a slow step or a hang
//! ```
//!
//! [`Live::attend`] runs between two drains of the rings. It only copies state whose size follows the number of names,
//! and shares chunks of the timeline. It never waits for another thread, a client or a disk.

mod address;
pub mod client;
mod hang;
pub mod listing;
pub mod protocol;
mod ranking;
mod server;
mod service;
mod slow_steps;
mod triggers;

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use xpuprof_report::model::event::{Command, End, KernelId, Span, Start, Time};

use self::protocol::Status;
use self::server::Server;
use self::service::{Errand, Order, Service, StatusParts};
use self::triggers::Triggers;
pub use self::triggers::{SnapshotNames, Trigger};
use crate::collect::{Collector, Rounds, Unfinished};
use crate::traces::live::LiveTrace;

/// What a run keeps for the sake of `--snapshot-on` alone.
const DEFAULT_KEEP: Duration = Duration::from_secs(10);
/// After an errand, this many times its CPU time is left to the rings.
const REST_FACTOR: u32 = 30;
/// A snapshot waits this long at most for the commands of its window. A device may be minutes behind its host.
const MAX_SETTLING_NS: u64 = 3_000_000_000;

pub struct Live {
    /// It is dropped before the server, whose threads may be waiting for an errand.
    errands: Option<Receiver<Errand>>,
    /// So are these: the snapshots whose window has not settled yet.
    coming: Vec<(Span, Order)>,
    _server: Option<Server>,
    rounds: Rounds,
    /// How much of the past is kept.
    keep: Option<Duration>,
    triggers: Triggers,
    start: Time,
}

impl Live {
    /// A run that cannot listen goes on without.
    pub fn new(
        start: &Start,
        keep_last: Option<Duration>,
        triggers: &[Trigger],
        names: SnapshotNames,
    ) -> Self {
        let (keep, (sender, errands)) =
            (keep_last.or(triggers.first().map(|_| DEFAULT_KEEP)), mpsc::channel());
        let service = Service {
            start: start.clone(),
            started: Instant::now(),
            keeps_timeline: keep.is_some(),
            errands: sender,
            closed: OnceLock::new(),
        };
        Self {
            errands: Some(errands),
            coming: Vec::new(),
            _server: Server::start(service).ok(),
            rounds: Rounds::new(REST_FACTOR, Duration::ZERO),
            keep,
            triggers: Triggers::new(triggers, names, start.time),
            start: start.time,
        }
    }

    /// Comes before the first event.
    pub fn begin(&self, trace: &mut LiveTrace) {
        if self.keep.is_some() {
            trace.flight.keep_from(self.start);
        }
    }

    pub fn attend(&mut self, collector: &mut Collector, trace: &mut LiveTrace) {
        if self.rounds.is_due() {
            self.run_errand(collector, trace);
        }
        let latest = self.keep.map(|keep| trace.latest(keep, collector.now()));
        if let Some(latest) = latest {
            self.triggers.attend(collector, trace, latest);
        }
        trace.settle_ranges(|trace| collector.outstanding(trace));
        self.coming.retain(|(_, order)| order.client.strong_count() > 0);
        let wanted = self.coming.iter().map(|(window, _)| window.start).chain(self.triggers.wanted_from());
        match wanted.chain(latest.map(|latest| latest.start)).min() {
            Some(time) => trace.flight.keep_from(time),
            None => trace.flight.keep_nothing(),
        }
    }

    /// Runs one, if there is any. A reply that cannot be sent was for a client that has gone.
    fn run_errand(&mut self, collector: &mut Collector, trace: &mut LiveTrace) {
        let now = collector.now();
        let is_due = |end: Time| end <= collector.settled() || end.ns_until(now) >= MAX_SETTLING_NS;
        if let Some(due) = self.coming.iter().position(|(window, _)| is_due(window.end)) {
            let (window, order) = self.coming.remove(due);
            return self.rounds.run(|| {
                let Unfinished { end, events, .. } = collector.unfinished(trace);
                _ = order.reply.send((trace.flight.snapshot(window, events), end));
            });
        }
        match self.errands.as_ref().and_then(|errands| errands.try_recv().ok()) {
            Some(Errand::Status { ranges, reply }) => {
                self.rounds.run(|| _ = reply.send(status(collector, trace, &self.triggers, ranges)));
            }
            Some(Errand::Snapshot { coming_ns: Some(ns), order }) => {
                self.coming.push((Span { start: now, end: Time(now.0 + ns as i64) }, order));
            }
            Some(Errand::Snapshot { coming_ns: None, order }) => {
                self.coming.extend(self.keep.map(|keep| (trace.latest(keep, now), order)));
            }
            None => {}
        }
    }

    /// Gives each snapshot that is owed what there is, and adds to `end` which ones triggered themselves.
    pub fn finish(&mut self, trace: &mut LiveTrace, end: &mut End) {
        let waiting = self.errands.take().into_iter().flat_map(|errands| Vec::from_iter(errands.try_iter()));
        for errand in waiting {
            if let (Errand::Snapshot { coming_ns: None, order }, Some(keep)) = (errand, self.keep) {
                self.coming.push((trace.latest(keep, end.time), order));
            }
        }
        for (window, order) in self.coming.drain(..) {
            let window = Span { end: window.end.min(end.time), ..window };
            _ = order.reply.send((trace.flight.snapshot(window, Vec::new()), end.clone()));
        }
        self.triggers.finish(trace, end);
    }
}

fn status(
    collector: &mut Collector,
    trace: &mut LiveTrace,
    triggers: &Triggers,
    ranges: bool,
) -> StatusParts {
    let Unfinished { end, events, .. } = collector.unfinished(trace);
    let mut by_kernel = BTreeMap::<KernelId, u64>::new();
    for launch in trace.flight.unfollowed() {
        if let Command::Kernel { kernel, .. } | Command::Batch { name: kernel } = launch.command {
            *by_kernel.entry(kernel).or_default() += 1;
        }
    }
    let unfollowed =
        by_kernel.into_iter().map(|(kernel, count)| (trace.flight.symbol(kernel).to_owned(), count));
    let status = Status {
        start: trace.start().clone(),
        end,
        totals: Default::default(),
        memory: trace.flight.levels().iter().map(|(device, &bytes)| (device.0, bytes)).collect(),
        oldest_in_flight: hang::commands(&events)
            .chain(trace.flight.unfollowed())
            .map(|work| work.submitted)
            .min(),
        unfollowed: unfollowed.collect(),
        stepping: None,
        recent_steps_ns: Vec::new(),
        not_capturing: collector.why_not_capturing().map(str::to_owned),
        latest_snapshot: triggers.latest.clone(),
    };
    StatusParts {
        interim: trace.interim(ranges),
        settled: collector.settled_for_steps(),
        unfinished: events,
        status,
    }
}
