//! A trace's metadata: its base time and rank, and the names of its processes, threads and devices.
//!
//! Any of it may come after the slices, or never.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::value::RawValue;

use super::api_names::between;
use super::dialect::Tool;
use super::entry::{JsonObject, integer};
use super::tracks::Track;
use crate::model::event::{Device, Engine, EngineKind, Rank};

/// The members that [`Metadata::member`] takes, and the events.
pub static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let keys = "traceEvents|schemaVersion|baseTimeNanoseconds|host_name|distributedInfo|deviceProperties";
    Regex::new(&format!(r#"(?-u)"(?:{keys})"\s*:"#)).expect("the pattern is valid")
});
/// The names of Intel's GPUs that use the host's memory.
static INTEGRATED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"Iris|HD Graphics|Arc(?:\(TM\))? (?:Graphics|1[0-9]0[VT]|B3[0-9]0)|^Intel\(R\) Graphics$")
        .expect("the pattern is valid")
});
/// The most that DNS allows.
const MAX_HOST_CHARS: usize = 255;

#[derive(Default)]
pub struct Metadata {
    /// The tool that a member or a metadata event gives away.
    pub signature: Option<Tool>,
    pub base_ns: Option<i64>,
    pub rank: Option<Rank>,
    pub host: String,
    /// Of torch.profiler's calls.
    api: Option<&'static str>,
    pub processes: BTreeMap<String, String>,
    /// By pid and tid.
    pub threads: BTreeMap<(String, String), String>,
    /// By number: name and memory.
    devices: BTreeMap<String, (String, Option<u64>)>,
    /// cliloader's index and name, if all its queues are on one device.
    only_device: OnceCell<Option<(String, String)>>,
}

/// Where a track's work ran.
pub struct DeviceTrack {
    /// The same for every track of one device.
    pub key: String,
    pub device: Device,
    pub in_order: bool,
    pub tile: Option<u32>,
    pub engine: Option<Engine>,
}

impl Metadata {
    /// A member of the outermost object.
    pub fn member(&mut self, key: &str, value: &str) {
        match key {
            "schemaVersion" => {}
            "baseTimeNanoseconds" => {
                self.base_ns = integer(value).filter(|&base| base < 1 << 61).map(u64::cast_signed);
            }
            "host_name" => self.set_host(&serde_json::from_str::<String>(value).unwrap_or_default()),
            "distributedInfo" => {
                let info = JsonObject::of(value);
                let number = |key| info.integer(key)?.try_into().ok();
                self.rank = number("rank").map(|rank| Rank { rank, world_size: number("world_size") });
            }
            "deviceProperties" => {
                let devices: Vec<&RawValue> = serde_json::from_str(value).unwrap_or_default();
                for device in devices.iter().map(|device| JsonObject::of(device.get())) {
                    let properties = (device.text("name").into(), device.integer("totalGlobalMem"));
                    self.devices.insert(device.text("id").into(), properties);
                }
            }
            _ => return,
        }
        self.signature.get_or_insert(Tool::Kineto);
    }

    fn set_host(&mut self, host: &str) {
        self.host = host.trim().chars().take(MAX_HOST_CHARS).collect();
    }

    pub fn call(&mut self, category: &str, name: &str) {
        let apis = [
            (category.starts_with("xpu"), "XPU"),
            (name.starts_with("hip"), "ROCm"),
            (name.starts_with("cu"), "CUDA"),
        ];
        self.api = self.api.or(apis.into_iter().find(|api| api.0).map(|api| api.1));
    }

    pub fn event(&mut self, name: &str, event: &JsonObject) {
        let (pid, given) = (event.text("pid").into_owned(), event.object("args").text("name").into_owned());
        match name {
            "process_name" if !given.trim().is_empty() => {
                // unitrace's is `HOST<node>`, or `RANK 3 HOST<node>`.
                if let Some(host) = between(&given, "HOST<", ">") {
                    self.signature = Some(Tool::Unitrace);
                    self.set_host(host);
                    let rank = between(&given, "RANK ", " ").and_then(|rank| rank.parse().ok());
                    self.rank = rank.map(|rank| Rank { rank, world_size: None });
                }
                self.processes.insert(pid, given);
            }
            "thread_name" => _ = self.threads.insert((pid, event.text("tid").into()), given),
            "clintercept_start_time" | "clintercept_eof" => self.signature = Some(Tool::Cliloader),
            _ => {}
        }
    }

    pub fn thread_name(&self, track: &Track) -> &str {
        self.threads.get(&(track.pid.clone(), track.tid.clone())).map_or("", |name| name.trim())
    }

    pub fn place(&self, tool: Tool, track: &Track) -> DeviceTrack {
        let row = self.thread_name(track);
        let (mut in_order, mut tile, mut engine, mut memory_bytes) = (true, track.tile, None, None);
        let (key, name, api) = match tool {
            Tool::Kineto => {
                let known = self.devices.get(&track.pid);
                memory_bytes = known.and_then(|known| known.1);
                let name = known.map(|known| known.0.clone()).filter(|name| !name.trim().is_empty());
                let name = name.unwrap_or_else(|| format!("device {}", track.pid).trim_end().to_owned());
                (track.pid.clone(), name, self.api.unwrap_or("torch.profiler"))
            }
            // As in `DEVICE<node>[Intel Arc] 0:3:0:0 #0.1`, and `Thread 7 L0 Compute Engine<0,1>`.
            Tool::Unitrace => {
                let process = self.processes.get(&track.pid).and_then(|name| name.split_once("DEVICE<"));
                let process = process.map_or(&*track.pid, |(_, rest)| rest);
                let (device, number) = process.rsplit_once(" #").unwrap_or((process, ""));
                tile = tile.or(number.split_once('.').and_then(|(_, tile)| tile.parse().ok()));
                let name = device.split_once(">[").and_then(|(_, rest)| rest.rsplit_once("] "));
                let address = device.split_once('>').map_or(device, |(_, address)| address.trim());
                let kinds = [("Compute Engine<", EngineKind::Compute), ("Copy Engine<", EngineKind::Copy)];
                engine = kinds.into_iter().find_map(|(words, kind)| {
                    Some(Engine { kind, index: between(row, words, ">")?.split_once(',')?.1.parse().ok()? })
                });
                in_order = false;
                let api = if row.split(' ').any(|word| word == "CL") { "OpenCL" } else { "Level Zero" };
                (
                    device.to_owned(),
                    name.map_or(format!("device {address}"), |(name, _)| name.to_owned()),
                    api,
                )
            }
            Tool::Cliloader => {
                in_order = row.starts_with("IOQ");
                let (key, name) =
                    cliloader_device(row).or_else(|| self.only_device()).unwrap_or(("", "unknown device"));
                (key.to_owned(), name.to_owned(), "OpenCL")
            }
        };
        // No tool says so, and torch.profiler on XPU may not even name the device. Most that it runs on are.
        let discrete = match api {
            "CUDA" => true,
            "XPU" | "Level Zero" => !INTEGRATED.is_match(&name),
            _ => name.contains("Data Center"),
        };
        let device = Device { name, api: api.to_owned(), driver: String::new(), memory_bytes, discrete };
        DeviceTrack { key, device, in_order, tile, engine }
    }

    fn only_device(&self) -> Option<(&str, &str)> {
        let only = self.only_device.get_or_init(|| {
            let mut devices = self.threads.values().filter_map(|row| cliloader_device(row));
            let only = devices.next().filter(|first| devices.all(|other| other == *first));
            only.map(|(index, name)| (index.to_owned(), name.to_owned()))
        });
        only.as_ref().map(|(index, name)| (&**index, &**name))
    }
}

/// The index and name in `IOQ 0x55e0.0.1 Intel Arc (CL_DEVICE_TYPE_GPU)`.
fn cliloader_device(row: &str) -> Option<(&str, &str)> {
    let (index, rest) =
        row.strip_prefix("IOQ ").or(row.strip_prefix("OOQ "))?.split_once('.')?.1.split_once(' ')?;
    Some((index, rest.rsplit_once(" (CL_DEVICE_TYPE").map_or(rest, |(name, _)| name)))
}
