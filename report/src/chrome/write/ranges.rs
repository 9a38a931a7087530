//! Writes the program's ranges. Whatever they do, slices of one track nest or follow each other.

use super::{Lanes, Writer, json, track};
use crate::event::{Label, LabelId, Range};

#[derive(Default)]
pub struct Ranges {
    /// By label id, the `name` member and the start of `args`.
    labels: Vec<String>,
    /// By thread id.
    beside: Vec<Beside>,
}

/// The tracks beside a thread, for its ranges that cross others.
struct Beside {
    pid: u32,
    name: String,
    lanes: Lanes,
    tracks: Vec<String>,
}

impl Ranges {
    pub fn add_thread(&mut self, pid: u32, name: &str) {
        self.beside.push(Beside { pid, name: name.to_owned(), lanes: Lanes::default(), tracks: Vec::new() });
    }
}

impl Writer {
    pub(super) fn range_label(&mut self, id: LabelId, label: &Label) {
        self.define("xpuprof_label", id.0, label);
        let (name, domain) = (json(&label.name), json(&label.domain));
        self.ranges.labels.push(format!(r#","name":{name},"args":{{"label":{},"domain":{domain}"#, id.0));
    }

    pub(super) fn range(&mut self, range: &Range) {
        let lane = range.crosses.then(|| self.lane_beside(range));
        let thread = range.thread.index();
        let track = lane.map_or(&self.threads[thread], |lane| &self.ranges.beside[thread].tracks[lane]);
        let out = self.out.raw(",\n{\"ph\":\"X\",\"cat\":\"user_annotation\"").raw(track);
        out.raw(r#","ts":"#).time(range.span.start).raw(r#","dur":"#).micros(range.span.duration_ns());
        out.raw(&self.ranges.labels[range.label.index()]);
        if range.crosses {
            out.raw(r#","thread":"#).int(range.thread.0);
        }
        out.raw(if range.unfinished { r#","unfinished":true}}"# } else { "}}" });
    }

    fn lane_beside(&mut self, range: &Range) -> usize {
        let beside = &mut self.ranges.beside[range.thread.index()];
        let lane = beside.lanes.place(range.span);
        if lane == beside.tracks.len() {
            let (track, name) =
                (track(beside.pid, self.next_tid), format!("{} ranges {}", beside.name, lane + 1));
            beside.tracks.push(track.clone());
            self.next_tid += 1;
            self.label("thread", &track, &name, range.thread.0.into());
        }
        lane
    }
}
