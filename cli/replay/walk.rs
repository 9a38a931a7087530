//! Goes through a recording in its order, and joins each call's arguments to its result.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use xpuprof_replay_wire::entry::{CallId, Entry, StreamId};

use super::file::{Line, Reader};
use super::recorded_call::RecordedCall;

/// What a walk through a recording comes upon.
pub enum Found<'a> {
    Process(u32, String),
    /// Once it has returned, or at the end. `process` counts from zero.
    Call {
        process: usize,
        pid: u32,
        tid: u32,
        recorded: &'a RecordedCall,
        /// The file is cut off within it, so whether it returned is unknown.
        is_cut: bool,
    },
    Notice(String),
}

pub fn walk(reader: &mut Reader, mut visit: impl FnMut(Found) -> Result<()>) -> Result<()> {
    let mut processes: HashMap<u32, (usize, u32)> = HashMap::new();
    let mut tids: HashMap<(u32, StreamId), u32> = HashMap::new();
    let mut open: BTreeMap<(u32, CallId), (u32, RecordedCall)> = BTreeMap::new();
    while let Some((number, line)) = reader.next()? {
        let entry = match line {
            Line::Entry(entry) => entry,
            Line::Process { pid, identity } => {
                let next = processes.len();
                anyhow::ensure!(processes.insert(number, (next, pid)).is_none(), reader.damaged());
                visit(Found::Process(pid, identity.command_line()))?;
                continue;
            }
        };
        let &(process, pid) = processes.get(&number).ok_or_else(|| reader.damaged())?;
        match entry {
            Entry::Thread { stream, tid, .. } => _ = tids.insert((number, stream), tid),
            Entry::Callback(callback) => _ = tids.insert((number, callback.stream), callback.tid),
            Entry::CallbackEnd(stream) => _ = tids.remove(&(number, stream)),
            Entry::Enter(enter) => {
                let tid = *tids.get(&(number, enter.stream)).ok_or_else(|| reader.damaged())?;
                open.insert((number, enter.call), (tid, RecordedCall { enter, leave: None }));
            }
            Entry::Leave(leave) => {
                let (tid, recorded) = open.remove(&(number, leave.call)).ok_or_else(|| reader.damaged())?;
                visit(Found::Call {
                    process,
                    pid,
                    tid,
                    recorded: &RecordedCall { leave: Some(leave), ..recorded },
                    is_cut: false,
                })?;
            }
            Entry::Notice(sentence) => visit(Found::Notice(sentence))?,
            _ => {}
        }
    }
    open.iter().try_for_each(|((number, _), (tid, recorded))| {
        let (process, pid) = processes[number];
        visit(Found::Call { process, pid, tid: *tid, recorded, is_cut: reader.tail.is_none() })
    })
}
