//! The list of buffers that a viewer shows with each command of a `--check-transfers` run.

use rustc_hash::FxHashMap;

use crate::model::event::{BufferAccess, BufferUse, Correlation, Work};
use crate::model::units::bytes;

/// The text that viewers show with each command, from its [`BufferAccess`] until it is written.
#[derive(Default)]
pub(crate) struct BufferLabels(FxHashMap<Correlation, String>);

impl BufferLabels {
    pub fn expect(&mut self, access: &BufferAccess) {
        let describe = |used: &BufferUse| {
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
