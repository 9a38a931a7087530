//! Running regular lists, on a queue or from an immediate list, and graphs. Each run submits each recorded command
//! anew.

use std::sync::Arc;

use xpuprof_wire::record::Action;

use super::append::expectation;
use super::completion;
use super::completion::{StampSource, Submitted, Validity, Waited};
use super::entry_points::*;
use super::list::with_recording;
use super::plan::{Append, Plan, Role, report_unknown_list};
use super::queue::{Mark, Placement, Queue};
use super::recording::{Command, History, Recording, Source, Touched};
use super::snapshot::Snapshot;
use super::{Handle, sync};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::{CallResult, CallScope};
use crate::sys::raw::array;
use crate::sys::sync::lock;

/// A command that is about to be submitted.
struct Planned {
    action: Action,
    stamp_source: Option<StampSource>,
    validity: Validity,
}

/// One call's work.
pub struct Run<'a> {
    pub queue: &'static Queue,
    pub placement: Placement,
    /// The call's wait list, if it is an append to an in-order immediate list.
    waits: Option<&'a [Handle]>,
    /// The program's lists, with ours before those that would wipe unread timestamps.
    pub lists: Vec<Handle>,
    commands: Vec<Planned>,
    /// Earlier commands, whose timestamps our lists copy.
    rescued: Vec<Submitted>,
}

impl<'a> Run<'a> {
    /// # Safety
    /// If there are `waits`, the program is appending to the immediate list `queue`, on this thread, with those.
    pub unsafe fn new(
        scope: &CallScope,
        queue: Handle,
        lists: &[Handle],
        waits: Option<&'a [Handle]>,
    ) -> Option<Self> {
        let Some((queue, placement)) =
            Queue::find(scope, queue).and_then(|queue| Some((queue, (*lock(&queue.placement))?)))
        else {
            report_unknown_list(scope);
            return None;
        };
        let waits = waits.filter(|_| placement.in_order);
        let mut run =
            Self { queue, placement, waits, lists: Vec::new(), commands: Vec::new(), rescued: Vec::new() };
        for &list in lists {
            with_recording(scope, list, |placement, recording| run.add(scope, placement, recording));
            run.lists.push(list);
        }
        Some(run)
    }

    /// `placement` is the recording's list, or the immediate list that runs a graph.
    pub fn add(&mut self, scope: &CallScope, placement: &Placement, recording: &mut Recording) {
        let validity = self.make_way(scope, placement, recording);
        recording.has_run = true;
        for command in recording.commands.iter().filter(|_| scope.capturing()) {
            let (stamp_source, validity) = match &command.source {
                Source::Nowhere => (None, Validity::Always),
                Source::Ours(pooled) => (Some(StampSource::Recorded(pooled.clone())), validity.clone()),
                Source::Copied(snapshot) => {
                    (Some(StampSource::Copied(snapshot.clone(), 0)), validity.clone())
                }
                Source::Theirs(place) => {
                    let touched = &recording.touched[*place];
                    let state = touched.state();
                    let again = self.lists.contains(&placement.handle);
                    (
                        state.map(|state| StampSource::Borrowed(touched.event, state.handle)),
                        Validity::unless(again || state.is_some_and(|state| state.spent)),
                    )
                }
            };
            self.commands.push(Planned { action: command.action, stamp_source, validity });
        }
    }

    /// For a recording whose events of ours may show any of several runs.
    pub fn add_untimed(&mut self, scope: &CallScope, recording: &mut Recording) {
        recording.unfinished(scope).into_iter().for_each(|command| completion::give_up(scope, command));
        let untimed = |command: &Command| Planned {
            action: command.action,
            stamp_source: None,
            validity: Validity::Always,
        };
        self.commands.extend(recording.commands.iter().filter(|_| scope.capturing()).map(untimed));
    }

    /// Saves all unread timestamps that the list would wipe. Returns what its events of ours will be worth.
    fn make_way(&mut self, scope: &CallScope, placement: &Placement, recording: &mut Recording) -> Validity {
        let mut earlier = recording.unfinished(scope);
        let mut in_use = !earlier.is_empty() || self.lists.contains(&placement.handle);
        earlier.extend(recording.touched.iter().filter_map(|touched| touched.release(scope)));
        // Only a list that is in this call twice, or that shares an event with another in it, has these.
        let is_shared =
            |stamp_source: &StampSource| in_use || matches!(stamp_source, StampSource::Borrowed(..));
        let mut cursor = 0;
        let mut cell_of = |stamp_source: &StampSource| recording.cell_of(stamp_source, &mut cursor);
        let cells: Vec<_> = earlier.iter().map(|command| cell_of(&command.stamp_source)).collect();
        let planned: Vec<_> = (self.commands.iter().enumerate())
            .filter_map(|(index, command)| {
                Some((
                    index,
                    cell_of(command.stamp_source.as_ref().filter(|stamp_source| is_shared(stamp_source))?)?,
                ))
            })
            .collect();

        in_use |= recording.may_be_watched();
        let must_reset = in_use && scope.capturing() && !recording.has_twin;

        let mut snapshot: Option<Arc<Snapshot>> = None;
        if must_reset || !earlier.is_empty() || !planned.is_empty() {
            // This frees the snapshots of runs that have ended.
            completion::collect(scope, self.queue, Waited::Perhaps);
            // What must come between the lists of this call cannot be appended before it.
            let waits = self.waits.filter(|_| planned.is_empty() && !self.lists.contains(&placement.handle));
            // SAFETY: the promise made to `new`.
            snapshot =
                waits.and_then(|waits| unsafe { recording.snapshot_now(scope, &self.placement, waits) });
            snapshot = snapshot.or_else(|| {
                let (snapshot, list) = recording.snapshot(scope, placement)?;
                self.lists.push(list);
                Some(snapshot)
            });
        }
        let copied = |cell| Some(StampSource::Copied(snapshot.clone()?, cell));
        for (command, cell) in earlier.into_iter().zip(cells) {
            match snapshot.clone().zip(cell) {
                Some((snapshot, cell)) => self.rescued.push(command.copied_to(snapshot, cell)),
                None => completion::give_up(scope, command),
            }
        }
        for (index, cell) in planned {
            (self.commands[index].stamp_source, self.commands[index].validity) =
                (copied(cell), Validity::Always);
        }
        in_use |= recording.has_twin;
        match (snapshot, recording.history) {
            (Some(snapshot), _) if !recording.has_twin => Validity::After(snapshot),
            (_, History::NeverRun) => Validity::unless(in_use),
            (_, History::Followed(_)) => {
                Validity::unless(in_use || !scope.capturing() || !recording.reset_our_events(scope))
            }
            (_, History::Unknown) => Validity::WhenWaited,
        }
    }

    /// The driver would not run our lists, so nothing is copied or reset.
    pub fn do_without_ours(&mut self, scope: &CallScope) {
        self.rescued.drain(..).for_each(|command| completion::give_up(scope, command));
        self.commands.iter_mut().for_each(|command| command.validity = Validity::WhenWaited);
    }

    /// Follows the call, which has been recorded. `recordings` shows each that it ran to its argument.
    pub fn carry_out(
        self,
        scope: &CallScope,
        answer: &CallResult,
        recordings: impl FnOnce(&dyn Fn(&mut Recording)),
    ) {
        let (mark, accepted) = (Mark::after(self.queue, answer.end), answer.error == 0);
        let (submitted, device) = (mark.time, self.placement.device);
        let mut commands = self.rescued;
        commands.iter_mut().for_each(|command| command.submitted = submitted);
        for Planned { action, stamp_source, validity } in self.commands.into_iter().filter(|_| accepted) {
            let id = scope.submit(
                answer,
                self.placement.handle.key(),
                expectation(scope, stamp_source.is_some()),
                action,
            );
            if let Some(StampSource::Borrowed(event, _)) = stamp_source {
                lock(&event.state).claim = Some((mark, id));
            }
            commands.extend(stamp_source.map(|stamp_source| Submitted {
                kind: None,
                id,
                stamp_source,
                device,
                submitted,
                in_order: false,
                validity,
            }));
        }
        recordings(&|recording| {
            recording.has_run = accepted;
            recording.history =
                if accepted && scope.capturing() { History::Followed(mark) } else { History::Unknown };
            recording.touched.iter().filter(|_| accepted).for_each(Touched::note_run);
        });
        for command in commands {
            // A copy that was appended before the call is made whatever became of that.
            if accepted || command.stamp_source.linked_event().is_some() {
                self.queue.push(scope, command)
            } else {
                completion::give_up(scope, command)
            }
        }
        if accepted && answer.waited {
            sync::after_wait(scope, Some(mark), answer);
        }
    }
}

/// Runs `lists`, or nothing more than the program asked for if `queue` is `None`. `then` gets the answer.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn execute<R: EntryPoint<Output = i32>>(
    scope: &CallScope,
    queue: Option<Handle>,
    args: R,
    lists: &[Handle],
    waits: Option<&[Handle]>,
    with_lists: impl FnOnce(&mut [Handle]) -> R,
    then: impl FnOnce(Option<&'static Queue>, &CallResult),
) -> i32 {
    // SAFETY: the caller's promise.
    let mut run = scope.guarded(|| unsafe { Run::new(scope, queue?, lists, waits) }).flatten();
    let longer = run.as_mut().filter(|run| run.lists.len() > lists.len());
    // SAFETY: the caller's promise, and our lists are closed ones for the same engine.
    let (result, mut answer) =
        unsafe { scope.forward(longer.map_or(args, |run| with_lists(&mut run.lists))) };
    answer.waited = run.as_ref().is_some_and(|run| run.placement.synchronous);
    scope.guarded(|| {
        scope.record(answer);
        let queue = run.as_ref().map(|run| run.queue);
        if let Some(run) = run {
            run.carry_out(scope, &answer, |note| {
                lists.iter().for_each(|&list| _ = with_recording(scope, list, |_, recording| note(recording)))
            });
        }
        then(queue, &answer);
    });
    result
}

impl zeCommandQueueExecuteCommandLists {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        let with_lists = |lists: &mut [Handle]| Self {
            numCommandLists: lists.len() as u32,
            phCommandLists: lists.as_mut_ptr(),
            ..self
        };
        let fence = |queue: Option<&'static Queue>, answer: &CallResult| {
            if answer.error == 0 && self.hFence != Handle::NULL {
                *lock(scope.process().level_zero().fences.entry(self.hFence)) =
                    queue.map(|queue| Mark { queue, time: answer.end });
            }
        };
        // SAFETY: the program's arguments.
        unsafe {
            execute(
                scope,
                Some(self.hCommandQueue),
                self,
                array(self.phCommandLists, self.numCommandLists),
                None,
                with_lists,
                fence,
            )
        }
    }
}

/// For lists that are given to a capturing list. They signal our events unseen.
#[cold]
fn miss(scope: &CallScope, lists: &[Handle]) {
    lists.iter().for_each(|&list| _ = with_recording(scope, list, |_, recording| recording.has_twin = true));
    report_nested(scope);
}

/// Intel's driver runs such work at once, and the API does not say whether it is captured.
pub fn report_nested(scope: &CallScope) {
    scope.writer.untraced(
        "A list or a graph was appended to a list that was capturing. Its commands are not traced.",
    );
}

macro_rules! append_lists {
    ($($call:ident),*) => {$(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                let (list, event, waits) = (self.hCommandListImmediate, self.hSignalEvent, self.phWaitEvents);
                let append = Append { list, event, waits, wait_count: self.numWaitEvents, role: Role::Other };
                let with_lists = |lists: &mut [Handle]| {
                    Self { numCommandLists: lists.len() as u32, phCommandLists: lists.as_mut_ptr(), ..self }
                };
                // SAFETY: the program's arguments.
                unsafe {
                    let mut plan = Plan::new(append);
                    scope.guarded(|| plan.decide(scope));
                    if plan.is_captured() {
                        scope.guarded(|| miss(scope, array(self.phCommandLists, self.numCommandLists)));
                    }
                    let (queue, lists) =
                        (plan.submits().then_some(list), array(self.phCommandLists, self.numCommandLists));
                    execute(scope, queue, self, lists, Some(array(waits, self.numWaitEvents)), with_lists, |_, answer| {
                        plan.carry_out(scope, answer, answer.error == 0, None);
                    })
                }
            }
        }
    )*};
}
append_lists!(
    zeCommandListImmediateAppendCommandListsExp,
    zeCommandListImmediateAppendCommandListsWithParameters
);
