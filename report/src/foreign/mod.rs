//! Reads the Chrome traces of torch.profiler, unitrace and cliloader. docs/other-tools.md says what is taken from each.
//!
//! These files are in no order, and may name their tool, devices and base time last. So the whole file is read
//! before the first event leaves. Memory follows the number of distinct names; slices wait in a temporary file.

mod dialect;
mod emitter;
mod entry;
mod facts;
mod timeline;
mod vocabulary;

use std::collections::BTreeMap;
use std::hash::Hash;
use std::io::Read;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::ReadError;
use crate::chrome::{Stop, Stream};
use crate::closing::Closing;
use crate::event::{Start, Time};
use crate::read::{Consumer, Ending};
use crate::render::units::plural;
use dialect::{Outcome, Reading, Tool};
use emitter::Emitter;
use entry::Members;
use facts::{Facts, Track};
use timeline::{Slice, Submission, Timeline};
use vocabulary::Meaning;

const MAX_UNKNOWN_CATEGORIES: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Title {
    tool: Option<Tool>,
    meaning: Meaning,
    name: String,
}

#[derive(Default)]
pub struct Foreign {
    facts: Facts,
    titles: IndexSet<Title, FxBuildHasher>,
    tracks: IndexSet<Track, FxBuildHasher>,
    timeline: Timeline,
    serial: u64,
    /// The earliest start and the latest end.
    extent: Option<(i64, i64)>,
    last_call: Option<Submission>,
    main_pid: Option<String>,
    /// Slices that lack a time to put them at.
    timeless: u64,
    /// By category.
    unknown: BTreeMap<String, u64>,
    has_events: bool,
    /// A bare array ended between two events, as cliloader leaves it when the program does not return from `main`.
    left_open: bool,
}

fn intern<T: Hash + Eq>(set: &mut IndexSet<T, FxBuildHasher>, value: T) -> u32 {
    set.insert_full(value).0 as u32
}

impl Foreign {
    pub fn has_events(&self) -> bool {
        self.has_events
    }

    /// A member of the outermost object.
    pub fn member(&mut self, key: &str, value: &str) {
        self.facts.member(key, value);
    }

    /// Reads from an array's first event to its end. A comma may follow the last.
    pub fn events(&mut self, stream: &mut Stream<impl Read>, is_bare: bool) -> Result<(), Stop> {
        self.has_events = true;
        while !stream.eat(b']')? {
            self.left_open = false;
            stream.value_with(|text| entry::parse(text, |event| self.event(event)))??;
            self.left_open = is_bare;
            if stream.peek()? != b']' {
                stream.expect(b',')?;
            }
        }
        self.left_open = false;
        Ok(())
    }

    fn event(&mut self, event: &Members) -> Result<(), ReadError> {
        let (category, name) = (event.text("cat"), event.text("name"));
        self.serial += 1;
        let outcome = match &*event.text("ph") {
            "M" if name == "xpuprof_start" => {
                return Err(ReadError::NotATrace(
                    "it is one of xpuprof's whose events were put in another order",
                ));
            }
            "M" => {
                self.facts.metadata(&name, event);
                Outcome::Needless
            }
            "s" if category.contains("Flow_H2D_") => {
                self.flow(event);
                Outcome::Needless
            }
            "X" => dialect::read(&category, &name, event),
            "B" => Outcome::Unknown,
            _ => Outcome::Needless,
        };
        match outcome {
            Outcome::Slice(reading) => self.slice(&category, reading, event),
            Outcome::Unknown
                if self.unknown.len() < MAX_UNKNOWN_CATEGORIES || self.unknown.contains_key(&*category) =>
            {
                *self.unknown.entry(category.chars().take(40).collect()).or_default() += 1;
            }
            Outcome::Unknown => *self.unknown.entry("…".to_owned()).or_default() += 1,
            Outcome::Needless => {}
        }
        Ok(())
    }

    /// unitrace follows a call with a flow for each command that it submitted.
    fn flow(&mut self, event: &Members) {
        let Some((id, start)) = event.integer("id").zip(event.nanoseconds("ts")) else { return };
        let track = Track { pid: event.text("pid").into(), tid: event.text("tid").into(), tile: None };
        let track = intern(&mut self.tracks, track);
        // Two commands of one call must not both take its serial for their flow.
        let call = self.last_call.take().filter(|call| (call.track, call.start) == (track, start));
        self.timeline
            .add_submission([0, id], call.unwrap_or(Submission { track, start, serial: self.serial }));
    }

    fn slice(&mut self, category: &str, reading: Reading, event: &Members) {
        let Reading { tool, meaning, name, pid, tid, tile, link, bytes, grid, block } = reading;
        let (is_range, is_call) =
            (matches!(meaning, Meaning::Range(_)), matches!(meaning, Meaning::Call { .. }));
        let (is_host, duration) = (is_range || is_call, event.nanoseconds("dur"));
        let Some(start) = event.nanoseconds("ts").filter(|_| !is_host || duration >= Some(0)) else {
            self.timeless += 1;
            return;
        };
        let (first, last) = self.extent.unwrap_or((start, start));
        self.extent = Some((first.min(start), last.max(start + duration.unwrap_or(0).max(0))));
        if is_host && self.main_pid.is_none() {
            self.main_pid = Some(pid.to_string());
        }
        if is_call {
            let apis = [
                (category.starts_with("xpu"), "XPU"),
                (name.starts_with("hip"), "ROCm"),
                (name.starts_with("cu"), "CUDA"),
            ];
            self.facts.api = self.facts.api.or(apis.into_iter().find(|api| api.0).map(|api| api.1));
        }
        // cliloader counts commands for each process.
        let scope = if tool == Some(Tool::Cliloader) { pid.parse().unwrap_or(0) } else { 0 };
        let link = link.map(|id| [scope, id]);
        // The names of transfers hold their sizes, and so are without number.
        let name = if is_host || matches!(meaning, Meaning::Kernel | Meaning::Batch) { name } else { "" };
        let slice = Slice {
            start,
            duration,
            title: intern(&mut self.titles, Title { tool, meaning, name: name.to_owned() }),
            track: intern(&mut self.tracks, Track { pid: pid.into(), tid: tid.into(), tile }),
            serial: self.serial,
            bytes,
            grid: grid.unwrap_or_default(),
            block: block.unwrap_or_default().map(|size| size.try_into().unwrap_or(0)),
            is_range,
            ..Slice::default()
        };
        if !is_host {
            return self.timeline.add_work(link, &slice);
        }
        let from = Submission { track: slice.track, start, serial: slice.serial };
        self.last_call = is_call.then_some(from);
        if let Some(link) = link {
            self.timeline.add_submission(link, from);
        }
        self.timeline.add_host(&slice);
    }

    /// Many tools write events with no category, so those alone do not make a trace cliloader's.
    fn tool(&self) -> Option<Tool> {
        let telling = |title: &Title| match (title.tool, title.meaning) {
            (Some(Tool::Cliloader), meaning) if !matches!(meaning, Meaning::Call { .. }) => None,
            (None, Meaning::Call { .. }) => Some(Tool::Unitrace),
            (None, _) => title.name.starts_with("aten::").then_some(Tool::Kineto),
            (tool, _) => tool,
        };
        let tool = self.facts.signature.or_else(|| self.titles.iter().find_map(telling))?;
        self.titles.iter().any(|title| title.is_of(tool)).then_some(tool)
    }

    /// Hands over all that was read. `cut_off_at` is the length of a file that ended early.
    pub fn finish(
        mut self,
        cut_off_at: Option<u64>,
        consumer: &mut impl Consumer,
    ) -> Result<Ending, ReadError> {
        let Some((tool, (first, last))) = self.tool().zip(self.extent) else {
            return Err(match (self.facts.signature, cut_off_at) {
                (Some(_), Some(bytes)) => ReadError::NoEvents(bytes),
                (Some(tool), None) => ReadError::NothingRecorded(tool.name()),
                (None, _) => ReadError::UnknownTool,
            });
        };
        let shift_ns = if self.facts.base_ns.is_some() { 0 } else { Start::base_before(first) };
        let main_pid = self.main_pid.unwrap_or_default();
        let program = self.facts.processes.get(&main_pid).filter(|_| tool != Tool::Unitrace);
        consumer.start(&Start {
            base_ns: self.facts.base_ns.unwrap_or(shift_ns),
            time: Time(first - shift_ns),
            command: program.map_or(tool.name().to_owned(), |program| format!("{program} ({})", tool.name())),
            host: self.facts.host.clone(),
            rank: self.facts.rank,
        });
        let (titles, tracks) = (Vec::from_iter(self.titles), Vec::from_iter(self.tracks));
        let (facts, defined) = (&self.facts, Default::default());
        let mut emitter = Emitter {
            tool,
            facts,
            titles: &titles,
            tracks: &tracks,
            main_pid: &main_pid,
            shift_ns,
            consumer,
            defined,
        };
        let emit = |slice: Slice| match titles[slice.title as usize].is_of(tool) {
            true => emitter.slice(&slice),
            false => *self.unknown.entry(String::new()).or_default() += 1,
        };
        self.timeline.drain(emit).map_err(ReadError::Scratch)?;
        if let Some(bytes) = cut_off_at.filter(|_| !self.left_open) {
            return Ok(Ending::CutOff { bytes });
        }
        let mut closing = Closing::at(Time(last - shift_ns));
        closing.end.lost_records = self.timeless;
        let notices = &mut closing.end.notices;
        if self.left_open {
            notices.push(format!(
                "{} did not close this trace, so its last events may be missing.",
                tool.name()
            ));
        }
        if !emitter.has_work() {
            notices.push(format!("This trace holds no device work. {}", tool.advice()));
        }
        notices.extend(self.unknown.iter().map(|(category, &events)| {
            format!(
                "Left out {} of a kind that xpuprof does not know, in category \"{category}\".",
                plural(events, "event")
            )
        }));
        Ok(Ending::Closed(Box::new(closing)))
    }
}

impl Title {
    fn is_of(&self, tool: Tool) -> bool {
        self.tool.map_or(tool != Tool::Cliloader, |own| own == tool)
    }
}
