//! Submits the self-test's batches in one form of OpenCL, and waits for them as a program would.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::{Condvar, Mutex};

use anyhow::{Result, ensure};

use super::abi::*;
use super::forms::{Event, Form, Queue};
use super::test_context::TestContext;
use crate::device::Handle;
use crate::device::binding::{call, check, invoke, status_name};
use crate::device::open_call::Entered;
use crate::device::self_test::{self, Batch, EventResults, ITEMS, OpenGate, QueryResults};

/// How many callbacks are still to come.
static CALLBACKS: (Mutex<i64>, Condvar) = (Mutex::new(0), Condvar::new());
const UNPOISONED: &str = "nothing panics under this lock";

extern "C" fn called_back(_: Handle, _: i32, _: *mut c_void) {
    *CALLBACKS.0.lock().expect(UNPOISONED) -= 1;
    CALLBACKS.1.notify_all();
}

/// Every handle comes from a call that succeeded.
pub struct Submitter<'a> {
    test_context: &'a TestContext,
    form: Form,
    queue: Handle,
    gate: Option<Handle>,
    /// Those of the current batch.
    events: Vec<Handle>,
    command_buffers: Vec<(Batch, Handle)>,
}

impl<'a> Submitter<'a> {
    pub fn new(test_context: &'a TestContext, form: Form, queue: Handle) -> Self {
        Self { test_context, form, queue, gate: None, events: Vec::new(), command_buffers: Vec::new() }
    }

    fn command_buffer(&mut self, batch: Batch) -> Result<Handle> {
        if let Some(&(_, buffer)) = self.command_buffers.iter().find(|made| made.0 == batch) {
            return Ok(buffer);
        }
        let (TestContext { optional, kernel, .. }, none, mut status) = (self.test_context, null(), 0);
        // SAFETY: the handles are live, and each count is that of the list beside it.
        let buffer = unsafe {
            let buffer = invoke!(optional, clCreateCommandBufferKHR?(1, &self.queue, none, &mut status))?;
            check("clCreateCommandBufferKHR", status)?;
            let mut last = 0;
            for index in 0..batch.commands {
                let before = last;
                let (count, after) = if index == 0 { (0, null()) } else { (1, &raw const before) };
                call_optional!(
                    optional,
                    clCommandNDRangeKernelKHR(
                        buffer, none, none, *kernel, 1, none, &ITEMS, &ITEMS, count, after, &mut last, none
                    )
                )?;
            }
            call_optional!(optional, clFinalizeCommandBufferKHR(buffer)).map(|()| buffer)
        }?;
        self.command_buffers.push((batch, buffer));
        Ok(buffer)
    }

    /// Whether an event's command has ended. The states before that come at no fixed time.
    fn has_ended(&self, event: Handle) -> Result<bool> {
        let mut state = 0;
        // SAFETY: the event is live, and the size is the answer's.
        unsafe {
            call!(self.test_context.device.cl, clGetEventInfo(event, EVENT_STATUS, 4, &mut state, null()))
        }?;
        check("a command", state.min(COMPLETE)).map(|()| state == COMPLETE)
    }
}

impl self_test::Submitter for Submitter<'_> {
    fn close_gate(&mut self) -> Result<Option<OpenGate>> {
        let cl = &self.test_context.device.cl;
        // SAFETY: the context is live.
        let gate = *self.gate.insert(unsafe { create!(cl, clCreateUserEvent(self.test_context.context)) }?);
        let (set, gate) = (cl.clSetUserEventStatus, gate.expose_provenance());
        // SAFETY: the event lives as long as the submitter, and any thread may set it.
        let open = move || unsafe { set(std::ptr::with_exposed_provenance_mut(gate), COMPLETE) };
        Ok(Some(Box::new(move || check("clSetUserEventStatus", open()))))
    }

    fn submit(&mut self, batch: Batch) -> Result<()> {
        let (test_context, Form { queue: kind, command, event: use_of_event }) =
            (self.test_context, self.form);
        let (cl, gate) = (&test_context.device.cl, self.gate.filter(|_| batch.is_gated));
        let waits = gate.as_ref().map_or((0, null()), |gate| (1, std::ptr::from_ref(gate)));
        test_context.set_rounds(batch.rounds)?;
        let buffer = (kind == Queue::CommandBuffer).then(|| self.command_buffer(batch)).transpose()?;
        // SAFETY: the handles are live, and the count is the wait list's.
        unsafe {
            for _ in 0..if buffer.is_some() { 1 } else { batch.commands } {
                let mut event = null_mut();
                let out = if use_of_event == Event::None { null_mut() } else { &raw mut event };
                match buffer {
                    Some(buffer) => call_optional!(
                        test_context.optional,
                        clEnqueueCommandBufferKHR(0, null(), buffer, waits.0, waits.1, out)
                    ),
                    None => test_context.enqueue(self.queue, command, waits, out),
                }?;
                match use_of_event {
                    Event::None => {}
                    Event::Released => call!(cl, clReleaseEvent(event))?,
                    Event::Kept | Event::Callback => self.events.push(event),
                }
                if use_of_event == Event::Callback {
                    *CALLBACKS.0.lock().expect(UNPOISONED) += 1;
                    call!(cl, clSetEventCallback(event, COMPLETE, called_back, null()))?;
                }
            }
            call!(cl, clFlush(self.queue))
        }
    }

    fn poll(&mut self) -> Result<QueryResults> {
        let state = self.events.last().map(|&event| self.has_ended(event)).transpose()?;
        let answer =
            |has_ended| ("clGetEventInfo".into(), if has_ended { "complete" } else { "not complete" }.into());
        Ok(state.map(answer).into_iter().collect())
    }

    fn wait(&mut self) -> Result<()> {
        let cl = &self.test_context.device.cl;
        // SAFETY: the handles are live, and the count is the list's.
        unsafe {
            match self.events.len() {
                0 => call!(cl, clFinish(self.queue)),
                count => call!(cl, clWaitForEvents(count as u32, self.events.as_ptr())),
            }
        }?;
        let _call = Entered::now("a wait for callbacks");
        let left = CALLBACKS.1.wait_while(CALLBACKS.0.lock().expect(UNPOISONED), |left| *left > 0);
        ensure!(*left.expect(UNPOISONED) == 0, "a callback was called twice");
        Ok(())
    }

    /// What turning profiling on would change.
    fn query(&mut self) -> Result<QueryResults> {
        let (cl, mut answers) = (&self.test_context.device.cl, QueryResults::new());
        // SAFETY: the handles are live, and each size is that of the room beside it.
        unsafe {
            for (query, name) in [
                ("CL_QUEUE_PROPERTIES", QUEUE_PROPERTIES),
                ("CL_QUEUE_PROPERTIES_ARRAY", QUEUE_PROPERTIES_ARRAY),
            ] {
                let (mut words, mut bytes) = ([0u64; 16], 0);
                let answer = match invoke!(
                    cl,
                    clGetCommandQueueInfo(
                        self.queue,
                        name,
                        size_of_val(&words),
                        words.as_mut_ptr(),
                        &mut bytes
                    )
                ) {
                    0 => format!("{:x?}", &words[..words.len().min(bytes / 8)]),
                    status => status_name(status),
                };
                answers.insert(query.into(), answer);
            }
            if let Some(&event) = self.events.last() {
                let status =
                    invoke!(cl, clGetEventProfilingInfo(event, PROFILING_COMMAND_END, 8, &mut 0, null()));
                answers.insert("clGetEventProfilingInfo".into(), status_name(status));
            }
        }
        Ok(answers)
    }

    fn read_events(&mut self, reads_stamps: bool) -> Result<EventResults> {
        let (device, mut results) = (&self.test_context.device, EventResults::default());
        for event in std::mem::take(&mut self.events) {
            if reads_stamps && !self.has_ended(event)? {
                results.is_unready = true;
            } else if reads_stamps && self.form.has_stamps() {
                results.stamps.push(device.stamps(event)?);
            }
            // SAFETY: the event is live, and is forgotten here.
            unsafe { call!(device.cl, clReleaseEvent(event)) }?;
        }
        Ok(results)
    }

    fn destroy(self: Box<Self>) -> Result<()> {
        let cl = &self.test_context.device.cl;
        // SAFETY: the handles are live, and go with the submitter.
        unsafe {
            call!(cl, clFinish(self.queue))?;
            for (_, buffer) in self.command_buffers {
                call_optional!(self.test_context.optional, clReleaseCommandBufferKHR(buffer))?;
            }
            self.gate.iter().try_for_each(|&gate| call!(cl, clReleaseEvent(gate)))?;
            call!(cl, clReleaseCommandQueue(self.queue))
        }
    }
}

impl self_test::TestContext for TestContext {
    fn submitter(&self, form: usize) -> Result<Box<dyn self_test::Submitter + '_>> {
        let form = super::forms::forms()[form];
        Ok(Box::new(Submitter::new(self, form, self.queue(form.queue)?)))
    }
}
