//! The events that one batch of the self-test signals, from their making to their end.

use std::ptr::null_mut;

use anyhow::Result;

use super::Device;
use super::abi::*;
use super::forms::{Event, Lifetime, Source};
use super::test_context::TestContext;
use crate::device::Handle;
use crate::device::binding::{call, check, invoke, status_name};
use crate::device::self_test::{EventResults, QueryResults};

type GetDeviceAddress = unsafe extern "C" fn(Handle, *mut u64, *mut u64) -> i32;

/// Every handle comes from a call that succeeded.
pub struct Events<'a> {
    test_context: &'a TestContext,
    kind: Event,
    pool: Option<Handle>,
    /// By slot. Each is made when it is first needed.
    live: Vec<Handle>,
    /// The slot that the last command signals.
    last: usize,
}

impl<'a> Events<'a> {
    pub fn new(test_context: &'a TestContext, kind: Event, commands: usize) -> Result<Self> {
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
            create!(
                test_context.device.ze,
                zeEventPoolCreate(test_context.context, &wanted, 1, &test_context.device.handle)
            )
        });
        Ok(Self { test_context, kind, pool: pool.transpose()?, live: Vec::new(), last: 0 })
    }

    /// A pool of one plain event, and that event.
    pub fn single(test_context: &'a TestContext) -> Result<(Self, Handle)> {
        let mut events = Self::new(
            test_context,
            Event { source: Source::Pool, has_stamps: false, lifetime: Lifetime::Kept },
            1,
        )?;
        let event = events.for_command(0)?;
        Ok((events, event))
    }

    fn make(&self, slot: usize) -> Result<Handle> {
        let TestContext { device, optional, context, .. } = self.test_context;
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
                    call_optional!(
                        optional,
                        zeEventCounterBasedCreate(*context, device.handle, &wanted, &mut event)
                    )
                }
                (None, _) => {
                    let wanted = Kind::CounterEvent.with(fields);
                    call_optional!(
                        optional,
                        zexCounterBasedEventCreate2(*context, device.handle, &wanted, &mut event)
                    )
                }
            }
        }
        .map(|()| event)
    }

    /// The event that the batch's command of this index signals. Ask in order.
    pub fn for_command(&mut self, index: usize) -> Result<Handle> {
        let slot = match self.kind.lifetime {
            Lifetime::Reused => index % 2,
            Lifetime::Destroyed => self.live.len(),
            Lifetime::Kept | Lifetime::Reset => index,
        };
        if slot == self.live.len() {
            self.live.push(self.make(slot)?);
        }
        self.last = slot;
        Ok(self.live[slot])
    }

    /// Follows the append of the command that signals `event`.
    pub fn after_append(&mut self, list: Handle, event: Handle) -> Result<()> {
        let ze = &self.test_context.device.ze;
        match self.kind.lifetime {
            // SAFETY: the handles are live.
            Lifetime::Reset => unsafe {
                call!(ze, zeCommandListAppendWaitOnEvents(list, 1, &event))?;
                call!(ze, zeCommandListAppendEventReset(list, event))
            },
            Lifetime::Destroyed if !self.kind.outlasts_command() => self.destroy_live(),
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

    pub fn poll(&self, answers: &mut QueryResults) {
        let (ze, Some(&event)) = (&self.test_context.device.ze, self.awaited(true).last()) else { return };
        let mut note = |function: &str, status| answers.insert(function.into(), status_name(status));
        // SAFETY: the event is live.
        unsafe {
            note("zeEventHostSynchronize", invoke!(ze, zeEventHostSynchronize(event, 0)));
            // Intel's driver may spin in this call until such an event's command has ended.
            if !self.kind.has_stamps {
                note("zeEventQueryStatus", invoke!(ze, zeEventQueryStatus(event)));
            }
        }
    }

    /// What a flag that was added to the pool would change.
    pub fn query(&self, answers: &mut QueryResults, is_in_order: bool) {
        let (optional, mut flags) = (&self.test_context.optional, 0);
        // SAFETY: the handles are live, and each answer has room.
        unsafe {
            if let Some(Ok(status)) =
                self.pool.map(|pool| invoke!(optional, zeEventPoolGetFlags?(pool, &mut flags)))
            {
                answers.insert("zeEventPoolGetFlags".into(), format!("{}, {flags:#x}", status_name(status)));
            }
            // A program that has looked this up gets no proxy events, which the out-of-order forms are there to test.
            // Those come first.
            let Device { ze, driver, .. } = self.test_context.device;
            let name = c"zexEventGetDeviceAddress";
            if let Some(&event) = self.readable().last().filter(|_| is_in_order)
                && let Ok(found) = create!(ze, zeDriverGetExtensionFunctionAddress(driver, name.as_ptr()))
                && let Some(get) = std::mem::transmute::<Handle, Option<GetDeviceAddress>>(found)
            {
                answers.insert(name.to_string_lossy().into(), status_name(get(event, &mut 0, &mut 0)));
            }
        }
    }

    /// Once all their commands have ended.
    pub fn read_events(&mut self, reads_stamps: bool) -> Result<EventResults> {
        let (device, mut results) = (&self.test_context.device, EventResults::default());
        let ze = &device.ze;
        for &event in self.readable() {
            let mut ticks = [0; 4];
            // SAFETY: the event is live, and the query has room for its answer.
            unsafe {
                if reads_stamps && !results.is_unready {
                    let (function, status) = match self.kind.has_stamps {
                        true => (
                            "zeEventQueryKernelTimestamp",
                            invoke!(ze, zeEventQueryKernelTimestamp(event, &mut ticks)),
                        ),
                        false => ("zeEventQueryStatus", invoke!(ze, zeEventQueryStatus(event))),
                    };
                    results.is_unready = status == NOT_READY;
                    if !results.is_unready {
                        check(function, status)?;
                        results.stamps.extend(self.kind.has_stamps.then(|| device.stamps(ticks)));
                    }
                }
                if self.kind.source == Source::Pool {
                    call!(ze, zeEventHostReset(event))?;
                }
            }
        }
        if self.kind.lifetime == Lifetime::Destroyed {
            self.destroy_live()?;
        }
        Ok(results)
    }

    fn destroy_live(&mut self) -> Result<()> {
        let ze = &self.test_context.device.ze;
        // SAFETY: each is live, and is forgotten here.
        self.live.drain(..).try_for_each(|event| unsafe { call!(ze, zeEventDestroy(event)) })
    }

    pub fn destroy(mut self) -> Result<()> {
        self.destroy_live()?;
        // SAFETY: the pool is live, and has no event left.
        self.pool
            .map_or(Ok(()), |pool| unsafe { call!(self.test_context.device.ze, zeEventPoolDestroy(pool)) })
    }
}
