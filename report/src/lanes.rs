//! Spreads a queue's work over lanes, since viewers drop slices that partly overlap on one track.
//!
//! Slices of one lane never overlap, whatever order they come in. In order of start, the lanes are the fewest
//! possible.

use crate::event::{Span, Time};

#[derive(Default)]
pub struct Lanes {
    /// When each lane's last slice ends.
    ends: Vec<Time>,
}

impl Lanes {
    /// The first lane that is free. Lanes count up from zero.
    #[inline]
    pub fn place(&mut self, span: Span) -> usize {
        let lane = self.ends.iter().position(|&end| end <= span.start).unwrap_or(self.ends.len());
        if lane == self.ends.len() {
            self.ends.push(span.end);
        }
        // An empty slice keeps its instant to itself, or a viewer would nest it and misplace its flow.
        self.ends[lane] = span.end.max(Time(span.start.0.saturating_add(1)));
        lane
    }
}
