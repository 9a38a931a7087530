//! Submits the self-test's batches in one form of Level Zero, and waits for them as a program would.

use std::ptr::{null, null_mut};

use anyhow::{Context, Result};

use super::abi::*;
use super::bench::{Append, Bench, ONE_GROUP, ROUNDS, counted};
use super::events::Events;
use super::forms::{Form, List};
use super::graph::Graph;
use crate::device::Handle;
use crate::device::binding::{ask, call, check, status_name};
use crate::device::rig::{self, Answers, Batch, Lacks, OpenGate, Settled};

/// Every handle comes from a call that succeeded.
pub struct Rig<'a> {
    bench: &'a Bench,
    form: Form,
    group: u32,
    /// A queue if [`List::has_queue`], and otherwise an immediate list.
    target: Handle,
    fence: Option<Handle>,
    /// Signalled by the host, and by a barrier that ends a batch with no event to wait for.
    gate: (Events<'a>, Handle),
    done: (Events<'a>, Handle),
    /// One for each kind of batch so far. The last is the current batch's.
    kits: Vec<Kit<'a>>,
}

/// What batches of one kind use again and again.
struct Kit<'a> {
    batch: Batch,
    events: Option<Events<'a>>,
    list: Option<Handle>,
    graph: Option<Graph>,
    /// The ids of a mutable list's launches.
    mutable: Vec<u64>,
}

impl<'a> Rig<'a> {
    pub fn new(bench: &'a Bench, form: Form, group: u32) -> Result<Self> {
        let (ze, context, device) = (&bench.device.ze, bench.context, bench.device.handle);
        let flags = if form.list.is_in_order() && !form.list.has_queue() { QUEUE_IN_ORDER } else { 0 };
        let mode = if form.list == List::Synchronous { QUEUE_SYNCHRONOUS } else { QUEUE_ASYNCHRONOUS };
        let engine = Kind::Queue.with([group, 0, flags, mode, 0]);
        // SAFETY: the handles are live.
        let (target, fence) = unsafe {
            let target = match form.list.has_queue() {
                true => create!(ze, zeCommandQueueCreate(context, device, &engine)),
                false => create!(ze, zeCommandListCreateImmediate(context, device, &engine)),
            }?;
            let fence = (form.list == List::Rerecorded)
                .then(|| create!(ze, zeFenceCreate(target, &Kind::Fence.with([0]))));
            (target, fence.transpose()?)
        };
        let (gate, done) = (Events::single(bench)?, Events::single(bench)?);
        Ok(Self { bench, form, group, target, fence, gate, done, kits: Vec::new() })
    }

    fn new_kit(&self, batch: Batch) -> Result<Kit<'a>> {
        let (bench, Form { list: kind, event, .. }) = (self.bench, self.form);
        let events = event.map(|event| Events::new(bench, event, batch.commands)).transpose()?;
        let mut kit = Kit { batch, events, list: None, graph: None, mutable: Vec::new() };
        if let List::Graph | List::IntelGraph = kind {
            let append = || self.append_all(self.target, &mut kit);
            kit.graph = Some(Graph::capture(bench, kind == List::Graph, self.target, append)?);
        } else if kind.has_queue() || kind == List::Appended {
            let mutable = Kind::MutableList.with([0]);
            let wanted = Kind::List.with([self.group, if kind.is_in_order() { LIST_IN_ORDER } else { 0 }]);
            let wanted = if kind == List::Mutable { wanted.and(&mutable) } else { wanted };
            // SAFETY: the handles are live.
            let list = unsafe {
                create!(bench.device.ze, zeCommandListCreate(bench.context, bench.device.handle, &wanted))
            }?;
            kit.list = Some(list);
            self.record(list, &mut kit)?;
        }
        Ok(kit)
    }

    fn waits(&self, batch: Batch) -> &[Handle] {
        if batch.is_gated { std::slice::from_ref(&self.gate.1) } else { &[] }
    }

    fn append_all(&self, list: Handle, kit: &mut Kit) -> Result<()> {
        let (bench, Form { list: kind, command, .. }) = (self.bench, self.form);
        let waits = if kind.runs_as_one() { &[] } else { self.waits(kit.batch) };
        let mut append =
            Append { command, rounds: kit.batch.rounds, groups: ONE_GROUP, signal: NO_EVENT, waits };
        // A change that does not take effect spoils the results.
        let part = (kind == List::Mutable).then(|| bench.mutable_part()).transpose()?;
        match part {
            Some(MUTABLE_ARGUMENTS) => append.rounds += 2,
            Some(_) => append.groups[0] += 1,
            None => {}
        }
        let mut events = kit.events.as_mut().filter(|_| !kind.runs_as_one());
        for index in 0..kit.batch.commands {
            if let Some(part) = part {
                let mut id = 0;
                // SAFETY: the list is live.
                unsafe {
                    attempt!(
                        bench.newer,
                        zeCommandListGetNextCommandIdExp(list, &Kind::MutableId.with([part]), &mut id)
                    )
                }?;
                kit.mutable.push(id);
            }
            let signal = events.as_mut().map_or(Ok(NO_EVENT), |events| events.for_command(index))?;
            bench.append(list, Append { signal, ..append })?;
            events.iter_mut().try_for_each(|events| events.after_append(list, signal))?;
        }
        Ok(())
    }

    fn record(&self, list: Handle, kit: &mut Kit) -> Result<()> {
        self.append_all(list, kit)?;
        // SAFETY: the list is live.
        unsafe { call!(self.bench.device.ze, zeCommandListClose(list)) }
    }

    /// Gives each launch of a mutable list the argument or the group count that it should have.
    fn mutate(&self, list: Handle, kit: &Kit) -> Result<()> {
        let (bench, all) = (self.bench, Kind::Mutations.with([0]));
        let part = bench.mutable_part()?;
        // SAFETY: the list is live and idle, and each change outlives its call.
        unsafe {
            for &command in &kit.mutable {
                let argument = MutableArgument { command, index: ROUNDS, bytes: 4, value: &kit.batch.rounds };
                let argument = Kind::MutableArgument.with(argument);
                let groups = Kind::MutableGroupCount.with(MutableGroupCount { command, groups: &ONE_GROUP });
                let changes = if part == MUTABLE_ARGUMENTS { all.and(&argument) } else { all.and(&groups) };
                attempt!(bench.newer, zeCommandListUpdateMutableCommandsExp(list, &changes))?;
            }
            call!(bench.device.ze, zeCommandListClose(list))
        }
    }

    fn run(&self, kit: &mut Kit) -> Result<()> {
        let (bench, kind, target) = (self.bench, self.form.list, self.target);
        let (ze, waits) = (&bench.device.ze, self.waits(kit.batch));
        let whole = kit.events.as_mut().filter(|_| kind.runs_as_one());
        let signal = whole.map_or(Ok(NO_EVENT), |events| events.for_command(0))?;
        let Some(list) = kit.list else {
            return match kit.graph {
                Some(graph) => graph.replay(bench, target, signal, waits),
                None => self.append_all(target, kit),
            };
        };
        // SAFETY: the handles are live, and the list's earlier batch has ended.
        unsafe {
            match kind {
                List::Appended => {
                    let (count, waits) = counted(waits);
                    return attempt!(
                        bench.newer,
                        zeCommandListImmediateAppendCommandListsExp(target, 1, &list, signal, count, waits)
                    );
                }
                List::Rerecorded => {
                    call!(ze, zeCommandListReset(list)).and_then(|()| self.record(list, kit))?
                }
                List::Mutable => self.mutate(list, kit)?,
                _ => {}
            }
            let fence = self.fence.unwrap_or(null_mut());
            (0..kind.runs())
                .try_for_each(|_| call!(ze, zeCommandQueueExecuteCommandLists(target, 1, &list, fence)))
        }
    }

    fn events(&self) -> Option<&Events<'a>> {
        self.kits.last()?.events.as_ref()
    }

    fn wait_for_list(&self) -> Result<()> {
        let (ze, list, done) = (&self.bench.device.ze, self.target, self.done.1);
        // SAFETY: the handles are live.
        unsafe {
            if self.form.list.is_in_order() {
                match attempt!(self.bench.newer, zeCommandListHostSynchronize(list, FOREVER)) {
                    Err(error) if error.is::<Lacks>() => {}
                    waited => return waited,
                }
            }
            call!(ze, zeCommandListAppendBarrier(list, done, 0, null()))?;
            call!(ze, zeEventHostSynchronize(done, FOREVER))?;
            call!(ze, zeEventHostReset(done))
        }
    }
}

impl rig::Rig for Rig<'_> {
    fn close_gate(&mut self) -> Result<Option<OpenGate>> {
        let (signal, gate) = (self.bench.device.ze.zeEventHostSignal, self.gate.1.expose_provenance());
        // SAFETY: the event lives as long as the rig, and any thread may signal it.
        let open = move || unsafe { signal(std::ptr::with_exposed_provenance_mut(gate)) };
        let open = move || check("zeEventHostSignal", open());
        Ok((self.form.list != List::Synchronous).then(|| Box::new(open) as OpenGate))
    }

    fn submit(&mut self, batch: Batch) -> Result<()> {
        let mut kit = match self.kits.iter().position(|kit| kit.batch == batch) {
            Some(index) => self.kits.remove(index),
            None => self.new_kit(batch)?,
        };
        self.run(&mut kit).map(|()| self.kits.push(kit))
    }

    fn poll(&mut self) -> Result<Answers> {
        let (Bench { device, newer, .. }, mut answers) = (self.bench, Answers::new());
        // SAFETY: the handles are live.
        let (function, status) = unsafe {
            match self.fence {
                Some(fence) => ("zeFenceQueryStatus", Ok(ask!(device.ze, zeFenceQueryStatus(fence)))),
                None if self.form.list.has_queue() => (
                    "zeCommandQueueSynchronize",
                    Ok(ask!(device.ze, zeCommandQueueSynchronize(self.target, 0))),
                ),
                None => (
                    "zeCommandListHostSynchronize",
                    ask!(newer, zeCommandListHostSynchronize?(self.target, 0)),
                ),
            }
        };
        answers.extend(status.map(|status| (function.into(), status_name(status))));
        self.events().inspect(|events| events.poll(&mut answers));
        Ok(answers)
    }

    fn wait(&mut self) -> Result<()> {
        let ze = &self.bench.device.ze;
        let events = self.events().map_or(&[][..], |events| events.awaited(self.form.list.is_in_order()));
        // SAFETY: the handles are live.
        unsafe {
            match self.fence {
                Some(fence) => {
                    call!(ze, zeFenceHostSynchronize(fence, FOREVER))?;
                    call!(ze, zeFenceReset(fence))?;
                }
                None if self.form.list.has_queue() => {
                    call!(ze, zeCommandQueueSynchronize(self.target, FOREVER))?
                }
                None if events.is_empty() => self.wait_for_list()?,
                None => {}
            }
            events.iter().rev().try_for_each(|&event| call!(ze, zeEventHostSynchronize(event, FOREVER)))
        }
    }

    fn inquire(&mut self) -> Result<Answers> {
        let mut answers = Answers::new();
        self.events().inspect(|events| events.inquire(&mut answers));
        Ok(answers)
    }

    fn settle(&mut self, reads_stamps: bool) -> Result<Settled> {
        let events = &mut self.kits.last_mut().context("nothing was submitted")?.events;
        events.as_mut().map_or(Ok(Settled::default()), |events| events.settle(reads_stamps))
    }

    fn destroy(self: Box<Self>) -> Result<()> {
        let ze = &self.bench.device.ze;
        // An event may be signalled before its list is done with it.
        if !self.form.list.has_queue() {
            self.wait_for_list()?;
        }
        // SAFETY: the handles are live and idle, and go with the rig.
        unsafe {
            for kit in &self.kits {
                kit.graph.iter().try_for_each(|graph| graph.destroy(self.bench))?;
                kit.list.iter().try_for_each(|&list| call!(ze, zeCommandListDestroy(list)))?;
            }
            self.fence.iter().try_for_each(|&fence| call!(ze, zeFenceDestroy(fence)))?;
            match self.form.list.has_queue() {
                true => call!(ze, zeCommandQueueDestroy(self.target))?,
                false => call!(ze, zeCommandListDestroy(self.target))?,
            }
        }
        let events = self.kits.into_iter().filter_map(|kit| kit.events);
        events.chain([self.gate.0, self.done.0]).try_for_each(Events::destroy)
    }
}
