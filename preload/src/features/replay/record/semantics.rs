//! What a call means for the recording, in terms that all APIs share: its [`Intent`] before the driver sees it, and its
//! [`Outcome`] after.

use std::ffi::CStr;

use xpuprof_api::Handle;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::Invocation;
use xpuprof_replay_wire::entry::{NewMemory, UNKNOWN_FUNCTION};

use crate::intercept::arguments::Arguments;
use crate::intercept::scope::CallScope;
use crate::transport::process::Process;

/// What an API's calls mean.
pub trait Semantics {
    fn intent(&self, process: &Process, arguments: Arguments) -> Intent;

    /// # Safety
    /// The driver has just answered the call, as `returned` says.
    unsafe fn outcome(
        &self,
        scope: &CallScope,
        arguments: Arguments,
        returned: &Returned,
        outcome: &mut Outcome,
    );

    /// Whether the call gives the driver device code that prints.
    fn has_printf(&self, invocation: &Invocation) -> bool;
}

pub struct Returned {
    /// The API's error code, and what the function returned.
    pub code: i32,
    pub output: u64,
    /// The room that the call offered for data.
    pub targets: Vec<Region>,
    /// The type of a chained struct that the schema lacks.
    pub unknown_link: Option<u32>,
}

/// What a call is about to do.
#[derive(Default)]
pub enum Intent {
    #[default]
    Nothing,
    /// Gives a command to a queue or a list, or with a null one only waits.
    Command(Command),
    AwaitDevice(Handle),
    Signal(Handle),
    /// The event that the call's callback will tell the end of.
    NotifyOn(Handle),
    /// Another thread may be given the handle or the address before the call has returned.
    Release(Handle),
    Free(u64),
}

#[derive(Clone, Default)]
pub struct Command {
    pub queue: Handle,
    pub waits: Vec<Handle>,
    pub signal: Handle,
    pub reset: Handle,
    /// On a queue with no order of its own, it follows all before it, or precedes all after it.
    pub after_all: bool,
    pub before_all: bool,
    /// The call returns when the command is over.
    pub blocks: bool,
    /// The host may read its target even if that is device memory.
    pub maps: bool,
    /// The address of the map that it ends.
    pub unmaps: u64,
    /// The allocations that it frees.
    pub frees: Vec<u64>,
    /// It is the running of the call's callback.
    pub calls_back: bool,
    /// It waits for a value in memory.
    pub polls_memory: bool,
    pub kernels: Vec<Handle>,
    /// Words of its arguments, beyond those that were set on the kernels, that may be pointers.
    pub pointers: Vec<u64>,
    /// It has arguments that cannot be read, since their sizes are unknown. They may point anywhere.
    pub has_unknown_arguments: bool,
    /// The lists, command buffers or graph whose commands it runs.
    pub lists: Vec<Handle>,
}

impl Command {
    pub fn on(queue: Handle) -> Self {
        Self { queue, ..Self::default() }
    }

    /// A wait for all that a queue has been given.
    pub fn finish(queue: Handle) -> Self {
        Self { queue, after_all: true, blocks: true, ..Self::default() }
    }

    pub fn wait(events: &[Handle]) -> Self {
        Self { waits: events.into(), blocks: true, ..Self::default() }
    }
}

/// What a call has done.
#[derive(Default)]
pub struct Outcome {
    /// The driver has taken the command, or the wait has seen the end.
    pub succeeded: bool,
    pub change: Option<Change>,
    /// The event that the driver made for the command.
    pub event: Handle,
    pub made: Option<NewMemory>,
    /// The driver moves `made` to wherever it is used.
    pub migrates: bool,
    /// A map that the program may write, and that is an upload when it ends.
    pub written_map: Option<Region>,
    /// The call's targets, if it has filled them itself.
    pub answers: Vec<Region>,
    pub found: Option<u16>,
    pub partial: bool,
    pub notice: Option<String>,
}

impl Outcome {
    /// If `is_lacking`, the call gives the host something that is not recorded.
    pub fn lacks(&mut self, is_lacking: bool, what: &str) {
        if is_lacking {
            self.partial = true;
            self.notice =
                Some(format!("xpuprof cannot record {what}. Replay stops at the call that asks for that."));
        }
    }

    /// The program has been given the address of a function, which may have no wrapper.
    pub fn looked_up(&mut self, name: &CStr) {
        if self.found.is_none() {
            self.notice = Some(format!("{UNKNOWN_FUNCTION}{}", name.to_string_lossy()));
        }
    }
}

pub enum Change {
    Queue {
        handle: Handle,
        device: Handle,
        in_order: bool,
        synchronous: bool,
    },
    /// It keeps commands for later, and starts with none. It runs on `queue` unless a call names another.
    List {
        handle: Handle,
        in_order: bool,
        queue: Handle,
    },
    /// Its launches may now have any arguments.
    MutateList(Handle),
    ClearList(Handle),
    CopyList {
        from: Handle,
        to: Handle,
    },
    /// Until the capture ends, the queue is a recorded list, which then becomes the graph's.
    BeginCapture {
        queue: Handle,
        /// Null until the program asks for it.
        graph: Handle,
    },
    NameCapture {
        queue: Handle,
        graph: Handle,
    },
    /// Until the graph's capture resumes, its queue runs what it is given.
    PauseCapture(Handle),
    ResumeCapture(Handle),
    EndCapture {
        queue: Handle,
        graph: Handle,
    },
    /// An event that only the host will signal.
    UserEvent(Handle),
    ResetEvent(Handle),
    Retain(Handle),
    /// It has the arguments of `like`, or none.
    Kernel {
        handle: Handle,
        like: Handle,
    },
    Argument {
        kernel: Handle,
        index: u32,
        words: Vec<u64>,
        is_pointer: bool,
    },
    Indirect(Handle),
    /// A driver has filled this version of its tables with these functions.
    Tables {
        version: u32,
        entry_points: Vec<u16>,
    },
}

/// The words of a kernel's argument, any of which may be a pointer.
///
/// # Safety
/// `value` is null, or `size` bytes.
pub unsafe fn words(value: *const std::ffi::c_void, size: usize) -> Vec<u64> {
    let count = if value.is_null() { 0 } else { size / 8 };
    // SAFETY: the caller's promise.
    let mut words =
        Vec::from_iter((0..count).map(|at| unsafe { value.cast::<u64>().add(at).read_unaligned() }));
    crate::sys::valgrind::define(&mut words);
    words
}
