//! Buffers a recording's entries on their way to the CLI. A call's entries are all sent before it returns, so a
//! crash loses none.

use std::collections::BTreeSet;

use xpuprof_replay_wire::entry::{Bytes, CallId, Data, Entry, Sent};
use xpuprof_replay_wire::{CHUNK, Region, frame};

use crate::features::replay::channel::Channel;
use crate::sys::probe::Probe;
use crate::sys::valgrind;
use crate::transport::process::Process;

#[derive(Default)]
pub struct Journal {
    channel: Option<Channel>,
    unsent: Vec<u8>,
    /// How much of that is whole entries. A failure may have left part of one.
    whole: usize,
    notices: BTreeSet<String>,
    /// The CLI has gone, or we have failed.
    pub is_closed: bool,
    /// Counts the data entries.
    pub pieces: u64,
}

impl Journal {
    pub fn add(&mut self, entry: Sent) {
        self.unsent.truncate(self.whole);
        frame(&mut self.unsent, &entry);
        self.whole = self.unsent.len();
    }

    /// Each sentence is added once.
    pub fn notice(&mut self, sentence: String) {
        if self.notices.insert(sentence.clone()) {
            self.add(Entry::Notice(sentence));
        }
    }

    pub fn flush(&mut self, process: &Process) {
        if !self.is_closed && !self.unsent.is_empty() {
            valgrind::define(&mut self.unsent);
            self.channel = Channel::send_on(self.channel.take(), process, &self.unsent).ok();
            self.is_closed = self.channel.is_none();
            if self.is_closed {
                crate::transport::link::ring_bell(process.settings);
            }
        }
        self.unsent.clear();
        self.whole = 0;
        self.unsent.shrink_to(4 * CHUNK);
    }

    pub fn data(&mut self, process: &Process, data: Data<&[u8]>) {
        self.pieces += 1;
        self.add(Entry::Data(data).map_bytes(Bytes::new));
        if self.unsent.len() >= CHUNK {
            self.flush(process);
        }
    }

    /// Adds what a region holds.
    pub fn contents(&mut self, process: &Process, target: (CallId, u32), region: Region) {
        let (mut probe, mut bytes) = (Probe::new(), Vec::new());
        for offset in (0..if region.address == 0 { 0 } else { region.bytes() }).step_by(CHUNK) {
            bytes.clear();
            for (address, length) in region.runs(offset, CHUNK) {
                let found = probe.read(address as usize, length);
                if found.len() < length {
                    return self.notice(
                        "The target of a copy could not be read, so replay leaves it as it is.".into(),
                    );
                }
                bytes.extend_from_slice(found);
            }
            self.data(process, Data { target, writer: target.0, offset, bytes: &bytes, mask: None });
        }
    }
}
