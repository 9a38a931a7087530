//! The events that one batch of the self-test signals, from their making to their end.

use std::ptr::null_mut;

use anyhow::Result;

use super::abi::*;
use super::bench::Bench;
use super::forms::{Event, Life, Source};
use crate::device::Handle;
use crate::device::binding::{ask, call, check, status_name};
use crate::device::rig::{Answers, Settled};

/// Every handle comes from a call that succeeded.
pub struct Events<'a> {
    bench: &'a Bench,
    kind: Event,
    pool: Option<Handle>,
    /// By slot. Each is made when it is first needed.
    live: Vec<Handle>,
    /// The slot that the last command signals.
    last: usize,
}

impl<'a> Events<'a> {
    pub fn new(bench: &'a Bench, kind: Event, commands: usize) -> Result<Self> {
        let flags = POOL_HOST_VISIBLE | if kind.has_stamps { POOL_TIMESTAMPS } else { 0 };
        let counters = Kind::CounterPool.with([COUNTER_FOR_IMMEDIATE_LISTS]);
        let wanted = Kind::Pool.with([flags, commands as u32]);
        let wanted = match kind.source {
            Source::Pool => Some(wanted),
            Source::CounterPool => Some(wanted.and(&counters)),
            Source::Counter | Source::CoreCounter => None,
        };
        // SAFETY: the handles are live.
        let pool = wanted.map(|wanted| unsafe {
            create!(bench.device.ze, zeEventPoolCreate(bench.context, &wanted, 1, &bench.device.handle))
        });
        Ok(Self { bench, kind, pool: pool.transpose()?, live: Vec::new(), last: 0 })
    }

    /// A pool of one plain event, and that event.
    pub fn single(bench: &'a Bench) -> Result<(Self, Handle)> {
        let mut events =
            Self::new(bench, Event { source: Source::Pool, has_stamps: false, life: Life::Kept }, 1)?;
        let event = events.for_command(0)?;
        Ok((events, event))
    }

    fn make(&self, slot: usize) -> Result<Handle> {
        let Bench { device, newer, context, .. } = self.bench;
        let stamps = if self.kind.has_stamps { COUNTER_TIMESTAMPS } else { 0 };
        let flags = COUNTER_FOR_IMMEDIATE_LISTS | COUNTER_FOR_REGULAR_LISTS | COUNTER_HOST_VISIBLE | stamps;
        let (fields, mut event) = ([flags, SCOPE_HOST, 0], null_mut());
        // SAFETY: the handles are live, and the slot is a free one of the pool.
        unsafe {
            match (self.pool, self.kind.source) {
                (Some(pool), _) => {
                    let wanted = Kind::Event.with([slot as u32, SCOPE_HOST, 0]);
                    call!(device.ze, zeEventCreate(pool, &wanted, &mut event))
                }
                (None, Source::CoreCounter) => {
                    let wanted = Kind::CoreCounterEvent.with(fields);
                    attempt!(newer, zeEventCounterBasedCreate(*context, device.handle, &wanted, &mut event))
                }
                (None, _) => {
                    let wanted = Kind::CounterEvent.with(fields);
                    attempt!(newer, zexCounterBasedEventCreate2(*context, device.handle, &wanted, &mut event))
                }
            }
        }
        .map(|()| event)
    }

    /// The event that the batch's command of this index signals. Ask in order.
    pub fn for_command(&mut self, index: usize) -> Result<Handle> {
        let slot = match self.kind.life {
            Life::Reused => index % 2,
            Life::Destroyed => self.live.len(),
            Life::Kept | Life::Reset => index,
        };
        if slot == self.live.len() {
            self.live.push(self.make(slot)?);
        }
        self.last = slot;
        Ok(self.live[slot])
    }

    /// Follows the append of the command that signals `event`.
    pub fn after_append(&mut self, list: Handle, event: Handle) -> Result<()> {
        let ze = &self.bench.device.ze;
        match self.kind.life {
            // SAFETY: the handles are live.
            Life::Reset => unsafe {
                call!(ze, zeCommandListAppendWaitOnEvents(list, 1, &event))?;
                call!(ze, zeCommandListAppendEventReset(list, event))
            },
            Life::Destroyed if !self.kind.outlasts_command() => self.destroy_live(),
            _ => Ok(()),
        }
    }

    /// Those that the host must wait for, to know that all commands have ended.
    pub fn awaited(&self, is_in_order: bool) -> &[Handle] {
        self.readable().get(self.last..=self.last).filter(|_| is_in_order).unwrap_or(self.readable())
    }

    fn readable(&self) -> &[Handle] {
        if self.kind.outlasts_command() { &self.live } else { &[] }
    }

    pub fn poll(&self, answers: &mut Answers) {
        let (ze, Some(&event)) = (&self.bench.device.ze, self.awaited(true).last()) else { return };
        let mut note = |function: &str, status| answers.insert(function.into(), status_name(status));
        // SAFETY: the event is live.
        unsafe {
            note("zeEventHostSynchronize", ask!(ze, zeEventHostSynchronize(event, 0)));
            // Intel's driver may spin in this call until such an event's command has ended.
            if !self.kind.has_stamps {
                note("zeEventQueryStatus", ask!(ze, zeEventQueryStatus(event)));
            }
        }
    }

    /// What a flag that was added to the pool would change.
    pub fn inquire(&self, answers: &mut Answers) {
        let (newer, mut flags) = (&self.bench.newer, 0);
        // SAFETY: the handles are live, and each answer has room.
        unsafe {
            if let Some(Ok(status)) =
                self.pool.map(|pool| ask!(newer, zeEventPoolGetFlags?(pool, &mut flags)))
            {
                answers.insert("zeEventPoolGetFlags".into(), format!("{}, {flags:#x}", status_name(status)));
            }
            if let Some(&event) = self.readable().last()
                && let Ok(status) = ask!(newer, zexEventGetDeviceAddress?(event, &mut 0, &mut 0))
            {
                answers.insert("zexEventGetDeviceAddress".into(), status_name(status));
            }
        }
    }

    /// Once all their commands have ended.
    pub fn settle(&mut self, reads_stamps: bool) -> Result<Settled> {
        let (device, mut settled) = (&self.bench.device, Settled::default());
        let ze = &device.ze;
        for &event in self.readable() {
            let mut ticks = [0; 4];
            // SAFETY: the event is live, and the query has room for its answer.
            unsafe {
                if reads_stamps && !settled.is_unready {
                    let (function, status) = match self.kind.has_stamps {
                        true => (
                            "zeEventQueryKernelTimestamp",
                            ask!(ze, zeEventQueryKernelTimestamp(event, &mut ticks)),
                        ),
                        false => ("zeEventQueryStatus", ask!(ze, zeEventQueryStatus(event))),
                    };
                    settled.is_unready = status == NOT_READY;
                    if !settled.is_unready {
                        check(function, status)?;
                        settled.stamps.extend(self.kind.has_stamps.then(|| device.stamps(ticks)));
                    }
                }
                if self.kind.source == Source::Pool {
                    call!(ze, zeEventHostReset(event))?;
                }
            }
        }
        if self.kind.life == Life::Destroyed {
            self.destroy_live()?;
        }
        Ok(settled)
    }

    fn destroy_live(&mut self) -> Result<()> {
        let ze = &self.bench.device.ze;
        // SAFETY: each is live, and is forgotten here.
        self.live.drain(..).try_for_each(|event| unsafe { call!(ze, zeEventDestroy(event)) })
    }

    pub fn destroy(mut self) -> Result<()> {
        self.destroy_live()?;
        // SAFETY: the pool is live, and has no event left.
        self.pool.map_or(Ok(()), |pool| unsafe { call!(self.bench.device.ze, zeEventPoolDestroy(pool)) })
    }
}
