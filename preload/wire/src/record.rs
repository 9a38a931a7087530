//! What the library says. Nothing here belongs to one GPU API.
//!
//! Devices, queues and kernels are named by the driver's handles. Drivers reuse those, so a handle means
//! what its latest definition said. A record is stamped after whatever it depends on was published, in any
//! thread, so reading a process's rings in the order of their stamps meets definitions before uses.

use crate::clock::Ticks;
use crate::field::{Field, enums, structs};
use crate::late::Late;
use crate::ring::Words;

/// A record's text is cut to this many bytes.
pub const MAX_TEXT: usize = 256 << 10;
/// In a `Stack`, this stands in for a library, and a `PythonFrame`'s handle for the offset.
pub const PYTHON_LIBRARY: u64 = u64::MAX;

enums! {
    pub enum Record {
        /// What follows in this ring comes from this thread. Text: its name.
        Thread { tid: u32 },
        /// Text: its API's name, its own, its driver's version, and bytes that tell it from its twins and
        /// are the same in every process; a NUL after each of the first three.
        Device { handle: u64, memory_bytes: Option<u64>, discrete: bool },
        Queue { handle: u64, device: u64, in_order: bool, tile: Option<u32>, engine: Option<Engine> },
        /// Text: its name.
        Kernel { handle: u64, resources: Option<Resources> },
        /// A queue or kernel is gone: no later `Command` names it. Those in flight may still complete.
        Released { handle: u64 },
        /// Its stamp is when it returned.
        Call { call: Call },
        /// Submitted by the `Call` before it in this ring. Its stamp is when that call returned.
        Command { command: Command },
        /// What became of a command. It had ended `by` then.
        Completion { id: u64, by: Ticks, outcome: Outcome },
        /// `key` is an address, or the handle of memory that has none. Text: the devices that may hold it,
        /// as little-endian handles.
        Allocation { key: u64, bytes: u64, kind: MemoryKind },
        Free { key: u64 },
        /// The thread's next `Call` built code. Builds that are given the same have the same `digest`.
        Build { digest: u64 },
        /// How much longer a call that submits a small copy takes when the copy is timed, and one that also waits
        /// for it.
        TimingCost { ticks: u64, blocking_ticks: u64 },
        /// Text: a sentence for the user.
        Notice,
        /// The process may do GPU work that is not traced. Text: a sentence that says which.
        Untraced,
        /// A call is about to be made. Unless it is to be `shown` in the log, only its handles matter. Text: the
        /// [pieces](crate::pieces) of memory that are its arguments and what they lead to.
        Enter { function: u16, shown: bool },
        /// This and the next two are of the thread's call whose `Enter` was stamped `entered`. Text: the log.
        BuildLog { entered: Ticks },
        /// The driver has taken the call's command, and the library waits for that.
        Waiting { entered: Ticks },
        /// `result` is the API's code, and `output` what was returned. Text: the pieces that the driver wrote.
        Leave { entered: Ticks, begin: Ticks, end: Ticks, result: i32, output: u64, waited: Waited },
        /// A reading of the counter that stamps some device's commands. The first comes before any of those.
        Counter { counter: u64, reading: Reading },
        /// Text: the name of a domain or of ranges.
        Name { handle: u64 },
        /// `name` is zero if it has none. These two come during a pause too, and tell whether capture was on.
        RangeBegin { key: RangeKey, name: u64, captured: bool },
        /// Ends the latest range whose key this one [ends](RangeKey::ends).
        RangeEnd { key: RangeKey, captured: bool },
        /// The program has paused or resumed capture.
        Pause { paused: bool },
        /// A file that code was loaded from. Text: its path.
        Library { handle: u64, file_identity: Option<FileIdentity> },
        /// Text: a library's handle and an offset in it for each frame, innermost first, as little-endian words.
        /// `outer` is the stack that called these, or zero.
        Stack { handle: u64, outer: u64 },
        /// `line` is zero if it has none. Text: its file, its function, and the working folder if the file's path is
        /// relative; a NUL after each of the first two.
        PythonFrame { handle: u64, line: u32 },
        /// Where the CLI can read this thread's Python stack.
        PythonThread { thread: PythonThread },
        /// The thread is making a call from this stack, which is zero if it has none. Its stamp may be zero.
        Caller { function: u16, stack: u64 },
        /// The records up to its `CallSiteEnd` are those of one call. Text: the events that it waits for, as words.
        /// Here and in the next two, a handle is zero where there is none.
        CallSite { function: u16, queue: u64, order: Order },
        /// The next append of the lists that the call runs. Text: the events that it waits for.
        Recorded { stack: u64, order: Order, signal: u64, is_work: bool },
        CallSiteEnd { function: u16, accepted: bool, signal: u64 },
        /// A call of a runtime above the API, stamped when it returned. `own` is the ticks that were its alone.
        /// Text: its name, and if it failed a NUL and its error's.
        RuntimeCall { begin: Ticks, own: u64 },
        /// For the log, the start of such a call. Text: its name.
        RuntimeEnter,
        /// Text: its result's name, a NUL, and its arguments as the runtime prints them.
        RuntimeLeave { duration: u64, failed: bool },
        /// Of command number `index` of the call that the thread is about to make. `copy` is the number by which a
        /// `Wasted` may name it. Text: the [buffers](crate::transfers) that it takes.
        BufferUses { function: u16, index: u32, copy: Option<u64>, indirect: bool },
        Wasted { copy: u64, verdict: Verdict },
        /// The thread has been checking transfers, between two calls, up to this stamp.
        Checked { begin: Ticks },
        Late { late: Late },
    }

    /// Why a copy was of no use.
    pub enum Verdict {
        Redundant,
        /// The two legs of a round trip through the host.
        Outward,
        Return,
        Unused,
        /// It went between devices, after kernels had left it unchanged.
        Unchanged,
    }

    /// What a command does.
    pub enum Action {
        /// `global` counts work items. Sizes that are not known are zeroes.
        Kernel { kernel: u64, global: [u64; 3], local: [u32; 3] },
        /// A recorded sequence that is timed as one. `name` is a handle defined as a kernel's is.
        Batch { name: u64 },
        Copy { from: Place, to: Place, bytes: Option<u64> },
        Fill { bytes: Option<u64> },
        /// `key` is the mapped address, by which an unmap finds its size.
        Map { key: u64, bytes: Option<u64> },
        Unmap { key: u64 },
        Migrate { to_host: bool, bytes: Option<u64> },
    }

    /// What came of `--serialize`'s wait for a call's command.
    pub enum Waited {
        /// There was none.
        No,
        Ended,
        Failed { error: i32 },
        /// It is behind something that only the host may bring about.
        Held,
        TooLong,
        Unable,
    }

    /// One end of a copy.
    pub enum Place {
        /// On the host, whatever holds the address.
        Host { address: u64 },
        Device,
        /// Wherever the allocation that holds this address is; the host if none does.
        Pointer { address: u64 },
    }

    pub enum Outcome {
        /// In nanoseconds of the device's clock, which may be any clock at all.
        Stamps { queued: Option<u64>, start: u64, end: u64 },
        NoStamps,
        Failed,
        /// In ticks of a `Counter`, of which only its valid bits count.
        Counts { counter: u64, start: u64, end: u64 },
    }

    /// What a call that is no work does to its queue and its event.
    pub enum Order {
        /// Its event follows its wait list.
        Plain,
        /// Its event follows all that is before it in the queue.
        Marker,
        /// So does this one's, and all that comes after it.
        Barrier,
        /// All that comes after it follows its wait list.
        Wait,
        /// It has an event and no wait list.
        Signal,
        /// Its event no longer stands for any command.
        Reset,
    }

    pub enum RangeKind {
        /// Only its own thread ends it. Any thread may end the others.
        Task,
        Overlapped,
        Region,
        Frame,
    }

    pub enum MemoryKind {
        /// Device memory that is known by a handle.
        Buffer,
        /// Device or shared memory that is known by its address.
        Device,
        Host,
    }
}

structs! {
    pub struct Call {
        /// Its entry point in the table of entry points.
        pub function: u16,
        pub begin: Ticks,
        /// The API's error code; zero for success.
        pub error: i32,
        pub waited: bool,
        pub bytes: Option<u64>,
    }

    pub struct Command {
        /// Unique in the process, and rising with time.
        pub id: u64,
        pub queue: u64,
        /// When the call that submitted it began.
        pub begin: Ticks,
        pub expect: Expect,
        pub action: Action,
    }

    pub struct Reading {
        /// The counter showed `count` at some time between these two.
        pub before: Ticks,
        pub after: Ticks,
        pub count: u64,
        pub ticks_per_second: u64,
        /// It wraps after this many.
        pub bits: u32,
    }

    /// All but `layout` and `id` are addresses in the process.
    pub struct PythonThread {
        /// The [number](crate::python::Layout::number_of) of the interpreter's.
        pub layout: u16,
        pub code_type: u64,
        /// The [salts](crate::python::SALT_COUNT) of code objects.
        pub code_salts: u64,
        /// The thread's `PyThreadState`, for as long as that has this `id`.
        pub state: u64,
        pub id: u64,
    }

    pub struct RangeKey {
        pub kind: RangeKind,
        pub domain: u64,
        pub id: [u64; 3],
    }

    /// Tells a file from another that has had its path.
    pub struct FileIdentity {
        pub bytes: u64,
        pub modified_ns: u64,
    }

    pub struct Engine {
        pub copy: bool,
        pub index: u32,
    }

    pub struct Resources {
        pub simd_width: u32,
        pub local_bytes: u32,
        pub spill_bytes: u32,
    }
}

/// Whether a `Completion` will follow a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Completion,
    /// One will, because it was picked by a chance of one in this many.
    Sampled {
        one_in: u32,
    },
    NotSampled,
    /// The user asked for no device timing.
    HostOnly,
    /// The driver will not time it.
    NoStamps,
}

/// One word, so that the fields after it are at fixed places and a launch writes them with no arithmetic.
impl Field for Expect {
    #[inline(always)]
    fn put(self, words: &mut impl FnMut(u64)) {
        words(match self {
            Self::Completion => 0,
            Self::Sampled { one_in } => 1 | u64::from(one_in) << 32,
            Self::NotSampled => 2,
            Self::HostOnly => 3,
            Self::NoStamps => 4,
        });
    }

    #[inline]
    fn take(words: &mut &[u64]) -> Option<Self> {
        Some(match u64::take(words)? {
            0 => Self::Completion,
            2 => Self::NotSampled,
            3 => Self::HostOnly,
            4 => Self::NoStamps,
            word => (word as u32 == 1).then_some(Self::Sampled { one_in: (word >> 32) as u32 })?,
        })
    }
}

impl Expect {
    /// If a completion will follow, the chance by which the command was timed.
    pub fn one_in(self) -> Option<u32> {
        match self {
            Self::Completion => Some(1),
            Self::Sampled { one_in } => Some(one_in),
            Self::NotSampled | Self::HostOnly | Self::NoStamps => None,
        }
    }
}

impl Order {
    /// A wait list takes the place of all that is before in the queue.
    pub fn with_waits(self, has_waits: bool) -> Self {
        match self {
            Self::Marker if has_waits => Self::Plain,
            Self::Barrier if has_waits => Self::Wait,
            other => other,
        }
    }
}

impl RangeKey {
    /// Whether an end with this key fits a range that began with `begun`. A frame's end with no id is that of
    /// its domain's current frame.
    #[inline]
    pub fn ends(self, begun: Self) -> bool {
        self == begun || self.kind == RangeKind::Frame && self == Self { id: [0; 3], ..begun }
    }
}

impl FileIdentity {
    /// `None` unless there is a regular file at `path`.
    pub fn of(path: &std::path::Path) -> Option<Self> {
        let file = path.metadata().ok().filter(|file| file.is_file())?;
        let modified = file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
        Some(Self { bytes: file.len(), modified_ns: modified.as_nanos() as u64 })
    }
}

impl Words for Record {
    #[inline(always)]
    fn each(self, mut put: impl FnMut(u64)) {
        self.put(&mut put);
    }
}

impl Record {
    #[inline(always)]
    pub fn decode(mut words: &[u64]) -> Option<Self> {
        Self::take(&mut words).filter(|_| words.is_empty())
    }
}
