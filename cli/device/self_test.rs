//! What the self-test needs of an API: to submit the same small commands in each of the API's forms.
//!
//! A form is one combination of a kind of queue, of command and of event. All commands work on one device buffer of
//! [`CELLS`] words. The kernel counts in its first words. Copies read its upper half, and copies and fills write its
//! lower half. The kernel and a download also write to host memory.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;

use super::Timestamps;

pub const CELLS: usize = 16384;
/// What a form's copy or fill moves: half of the buffer.
pub const MOVED_BYTES: usize = CELLS / 2 * size_of::<u32>();
/// The kernel's work items, which are one group.
pub const ITEMS: usize = 16;
pub const KERNEL: &std::ffi::CStr = c"count";
pub const FILL_BYTE: u8 = 0x5a;

/// More commands than the tracer lets pass before it collects.
pub const MANY: usize = 300;

/// One way to submit commands. Each API lists the same forms on every device.
#[derive(Clone)]
pub struct FormSpec {
    /// `LIST/COMMAND/EVENT`.
    pub name: String,
    pub effect: CommandKind,
    /// How often a submission runs each of its commands.
    pub runs: usize,
    /// How many commands wait at the gate.
    pub gated: usize,
    /// Commands signal events whose timestamps the program reads.
    pub has_stamps: bool,
    /// A trace may show a submission as one batch.
    pub may_batch: bool,
}

impl FormSpec {
    pub fn list(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum CommandKind {
    Kernel,
    Copy,
    Fill,
    Download,
}

/// The commands of one submission, all alike.
#[derive(Clone, Copy, PartialEq)]
pub struct Batch {
    pub commands: usize,
    /// The kernel's argument, which sets how long it runs.
    pub rounds: u32,
    /// They wait for the gate.
    pub is_gated: bool,
}

/// Lets gated commands run. It may be called on any thread.
pub type OpenGate = Box<dyn FnOnce() -> Result<()> + Send>;

/// What the driver answered, by query. None depends on timing, so a profiler must change none.
pub type QueryResults = BTreeMap<String, String>;

/// The error for a form that the device, its driver or the loader does not offer.
#[derive(Debug)]
pub struct Unsupported(pub String);

impl fmt::Display for Unsupported {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "no {}", self.0)
    }
}

impl std::error::Error for Unsupported {}

pub fn require(is_offered: bool, what: &str) -> Result<()> {
    if is_offered { Ok(()) } else { Err(Unsupported(what.to_owned()).into()) }
}

/// The device's buffer and the host's. Nothing may be in flight during any of these.
pub trait TestMemory {
    /// Sets the device's buffer, and clears the host's.
    fn write(&self, cells: &[u32; CELLS]) -> Result<()>;

    fn read(&self) -> Result<Vec<u32>>;

    /// The host's buffer, of half as many words, as it is with no further command.
    fn seen(&self) -> Vec<u32>;

    /// Whether the kernel's `seen` is that buffer.
    fn kernel_writes_to_host(&self) -> bool;
}

/// A context with the kernel and the memory.
pub trait TestContext: TestMemory {
    /// Sets up the form with this index in its API's list.
    fn submitter(&self, form: usize) -> Result<Box<dyn Submitter + '_>>;
}

/// One form's lists, queues and events. Each batch goes through `submit`, `wait` and `read_events`, in that order.
pub trait Submitter {
    /// Makes the event that a gated batch waits for. `None` if the form's calls wait by design.
    fn close_gate(&mut self) -> Result<Option<OpenGate>>;

    fn submit(&mut self, batch: Batch) -> Result<()>;

    /// Asks whether the batch has ended, in each way that should not wait.
    fn poll(&mut self) -> Result<QueryResults>;

    fn wait(&mut self) -> Result<()>;

    /// Asks about the form's objects, between `wait` and `read_events`.
    fn query(&mut self) -> Result<QueryResults>;

    /// Reads the batch's events, and resets or destroys them.
    fn read_events(&mut self, reads_stamps: bool) -> Result<EventResults>;

    fn destroy(self: Box<Self>) -> Result<()>;
}

#[derive(Default)]
pub struct EventResults {
    /// Those of the batch's last commands: an event that is reused has only its last command's.
    pub stamps: Vec<Timestamps>,
    /// An event still said that its command had not ended.
    pub is_unready: bool,
}
