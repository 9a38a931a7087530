//! Which commands each event depends on. Markers and barriers are not on the timeline, so dependencies pass
//! through them.
//!
//! Memory is bounded. At a bound, a dependency is lost and never made up.

use rustc_hash::FxHashMap;
use xpuprof_report::model::event::Correlation;
use xpuprof_wire::record::Order;

/// Of more commands than this that an event stands for, or that one waits for, the latest are kept.
const MAX_FLOWS: usize = 32;
/// An event is remembered until at least this many others have been signalled.
const MAX_EVENTS: usize = 1 << 16;

/// A few commands, in order of submission.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandSet(Vec<Correlation>);

impl CommandSet {
    pub fn of(flow: Correlation) -> Self {
        Self(vec![flow])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Correlation> {
        self.0.iter().copied()
    }

    pub fn join(&mut self, other: &Self) {
        self.0.extend(&other.0);
        self.0.sort_unstable();
        self.0.dedup();
        self.0.drain(..self.0.len().saturating_sub(MAX_FLOWS));
    }
}

#[derive(Default)]
struct Queue {
    in_order: bool,
    /// What barriers have made its next command wait for.
    gate: CommandSet,
    /// Its commands that none of its later ones is known to follow.
    last: CommandSet,
}

#[derive(Default)]
pub struct Graph {
    events: FxHashMap<u64, CommandSet>,
    older_events: FxHashMap<u64, CommandSet>,
    queues: FxHashMap<u64, Queue>,
}

impl Graph {
    pub fn define_queue(&mut self, handle: u64, in_order: bool) {
        self.queues.insert(handle, Queue { in_order, ..Queue::default() });
    }

    pub fn release_queue(&mut self, handle: u64) {
        self.queues.remove(&handle);
    }

    /// The commands that these events stand for.
    pub fn behind(&self, events: &[u64]) -> CommandSet {
        let known = events.iter().filter_map(|event| self.events.get(event).or(self.older_events.get(event)));
        known.fold(CommandSet::default(), |mut all, flows| {
            all.join(flows);
            all
        })
    }

    /// From now on `event` stands for these.
    pub fn signal(&mut self, event: u64, flows: CommandSet) {
        if self.events.len() == MAX_EVENTS {
            self.older_events = std::mem::take(&mut self.events);
        }
        if event != 0 {
            self.events.insert(event, flows);
        }
    }

    /// Takes a command. Returns all that it waits for, other than by its place in the queue.
    pub fn submit(&mut self, queue: u64, mut waits: CommandSet, flow: Correlation) -> CommandSet {
        if let Some(queue) = self.queues.get_mut(&queue) {
            waits.join(&std::mem::take(&mut queue.gate));
            queue.last.0.retain(|earlier| !queue.in_order && !waits.0.contains(earlier));
            queue.last.join(&CommandSet::of(flow));
        }
        waits
    }

    /// Takes what is not on the timeline. Returns what its event stands for.
    pub fn pass(&mut self, queue: u64, order: Order, mut waits: CommandSet) -> CommandSet {
        if order == Order::Reset {
            return CommandSet::default();
        }
        let Some(queue) = self.queues.get_mut(&queue) else { return waits };
        waits.join(&queue.gate);
        if queue.in_order || matches!(order, Order::Barrier | Order::Wait) {
            queue.gate = waits.clone();
        }
        if queue.in_order || matches!(order, Order::Barrier | Order::Marker) {
            waits.join(&queue.last);
        }
        waits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IN_ORDER: u64 = 1;
    const OUT_OF_ORDER: u64 = 2;

    fn flows(ids: impl IntoIterator<Item = u64>) -> CommandSet {
        CommandSet(ids.into_iter().map(Correlation).collect())
    }

    /// Commands 1 and 2 are on one queue, and 3 and 4 on the other.
    fn graph() -> Graph {
        let mut graph = Graph::default();
        for (queue, ids) in [(IN_ORDER, [1, 2]), (OUT_OF_ORDER, [3, 4])] {
            graph.define_queue(queue, queue == IN_ORDER);
            ids.into_iter().for_each(|id| _ = graph.submit(queue, CommandSet::default(), Correlation(id)));
        }
        graph
    }

    #[test]
    fn a_marker_stands_for_what_it_must_follow_and_no_more() {
        assert_eq!(graph().pass(IN_ORDER, Order::Plain, flows([3])), flows([2, 3]));
        assert_eq!(graph().pass(OUT_OF_ORDER, Order::Marker, flows([])), flows([3, 4]));
        assert_eq!(graph().pass(OUT_OF_ORDER, Order::Marker.with_waits(true), flows([1])), flows([1]));
        assert_eq!(graph().pass(IN_ORDER, Order::Reset, flows([])), flows([]));
    }

    #[test]
    fn out_of_order_only_a_barrier_holds_back_the_next_command() {
        for (order, expected) in [(Order::Barrier, flows([1])), (Order::Marker, flows([]))] {
            let mut graph = graph();
            graph.pass(OUT_OF_ORDER, order.with_waits(true), flows([1]));
            assert_eq!(graph.submit(OUT_OF_ORDER, CommandSet::default(), Correlation(5)), expected);
        }
    }

    #[test]
    fn memory_is_bounded_and_the_latest_events_are_kept() {
        let (mut graph, last) = (graph(), 3 * MAX_EVENTS as u64);
        (1..=last).for_each(|event| graph.signal(event, flows([event])));
        assert_eq!(graph.behind(&[1, last - MAX_EVENTS as u64]), flows([last - MAX_EVENTS as u64]));
        assert_eq!(graph.behind(&Vec::from_iter(last - 99..=last)), flows(last - 31..=last));
    }
}
