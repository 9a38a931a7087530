//! A process's recording: its one order of entries, and what it knows of queues, kernels and memory.
//!
//! It is behind one lock, which is never held across a call to a driver or to the program.

use std::collections::HashMap;

use xpuprof_api::plan::ROLES;
use xpuprof_api::{Class, Handle};
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::*;
use xpuprof_replay_wire::protocol::Caller;
use xpuprof_wire::clock::monotonic_ns;

use super::graph::{Batch, Graph, Node, Queue};
use super::journal::Journal;
use super::memory::{Effect, Memory};
use super::semantics::{Change, Command, Intent, Outcome};
use crate::features::replay::identity::CallStream;
use crate::features::replay::invocation::{digest, opaque_values};
use crate::sys::thread::tid;
use crate::transport::process::Process;

#[derive(Default)]
pub struct Recorder {
    journal: Journal,
    graph: Graph,
    memory: Memory,
    kernels: HashMap<u64, Kernel>,
    lists: HashMap<u64, RecordedList>,
    /// By graph, the queue that is being captured into it.
    captures: HashMap<u64, Handle>,
    /// References beyond the first, to the objects that are followed here.
    retained: HashMap<u64, u32>,
    /// By registration, what is over when a callback runs.
    notified: HashMap<CallId, Node>,
    /// By address, the maps that the program may write.
    written_maps: HashMap<u64, Region>,
    calls: u64,
    streams: u64,
    completions: u64,
}

// SAFETY: every `Rc` is made, cloned and dropped under the recorder's lock. An open call's are too, or else are leaked.
unsafe impl Send for Recorder {}

#[derive(Clone, Default)]
struct Kernel {
    arguments: HashMap<u32, Vec<u64>>,
    indirect: bool,
}

/// Commands that are kept for later: a regular list, a command buffer or a graph.
#[derive(Clone, Default)]
struct RecordedList {
    in_order: bool,
    queue: Handle,
    steps: Vec<Step>,
}

/// A command, with its kernels' arguments as they were when it was given.
#[derive(Clone)]
struct Step {
    call: CallId,
    command: Command,
    fills: Vec<Effect>,
    sources: Vec<Region>,
    /// When it was given, its sources held what it will read, unless the host holds it up.
    is_settled: bool,
    indirect: bool,
}

/// A call in progress.
pub struct OpenCall {
    pub call: CallId,
    work: std::mem::ManuallyDrop<Work>,
}

#[derive(Default)]
struct Work {
    batch: Batch,
    blocks: bool,
    /// It goes into this recorded list once the driver has taken it.
    deferred: Option<Step>,
    needs: Option<CompletionId>,
}

impl Recorder {
    pub fn give_up(&mut self, process: &Process, why: &str) {
        if !self.is_open() {
            return;
        }
        self.notice_now(process, format!("{STOPS_EARLY}{} stops early: {why}.", std::process::id()));
        self.journal.is_closed = true;
    }

    pub fn is_open(&self) -> bool {
        !self.journal.is_closed
    }

    pub fn notice(&mut self, sentence: String) {
        self.journal.notice(sentence);
    }

    /// For a notice that no call may follow.
    pub fn notice_now(&mut self, process: &Process, sentence: String) {
        self.notice(sentence);
        self.journal.flush(process);
    }

    fn next_stream(&mut self) -> StreamId {
        self.streams += 1;
        StreamId(self.streams - 1)
    }

    /// `None` if the recording has ended.
    pub fn enter(
        &mut self,
        process: &Process,
        current: &CallStream,
        mut invocation: Invocation,
        mut intent: Intent,
    ) -> Option<OpenCall> {
        if self.journal.is_closed {
            return None;
        }
        if let (None, Caller::Thread { name, .. }) = (current.stream.get(), &current.caller) {
            let stream = self.next_stream();
            self.journal.add(Entry::Thread { stream, tid: tid(), name: name.clone() });
            current.stream.set(Some(stream));
        }
        let (call, stream, time_ns) = (CallId(self.calls), current.stream.get()?, monotonic_ns());
        self.calls += 1;
        self.memory.note_call(stream, call);

        let is_read_later = matches!(&intent, Intent::Command(command)
            if self.lists.contains_key(&command.queue.key()) || self.graph.is_pending(&command.waits) && !command.blocks);
        let unmapped = if let Intent::Command(command) = &intent {
            self.written_maps.remove(&command.unmaps)
        } else {
            None
        };
        let is_known =
            !is_read_later && invocation.sources.iter().all(|&source| self.memory.is_settled(source));
        let sources = invocation.sources.clone();
        opaque_values(&invocation).for_each(|value| self.memory.hands_over(value));
        if ROLES[usize::from(invocation.function)].class != Class::Build {
            invocation.sources.iter().chain(&invocation.lent).for_each(|&source| self.memory.uploads(source));
        }
        unmapped.into_iter().for_each(|map| self.memory.unmaps(map));
        invocation.sources.extend(unmapped);
        let digest = (is_known && !invocation.sources.is_empty()).then(|| digest(&invocation.sources));
        let (class, targets) = (ROLES[usize::from(invocation.function)].class, invocation.targets.clone());
        if let Intent::Command(command) = &mut intent {
            command.pointers.extend(
                invocation
                    .values
                    .iter()
                    .flat_map(|value| value.as_chunks().0)
                    .map(|&word| u64::from_ne_bytes(word)),
            );
        }
        self.journal.add(Entry::Enter(Enter { call, stream, time_ns, invocation, digest }));

        let mut work = Work::default();
        match intent {
            Intent::Nothing => {}
            Intent::Command(command) => {
                work = self.submit(call, stream, command, (sources, is_known), &targets)
            }
            Intent::AwaitDevice(device) => {
                let before = self.graph.last_on_device(device);
                self.graph.add(&mut work.batch, &Command::default(), before);
                work.blocks = true;
            }
            Intent::Signal(signal) => {
                self.memory.host_signals(stream);
                let node =
                    self.graph.add(&mut work.batch, &Command { signal, ..Command::default() }, Vec::new());
                work.needs = self.complete(process, &node, Some(call));
            }
            Intent::NotifyOn(event) => _ = self.notified.insert(call, self.graph.event(event)),
            Intent::Release(handle) => self.release(handle),
            Intent::Free(address) => self.memory.free(address),
        }
        // A query is not worth a system call of its own. Any other may be the one that the process dies in.
        if class != Class::Cheap {
            self.journal.flush(process);
        }
        Some(OpenCall { call, work: std::mem::ManuallyDrop::new(work) })
    }

    fn submit(
        &mut self,
        call: CallId,
        stream: StreamId,
        mut command: Command,
        (sources, is_settled): (Vec<Region>, bool),
        targets: &[Region],
    ) -> Work {
        command.frees.iter().for_each(|&address| self.memory.free(address));
        let kernels = || command.kernels.iter().filter_map(|kernel| self.kernels.get(&kernel.key()));
        let indirect = command.has_unknown_arguments || kernels().any(|kernel| kernel.indirect);
        let words: Vec<u64> =
            kernels().flat_map(|kernel| kernel.arguments.values().flatten().copied()).collect();
        command.pointers.extend(words);
        command.pointers.retain(|&word| self.memory.is_allocated(word));
        let fills = (0..)
            .zip(targets)
            .filter_map(|(index, &region)| self.memory.fill((call, index), region, command.maps, stream))
            .collect();

        if command.queue == Handle::NULL {
            let list = command.lists.first().and_then(|list| self.lists.get(&list.key()));
            command.queue = list.map_or(Handle::NULL, |list| list.queue);
        }
        let (queue, blocks) = (command.queue, command.blocks);
        let step = Step { call, command, fills, sources, is_settled, indirect };
        if self.lists.contains_key(&queue.key()) && !blocks {
            return Work { deferred: Some(step), ..Work::default() };
        }
        let mut batch = Batch::on(queue);
        self.run(&mut batch, &step, Vec::new(), call, stream);
        let blocks = blocks || self.graph.queues.get(&queue.key()).is_some_and(|queue| queue.synchronous);
        Work { batch, blocks, ..Work::default() }
    }

    /// Adds a step, and the recorded lists that it runs, on behalf of the call `writer`.
    fn run(
        &mut self,
        batch: &mut Batch,
        step: &Step,
        mut before: Vec<Node>,
        writer: CallId,
        stream: StreamId,
    ) -> Node {
        let Step { call, command, fills, sources, is_settled, indirect } = step;
        if !command.lists.is_empty() {
            let gate = self.graph.add(
                batch,
                &Command { waits: command.waits.clone(), ..Command::default() },
                before,
            );
            before = vec![gate.clone()];
            for handle in &command.lists {
                // Taken out meanwhile, so that one that runs itself comes to an end.
                let Some(list) = self.lists.remove(&handle.key()) else { continue };
                let mut previous = gate.clone();
                for step in &list.steps {
                    let node = self.run(batch, step, vec![previous.clone()], writer, stream);
                    previous = if list.in_order { node.clone() } else { previous };
                    before.push(node);
                }
                self.lists.insert(handle.key(), list);
            }
        }
        let node = self.graph.add(batch, command, before);
        if command.has_unknown_arguments {
            self.memory.expose_all();
        }
        let uploads = sources.iter().filter(|_| !is_settled || node.is_gated()).copied().map(Effect::Uploads);
        let reached = self.memory.reached(&command.pointers, *indirect, writer, stream);
        for effect in fills.iter().cloned().chain(uploads).chain(reached) {
            self.memory.begin(&effect);
            node.add_effect(effect);
        }
        if *indirect && node.is_gated() {
            self.memory.may_learn_unseen(writer);
        }
        if command.calls_back {
            self.notified.insert(*call, node.clone());
        }
        node
    }

    /// Records all that is over now that `node` is. Returns what a thread that knows this needs.
    fn complete(&mut self, process: &Process, node: &Node, signal: Option<CallId>) -> Option<CompletionId> {
        // Frees are no longer seen, so the memory may be gone.
        if self.journal.is_closed {
            return None;
        }
        let (mut closure, pieces) = (node.close(), self.journal.pieces);
        let looked =
            self.memory.record_writes(process, &mut self.journal, std::mem::take(&mut closure.effects));
        closure.needs.extend(looked.iter().filter_map(|shared| shared.borrow().completion));
        closure.needs.sort_unstable();
        closure.needs.dedup();
        let has_data = pieces != self.journal.pieces;
        let completion =
            match closure.needs.len() > 1 || has_data || signal.is_some() || !closure.events.is_empty() {
                true => Some(self.completion(closure.needs.clone(), signal, closure.events.clone())),
                false => closure.needs.first().copied(),
            };
        if has_data {
            looked.iter().for_each(|shared| shared.borrow_mut().completion = completion);
        }
        closure.seal(completion);
        completion
    }

    fn completion(
        &mut self,
        needs: Vec<CompletionId>,
        signal: Option<CallId>,
        events: Vec<u64>,
    ) -> CompletionId {
        let id = CompletionId(self.completions);
        self.completions += 1;
        self.journal.add(Entry::Completion(Completion { id, needs, signal, events }));
        id
    }

    pub fn leave(&mut self, process: &Process, open: OpenCall, mut leave: Leave, outcome: Outcome) {
        let Work { mut batch, blocks, deferred, needs } = std::mem::ManuallyDrop::into_inner(open.work);
        let Outcome {
            succeeded,
            change,
            event,
            made,
            migrates,
            written_map,
            answers,
            found,
            partial,
            notice,
        } = outcome;
        (leave.needs, leave.made, leave.found, leave.partial) = (needs, made, found, partial);
        self.written_maps.extend(written_map.map(|map| (map.address, map)));
        notice.into_iter().for_each(|sentence| self.notice(sentence));
        if let Some(change) = change {
            leave.armed.extend(self.apply(change));
        }

        let pieces = self.journal.pieces;
        for (index, region) in (0..).zip(answers) {
            self.journal.contents(process, (open.call, index), region);
        }
        match (made, batch.node()) {
            (Some(NewMemory { address, bytes, kind: MemoryKind::Mapped | MemoryKind::Lent }), Some(node)) => {
                let effect = Effect::Fills { target: (open.call, 0), region: Region::run(address, bytes) };
                self.memory.begin(&effect);
                node.add_effect(effect);
            }
            (Some(made), _) => self.memory.allocated(process, &mut self.journal, open.call, made, migrates),
            _ => {}
        }
        if pieces != self.journal.pieces {
            leave.needs = Some(self.completion(Vec::new(), None, Vec::new()));
        }

        if !succeeded {
            self.graph.withdraw(&batch).iter().for_each(|effect| self.memory.end(effect));
            self.notified.remove(&open.call);
        } else if let Some(step) = deferred {
            self.lists.entry(step.command.queue.key()).or_default().steps.push(step);
        } else if let Some(node) = batch.node().cloned() {
            if event != Handle::NULL {
                self.release_all(event);
                self.graph.bind(event, &node);
                batch.armed.push(event.key());
            }
            self.graph.commit(&mut batch);
            leave.armed.append(&mut batch.armed);
            if blocks {
                leave.needs = self.complete(process, &node, None);
            }
        }
        self.journal.add(Entry::Leave(leave));
        self.journal.flush(process);
    }

    /// Returns the event that this arms, if any.
    fn apply(&mut self, change: Change) -> Option<u64> {
        match change {
            Change::Queue { handle, device, in_order, synchronous } => {
                self.release_all(handle);
                self.graph.queues.insert(handle.key(), Queue::new(device, in_order, synchronous));
            }
            Change::List { handle, in_order, queue } => {
                self.release_all(handle);
                self.lists.insert(handle.key(), RecordedList { in_order, queue, steps: Vec::new() });
            }
            Change::MutateList(handle) => {
                let steps = self.lists.get_mut(&handle.key())?.steps.iter_mut();
                for step in steps.filter(|step| !step.command.kernels.is_empty()) {
                    (step.indirect, step.command.has_unknown_arguments) = (true, true);
                }
            }
            Change::ClearList(handle) => self.lists.get_mut(&handle.key())?.steps.clear(),
            Change::CopyList { from, to } => {
                _ = self.lists.insert(to.key(), self.lists.get(&from.key())?.clone())
            }
            Change::BeginCapture { queue, graph } => {
                self.lists.insert(queue.key(), RecordedList { in_order: true, ..RecordedList::default() });
                self.captures.insert(graph.key(), queue);
            }
            Change::NameCapture { queue, graph } => {
                self.lists.get(&queue.key())?;
                self.captures.insert(graph.key(), queue);
            }
            Change::PauseCapture(graph) => self.move_list(*self.captures.get(&graph.key())?, graph),
            Change::ResumeCapture(graph) => self.move_list(graph, *self.captures.get(&graph.key())?),
            Change::EndCapture { queue, graph } => {
                self.captures.remove(&graph.key());
                self.move_list(queue, graph);
            }
            Change::UserEvent(event) => {
                self.release_all(event);
                self.graph.event(event);
                return Some(event.key());
            }
            Change::ResetEvent(event) => self.graph.reset(event),
            Change::Retain(handle) => *self.retained.entry(handle.key()).or_default() += 1,
            Change::Kernel { handle, like } => {
                self.release_all(handle);
                self.kernels.insert(handle.key(), self.kernels.get(&like.key())?.clone());
            }
            Change::Argument { kernel, index, words, is_pointer } => {
                if is_pointer && words.iter().any(|&word| word != 0 && !self.memory.is_allocated(word)) {
                    self.notice("A kernel takes memory that no driver allocated. What it writes there is not recorded.".into());
                }
                self.kernels.entry(kernel.key()).or_default().arguments.insert(index, words);
            }
            Change::Indirect(kernel) => self.kernels.entry(kernel.key()).or_default().indirect = true,
            Change::Tables { version, entry_points } => {
                self.journal.add(Entry::Tables { version, entry_points })
            }
        }
        None
    }

    fn move_list(&mut self, from: Handle, to: Handle) {
        let list = self.lists.remove(&from.key());
        self.lists.extend(list.map(|list| (to.key(), list)));
    }

    fn release(&mut self, handle: Handle) {
        match self.retained.get_mut(&handle.key()) {
            Some(count @ 1..) => *count -= 1,
            _ => self.release_all(handle),
        }
    }

    fn release_all(&mut self, handle: Handle) {
        self.retained.remove(&handle.key());
        self.kernels.remove(&handle.key());
        self.lists.remove(&handle.key());
        self.graph.queues.remove(&handle.key());
        self.graph.forget_event(handle);
    }

    /// The driver is about to run a callback. `ended` is false if that does not tell of the end of what it watches.
    pub fn begin_callback(&mut self, process: &Process, mut callback: Callback, ended: bool) -> StreamId {
        if let Some(node) = self.notified.remove(&callback.registration).filter(|_| ended) {
            callback.needs = self.complete(process, &node, None);
        }
        let stream = self.next_stream();
        self.journal.add(Entry::Callback(Callback { stream, ..callback }));
        self.journal.flush(process);
        stream
    }

    pub fn end_callback(&mut self, process: &Process, stream: StreamId) {
        self.memory.forget_stream(stream);
        self.journal.add(Entry::CallbackEnd(stream));
        self.journal.flush(process);
    }
}
