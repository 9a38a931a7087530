//! The period of a loop: where its turns begin, and which launches a typical turn holds.

use super::log::Entry;
use super::names::{DOWNLOAD, UPLOAD};
use crate::model::event::Time;

/// A host that leaves the device idle for this long is doing more than to launch the next kernel.
const PAUSE_NS: u64 = 1_000_000;

/// What occurs once in each turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Kernel(u32),
    /// The first launch after a wait.
    Wait,
    /// The first launch after a copy to or from the host, or after a pause.
    Break,
}

/// Where each turn begins.
#[derive(Clone, Copy)]
pub struct Boundary {
    pub anchor: Anchor,
    /// How many launches of a turn come before its anchor.
    pub lead: usize,
    /// An anchor that comes in bursts, as an optimiser's kernel does, counts only after so many other commands.
    pub quiet: usize,
}

#[derive(Clone)]
pub struct Cadence {
    pub boundary: Boundary,
    /// The kernels that most turns have, and how often.
    pub core: Vec<(u32, u32)>,
    /// Of a typical turn. Its commands are its launches and its transfers.
    pub launches: usize,
    pub commands: usize,
}

/// Some commands of a log that follow each other.
#[derive(Clone, Copy)]
pub struct Turn {
    pub start: usize,
    pub end: usize,
    pub launches: usize,
    /// It holds four fifths of the core. Only a log's last turn may not.
    pub is_whole: bool,
}

impl Boundary {
    /// Where turns may begin. None begins within one call's commands, and each takes the uploads just before it.
    pub fn starts(self, commands: &[Entry], begins_with_turn: bool) -> Vec<usize> {
        match self.anchor {
            Anchor::Kernel(name) => {
                self.starts_near(commands, begins_with_turn, |_, entry| entry.name == name)
            }
            Anchor::Wait => self.starts_near(commands, true, |_, entry| entry.follows_wait),
            Anchor::Break => self.starts_near(commands, true, |at, entry| {
                let breaks = |before: &Entry| {
                    matches!(before.name, UPLOAD | DOWNLOAD)
                        || before.span.end.ns_until(entry.submitted) >= PAUSE_NS
                };
                entry.is_launch() && commands[..at].last().is_some_and(breaks)
            }),
        }
    }

    fn starts_near(
        self,
        commands: &[Entry],
        begins_with_turn: bool,
        is_anchor: impl Fn(usize, &Entry) -> bool,
    ) -> Vec<usize> {
        let mut starts = Vec::from_iter(begins_with_turn.then_some(0));
        let (mut previous_call, mut burst_end) = (Time::NEVER, 0);
        for (at, entry) in commands.iter().enumerate() {
            if !is_anchor(at, entry) {
                continue;
            }
            let previous = std::mem::replace(&mut previous_call, entry.submitted);
            if at < std::mem::replace(&mut burst_end, at + 1 + self.quiet) || previous == previous_call {
                continue;
            }
            let (mut start, mut lead) = (at, self.lead);
            while let Some(before) = commands[..start].last().filter(|before| before.submitted > previous)
                && (lead > 0 || before.name == UPLOAD || before.submitted == commands[start].submitted)
            {
                (start, lead) = (start - 1, lead.saturating_sub(usize::from(before.is_launch())));
            }
            if starts.last() != Some(&start) {
                starts.push(start);
            }
        }
        starts
    }
}

impl Cadence {
    pub fn core_launches(&self) -> usize {
        self.core.iter().map(|&(_, count)| count as usize).sum()
    }

    pub fn is_regular(&self, turn: &Turn) -> bool {
        turn.is_whole && turn.launches * 2 <= self.launches * 3
    }

    /// Cuts `commands`, from the first anchor on. What lacks too much of the core, as a batch of an evaluation pass
    /// does, is no turn, and joins the next. Every name is below `names`.
    pub fn turns(&self, commands: &[Entry], names: usize, begins_with_turn: bool) -> Vec<Turn> {
        self.turns_from(commands, names, &self.boundary.starts(commands, begins_with_turn))
    }

    /// The same, given what [`Boundary::starts`] found.
    pub fn turns_from(&self, commands: &[Entry], names: usize, starts: &[usize]) -> Vec<Turn> {
        let (needed, mut lacking) = ((self.core_launches() * 4).div_ceil(5), vec![0_u32; names]);
        let (mut turns, mut matched) = (Vec::<Turn>::with_capacity(starts.len()), 0);
        for (&start, &end) in starts.iter().zip(starts.iter().skip(1).chain([&commands.len()])) {
            let mut turn = turns.pop_if(|turn| !turn.is_whole).unwrap_or_else(|| {
                matched = 0;
                self.core.iter().for_each(|&(name, count)| lacking[name as usize] = count);
                Turn { start, end, launches: 0, is_whole: false }
            });
            for entry in &commands[start..end] {
                let lacking = &mut lacking[entry.name as usize];
                if *lacking > 0 {
                    (matched, *lacking) = (matched + 1, *lacking - 1);
                }
                turn.launches += usize::from(entry.is_launch());
            }
            turns.push(Turn { end, is_whole: matched >= needed, ..turn });
        }
        turns
    }

    /// The commands of a loop's last turn, without whatever the program did after the loop.
    pub fn trimmed(&self, turn: Turn) -> Turn {
        Turn {
            end: turn.end.min(turn.start + self.commands),
            launches: turn.launches.min(self.launches),
            ..turn
        }
    }
}
