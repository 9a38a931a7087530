//! `exposed-communication`: a device ran a collective and no other kernel.
//!
//! Overlap can hide that only behind computation that runs alone, so the saving is the smaller of the two.

use crate::analysis::findings::call_history::CallHistory;
use crate::analysis::findings::command::{Definitions, TimedCommand};
use crate::analysis::findings::rule::{Advice, Rule, RunEnd, share};
use crate::analysis::findings::savings::{Account, Claim, Saving, Subject};
use crate::model::event::{Command, Time};
use crate::model::names::collectives;
use crate::model::totals::{add, sum};
use crate::model::units::plural;

#[derive(Clone, Default)]
pub struct ExposedCommunication {
    /// By kernel id, whether it communicates.
    kernels: Vec<bool>,
    /// By device id.
    devices: Vec<DeviceState>,
}

#[derive(Clone)]
struct DeviceState {
    /// All time before this is accounted for.
    settled: Time,
    computes_until: Time,
    /// The collective that ends last, and its end.
    collective: Option<(Claim, Time)>,
    exposed_ns: u64,
    compute_alone_ns: u64,
}

impl DeviceState {
    const UNUSED: Self = Self {
        settled: Time::NEVER,
        computes_until: Time::NEVER,
        collective: None,
        exposed_ns: 0,
        compute_alone_ns: 0,
    };

    /// Accounts for the time up to `now`, in which no kernel started.
    #[inline(always)]
    fn settle(&mut self, now: Time, account: &mut Account) {
        let from = self.settled;
        self.settled = from.max(now);
        let within = |end: Time| from.ns_until(end.min(now));
        let computed_ns = within(self.computes_until);
        let Some((claim, end)) = &mut self.collective else {
            return add(&mut self.compute_alone_ns, computed_ns);
        };
        let communicated_ns = within(*end);
        add(&mut self.compute_alone_ns, computed_ns.saturating_sub(communicated_ns));
        if communicated_ns > computed_ns {
            claim.ns = communicated_ns - computed_ns;
            add(&mut self.exposed_ns, claim.ns);
            account.add(claim);
            claim.count = 0;
        }
    }
}

impl ExposedCommunication {
    #[cold]
    fn catch_up(&mut self, Definitions { kernels, devices, .. }: &Definitions) {
        let new = &kernels[self.kernels.len()..];
        self.kernels.extend(new.iter().map(|kernel| collectives::of_kernel(&kernel.name).is_some()));
        self.devices.resize(devices.len(), DeviceState::UNUSED);
    }
}

impl Rule for ExposedCommunication {
    const NAME: &'static str = "exposed-communication";

    #[inline]
    fn command(&mut self, timed: &TimedCommand, mut account: Account) {
        let Command::Kernel { kernel, .. } = timed.work.command else { return };
        if self.kernels.len() <= kernel.index() || self.devices.len() <= timed.queue.device.index() {
            self.catch_up(timed.definitions);
        }
        let (device, end) = (&mut self.devices[timed.queue.device.index()], timed.span.end);
        device.settle(timed.span.start, &mut account);
        if !self.kernels[kernel.index()] {
            device.computes_until = device.computes_until.max(end);
        } else if device.collective.is_none_or(|(_, until)| until < end) {
            device.collective = Some((timed.claim(Subject::Run, 0), end));
        }
    }

    fn flush(&mut self, _: &CallHistory, mut account: Account) {
        self.devices.iter_mut().for_each(|device| device.settle(Time(i64::MAX), &mut account));
    }

    /// Devices communicate at the same time, so the run gains only what one of them does.
    fn unsaved_ns(&self, all: &Saving, _: &RunEnd) -> u64 {
        let hidden = self.devices.iter().map(|device| device.exposed_ns.min(device.compute_alone_ns));
        let exposed_ns = sum(self.devices.iter().map(|device| device.exposed_ns));
        all.ns.saturating_sub(share(all.ns, hidden.max().unwrap_or(0), exposed_ns))
    }

    fn advice(&self, saving: &Saving, run: &RunEnd) -> Option<Advice> {
        let what = format!(
            "{} ran with no computation beside them, which includes waiting for slower ranks.",
            plural(saving.count, "collective")
        );
        let fix = match run.framework().is_torch() {
            true => {
                "Overlap them, with async_op=True or a smaller bucket_cap_mb, or make fewer, with no_sync()."
            }
            false => "Start them earlier, on a queue of their own, and compute while they run.",
        };
        run.slows_the_loop(saving).then_some(Advice { what, fix })
    }
}
