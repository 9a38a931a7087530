//! Measures each device's communication kernels, and their overlap with its other kernels.
//!
//! Kernels come in order of start, so one sweep gives exact unions from nothing but the latest end of each kind.

use crate::model::event::{Command, DeviceId, Event, Kernel, Span, Time, Timing, Work};
use crate::model::names::collectives;
use crate::model::totals::{CollectiveTotals, Communication, add};

#[derive(Clone, Default)]
pub struct CommunicationTracker {
    /// By kernel id. `None` for one that is no communication.
    kernels: Vec<Option<Message>>,
    devices: Vec<DeviceSweep>,
}

#[derive(Clone, Copy)]
struct Message {
    collective: &'static str,
    bytes: Option<u64>,
    bus_bytes: Option<u64>,
}

impl Message {
    fn of(kernel: &Kernel) -> Option<Self> {
        let (own, told) = (collectives::of_kernel(&kernel.name)?, kernel.collective.as_ref());
        let collective = told.and_then(|told| collectives::named(&told.name)).unwrap_or(own);
        let (bytes, ranks) = told.map_or((None, None), |told| (told.bytes, told.ranks));
        // These are the factors of NCCL's own benchmarks.
        let on_bus = |(bytes, ranks): (u64, u32)| match (collective, bytes - bytes / u64::from(ranks.max(1)))
        {
            ("all_reduce", of_others) => of_others.saturating_mul(2),
            ("all_gather" | "reduce_scatter" | "all_to_all" | "gather" | "scatter", of_others) => of_others,
            _ => bytes,
        };
        Some(Self { collective, bytes, bus_bytes: bytes.zip(ranks).map(on_bus) })
    }
}

#[derive(Clone)]
struct DeviceSweep {
    /// The totals are complete up to here.
    time: Time,
    /// The latest ends: of other kernels, of communication, and of each row of `totals.collectives`.
    compute_until: Time,
    communication_until: Time,
    collectives_until: Vec<Time>,
    totals: Communication,
}

impl CommunicationTracker {
    /// Takes kernels and devices.
    pub fn define(&mut self, event: &Event) {
        match event {
            Event::Kernel(_, kernel) => self.kernels.push(Message::of(kernel)),
            Event::Device(id, _) => self.devices.push(DeviceSweep {
                time: Time::NEVER,
                compute_until: Time::NEVER,
                communication_until: Time::NEVER,
                collectives_until: Vec::new(),
                totals: Communication { device: id.index(), ..Communication::default() },
            }),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn work(&mut self, work: &Work, device: DeviceId) {
        let (Command::Kernel { kernel, .. } | Command::Batch { name: kernel }) = work.command else { return };
        let device = &mut self.devices[device.index()];
        match (&self.kernels[kernel.index()], work.timing.span()) {
            (None, _) if !device.collectives_until.is_empty() => device.compute(&work.timing),
            (None, Some(span)) => {
                (device.time, device.compute_until) =
                    (device.time.max(span.start), device.compute_until.max(span.end));
            }
            (None, None) => {}
            (Some(message), _) => device.communicate(message, &work.timing),
        }
    }

    /// Of the devices that communicated, as if the kernels so far were all.
    pub fn totals(&self) -> Vec<Communication> {
        let finished = |mut device: DeviceSweep| {
            device.advance(device.communication_until);
            device.totals
        };
        self.devices
            .iter()
            .filter(|device| !device.collectives_until.is_empty())
            .cloned()
            .map(finished)
            .collect()
    }
}

impl DeviceSweep {
    fn advance(&mut self, to: Time) {
        let (from, hidden_until) = (self.time, self.compute_until.min(to));
        self.time = from.max(to);
        if self.communication_until <= from {
            return;
        }
        let split = |until: Time| (from.ns_until(until.min(to)), from.ns_until(until.min(hidden_until)));
        let (total_ns, overlapped_ns) = split(self.communication_until);
        self.totals.total_ns += total_ns;
        self.totals.overlapped_ns += overlapped_ns;
        for (row, &until) in self.totals.collectives.iter_mut().zip(&self.collectives_until) {
            let (total_ns, overlapped_ns) = split(until);
            row.total_ns += total_ns;
            row.exposed_ns += total_ns - overlapped_ns;
        }
    }

    /// Moves on to the start of a kernel. What a late one ran before the present is lost.
    fn reach(&mut self, span: Span) {
        add(&mut self.totals.error_ns, span.start.ns_until(span.end.min(self.time)));
        self.advance(span.start);
    }

    #[inline(never)]
    fn compute(&mut self, timing: &Timing) {
        let Some(span) = timing.span() else { return self.totals.untimed += 1 };
        self.reach(span);
        self.compute_until = self.compute_until.max(span.end);
    }

    #[inline(never)]
    fn communicate(&mut self, message: &Message, timing: &Timing) {
        let span = timing.span();
        let Message { collective: name, bytes, bus_bytes } = *message;
        span.into_iter().for_each(|span| self.reach(span));
        let rows = &mut self.totals.collectives;
        let at = rows.iter().position(|row| row.name == name).unwrap_or_else(|| {
            rows.push(CollectiveTotals { name: name.to_owned(), ..CollectiveTotals::default() });
            self.collectives_until.push(Time::NEVER);
            rows.len() - 1
        });
        let row = &mut rows[at];
        row.count += 1;
        row.sizeless += u64::from(bytes.is_none());
        add(&mut row.bytes, bytes.unwrap_or(0));
        let Some(span) = span else { return self.totals.untimed += 1 };
        row.each.record(span.duration_ns());
        if let Some(bytes) = bytes {
            add(&mut row.rated_bytes, bytes);
            add(&mut row.rated_ns, span.duration_ns());
        }
        if let Some(bytes) = bus_bytes {
            add(&mut row.bus_bytes, bytes);
            add(&mut row.bus_ns, span.duration_ns());
        }
        self.collectives_until[at] = self.collectives_until[at].max(span.end);
        self.communication_until = self.communication_until.max(span.end);
    }
}
