//! Turns the members of `traceEvents` back into events.
//!
//! Every id is checked here, so what comes out keeps the event model's promises whatever the file holds.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::stream::{cause, first_value};
use super::{Definition, FIRST_DEVICE_PID};
use crate::event::{
    Call, Command, Correlation, DeviceId, Direction, Event, Function, FunctionId, KernelId, Memory, OpenCall,
    Process, ProcessId, Queue, QueueId, Shape, Span, Thread, ThreadId, Time, Timing, Untimed, Work,
};

/// About 70 years. Sums and differences of such times cannot overflow.
const MAX_NS: u64 = 1 << 61;

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow, default)]
    ph: Cow<'a, str>,
    #[serde(borrow, default)]
    cat: Cow<'a, str>,
    #[serde(borrow, default)]
    name: Cow<'a, str>,
    pid: Option<u64>,
    tid: Option<u64>,
    id: Option<u64>,
    #[serde(borrow)]
    ts: Option<&'a RawValue>,
    #[serde(borrow)]
    dur: Option<&'a RawValue>,
    #[serde(default)]
    args: Args,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    correlation: Option<u64>,
    stream: Option<u64>,
    kernel: Option<u64>,
    batch: bool,
    global: Option<[u64; 3]>,
    local: Option<[u32; 3]>,
    direction: Option<Direction>,
    bytes: Option<u64>,
    #[serde(rename = "queued ns")]
    queued_ns: Option<u64>,
    untimed: Option<Untimed>,
    thread: Option<u64>,
    flow: Option<u64>,
    waited: bool,
    unfinished: bool,
    error: Option<Box<str>>,
}

#[derive(Deserialize)]
struct Metadata<T> {
    args: Definition<T>,
}

#[derive(Default)]
pub struct Decoder {
    pids: Vec<u32>,
    /// How many of each are defined.
    threads: usize,
    devices: usize,
    queues: usize,
    kernels: usize,
    functions: usize,
    thread_ids: FxHashMap<(u64, u64), ThreadId>,
    function_ids: FxHashMap<String, FunctionId>,
    /// The start of the flow that leads to the next slice of work.
    flow: Option<(ThreadId, Time, Correlation)>,
}

fn need<T>(value: Option<T>, key: &str) -> Result<T, String> {
    value.ok_or_else(|| format!("an event has no valid `{key}`"))
}

fn defined(id: Option<u64>, count: usize, kind: &str) -> Result<u32, String> {
    let id = id.filter(|&id| id < count as u64).and_then(|id| u32::try_from(id).ok());
    id.ok_or_else(|| format!("an event refers to a {kind} that was not defined before it"))
}

/// Reads the definition in `text`, which must be number `count` of its kind, and counts it.
fn definition<T: DeserializeOwned>(text: &str, count: &mut usize) -> Result<(u32, T), String> {
    let Metadata { args: Definition { id, value } } = serde_json::from_str(text).map_err(|e| cause(&e))?;
    if id as usize != *count {
        return Err(format!("a definition has the id {id}, where {count} was due"));
    }
    *count += 1;
    Ok((id, value))
}

/// Decimal microseconds as nanoseconds. Exact in the form that we write, and rounded in any other.
fn nanoseconds(micros: &str) -> Option<i64> {
    let exact = || {
        let (whole, [b'.', thousandths @ ..]) = micros.as_bytes().split_last_chunk::<4>()? else {
            return None;
        };
        (whole.len() <= 15).then_some(())?;
        let mut digits = whole.iter().chain(thousandths);
        digits.try_fold(0, |ns: i64, digit| digit.is_ascii_digit().then(|| ns * 10 + i64::from(digit - b'0')))
    };
    let rounded = || {
        // Apart, the whole and the fraction each fit a float with room to spare.
        let split = micros.find('.').filter(|_| !micros.contains(['e', 'E']));
        let (whole, fraction) = split.map_or((micros, "0"), |point| micros.split_at(point));
        let (whole, fraction) = (whole.parse::<f64>().ok()?, fraction.parse::<f64>().ok()?);
        let rest = ((whole.fract() + fraction.copysign(whole)) * 1000.0).round();
        (whole as i64).checked_mul(1000)?.checked_add(rest as i64)
    };
    exact().or_else(rounded).filter(|ns| ns.unsigned_abs() < MAX_NS)
}

impl Entry<'_> {
    fn time(&self) -> Result<Time, String> {
        need(self.ts.and_then(|ts| nanoseconds(ts.get())).map(Time), "ts")
    }

    fn span(&self) -> Result<Span, String> {
        let duration = need(self.dur.and_then(|dur| nanoseconds(dur.get())).filter(|&ns| ns >= 0), "dur")?;
        let start = self.time()?;
        Ok(Span { start, end: Time(start.0 + duration) })
    }

    fn correlation(&self) -> Result<Correlation, String> {
        need(self.args.correlation.map(Correlation), "correlation")
    }
}

impl Decoder {
    /// Decodes the entry that `text` starts with, hands any event in it to `emit`, and returns its length.
    /// `None` if the text ends first. Entries that mean nothing to us are passed over.
    pub fn entry(&mut self, text: &str, emit: &mut impl FnMut(&Event)) -> Result<Option<usize>, String> {
        let Some((entry, length)) = first_value::<Entry>(text)? else { return Ok(None) };
        let event = match (&*entry.ph, &*entry.cat) {
            ("s", "ac2g") => {
                self.flow = Some((self.thread(&entry)?, entry.time()?, Correlation(need(entry.id, "id")?)));
                None
            }
            ("X", "xpu_runtime" | "xpu_sync") => Some(self.call(entry)?),
            ("X" | "i", _) => self.work(&entry)?,
            ("C", "memory" | "memory_upper_bound") => {
                let device = entry.pid.and_then(|pid| pid.checked_sub(FIRST_DEVICE_PID));
                Some(Event::Memory(Memory {
                    device: DeviceId(defined(device, self.devices, "device")?),
                    time: entry.time()?,
                    bytes: need(entry.args.bytes, "bytes")?,
                    upper_bound: entry.cat != "memory",
                }))
            }
            ("M", _) => self.definition(&entry.name, &text[..length])?,
            _ => None,
        };
        event.iter().for_each(emit);
        Ok(Some(length))
    }

    fn definition(&mut self, name: &str, text: &str) -> Result<Option<Event>, String> {
        let process = |id: ProcessId| defined(Some(id.0.into()), self.pids.len(), "process");
        Ok(Some(match name {
            "xpuprof_process" => {
                let (id, process): (_, Process) = definition(text, &mut self.pids.len())?;
                self.pids.push(process.pid);
                Event::Process(ProcessId(id), process)
            }
            "xpuprof_thread" => {
                let (id, thread): (_, Thread) = definition(text, &mut self.threads)?;
                let pid = self.pids[process(thread.process)? as usize];
                self.thread_ids.insert((pid.into(), thread.tid.into()), ThreadId(id));
                Event::Thread(ThreadId(id), thread)
            }
            "xpuprof_device" => {
                let (id, device) = definition(text, &mut self.devices)?;
                Event::Device(DeviceId(id), device)
            }
            "xpuprof_queue" => {
                let (id, queue): (_, Queue) = definition(text, &mut self.queues)?;
                process(queue.process)?;
                defined(Some(queue.device.0.into()), self.devices, "device")?;
                Event::Queue(QueueId(id), queue)
            }
            "xpuprof_kernel" => {
                let (id, kernel) = definition(text, &mut self.kernels)?;
                Event::Kernel(KernelId(id), kernel)
            }
            "xpuprof_function" => {
                let (id, function): (_, Function) = definition(text, &mut self.functions)?;
                self.function_ids.insert(function.name.clone(), FunctionId(id));
                Event::Function(FunctionId(id), function)
            }
            _ => return Ok(None),
        }))
    }

    fn thread(&self, entry: &Entry) -> Result<ThreadId, String> {
        let id = entry.pid.zip(entry.tid).and_then(|track| self.thread_ids.get(&track));
        defined(id.map(|id| id.0.into()), self.threads, "thread").map(ThreadId)
    }

    fn call(&self, entry: Entry) -> Result<Event, String> {
        let function = self.function_ids.get(&*entry.name).map(|id| id.0.into());
        let function = FunctionId(defined(function, self.functions, "function")?);
        let (thread, span) = (self.thread(&entry)?, entry.span()?);
        if entry.args.unfinished {
            return Ok(Event::OpenCall(OpenCall { thread, function, span }));
        }
        let correlation = entry.correlation()?;
        let Args { error, waited, bytes, .. } = entry.args;
        Ok(Event::Call(Call { thread, function, span, correlation, error, waited, bytes }))
    }

    fn work(&mut self, entry: &Entry) -> Result<Option<Event>, String> {
        let (args, bytes) = (&entry.args, entry.args.bytes);
        let kernel = || defined(args.kernel, self.kernels, "kernel").map(KernelId);
        let untimed = entry.cat.strip_prefix("untimed_");
        let command = match untimed.unwrap_or(&entry.cat) {
            "kernel" if args.batch => Command::Batch { name: kernel()? },
            "kernel" => {
                let shape = args.global.map(|global| Shape { global, local: args.local });
                Command::Kernel { kernel: kernel()?, shape }
            }
            "gpu_memcpy" => Command::Copy { direction: need(args.direction, "direction")?, bytes },
            "gpu_migrate" => Command::Migrate { direction: need(args.direction, "direction")?, bytes },
            "gpu_memset" => Command::Fill { bytes },
            "gpu_map" => Command::Map { bytes },
            "gpu_unmap" => Command::Unmap { bytes },
            _ => return Ok(None),
        };
        let queue = QueueId(defined(args.stream.and_then(|n| n.checked_sub(1)), self.queues, "queue")?);
        let correlation = entry.correlation()?;
        let (timing, (thread, submitted, flow)) = if untimed.is_some() {
            let thread = ThreadId(defined(args.thread, self.threads, "thread")?);
            let flow = Correlation(need(args.flow, "flow")?);
            (Timing::Untimed(need(args.untimed, "untimed")?), (thread, entry.time()?, flow))
        } else {
            let flow = self.flow.take().ok_or("device work does not follow the start of its flow")?;
            (Timing::Timed { span: entry.span()?, queued_ns: args.queued_ns }, flow)
        };
        Ok(Some(Event::Work(Work { queue, command, timing, thread, submitted, correlation, flow })))
    }
}

#[cfg(test)]
mod tests {
    use super::nanoseconds;

    #[test]
    fn microseconds_become_exact_nanoseconds_in_any_spelling() {
        for (text, ns) in [
            ("7889237999999.999", 7_889_237_999_999_999),
            ("1798184530123456.789", 1_798_184_530_123_456_789),
            ("7889237999999.9990234", 7_889_237_999_999_999),
            ("12.5", 12_500),
            ("12", 12_000),
            ("-0.001", -1),
            ("1e-3", 1),
            ("1.5E2", 150_000),
        ] {
            assert_eq!(nanoseconds(text), Some(ns), "{text}");
        }
        for text in ["1e300", "\"12\"", "null", "99999999999999999999.000"] {
            assert_eq!(nanoseconds(text), None, "{text}");
        }
    }
}
