//! Puts timed events in order of their start, behind the watermark.
//!
//! Never holds more than its capacity. When the watermark is stuck the earliest events leave anyway, so
//! every later stage must also cope with an event that comes late.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::event::{Event, Span, Time, Timing};

/// Where an event waits, and when it leaves. Small, since the heap moves these and not the events.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    start: Time,
    /// Breaks ties: calls before the work that they submit, then first come, first served.
    turn: u64,
    slot: usize,
}

pub struct Order {
    heap: BinaryHeap<Reverse<Ticket>>,
    slots: Vec<Option<Event>>,
    free: Vec<usize>,
    arrivals: u64,
    capacity: usize,
}

/// Where an event is on the timeline. Definitions and tallies have no place on it.
#[inline]
pub fn span_of(event: &Event) -> Option<Span> {
    let instant = |time| Span { start: time, end: time };
    match event {
        Event::Call(call) => Some(call.span),
        Event::OpenCall(call) => Some(call.span),
        Event::Range(range) => Some(range.span),
        Event::RuntimeCall(call) => Some(call.span),
        Event::Dependency(dependency) => Some(instant(dependency.time)),
        Event::Memory(memory) => Some(instant(memory.time)),
        Event::Work(work) => Some(match work.timing {
            Timing::Timed { span, .. } => span,
            Timing::Untimed(_) => instant(work.submitted),
        }),
        _ => None,
    }
}

pub fn start_of(event: &Event) -> Option<Time> {
    span_of(event).map(|span| span.start)
}

impl Order {
    pub fn new(capacity: usize) -> Self {
        Self { heap: BinaryHeap::new(), slots: Vec::new(), free: Vec::new(), arrivals: 0, capacity }
    }

    /// Takes an event, and returns one that cannot wait: itself if it has no time, or the earliest if full.
    pub fn push(&mut self, event: Event) -> Option<Event> {
        let Some(start) = start_of(&event) else { return Some(event) };
        self.arrivals += 1;
        let turn = u64::from(matches!(event, Event::Work(_))) << 63 | self.arrivals;
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.slots[slot] = Some(event);
        self.heap.push(Reverse(Ticket { start, turn, slot }));
        if self.heap.len() > self.capacity { self.pop() } else { None }
    }

    /// The earliest event, if it starts before `watermark`.
    pub fn pop_before(&mut self, watermark: Time) -> Option<Event> {
        if self.heap.peek()?.0.start < watermark { self.pop() } else { None }
    }

    pub fn pop(&mut self) -> Option<Event> {
        let Reverse(ticket) = self.heap.pop()?;
        self.free.push(ticket.slot);
        self.slots[ticket.slot].take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::{DeviceId, Memory};

    fn at(time: i64) -> Event {
        Event::Memory(Memory { device: DeviceId(0), time: Time(time), bytes: 0, upper_bound: false })
    }

    #[test]
    fn releases_only_what_is_behind_the_watermark_in_order() {
        let mut order = Order::new(8);
        for time in [30, 10, 20] {
            assert_eq!(order.push(at(time)), None);
        }
        let released: Vec<_> = std::iter::from_fn(|| order.pop_before(Time(30))).collect();
        assert_eq!(released, [at(10), at(20)]);
    }

    #[test]
    fn a_stuck_watermark_does_not_grow_memory() {
        let mut order = Order::new(4);
        let released: Vec<_> = (0..100).filter_map(|time| order.push(at(time))).collect();
        assert_eq!(released, (0..96).map(at).collect::<Vec<_>>());
        assert_eq!(order.slots.len(), 5);
    }
}
