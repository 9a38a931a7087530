//! Memory that a call reads or fills: one run of bytes, or the rows of a box.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub address: u64,
    pub row_bytes: u64,
    pub rows: Repeat,
    pub slices: Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repeat {
    pub count: u64,
    /// From the start of one to the start of the next.
    pub pitch: u64,
}

impl Region {
    pub fn run(address: u64, bytes: u64) -> Self {
        let once = Repeat { count: 1, pitch: bytes };
        Self { address, row_bytes: bytes, rows: once, slices: once }
    }

    /// A box whose `origin` and `extent` count bytes, rows and slices. A pitch of zero means no gaps.
    pub fn boxed(base: u64, origin: [u64; 3], extent: [u64; 3], [row_pitch, slice_pitch]: [u64; 2]) -> Self {
        let or = |pitch: u64, tight: u64| if pitch == 0 { tight } else { pitch };
        let rows = Repeat { count: extent[1].max(1), pitch: or(row_pitch, extent[0]) };
        let slices =
            Repeat { count: extent[2].max(1), pitch: or(slice_pitch, rows.pitch.wrapping_mul(rows.count)) };
        let steps = [origin[0], origin[1].wrapping_mul(rows.pitch), origin[2].wrapping_mul(slices.pitch)];
        Self { address: steps.into_iter().fold(base, u64::wrapping_add), row_bytes: extent[0], rows, slices }
    }

    /// Without the gaps.
    pub fn bytes(&self) -> u64 {
        self.row_bytes.saturating_mul(self.rows.count).saturating_mul(self.slices.count)
    }

    /// From the first byte to the last, with the gaps.
    pub fn span(&self) -> u64 {
        let reach = |repeat: Repeat| repeat.count.saturating_sub(1).saturating_mul(repeat.pitch);
        self.row_bytes.saturating_add(reach(self.rows)).saturating_add(reach(self.slices))
    }

    /// Whether its rows or its slices run into each other.
    pub fn overlaps(&self) -> bool {
        let slice = Self { slices: Repeat { count: 1, pitch: 0 }, ..*self }.span();
        let is_tight = |repeat: Repeat, bytes| repeat.count > 1 && repeat.pitch < bytes;
        is_tight(self.rows, self.row_bytes) || is_tight(self.slices, slice)
    }

    /// Where `length` bytes lie that start `offset` bytes in, gaps not counted: each run's address and length.
    /// What would be outside the region is left out.
    pub fn runs(self, mut offset: u64, length: usize) -> impl Iterator<Item = (u64, usize)> {
        let end = offset.saturating_add(length as u64).min(self.bytes());
        std::iter::from_fn(move || {
            (offset < end).then(|| {
                let (row, within) = (offset / self.row_bytes, offset % self.row_bytes);
                let (slice, row) = (row / self.rows.count, row % self.rows.count);
                let steps =
                    [slice.wrapping_mul(self.slices.pitch), row.wrapping_mul(self.rows.pitch), within];
                let length = (self.row_bytes - within).min(end - offset);
                offset += length;
                (steps.into_iter().fold(self.address, u64::wrapping_add), length as usize)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_skip_the_gaps_and_never_leave_the_box() {
        let region = Region::boxed(1000, [2, 1, 0], [4, 2, 2], [10, 100]);
        assert_eq!((region.bytes(), region.span()), (16, 114));
        assert_eq!(region.runs(3, 1000).collect::<Vec<_>>(), [(1015, 1), (1022, 4), (1112, 4), (1122, 4)]);
        assert_eq!(region.runs(16, 1).count(), 0);
        assert_eq!(region.runs(u64::MAX, usize::MAX).count(), 0);
        assert_eq!(Region::run(8, 0).runs(0, 4).count(), 0);
    }
}
