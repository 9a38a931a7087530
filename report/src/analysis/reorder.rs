//! Puts timed events in order of their start, behind the watermark.
//!
//! Never holds more than its capacity. When the watermark is stuck the earliest events leave anyway, so
//! every later stage must also cope with an event that comes late.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::model::event::{Event, Time};

/// When an event leaves. `turn` breaks ties: calls before the work that they submit, then first come, first served.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    start: Time,
    turn: u64,
}

impl Ticket {
    /// Later than any event's.
    const LAST: Self = Self { start: Time(i64::MAX), turn: u64::MAX };
}

pub struct ReorderBuffer {
    /// Host events and device work. Each kind comes mostly in order, and then needs no sorting.
    lines: [VecDeque<(Ticket, Event)>; 2],
    /// The others, each with its place in `slots`: the heap moves these and not the events.
    heap: BinaryHeap<Reverse<(Ticket, usize)>>,
    slots: Vec<Option<Event>>,
    free: Vec<usize>,
    arrivals: u64,
    capacity: usize,
}

impl ReorderBuffer {
    pub fn new(capacity: usize) -> Self {
        let (lines, heap, slots, free) = Default::default();
        Self { lines, heap, slots, free, arrivals: 0, capacity }
    }

    #[inline]
    fn len(&self) -> usize {
        self.lines[0].len() + self.lines[1].len() + self.heap.len()
    }

    /// Takes an event, and releases one that cannot wait: itself if it has no time, or the earliest if full.
    #[inline(always)]
    pub fn push(&mut self, event: Event, mut release: impl FnMut(&Event)) {
        let Some(start) = event.start() else { return release(&event) };
        self.arrivals += 1;
        let is_work = matches!(event, Event::Work(_));
        let ticket = Ticket { start, turn: u64::from(is_work) << 63 | self.arrivals };
        let line = &mut self.lines[usize::from(is_work)];
        if line.len() < self.capacity && line.back().is_none_or(|(last, _)| *last < ticket) {
            line.push_back((ticket, event));
        } else {
            self.push_out_of_turn(ticket, event);
        }
        if self.len() > self.capacity {
            self.release_some(Ticket::LAST, 1, &mut release);
        }
    }

    #[inline(never)]
    fn push_out_of_turn(&mut self, ticket: Ticket, event: Event) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.slots[slot] = Some(event);
        self.heap.push(Reverse((ticket, slot)));
    }

    /// Releases all that start before `watermark`.
    pub fn release_before(&mut self, watermark: Time, mut release: impl FnMut(&Event)) {
        self.release_some(Ticket { start: watermark, turn: 0 }, usize::MAX, &mut release);
    }

    pub fn release_all(&mut self, mut release: impl FnMut(&Event)) {
        self.release_some(Ticket::LAST, usize::MAX, &mut release);
    }

    /// Releases the earliest events whose tickets are under `bound`. Each is shown where it is, since it is large.
    #[inline(never)]
    fn release_some(&mut self, bound: Ticket, most: usize, release: &mut impl FnMut(&Event)) {
        let front =
            |line: &VecDeque<(Ticket, Event)>| line.front().map_or(Ticket::LAST, |(ticket, _)| *ticket);
        for _ in 0..most {
            let [host, device] = &mut self.lines;
            let line = if front(host) < front(device) { host } else { device };
            match (self.heap.peek(), line.front()) {
                (Some(&Reverse((ticket, slot))), _) if ticket < front(line).min(bound) => {
                    self.slots[slot].iter().for_each(&mut *release);
                    self.slots[slot] = None;
                    self.free.push(slot);
                    self.heap.pop();
                }
                (_, Some((ticket, event))) if *ticket < bound => {
                    release(event);
                    line.pop_front().into_iter().for_each(|(_, event)| event.discard());
                }
                _ => return,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::event::{DeviceId, Memory};

    fn at(time: i64) -> Event {
        Event::Memory(Memory { device: DeviceId(0), time: Time(time), bytes: 0, upper_bound: false })
    }

    #[test]
    fn releases_only_what_is_behind_the_watermark_in_order() {
        let mut order = ReorderBuffer::new(8);
        for time in [30, 10, 20] {
            order.push(at(time), |event| panic!("{event:?} did not wait"));
        }
        let mut released = Vec::new();
        order.release_before(Time(30), |event| released.push(event.clone()));
        assert_eq!(released, [at(10), at(20)]);
    }

    #[test]
    fn a_stuck_watermark_does_not_grow_memory() {
        let mut order = ReorderBuffer::new(4);
        let mut released = Vec::new();
        (0..100).for_each(|time| order.push(at(time), |event| released.push(event.clone())));
        assert_eq!(released, (0..96).map(at).collect::<Vec<_>>());
        assert_eq!(order.len(), 4);
        assert!(order.slots.len() <= 5);
    }
}
