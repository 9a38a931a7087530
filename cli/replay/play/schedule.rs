//! One process's recorded calls that are still to come, in a stream for each thread and callback.
//!
//! The file is read only as far as is needed, and what has been replayed is dropped. Indexes keep the cost of a call
//! independent of the number of streams.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use anyhow::Result;
use xpuprof_api::plan::CallbackForm;
use xpuprof_replay_wire::entry::{CallId, Callback, Completion, CompletionId, Data, Entry, StreamId};

use super::index::Process;
use crate::backends::match_policy;
use crate::backends::replay_rules::MatchPolicy;
use crate::call::{CapturedCall, HandleNames};
use crate::replay::file::{Line, Lines, Stored};
use crate::replay::recorded_call::RecordedCall;

/// How many threads are remembered that have no call left. One may make another, or be a concurrent writer.
const FINISHED_THREADS: usize = 256;
/// An unordered call that is this many entries behind the program is taken as one that it will not make.
const STALE: u64 = 4096;

/// An entry's place among all of its process's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EntryIndex(u64);

impl EntryIndex {
    pub const NEVER: Self = Self(u64::MAX);
}

/// A recorded call that the program has yet to make.
pub struct ExpectedCall {
    pub recorded: RecordedCall,
    pub policy: MatchPolicy,
    pub entered: EntryIndex,
    pub left: EntryIndex,
    /// Among the program's calls in its stream, from 1.
    pub position: u64,
    /// The callbacks that ran within it.
    pub callbacks: Vec<StreamId>,
}

pub struct Stream {
    pub began: EntryIndex,
    pub pending: VecDeque<ExpectedCall>,
    /// When each of the ordered calls was entered.
    pub ordered: VecDeque<EntryIndex>,
    /// How many of the program's calls have been read.
    pub calls: u64,
    /// When the latest of them that the program has made again was entered.
    pub reached: EntryIndex,
    /// It was waited for without success as a concurrent writer, and has made no call since.
    pub is_idle: bool,
    /// All of its entries have been read.
    pub is_whole: bool,
    last_call: Option<CallId>,
    pub run: Option<CallbackRun>,
}

/// What makes a stream a callback's.
pub struct CallbackRun {
    pub callback: Callback,
    pub ended: EntryIndex,
}

/// A callback that the program has registered.
#[derive(Clone, Copy)]
pub struct Registration {
    pub form: CallbackForm,
    pub function: u64,
    pub user_data: u64,
    /// The call's first argument, recorded and live.
    pub object: [u64; 2],
    pub stream: StreamId,
}

impl Registration {
    pub fn of(recorded_call: &RecordedCall, live: CapturedCall) -> Option<Self> {
        let (at, form) = recorded_call.roles().callback?;
        let [function, user_data] = [at, at + 8].map(|at| live.number(at.into(), 8));
        let object = [recorded_call.captured().number(0, 8), live.number(0, 8)];
        (function != 0).then_some(Self {
            form,
            function,
            user_data,
            object,
            stream: recorded_call.enter.stream,
        })
    }
}

/// A completion whose data has not been delivered.
pub struct PendingCompletion {
    pub completion: Completion,
    pub moment: EntryIndex,
    pub data: Vec<Data<Stored>>,
    /// The streams whose own writes may be among the data.
    pub concurrent_writers: Vec<StreamId>,
}

pub struct Schedule {
    lines: Lines,
    pub races: bool,
    /// The threads that have not been read of yet, and their last calls.
    unread_threads: HashMap<StreamId, Option<CallId>>,
    now: EntryIndex,
    pub streams: BTreeMap<StreamId, Stream>,
    /// The streams that hold calls.
    pub active: BTreeSet<StreamId>,
    /// The threads that have no call left, oldest first.
    finished: VecDeque<StreamId>,
    /// When each call returned, and when each callback did.
    pub returns: BTreeMap<EntryIndex, StreamId>,
    pub callback_ends: BTreeMap<EntryIndex, StreamId>,
    /// The callbacks that have not been run.
    pub unstarted: BTreeSet<StreamId>,
    /// The streams of the calls that have not been seen to return.
    open: HashMap<CallId, StreamId>,
    data: Vec<Data<Stored>>,
    concurrent_writers: Vec<StreamId>,
    pub due: BTreeMap<CompletionId, PendingCompletion>,
    /// Those that tell of an event's end, by the event and their moment.
    due_by_event: BTreeMap<(u64, EntryIndex), CompletionId>,
    /// How many ordered calls the streams hold.
    pub ordered: usize,
    /// Names for the recorded handles, as of the calls that have been replayed.
    pub names: HandleNames,
}

impl Schedule {
    pub fn new(lines: Lines, process: &Process) -> Self {
        Self {
            lines,
            races: process.races,
            unread_threads: process.threads.iter().map(|thread| (thread.stream, thread.last_call)).collect(),
            now: EntryIndex(0),
            streams: BTreeMap::new(),
            active: BTreeSet::new(),
            finished: VecDeque::new(),
            returns: BTreeMap::new(),
            callback_ends: BTreeMap::new(),
            unstarted: BTreeSet::new(),
            due_by_event: BTreeMap::new(),
            open: HashMap::new(),
            data: Vec::new(),
            concurrent_writers: Vec::new(),
            due: BTreeMap::new(),
            ordered: 0,
            names: HandleNames::default(),
        }
    }

    /// Reads one entry. Returns false at the end.
    pub fn read(&mut self) -> Result<bool> {
        let Some(line) = self.lines.next()? else { return Ok(false) };
        self.now.0 += 1;
        if let Line::Entry(entry) = line {
            self.take(entry).ok_or_else(|| self.lines.damaged())?;
        }
        Ok(true)
    }

    fn begin(&mut self, id: StreamId, run: Option<CallbackRun>) -> Option<()> {
        let (pending, ordered, last_call) =
            (VecDeque::new(), VecDeque::new(), self.unread_threads.remove(&id).flatten());
        let is_whole = run.is_none() && last_call.is_none();
        self.unstarted.extend(run.as_ref().map(|_| id));
        let stream = Stream {
            began: self.now,
            pending,
            ordered,
            calls: 0,
            reached: self.now,
            is_idle: false,
            is_whole,
            last_call,
            run,
        };
        self.streams.insert(id, stream).is_none().then_some(())
    }

    fn open_call(&mut self, call: CallId) -> Option<&mut ExpectedCall> {
        let stream = self.streams.get_mut(self.open.get(&call)?)?;
        stream.pending.iter_mut().rfind(|expected| expected.recorded.enter.call == call)
    }

    fn take(&mut self, entry: Entry<Stored>) -> Option<()> {
        let now = self.now;
        match entry {
            Entry::Thread { stream, .. } => self.begin(stream, None)?,
            Entry::Callback(mut callback) => {
                let holder = callback.within.and_then(|call| self.open_call(call));
                callback.within = callback.within.filter(|_| holder.is_some());
                holder.into_iter().for_each(|expected| expected.callbacks.push(callback.stream));
                self.begin(callback.stream, Some(CallbackRun { callback, ended: EntryIndex::NEVER }))?;
            }
            // A replayed callback may have returned already.
            Entry::CallbackEnd(id) => self.streams.get_mut(&id).into_iter().for_each(|stream| {
                stream.is_whole = true;
                if let Some(run) = &mut stream.run {
                    self.callback_ends.remove(&std::mem::replace(&mut run.ended, now));
                    self.callback_ends.insert(now, id);
                }
            }),
            Entry::Enter(enter) => {
                let Some(stream) = self.streams.get_mut(&enter.stream) else { return Some(()) };
                self.open.insert(enter.call, enter.stream);
                self.active.insert(enter.stream);
                stream.calls += u64::from(!enter.invocation.by_loader);
                let recorded = RecordedCall { enter, leave: None };
                let policy = match_policy(recorded.captured(), self.races);
                if policy == MatchPolicy::Ordered {
                    stream.ordered.push_back(now);
                    self.ordered += 1;
                }
                let (position, callbacks) = (stream.calls, Vec::new());
                stream.pending.push_back(ExpectedCall {
                    recorded,
                    policy,
                    entered: now,
                    left: EntryIndex::NEVER,
                    position,
                    callbacks,
                });
            }
            Entry::Leave(leave) => {
                let call = leave.call;
                if let Some(expected) = self.open_call(call) {
                    (expected.recorded.leave, expected.left) = (Some(leave), now);
                    let stream = expected.recorded.enter.stream;
                    self.returns.insert(now, stream);
                }
                let stream = self.open.remove(&call).and_then(|id| self.streams.get_mut(&id));
                stream.into_iter().for_each(|stream| stream.is_whole |= stream.last_call == Some(call));
            }
            Entry::Data(data) => self.data.push(data),
            Entry::ConcurrentWriter(stream) => self.concurrent_writers.push(stream),
            Entry::Completion(completion) => {
                completion.needs.iter().all(|&earlier| earlier < completion.id).then_some(())?;
                let (data, concurrent_writers) =
                    (std::mem::take(&mut self.data), std::mem::take(&mut self.concurrent_writers));
                self.due_by_event
                    .extend(completion.events.iter().map(|&event| ((event, now), completion.id)));
                self.due.insert(
                    completion.id,
                    PendingCompletion { completion, moment: now, data, concurrent_writers },
                );
            }
            Entry::Tables { .. } | Entry::Notice(_) => {}
        }
        Some(())
    }

    /// A stream's call at `index`, with its answer if it ever had one.
    pub fn expected(&mut self, id: StreamId, index: usize) -> Result<Option<&ExpectedCall>> {
        loop {
            let is_read = self.streams.get(&id).map_or(!self.unread_threads.contains_key(&id), |stream| {
                stream.is_whole
                    || stream.pending.get(index).is_some_and(|expected| expected.recorded.leave.is_some())
            });
            if is_read || !self.read()? {
                return Ok(self.streams.get(&id).and_then(|stream| stream.pending.get(index)));
            }
        }
    }

    /// Takes out a call that [`Self::expected`] has given.
    pub fn remove(&mut self, id: StreamId, index: usize) -> Option<ExpectedCall> {
        let stream = self.streams.get_mut(&id)?;
        let expected = stream.pending.remove(index)?;
        if expected.policy == MatchPolicy::Ordered {
            stream.ordered.pop_front();
            self.ordered -= 1;
        }
        self.returns.remove(&expected.left);
        if stream.pending.is_empty() {
            self.active.remove(&id);
            self.finished.extend((stream.is_whole && stream.run.is_none()).then_some(id));
        }
        expected.recorded.name_handles(&mut self.names);
        Some(expected)
    }

    /// Drops a stream, with any calls that it has left.
    pub fn close(&mut self, id: StreamId) {
        while self.streams.get(&id).is_some_and(|stream| !stream.pending.is_empty()) {
            self.skip(id);
        }
        let run = self.streams.remove(&id).and_then(|stream| stream.run);
        run.map(|run| self.callback_ends.remove(&run.ended));
        self.unstarted.remove(&id);
    }

    /// Drops a thread that has long been finished, if there is one.
    pub fn close_finished(&mut self) -> Option<StreamId> {
        let id = (self.finished.len() > FINISHED_THREADS).then(|| self.finished.pop_front())??;
        self.close(id);
        Some(id)
    }

    /// Drops the calls long before `now` of threads that have only unordered ones. A runtime's helper may never make them,
    /// and has no ordered call at which they would go.
    pub fn skip_stale(&mut self, now: EntryIndex) {
        while let Some((left, &id)) = self.returns.first_key_value()
            && left.0.saturating_add(STALE) < now.0
            && self
                .streams
                .get(&id)
                .is_some_and(|stream| stream.ordered.is_empty() && !stream.pending.is_empty())
        {
            self.skip(id);
        }
    }

    /// The first completion after `since` that is due, and that tells of a recorded event's end.
    pub fn due_for(&self, event: u64, since: EntryIndex) -> Option<CompletionId> {
        self.due_by_event.range((event, since)..=(event, EntryIndex::NEVER)).next().map(|(_, &id)| id)
    }

    pub fn take_due(&mut self, id: CompletionId) -> Option<PendingCompletion> {
        let due = self.due.remove(&id)?;
        due.completion.events.iter().for_each(|&event| _ = self.due_by_event.remove(&(event, due.moment)));
        Some(due)
    }

    /// Drops a stream's first call, which the program has not made. Its callbacks are then for another thread to run.
    pub fn skip(&mut self, id: StreamId) {
        for callback in self.remove(id, 0).map(|expected| expected.callbacks).unwrap_or_default() {
            let run = self.streams.get_mut(&callback).and_then(|stream| stream.run.as_mut());
            run.into_iter().for_each(|run| run.callback.within = None);
        }
    }

    /// The first ordered call of a stream, and how many unordered calls come before it.
    pub fn next_ordered(&mut self, id: StreamId) -> Result<Option<(usize, &ExpectedCall)>> {
        let mut index = 0;
        while self.expected(id, index)?.is_some_and(|expected| expected.policy != MatchPolicy::Ordered) {
            index += 1;
        }
        Ok(self.expected(id, index)?.map(|expected| (index, expected)))
    }
}
