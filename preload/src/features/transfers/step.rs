//! What a call does to memory, in terms that belong to no one API.

use xpuprof_api::Handle;
use xpuprof_wire::transfers::Mode;

/// A place in memory as a program names it: an offset in a memory object, or with no object an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryRef {
    pub object: Handle,
    pub at: u64,
}

impl MemoryRef {
    pub fn at(address: u64) -> Self {
        Self { object: Handle::NULL, at: address }
    }

    pub fn of<T>(pointer: *const T) -> Self {
        Self::at(pointer as u64)
    }

    pub fn within(object: Handle, offset: usize) -> Self {
        Self { object, at: offset as u64 }
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Copy {
        from: MemoryRef,
        to: MemoryRef,
        bytes: u64,
    },
    Fill {
        to: MemoryRef,
        bytes: u64,
    },
    Launch {
        arguments: Vec<(MemoryRef, Mode)>,
        indirect: bool,
    },
    /// It may use any part of these buffers, as a map or a copy of a rectangle does.
    Touch(Vec<(MemoryRef, Mode)>),
    /// It may read and write all memory.
    Unknown,
}

impl Op {
    pub const NOTHING: Self = Self::Touch(Vec::new());

    /// A copy of parts that are not followed.
    pub fn between(from: MemoryRef, to: MemoryRef) -> Self {
        Self::Touch(vec![(from, Mode::READ), (to, Mode::WRITE)])
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub op: Op,
    /// Which of the call's commands it is, if it is one.
    pub index: Option<u32>,
    /// The events that it waits for, less those of the call's earlier steps.
    pub waits: Vec<Handle>,
    /// It waits for something that can only happen after the call, whatever its events say now.
    pub is_gated: bool,
}

/// All that one call gives to a queue.
pub struct Submission {
    pub steps: Vec<Step>,
    pub queue: Handle,
    pub device: Handle,
    /// The call returns once its work has ended.
    pub blocks: bool,
    /// Its steps were recorded earlier, in lists.
    pub is_recorded: bool,
}
