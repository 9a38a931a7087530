//! Writes the program's ranges. Whatever they do, slices of one track nest or follow each other.

use std::collections::BTreeMap;

use super::{Lanes, Output, Writer, json, track};
use crate::formats::timeline::projection::Projected;
use crate::formats::timeline::{FIRST_RANGE_POSITION, titles};
use crate::model::event::{Label, LabelId, Range, Span};

#[derive(Default)]
pub struct Ranges {
    /// By label id, the `name` member and the start of `args`.
    labels: Vec<String>,
    /// By thread id.
    beside: Vec<SideTracks>,
}

/// The tracks beside a thread, for its ranges that cross others.
struct SideTracks {
    pid: u32,
    name: String,
    lanes: Lanes,
    tracks: Vec<String>,
}

impl Ranges {
    pub fn add_thread(&mut self, pid: u32, name: &str) {
        self.beside.push(SideTracks {
            pid,
            name: name.to_owned(),
            lanes: Lanes::default(),
            tracks: Vec::new(),
        });
    }
}

fn slice<'a>(out: &'a mut Output, category: &str, track: &str, span: Span) -> &'a mut Output {
    out.raw(",\n{\"ph\":\"X\",\"cat\":\"").raw(category).raw("\"").raw(track);
    out.raw(r#","ts":"#).time(span.start).raw(r#","dur":"#).micros(span.duration_ns())
}

impl Writer {
    /// Ends the timeline with the ranges as each queue saw them.
    pub(super) fn project_ranges(&mut self) {
        let mut tracks = BTreeMap::new();
        std::mem::take(&mut self.timeline).project(
            self.out.size(),
            |Projected { queue, lane, label, span }| {
                let add = || self.queue_track(queue, &titles::range_lane(lane), FIRST_RANGE_POSITION + lane);
                let track = tracks.entry((queue, lane)).or_insert_with(add);
                let out = slice(&mut self.out, "gpu_user_annotation", track, span);
                out.raw(&self.ranges.labels[label.index()]).raw("}}").flush_if_full();
                self.out.size()
            },
        );
    }

    pub(super) fn range_label(&mut self, id: LabelId, label: &Label) {
        self.define("xpuprof_label", id.0, label);
        let (name, domain) = (json(&label.name), json(&label.domain));
        self.ranges.labels.push(format!(r#","name":{name},"args":{{"label":{},"domain":{domain}"#, id.0));
    }

    pub(super) fn range(&mut self, range: &Range) {
        let lane = range.crosses.then(|| self.lane_beside(range));
        let thread = range.thread.index();
        let track = lane.map_or(&self.threads[thread], |lane| &self.ranges.beside[thread].tracks[lane]);
        let before = self.out.size();
        let out = slice(&mut self.out, "user_annotation", track, range.span);
        out.raw(&self.ranges.labels[range.label.index()]);
        if range.crosses {
            out.raw(r#","thread":"#).int(range.thread.0);
        }
        out.raw(if range.unfinished { r#","unfinished":true}}"# } else { "}}" });
        // A queue's track and category are a little longer than a thread's.
        self.timeline.reserve(self.out.size().saturating_sub(before) + 16);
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
