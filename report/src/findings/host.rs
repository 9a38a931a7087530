//! The latest host calls, kept so that a command can ask what its thread did before submitting it.
//!
//! A call that is no longer kept is unknown, and no rule speaks of a gap that it may have been in.

use std::cell::Cell;
use std::collections::VecDeque;

use crate::event::{
    Call, Correlation, Function, FunctionId, ProcessId, Role, SiteId, Span, Thread, ThreadId, Time, Work,
};
use crate::foreign::vocabulary;

/// A device that trails the host by more calls than this is not starved.
const KEPT: usize = 1 << 14;

pub struct Entry {
    pub name: String,
    pub role: Role,
    /// It gives memory that the host and a device can both touch with no command.
    pub shares_memory: bool,
    /// It submits a recording, which may not be submitted again until it has ended.
    pub replays: bool,
    /// Its shortest call that submitted work with no allocation just before.
    pub plain_ns: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Made {
    pub span: Span,
    pub function: FunctionId,
    pub role: Role,
    pub waited: bool,
    pub site: Option<SiteId>,
    /// It allocated a size that had been freed before.
    pub reallocated: bool,
    /// When the thread's last wait before it ended.
    pub waited_until: Option<Time>,
    correlation: Correlation,
    /// The number of the thread's call before it.
    before: Option<u64>,
}

struct Caller {
    process: ProcessId,
    latest: Option<u64>,
    /// It has allocated since it last submitted.
    allocated: bool,
    waited_until: Option<Time>,
}

#[derive(Default)]
pub struct Host {
    functions: Vec<Entry>,
    threads: Vec<Caller>,
    /// In order of start. Calls are numbered from zero, and `dropped` is the number of the first.
    calls: VecDeque<Made>,
    dropped: u64,
    /// The call after the latest submitter. In a stream of launches it is the next, which spares a search.
    expected: Cell<u64>,
}

impl Host {
    pub fn define_thread(&mut self, thread: &Thread) {
        self.threads.push(Caller {
            process: thread.process,
            latest: None,
            allocated: false,
            waited_until: None,
        });
    }

    pub fn define_function(&mut self, Function { name, role }: &Function) {
        let (shares_memory, replays) = (vocabulary::shares_memory(name), vocabulary::replays(name));
        self.functions.push(Entry {
            name: name.clone(),
            role: *role,
            shares_memory,
            replays,
            plain_ns: None,
        });
    }

    pub fn function(&self, function: FunctionId) -> &Entry {
        &self.functions[function.index()]
    }

    pub fn process(&self, thread: ThreadId) -> ProcessId {
        self.threads[thread.index()].process
    }

    /// Returns the call's number.
    #[inline]
    pub fn call(&mut self, call: &Call) -> u64 {
        if self.calls.len() == KEPT {
            self.calls.pop_front();
            self.dropped += 1;
        }
        let number = self.dropped + self.calls.len() as u64;
        let (thread, function) =
            (&mut self.threads[call.thread.index()], &mut self.functions[call.function.index()]);
        let Call { span, waited, site, correlation, .. } = *call;
        self.calls.push_back(Made {
            span,
            function: call.function,
            role: function.role,
            waited,
            site,
            reallocated: false,
            waited_until: thread.waited_until,
            correlation,
            before: thread.latest.replace(number),
        });
        if call.error.is_none() {
            if function.role == Role::Submit && !std::mem::take(&mut thread.allocated) {
                function.plain_ns = Some(function.plain_ns.unwrap_or(u64::MAX).min(span.duration_ns()));
            }
            thread.allocated |= function.role == Role::Allocate;
            thread.waited_until = if waited { Some(span.end) } else { thread.waited_until };
        }
        number
    }

    fn place(&self, number: u64) -> Option<usize> {
        number.checked_sub(self.dropped).map(|place| place as usize)
    }

    pub fn mark_reallocated(&mut self, number: u64) {
        if let Some(place) = self.place(number) {
            self.calls[place].reallocated = true;
        }
    }

    #[inline]
    pub fn submitter(&self, work: &Work) -> Option<&Made> {
        let is_it =
            |&place: &usize| self.calls.get(place).is_some_and(|call| call.correlation == work.correlation);
        let place = self.place(self.expected.get()).filter(is_it).or_else(|| {
            let from = self.calls.partition_point(|call| call.span.start < work.submitted);
            (from..from + 8).chain(self.calls.len().checked_sub(1)).find(is_it)
        })?;
        self.expected.set(self.dropped + place as u64 + 1);
        self.calls.get(place)
    }

    /// `call` and its thread's calls before it, the latest first. A `None` stands for those no longer kept.
    #[inline]
    pub fn back_from<'a>(&'a self, call: &'a Made) -> impl Iterator<Item = Option<&'a Made>> {
        std::iter::successors(Some(Some(call)), |&call| {
            Some(self.place(call?.before?).map(|place| &self.calls[place]))
        })
    }
}
