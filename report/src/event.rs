//! The event model: what a live run or a trace reader tells everything downstream.
//!
//! A stream is one [`Start`], any number of [`Event`]s, and one [`End`]. Ids of each kind count up from
//! zero, and each is defined before its first use. Timed events arrive in no particular order, but for
//! the promise of [`Sink::advance`].

use serde::{Deserialize, Serialize};

use crate::buffers::{Access, Check, Waste};

/// Nanoseconds on the host's clock, from [`Start::base_ns`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    /// Within about 70 years of zero, so that sums and differences cannot overflow. Readers yield no other.
    pub fn is_sane(self) -> bool {
        self.0.unsigned_abs() < 1 << 61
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
ids!(ProcessId, ThreadId, DeviceId, QueueId, KernelId, FunctionId, LabelId, SiteId);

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

/// What is known of a run before it begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    /// The zero of [`Time`], in nanoseconds of `CLOCK_REALTIME`.
    pub base_ns: i64,
    pub time: Time,
    /// The command line, quoted as a shell would take it.
    pub command: String,
    pub host: String,
    pub rank: Option<Rank>,
}

impl Start {
    /// The base time that torch.profiler takes for a run at `ns` of `CLOCK_REALTIME`: the latest multiple of about
    /// three months, so that nanoseconds from it fit in a double.
    pub fn base_before(ns: i64) -> i64 {
        ns - ns % 7_889_238_000_000_000
    }
}

/// A run's place in a job of several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rank {
    pub rank: u32,
    pub world_size: Option<u32>,
}

/// What is known of a run only once it is over.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    pub time: Time,
    /// `None` when the program's end was not seen.
    pub exit: Option<Exit>,
    /// Records that the library had to drop, or that the collector found damaged.
    pub lost_records: u64,
    /// Processes that made GPU calls that were not traced: tracing failed, stopped early or ended before them.
    #[serde(default)]
    pub untraced_processes: u64,
    /// How long the program's threads waited for room in their rings, summed.
    pub stalled_ns: u64,
    /// About how long they spent in the tracer's own code, stalls included; `None` if that is not known.
    #[serde(default)]
    pub tracing_ns: Option<u64>,
    /// What timing adds to a small command, where the tracer measured that; the least if it varied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timing_cost_ns: Option<u64>,
    /// The same for one whose call waits for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocking_cost_ns: Option<u64>,
    /// Commands were left out, by a filter, a window, a pause or a cut, or the program was slowed to debug it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub altered: bool,
    /// It was made from a file whose timeline lacks the end of its run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    /// Whole sentences that the user must see: what was not traced, and why.
    pub notices: Vec<String>,
}

impl End {
    /// That of a run of which nothing is known but when it ended.
    pub fn at(time: Time) -> Self {
        Self { time, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

/// Compact captures store the rare kinds as JSON, so the names that serde gives them are part of that format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    Site(SiteId, Site),
    #[serde(skip)]
    Dependency(Dependency),
    #[serde(skip)]
    RuntimeCall(RuntimeCall),
    Access(Access),
    Check(Check),
    Waste(Waste),
}

impl Event {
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
}

/// What the compiler gave a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Resources {
    pub simd_width: u32,
    pub local_bytes: u32,
    pub spill_bytes: u32,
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
    pub site: Option<SiteId>,
}

/// Where in the program calls come from. Two ids may share a frame, and differ in its callers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// The innermost that is not the profiler's, a loader's or a runtime's.
    pub frame: Frame,
    /// The next few, inner first.
    pub callers: Vec<Frame>,
}

/// One call in native code.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// The path of the library or the executable. Empty for code that no file holds.
    pub library: String,
    /// An address within the call instruction, as the file numbers them.
    pub offset: u64,
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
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

/// One command given to a device. It is reported once, timed or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work {
    pub queue: QueueId,
    pub command: Command,
    pub timing: Timing,
    /// The thread whose call submitted it, and when that call began.
    pub thread: ThreadId,
    pub submitted: Time,
    /// That call's correlation. One call may submit many commands.
    pub correlation: Correlation,
    /// Unique to this command: `correlation` for a call's first, an unused number for the others.
    pub flow: Correlation,
    /// Who asked for it, if the run recorded that. For a recorded list, that is who appended it.
    pub site: Option<SiteId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Kernel {
        kernel: KernelId,
        shape: Option<Shape>,
    },
    /// A recorded sequence that the device ran, and that is timed, as one. `name` tells what it holds.
    Batch {
        name: KernelId,
    },
    /// Sizes are `None` where the API does not tell them.
    Copy {
        direction: Direction,
        bytes: Option<u64>,
        /// `None` unless it is between the host and a device, and its host side is known.
        host: Option<HostMemory>,
    },
    Fill {
        bytes: Option<u64>,
    },
    Map {
        bytes: Option<u64>,
    },
    Unmap {
        bytes: Option<u64>,
    },
    /// A migration or prefetch.
    Migrate {
        direction: Direction,
        bytes: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostMemory {
    /// The program's own, which a driver must stage or pin for each copy.
    Pageable,
    /// The driver gave it, mapped it or was told of it.
    Pinned,
}

/// A launch's size, in work items. Unused dimensions are 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub global: [u64; 3],
    /// `None` when the driver chose.
    pub local: Option<[u32; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
    HostToHost,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Timed {
        span: Span,
        /// From entering the queue to starting, where the driver's stamps tell.
        queued_ns: Option<u64>,
        /// It was timed by a chance of one in this many. 1 unless the run was sampled.
        one_in: u32,
    },
    Untimed(Untimed),
}

/// Why a command has no device time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Untimed {
    /// It was not seen to finish before its process, or the run, ended.
    InFlight,
    /// The device reported an error for it.
    Failed,
    /// The driver gave no timestamps.
    NoStamps,
    /// The driver's timestamps cannot be true.
    BadStamps,
    /// The user asked for no device timing.
    HostOnly,
    /// Sampling passed it over. Its time is estimated from that of its kind.
    NotSampled,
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
