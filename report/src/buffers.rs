//! What `--check-transfers` adds to the event model: the buffers that a command takes, and the copies that were wasted.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::event::{Correlation, Span, ThreadId, Time, Work};
use crate::render::units::bytes;

/// What a launch, a copy or a fill takes. It is reported before that command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// The command's [`Work::flow`].
    pub flow: Correlation,
    /// When the command was submitted.
    pub time: Time,
    pub buffers: Box<[Use]>,
    /// It may also reach any memory that is known by its address.
    pub indirect: bool,
}

/// What a command may do to one buffer, as far as declarations tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Use {
    /// Which of its process's allocations, from one.
    pub buffer: u64,
    /// The size of the whole allocation.
    pub bytes: u64,
    pub reads: bool,
    pub writes: bool,
}

/// A thread hashed, waited or compared for the check, between two of its calls. Its place in time is its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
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

/// The text that viewers show with each command, from its [`Access`] until it is written.
#[derive(Default)]
pub(crate) struct Captions(FxHashMap<Correlation, String>);

impl Captions {
    pub fn expect(&mut self, access: &Access) {
        let describe = |used: &Use| {
            let mode = match (used.reads, used.writes) {
                (true, true) => "read-write",
                (true, false) => "read",
                (false, true) => "write",
                (false, false) => "unused",
            };
            format!("#{} ({}) {mode}", used.buffer, bytes(used.bytes))
        };
        let parts = access.buffers.iter().map(describe).chain(access.indirect.then(|| "indirect".to_owned()));
        self.0.insert(access.flow, parts.collect::<Vec<_>>().join(", "));
    }

    #[inline]
    pub fn take(&mut self, work: &Work) -> Option<String> {
        if self.0.is_empty() { None } else { self.0.remove(&work.flow) }
    }
}
