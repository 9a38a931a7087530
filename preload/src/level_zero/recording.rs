//! What a regular list holds: its commands, where each leaves its timestamps, and the events that it touches.
//!
//! The host reads a run's timestamps straight from the events. Only if the list is to wipe some that are
//! still unread does a list of ours run first, to take a snapshot and reset our events.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use xpuprof_wire::record::Action;

use super::Handle;
use super::abi::MUTABLE_SIGNAL_EVENT;
use super::append::{Choice, Plan, Role};
use super::completion::{self, Probe, Submitted};
use super::event::{Event, EventState};
use super::event_kind::{Kind, Stamps};
use super::queue::{Mark, Site};
use super::rows::{zeCommandListDestroy, zeEventHostReset};
use super::snapshot::{Snapshot, Sources};
use super::stock::Lease;
use crate::origin::Step;
use crate::process::lock;
use crate::scope::Scope;

/// With this many runs of a list unread, or this many of their commands, earlier runs go untimed.
const MOST_SNAPSHOTS: usize = 4096;
const MOST_CELLS: usize = 1 << 20;

/// Where a recorded command leaves its timestamps at each run.
#[derive(Clone)]
pub enum Source {
    Nowhere,
    Ours(Arc<Lease>),
    /// The program's event, by its index among those that the list touches.
    Theirs(usize),
    /// A cell that the list fills before it wipes the program's event.
    Copied(Arc<Snapshot>),
}

#[derive(Clone)]
pub struct Command {
    pub action: Action,
    pub source: Source,
    /// Its id, if it is mutable.
    pub mutable: Option<u64>,
}

/// An event of the program's that the list signals or resets.
#[derive(Clone, Copy)]
pub struct Touched {
    pub event: &'static Event,
    life: u64,
    pub signalled: bool,
    /// The command whose timestamps it holds at the list's end.
    holds: Option<usize>,
}

impl Touched {
    /// `None` if the handle no longer stands for what the list signals.
    pub fn state(&self) -> Option<EventState> {
        Some(self.event.now()).filter(|state| state.life == self.life)
    }
}

/// What our events in the list may show.
#[derive(Clone, Copy, Default)]
pub enum History {
    #[default]
    NeverRun,
    /// The run that was submitted at this point, whose commands we followed.
    Followed(Mark),
    Unknown,
}

#[derive(Default)]
pub struct Recording {
    pub commands: Vec<Command>,
    /// Under `--stacks`, every append.
    pub steps: Vec<Step>,
    pub touched: Vec<Touched>,
    /// Indexes into `touched`.
    places: BTreeMap<Handle, usize>,
    /// What the list may still write to, though no command reads it.
    detached: Vec<Source>,
    pub history: History,
    /// It has been submitted as it now is. Until then nothing may query its counter-based events: the device
    /// would wait for them, and only this list signals them.
    pub has_run: bool,
    /// A clone signals the same events as its original, at times that neither knows.
    pub has_twin: bool,
    /// The id and the flags that the program has asked for its next launch.
    pub next_mutable: Option<(u64, u32)>,
    /// Each with the list that takes it; least recently used first.
    snapshots: VecDeque<(Arc<Snapshot>, Handle)>,
    /// The lists of snapshots that leave events out, and so serve only once.
    partial: Vec<(Arc<Snapshot>, Handle)>,
}

impl Recording {
    pub fn twin(&mut self) -> Self {
        self.has_twin = true;
        let (commands, touched, places) = (self.commands.clone(), self.touched.clone(), self.places.clone());
        Self { commands, steps: self.steps.clone(), touched, places, has_twin: true, ..Self::default() }
    }

    /// No flags means all.
    pub fn next_may_change_event(&self) -> bool {
        self.next_mutable.is_some_and(|(_, flags)| flags == 0 || flags & MUTABLE_SIGNAL_EVENT != 0)
    }

    /// Saves the timestamps in an event from the append that is about to name it.
    ///
    /// # Safety
    /// The program is appending to this list, on this thread.
    pub unsafe fn make_way(
        &mut self,
        scope: &Scope,
        site: &Site,
        event: &Event,
        handle: Handle,
        kind: Kind,
        life: u64,
    ) {
        // A counter-based event is rebound by the append itself.
        if kind.counter_based
            && let Some(command) = event.release(scope)
        {
            completion::give_up(scope, command);
        }
        let touched = self.places.get(&handle).map(|&place| &mut self.touched[place]);
        if let Some(index) =
            touched.filter(|touched| touched.life == life).and_then(|touched| touched.holds.take())
        {
            // SAFETY: the caller's promise, and the event is alive.
            self.commands[index].source =
                unsafe { Snapshot::append(scope, site, handle) }.map_or(Source::Nowhere, Source::Copied);
        }
    }

    /// Notes that the list signals or resets an event, which then `holds` a command's timestamps or none.
    pub fn touch(&mut self, event: &'static Event, signals: bool, holds: Option<usize>) -> Source {
        let mut state = lock(&event.state);
        state.life += u64::from(state.kind.is_some_and(|kind| kind.counter_based));
        let new = Touched { event, life: state.life, signalled: signals, holds };
        let place = *self.places.entry(state.handle).or_insert(self.touched.len());
        if let Some(old) = self.touched.get_mut(place) {
            if let Some(index) = old.holds.filter(|&index| Some(index) != holds) {
                self.commands[index].source = Source::Nowhere;
            }
            *old = Touched { signalled: old.signalled || signals, ..new };
        } else {
            self.touched.push(new);
        }
        if holds.is_some() { Source::Theirs(place) } else { Source::Nowhere }
    }

    /// Notes that a command's timestamps will no longer be where they were.
    pub fn detach(&mut self, index: usize) {
        match std::mem::replace(&mut self.commands[index].source, Source::Nowhere) {
            Source::Theirs(place) => self.touched[place].holds = None,
            Source::Nowhere => {}
            other => self.detached.push(other),
        }
    }

    /// Records an append that the driver has accepted.
    pub fn add(&mut self, plan: &mut Plan, action: Option<Action>) {
        let holds = matches!(plan.choice, Choice::Theirs { .. }).then_some(self.commands.len());
        let theirs = plan.event.map(|event| self.touch(event, plan.append.role != Role::Reset, holds));
        let source = match std::mem::replace(&mut plan.choice, Choice::Nowhere) {
            Choice::Ours(lease) => Source::Ours(Arc::new(lease)),
            _ => theirs.unwrap_or(Source::Nowhere),
        };
        if let Some(action) = action {
            let mutable =
                self.next_mutable.take_if(|_| matches!(action, Action::Kernel { .. })).map(|(id, _)| id);
            self.commands.push(Command { action, source, mutable });
        }
    }

    fn our_events(&self) -> impl Iterator<Item = Handle> {
        self.commands.iter().filter_map(|command| match &command.source {
            Source::Ours(lease) => Some(lease.event),
            Source::Copied(snapshot) => Some(snapshot.done.event),
            _ => None,
        })
    }

    /// Once no run is using them. Returns whether they are all reset.
    pub fn reset_our_events(&self, scope: &Scope) -> bool {
        // SAFETY: the events are ours.
        self.our_events().all(|hEvent| unsafe { scope.ask(zeEventHostReset { hEvent }) }.is_some())
    }

    fn may_query(&self, state: &EventState) -> bool {
        self.has_run || state.kind.is_none_or(|kind| !kind.counter_based)
    }

    /// The cell of this list's snapshots that gets what `probe` reads, if the list would wipe that.
    pub fn cell_of(&self, probe: &Probe, cursor: &mut usize) -> Option<usize> {
        let is_source = |source: &Source| match (source, probe) {
            (Source::Ours(ours), Probe::Recorded(read)) => Arc::ptr_eq(ours, read),
            (Source::Copied(ours), Probe::Copied(read, _)) => Arc::ptr_eq(ours, read),
            _ => false,
        };
        if let Probe::Borrowed(event, handle) = probe {
            let place = self.places.get(handle).filter(|_| self.may_query(&event.now()));
            return place.map(|place| self.commands.len() + place);
        }
        // A run's commands come in order, so the search goes on from the last that was found.
        let mut order = (*cursor..self.commands.len()).chain(0..*cursor);
        order.find(|&index| is_source(&self.commands[index].source)).inspect(|&index| *cursor = index)
    }

    /// Takes from their queue those commands of the last run that are in our events, and have not ended.
    pub fn unfinished(&self, scope: &Scope) -> Vec<Submitted> {
        let (History::Followed(mark), mut cursor) = (self.history, 0) else { return Vec::new() };
        mark.withdraw(|command| {
            matches!(command.probe, Probe::Recorded(_) | Probe::Copied(..))
                && self.cell_of(&command.probe, &mut cursor).is_some()
                && !completion::try_finish(scope, command, None)
        })
    }

    /// A snapshot that nothing else reads, and the list that takes it.
    pub fn snapshot(&mut self, scope: &Scope, site: &Site) -> Option<(Arc<Snapshot>, Handle)> {
        let states = self.touched.iter().map(Touched::state).collect::<Option<Vec<_>>>()?;
        let count = self.commands.len() + states.len();
        let is_whole = states.iter().all(|state| self.may_query(state));
        if let Some((oldest, _)) =
            self.snapshots.front().filter(|(oldest, _)| is_whole && Arc::strong_count(oldest) == 1)
        {
            // SAFETY: the event is ours, and every command that waited for it has been published.
            unsafe { scope.ask(zeEventHostReset { hEvent: oldest.done.event }) }?;
            self.snapshots.rotate_left(1);
        } else if self.snapshots.len() < MOST_SNAPSHOTS.min(MOST_CELLS / count.max(1)) {
            let mut sources = Sources { count, resets: self.our_events().collect(), ..Sources::default() };
            for (index, command) in self.commands.iter().enumerate() {
                match &command.source {
                    Source::Ours(lease) => sources.events.push((index, lease.event)),
                    Source::Copied(snapshot) => sources.cells.push((index, snapshot.cells.at(0))),
                    _ => {}
                }
            }
            let stamped = |(_, state): &(usize, EventState)| {
                self.may_query(state) && state.kind.is_some_and(|kind| kind.stamps != Stamps::None)
            };
            sources.events.extend(
                (self.commands.len()..)
                    .zip(states)
                    .filter(stamped)
                    .map(|(index, state)| (index, state.handle)),
            );
            // SAFETY: our list runs only just before the program's, which names all of these too.
            let made = unsafe { Snapshot::with_list(scope, site, &sources) }?;
            if !is_whole {
                self.partial.push(made.clone());
                return Some(made);
            }
            self.snapshots.push_back(made);
        } else {
            return None;
        }
        self.snapshots.back().cloned()
    }

    /// Before the list changes, which the API allows only once it has run.
    pub fn settle(&mut self, scope: &Scope) {
        self.unfinished(scope).iter_mut().for_each(|command| completion::finish_now(scope, command));
        self.has_run = false;
        for (_, hCommandList) in self.snapshots.drain(..).chain(self.partial.drain(..)) {
            // SAFETY: the list is ours, and ran before the program's.
            unsafe { scope.ask(zeCommandListDestroy { hCommandList }) };
        }
    }

    pub fn retire(mut self, scope: &Scope) {
        self.settle(scope);
    }
}
