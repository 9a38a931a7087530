//! The event model: what a live run or a trace reader tells everything downstream.
//!
//! A stream is one [`Start`], any number of [`Event`]s, and one [`End`]. Ids of each kind count up from
//! zero, and each is defined before its first use. Timed events arrive in no particular order, but for
//! the promise of [`Sink::advance`].

mod allocation;
mod run;
mod stack;
mod transfers;
mod work;

use serde::{Deserialize, Serialize};

pub use allocation::*;
pub use run::*;
pub use stack::*;
pub use transfers::*;
pub use work::*;

/// Nanoseconds on the host's clock, from [`Start::base_ns`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    /// Before any other. Where a latest time is updated for each event, it is cheaper to compare than `None`.
    pub const NEVER: Self = Self(i64::MIN);
    const BOUND: i64 = 1 << 61;

    /// Within about 70 years of zero, so that sums and differences cannot overflow. Readers yield no other.
    pub fn is_sane(self) -> bool {
        (1 - Self::BOUND..Self::BOUND).contains(&self.0)
    }

    /// The span that begins at this sane time, if its end is sane too.
    #[inline]
    pub fn lasting(self, ns: u64) -> Option<Span> {
        (ns < (Self::BOUND - self.0) as u64).then(|| Span { start: self, end: Self(self.0 + ns as i64) })
    }

    /// Zero if `end` is earlier.
    #[inline]
    pub fn ns_until(self, end: Self) -> u64 {
        end.0.max(self.0).wrapping_sub(self.0) as u64
    }
}

/// A stretch of time. `end` is never before `start`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: Time,
    pub end: Time,
}

impl Span {
    pub fn is_sane(self) -> bool {
        self.start.is_sane() && self.end.is_sane() && self.start <= self.end
    }

    #[inline]
    pub fn duration_ns(self) -> u64 {
        self.end.0.abs_diff(self.start.0)
    }
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
ids!(ProcessId, ThreadId, DeviceId, QueueId, KernelId, FunctionId, LabelId, FrameId, StackId);
// No event has this one: a `StackTree` numbers the lines of the user's own code.
ids!(LineId);

/// Joins a call to the work that it submitted. Unique in a stream, and never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Correlation(pub u64);

/// Where events go.
pub trait Sink {
    fn event(&mut self, event: Event);

    /// Promises that no later call, work or memory event starts before `watermark`. A command that never
    /// completes holds the watermark back for ever, so a sink must bound its memory by other means too.
    /// A [`Range`] or a [`RuntimeCall`] is known only once it ends, so it may start before the watermark.
    fn advance(&mut self, watermark: Time);
}

/// Compact captures store the rare kinds as JSON, so the names that serde gives them are part of that format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[repr(u8)]
pub enum Event {
    Process(ProcessId, Process),
    Thread(ThreadId, Thread),
    Device(DeviceId, Device),
    Queue(QueueId, Queue),
    Kernel(KernelId, Kernel),
    Function(FunctionId, Function),
    #[serde(skip)]
    Call(Call),
    #[serde(skip)]
    Work(Work),
    #[serde(skip)]
    Memory(Memory),
    #[serde(skip)]
    Tally(Tally),
    OpenCall(OpenCall),
    Label(LabelId, Label),
    #[serde(skip)]
    Range(Range),
    Frame(FrameId, Frame),
    Stack(StackId, Stack),
    SourceFile(SourceFile),
    #[serde(skip)]
    HostSample(HostSample),
    #[serde(skip)]
    Allocation(Allocation),
    #[serde(skip)]
    Free(Free),
    #[serde(skip)]
    Dependency(Dependency),
    #[serde(skip)]
    RuntimeCall(RuntimeCall),
    Access(BufferAccess),
    Check(TransferCheck),
    Waste(Waste),
}

impl Event {
    /// Where an event is on the timeline. Definitions and tallies have no place on it.
    #[inline(always)]
    pub fn span(&self) -> Option<Span> {
        let instant = |time| Span { start: time, end: time };
        match self {
            Self::Call(call) => Some(call.span),
            Self::OpenCall(call) => Some(call.span),
            Self::Range(range) => Some(range.span),
            Self::RuntimeCall(call) => Some(call.span),
            Self::Dependency(dependency) => Some(instant(dependency.time)),
            Self::Check(check) => Some(instant(check.span.end)),
            Self::Access(access) => Some(instant(access.time)),
            Self::Memory(Memory { time, .. })
            | Self::HostSample(HostSample { time, .. })
            | Self::Allocation(Allocation { time, .. })
            | Self::Free(Free { time, .. }) => Some(instant(*time)),
            Self::Work(work) => Some(work.span()),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn start(&self) -> Option<Time> {
        self.span().map(|span| span.start)
    }

    /// Drops it, at no cost for the kinds that come by the million and own nothing.
    #[inline(always)]
    pub(crate) fn discard(self) {
        if matches!(self, Self::Work(_) | Self::Call(Call { error: None, .. })) {
            std::mem::forget(self);
        }
    }
}

/// One program image that called a GPU API. After `exec`, two share a pid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// Quoted, as [`Start::command`] is.
    pub command: String,
}

impl Process {
    /// Its command, or words in place of one that is not known.
    pub fn title(&self) -> &str {
        if self.command.trim().is_empty() { "unnamed process" } else { &self.command }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    pub process: ProcessId,
    pub tid: u32,
    pub name: String,
}

impl Thread {
    pub fn title(&self) -> &str {
        if self.name.trim().is_empty() { "unnamed thread" } else { &self.name }
    }
}

/// A whole device. Processes that use the same one share its id; its parts are [`Queue::tile`]s.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    /// The API that reaches it, as shown to the user.
    pub api: String,
    pub driver: String,
    pub memory_bytes: Option<u64>,
    /// It has memory of its own, which copies reach over a bus. In other tools' traces this goes by its name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub discrete: bool,
}

impl Device {
    pub fn title(&self) -> &str {
        if self.name.trim().is_empty() { "unnamed device" } else { &self.name }
    }
}

/// A track of device work. A destroyed queue's id may go on to a later queue that is just like it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Queue {
    pub process: ProcessId,
    pub device: DeviceId,
    pub in_order: bool,
    pub tile: Option<u32>,
    pub engine: Option<Engine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Engine {
    pub kind: EngineKind,
    /// Which engine of its kind.
    pub index: u32,
}

impl Engine {
    pub(crate) fn label(self) -> String {
        match self.kind {
            EngineKind::Compute => format!("compute {}", self.index),
            EngineKind::Copy => format!("copy {}", self.index),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EngineKind {
    Compute,
    Copy,
}

/// Two ids may carry one name, with different resources. Summaries go by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kernel {
    /// As the driver gave it, mangled or not.
    pub name: String,
    pub resources: Option<Resources>,
    /// What it communicates, where another tool's trace tells that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collective: Option<Box<Collective>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Collective {
    /// As that tool spells it.
    pub name: String,
    pub bytes: Option<u64>,
    /// How many take part.
    pub ranks: Option<u32>,
}

/// What the compiler gave a kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Resources {
    pub simd_width: u32,
    /// What a work group shares. In CUDA's words that is shared memory, static and dynamic together.
    pub local_bytes: u32,
    pub spill_bytes: u32,
    /// For each thread.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub registers: Option<u32>,
    /// The part of `local_bytes` that the launch asked for. The rest is static.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dynamic_local_bytes: Option<u32>,
}

/// An entry point of a GPU API.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Hands work to a device.
    Submit,
    /// Waits for a device.
    Sync,
    /// Compiles or links device code.
    Build,
    Allocate,
    Free,
    Other,
    /// Belongs to a runtime above the GPU API, and has only [`RuntimeCall`]s.
    Runtime,
}

/// A host call that returned. One thread's calls nest or follow each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub thread: ThreadId,
    pub function: FunctionId,
    pub span: Span,
    pub correlation: Correlation,
    /// The name of the error that it returned.
    pub error: Option<Box<str>>,
    /// It waited for the device: a sync, or a blocking transfer.
    pub waited: bool,
    /// The size of an allocation, or of the code that was built.
    pub bytes: Option<u64>,
    /// It built what an earlier call of its process had: the same code, with the same options, for the same devices.
    pub rebuilt: bool,
    /// Who made it, if the run recorded that.
    pub stack: Option<StackId>,
}

/// A command waited for another's event. Both are named by their [`Work::flow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub before: Correlation,
    pub after: Correlation,
    /// Where `after` is on the timeline. It is reported just before that.
    pub time: Time,
}

/// A call of a runtime that is built on a GPU API. The calls that it made nest within it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeCall {
    pub thread: ThreadId,
    pub function: FunctionId,
    pub span: Span,
    /// What is left of it without the calls within it, tallied ones too, and the profiler's own work.
    pub self_ns: u64,
    pub error: Option<Box<str>>,
}

/// A call that had not returned when its process, or the run, ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenCall {
    pub thread: ThreadId,
    pub function: FunctionId,
    /// From the call's start to the end of its process.
    pub span: Span,
}

/// What ranges are called. Define it as early as it is known, before the work that its ranges hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    /// Who made it: an ITT domain, or another profiler's category. May be empty.
    pub domain: String,
}

/// A stretch of a host thread that the program named: a step, an operator. It holds the work that the thread
/// submitted from its start up to, but not at, its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub thread: ThreadId,
    pub label: LabelId,
    pub span: Span,
    /// It was still open when its process, or capture, ended.
    pub unfinished: bool,
    /// It may partly overlap its thread's other ranges and calls. Those that do not cross nest or follow each other.
    pub crosses: bool,
}

/// Calls that are not on the timeline. They add to the function's [`Call`]s, and to its other tallies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    pub function: FunctionId,
    pub count: u64,
    pub total_ns: u64,
    pub min_ns: u64,
    pub max_ns: u64,
    pub errors: u64,
    pub last_error: Option<Box<str>>,
}

/// How much of a device's memory the run's processes hold from `time` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub device: DeviceId,
    pub time: Time,
    pub bytes: u64,
    /// Some of it belongs to a context of several devices and may live on another: `bytes` is at most.
    pub upper_bound: bool,
}
