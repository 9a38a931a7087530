//! Joins work to the call that submitted it, by the id that both carry.
//!
//! An id is unique only within a process, and work names its device, not its process. Where several processes use
//! one id, the file was merged from their traces, and the work is of the process in whose part of the file it lies.

use std::collections::BTreeMap;
use std::io;

use super::slice::{Kind, Slice, Slices, Submission};
use super::tracks::Tracks;

/// A scope, and an id within it.
pub type CorrelationKey = [u64; 2];

/// The serials of the first and the last of some events.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SerialRange(u64, u64);

#[derive(Default)]
pub struct CorrelationJoin {
    /// By link, with submissions before their work.
    linked: Slices,
    /// Where in the file each process's calls are, and all work.
    calls: BTreeMap<u32, SerialRange>,
    work: Option<SerialRange>,
}

impl CorrelationJoin {
    pub fn add_submission(&mut self, link: CorrelationKey, process: u32, from: Submission) {
        let serials = self.calls.entry(process).or_insert(SerialRange(from.serial, from.serial));
        serials.1 = serials.1.max(from.serial);
        let slice = Slice { kind: Kind::Call, start: from.start, submission: Some(from), ..Slice::default() };
        self.linked.push([link[0], link[1], 0], &slice);
    }

    pub fn add_work(&mut self, link: Option<CorrelationKey>, slice: &Slice) {
        self.work.get_or_insert(SerialRange(slice.serial, 0)).1 = slice.serial;
        self.linked.push(link.map_or([u64::MAX, 0, 2], |link| [link[0], link[1], 1]), slice);
    }

    /// The serial at which each process's part of the file begins. Empty if their calls are interleaved.
    fn parts(&self) -> BTreeMap<u64, u32> {
        let mut calls: Vec<_> = self.calls.iter().map(|(&process, &serials)| (serials, process)).collect();
        calls.sort_unstable();
        let (Some(first), Some(last), Some(work)) = (calls.first(), calls.last(), self.work) else {
            return BTreeMap::new();
        };
        let mut parts = BTreeMap::from([(0, first.1)]);
        for (&(before, _), &(after, process)) in calls.iter().zip(&calls[1..]) {
            // The file's two ends show whether a part has work before its calls, or after them.
            let border = match (work.0 < first.0.0, work.1 > last.0.1) {
                _ if after.0 < before.1 => return BTreeMap::new(),
                (true, false) => before.1,
                (false, true) => after.0,
                _ => before.1.midpoint(after.0) + 1,
            };
            parts.insert(border, process);
        }
        parts
    }

    /// Visits all work, with its submission if the trace has one that `is_real`. Of a process's calls with one link,
    /// as when a runtime calls its driver, that is the first. Returns how much work could be of several processes.
    pub fn finish(
        self,
        tracks: &Tracks,
        is_real: impl Fn(&Submission) -> bool,
        mut visit: impl FnMut(Slice),
    ) -> io::Result<u64> {
        let (parts, mut ambiguous) = (self.parts(), 0);
        // By process: the call, and whether no work has taken it yet.
        let (mut link, mut calls) = (None, BTreeMap::<u32, (Submission, bool)>::new());
        self.linked.finish(|[scope, id, order], slice| {
            if link.replace([scope, id]) != Some([scope, id]) || order == 2 {
                calls.clear();
            }
            if let Some(from) = slice.submission {
                if is_real(&from) {
                    calls.entry(tracks.owner(from.track)).or_insert((from, true));
                }
                return;
            }
            let call = if calls.len() <= 1 {
                calls.values_mut().next()
            } else {
                ambiguous += u64::from(parts.is_empty());
                parts.range(..=slice.serial).next_back().and_then(|(_, process)| calls.get_mut(process))
            };
            visit(match call {
                Some((from, is_free)) => {
                    Slice { submission: Some(*from), is_first: std::mem::take(is_free), ..slice }
                }
                None => slice,
            });
        })?;
        Ok(ambiguous)
    }
}
