//! What `--check-transfers` adds to the event model: the buffers that a command takes, and the copies that were wasted.

use serde::{Deserialize, Serialize};

use super::{Correlation, Span, ThreadId, Time};

/// What a launch, a copy or a fill takes. It is reported before that command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferAccess {
    /// The command's [`flow`](super::Work::flow).
    pub flow: Correlation,
    /// When the command was submitted.
    pub time: Time,
    pub buffers: Box<[BufferUse]>,
    /// It may also reach any memory that is known by its address.
    pub indirect: bool,
}

/// What a command may do to one buffer, as far as declarations tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferUse {
    /// Which of its process's allocations, from one.
    pub buffer: u64,
    /// The size of the whole allocation.
    pub bytes: u64,
    pub reads: bool,
    pub writes: bool,
}

/// A thread hashed, waited or compared for the check, between two of its calls. Its place in time is its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TransferCheck {
    pub thread: ThreadId,
    pub span: Span,
}

/// A copy was found to be wasted. That may be known before the copy is reported, or long after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waste {
    pub flow: Correlation,
    pub kind: WasteKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WasteKind {
    /// Its destination held its bytes already.
    Redundant,
    /// It brought to the host what later went back unchanged.
    Outward,
    /// It took that back.
    Return,
    /// Its destination was overwritten or freed before anything read it.
    Unused,
    /// It moved between devices what kernels had left unchanged since the move before.
    Unchanged,
}
