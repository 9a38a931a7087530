//! A command on a device: what it was, who submitted it, and when it ran.

use serde::{Deserialize, Serialize};

use super::{Correlation, KernelId, QueueId, Span, StackId, ThreadId, Time};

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
    pub stack: Option<StackId>,
}

impl Work {
    /// Where it is on the timeline: when it ran, or else the instant of its submission.
    #[inline(always)]
    pub fn span(&self) -> Span {
        self.timing.span().unwrap_or(Span { start: self.submitted, end: self.submitted })
    }
}

// Every analysis asks for the kind of a command and of its timing. A tag of its own is quicker to test than a niche.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Eq)]
#[repr(u8)]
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

impl Command {
    /// The same for commands whose times stand for each other under sampling: the launches of one kernel and shape, or
    /// the copies of one direction, or the fills, whose sizes are of one [class](size_class).
    #[inline]
    pub fn kind(self) -> Self {
        let rounded = |bytes: u64| 1_u64.checked_shl(size_class(bytes) as u32).unwrap_or(u64::MAX);
        match self {
            Self::Copy { direction, bytes, .. } => {
                Self::Copy { direction, bytes: bytes.map(rounded), host: None }
            }
            Self::Fill { bytes } => Self::Fill { bytes: bytes.map(rounded) },
            other => other,
        }
    }
}

/// The exponent of the power of two that a transfer's size rounds up to.
#[inline]
pub fn size_class(bytes: u64) -> usize {
    (u64::BITS - bytes.saturating_sub(1).leading_zeros()) as usize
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

impl Direction {
    /// As a summary shows it.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::HostToDevice => "host → device",
            Self::DeviceToHost => "device → host",
            Self::DeviceToDevice => "device → device",
            Self::HostToHost => "host → host",
            Self::Unknown => "unknown direction",
        }
    }

    /// As a value in JSON or CSV.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::HostToDevice => "host_to_device",
            Self::DeviceToHost => "device_to_host",
            Self::DeviceToDevice => "device_to_device",
            Self::HostToHost => "host_to_host",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Timing {
    Timed {
        /// It was timed by a chance of one in this many. 1 unless the run was sampled.
        one_in: u32,
        span: Span,
        /// From entering the queue to starting, where the driver's stamps tell.
        queued_ns: Option<u64>,
    },
    Untimed(Untimed),
}

impl Timing {
    #[inline(always)]
    pub fn span(&self) -> Option<Span> {
        match *self {
            Self::Timed { span, .. } => Some(span),
            Self::Untimed(_) => None,
        }
    }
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
