//! Marks the ranges that no longer nest once two profilers' slices share a thread.
//!
//! Two clocks agree only to some microseconds, so an operator may end just before the call within it. Viewers drop
//! or misdraw such a pair. Nothing is moved in time: the range goes to a track beside its thread.

use std::collections::VecDeque;

use crate::formats::reader::Consumer;
use crate::model::event::{Event, Span, Time};

/// A range can be marked until this many later events have come.
const MAX_HELD: usize = 1 << 16;

#[derive(Default)]
struct Stack {
    /// The end and the number of each slice that is open, outermost first.
    open: Vec<(Time, u64)>,
    latest_start: Option<Time>,
}

#[derive(Default)]
pub struct Crossings {
    held: VecDeque<Event>,
    /// How many events have left.
    passed: u64,
    /// By thread id.
    stacks: Vec<Stack>,
}

impl Crossings {
    pub fn push(&mut self, event: Event, consumer: &mut impl Consumer) {
        let slice = match &event {
            Event::Call(call) => Some((call.thread, call.span)),
            Event::OpenCall(call) => Some((call.thread, call.span)),
            Event::RuntimeCall(call) => Some((call.thread, call.span)),
            Event::Range(range) if !range.crosses => Some((range.thread, range.span)),
            Event::Thread(..) => {
                self.stacks.push(Stack::default());
                None
            }
            _ => None,
        };
        self.held.push_back(event);
        if let Some((thread, span)) = slice {
            self.nest(thread.index(), span);
        }
        if self.held.len() > MAX_HELD {
            self.held.pop_front().iter().for_each(|event| consumer.event(event));
            self.passed += 1;
        }
    }

    pub fn finish(self, consumer: &mut impl Consumer) {
        self.held.iter().for_each(|event| consumer.event(event));
    }

    /// Fits the event that came last into its thread.
    fn nest(&mut self, thread: usize, span: Span) {
        let number = self.passed + self.held.len() as u64 - 1;
        let stack = &mut self.stacks[thread];
        // What a late slice might cross is forgotten.
        if Some(span.start) < stack.latest_start {
            return;
        }
        let is_tied = stack.latest_start.replace(span.start) == Some(span.start);
        let mut mark = |number: u64| {
            let at = number.checked_sub(self.passed).and_then(|at| self.held.get_mut(at as usize));
            let Some(Event::Range(range)) = at else { return false };
            range.crosses = true;
            true
        };
        while let Some(&(end, outer)) =
            stack.open.last().filter(|(end, _)| *end < span.end || *end <= span.start)
        {
            stack.open.pop();
            if end <= span.start {
                continue;
            }
            // With one start, the longer holds the shorter whichever came first.
            if is_tied && outer + 1 == number {
                continue;
            }
            if !mark(outer) && mark(number) {
                return stack.open.push((end, outer));
            }
        }
        stack.open.push((span.end, number));
    }
}
