//! The Python frames that torch.profiler records under `with_stack=True`, as the stacks of calls and work.
//!
//! A frame is a slice on its thread, named like `train.py(41): step`. The line is that at which the function was
//! entered or resumed, not that of the call within it.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::slice::Slice;
use super::tracks::Tracks;
use crate::model::event::{Event, Frame, FrameId, StackId};
use crate::model::stacks::{StackInterner, StackTree};

pub const CATEGORY: &str = "python_function";
const NOTICE: &str = "torch.profiler records only the line at which a function is entered, so each line stands for its whole function.";
/// How the names begin of the ranges in which a thread of autograd's runs one step of a backward pass.
const BACKWARD_RANGE: &str = "autograd::engine::evaluate_function";
/// Deeper frames are left out. No real program has them, and each takes memory.
const MAX_DEPTH: usize = 1 << 14;

/// `None` for a built-in function. A module's frame, as in `nn.Module: Linear_0`, has no file.
fn parse(name: &str) -> Option<Frame> {
    if name.starts_with("nn.Module: ") {
        return Some(Frame { function: Some(name.to_owned()), python: true, ..Frame::default() });
    }
    let (place, function) = name.contains(')').then(|| name.rsplit_once("): "))??;
    let (file, line) = place.rsplit_once('(')?;
    Some(Frame::python(file.to_owned(), line.parse().ok().filter(|&line| line > 0), function.to_owned()))
}

/// Whether a thread that is in it waits for autograd's threads.
fn starts_backward(frame: &Frame) -> bool {
    frame.file.as_deref().is_some_and(|file| file.ends_with("torch/autograd/__init__.py"))
        && matches!(frame.function.as_deref(), Some("backward" | "grad"))
}

struct OpenFrame {
    /// An index into [`PythonFrames::frames`].
    frame: u32,
    end: i64,
    /// Known once a call has been made in it.
    stack: Option<StackId>,
}

#[derive(Default)]
pub struct PythonFrames {
    frames: IndexSet<Frame, FxBuildHasher>,
    /// Indices into `frames`, by the names that they were parsed from.
    titles: FxHashMap<String, u32>,
    ids: FxHashMap<u32, FrameId>,
    autograd_tracks: FxHashSet<u32>,
    /// By track, outermost first.
    open: FxHashMap<u32, Vec<OpenFrame>>,
    /// The track and the end of each backward pass that may still be running.
    passes: Vec<(u32, i64)>,
    interner: StackInterner,
    /// Those of the stacks that were asked for. They come before any slice.
    pub definitions: Vec<Event>,
}

impl PythonFrames {
    /// The title of a slice of this name, if it is a frame.
    pub fn title(&mut self, name: &str) -> Option<u32> {
        if let Some(&title) = self.titles.get(name) {
            return Some(title);
        }
        let (title, is_new) = self.frames.insert_full(parse(name)?);
        if is_new {
            self.titles.insert(name.to_owned(), title as u32);
        }
        Some(title as u32)
    }

    /// What the user must know of their lines, if the trace has any.
    pub fn notice(&self) -> Option<String> {
        let mut tree = StackTree::default();
        let has_line = self.definitions.iter().any(|event| {
            tree.event(event);
            matches!(event, Event::Stack(id, _) if tree.line(*id).is_some())
        });
        has_line.then(|| NOTICE.to_owned())
    }

    pub fn note_range(&mut self, track: u32, name: &str) {
        if name.starts_with(BACKWARD_RANGE) {
            self.autograd_tracks.insert(track);
        }
    }

    /// Frames, and the questions of [`Self::stack_at`], come in order of time.
    pub fn enter(&mut self, slice: &Slice) {
        if starts_backward(&self.frames[slice.title as usize]) {
            self.passes.retain(|&(_, end)| end > slice.start);
            self.passes.push((slice.track, slice.end()));
        }
        let open = self.open.entry(slice.track).or_default();
        while open.pop_if(|frame| frame.end <= slice.start).is_some() {}
        if open.len() < MAX_DEPTH {
            open.push(OpenFrame { frame: slice.title, end: slice.end(), stack: None });
        }
    }

    /// A thread of autograd's works under the stack of the thread that waits for it, if only one does.
    pub fn stack_at(&mut self, tracks: &Tracks, track: u32, time: i64) -> Option<StackId> {
        let mut waiting = (self.passes.iter())
            .filter(|&&(other, end)| {
                time < end && other != track && tracks.owner(other) == tracks.owner(track)
            })
            .map(|&(other, _)| other);
        let caller = waiting
            .next()
            .filter(|&first| self.autograd_tracks.contains(&track) && waiting.all(|other| other == first));
        let root = caller.and_then(|caller| self.own_stack(caller, time, None));
        self.own_stack(track, time, root)
    }

    fn own_stack(&mut self, track: u32, time: i64, root: Option<StackId>) -> Option<StackId> {
        let Some(open) = self.open.get_mut(&track) else { return root };
        while open.pop_if(|frame| frame.end <= time).is_some() {}
        let known = open.iter().rposition(|frame| frame.stack.is_some());
        let mut stack = known.map_or(root, |known| open[known].stack);
        let emit = &mut |event| self.definitions.push(event);
        for open in &mut open[known.map_or(0, |known| known + 1)..] {
            let define = || self.interner.frame(self.frames[open.frame as usize].clone(), emit);
            let frame = *self.ids.entry(open.frame).or_insert_with(define);
            stack = Some(self.interner.push(stack, frame, emit));
            open.stack = stack;
        }
        stack
    }
}
