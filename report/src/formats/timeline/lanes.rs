//! Spreads a queue's work over lanes, since viewers drop slices that partly overlap on one track.
//!
//! Slices of one lane never overlap, whatever order they come in. In order of start, the lanes are the fewest
//! possible.

use crate::model::event::{Span, Time};

const UNUSED: Time = Time(i64::MIN);

#[derive(Default)]
pub struct Lanes {
    /// A binary tree with its root at 1. The second half has when each lane's last slice ends, and every other node
    /// the earlier of its two children.
    ends: Vec<Time>,
}

impl Lanes {
    /// The first lane that is free. Lanes count up from zero.
    #[inline]
    pub fn place(&mut self, span: Span) -> usize {
        if self.ends.get(1).is_none_or(|&earliest| earliest > span.start) {
            self.grow();
        }
        let (lanes, mut node) = (self.ends.len() / 2, 1);
        while node < lanes {
            node = 2 * node + usize::from(self.ends[2 * node] > span.start);
        }
        // An empty slice keeps its instant to itself, or a viewer would nest it and misplace its flow.
        self.ends[node] = span.end.max(Time(span.start.0.saturating_add(1)));
        let lane = node - lanes;
        while node > 1 {
            node /= 2;
            self.update(node);
        }
        lane
    }

    #[inline]
    fn update(&mut self, node: usize) {
        self.ends[node] = self.ends[2 * node].min(self.ends[2 * node + 1]);
    }

    #[cold]
    fn grow(&mut self) {
        let used = self.ends.split_off(self.ends.len() / 2);
        let lanes = (2 * used.len()).max(1);
        self.ends = vec![UNUSED; 2 * lanes];
        self.ends[lanes..][..used.len()].copy_from_slice(&used);
        (1..lanes).rev().for_each(|node| self.update(node));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn each_slice_takes_the_first_free_lane(spans in prop::collection::vec((-50..50i64, 0..40i64), 0..80)) {
            let (mut lanes, mut ends) = (Lanes::default(), [i64::MIN; 80]);
            for (start, length) in spans {
                let first = ends.iter().position(|&end| end <= start).unwrap();
                ends[first] = start + length.max(1);
                prop_assert_eq!(lanes.place(Span { start: Time(start), end: Time(start + length) }), first);
            }
        }
    }
}
