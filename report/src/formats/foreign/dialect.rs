//! Tells from one event alone which tool writes such events, and what it says.
//!
//! No event depends on an earlier one, so they may come in any order.

use std::borrow::Cow;

use super::entry::Members;
use super::vocabulary::{KERNEL_FACTS, Meaning, between, blocks, command, copy, is_entry_point, sizes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Kineto,
    Unitrace,
    Cliloader,
}

/// A complete event that we have a use for.
pub struct Reading<'a> {
    /// `None` if both torch.profiler and unitrace write such events.
    pub tool: Option<Tool>,
    pub meaning: Meaning,
    pub name: &'a str,
    pub pid: Cow<'a, str>,
    pub tid: Cow<'a, str>,
    pub tile: Option<u32>,
    /// What a call and its work have in common.
    pub link: Option<u64>,
    pub bytes: Option<u64>,
    /// In work groups or work items, as the API counts.
    pub grid: Option<[u64; 3]>,
    pub block: Option<[u64; 3]>,
}

pub enum Outcome<'a> {
    Slice(Reading<'a>),
    /// It repeats what other events say, or is neither a call nor work.
    Needless,
    Unknown,
}

impl<'a> Reading<'a> {
    fn new(tool: Option<Tool>, meaning: Meaning, name: &'a str, event: &Members<'a>) -> Self {
        let (pid, tid) = (event.text("pid"), event.text("tid"));
        Self { tool, meaning, name, pid, tid, tile: None, link: None, bytes: None, grid: None, block: None }
    }
}

pub fn read<'a>(category: &str, name: &'a str, event: &Members<'a>) -> Outcome<'a> {
    let host = |tool, meaning| Outcome::Slice(Reading::new(tool, meaning, name, event));
    match category {
        "" => cliloader(name, event),
        "gpu_op" => unitrace(name, event),
        "cpu_op" if is_entry_point(name) => host(None, Meaning::Call { blocking: false }),
        "cpu_op" => host(None, Meaning::Range("cpu_op")),
        "Operator" | "operator" => host(Some(Tool::Kineto), Meaning::Range("cpu_op")),
        "user_annotation" => host(Some(Tool::Kineto), Meaning::Range("user_annotation")),
        "kernel" | "Kernel" => kineto(Meaning::Kernel, name, event),
        "gpu_memcpy" | "Memcpy" => kineto(copy(name.trim_start_matches("Memcpy ")), name, event),
        "gpu_memset" | "Memset" => kineto(Meaning::Fill, name, event),
        "Runtime" | "runtime" => kineto(Meaning::Call { blocking: blocks(name) }, name, event),
        // A barrier's record has the name of the call that appended it, and the device's times.
        "xpu_sync" if event.object("args").text("Type").starts_with("GPU_") => Outcome::Needless,
        "xpu_sync" => host(Some(Tool::Kineto), Meaning::WaitRecord),
        _ if category.ends_with("_runtime") || category.ends_with("_driver") => {
            kineto(Meaning::Call { blocking: blocks(name) }, name, event)
        }
        _ if is_needless(category) => Outcome::Needless,
        _ => Outcome::Unknown,
    }
}

/// Whether it is one of torch.profiler's that hold no call, range or work.
pub fn is_needless(category: &str) -> bool {
    ["python_function", "gpu_user_annotation", "cuda_sync", "cuda_event", "overhead", "Trace"]
        .contains(&category)
}

/// Whether it has the arguments that torch.profiler gives to any device's work.
pub fn is_on_device(event: &Members) -> bool {
    let args = event.object("args");
    args.integer("device").is_some() && args.integer("stream").or(args.integer("correlation")).is_some()
}

fn kineto<'a>(meaning: Meaning, name: &'a str, event: &Members<'a>) -> Outcome<'a> {
    let (mut reading, args) = (Reading::new(Some(Tool::Kineto), meaning, name, event), event.object("args"));
    reading.link = args.integer("correlation");
    if !matches!(meaning, Meaning::Call { .. }) {
        if args.integer("device").is_some() {
            reading.pid = args.text("device");
        }
        (reading.grid, reading.block) = (args.triple("grid"), args.triple("block"));
        reading.bytes = args.integer("bytes");
    }
    Outcome::Slice(reading)
}

/// As in `Tile #1: gemm[SIMD16 {8; 8; 1} {16; 16; 1}]` and `zeCommandListAppendMemoryCopy(M2D)[4096]`.
fn unitrace<'a>(name: &'a str, event: &Members<'a>) -> Outcome<'a> {
    let tiled = name.strip_prefix("Tile #").and_then(|rest| rest.split_once(": "));
    let name = tiled.map_or(name, |(_, name)| name);
    let Some(meaning) = command(name) else { return Outcome::Needless };
    let mut reading = Reading::new(Some(Tool::Unitrace), meaning, name, event);
    reading.tile = tiled.and_then(|(tile, _)| tile.parse().ok());
    reading.link = event.object("args").integer("id");
    if meaning != Meaning::Kernel {
        reading.bytes = between(name, "[", "]").and_then(|bytes| bytes.parse().ok());
    } else if let Some((rest, block)) = name.strip_suffix("}]").and_then(|rest| rest.rsplit_once("} {"))
        && let Some((rest, grid)) = rest.rsplit_once(" {")
    {
        reading.name = rest.rsplit_once("[SIMD").map_or(rest, |(name, _)| name);
        (reading.grid, reading.block) = (sizes(grid), sizes(block));
    }
    Outcome::Slice(reading)
}

/// Threads have whole numbers. Queue 2 is `2.1`, or `N.2` if commands are split into stages, or else each name has a row.
fn cliloader<'a>(name: &'a str, event: &Members<'a>) -> Outcome<'a> {
    let (call, tag) = name.split_once('(').unwrap_or((name, ""));
    if name.starts_with('(') || name.ends_with(" (Queued)") || name.ends_with(" (Submitted)") {
        return Outcome::Needless;
    }
    let meaning = Meaning::Call { blocking: tag.ends_with(" blocking )") };
    let mut reading = Reading::new(Some(Tool::Cliloader), meaning, call, event);
    reading.link = event.object("args").integer("id");
    if event.integer("tid").is_some() {
        return if is_entry_point(call) { Outcome::Slice(reading) } else { Outcome::Unknown };
    }
    let staged = name.strip_suffix(" (Execution)");
    let name = staged.unwrap_or(name);
    reading.tid = match reading.tid.split_once('.').filter(|_| reading.tid.parse::<f64>().is_ok()) {
        Some((_, queue)) if staged.is_some() => format!("{queue}.1").into(),
        Some(_) => reading.tid,
        None => "".into(),
    };
    let Some(meaning) = command(name) else { return Outcome::Needless };
    let (name, facts) = name.split_at(KERNEL_FACTS.find(name).map_or(name.len(), |facts| facts.start()));
    (reading.meaning, reading.name) = (meaning, name);
    reading.bytes = name.strip_suffix(" bytes )").and_then(|rest| rest.rsplit(' ').next()?.parse().ok());
    reading.grid = between(facts, " GWS[", "]").and_then(sizes);
    reading.block = between(facts, " LWS[", "]").and_then(sizes);
    Outcome::Slice(reading)
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kineto => "torch.profiler",
            Self::Unitrace => "unitrace",
            Self::Cliloader => "cliloader",
        }
    }

    /// How to make it record device work.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Kineto => {
                "torch.profiler records device work if `activities` names the device, in the `active` steps of its schedule."
            }
            Self::Unitrace => "unitrace records device work with --chrome-kernel-logging.",
            Self::Cliloader => "cliloader records device work with --chrome-device-timeline.",
        }
    }
}
