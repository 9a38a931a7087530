//! One process's part of the recording, sorted into streams as it is read. It is read only as far as is needed, and
//! what has been played is dropped. Indexes keep the cost of a call apart from the number of streams.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use anyhow::Result;
use xpuprof_replay_wire::entry::{CallId, Callback, Completion, CompletionId, Data, Entry, StreamId};

use super::survey::Process;
use crate::backends::match_policy;
use crate::backends::replay_rules::MatchPolicy;
use crate::call::Handles;
use crate::replay::file::{Line, Lines, Stored};
use crate::replay::step::Step;

/// How many threads are remembered that have no call left. One may make another, or be a bystander.
const SPENT_THREADS: usize = 256;
/// A floating cue that is this many entries behind the program is taken as one that it will not make.
const STALE: u64 = 4096;

/// An entry's place among all of its process's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u64);

impl Moment {
    pub const NEVER: Self = Self(u64::MAX);
}

/// A step that is yet to be played.
pub struct Cue {
    pub step: Step,
    pub policy: MatchPolicy,
    pub entered: Moment,
    pub left: Moment,
    /// Among the program's calls in its stream, from 1.
    pub position: u64,
    /// The callbacks that ran within it.
    pub callbacks: Vec<StreamId>,
}

pub struct Stream {
    pub born: Moment,
    pub cues: VecDeque<Cue>,
    /// When each of the ordered cues was entered.
    pub ordered: VecDeque<Moment>,
    /// How many of the program's calls have been read.
    pub calls: u64,
    /// When the latest of them that the program has made again was entered.
    pub reached: Moment,
    /// It was waited for in vain as a bystander, and has made no call since.
    pub is_idle: bool,
    /// All of its entries have been read.
    pub is_whole: bool,
    last_call: Option<CallId>,
    pub run: Option<Run>,
}

/// What makes a stream a callback's.
pub struct Run {
    pub callback: Callback,
    pub ended: Moment,
}

/// A completion whose data has not been delivered.
pub struct Due {
    pub completion: Completion,
    pub moment: Moment,
    pub data: Vec<Data<Stored>>,
    /// The streams whose own writes may be among the data.
    pub bystanders: Vec<StreamId>,
}

pub struct Script {
    lines: Lines,
    pub races: bool,
    /// The threads that have not been read of yet, and their last calls.
    unborn: HashMap<StreamId, Option<CallId>>,
    now: Moment,
    pub streams: BTreeMap<StreamId, Stream>,
    /// The streams that hold cues.
    pub active: BTreeSet<StreamId>,
    /// The threads that have no call left, oldest first.
    spent: VecDeque<StreamId>,
    /// When each cue returned, and when each callback did.
    pub returns: BTreeMap<Moment, StreamId>,
    pub callback_ends: BTreeMap<Moment, StreamId>,
    /// The callbacks that have not been run.
    pub unstarted: BTreeSet<StreamId>,
    /// The streams of the calls that have not been seen to return.
    open: HashMap<CallId, StreamId>,
    data: Vec<Data<Stored>>,
    bystanders: Vec<StreamId>,
    pub due: BTreeMap<CompletionId, Due>,
    /// Those that tell of an event's end, by the event and their moment.
    due_by_event: BTreeMap<(u64, Moment), CompletionId>,
    /// How many ordered cues the streams hold.
    pub ordered: usize,
    /// Names for the recorded handles, as of the steps that have been played.
    pub names: Handles,
}

impl Script {
    pub fn new(lines: Lines, process: &Process) -> Self {
        Self {
            lines,
            races: process.races,
            unborn: process.threads.iter().map(|thread| (thread.stream, thread.last_call)).collect(),
            now: Moment(0),
            streams: BTreeMap::new(),
            active: BTreeSet::new(),
            spent: VecDeque::new(),
            returns: BTreeMap::new(),
            callback_ends: BTreeMap::new(),
            unstarted: BTreeSet::new(),
            due_by_event: BTreeMap::new(),
            open: HashMap::new(),
            data: Vec::new(),
            bystanders: Vec::new(),
            due: BTreeMap::new(),
            ordered: 0,
            names: Handles::default(),
        }
    }

    /// Reads one entry. Returns false at the end.
    pub fn read(&mut self) -> Result<bool> {
        let Some(line) = self.lines.next()? else { return Ok(false) };
        self.now.0 += 1;
        if let Line::Entry(entry) = line {
            self.take(entry).ok_or_else(|| self.lines.nonsense())?;
        }
        Ok(true)
    }

    fn begin(&mut self, id: StreamId, run: Option<Run>) -> Option<()> {
        let (cues, ordered, last_call) =
            (VecDeque::new(), VecDeque::new(), self.unborn.remove(&id).flatten());
        let is_whole = run.is_none() && last_call.is_none();
        self.unstarted.extend(run.as_ref().map(|_| id));
        let stream = Stream {
            born: self.now,
            cues,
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

    fn open_cue(&mut self, call: CallId) -> Option<&mut Cue> {
        let stream = self.streams.get_mut(self.open.get(&call)?)?;
        stream.cues.iter_mut().rfind(|cue| cue.step.enter.call == call)
    }

    fn take(&mut self, entry: Entry<Stored>) -> Option<()> {
        let now = self.now;
        match entry {
            Entry::Thread { stream, .. } => self.begin(stream, None)?,
            Entry::Callback(mut callback) => {
                let holder = callback.within.and_then(|call| self.open_cue(call));
                callback.within = callback.within.filter(|_| holder.is_some());
                holder.into_iter().for_each(|cue| cue.callbacks.push(callback.stream));
                self.begin(callback.stream, Some(Run { callback, ended: Moment::NEVER }))?;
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
                stream.calls += u64::from(!enter.invocation.aside);
                let step = Step { enter, leave: None };
                let policy = match_policy(step.copied(), self.races);
                if policy == MatchPolicy::Ordered {
                    stream.ordered.push_back(now);
                    self.ordered += 1;
                }
                let (position, callbacks) = (stream.calls, Vec::new());
                stream.cues.push_back(Cue {
                    step,
                    policy,
                    entered: now,
                    left: Moment::NEVER,
                    position,
                    callbacks,
                });
            }
            Entry::Leave(leave) => {
                let call = leave.call;
                if let Some(cue) = self.open_cue(call) {
                    (cue.step.leave, cue.left) = (Some(leave), now);
                    let stream = cue.step.enter.stream;
                    self.returns.insert(now, stream);
                }
                let stream = self.open.remove(&call).and_then(|id| self.streams.get_mut(&id));
                stream.into_iter().for_each(|stream| stream.is_whole |= stream.last_call == Some(call));
            }
            Entry::Data(data) => self.data.push(data),
            Entry::ConcurrentWriter(stream) => self.bystanders.push(stream),
            Entry::Completion(completion) => {
                completion.needs.iter().all(|&earlier| earlier < completion.id).then_some(())?;
                let (data, bystanders) =
                    (std::mem::take(&mut self.data), std::mem::take(&mut self.bystanders));
                self.due_by_event
                    .extend(completion.events.iter().map(|&event| ((event, now), completion.id)));
                self.due.insert(completion.id, Due { completion, moment: now, data, bystanders });
            }
            Entry::Tables { .. } | Entry::Notice(_) => {}
        }
        Some(())
    }

    /// A stream's cue at `index`, with its answer if it ever had one.
    pub fn cue(&mut self, id: StreamId, index: usize) -> Result<Option<&Cue>> {
        loop {
            let is_read = self.streams.get(&id).map_or(!self.unborn.contains_key(&id), |stream| {
                stream.is_whole || stream.cues.get(index).is_some_and(|cue| cue.step.leave.is_some())
            });
            if is_read || !self.read()? {
                return Ok(self.streams.get(&id).and_then(|stream| stream.cues.get(index)));
            }
        }
    }

    /// Takes out a cue that [`Self::cue`] has given.
    pub fn remove(&mut self, id: StreamId, index: usize) -> Option<Cue> {
        let stream = self.streams.get_mut(&id)?;
        let cue = stream.cues.remove(index)?;
        if cue.policy == MatchPolicy::Ordered {
            stream.ordered.pop_front();
            self.ordered -= 1;
        }
        self.returns.remove(&cue.left);
        if stream.cues.is_empty() {
            self.active.remove(&id);
            self.spent.extend((stream.is_whole && stream.run.is_none()).then_some(id));
        }
        cue.step.name_handles(&mut self.names);
        Some(cue)
    }

    /// Drops a stream, with any cues that it has left.
    pub fn close(&mut self, id: StreamId) {
        while self.streams.get(&id).is_some_and(|stream| !stream.cues.is_empty()) {
            self.skip(id);
        }
        let run = self.streams.remove(&id).and_then(|stream| stream.run);
        run.map(|run| self.callback_ends.remove(&run.ended));
        self.unstarted.remove(&id);
    }

    /// Drops a thread that has long been spent, if there is one.
    pub fn close_spent(&mut self) -> Option<StreamId> {
        let id = (self.spent.len() > SPENT_THREADS).then(|| self.spent.pop_front())??;
        self.close(id);
        Some(id)
    }

    /// Drops the cues long before `now` of threads that have only floating ones. A runtime's helper may never make them,
    /// and has no ordered call at which they would go.
    pub fn skip_stale(&mut self, now: Moment) {
        while let Some((left, &id)) = self.returns.first_key_value()
            && left.0.saturating_add(STALE) < now.0
            && self
                .streams
                .get(&id)
                .is_some_and(|stream| stream.ordered.is_empty() && !stream.cues.is_empty())
        {
            self.skip(id);
        }
    }

    /// The first completion after `since` that is due, and that tells of a recorded event's end.
    pub fn due_for(&self, event: u64, since: Moment) -> Option<CompletionId> {
        self.due_by_event.range((event, since)..=(event, Moment::NEVER)).next().map(|(_, &id)| id)
    }

    pub fn take_due(&mut self, id: CompletionId) -> Option<Due> {
        let due = self.due.remove(&id)?;
        due.completion.events.iter().for_each(|&event| _ = self.due_by_event.remove(&(event, due.moment)));
        Some(due)
    }

    /// Drops a stream's first cue, which the program has not made. Its callbacks are then for another thread to run.
    pub fn skip(&mut self, id: StreamId) {
        for callback in self.remove(id, 0).map(|cue| cue.callbacks).unwrap_or_default() {
            let run = self.streams.get_mut(&callback).and_then(|stream| stream.run.as_mut());
            run.into_iter().for_each(|run| run.callback.within = None);
        }
    }

    /// The first ordered cue of a stream, and how many float before it.
    pub fn next_ordered(&mut self, id: StreamId) -> Result<Option<(usize, &Cue)>> {
        let mut index = 0;
        while self.cue(id, index)?.is_some_and(|cue| cue.policy != MatchPolicy::Ordered) {
            index += 1;
        }
        Ok(self.cue(id, index)?.map(|cue| (index, cue)))
    }
}
