//! The two callbacks between which CUPTI makes each call of the program's: they time it, and publish what it did.

use std::cell::Cell;
use std::ffi::c_void;

use xpuprof_api::Class;
use xpuprof_api::cuda::{self, id};
use xpuprof_wire::clock::Ticks;
use xpuprof_wire::late::{Awaited, Late};
use xpuprof_wire::record::{self, Record};

use super::abi::{CallbackData, ENTER};
use super::call::Call;
use super::debugging::Entered;
use super::entry_points::{EntryPoint, Fields};
use super::kinds;
use super::preparation::Prepared;
use super::recording::Recorded;
use super::safepoint::Urgency;
use super::tracer::{Tracer, call_scope, publish};
use crate::features::stacks::note_caller;

/// What the first callback leaves for the second. CUPTI's own place for that belongs to a guest.
#[derive(Clone, Copy)]
struct Open {
    function: u16,
    begin: Ticks,
    /// Capture was on when it began.
    is_wanted: bool,
    /// Of a call that submits, and is wanted.
    prepared: Option<Prepared>,
    recorded: Recorded,
    /// A box, if the call is logged or serialised. A thread-local with a destructor would be gone for exit handlers.
    entered: *mut Entered,
}

thread_local! {
    static OPEN: Cell<Option<Open>> = const { Cell::new(None) };
}

/// A [`Handler`](super::subscriber::Handler).
pub unsafe fn handle(entry_point: &'static EntryPoint, data: *const c_void) {
    let Some(scope) = call_scope() else { return };
    let Some(tracer) = Tracer::of(&scope) else { return };
    // SAFETY: CUPTI gives this struct for each call, with the parameters of the entry point.
    let (data, parameters) = unsafe {
        let data = &*data.cast::<CallbackData>();
        (data, Fields::at(data.functionParams))
    };
    let call = Call { scope: &scope, writer: scope.writer, tracer, entry_point, data, parameters };
    // Before a call too, since a thread may have jumped out of its last.
    tracer.recording.safepoint.leave();
    if data.callbackSite == ENTER && scope.is_open() {
        call.enter();
    } else if data.callbackSite == ENTER {
        scope.guarded(|| call.admit(false));
    } else if let Some(open) = OPEN.take().filter(|open| open.function == entry_point.id && scope.is_open()) {
        let end = scope.writer.clock.now();
        // SAFETY: after a call, this is where its result is.
        let result = unsafe { *data.functionReturnValue };
        scope.guarded_since(end, || call.exit(open, end, result));
    }
}

impl Call<'_> {
    /// Keeps records as they are until the call returns. The first submission in a pause switches them off.
    #[inline]
    fn admit(&self, is_prepared: bool) -> Recorded {
        let Tracer { cupti, recording, windows, .. } = self.tracer;
        if !is_prepared && self.entry_point.class == Class::Submit && !windows.is_open() {
            recording.switch(cupti, self.writer, Recorded::Nothing, Urgency::Routine);
        }
        // The driver may copy, fill or launch for its own ends as it loads, allocates or makes an object.
        if !matches!(self.entry_point.class, Class::Sync | Class::Cheap) {
            recording.safepoint.enter();
        }
        recording.recorded()
    }

    #[inline]
    fn enter(&self) {
        let (function, is_wanted) = (self.entry_point.id, self.scope.capturing());
        let prepare = || {
            let class = self.entry_point.class;
            if !matches!(class, Class::Submit | Class::Sync | Class::Cheap) {
                self.before_objects();
            }
            let is_debugged = self.writer.process.settings.layers.logs_or_serializes();
            let entered =
                if is_debugged { Box::into_raw(Box::new(self.log_entry())) } else { std::ptr::null_mut() };
            let prepared = (is_wanted && class == Class::Submit).then(|| self.prepare());
            (prepared, self.admit(prepared.is_some()), entered)
        };
        if let (Some((prepared, recorded, entered)), begin) =
            self.scope.guarded_since(self.writer.clock.now(), prepare)
        {
            OPEN.set(Some(Open { function, begin, is_wanted, prepared, recorded, entered }));
            self.writer.slot.set_open_call(function, begin);
            self.writer.prefetch();
        }
    }

    #[inline]
    fn exit(&self, open: Open, end: Ticks, result: i32) {
        let Open { function, begin, is_wanted, prepared, recorded, entered } = open;
        let (writer, class, error) = (self.writer, self.entry_point.class, error_in(result));
        let mut call = record::Call { function, begin, error, waited: class == Class::Sync, bytes: None };
        if result == 0 {
            self.tracer.devices.list(&self.tracer.driver);
        }
        if is_wanted && !matches!(class, Class::Cheap | Class::Other) || class == Class::Allocate {
            note_caller(writer, function);
        }
        // SAFETY: the driver has accepted the call.
        let submitted = prepared
            .filter(|_| result == 0)
            .and_then(|prepared| unsafe { self.submitted(prepared, recorded) });
        match class {
            // A guest may have records on when we have not.
            Class::Submit
                if result == 0
                    && !is_wanted
                    && self.scope.may_time()
                    && (recorded != Recorded::Nothing || kinds::guests() != 0) =>
            {
                publish(writer, Late::Skipped { correlation: self.data.correlationId })
            }
            Class::Submit | Class::Sync | Class::Cheap => {}
            _ => {
                self.after_graphs(result);
                // SAFETY: the driver has accepted the call.
                call.bytes = (result == 0).then(|| unsafe { self.after_objects() }).flatten();
            }
        }
        call.waited |= submitted.as_ref().is_some_and(|submitted| submitted.waited);

        writer.in_calls.set(writer.in_calls.get().wrapping_add(end.0.wrapping_sub(begin.0)));
        if is_wanted && class == Class::Cheap {
            writer.slot.tallies[usize::from(function)].add(end.0.saturating_sub(begin.0), error);
        } else if is_wanted {
            writer.publish(end, Record::Call { call });
        }
        if let Some(submitted) = submitted {
            let submission = submitted.submission;
            // Its kernel's name was known before the call, and its device by `known_at`.
            writer
                .publish(end.max(submitted.known_at), Record::Late { late: Late::Submitted { submission } });
            if submitted.has_ended {
                publish(writer, Late::Awaited { work: Awaited::Stream { stream: submission.stream } });
            }
        } else if result == 0 && is_wanted && self.tracer.windows.is_open() {
            self.tell_of_order(begin);
        }
        writer.slot.clear_open_call();

        if !entered.is_null() {
            // SAFETY: `enter` made the box, and the thread-local has given it up.
            self.log_exit(*unsafe { Box::from_raw(entered) }, [begin, end], result);
        }
        if result == 0 && matches!(function, id::cuProfilerStart | id::cuProfilerStop) {
            writer.process.gate.pause(writer, function == id::cuProfilerStop);
        }
    }
}

/// A call's result as an error. "Not ready" is an answer.
#[inline]
fn error_in(result: i32) -> i32 {
    Some(cuda::error_code(result)).filter(|&code| code != cuda::NOT_READY).unwrap_or(0)
}
