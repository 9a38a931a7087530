//! Joins several traces into one run, in order of time.
//!
//! Readers push their events, so each has a thread and a short channel. Memory follows the number of traces.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{mem, thread, vec};

use super::crossing::Crossings;
use super::renumber::Renumbering;
use super::{Error, Source, read_source};
use crate::closing::Closing;
use crate::event::{Event, Exit, Start, Time};
use crate::order::span_of;
use crate::read::Consumer;
use crate::summary::add;

const BATCH: usize = 512;

enum Message {
    Start(Start),
    Events(Vec<Event>),
    End(Box<Result<Closing, Error>>),
}

/// A reader's end of its channel. Nobody listens once the merge has failed, which is no error of the reader's.
struct Feeder {
    sender: SyncSender<Message>,
    batch: Vec<Event>,
}

impl Feeder {
    fn send_batch(&mut self) {
        _ = self.sender.send(Message::Events(mem::replace(&mut self.batch, Vec::with_capacity(BATCH))));
    }
}

impl Consumer for Feeder {
    fn start(&mut self, start: &Start) {
        _ = self.sender.send(Message::Start(start.clone()));
    }

    fn event(&mut self, event: &Event) {
        self.batch.push(event.clone());
        if self.batch.len() == BATCH {
            self.send_batch();
        }
    }
}

struct Feed {
    name: String,
    receiver: Receiver<Message>,
    start: Option<Start>,
    events: vec::IntoIter<Event>,
    closing: Option<Closing>,
    shift_ns: i64,
}

impl Feed {
    fn receive(&mut self) -> Result<(), Error> {
        match self.receiver.recv().expect("a reader says how it ended") {
            Message::Start(start) => self.start = Some(start),
            Message::Events(events) => self.events = events.into_iter(),
            Message::End(outcome) => self.closing = Some((*outcome)?),
        }
        Ok(())
    }

    fn start(&mut self) -> Result<Start, Error> {
        loop {
            match self.start.take() {
                Some(start) => return Ok(start),
                None => self.receive()?,
            }
        }
    }

    /// Where its next event sorts: definitions at once, and of slices that start together the longest first.
    fn peek(&mut self) -> Result<Option<(i64, Reverse<u64>)>, Error> {
        while self.events.len() == 0 && self.closing.is_none() {
            self.receive()?;
        }
        Ok(self.events.as_slice().first().map(|event| match span_of(event) {
            Some(span) => (span.start.0 + self.shift_ns, Reverse(span.duration_ns())),
            None => (i64::MIN, Reverse(0)),
        }))
    }
}

pub fn merge(
    sources: Vec<Source>,
    stop: &AtomicBool,
    consumer: &mut impl Consumer,
) -> Result<Closing, Error> {
    thread::scope(|scope| {
        let start_reading = |source: Source| {
            let (name, (sender, receiver)) = (source.name.clone(), sync_channel(1));
            let read = move || {
                let mut feeder = Feeder { sender, batch: Vec::new() };
                let outcome = read_source(source, stop, &mut feeder);
                feeder.send_batch();
                _ = feeder.sender.send(Message::End(Box::new(outcome)));
            };
            thread::Builder::new()
                .spawn_scoped(scope, read)
                .map_err(|error| Error::NoThread(name.clone(), error))?;
            Ok(Feed {
                name,
                receiver,
                start: None,
                events: Vec::new().into_iter(),
                closing: None,
                shift_ns: 0,
            })
        };
        let feeds: Result<_, _> = sources.into_iter().map(start_reading).collect();
        // Relaxed: the flag stands alone. It spares the other readers the rest of their files.
        feeds.and_then(|feeds| join(feeds, consumer)).inspect_err(|_| stop.store(true, Ordering::Relaxed))
    })
}

fn join(mut feeds: Vec<Feed>, consumer: &mut impl Consumer) -> Result<Closing, Error> {
    let mut starts = feeds.iter_mut().map(Feed::start).collect::<Result<Vec<_>, _>>()?;
    let base_ns = starts.iter().map(|start| start.base_ns).min().unwrap_or_default();
    let mut renumbering = Renumbering::default();
    for (feed, start) in feeds.iter_mut().zip(&mut starts) {
        feed.shift_ns = start.base_ns.saturating_sub(base_ns);
        start.time.0 = start.time.0.saturating_add(feed.shift_ns);
        if !(Time(feed.shift_ns).is_sane() && start.time.is_sane()) {
            return Err(Error::OtherClock(feed.name.clone()));
        }
        renumbering.add(start, feed.shift_ns);
    }
    let time = starts.iter().map(|start| start.time).min().unwrap_or_default();
    let rank = starts.iter().find_map(|start| start.rank).filter(|_| !renumbering.has_several_ranks());
    consumer.start(&Start { base_ns, time, rank, ..starts[0].clone() });

    let (mut next, mut crossings) = (BinaryHeap::new(), Crossings::default());
    for (index, feed) in feeds.iter_mut().enumerate() {
        next.extend(feed.peek()?.map(|key| Reverse((key, index))));
    }
    while let Some(Reverse((_, index))) = next.pop() {
        let feed = &mut feeds[index];
        if let Some(mut event) = feed.events.next()
            && renumbering.apply(index, &mut event)
        {
            crossings.push(event, consumer);
        }
        next.extend(feed.peek()?.map(|key| Reverse((key, index))));
    }
    crossings.finish(consumer);
    Ok(close(feeds, &starts, time))
}

fn close(feeds: Vec<Feed>, starts: &[Start], time: Time) -> Closing {
    let mut all = Closing::at(time);
    let mut runs = Vec::new();
    for (Feed { name, closing, shift_ns, .. }, start) in feeds.into_iter().zip(starts) {
        let Some(Closing { mut end, tallies, capped }) = closing else { continue };
        end.time.0 = end.time.0.saturating_add(shift_ns);
        all.end.time = all.end.time.max(end.time);
        if all.end.exit.is_none_or(|exit| exit == Exit::Code(0)) {
            all.end.exit = end.exit.or(all.end.exit);
        }
        add(&mut all.end.lost_records, end.lost_records);
        add(&mut all.end.stalled_ns, end.stalled_ns);
        add(&mut all.end.untraced_processes, end.untraced_processes);
        all.end.tracing_ns = all.end.tracing_ns.into_iter().chain(end.tracing_ns).reduce(u64::saturating_add);
        all.end.timing_cost_ns = all.end.timing_cost_ns.into_iter().chain(end.timing_cost_ns).min();
        all.end.blocking_cost_ns = all.end.blocking_cost_ns.into_iter().chain(end.blocking_cost_ns).min();
        all.end.altered |= end.altered || capped.is_some();
        all.end.cut_off |= end.cut_off || capped.is_some();
        all.tallies.extend(tallies);
        all.end.notices.extend(end.notices);
        all.end
            .notices
            .extend(capped.map(|_| format!("{name} reached --max-size; the rest of its run is not here.")));
        runs.push((start.time, end.time, name));
    }
    runs.sort();
    let mut reached = None;
    for (start, end, name) in runs {
        if reached.is_some_and(|reached| reached < start) {
            let why = "they are of different runs, or their hosts' clocks differ";
            all.end.notices.push(format!("{name} begins after the traces before it have ended: {why}."));
        }
        reached = reached.max(Some(end));
    }
    all
}
