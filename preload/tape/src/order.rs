//! The talk of a replay. The library asks, and then obeys orders until it is told to return.
//!
//! The library decides nothing. Every address in an order comes from the question, or from memory that an
//! earlier order made, and never from the recording.

use serde::{Deserialize, Serialize};

use crate::Region;
use crate::entry::{Question, StreamId};

#[derive(Debug, Serialize, Deserialize)]
pub enum Ask {
    Call {
        caller: Caller,
        question: Question,
    },
    /// Which functions to put in the Level Zero loader's tables.
    Tables,
    /// The program has called a function that has no row.
    Unknown,
    /// This thread runs the callbacks that no call holds, for as long as the process lives.
    Callbacks,
    CallbackEnd(StreamId),
    /// The process is ending by its own will.
    Exit,
    /// An order has been carried out, with this result.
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
pub enum Order {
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
    /// Gives [`OBJECTS`] things in a row that a loader takes for a driver's objects.
    Objects {
        level_zero: bool,
    },
    /// Gives the address of a row's function, or of one that stands for any function with no row.
    Function(Option<u16>),
    Digest(Vec<Region>),
    /// Runs a callback on this thread, or else on a new one.
    Callback {
        stream: StreamId,
        function: u64,
        arguments: Vec<u64>,
        here: bool,
    },
    /// Starts the thread that asks for [`Ask::Callbacks`].
    ServeCallbacks,
    /// The answer to [`Ask::Tables`].
    Tables {
        version: u32,
        rows: Vec<u16>,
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
