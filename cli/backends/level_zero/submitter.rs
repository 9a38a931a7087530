//! Submits the self-test's batches in one form of Level Zero, and waits for them as a program would.

use std::ptr::{null, null_mut};

use anyhow::{Context, Result};

use super::abi::*;
use super::events::Events;
use super::forms::{Form, List};
use super::graph::Graph;
use super::test_context::{Append, ONE_GROUP, ROUNDS, TestContext, counted};
use crate::device::Handle;
use crate::device::binding::{call, check, invoke, status_name};
use crate::device::self_test::{self, Batch, EventResults, OpenGate, QueryResults, Unsupported};

/// Every handle comes from a call that succeeded.
pub struct Submitter<'a> {
    test_context: &'a TestContext,
    form: Form,
    group: u32,
    /// A queue if [`List::has_queue`], and otherwise an immediate list.
    target: Handle,
    fence: Option<Handle>,
    /// Signalled by the host, and by a barrier that ends a batch with no event to wait for.
    gate: (Events<'a>, Handle),
    done: (Events<'a>, Handle),
    /// One for each kind of batch so far. The last is the current batch's.
    batches: Vec<BatchObjects<'a>>,
}

/// What batches of one kind use again and again.
struct BatchObjects<'a> {
    batch: Batch,
    events: Option<Events<'a>>,
    list: Option<Handle>,
    graph: Option<Graph>,
    /// The ids of a mutable list's launches.
    mutable: Vec<u64>,
}

impl<'a> Submitter<'a> {
    pub fn new(test_context: &'a TestContext, form: Form, group: u32) -> Result<Self> {
        let (ze, context, device) =
            (&test_context.device.ze, test_context.context, test_context.device.handle);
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
        let (gate, done) = (Events::single(test_context)?, Events::single(test_context)?);
        Ok(Self { test_context, form, group, target, fence, gate, done, batches: Vec::new() })
    }

    fn new_batch_objects(&self, batch: Batch) -> Result<BatchObjects<'a>> {
        let (test_context, Form { list: kind, event, .. }) = (self.test_context, self.form);
        let events = event.map(|event| Events::new(test_context, event, batch.commands)).transpose()?;
        let mut objects = BatchObjects { batch, events, list: None, graph: None, mutable: Vec::new() };
        if let List::Graph | List::IntelGraph = kind {
            let append = || self.append_all(self.target, &mut objects);
            objects.graph = Some(Graph::capture(test_context, kind == List::Graph, self.target, append)?);
        } else if kind.has_queue() || kind == List::Appended {
            let mutable = Kind::MutableList.with([0]);
            let wanted = Kind::List.with([self.group, if kind.is_in_order() { LIST_IN_ORDER } else { 0 }]);
            let wanted = if kind == List::Mutable { wanted.and(&mutable) } else { wanted };
            // SAFETY: the handles are live.
            let list = unsafe {
                create!(
                    test_context.device.ze,
                    zeCommandListCreate(test_context.context, test_context.device.handle, &wanted)
                )
            }?;
            objects.list = Some(list);
            self.record(list, &mut objects)?;
        }
        Ok(objects)
    }

    fn waits(&self, batch: Batch) -> &[Handle] {
        if batch.is_gated { std::slice::from_ref(&self.gate.1) } else { &[] }
    }

    fn append_all(&self, list: Handle, objects: &mut BatchObjects) -> Result<()> {
        let (test_context, Form { list: kind, command, .. }) = (self.test_context, self.form);
        let waits = if kind.runs_as_one() { &[] } else { self.waits(objects.batch) };
        let mut append =
            Append { command, rounds: objects.batch.rounds, groups: ONE_GROUP, signal: NO_EVENT, waits };
        // A change that does not take effect spoils the results.
        let part = (kind == List::Mutable).then(|| test_context.mutable_part()).transpose()?;
        match part {
            Some(MUTABLE_ARGUMENTS) => append.rounds += 2,
            Some(_) => append.groups[0] += 1,
            None => {}
        }
        let mut events = objects.events.as_mut().filter(|_| !kind.runs_as_one());
        for index in 0..objects.batch.commands {
            if let Some(part) = part {
                let mut id = 0;
                // SAFETY: the list is live.
                unsafe {
                    call_optional!(
                        test_context.optional,
                        zeCommandListGetNextCommandIdExp(list, &Kind::MutableId.with([part]), &mut id)
                    )
                }?;
                objects.mutable.push(id);
            }
            let signal = events.as_mut().map_or(Ok(NO_EVENT), |events| events.for_command(index))?;
            test_context.append(list, Append { signal, ..append })?;
            events.iter_mut().try_for_each(|events| events.after_append(list, signal))?;
        }
        Ok(())
    }

    fn record(&self, list: Handle, objects: &mut BatchObjects) -> Result<()> {
        self.append_all(list, objects)?;
        // SAFETY: the list is live.
        unsafe { call!(self.test_context.device.ze, zeCommandListClose(list)) }
    }

    /// Gives each launch of a mutable list the argument or the group count that it should have.
    fn mutate(&self, list: Handle, objects: &BatchObjects) -> Result<()> {
        let (test_context, all) = (self.test_context, Kind::Mutations.with([0]));
        let part = test_context.mutable_part()?;
        // SAFETY: the list is live and idle, and each change outlives its call.
        unsafe {
            for &command in &objects.mutable {
                let argument =
                    MutableArgument { command, index: ROUNDS, bytes: 4, value: &objects.batch.rounds };
                let argument = Kind::MutableArgument.with(argument);
                let groups = Kind::MutableGroupCount.with(MutableGroupCount { command, groups: &ONE_GROUP });
                let changes = if part == MUTABLE_ARGUMENTS { all.and(&argument) } else { all.and(&groups) };
                call_optional!(test_context.optional, zeCommandListUpdateMutableCommandsExp(list, &changes))?;
            }
            call!(test_context.device.ze, zeCommandListClose(list))
        }
    }

    fn run(&self, objects: &mut BatchObjects) -> Result<()> {
        let (test_context, kind, target) = (self.test_context, self.form.list, self.target);
        let (ze, waits) = (&test_context.device.ze, self.waits(objects.batch));
        let whole = objects.events.as_mut().filter(|_| kind.runs_as_one());
        let signal = whole.map_or(Ok(NO_EVENT), |events| events.for_command(0))?;
        let Some(list) = objects.list else {
            return match objects.graph {
                Some(graph) => graph.replay(test_context, target, signal, waits),
                None => self.append_all(target, objects),
            };
        };
        // SAFETY: the handles are live, and the list's earlier batch has ended.
        unsafe {
            match kind {
                List::Appended => {
                    let (count, waits) = counted(waits);
                    return call_optional!(
                        test_context.optional,
                        zeCommandListImmediateAppendCommandListsExp(target, 1, &list, signal, count, waits)
                    );
                }
                List::Rerecorded => {
                    call!(ze, zeCommandListReset(list)).and_then(|()| self.record(list, objects))?
                }
                List::Mutable => self.mutate(list, objects)?,
                _ => {}
            }
            let fence = self.fence.unwrap_or(null_mut());
            (0..kind.runs())
                .try_for_each(|_| call!(ze, zeCommandQueueExecuteCommandLists(target, 1, &list, fence)))
        }
    }

    fn events(&self) -> Option<&Events<'a>> {
        self.batches.last()?.events.as_ref()
    }

    fn wait_for_list(&self) -> Result<()> {
        let (ze, list, done) = (&self.test_context.device.ze, self.target, self.done.1);
        // SAFETY: the handles are live.
        unsafe {
            if self.form.list.is_in_order() {
                match call_optional!(self.test_context.optional, zeCommandListHostSynchronize(list, FOREVER))
                {
                    Err(error) if error.is::<Unsupported>() => {}
                    waited => return waited,
                }
            }
            call!(ze, zeCommandListAppendBarrier(list, done, 0, null()))?;
            call!(ze, zeEventHostSynchronize(done, FOREVER))?;
            call!(ze, zeEventHostReset(done))
        }
    }
}

impl self_test::Submitter for Submitter<'_> {
    fn close_gate(&mut self) -> Result<Option<OpenGate>> {
        let (signal, gate) = (self.test_context.device.ze.zeEventHostSignal, self.gate.1.expose_provenance());
        // SAFETY: the event lives as long as the submitter, and any thread may signal it.
        let open = move || unsafe { signal(std::ptr::with_exposed_provenance_mut(gate)) };
        let open = move || check("zeEventHostSignal", open());
        Ok((self.form.list != List::Synchronous).then(|| Box::new(open) as OpenGate))
    }

    fn submit(&mut self, batch: Batch) -> Result<()> {
        let mut objects = match self.batches.iter().position(|objects| objects.batch == batch) {
            Some(index) => self.batches.remove(index),
            None => self.new_batch_objects(batch)?,
        };
        self.run(&mut objects).map(|()| self.batches.push(objects))
    }

    fn poll(&mut self) -> Result<QueryResults> {
        let (TestContext { device, optional, .. }, mut answers) = (self.test_context, QueryResults::new());
        // SAFETY: the handles are live.
        let (function, status) = unsafe {
            match self.fence {
                Some(fence) => ("zeFenceQueryStatus", Ok(invoke!(device.ze, zeFenceQueryStatus(fence)))),
                None if self.form.list.has_queue() => (
                    "zeCommandQueueSynchronize",
                    Ok(invoke!(device.ze, zeCommandQueueSynchronize(self.target, 0))),
                ),
                None => (
                    "zeCommandListHostSynchronize",
                    invoke!(optional, zeCommandListHostSynchronize?(self.target, 0)),
                ),
            }
        };
        answers.extend(status.map(|status| (function.into(), status_name(status))));
        self.events().inspect(|events| events.poll(&mut answers));
        Ok(answers)
    }

    fn wait(&mut self) -> Result<()> {
        let ze = &self.test_context.device.ze;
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

    fn query(&mut self) -> Result<QueryResults> {
        let mut answers = QueryResults::new();
        self.events().inspect(|events| events.query(&mut answers, self.form.list.is_in_order()));
        Ok(answers)
    }

    fn read_events(&mut self, reads_stamps: bool) -> Result<EventResults> {
        let events = &mut self.batches.last_mut().context("nothing was submitted")?.events;
        events.as_mut().map_or(Ok(EventResults::default()), |events| events.read_events(reads_stamps))
    }

    fn destroy(self: Box<Self>) -> Result<()> {
        let ze = &self.test_context.device.ze;
        // An event may be signalled before its list is done with it.
        if !self.form.list.has_queue() {
            self.wait_for_list()?;
        }
        // SAFETY: the handles are live and idle, and go with the submitter.
        unsafe {
            for objects in &self.batches {
                objects.graph.iter().try_for_each(|graph| graph.destroy(self.test_context))?;
                objects.list.iter().try_for_each(|&list| call!(ze, zeCommandListDestroy(list)))?;
            }
            self.fence.iter().try_for_each(|&fence| call!(ze, zeFenceDestroy(fence)))?;
            match self.form.list.has_queue() {
                true => call!(ze, zeCommandQueueDestroy(self.target))?,
                false => call!(ze, zeCommandListDestroy(self.target))?,
            }
        }
        let events = self.batches.into_iter().filter_map(|objects| objects.events);
        events.chain([self.gate.0, self.done.0]).try_for_each(Events::destroy)
    }
}

impl self_test::TestContext for TestContext {
    fn submitter(&self, form: usize) -> Result<Box<dyn self_test::Submitter + '_>> {
        let form = super::forms::forms()[form];
        Ok(Box::new(Submitter::new(self, form, self.group_for(form)?)?))
    }
}
