//! What a regular list or a graph holds: its commands, where each leaves its timestamps, and the events that it
//! touches.
//!
//! The host reads a run's timestamps straight from the events. Only if the list is to wipe some that are
//! still unread does a list of ours run first, to take a snapshot and reset our events.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use xpuprof_wire::record::Action;

use super::abi::MUTABLE_SIGNAL_EVENT;
use super::completion;
use super::completion::{StampSource, Submitted};
use super::entry_points::{zeCommandListDestroy, zeEventHostReset, zeEventHostSynchronize};
use super::event::{Event, EventState};
use super::event_kind::Kind;
use super::event_pool::PooledEvent;
use super::plan::{Choice, Plan, Role};
use super::queue::{Mark, Placement};
use super::snapshot::{Snapshot, Sources};
use super::{Handle, redirect};
use crate::features::stacks::Step;
use crate::intercept::scope::CallScope;
use crate::sys::sync::lock;

/// A list of ours takes 2 to 4 MB on Intel's driver. With this many of them unfinished, further runs go untimed.
const MOST_SNAPSHOTS: usize = 32;
/// So they do with this many of their commands and events unread.
const MOST_CELLS: usize = 1 << 20;

/// Where a recorded command leaves its timestamps at each run.
#[derive(Clone)]
pub enum Source {
    Nowhere,
    Ours(Arc<PooledEvent>),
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
#[derive(Clone)]
pub struct Touched {
    pub event: &'static Event,
    life: u64,
    born: u64,
    /// How many of the list's appends name it.
    uses: usize,
    signalled: bool,
    /// Our snapshots copy its timestamps.
    copied: bool,
    /// What stood in for it last, if the program's queries of it go there.
    substitute: Option<Arc<PooledEvent>>,
    /// The command whose timestamps it holds at the list's end.
    holds: Option<usize>,
}

impl Touched {
    /// `None` if the handle no longer stands for what the list signals.
    pub fn state(&self) -> Option<EventState> {
        Some(self.event.now()).filter(|state| state.life == self.life)
    }

    /// Whether the list still names the event that it did.
    fn is_current(&self) -> bool {
        self.uses > 0 && self.event.now().born == self.born
    }

    /// Ends the claim on the event, which a run is about to wipe.
    pub fn release(&self, scope: &CallScope) -> Option<Submitted> {
        self.is_current().then(|| self.event.release(scope)).flatten()
    }

    /// Notes that a run has been submitted.
    pub fn note_run(&self) {
        if self.signalled && self.is_current() {
            self.event.note_run();
            let is_bound_here = |kind: Kind| kind.external || self.state().is_some();
            if self.event.now().kind.is_some_and(|kind| kind.borrows_stamps() && is_bound_here(kind)) {
                self.event.lend(self.substitute.clone());
            }
        }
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
    /// While stacks are taken, every append.
    pub steps: Vec<Step>,
    pub touched: Vec<Touched>,
    /// Indexes into `touched`.
    places: BTreeMap<Handle, usize>,
    /// What the list may still use, though no command reads it.
    detached: Vec<Source>,
    pub history: History,
    /// It has been submitted as it now is. Until then nothing may query its counter-based events: the device
    /// would wait for them, and only this list signals them.
    pub has_run: bool,
    /// As in [`Placement::chains`], of any list that it was appended to.
    chains: bool,
    /// A clone signals the same events as its original, at times that neither knows.
    pub has_twin: bool,
    /// The id and the flags that the program has asked for its next launch.
    pub next_mutable: Option<(u64, u32)>,
    /// Where mutable launches name proxies: a launch's id, and 0 for its signal or N for its Nth wait.
    pub proxied: Vec<(u64, usize)>,
    /// Each with the list that takes it; least recently used first.
    snapshots: VecDeque<(Arc<Snapshot>, Handle)>,
    /// The snapshot that immediate lists take and copy, and its list.
    original: Option<(Arc<Snapshot>, Handle)>,
    /// The lists of snapshots that leave events out, and so serve only once.
    partial: Vec<(Arc<Snapshot>, Handle)>,
}

impl Recording {
    pub fn twin(&mut self) -> Self {
        self.has_twin = true;
        let (commands, touched, places) = (self.commands.clone(), self.touched.clone(), self.places.clone());
        let (steps, detached, chains) = (self.steps.clone(), self.detached.clone(), self.chains);
        let proxied = self.proxied.clone();
        Self {
            commands,
            steps,
            touched,
            places,
            detached,
            chains,
            proxied,
            has_twin: true,
            ..Self::default()
        }
    }

    /// The same commands, with other events of ours. `None` if any timestamps are elsewhere, or the device reads them.
    pub fn with_other_events(&self, scope: &CallScope, placement: &Placement) -> Option<Self> {
        let (mut commands, mut touched) = (self.commands.clone(), self.touched.clone());
        let mut others = BTreeMap::new();
        for command in &mut commands {
            match &mut command.source {
                Source::Nowhere => {}
                Source::Ours(pooled) => {
                    let other = Arc::new(placement.event_pool.pooled(scope, pooled.purpose)?);
                    others.insert(std::mem::replace(pooled, other.clone()).event, other);
                }
                _ => return None,
            }
        }
        for touched in &mut touched {
            touched.substitute =
                touched.substitute.take().and_then(|pooled| others.get(&pooled.event).cloned());
        }
        let (steps, places, chains) = (self.steps.clone(), self.places.clone(), self.chains);
        self.detached.is_empty().then(|| Self { commands, steps, touched, places, chains, ..Self::default() })
    }

    /// Keeps events of ours that the list reads.
    pub fn keep(&mut self, events: Vec<Arc<PooledEvent>>) {
        self.detached.extend(events.into_iter().map(Source::Ours));
    }

    /// No flags means all.
    pub fn next_may_change_event(&self) -> bool {
        self.next_mutable.is_some_and(|(_, flags)| flags == 0 || flags & MUTABLE_SIGNAL_EVENT != 0)
    }

    /// Before an append with these events, which may be the next mutable launch.
    pub fn note_proxies(&mut self, signal: Handle, waits: &[Handle]) {
        let Some((id, _)) = self.next_mutable else { return };
        while self.proxied.pop_if(|(of, _)| *of == id).is_some() {}
        for (place, &event) in [signal].iter().chain(waits).enumerate() {
            if redirect::proxy_of(event).is_some() {
                self.proxied.push((id, place));
            }
        }
    }

    /// Saves the timestamps in an event from the append that is about to name it, if there is a `placement` to do it.
    ///
    /// # Safety
    /// The program is appending to the list of `placement`, on this thread.
    pub unsafe fn make_way(
        &mut self,
        scope: &CallScope,
        placement: Option<&Placement>,
        event: &Event,
        state: EventState,
    ) {
        // A counter-based event is rebound by the append itself.
        if state.kind.is_some_and(|kind| kind.counter_based)
            && let Some(command) = event.release(scope)
        {
            completion::give_up(scope, command);
        }
        let touched = self.places.get(&state.handle).map(|&place| &mut self.touched[place]);
        if let Some(index) =
            touched.filter(|touched| touched.life == state.life).and_then(|touched| touched.holds.take())
        {
            // An id for a mutable launch goes to the very next append.
            let placement = placement.filter(|_| self.next_mutable.is_none());
            // SAFETY: the caller's promise, and the event is alive.
            let snapshot =
                placement.and_then(|placement| unsafe { Snapshot::append(scope, placement, state.handle) });
            self.commands[index].source = snapshot.map_or(Source::Nowhere, Source::Copied);
        }
    }

    /// Notes that the list signals or resets an event, which then `holds` a command's timestamps, or has a
    /// `substitute` for them, or neither.
    pub fn touch(
        &mut self,
        event: &'static Event,
        signals: bool,
        holds: Option<usize>,
        substitute: Option<&Arc<PooledEvent>>,
    ) -> Source {
        let mut state = lock(&event.state);
        let kind = state.kind.unwrap_or_default();
        state.life += u64::from(kind.counter_based);
        state.covers = state.covers.filter(|_| !kind.counter_based);
        let EventState { handle, life, born, .. } = *state;
        drop(state);
        let substitute = substitute.filter(|_| kind.borrows_stamps()).cloned();
        if kind.borrows_stamps() {
            event.lend(substitute.clone());
        }
        // A pool's event may have another list's timestamps, which this one wipes.
        let copied = kind.stamps && (holds.is_some() || !kind.counter_based);
        let new = Touched { event, life, born, uses: 1, signalled: signals, copied, substitute, holds };
        let place = *self.places.entry(handle).or_insert(self.touched.len());
        if let Some(old) = self.touched.get_mut(place) {
            if let Some(index) = old.holds.filter(|&index| Some(index) != holds) {
                self.commands[index].source = Source::Nowhere;
            }
            *old = Touched { uses: old.uses + 1, signalled: old.signalled || signals, ..new };
        } else {
            self.touched.push(new);
        }
        if holds.is_some() { Source::Theirs(place) } else { Source::Nowhere }
    }

    /// Notes that a command's timestamps will no longer be where they were.
    pub fn detach(&mut self, index: usize) {
        match std::mem::replace(&mut self.commands[index].source, Source::Nowhere) {
            Source::Theirs(place) => {
                let touched = &mut self.touched[place];
                (touched.holds, touched.uses) = (None, touched.uses - 1);
                touched.copied &= touched.uses > 0;
            }
            Source::Nowhere => {}
            other => self.detached.push(other),
        }
    }

    /// Records an append that the driver has accepted, on a list that `chains` or not.
    pub fn add(&mut self, plan: &mut Plan, chains: bool, action: Option<Action>) {
        let holds = matches!(plan.choice, Choice::Theirs { .. }).then_some(self.commands.len());
        let (ours, signals) = (plan.choice.take().map(Arc::new), plan.append.role != Role::Reset);
        let theirs = plan.event.map(|event| self.touch(event, signals, holds, ours.as_ref()));
        let source = ours.map(Source::Ours).or(theirs).unwrap_or(Source::Nowhere);
        self.chains |= chains;
        if let Some(action) = action {
            let mutable =
                self.next_mutable.take_if(|_| matches!(action, Action::Kernel { .. })).map(|(id, _)| id);
            self.commands.push(Command { action, source, mutable });
        }
    }

    pub fn our_events(&self) -> impl Iterator<Item = Handle> {
        self.commands.iter().filter_map(|command| match &command.source {
            Source::Ours(pooled) => Some(pooled.event),
            Source::Copied(snapshot) => Some(snapshot.done.event),
            _ => None,
        })
    }

    /// Whether a device may yet look at an event of ours that it has signalled: to keep a list's order, or for a
    /// query of the program's.
    pub fn may_be_watched(&self) -> bool {
        let History::Followed(mark) = self.history else { return false };
        self.chains && !mark.has_ended() && self.our_events().next().is_some()
            || self.touched.iter().any(|touched| touched.substitute.is_some())
    }

    /// Once no run is using them. Returns whether they are all reset.
    pub fn reset_our_events(&self, scope: &CallScope) -> bool {
        // SAFETY: the events are ours.
        self.our_events().all(|hEvent| unsafe { scope.own_call(zeEventHostReset { hEvent }) }.is_some())
    }

    fn may_query(&self, state: &EventState) -> bool {
        self.has_run || state.kind.is_none_or(|kind| !kind.counter_based)
    }

    /// The cell of this list's snapshots that gets what `stamp_source` reads, if the list would wipe that.
    pub fn cell_of(&self, stamp_source: &StampSource, cursor: &mut usize) -> Option<usize> {
        let is_source = |source: &Source| match (source, stamp_source) {
            (Source::Ours(ours), StampSource::Recorded(read)) => Arc::ptr_eq(ours, read),
            (Source::Copied(ours), StampSource::Copied(read, _)) => Arc::ptr_eq(ours, read),
            _ => false,
        };
        if let StampSource::Borrowed(event, handle) = stamp_source {
            let place = self.places.get(handle).filter(|&&place| self.touched[place].copied);
            return place.filter(|_| self.may_query(&event.now())).map(|place| self.commands.len() + place);
        }
        // A run's commands come in order, so the search goes on from the last that was found.
        let mut order = (*cursor..self.commands.len()).chain(0..*cursor);
        order.find(|&index| is_source(&self.commands[index].source)).inspect(|&index| *cursor = index)
    }

    /// Takes from their queue those commands of the last run that are in our events, and have not ended.
    pub fn unfinished(&self, scope: &CallScope) -> Vec<Submitted> {
        let (History::Followed(mark), mut cursor) = (self.history, 0) else { return Vec::new() };
        mark.withdraw(|command| {
            matches!(command.stamp_source, StampSource::Recorded(_) | StampSource::Copied(..))
                && self.cell_of(&command.stamp_source, &mut cursor).is_some()
                && !completion::try_finish(scope, command, None)
        })
    }

    fn cell_count(&self) -> usize {
        self.commands.len() + self.touched.len()
    }

    /// The program's events that our snapshots copy, each with its cell. `None` if one of them is gone.
    fn copied_events(&self) -> Option<Vec<(usize, EventState)>> {
        let copied = (self.commands.len()..).zip(&self.touched).filter(|(_, touched)| touched.copied);
        copied.map(|(cell, touched)| Some((cell, touched.state()?))).collect()
    }

    fn is_whole(&self, theirs: &[(usize, EventState)]) -> bool {
        theirs.iter().all(|(_, state)| self.may_query(state))
    }

    fn new_snapshot(
        &self,
        scope: &CallScope,
        placement: &Placement,
        theirs: &[(usize, EventState)],
    ) -> Option<(Arc<Snapshot>, Handle)> {
        let (count, resets) = (self.cell_count(), self.our_events().collect());
        let mut sources = Sources { count, resets, ..Sources::default() };
        for (index, command) in self.commands.iter().enumerate() {
            match &command.source {
                Source::Ours(pooled) => sources.events.push((index, pooled.event)),
                Source::Copied(snapshot) => sources.cells.push((index, snapshot.cells.at(0))),
                _ => {}
            }
        }
        let theirs = theirs.iter().filter(|(_, state)| self.may_query(state));
        sources.events.extend(theirs.map(|&(cell, state)| (cell, state.handle)));
        // SAFETY: our list runs only just before the program's, which names all of these too.
        unsafe { Snapshot::with_list(scope, placement, &sources) }
    }

    /// A snapshot that nothing else reads, and the list that takes it.
    pub fn snapshot(&mut self, scope: &CallScope, placement: &Placement) -> Option<(Arc<Snapshot>, Handle)> {
        let theirs = self.copied_events()?;
        let is_whole = self.is_whole(&theirs);
        let is_free = |snapshot: &Arc<Snapshot>| {
            let poll = zeEventHostSynchronize { hEvent: snapshot.done.event, timeout: 0 };
            // SAFETY: the event is ours.
            Arc::strong_count(snapshot) == 1 && unsafe { scope.own_call(poll) } == Some(0)
        };
        if let Some((oldest, _)) = self.snapshots.front().filter(|(oldest, _)| is_whole && is_free(oldest)) {
            // SAFETY: the event is ours, and every command that waited for it has been published.
            unsafe { scope.own_call(zeEventHostReset { hEvent: oldest.done.event }) }?;
            self.snapshots.rotate_left(1);
        } else if self.snapshots.len() < MOST_SNAPSHOTS.min(MOST_CELLS / self.cell_count().max(1)) {
            let made = self.new_snapshot(scope, placement, &theirs)?;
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

    /// A snapshot that an in-order immediate list has just been told to take, after `waits`.
    ///
    /// # Safety
    /// The program is appending to the list of `immediate`, on this thread, with these `waits`.
    pub unsafe fn snapshot_now(
        &mut self,
        scope: &CallScope,
        immediate: &Placement,
        waits: &[Handle],
    ) -> Option<Arc<Snapshot>> {
        let theirs = self.copied_events().filter(|theirs| self.is_whole(theirs))?;
        if self.original.is_none() {
            self.original = self.new_snapshot(scope, immediate, &theirs);
        }
        // Each copy that is unread keeps the original.
        let count = self.cell_count();
        let (original, list) = self
            .original
            .as_ref()
            .filter(|(original, _)| Arc::strong_count(original) * count <= MOST_CELLS)?;
        // SAFETY: the caller's promise.
        unsafe { original.take_and_copy(scope, immediate, *list, count, waits) }
    }

    /// Before the list changes, which the API allows only once it has run.
    pub fn settle(&mut self, scope: &CallScope) {
        self.unfinished(scope).iter_mut().for_each(|command| completion::finish_now(scope, command));
        self.has_run = false;
        for (_, hCommandList) in
            self.snapshots.drain(..).chain(self.partial.drain(..)).chain(self.original.take())
        {
            // SAFETY: the list is ours, and ran before the program's.
            unsafe { scope.own_call(zeCommandListDestroy { hCommandList }) };
        }
    }

    pub fn retire(mut self, scope: &CallScope) {
        self.settle(scope);
    }
}
