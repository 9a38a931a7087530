//! A set of an allocation's bytes: one bit for each, in the blocks that have any.

use std::collections::BTreeMap;
use std::ops::Range;

/// Changes are looked for in blocks of this size.
pub const BLOCK: usize = 4096;

pub type Bits = [u8; BLOCK / 8];

pub const ALL: Bits = [0xff; BLOCK / 8];
pub const NONE: Bits = [0; BLOCK / 8];

#[derive(Default)]
pub struct Marks(BTreeMap<usize, Bits>);

impl Marks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn of(&self, block: usize) -> Option<&Bits> {
        self.0.get(&block)
    }

    fn edit(&mut self, block: usize) -> &mut Bits {
        self.0.entry(block).or_insert(NONE)
    }

    pub fn add(&mut self, block: usize, more: &Bits) {
        if *more != NONE {
            self.edit(block).iter_mut().zip(more).for_each(|(bits, more)| *bits |= more);
        }
    }

    /// Each block that has marks in `part`, and those marks.
    pub fn within(&self, part: Range<usize>) -> impl Iterator<Item = (usize, Bits)> {
        self.0.range(part.start / BLOCK..part.end.div_ceil(BLOCK)).filter_map(move |(&block, bits)| {
            let (mut bits, first, end) = (*bits, block * BLOCK, (block + 1) * BLOCK);
            for at in (first..part.start).chain(part.end..end) {
                bits[at % BLOCK / 8] &= !(1 << (at % 8));
            }
            (bits != NONE).then_some((block, bits))
        })
    }

    /// As [`Self::within`], and removes them.
    pub fn take(&mut self, part: Range<usize>) -> Vec<(usize, Bits)> {
        let taken = Vec::from_iter(self.within(part));
        for (block, gone) in &taken {
            let bits = self.edit(*block);
            bits.iter_mut().zip(gone).for_each(|(bits, gone)| *bits &= !gone);
            if *bits == NONE {
                self.0.remove(block);
            }
        }
        taken
    }
}
