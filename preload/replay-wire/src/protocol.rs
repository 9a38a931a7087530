//! The messages of a replay. The library sends a [`Request`], and carries out each [`Reply`] until one says to return.
//!
//! The library decides nothing. Every address in a reply comes from the live call's arguments, or from memory that an
//! earlier reply mapped, and never from the recording.

use serde::{Deserialize, Serialize};

use crate::Region;
use crate::entry::{Invocation, StreamId};

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    Call {
        caller: Caller,
        invocation: Invocation,
    },
    /// Which functions to put in the Level Zero loader's tables.
    Tables,
    /// The program has called a function that has no entry point.
    Unknown,
    /// This thread runs the callbacks that no call holds, for as long as the process lives.
    Callbacks,
    CallbackEnd(StreamId),
    /// The process is ending by its own will.
    Exit,
    /// A reply has been carried out, with this result.
    Done(u64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Caller {
    /// `number` tells apart threads that have no name of their own.
    Thread {
        name: String,
        number: u64,
    },
    Callback(StreamId),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Write(Vec<Write>),
    /// Gives new memory, at `address` unless that is zero. The result is zero if it cannot be had.
    Map {
        address: u64,
        bytes: u64,
    },
    /// Zeroes memory that `Map` gave, and lets the kernel have its pages.
    Clear {
        address: u64,
        bytes: u64,
    },
    /// Gives [`OBJECTS`] consecutive blocks that a loader takes for a driver's objects, for this entry point's API.
    Objects {
        function: u16,
    },
    /// Gives the address of an entry point's function, or of one that stands for any function with no entry point.
    Function(Option<u16>),
    Digest(Vec<Region>),
    /// Runs a callback on this thread, or else on a new one.
    Callback {
        stream: StreamId,
        function: u64,
        arguments: Vec<u64>,
        here: bool,
    },
    /// Starts the thread that asks for [`Request::Callbacks`].
    ServeCallbacks,
    /// The answer to [`Request::Tables`].
    Tables {
        version: u32,
        entry_points: Vec<u16>,
    },
    Return {
        writes: Vec<Write>,
        output: u64,
    },
    /// The replay has diverged.
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Write {
    pub address: u64,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

pub const OBJECTS: usize = 1024;
/// A Level Zero handle starts with the addresses of four sets of tables.
pub const OBJECT_BYTES: usize = 32;
/// The exit status of a process whose replay has diverged.
pub const DIVERGED: u8 = 125;
