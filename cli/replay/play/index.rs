//! One pass through the whole recording, before the program starts.
//!
//! It finds any damage, and gathers what may be needed at any time: each process's threads, and the answers to
//! queries about the machine.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use xpuprof_api::schema::{Form, Type};
use xpuprof_replay_wire::entry::{CallId, Entry, STOPS_EARLY, StreamId};
use xpuprof_report::model::event::Exit;
use xpuprof_wire::pieces::{ARGUMENTS, pieces};

use crate::backends::match_policy;
use crate::backends::replay_rules::MatchPolicy;
use crate::replay::file::{Archive, Line, Reader, Span, Tail};
use crate::replay::identity::ProcessIdentity;
use crate::replay::recorded_call::RecordedCall;

/// Of one function. An answer that keeps changing, such as free memory, would otherwise have no bound.
const MAX_QUERIES: usize = 4096;

pub struct RecordingIndex {
    pub archive: Arc<Archive>,
    /// The names of the variables that `record` set for the program.
    pub variables: Vec<String>,
    tail: Option<Tail>,
    /// The entry points that any process has a machine query of.
    pub asked: HashSet<u16>,
    pub has_work: bool,
    /// In the order of their first calls.
    pub processes: Vec<Process>,
    /// The highest version of Level Zero's tables that a loader asked for, and the entry points that any driver had.
    pub tables: (u32, BTreeSet<u16>),
}

pub struct Process {
    pub number: u32,
    pub identity: ProcessIdentity,
    /// Where its entries are.
    pub spans: Vec<Span>,
    /// Why its later calls are missing, if recording them failed.
    pub stops_early: Option<String>,
    pub threads: Vec<Thread>,
    /// Calls came from more than one thread, or from a callback, so the order of some was chance.
    pub races: bool,
    /// It did more than ask about the machine.
    pub has_work: bool,
    /// By entry point, each different answer to a query about the machine.
    pub machine_queries: HashMap<u16, Vec<RecordedCall>>,
}

pub struct Thread {
    pub stream: StreamId,
    pub name: String,
    pub last_call: Option<CallId>,
}

/// Equal for two calls that asked the same and were told the same, wherever their buffers were.
fn fingerprint(recorded: &RecordedCall) -> u64 {
    let (call, mut hasher) = (recorded.captured(), DefaultHasher::new());
    (recorded.function(), recorded.code(), recorded.leave.as_ref().map(|leave| (leave.output, leave.filled)))
        .hash(&mut hasher);
    for field in call.layout.fields {
        let is_pointer =
            field.form != Form::Value || matches!(field.kind, Type::Text | Type::Chain | Type::Address);
        let number =
            call.number(field.offset.into(), if is_pointer { 8 } else { call.schema.size_of(field.kind) });
        (if is_pointer { number.min(1) } else { number }).hash(&mut hasher);
    }
    let memory = pieces(call.before).chain(pieces(call.after.unwrap_or_default()));
    memory.filter(|&(address, _)| address != ARGUMENTS).for_each(|(_, bytes)| bytes.hash(&mut hasher));
    hasher.finish()
}

impl RecordingIndex {
    pub fn of(path: &Path) -> Result<Self> {
        let (mut reader, mut processes) = (Reader::open(path)?, Vec::<Process>::new());
        let (mut tables, mut open, mut known) = ((0, BTreeSet::new()), HashMap::new(), HashSet::new());
        let (mut pids, mut stops) = (HashMap::new(), Vec::new());
        while let Some((number, line)) = reader.next()? {
            let entry = match line {
                Line::Entry(entry) => entry,
                Line::Process { pid, identity } => {
                    pids.insert(pid, processes.len());
                    ensure!(number as usize == processes.len(), reader.damaged());
                    processes.push(Process {
                        number,
                        identity,
                        spans: Vec::new(),
                        stops_early: None,
                        threads: Vec::new(),
                        races: false,
                        has_work: false,
                        machine_queries: HashMap::new(),
                    });
                    continue;
                }
            };
            let process = processes.get_mut(number as usize).ok_or_else(|| reader.damaged())?;
            reader.cover_latest(&mut process.spans);
            match entry {
                Entry::Thread { stream, name, .. } => {
                    ensure!(process.threads.last().is_none_or(|last| last.stream < stream), reader.damaged());
                    process.races |= !process.threads.is_empty();
                    process.threads.push(Thread { stream, name, last_call: None });
                }
                Entry::Enter(enter) => {
                    match process.threads.binary_search_by_key(&enter.stream, |thread| thread.stream) {
                        Ok(thread) => process.threads[thread].last_call = Some(enter.call),
                        Err(_) => process.races = true,
                    }
                    let recorded = RecordedCall { enter, leave: None };
                    let is_query = match_policy(recorded.captured(), false) == MatchPolicy::MachineQuery;
                    process.has_work |= !is_query;
                    open.insert((number, recorded.enter.call), is_query.then_some(recorded));
                }
                Entry::Leave(leave) => {
                    let recorded = open.remove(&(number, leave.call)).ok_or_else(|| reader.damaged())?;
                    if let Some(recorded) =
                        recorded.map(|recorded| RecordedCall { leave: Some(leave), ..recorded })
                    {
                        let machine_queries = process.machine_queries.entry(recorded.function()).or_default();
                        if machine_queries.len() < MAX_QUERIES
                            && known.insert((number, fingerprint(&recorded)))
                        {
                            machine_queries.push(recorded);
                        }
                    }
                }
                Entry::Tables { version, entry_points } => {
                    tables.0 = version.max(tables.0);
                    tables.1.extend(entry_points);
                }
                Entry::Notice(sentence) => {
                    let stop =
                        sentence.strip_prefix(STOPS_EARLY).and_then(|rest| rest.split_once(" stops early: "));
                    stops.extend(stop.and_then(|(pid, why)| {
                        Some((*pids.get(&pid.parse().ok()?)?, why.trim_end_matches('.').to_owned()))
                    }));
                }
                _ => {}
            }
        }
        stops.into_iter().for_each(|(index, why)| processes[index].stops_early = Some(why));
        let asked = processes.iter().flat_map(|process| process.machine_queries.keys().copied()).collect();
        let has_work = processes.iter().any(|process| process.has_work);
        let (variables, tail) = (std::mem::take(&mut reader.variables), reader.tail);
        Ok(Self {
            archive: Arc::new(Archive::new(reader)),
            variables,
            tail,
            asked,
            has_work,
            processes,
            tables,
        })
    }

    /// How the recorded run ended, if that was not by its own will.
    pub fn early_end(&self) -> Option<String> {
        match self.tail.map(|tail| tail.exit) {
            Some(Some(Exit::Code(_))) => None,
            Some(Some(Exit::Signal(signal))) => Some(format!("signal {signal} ended the recorded run")),
            Some(None) | None => Some("the file is cut off, as when `xpuprof record` is killed".into()),
        }
    }
}
