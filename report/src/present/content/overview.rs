//! The prose of a summary, for the terminal and Markdown alike: its headline, each device's figures, and what
//! was left unfinished. Nothing here is escaped yet.

use crate::model::event::Engine;
use crate::model::totals::{EVENT_COST_NS, sum};
use crate::model::units::{bytes, count, duration, estimate, percent};
use crate::present::view::{DeviceRow, RunRow, View};

const SIGNALS: [&str; 15] = [
    "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE",
    "ALRM", "TERM",
];
/// Of work in flight, and of open calls.
const MAX_UNFINISHED: usize = 5;

pub fn ending(run: &RunRow) -> String {
    let signal_name = |signal: i32| SIGNALS.get(usize::try_from(signal).ok()?.checked_sub(1)?);
    match (run.exit_code, run.signal) {
        (Some(code), _) => format!("exit {code}"),
        (_, Some(signal)) => {
            signal_name(signal).map_or(format!("signal {signal}"), |name| format!("SIG{name}"))
        }
        _ if run.running => "running".to_owned(),
        _ => "end not seen".to_owned(),
    }
}

/// The command, and the facts that follow it.
pub fn headline(view: &View) -> (&str, Vec<String>) {
    let Some(first) = view.runs.first() else { return ("", Vec::new()) };
    let mut facts = Vec::new();
    if view.runs.len() > 1 {
        facts.push(format!("{} {}", view.runs.len(), if first.rank.is_some() { "ranks" } else { "runs" }));
    } else if first.rank.is_some() {
        facts.push(
            first.label.clone() + &first.world_size.map_or(String::new(), |size| format!(" of {size}")),
        );
    }
    let worst = view.runs.iter().find(|run| run.exit_code != Some(0)).unwrap_or(first);
    facts.push(if worst.signal.is_some() { format!("killed by {}", ending(worst)) } else { ending(worst) });
    facts.push(duration(view.runs.iter().map(|run| run.wall_ns).max().unwrap_or(0)));
    if let Some(from_ns) = first.captured_from_ns.filter(|_| first.captured_ns != first.wall_ns) {
        facts.push(format!("{} captured from {}", duration(first.captured_ns), duration(from_ns)));
    }
    if view.runs.len() == 1 && view.processes.len() > 1 {
        facts.push(format!("{} processes", view.processes.len()));
    }
    let devices = used_devices(view);
    if let Some(name) = devices.first().map(|device| device_name(device))
        && devices.iter().all(|device| device_name(device) == name)
        && (devices.len() == 1 || view.runs.len() > 1)
    {
        facts.push(name);
    }
    (&first.command, facts)
}

/// Those that were given work or memory.
pub fn used_devices(view: &View) -> Vec<&DeviceRow> {
    view.devices.iter().filter(|device| device.count > 0 || device.peak_memory_bytes > Some(0)).collect()
}

pub fn device_name(device: &DeviceRow) -> String {
    format!("{} ({})", device.name, device.api)
}

/// How busy a device was, and with what.
pub fn load(device: &DeviceRow, wall_ns: u64) -> String {
    match (device.count, device.timed) {
        (0, _) => return "no work".to_owned(),
        (_, 0) => return "busy time unknown: nothing was timed".to_owned(),
        _ => {}
    }
    let parts = [
        ("kernels", device.kernel_ns, device.kernel_error_ns),
        ("copies", device.copy_ns, device.copy_error_ns),
        ("other", device.other_ns, device.other_error_ns),
    ];
    let parts = parts
        .iter()
        .filter(|part| part.1 > 0)
        .map(|&(what, ns, error_ns)| format!("{what} {}", estimate(ns, error_ns)));
    format!(
        "busy {}{}, {}: {}",
        if device.timed.saturating_add(device.not_sampled) < device.count { "≥ " } else { "" },
        estimate(device.busy_ns, device.busy_error_ns),
        percent(device.busy_ns, wall_ns),
        parts.collect::<Vec<_>>().join(", ")
    )
    .trim_end_matches(": ")
    .to_owned()
}

pub fn peak_memory(device: &DeviceRow) -> Option<String> {
    Some(format!(
        "{}{}",
        if device.peak_memory_is_upper_bound { "≤ " } else { "" },
        bytes(device.peak_memory_bytes?)
    ))
}

/// Lists of short facts about a device: its memory and queueing, then each tile with its engines.
pub fn details(device: &DeviceRow, wall_ns: u64) -> Vec<Vec<String>> {
    let capacity = device.memory_bytes.map_or(String::new(), |size| format!(" of {}", bytes(size)));
    let memory = peak_memory(device).map(|peak| format!("peak memory {peak}{capacity}"));
    let delays = device.queued.as_ref().and_then(|queued| queued.p50_ns.zip(queued.p99_ns));
    let queued =
        delays.map(|(p50, p99)| format!("queueing delay p50 {}, p99 {}", duration(p50), duration(p99)));
    let share = |what: String, ns, error_ns| {
        format!("{what} busy {}, {}", estimate(ns, error_ns), percent(ns, wall_ns))
    };
    let engines = |tile: Option<u32>| {
        device.engines.iter().filter(move |row| row.tile == tile).map(|row| {
            share(Engine { kind: row.kind, index: row.index }.label(), row.busy_ns, row.busy_error_ns)
        })
    };
    let mut lists = vec![memory.into_iter().chain(queued).collect(), engines(None).collect::<Vec<_>>()];
    for row in &device.tiles {
        let tile = share(format!("tile {}", row.tile), row.busy_ns, row.busy_error_ns);
        lists.push(std::iter::once(tile).chain(engines(Some(row.tile))).collect());
    }
    lists.retain(|list| !list.is_empty());
    lists
}

pub fn host(view: &View, run: &RunRow) -> Vec<String> {
    let mut facts = Vec::new();
    if run.waited_ns > 0 {
        let waited = estimate(run.waited_ns, run.waited_error_ns);
        facts.push(format!("waited {waited}, {}", percent(run.waited_ns, run.captured_ns)));
    }
    if run.built_ns > 0 {
        let longest = view.builds.first().filter(|_| view.builds.len() > 1);
        let longest =
            longest.map_or(String::new(), |build| format!(", longest {}", duration(build.duration_ns)));
        facts.push(format!("built programs {}{longest}", estimate(run.built_ns, run.built_error_ns)));
    }
    if let Some(ns) = run.tracing_ns.filter(|&ns| ns > 0) {
        facts.push(format!("in xpuprof about {}, {}", duration(ns), percent(ns, run.wall_ns)));
        facts.extend(
            would_gain_by_sampling(view, run)
                .then(|| "launches are short: --sample would cost less".to_owned()),
        );
    }
    facts.extend(run.layers.map(|layers| {
        format!("in calls: runtime {}, driver {}", duration(layers.runtime_ns), duration(layers.driver_ns))
    }));
    facts
}

/// Whether what a GPU's driver charges to time short kernels comes to over a twentieth of the run.
fn would_gain_by_sampling(view: &View, run: &RunRow) -> bool {
    let is_short = |device: &&DeviceRow| {
        device.not_sampled == 0 && device.kernel_ns / 20 < device.timed.saturating_mul(EVENT_COST_NS)
    };
    let launches = sum(view.devices.iter().filter(is_short).map(|device| device.timed));
    launches >= 1000 && launches.saturating_mul(EVENT_COST_NS) > run.wall_ns / 20
}

pub fn imbalance(view: &View) -> Option<String> {
    let job = view.job.as_ref()?;
    // Ranks that wait in a collective look busy.
    if let Some(facts) = super::steps::straggler(view) {
        return Some(facts.join(" · "));
    }
    Some(format!(
        "Slowest: {}, {} {} · imbalance {:.2}× the mean of {} · least {}",
        view.runs[job.slowest_run].label,
        if job.measure == "busy_ns" { "busy" } else { "ran" },
        duration(job.max_ns),
        job.imbalance,
        duration(job.mean_ns),
        duration(job.min_ns)
    ))
}

pub fn unfinished_title(view: &View) -> &'static str {
    match view.runs.iter().any(|run| run.running) {
        true => "Still going on",
        false => "Unfinished at the end (if the program hung, the likely cause)",
    }
}

/// Work in flight, then calls that never returned.
pub fn unfinished(view: &View) -> Vec<String> {
    let never = if view.runs.iter().any(|run| run.running) { "has not" } else { "never" };
    let several_devices = used_devices(view).len() > 1;
    let work = view.in_flight.iter().map(|row| {
        let place = match () {
            () if view.runs.len() > 1 => format!(" in {}", view.runs[view.devices[row.device].run].label),
            () if several_devices => format!(" on device {}", row.device),
            () => String::new(),
        };
        format!("in flight{place}: {} × {}", count(row.count), row.name)
    });
    let calls = view.open_calls.iter().map(|row| {
        format!(
            "{never} returned{}: {} × {}, after {} (pid {}, thread {})",
            row.rank.filter(|_| view.runs.len() > 1).map_or(String::new(), |rank| format!(" in rank {rank}")),
            count(row.count),
            row.name,
            duration(row.max_ns),
            row.pid,
            row.tid
        )
    });
    let more = |all: usize| (all > MAX_UNFINISHED).then(|| format!("and {} more", all - MAX_UNFINISHED));
    let work = work.take(MAX_UNFINISHED).chain(more(view.in_flight.len()));
    let ranges =
        view.open_ranges.iter().map(|(name, open)| format!("{never} ended: {} × {name}", count(*open)));
    let ranges = ranges.take(MAX_UNFINISHED).chain(more(view.open_ranges.len()));
    work.chain(calls.take(MAX_UNFINISHED)).chain(more(view.open_calls.len())).chain(ranges).collect()
}
