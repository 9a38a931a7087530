//! Running regular lists, on a queue or from an immediate list, and graphs. Each run submits each recorded command anew.

use std::sync::Arc;

use xpuprof_wire::record::Action;

use super::append::expectation;
use super::completion::{self, Probe, Submitted, Trust, Waited};
use super::list::with_recording;
use super::plan::{Append, Plan, Role, report_unknown_list};
use super::queue::{Mark, Queue, Site};
use super::recording::{History, Recording, Source, Touched};
use super::rows::*;
use super::snapshot::Snapshot;
use super::{Handle, sync};
use crate::process::lock;
use crate::row::{Row, array};
use crate::scope::{Answer, Scope};

/// A command that is about to be submitted.
struct Planned {
    action: Action,
    probe: Option<Probe>,
    trust: Trust,
}

/// One call's work.
pub struct Run<'a> {
    queue: &'static Queue,
    pub site: Site,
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
        scope: &Scope,
        queue: Handle,
        lists: &[Handle],
        waits: Option<&'a [Handle]>,
    ) -> Option<Self> {
        let Some((queue, site)) =
            Queue::find(scope, queue).and_then(|queue| Some((queue, (*lock(&queue.site))?)))
        else {
            report_unknown_list(scope);
            return None;
        };
        let waits = waits.filter(|_| site.in_order);
        let mut run =
            Self { queue, site, waits, lists: Vec::new(), commands: Vec::new(), rescued: Vec::new() };
        for &list in lists {
            with_recording(scope, list, |site, recording| run.add(scope, site, recording));
            run.lists.push(list);
        }
        Some(run)
    }

    /// `site` is the recording's list, or the immediate list that runs a graph.
    pub fn add(&mut self, scope: &Scope, site: &Site, recording: &mut Recording) {
        let trust = self.make_way(scope, site, recording);
        recording.has_run = true;
        for command in recording.commands.iter().filter(|_| scope.capturing()) {
            let (probe, trust) = match &command.source {
                Source::Nowhere => (None, Trust::Always),
                Source::Ours(lease) => (Some(Probe::Recorded(lease.clone())), trust.clone()),
                Source::Copied(snapshot) => (Some(Probe::Copied(snapshot.clone(), 0)), trust.clone()),
                Source::Theirs(place) => {
                    let touched = &recording.touched[*place];
                    let state = touched.state();
                    let again = self.lists.contains(&site.handle);
                    (
                        state.map(|state| Probe::Borrowed(touched.event, state.handle)),
                        Trust::unless(again || state.is_some_and(|state| state.spent)),
                    )
                }
            };
            self.commands.push(Planned { action: command.action, probe, trust });
        }
    }

    /// Saves all unread timestamps that the list would wipe. Returns what its events of ours will be worth.
    fn make_way(&mut self, scope: &Scope, site: &Site, recording: &mut Recording) -> Trust {
        let mut earlier = recording.unfinished(scope);
        let mut in_use = !earlier.is_empty() || self.lists.contains(&site.handle);
        earlier.extend(recording.touched.iter().filter_map(|touched| touched.release(scope)));
        // Only a list that is in this call twice, or that shares an event with another in it, has these.
        let is_shared = |probe: &Probe| in_use || matches!(probe, Probe::Borrowed(..));
        let mut cursor = 0;
        let mut cell_of = |probe: &Probe| recording.cell_of(probe, &mut cursor);
        let cells: Vec<_> = earlier.iter().map(|command| cell_of(&command.probe)).collect();
        let planned: Vec<_> = (self.commands.iter().enumerate())
            .filter_map(|(index, command)| {
                Some((index, cell_of(command.probe.as_ref().filter(|probe| is_shared(probe))?)?))
            })
            .collect();

        in_use |= recording.may_be_watched();
        let must_reset = in_use && scope.capturing() && !recording.has_twin;

        let mut snapshot: Option<Arc<Snapshot>> = None;
        if must_reset || !earlier.is_empty() || !planned.is_empty() {
            // This frees the snapshots of runs that have ended.
            completion::collect(scope, self.queue, Waited::Perhaps);
            // What must come between the lists of this call cannot be appended before it.
            let waits = self.waits.filter(|_| planned.is_empty() && !self.lists.contains(&site.handle));
            // SAFETY: the promise made to `new`.
            snapshot = waits.and_then(|waits| unsafe { recording.snapshot_now(scope, &self.site, waits) });
            snapshot = snapshot.or_else(|| {
                let (snapshot, list) = recording.snapshot(scope, site)?;
                self.lists.push(list);
                Some(snapshot)
            });
        }
        let copied = |cell| Some(Probe::Copied(snapshot.clone()?, cell));
        for (command, cell) in earlier.into_iter().zip(cells) {
            match snapshot.clone().zip(cell) {
                Some((snapshot, cell)) => self.rescued.push(command.copied_to(snapshot, cell)),
                None => completion::give_up(scope, command),
            }
        }
        for (index, cell) in planned {
            (self.commands[index].probe, self.commands[index].trust) = (copied(cell), Trust::Always);
        }
        in_use |= recording.has_twin;
        match (snapshot, recording.history) {
            (Some(snapshot), _) if !recording.has_twin => Trust::After(snapshot),
            (_, History::NeverRun) => Trust::unless(in_use),
            (_, History::Followed(_)) => {
                Trust::unless(in_use || !scope.capturing() || !recording.reset_our_events(scope))
            }
            (_, History::Unknown) => Trust::WhenWaited,
        }
    }

    /// The driver would not run our lists, so nothing is copied or reset.
    pub fn do_without_ours(&mut self, scope: &Scope) {
        self.rescued.drain(..).for_each(|command| completion::give_up(scope, command));
        self.commands.iter_mut().for_each(|command| command.trust = Trust::WhenWaited);
    }

    /// Follows the call, which has been recorded. `recordings` shows each that it ran to its argument.
    pub fn carry_out(self, scope: &Scope, answer: &Answer, recordings: impl FnOnce(&dyn Fn(&mut Recording))) {
        let (mark, accepted) = (Mark::after(self.queue, answer.end), answer.error == 0);
        let (submitted, device) = (mark.time, self.site.device);
        let mut commands = self.rescued;
        commands.iter_mut().for_each(|command| command.submitted = submitted);
        for Planned { action, probe, trust } in self.commands.into_iter().filter(|_| accepted) {
            let id =
                scope.submit(answer, self.site.handle.key(), expectation(scope, probe.is_some()), action);
            if let Some(Probe::Borrowed(event, _)) = probe {
                lock(&event.state).claim = Some((mark, id));
            }
            commands.extend(probe.map(|probe| Submitted {
                kind: None,
                id,
                probe,
                device,
                submitted,
                in_order: false,
                trust,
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
            if accepted || command.probe.linked_event().is_some() {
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
/// As for [`Row::intercept`].
unsafe fn execute<R: Row<Output = i32>>(
    scope: &Scope,
    queue: Option<Handle>,
    args: R,
    lists: &[Handle],
    waits: Option<&[Handle]>,
    with_lists: impl FnOnce(&mut [Handle]) -> R,
    then: impl FnOnce(Option<&'static Queue>, &Answer),
) -> i32 {
    // SAFETY: the caller's promise.
    let mut run = scope.contain(|| unsafe { Run::new(scope, queue?, lists, waits) }).flatten();
    let longer = run.as_mut().filter(|run| run.lists.len() > lists.len());
    // SAFETY: the caller's promise, and our lists are closed ones for the same engine.
    let (result, mut answer) =
        unsafe { scope.forward(longer.map_or(args, |run| with_lists(&mut run.lists))) };
    answer.waited = run.as_ref().is_some_and(|run| run.site.synchronous);
    scope.contain(|| {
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
    pub unsafe fn intercept(self, scope: &Scope) -> i32 {
        let with_lists = |lists: &mut [Handle]| Self {
            numCommandLists: lists.len() as u32,
            phCommandLists: lists.as_mut_ptr(),
            ..self
        };
        let fence = |queue: Option<&'static Queue>, answer: &Answer| {
            if answer.error == 0 && self.hFence != Handle::NULL {
                *lock(scope.process().level_zero.fences.entry(self.hFence)) =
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
fn miss(scope: &Scope, lists: &[Handle]) {
    lists.iter().for_each(|&list| _ = with_recording(scope, list, |_, recording| recording.has_twin = true));
    report_nested(scope);
}

/// Intel's driver runs such work at once, and the API does not say whether it is captured.
pub fn report_nested(scope: &Scope) {
    scope.outlet.untraced(
        "A list or a graph was appended to a list that was capturing. Its commands are not traced.",
    );
}

macro_rules! append_lists {
    ($($row:ident),*) => {$(
        impl $row {
            pub unsafe fn intercept(self, scope: &Scope) -> i32 {
                let (list, event, waits) = (self.hCommandListImmediate, self.hSignalEvent, self.phWaitEvents);
                let append = Append { list, event, waits, wait_count: self.numWaitEvents, role: Role::Other };
                let with_lists = |lists: &mut [Handle]| {
                    Self { numCommandLists: lists.len() as u32, phCommandLists: lists.as_mut_ptr(), ..self }
                };
                // SAFETY: the program's arguments.
                unsafe {
                    let mut plan = Plan::new(append);
                    scope.contain(|| plan.decide(scope));
                    if plan.is_captured() {
                        scope.contain(|| miss(scope, array(self.phCommandLists, self.numCommandLists)));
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
