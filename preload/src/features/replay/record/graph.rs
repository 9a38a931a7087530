//! The graph of which commands wait for which.
//!
//! When the program learns that a command has ended, so has every command that it depended on, and no other. That
//! is all that the APIs promise, and so all that the program may rely on.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use xpuprof_api::Handle;
use xpuprof_replay_wire::entry::CompletionId;

use super::memory::Effect;
use super::semantics::Command;

/// How many finished commands a queue with no order remembers, for threads that did not see them finish.
const REMEMBERED: usize = 64;

/// A command, or a wait.
#[derive(Clone, Default)]
pub struct Node(Rc<RefCell<State>>);

#[derive(Default)]
struct State {
    before: Vec<Node>,
    effects: Vec<Effect>,
    event: Handle,
    /// It is an event that nothing has yet been asked to signal.
    is_vacant: bool,
    /// It stands on such an event, or on the host in another way. So the host may yet write what it will read.
    is_gated: bool,
    /// A later command of its queue follows it.
    is_covered: bool,
    is_over: bool,
    /// What a thread that learns of its end needs.
    completion: Option<CompletionId>,
}

/// A chain may be longer than any stack.
impl Drop for State {
    fn drop(&mut self) {
        let mut rest = std::mem::take(&mut self.before);
        while let Some(node) = rest.pop() {
            rest.extend(
                Rc::into_inner(node.0)
                    .into_iter()
                    .flat_map(|state| std::mem::take(&mut state.into_inner().before)),
            );
        }
    }
}

pub struct Queue {
    device: Handle,
    in_order: bool,
    /// Each call that submits to it waits.
    pub synchronous: bool,
    /// The commands that no other of the queue follows.
    last: Vec<Node>,
    barrier: Option<Node>,
}

/// What one call adds to a queue. It joins the queue only once the driver has taken it, so that another thread's
/// wait, which may have begun first, is never thought to cover it.
#[derive(Default)]
pub struct Batch {
    queue: Handle,
    nodes: Vec<Node>,
    last: Vec<Node>,
    barrier: Option<Node>,
    covers: Option<Vec<Node>>,
    pub armed: Vec<u64>,
}

/// All that the end of a node implies, and that was not known before.
#[derive(Default)]
pub struct Closure {
    nodes: Vec<Node>,
    pub effects: Vec<Effect>,
    pub events: Vec<u64>,
    pub needs: Vec<CompletionId>,
}

#[derive(Default)]
pub struct Graph {
    pub queues: HashMap<u64, Queue>,
    events: HashMap<u64, Node>,
}

impl Queue {
    pub fn new(device: Handle, in_order: bool, synchronous: bool) -> Self {
        Self { device, in_order, synchronous, last: Vec::new(), barrier: None }
    }
}

impl Node {
    fn following(before: Vec<Self>, awaits_the_host: bool) -> Self {
        let is_gated = awaits_the_host || before.iter().any(Self::is_gated);
        let node = Self::default();
        node.0.borrow_mut().before = before;
        node.0.borrow_mut().is_gated = is_gated;
        node
    }

    pub fn is_gated(&self) -> bool {
        let state = self.0.borrow();
        !state.is_over && (state.is_vacant || state.is_gated)
    }

    pub fn add_effect(&self, effect: Effect) {
        self.0.borrow_mut().effects.push(effect);
    }

    /// Marks it, and all that it stands on, as over.
    pub fn close(&self) -> Closure {
        let (mut closure, mut rest) = (Closure::default(), vec![self.clone()]);
        while let Some(node) = rest.pop() {
            let mut state = node.0.borrow_mut();
            if std::mem::replace(&mut state.is_over, true) {
                closure.needs.extend(state.completion);
                continue;
            }
            state.is_vacant = false;
            rest.append(&mut state.before);
            closure.effects.append(&mut state.effects);
            closure.events.extend((state.event != Handle::NULL).then_some(state.event.key()));
            drop(state);
            closure.nodes.push(node);
        }
        closure
    }
}

impl Closure {
    pub fn seal(&self, completion: Option<CompletionId>) {
        self.nodes.iter().for_each(|node| node.0.borrow_mut().completion = completion);
    }
}

impl Batch {
    pub fn on(queue: Handle) -> Self {
        Self { queue, ..Self::default() }
    }

    /// The latest of its commands.
    pub fn node(&self) -> Option<&Node> {
        self.nodes.last()
    }
}

impl Graph {
    pub fn event(&mut self, event: Handle) -> Node {
        let vacant = || {
            let node = Node::default();
            node.0.borrow_mut().is_vacant = true;
            node
        };
        self.events.entry(event.key()).or_insert_with(vacant).clone()
    }

    /// Whether any of the events is not known to have happened.
    pub fn is_pending(&self, events: &[Handle]) -> bool {
        events.iter().any(|event| self.events.get(&event.key()).is_none_or(|node| !node.0.borrow().is_over))
    }

    /// Makes `event` stand for `node`, for those who wait for it already too.
    pub fn bind(&mut self, event: Handle, node: &Node) {
        node.0.borrow_mut().event = event;
        if let Some(earlier) = self.events.insert(event.key(), node.clone()) {
            let mut earlier = earlier.0.borrow_mut();
            // Its handle now tells of other work.
            earlier.event = Handle::NULL;
            if std::mem::take(&mut earlier.is_vacant) {
                earlier.before.push(node.clone());
            }
        }
    }

    pub fn forget_event(&mut self, event: Handle) {
        if let Some(node) = self.events.remove(&event.key()) {
            node.0.borrow_mut().event = Handle::NULL;
        }
    }

    pub fn reset(&mut self, event: Handle) {
        if self.events.get(&event.key()).is_some_and(|node| !node.0.borrow().is_vacant) {
            self.forget_event(event);
        }
    }

    pub fn last_on_device(&self, device: Handle) -> Vec<Node> {
        self.queues
            .values()
            .filter(|queue| queue.device == device)
            .flat_map(|queue| queue.last.clone())
            .collect()
    }

    /// Adds a command that also follows `before`.
    pub fn add(&mut self, batch: &mut Batch, command: &Command, mut before: Vec<Node>) -> Node {
        before.extend(command.waits.iter().map(|&event| self.event(event)));
        let queue = self.queues.get(&batch.queue.key());
        if command.after_all || queue.is_some_and(|queue| queue.in_order) {
            if batch.covers.is_none() {
                before.extend(
                    batch.covers.insert(queue.map_or(Vec::new(), |queue| queue.last.clone())).clone(),
                );
            }
            before.append(&mut batch.last);
        } else {
            before.extend(batch.barrier.clone().or_else(|| queue?.barrier.clone()));
        }
        let node = Node::following(before, command.calls_back || command.polls_memory);
        if command.signal != Handle::NULL {
            self.bind(command.signal, &node);
            batch.armed.push(command.signal.key());
        }
        self.reset(command.reset);
        if command.before_all {
            batch.barrier = Some(node.clone());
        }
        batch.last.push(node.clone());
        batch.nodes.push(node.clone());
        node
    }

    pub fn commit(&mut self, batch: &mut Batch) {
        let Some(queue) = self.queues.get_mut(&batch.queue.key()) else { return };
        if let Some(covered) = &batch.covers {
            covered.iter().for_each(|node| node.0.borrow_mut().is_covered = true);
            queue.last.retain(|node| !node.0.borrow().is_covered);
        }
        if queue.last.len() == queue.last.capacity() {
            let mut excess =
                queue.last.iter().filter(|node| node.0.borrow().is_over).count().saturating_sub(REMEMBERED);
            queue.last.retain(|node| {
                let goes = excess > 0 && node.0.borrow().is_over;
                excess -= usize::from(goes);
                !goes
            });
            queue.last.reserve(queue.last.len());
        }
        queue.last.append(&mut batch.last);
        queue.barrier = batch.barrier.take().or(queue.barrier.take());
    }

    /// Takes back a batch that the driver refused. Returns the effects that it will not have.
    pub fn withdraw(&mut self, batch: &Batch) -> Vec<Effect> {
        batch.armed.iter().for_each(|&event| self.forget_event(Handle(event as usize)));
        batch.nodes.iter().flat_map(|node| std::mem::take(&mut node.0.borrow_mut().effects)).collect()
    }
}
