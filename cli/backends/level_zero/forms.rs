//! The forms of Level Zero that the self-test tries: each kind of list, command and event, in the combinations
//! that runtimes use or that the tracer treats apart.

use crate::device::self_test::{CommandKind, FormSpec, MANY};

#[derive(Clone, Copy)]
pub struct Form {
    pub list: List,
    pub command: Command,
    pub event: Option<Event>,
}

/// Each is out of order, unless it says otherwise.
#[derive(Clone, Copy, PartialEq)]
pub enum List {
    Immediate,
    InOrder,
    Synchronous,
    CopyEngine,
    /// Recorded once, and run after each wait.
    Regular,
    RegularInOrder,
    RegularCopyEngine,
    /// Submitted a second time with no wait between.
    RunTwice,
    RunTwiceInOrder,
    /// Reset and recorded for each run, and waited for by a fence.
    Rerecorded,
    /// A regular list that an immediate list runs, both in order. The event is the whole run's.
    Appended,
    /// Recorded with other arguments or group counts than it runs with.
    Mutable,
    /// Captured on an in-order list. The event is the whole replay's.
    Graph,
    /// The same, by Intel's earlier extension.
    IntelGraph,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Kernel,
    Cooperative,
    Indirect,
    WithArguments,
    WithParameters,
    Copy,
    Fill,
    Download,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub source: Source,
    pub has_stamps: bool,
    pub lifetime: Lifetime,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Pool,
    /// Counter-based, by Intel's extension, as SYCL makes them.
    Counter,
    CoreCounter,
    CounterPool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lifetime {
    /// Each command has its own, which serves again after the wait.
    Kept,
    /// Two serve all commands in turn, in flight.
    Reused,
    /// Made for one command. A pool's is destroyed after the wait, and a counter-based one in flight.
    Destroyed,
    /// The list resets it after its command.
    Reset,
}

impl List {
    pub fn is_in_order(self) -> bool {
        matches!(self, Self::InOrder | Self::RegularInOrder | Self::RunTwiceInOrder) || self.runs_as_one()
    }

    pub fn runs_as_one(self) -> bool {
        matches!(self, Self::Appended | Self::Graph | Self::IntelGraph)
    }

    /// Its work goes to a queue, and not to an immediate list.
    pub fn has_queue(self) -> bool {
        !matches!(self, Self::Immediate | Self::InOrder | Self::Synchronous | Self::CopyEngine)
            && !self.runs_as_one()
    }

    pub fn runs(self) -> usize {
        if matches!(self, Self::RunTwice | Self::RunTwiceInOrder) { 2 } else { 1 }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Immediate => "immediate",
            Self::InOrder => "immediate-in-order",
            Self::Synchronous => "immediate-synchronous",
            Self::CopyEngine => "immediate-copy-engine",
            Self::Regular => "regular",
            Self::RegularInOrder => "regular-in-order",
            Self::RegularCopyEngine => "regular-copy-engine",
            Self::RunTwice => "run-twice",
            Self::RunTwiceInOrder => "run-twice-in-order",
            Self::Rerecorded => "rerecorded",
            Self::Appended => "appended",
            Self::Mutable => "mutable",
            Self::Graph => "graph",
            Self::IntelGraph => "intel-graph",
        }
    }
}

impl Event {
    const fn of(source: Source) -> Self {
        Self { source, has_stamps: false, lifetime: Lifetime::Kept }
    }

    const fn stamped(self) -> Self {
        Self { has_stamps: true, ..self }
    }

    const fn that_is(self, lifetime: Lifetime) -> Self {
        Self { lifetime, ..self }
    }

    /// Whether the host can wait for it, and read it after that.
    pub fn outlasts_command(self) -> bool {
        self.lifetime != Lifetime::Reset
            && (self.lifetime != Lifetime::Destroyed || self.source == Source::Pool)
    }

    fn name(self) -> String {
        let source = match (self.source, self.has_stamps) {
            (Source::Pool, false) => "plain",
            (Source::Pool, true) => "timestamp",
            (Source::Counter, false) => "counter",
            (Source::Counter, true) => "counter-ts",
            (Source::CoreCounter, false) => "core-counter",
            (Source::CoreCounter, true) => "core-counter-ts",
            (Source::CounterPool, false) => "pool-counter",
            (Source::CounterPool, true) => "pool-counter-ts",
        };
        let lifetime = match self.lifetime {
            Lifetime::Kept => "",
            Lifetime::Reused => "-reused",
            Lifetime::Destroyed => "-destroyed",
            Lifetime::Reset => "-reset",
        };
        format!("{source}{lifetime}")
    }
}

/// The newest come last, since the self-test gives up on a device that keeps hanging.
pub fn forms() -> Vec<Form> {
    use Command::*;
    use Lifetime::{Destroyed, Reset, Reused};
    let (plain, counter) = (Event::of(Source::Pool), Event::of(Source::Counter));
    let (timestamp, counter_ts) = (plain.stamped(), counter.stamped());
    let (core, pool) = (Event::of(Source::CoreCounter), Event::of(Source::CounterPool));

    let mut forms = Vec::new();
    let mut add = |list, commands: &[Command], with_none: bool, events: &[Event]| {
        for &command in commands {
            let events = events.iter().copied().map(Some).chain(with_none.then_some(None));
            forms.extend(events.map(|event| Form { list, command, event }));
        }
    };
    add(List::Immediate, &[Kernel], true, &[timestamp, plain]);
    add(List::Immediate, &[Kernel], false, &[timestamp.that_is(Destroyed), plain.that_is(Destroyed)]);
    add(List::Immediate, &[Kernel], false, &[timestamp.that_is(Reset), plain.that_is(Reset)]);
    add(List::Immediate, &[Cooperative, Indirect, Copy], true, &[timestamp]);
    add(List::Immediate, &[Fill, Download], false, &[timestamp, plain]);
    add(List::Synchronous, &[Kernel], true, &[]);
    add(List::CopyEngine, &[Copy], true, &[timestamp]);
    add(List::CopyEngine, &[Fill, Download], false, &[plain]);
    add(List::Regular, &[Kernel], true, &[timestamp, plain]);
    add(List::Regular, &[Indirect, Copy], true, &[]);
    add(List::RegularCopyEngine, &[Copy], true, &[timestamp]);
    add(List::Rerecorded, &[Kernel], true, &[timestamp, plain]);
    add(List::RunTwice, &[Kernel], true, &[plain.that_is(Reset)]);
    add(List::InOrder, &[Kernel], true, &[timestamp, plain, counter_ts, counter]);
    add(List::InOrder, &[Kernel], false, &[counter_ts.that_is(Reused), counter.that_is(Reused)]);
    add(List::InOrder, &[Kernel], false, &[counter_ts.that_is(Destroyed), counter.that_is(Destroyed)]);
    add(List::InOrder, &[Kernel], false, &[core.stamped(), core, pool.stamped(), pool]);
    add(List::InOrder, &[WithArguments], true, &[counter_ts, counter]);
    add(List::InOrder, &[WithParameters, Copy, Fill, Download], false, &[counter]);
    add(List::RegularInOrder, &[Kernel], true, &[timestamp, plain, counter_ts, counter]);
    add(List::RunTwiceInOrder, &[Kernel], true, &[]);
    add(List::Appended, &[Kernel], true, &[counter]);
    add(List::Mutable, &[Kernel], true, &[timestamp]);
    add(List::Graph, &[Kernel], true, &[counter]);
    add(List::IntelGraph, &[Kernel], true, &[counter]);
    forms
}

pub fn specs() -> Vec<FormSpec> {
    let spec = |Form { list, command, event }| {
        let (command, effect) = match command {
            Command::Kernel => ("kernel", CommandKind::Kernel),
            Command::Cooperative => ("cooperative", CommandKind::Kernel),
            Command::Indirect => ("indirect", CommandKind::Kernel),
            Command::WithArguments => ("with-arguments", CommandKind::Kernel),
            Command::WithParameters => ("with-parameters", CommandKind::Kernel),
            Command::Copy => ("copy", CommandKind::Copy),
            Command::Fill => ("fill", CommandKind::Fill),
            Command::Download => ("download", CommandKind::Download),
        };
        FormSpec {
            name: format!("{}/{command}/{}", list.name(), event.map_or("no-event".into(), Event::name)),
            effect,
            runs: list.runs(),
            // The tracer saves only so many timestamps at a time from an immediate list that resets them.
            gated: if event.is_some_and(|event| event.has_stamps && event.lifetime == Lifetime::Reset) {
                64
            } else {
                MANY
            },
            has_stamps: event.is_some_and(|event| event.has_stamps && event.outlasts_command()),
            may_batch: false,
        }
    };
    forms().into_iter().map(spec).collect()
}
