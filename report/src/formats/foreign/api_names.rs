//! What the names of GPU APIs' calls mean, for reading other tools' traces.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::event::{Direction, HostMemory, Role};
use crate::model::names::calls::has_any;

/// What a slice stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SliceType {
    /// In this domain.
    Range(&'static str),
    Call {
        blocking: bool,
    },
    /// A second record of a call that waited, or the only one.
    WaitRecord,
    Kernel,
    Batch,
    Copy(Direction, Option<HostMemory>),
    Migrate,
    Fill,
    Map,
    Unmap,
}

/// Where cliloader's optional details follow a kernel's name.
pub static KERNEL_DETAILS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" (?:SIMD[0-9]|REG[0-9]|SLM=|TPM=|SPILL=|GW[OS]\[|S?LWS\[)").expect("the pattern is valid")
});

/// Whether it is spelled like an entry point of Level Zero or OpenCL.
pub fn is_entry_point(name: &str) -> bool {
    ["cl", "ze", "zex", "zet", "zes"]
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix))
        .any(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()) && !rest.contains([':', ' ']))
}

pub fn role(function: &str) -> Role {
    let has = |words| has_any(function, words);
    if has(&["Synchronize", "synchronize", "clFinish", "clWaitForEvents", "urEventWait", "urQueueFinish"]) {
        Role::Sync
    } else if has(&[
        "BuildProgram",
        "CompileProgram",
        "LinkProgram",
        "ProgramBuild",
        "ModuleCreate",
        "ModuleLoad",
    ]) {
        Role::Build
    } else if has(&["Launch", "Memcpy", "Memset", "Enqueue", "ListAppend", "ExecuteCommandLists"]) {
        Role::Submit
    } else if has(&["alloc", "Alloc", "CreateBuffer", "CreateImage"]) {
        Role::Allocate
    } else if has(&["Free"]) {
        Role::Free
    } else {
        Role::Other
    }
}

/// What has ended once a sync returns. No trace tells which device, queue or event it was.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SyncScope {
    Device,
    Queue,
    /// Level Zero's syncs also return when their time is up.
    QueueOrTimeout,
    Event,
}

pub fn sync_scope(function: &str) -> Option<SyncScope> {
    let has = |words| has_any(function, words);
    (role(function) == Role::Sync).then(|| match () {
        () if has(&["cudaDeviceSync", "cudaThreadSync", "hipDeviceSync", "CtxSync"]) => SyncScope::Device,
        () if has(&["StreamSync", "clFinish", "urQueueFinish"]) => SyncScope::Queue,
        () if has(&["zeCommandListHostSync", "zeCommandQueueSync"]) => SyncScope::QueueOrTimeout,
        () => SyncScope::Event,
    })
}

/// CUDA's and HIP's copies return only when they are done, unless their name says otherwise.
pub fn blocks(function: &str) -> bool {
    let copies = ["cudaMemcpy", "cuMemcpy", "hipMemcpy"].iter().any(|prefix| function.starts_with(prefix));
    copies && !has_any(function, &["Async", "DtoD", "Peer"])
}

/// Of a copy that is described as in `HtoD (Pageable -> Device)`, or as in `M2D`: there `M` is the program's own
/// memory, and `H` the driver's.
pub fn copy(text: &str) -> SliceType {
    let direction = direction(text);
    let starts = |prefixes: [&str; 2]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    let host = match () {
        () if !matches!(direction, Direction::HostToDevice | Direction::DeviceToHost) => None,
        () if text.contains("Pageable") || starts(["M2D", "D2M"]) => Some(HostMemory::Pageable),
        () if text.contains("Pinned") || starts(["H2D", "D2H"]) => Some(HostMemory::Pinned),
        () => None,
    };
    SliceType::Copy(direction, host)
}

/// Of text that starts as in `HtoD` or `M2D`. Shared memory may be on either side, so it gives no direction.
fn direction(text: &str) -> Direction {
    let is_device = |letter| match letter {
        b'H' | b'M' => Some(false),
        b'D' | b'A' | b'P' => Some(true),
        _ => None,
    };
    let (&[from, b'2', to, ..] | &[from, b't', b'o', to, ..]) = text.as_bytes() else {
        return Direction::Unknown;
    };
    match is_device(from).zip(is_device(to)) {
        Some((false, true)) => Direction::HostToDevice,
        Some((true, false)) => Direction::DeviceToHost,
        Some((true, true)) => Direction::DeviceToDevice,
        Some((false, false)) => Direction::HostToHost,
        None => Direction::Unknown,
    }
}

/// Of device work that is named after its kernel, or after the call that submitted it with `tag` in parentheses.
/// `None` for barriers, markers and the like, which do no work.
pub fn command(name: &str) -> Option<SliceType> {
    let Some(call) = name.strip_prefix("clEnqueue").or(name.strip_prefix("zeCommandListAppend")) else {
        return Some(SliceType::Kernel);
    };
    let (verb, tag) = call.split_once('(').unwrap_or((call, ""));
    let has = |words| has_any(verb, words);
    Some(match () {
        () if has(&[
            "Barrier",
            "Marker",
            "Event",
            "Semaphore",
            "Timestamp",
            "Free",
            "Advise",
            "Acquire",
            "Release",
        ]) =>
        {
            return None;
        }
        () if has(&["Fill", "Memset"]) => SliceType::Fill,
        () if has(&["Unmap"]) => SliceType::Unmap,
        () if has(&["Map"]) => SliceType::Map,
        () if has(&["Migrate", "Prefetch"]) => SliceType::Migrate,
        () if has(&["CommandBuffer"]) => SliceType::Batch,
        () if verb.starts_with("Read") => SliceType::Copy(Direction::DeviceToHost, None),
        () if verb.starts_with("Write") => SliceType::Copy(Direction::HostToDevice, None),
        () if verb.starts_with("Copy") => SliceType::Copy(Direction::DeviceToDevice, None),
        () if has(&["Copy"]) => copy(tag.trim_start()),
        () if has(&["Memcpy"]) => SliceType::Copy(direction(tag.trim_start()), None),
        () => SliceType::Kernel,
    })
}

/// One to three numbers, whatever is between them.
pub fn sizes(text: &str) -> Option<[u64; 3]> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok());
    Some([numbers.next()?, numbers.next().unwrap_or(1), numbers.next().unwrap_or(1)])
}

/// What is between `open` and the next `close`.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}
