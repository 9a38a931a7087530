//! Puts timed events in order of their start, behind the watermark.
//!
//! Never holds more than its capacity. When the watermark is stuck the earliest events leave anyway, so
//! every later stage must also cope with an event that comes late.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::event::{Event, Span, Time, Timing};

/// When an event leaves. `turn` breaks ties: calls before the work that they submit, then first come, first served.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    start: Time,
    turn: u64,
}

pub struct Order {
    /// Host events and device work. Each kind comes mostly in order, and then needs no sorting.
    lines: [VecDeque<(Ticket, Event)>; 2],
    /// The others, each with its place in `slots`: the heap moves these and not the events.
    heap: BinaryHeap<Reverse<(Ticket, usize)>>,
    slots: Vec<Option<Event>>,
    free: Vec<usize>,
    arrivals: u64,
    capacity: usize,
}

/// Where an event is on the timeline. Definitions and tallies have no place on it.
#[inline(always)]
pub fn span_of(event: &Event) -> Option<Span> {
    let instant = |time| Span { start: time, end: time };
    match event {
        Event::Call(call) => Some(call.span),
        Event::OpenCall(call) => Some(call.span),
        Event::Range(range) => Some(range.span),
        Event::RuntimeCall(call) => Some(call.span),
        Event::Dependency(dependency) => Some(instant(dependency.time)),
        Event::Check(check) => Some(instant(check.span.end)),
        Event::Access(access) => Some(instant(access.time)),
        Event::Memory(memory) => Some(instant(memory.time)),
        Event::Work(work) => Some(match work.timing {
            Timing::Timed { span, .. } => span,
            Timing::Untimed(_) => instant(work.submitted),
        }),
        _ => None,
    }
}

#[inline(always)]
pub fn start_of(event: &Event) -> Option<Time> {
    span_of(event).map(|span| span.start)
}

impl Order {
    pub fn new(capacity: usize) -> Self {
        let (lines, heap, slots, free) = Default::default();
        Self { lines, heap, slots, free, arrivals: 0, capacity }
    }

    fn len(&self) -> usize {
        self.lines[0].len() + self.lines[1].len() + self.heap.len()
    }

    /// Takes an event, and returns one that cannot wait: itself if it has no time, or the earliest if full.
    #[inline]
    pub fn push(&mut self, event: Event) -> Option<Event> {
        let Some(start) = start_of(&event) else { return Some(event) };
        self.arrivals += 1;
        let is_work = matches!(event, Event::Work(_));
        let ticket = Ticket { start, turn: u64::from(is_work) << 63 | self.arrivals };
        let line = &mut self.lines[usize::from(is_work)];
        if line.len() < self.capacity && line.back().is_none_or(|(last, _)| *last < ticket) {
            line.push_back((ticket, event));
        } else {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.slots.push(None);
                self.slots.len() - 1
            });
            self.slots[slot] = Some(event);
            self.heap.push(Reverse((ticket, slot)));
        }
        if self.len() > self.capacity { self.pop() } else { None }
    }

    /// The earliest event, if it starts before `watermark`.
    #[inline]
    pub fn pop_before(&mut self, watermark: Time) -> Option<Event> {
        let (_, line) = self.earliest().filter(|(ticket, _)| ticket.start < watermark)?;
        self.take(line)
    }

    pub fn pop(&mut self) -> Option<Event> {
        self.take(self.earliest()?.1)
    }

    /// The first ticket, and its line unless it is in the heap.
    #[inline]
    fn earliest(&self) -> Option<(Ticket, Option<usize>)> {
        let front = |line: usize| self.lines[line].front().map(|(ticket, _)| (*ticket, Some(line)));
        let sorted = self.heap.peek().map(|Reverse((ticket, _))| (*ticket, None));
        [front(0), front(1), sorted].into_iter().flatten().min_by_key(|(ticket, _)| *ticket)
    }

    #[inline]
    fn take(&mut self, line: Option<usize>) -> Option<Event> {
        if let Some(line) = line {
            return self.lines[line].pop_front().map(|(_, event)| event);
        }
        let Reverse((_, slot)) = self.heap.pop()?;
        self.free.push(slot);
        self.slots[slot].take()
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
        assert_eq!(order.len(), 4);
        assert!(order.slots.len() <= 5);
    }
}
