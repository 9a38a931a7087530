//! Reads the Chrome traces of torch.profiler, unitrace and cliloader. docs/other-tools.md says what is taken from each.
//!
//! These files are in no order, and may name their tool, devices and base time last. So the whole file is read
//! before the first event leaves. Memory follows the number of distinct names; slices wait in a temporary file.

mod api_names;
mod array;
mod collective;
mod dialect;
mod emitter;
mod entry;
mod join;
mod metadata;
mod omissions;
mod python_frames;
mod slice;
mod timeline;
mod timestamps;
mod tracks;
pub mod unsupported;
mod waits;

use std::io::Read;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::formats::error::ReadError;
use crate::formats::json::{Stop, Stream};
use crate::formats::reader::{Consumer, Ending};
use crate::model::event::{Collective, Start, Time};
use crate::model::footer::Footer;
use api_names::{SliceType, SyncScope};
use dialect::{Outcome, ParsedSlice, Tool};
use emitter::Emitter;
use entry::JsonObject;
use metadata::Metadata;
use omissions::Omissions;
use python_frames::PythonFrames;
use slice::{Kind, Slice, Submission};
use timeline::{SortedSlices, Timeline};
use tracks::Tracks;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Title {
    tool: Option<Tool>,
    slice_type: SliceType,
    name: String,
    collective: Option<Box<Collective>>,
}

/// With what each waits for, if it is a sync.
type Titles = IndexMap<Title, Option<SyncScope>, FxBuildHasher>;

#[derive(Default)]
pub struct ForeignReader {
    metadata: Metadata,
    titles: Titles,
    tracks: Tracks,
    timeline: Timeline,
    frames: PythonFrames,
    serial: u64,
    last_call: Option<Submission>,
    main_pid: Option<String>,
    /// Those that hold records of waits, which name a thread and no process.
    wait_tracks: FxHashSet<u32>,
    omissions: Omissions,
    has_events: bool,
    /// What the file seems to be, if that is none that we read.
    unsupported: Option<ReadError>,
}

impl array::Visitor for ForeignReader {
    fn event(&mut self, event: &JsonObject) -> Result<(), ReadError> {
        let (category, name) = (event.text("cat"), event.text("name"));
        self.serial += 1;
        if self.unsupported.is_none() {
            self.unsupported = unsupported::of_event(&category, &name, event);
        }
        match &*event.text("ph") {
            "M" if name == "xpuprof_start" => {
                return Err(ReadError::NotATrace(
                    "it is one of xpuprof's whose events were put in another order",
                ));
            }
            "M" => self.metadata.event(&name, event),
            "s" if category.contains("Flow_H2D_") => self.flow(event),
            "i" if name == "Record Window End" => {
                let stopped = &mut self.timeline.bounds.stopped;
                *stopped = event.nanoseconds("ts").filter(|&time| time > 0).max(*stopped);
            }
            "X" if category == python_frames::CATEGORY => self.frame(&name, event),
            "X" => match dialect::read(&category, &name, event) {
                Outcome::Slice(parsed) => self.slice(&category, parsed, event),
                Outcome::Unknown => self.omissions.unknown(&category, dialect::is_on_device(event)),
                Outcome::Ignored => {}
            },
            "B" => self.omissions.unknown(&category, dialect::is_on_device(event)),
            _ => {}
        }
        Ok(())
    }

    fn malformed(&mut self, offset: u64, text: &str) {
        self.omissions.malformed(offset, text);
    }
}

impl ForeignReader {
    pub fn has_events(&self) -> bool {
        self.has_events
    }

    /// Whether something has marked the file as one of a tool that we read.
    pub fn is_signed(&self) -> bool {
        self.metadata.signature.is_some()
    }

    /// A member of the outermost object.
    pub fn member(&mut self, key: &str, value: &str) {
        self.metadata.member(key, value);
    }

    /// Passes over what is no JSON in the outermost object, up to the next member that matters. Returns whether
    /// there is one.
    pub fn skip_members(&mut self, stream: &mut Stream<impl Read>) -> Result<bool, Stop> {
        self.omissions.malformed_member.get_or_insert(stream.offset());
        match stream.value_with(|text| Ok(metadata::KEY.find(text).map(|key| (true, key.start())))) {
            Err(Stop::Ended) => Ok(false),
            found => found,
        }
    }

    /// Reads from an array's first event to its end.
    pub fn events(&mut self, stream: &mut Stream<impl Read>, is_bare: bool) -> Result<(), Stop> {
        self.has_events = true;
        match array::read(stream, self)? {
            array::End::Closed => Ok(()),
            array::End::LeftOpen => {
                self.omissions.left_open = is_bare;
                Err(Stop::Ended)
            }
        }
    }

    /// unitrace follows a call with a flow for each command that it submitted.
    fn flow(&mut self, event: &JsonObject) {
        let Some((id, start)) = event.integer("id").zip(event.nanoseconds("ts")) else { return };
        let track = self.tracks.of_event(&event.text("pid"), &event.text("tid"), None);
        // Two commands of one call must not both take its serial for their flow.
        let call = self.last_call.take().filter(|call| (call.track, call.start) == (track, start));
        let from = call.unwrap_or(Submission { track, start, end: start, serial: self.serial });
        self.timeline.add_submission(&self.tracks, [0, id], from);
    }

    fn frame(&mut self, name: &str, event: &JsonObject) {
        let times = event.nanoseconds("ts").zip(event.nanoseconds("dur"));
        let times = times.filter(|&(start, duration)| timestamps::is_possible(start, duration));
        if let Some(((start, duration), title)) = times.zip(self.frames.title(name)) {
            let track = self.tracks.of_event(&event.text("pid"), &event.text("tid"), None);
            let (kind, duration, serial) = (Kind::Frame, Some(duration), self.serial);
            self.timeline.add_frame(&Slice {
                kind,
                start,
                duration,
                title,
                track,
                serial,
                ..Slice::default()
            });
        }
    }

    fn slice(&mut self, category: &str, parsed: ParsedSlice, event: &JsonObject) {
        let ParsedSlice { tool, slice_type, name, pid, tid, tile, link, bytes, collective, grid, block } =
            parsed;
        let kind = match slice_type {
            SliceType::Range(_) => Kind::Range,
            SliceType::Call { .. } | SliceType::WaitRecord => Kind::Call,
            _ => Kind::Work,
        };
        let (start, duration) = (event.nanoseconds("ts"), event.nanoseconds("dur"));
        let duration = match start.zip(duration) {
            Some((start, duration)) if timestamps::is_possible(start, duration) => Some(duration),
            _ if kind != Kind::Work => return self.omissions.lost += 1,
            _ if event.text("ts").is_empty() || event.text("dur").is_empty() => None,
            _ => Some(-1),
        };
        let is_call = matches!(slice_type, SliceType::Call { .. });
        if self.main_pid.is_none() && (is_call || kind == Kind::Range) {
            self.main_pid = Some(pid.to_string());
        }
        if kind == Kind::Call {
            self.metadata.call(category, name);
        }
        // cliloader counts commands for each process.
        let scope = if tool == Some(Tool::Cliloader) { pid.parse().unwrap_or(0) } else { 0 };
        let link = link.map(|id| [scope, id]);
        // The names of transfers hold their sizes, and so are without number.
        let is_named = kind != Kind::Work || matches!(slice_type, SliceType::Kernel | SliceType::Batch);
        let name = match name.trim() {
            _ if !is_named => "",
            "" => "unnamed",
            name => name,
        };
        let has_room = self.titles.len() < collective::MAX_SIZED_TITLES;
        let collective =
            collective.map(|told| Box::new(Collective { bytes: told.bytes.filter(|_| has_room), ..*told }));
        let title = self.titles.entry(Title { tool, slice_type, name: name.into(), collective });
        let slice = Slice {
            kind,
            start: start.unwrap_or(Slice::NO_START),
            duration,
            title: title.index() as u32,
            track: self.tracks.of_event(&pid, &tid, tile),
            serial: self.serial,
            bytes,
            grid: grid.unwrap_or_default(),
            block: block.unwrap_or_default().map(|size| size.try_into().unwrap_or(0)),
            ..Slice::default()
        };
        let scope = *title.or_insert_with(|| api_names::sync_scope(name).filter(|_| is_call));
        if kind == Kind::Work {
            return self.timeline.add_work(link, &slice);
        }
        let from =
            Submission { track: slice.track, start: slice.start, end: slice.end(), serial: slice.serial };
        self.last_call = is_call.then_some(from);
        self.frames.note_range(slice.track, name);
        match link {
            _ if slice_type == SliceType::WaitRecord => _ = self.wait_tracks.insert(slice.track),
            Some(link) => self.timeline.add_submission(&self.tracks, link, from),
            None => {}
        }
        self.timeline.add_host(&self.tracks, &slice, scope);
    }

    /// Many tools write events with no category, so those alone do not make a trace cliloader's.
    fn tool(&mut self, cut_off_at: Option<u64>) -> Result<Tool, ReadError> {
        let telling = |title: &Title| match (title.tool, title.slice_type) {
            (Some(Tool::Cliloader), slice_type) if !matches!(slice_type, SliceType::Call { .. }) => None,
            (None, SliceType::Call { .. }) => Some(Tool::Unitrace),
            (None, _) => title.name.starts_with("aten::").then_some(Tool::Kineto),
            (tool, _) => tool,
        };
        if let Some(unsupported) = self.unsupported.take().filter(|_| self.metadata.signature.is_none()) {
            return Err(unsupported);
        }
        let tool = self.metadata.signature.or_else(|| self.titles.keys().find_map(telling));
        if let Some(tool) = tool.filter(|&tool| self.titles.keys().any(|title| title.is_of(tool))) {
            return Ok(tool);
        }
        Err(match (self.metadata.signature, cut_off_at, self.omissions.first_malformed()) {
            (_, _, Some(offset)) if self.serial == 0 => {
                ReadError::Damaged { offset, what: "none of its events is valid JSON".to_owned() }
            }
            (Some(_), Some(bytes), _) => ReadError::NoEvents(bytes),
            (Some(tool), None, _) => ReadError::NothingRecorded { tool: tool.name(), advice: tool.advice() },
            (None, None, _) if self.serial == 0 => ReadError::NotATrace("its array of events is empty"),
            (None, ..) => ReadError::UnknownTool,
        })
    }

    /// A record of a wait stands for its call only in a trace that lacks the calls of that function.
    fn resolve(&mut self, main_pid: &str) -> Result<SortedSlices, ReadError> {
        let calls = self.titles.keys().filter(|title| matches!(title.slice_type, SliceType::Call { .. }));
        let functions: FxHashSet<&str> = calls.map(|title| &*title.name).collect();
        let mut threads = FxHashMap::default();
        for &track in &self.wait_tracks {
            let mut thread = self.tracks.get(track).clone();
            if thread.pid.starts_with('-') {
                thread.pid = main_pid.to_owned();
            }
            threads.insert(track, self.tracks.intern(thread));
        }
        let adjust = |slice: Slice| match self.titles.get_index(slice.title as usize)?.0 {
            Title { slice_type: SliceType::WaitRecord, name, .. } if functions.contains(&**name) => None,
            Title { slice_type: SliceType::WaitRecord, .. } => {
                Some(Slice { track: threads[&slice.track], ..slice })
            }
            _ => Some(slice),
        };
        std::mem::take(&mut self.timeline)
            .resolve(&self.tracks, &mut self.frames, adjust)
            .map_err(ReadError::Scratch)
    }

    /// Hands over all that was read. `cut_off_at` is the length of a file that ended early.
    pub fn finish(
        mut self,
        cut_off_at: Option<u64>,
        consumer: &mut impl Consumer,
    ) -> Result<Ending, ReadError> {
        let (tool, main_pid) = (self.tool(cut_off_at)?, self.main_pid.take().unwrap_or_default());
        let sorted = self.resolve(&main_pid)?;
        let (first, last) = sorted.extent.unwrap_or_default();
        let shift_ns = if self.metadata.base_ns.is_some() { 0 } else { Start::base_before(first.max(0)) };
        let program = self.metadata.processes.get(&main_pid).filter(|_| tool != Tool::Unitrace);
        consumer.start(&Start {
            base_ns: self.metadata.base_ns.unwrap_or(shift_ns),
            time: Time(first - shift_ns),
            command: program.map_or(tool.name().to_owned(), |program| format!("{program} ({})", tool.name())),
            host: self.metadata.host.clone(),
            rank: self.metadata.rank,
        });
        self.frames.definitions.iter().for_each(|event| consumer.event(event));
        let titles = Vec::from_iter(self.titles.into_keys());
        let mut emitter = Emitter {
            tool,
            metadata: &self.metadata,
            titles: &titles,
            tracks: &self.tracks,
            main_pid: &main_pid,
            shift_ns,
            consumer,
            defined: Default::default(),
        };
        let emit = |_, slice: Slice| match titles[slice.title as usize].is_of(tool) {
            true => emitter.slice(&slice),
            false => self.omissions.unknown("", false),
        };
        sorted.slices.finish(emit).map_err(ReadError::Scratch)?;
        let cut_off_at = cut_off_at.filter(|_| !self.omissions.left_open);
        let mut footer = Box::new(Footer::at(Time(last - shift_ns)));
        self.omissions.lost += sorted.timeless;
        self.omissions.ambiguous = sorted.ambiguous;
        self.omissions.write_notices(tool, !emitter.has_work() && cut_off_at.is_none(), &mut footer.end);
        footer.end.notices.extend(self.frames.notice());
        Ok(match cut_off_at {
            Some(bytes) => Ending::CutOff { bytes, known: Some(footer) },
            None => Ending::Closed(footer),
        })
    }
}

impl Title {
    fn is_of(&self, tool: Tool) -> bool {
        self.tool.map_or(tool != Tool::Cliloader, |own| own == tool)
    }
}
