//! The latest host calls, kept so that a rule can ask what a thread did before it submitted a command.
//!
//! A call that is no longer kept is unknown, and no rule claims a gap that it may have been in.

use std::cell::Cell;
use std::num::NonZeroU64;

use super::check_time::CheckTime;
use crate::model::event::{
    Call, Correlation, Function, FunctionId, ProcessId, Role, Span, StackId, Thread, ThreadId, Time, Work,
};
use crate::model::names::calls;

/// A launch that takes longer is doing something else too, such as compiling.
pub const MAX_LAUNCH_NS: u64 = 100_000;
/// A device that trails the host by more calls than this is not starved.
const CAPACITY: u64 = 1 << 14;
/// How many calls in a row are tried for a command's submitter, from each likely place.
const TRIES: u64 = 8;

#[derive(Clone)]
pub struct FunctionInfo {
    pub name: String,
    pub role: Role,
    /// It gives memory that the host and a device can both touch with no command.
    pub shares_memory: bool,
    /// It submits a recording, which may not be submitted again until it has ended.
    pub replays: bool,
    /// The time and the number of its calls that submitted work with no allocation just before, and were not slow.
    plain: (u64, u64),
}

impl FunctionInfo {
    /// The mean of those calls.
    pub fn plain_ns(&self) -> Option<u64> {
        self.plain.0.checked_div(self.plain.1)
    }
}

#[derive(Clone, Copy)]
pub struct PastCall {
    pub span: Span,
    pub function: FunctionId,
    pub role: Role,
    pub waited: bool,
    pub stack: Option<StackId>,
    /// It allocated a size that had been freed before.
    pub reallocated: bool,
    pub rebuilt: bool,
    /// When the thread's last wait before it ended.
    pub waited_until: Option<Time>,
    correlation: Correlation,
    /// One more than the number of the thread's call before it.
    before: Option<NonZeroU64>,
}

#[derive(Clone)]
struct ThreadState {
    process: ProcessId,
    /// One more than the number of its latest call.
    latest: Option<NonZeroU64>,
    /// It has allocated since it last submitted.
    allocated: bool,
    waited_until: Option<Time>,
    /// The end of its latest call.
    returned: Time,
}

#[derive(Clone, Default)]
pub struct CallHistory {
    pub checks: CheckTime,
    /// How many commands have started so far.
    pub commands: u64,
    functions: Vec<FunctionInfo>,
    threads: Vec<ThreadState>,
    /// Calls are numbered from zero in order of start. Each is at its number modulo [`CAPACITY`].
    calls: Vec<PastCall>,
    count: u64,
    /// The call after the latest submitter. In a stream of launches it is the next, which spares a search.
    expected: Cell<u64>,
}

impl CallHistory {
    pub fn define_thread(&mut self, thread: &Thread) {
        self.threads.push(ThreadState {
            process: thread.process,
            latest: None,
            allocated: false,
            waited_until: None,
            returned: Time::NEVER,
        });
    }

    pub fn define_function(&mut self, Function { name, role }: &Function) {
        let (shares_memory, replays) = (calls::shares_memory(name), calls::replays(name));
        self.functions.push(FunctionInfo {
            name: name.clone(),
            role: if calls::releases_memory(name) { Role::Free } else { *role },
            shares_memory,
            replays,
            plain: (0, 0),
        });
    }

    pub fn function(&self, function: FunctionId) -> &FunctionInfo {
        &self.functions[function.index()]
    }

    pub fn process(&self, thread: ThreadId) -> ProcessId {
        self.threads[thread.index()].process
    }

    /// Whether the thread's latest call lasts beyond `time`.
    pub fn is_in_a_call(&self, thread: ThreadId, time: Time) -> bool {
        self.threads[thread.index()].returned > time
    }

    /// The end of the thread's latest wait.
    pub fn waited_until(&self, thread: ThreadId) -> Option<Time> {
        self.threads[thread.index()].waited_until
    }

    /// Returns the call's number.
    #[inline(always)]
    pub fn call(&mut self, call: &Call) -> u64 {
        let number = self.count;
        self.count += 1;
        let (thread, function) =
            (&mut self.threads[call.thread.index()], &mut self.functions[call.function.index()]);
        let Call { span, waited, rebuilt, stack, correlation, .. } = *call;
        let made = PastCall {
            span,
            function: call.function,
            role: function.role,
            waited,
            stack,
            reallocated: false,
            rebuilt,
            waited_until: thread.waited_until,
            correlation,
            before: std::mem::replace(&mut thread.latest, NonZeroU64::new(self.count)),
        };
        match self.calls.get_mut((number % CAPACITY) as usize) {
            Some(oldest) => *oldest = made,
            None => self.calls.push(made),
        }
        thread.returned = span.end;
        if call.error.is_none() {
            if function.role == Role::Submit
                && !std::mem::take(&mut thread.allocated)
                && span.duration_ns() < MAX_LAUNCH_NS
            {
                function.plain = (function.plain.0 + span.duration_ns(), function.plain.1 + 1);
            }
            thread.allocated |= function.role == Role::Allocate;
            if waited {
                thread.waited_until = Some(span.end);
            }
        }
        number
    }

    /// Where a call is, if it has been made and is still kept.
    #[inline]
    fn place(&self, number: u64) -> Option<usize> {
        (self.count.wrapping_sub(number + 1) < CAPACITY).then_some((number % CAPACITY) as usize)
    }

    #[inline]
    fn get(&self, number: u64) -> Option<&PastCall> {
        self.calls.get(self.place(number)?)
    }

    pub fn mark_reallocated(&mut self, number: u64) {
        if let Some(place) = self.place(number) {
            self.calls[place].reallocated = true;
        }
    }

    #[inline(always)]
    pub fn submitter(&self, work: &Work) -> Option<&PastCall> {
        match self.take_if_submitter(self.expected.get(), work) {
            None => self.search(work),
            found => found,
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// How many calls there are up to the latest that [`Self::submitter`] found, and with it.
    #[inline]
    pub fn calls_up_to_submitter(&self) -> u64 {
        self.expected.get()
    }

    #[inline]
    fn take_if_submitter(&self, number: u64, work: &Work) -> Option<&PastCall> {
        let call = self.get(number).filter(|call| call.correlation == work.correlation)?;
        self.expected.set(number + 1);
        Some(call)
    }

    #[inline(never)]
    fn search(&self, work: &Work) -> Option<&PastCall> {
        let try_from = |first| (first..first + TRIES).find_map(|number| self.take_if_submitter(number, work));
        // The call before the expected one may have submitted several commands.
        try_from(self.expected.get().saturating_sub(1)).or_else(|| {
            let (newer, older) = self.calls.split_at((self.count % CAPACITY) as usize);
            let earlier = |calls: &[PastCall]| calls.partition_point(|call| call.span.start < work.submitted);
            let from = match earlier(newer) {
                0 => earlier(older),
                count => older.len() + count,
            };
            try_from(self.count.saturating_sub(CAPACITY) + from as u64)
                .or_else(|| self.take_if_submitter(self.count.checked_sub(1)?, work))
        })
    }

    /// The thread's call before `call`, if it made one. The inner `None` stands for one that is no longer kept.
    #[inline]
    pub fn before(&self, call: &PastCall) -> Option<Option<&PastCall>> {
        call.before.map(|next| self.get(next.get() - 1))
    }
}
