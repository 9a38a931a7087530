//! `--snapshot-on`: saves the timeline around a slow step or a hang, in a bounded number of files.
//!
//! One file is written at a time, by a thread of its own, and takes its name only once it is whole.

use std::io;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use xpuprof_report::formats::Format;
use xpuprof_report::formats::writer::WriteOutcome;
use xpuprof_report::model::event::{End, Span, Time};
use xpuprof_report::model::units::plural;
use xpuprof_report::pipeline::flight::Snapshot;

use super::hang::{Hang, HangWatch};
use super::service::step_back;
use super::slow_steps::{SlowStep, SlowStepWatch};
use crate::collect::{Collector, Unfinished};
use crate::terminal::message::{path_name, say, say_lines};
use crate::terminal::quantity;
use crate::traces::draft;
use crate::traces::live::LiveTrace;
use crate::traces::output::mention_source;

/// Of each kind.
pub const MAX_FILES: usize = 5;
const DEFAULT_FACTOR: f64 = 3.0;
const DEFAULT_HANG: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub enum Trigger {
    SlowStep { factor: f64 },
    Hang { after: Duration },
}

impl Trigger {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value))) {
            ("slow-step", None) => Ok(Self::SlowStep { factor: DEFAULT_FACTOR }),
            ("slow-step", Some(factor)) => match factor.trim_end_matches(['x', '×']).parse() {
                Ok(factor) if factor > 1.0 && factor < 1e9 => Ok(Self::SlowStep { factor }),
                _ => Err("give a factor above 1, such as slow-step=2.5"),
            },
            ("hang", None) => Ok(Self::Hang { after: DEFAULT_HANG }),
            ("hang", Some(time)) => match quantity::time(time) {
                Ok(after) if !after.is_zero() => Ok(Self::Hang { after }),
                _ => Err("give a time above zero, such as hang=10s"),
            },
            _ => Err("expected slow-step, slow-step=FACTOR, hang or hang=TIME"),
        }
    }
}

/// The run's own trace, after which its snapshots are named.
#[derive(Clone)]
pub struct SnapshotNames {
    pub trace: PathBuf,
    /// The user has named it. Otherwise, files that are there already are another run's to keep.
    pub is_chosen: bool,
    pub format: Format,
    pub max_size: u64,
}

impl SnapshotNames {
    fn path(&self, kind: &str, index: usize) -> PathBuf {
        crate::traces::output::name::tagged(&self.trace, self.format, &format!("{kind}-{}", index + 1))
    }

    /// Under the name that is `ours` to replace, or else under the first that is free. Returns that name.
    fn write(
        &self,
        kind: &str,
        ours: Option<PathBuf>,
        snapshot: &Snapshot,
        end: &End,
    ) -> (PathBuf, io::Result<WriteOutcome>) {
        let names = || (0..).map(|index| self.path(kind, index));
        let free =
            || names().find(|path| path.symlink_metadata().is_err()).expect("there is no end of names");
        let mut path = ours.clone().unwrap_or_else(free);
        let mut write = || {
            let (file, draft) = draft::begin(&path)?;
            let mut written = snapshot.write(end, (self.format, file));
            written.error.take().map_or(Ok(()), Err)?;
            match draft {
                Some(draft) if ours.is_some() => draft.publish()?,
                Some(draft) => path = draft.publish_as_new(names())?,
                None => {}
            }
            Ok(written)
        };
        let outcome = write();
        (path, outcome)
    }
}

enum Cause {
    /// With the place in `saved` that it takes.
    SlowStep((SlowStep, usize)),
    Hang(Hang),
}

/// A snapshot that is on disk.
struct Saved {
    /// Unless it is of a hang.
    step: Option<SlowStep>,
    time: Time,
    path: PathBuf,
    sentence: String,
}

pub struct Triggers {
    names: SnapshotNames,
    slow_steps: Option<SlowStepWatch>,
    hangs: Option<HangWatch>,
    /// Of slow steps, and of hangs. The files are numbered in this order.
    saved: [Vec<Saved>; 2],
    /// The thread that is writing, and the place in `saved` that it writes for.
    writing: Option<(JoinHandle<Option<Saved>>, usize, usize)>,
    failures: u64,
    /// The file that was saved last, and why.
    pub latest: Option<String>,
}

impl Triggers {
    pub fn new(triggers: &[Trigger], names: SnapshotNames, start: Time) -> Self {
        let (slow_steps, hangs, saved, writing, failures, latest) = Default::default();
        let mut this = Self { names, slow_steps, hangs, saved, writing, failures, latest };
        for trigger in triggers {
            match *trigger {
                Trigger::SlowStep { factor } => this.slow_steps = Some(SlowStepWatch::new(factor, start)),
                Trigger::Hang { after } => this.hangs = Some(HangWatch::new(after, start)),
            }
        }
        this
    }

    /// The timeline is needed from here on, however little of it `--keep-last` keeps.
    pub fn wanted_from(&self) -> Option<Time> {
        self.slow_steps.as_ref().map(SlowStepWatch::wanted_from)
    }

    /// `latest` is the window that the run keeps.
    pub fn attend(&mut self, collector: &mut Collector, trace: &mut LiveTrace, latest: Span) {
        self.slow_steps.iter_mut().for_each(|watch| watch.look(trace, collector.settled_for_steps()));
        self.hangs.iter_mut().for_each(|watch| watch.note_awake(latest.end));
        if self.writing.as_ref().is_some_and(|(thread, ..)| !thread.is_finished()) {
            return;
        }
        self.wait();
        if let Some((hang, unfinished)) = self.hangs.as_mut().and_then(|watch| watch.look(collector, trace)) {
            let snapshot =
                trace.flight.snapshot(Span { end: unfinished.end.time, ..latest }, unfinished.events);
            self.save(Cause::Hang(hang), snapshot, unfinished.end);
        } else if let Some(step) = self.next_slow_step(|end| end <= collector.settled()) {
            let Unfinished { end, events, .. } = collector.unfinished(trace);
            let snapshot = trace.flight.snapshot(step.0.window, events);
            self.save(Cause::SlowStep(step), snapshot, end);
        }
    }

    /// Saves the slow steps that are left, and tells in `end` of every file.
    pub fn finish(&mut self, trace: &mut LiveTrace, end: &mut End) {
        self.slow_steps.iter_mut().for_each(|watch| watch.look_last(trace, end));
        self.wait();
        while let Some(step) = self.next_slow_step(|_| true) {
            let window = step.0.window;
            let snapshot =
                trace.flight.snapshot(Span { end: window.end.min(end.time), ..window }, Vec::new());
            self.save(Cause::SlowStep(step), snapshot, end.clone());
            self.wait();
        }
        for Saved { step, path, sentence, .. } in self.saved.iter().flatten() {
            let retold = self
                .slow_steps
                .as_ref()
                .zip(step.as_ref())
                .map(|(watch, step)| watch.retell(step).to_string());
            end.notices.push(format!("{} See {}.", retold.as_ref().unwrap_or(sentence), path_name(path)));
        }
        end.notices.extend(self.slow_steps.as_ref().and_then(SlowStepWatch::notice));
        if self.failures > 0 {
            end.notices.push(format!("--snapshot-on could not write {}.", plural(self.failures, "snapshot")));
        }
    }

    fn next_slow_step(&mut self, has_settled: impl Fn(Time) -> bool) -> Option<(SlowStep, usize)> {
        let saved = self.saved[0].iter().filter_map(|saved| Some(saved.step.as_ref()?.id));
        self.slow_steps.as_mut()?.next(saved, has_settled)
    }

    fn wait(&mut self) {
        let Some((thread, kind, index)) = self.writing.take() else { return };
        let Ok(Some(new)) = thread.join() else { return self.failures += 1 };
        self.latest = Some(format!("{}: {}", path_name(&new.path), new.sentence));
        match self.saved[kind].get_mut(index) {
            Some(old) => *old = new,
            None => self.saved[kind].push(new),
        }
    }

    fn save(&mut self, cause: Cause, mut snapshot: Snapshot, mut end: End) {
        let (kind, name, step, index) = match &cause {
            Cause::SlowStep((step, place)) => (0, "slow-step", Some(step.clone()), *place),
            Cause::Hang(_) => {
                let saved = &self.saved[1];
                let oldest = (0..saved.len()).min_by_key(|&index| saved[index].time);
                (1, "hang", None, oldest.filter(|_| saved.len() == MAX_FILES).unwrap_or(saved.len()))
            }
        };
        let names = self.names.clone();
        let replaced = self.saved[kind].get(index).map(|saved| saved.path.clone());
        let ours = replaced.or_else(|| names.is_chosen.then(|| names.path(name, index)));
        // A disk that stays full must not fill the program's output too.
        let tells_failure = self.failures < MAX_FILES as u64 || kind == 1;
        let write = move || {
            step_back();
            let lines = match cause {
                Cause::SlowStep((step, _)) => vec![step.sentence.to_string()],
                Cause::Hang(hang) => hang.describe(&snapshot),
            };
            end.notices.splice(..0, lines.iter().map(|line| line.trim().to_owned()));
            snapshot.fit(names.format, names.max_size);
            let (path, written) = names.write(name, ours, &snapshot, &end);
            let (name, text) = (path_name(&path), lines.join("\n  "));
            match written {
                Ok(file) => {
                    say_lines(format_args!("{text}\n  Its timeline is in {name}"));
                    mention_source(&name, &file);
                }
                Err(error) if tells_failure => {
                    say_lines(text);
                    say(format_args!("cannot write {name}: {error}; the run goes on"));
                    return None;
                }
                Err(_) => return None,
            }
            Some(Saved { step, time: end.time, path, sentence: lines[0].clone() })
        };
        match thread::Builder::new().name("snapshot".into()).spawn(write) {
            Ok(thread) => self.writing = Some((thread, kind, index)),
            Err(_) => self.failures += 1,
        }
    }
}
