//! What every append has in common. It is made as its [`Plan`] says. Its command then becomes pending, on an
//! immediate list, or is recorded for later, in a regular list or a graph.

use std::sync::Arc;

use xpuprof_wire::record::{Action, Expect};

use super::completion::{StampSource, Submitted, Validity};
use super::event::Event;
use super::plan::{Append, Choice, Plan, Role, Target};
use super::queue::Mark;
use super::{Handle, graph, list, sync};
use crate::features::sampling::Sampler;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::{CallResult, CallScope};
use crate::sys::sync::lock;

/// `with_event` gives the program's arguments with another event to signal, and `action` describes the
/// command, if it is work, once the driver has accepted it. Sampling asks it of a launch beforehand too.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
#[inline(always)]
pub unsafe fn append<R: EntryPoint<Output = i32>>(
    scope: &CallScope,
    append: Append,
    with_event: impl FnOnce(Handle) -> R,
    action: impl Fn() -> Option<Action>,
) -> i32 {
    let mut plan = Plan::new(append);
    // SAFETY: the caller's promise.
    scope.guarded(|| unsafe {
        if let Some(sampler) = Sampler::of(scope) {
            plan.consult(sampler, &action);
        }
        plan.decide(scope);
    });
    let event = if let Choice::Ours(pooled) = &plan.choice { pooled.event } else { append.event };
    let (args, address, mut accepted) = (with_event(event), scope.driver.function(R::ID), false);
    // SAFETY: the caller's promise, and `event` is the program's or ours.
    let (result, mut answer) = scope.time::<R>(|| unsafe {
        let outcome = args.call(address);
        accepted = outcome.1 == 0;
        if accepted && event != append.event && append.event != Handle::NULL {
            return plan.relay.append(scope, append.list, event, append.event);
        }
        outcome
    });
    answer.waited = matches!(plan.target, Target::Immediate { synchronous: true, .. });
    scope.guarded(|| {
        plan.record_and_carry_out(scope, &answer, accepted, if accepted { action() } else { None }.as_ref());
    });
    result
}

impl Plan {
    #[cold]
    #[inline(never)]
    fn consult(&mut self, sampler: &'static Sampler, action: &dyn Fn() -> Option<Action>) {
        if matches!(self.append.role, Role::Work(kernel) if kernel != Handle::NULL)
            && let Some(Action::Kernel { kernel, global, local }) = action()
        {
            self.sample = sampler.choose(kernel, global, local);
        }
    }

    /// Follows an append that the driver has accepted, and that does not run now.
    #[inline(never)]
    fn record(&mut self, scope: &CallScope, action: Option<Action>) {
        match self.target {
            Target::Regular => {
                list::with_recording(scope, self.append.list, |placement, recording| {
                    recording.add(self, placement.chains(), action)
                });
            }
            Target::Graph { capture, chains } => {
                if let Some(graph) = graph::of_capture(scope, capture) {
                    lock(&graph).recording().add(self, chains, action);
                }
                if let Some(event) = self.event.filter(|_| self.append.role != Role::Reset) {
                    lock(&event.state).capture = capture;
                }
            }
            _ => {}
        }
    }

    /// Notes what the program's event now stands for. If that event has a part in the timestamps of the command with
    /// this `id`, enters the command.
    #[inline(never)]
    fn bind(&mut self, scope: &CallScope, event: &'static Event, mark: Mark, id: Option<u64>) {
        let Target::Immediate { device, in_order, .. } = self.target else { return };
        let covers = in_order || self.append.role == Role::Barrier || matches!(self.choice, Choice::Ours(_));
        let claimant = id.filter(|_| matches!(self.choice, Choice::Theirs { .. }));
        event.note_append(covers.then_some(mark), claimant.map(|id| (mark, id)));
        let shared = match self.choice {
            Choice::Theirs { spent } => {
                Some((StampSource::Borrowed(event, self.append.event), Validity::unless(spent)))
            }
            _ if self.kind.borrows_stamps() => {
                let substitute = self.choice.take().map(Arc::new);
                event.lend(substitute.clone());
                substitute.map(|pooled| (StampSource::Lent(pooled), Validity::Always))
            }
            _ => None,
        };
        if let Some((id, (stamp_source, validity))) = id.zip(shared) {
            let (kind, submitted) = (self.sample.kind, mark.time);
            mark.queue
                .push(scope, Submitted { id, stamp_source, device, kind, submitted, in_order, validity });
        }
    }

    #[inline(never)]
    fn record_and_carry_out(
        &mut self,
        scope: &CallScope,
        answer: &CallResult,
        accepted: bool,
        action: Option<&Action>,
    ) {
        scope.record_in_line(*answer);
        self.carry_out(scope, answer, accepted, action);
    }

    /// Follows the append, whose call has been recorded.
    #[inline(always)]
    pub fn carry_out(
        &mut self,
        scope: &CallScope,
        answer: &CallResult,
        accepted: bool,
        action: Option<&Action>,
    ) {
        let Append { list, role, .. } = self.append;
        let Target::Immediate { queue, device, in_order, .. } = self.target else {
            if accepted {
                self.record(scope, action.copied());
            }
            return;
        };
        let mark = Mark::after(queue, answer.end);
        if let Some(rescued) = self.rescued.take() {
            queue.push(scope, Submitted { submitted: mark.time, ..*rescued });
        }
        if !accepted {
            return;
        }
        let expect = match expectation(scope, !matches!(self.choice, Choice::Nowhere) || !self.sample.timed) {
            Expect::Completion => self.sample.expect(),
            untimed => untimed,
        };
        let id = action
            .filter(|_| scope.capturing())
            .map(|&action| scope.submit(answer, list.key(), expect, action));
        if let Some(event) = self.event.filter(|_| role != Role::Reset) {
            self.bind(scope, event, mark, id);
        }
        if let Some(pooled) = self.choice.take()
            && let Some(id) = id
        {
            let (stamp_source, kind, submitted) = (StampSource::Own(pooled), self.sample.kind, mark.time);
            queue.push(
                scope,
                Submitted { id, stamp_source, device, kind, submitted, in_order, validity: Validity::Always },
            );
        }
        if answer.waited {
            sync::after_wait(scope, Some(mark), answer);
        }
    }
}

#[inline]
pub fn expectation(scope: &CallScope, has_stamps: bool) -> Expect {
    match has_stamps {
        true => Expect::Completion,
        false if scope.process().settings.host_only => Expect::HostOnly,
        false => Expect::NoStamps,
    }
}
