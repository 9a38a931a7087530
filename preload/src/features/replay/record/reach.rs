//! Which host and shared allocations a kernel can come upon.
//!
//! A device writes host memory past the CPU's page tables, so only a comparison finds what it wrote. But a kernel
//! needs an address to write to, and all that the device knows it has from the host. So an allocation is *hidden*, and
//! costs a launch nothing, until its address turns up in a kernel's argument, in a pattern, in an upload, or in
//! an allocation that is *exposed* already. From then on it is exposed, since the device may have kept the address.

use std::collections::BTreeMap;

use crate::sys::valgrind;

/// A pointer this near an allocation counts as one into it, as for an array that is indexed from 1.
const MARGIN: u64 = 4096;
/// Data is searched closely only in those runs of this many bytes that may hold an address.
const RUN: usize = 256;

#[derive(Default)]
pub struct Reach {
    /// The start and the end of each hidden allocation.
    hidden: BTreeMap<u64, u64>,
    /// The starts of those that have just been exposed, for the caller to take.
    pub found: Vec<u64>,
    /// Where exposed allocations have been, merged. The device may still hold such an address, so a host that
    /// stores it again changes nothing that we could see.
    vacated: BTreeMap<u64, u64>,
}

impl Reach {
    pub fn allocated(&mut self, start: u64, end: u64) {
        match self.vacated.range(..end).next_back() {
            Some((_, &last)) if last > start => self.found.push(start),
            _ => _ = self.hidden.insert(start, end),
        }
    }

    pub fn freed(&mut self, mut start: u64, mut end: u64) {
        if self.hidden.remove(&start).is_some() {
            return;
        }
        while let Some((&first, &last)) =
            self.vacated.range(..=end).next_back().filter(|(_, last)| **last >= start)
        {
            self.vacated.remove(&first);
            (start, end) = (start.min(first), end.max(last));
        }
        self.vacated.insert(start, end);
    }

    pub fn hides_any(&self) -> bool {
        !self.hidden.is_empty()
    }

    pub fn expose_all(&mut self) {
        self.found.extend(std::mem::take(&mut self.hidden).into_keys());
    }

    pub fn expose_allocation(&mut self, start: u64) {
        self.found.extend(self.hidden.remove(&start).map(|_| start));
    }

    /// Exposes what the word would point to, were it a pointer.
    pub fn expose(&mut self, word: u64) {
        let is_near = |(_, end): &(&u64, &u64)| end.saturating_add(MARGIN) >= word;
        while let Some((&start, _)) =
            self.hidden.range(..=word.saturating_add(MARGIN)).next_back().filter(is_near)
        {
            self.hidden.remove(&start);
            self.found.push(start);
        }
    }

    /// Exposes what any eight bytes in a row point to, aligned or not.
    pub fn search(&mut self, bytes: &[u8]) {
        let Some(((first, _), (_, last))) = self.hidden.first_key_value().zip(self.hidden.last_key_value())
        else {
            return;
        };
        let (low, high) = (first.saturating_sub(MARGIN), last.saturating_add(MARGIN));
        let (upper, spread) = ((low >> 32) as u32, ((high >> 32) - (low >> 32)) as u32);
        // It has no early end, so that it is compiled to vector instructions.
        let has_upper_half = |bytes: &[u8]| {
            let halves = bytes.as_chunks().0.iter().map(|&half| u32::from_ne_bytes(half));
            halves.fold(false, |any, half| any | (half.wrapping_sub(upper) <= spread))
        };
        valgrind::quietly(|| {
            for start in (0..bytes.len().saturating_sub(7)).step_by(RUN) {
                let run = &bytes[start..bytes.len().min(start + RUN + 7)];
                if (4..8).any(|shift| has_upper_half(&run[shift..])) {
                    let words =
                        run.windows(8).filter_map(|word| word.try_into().ok()).map(u64::from_ne_bytes);
                    words.filter(|word| (low..=high).contains(word)).for_each(|word| self.expose(word));
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: u64 = 0x7f12_3456_0000;

    #[test]
    fn an_address_is_found_at_every_offset_and_exposes_no_other_allocation() {
        for offset in 0..=3 * RUN - 8 {
            let mut reach = Reach::default();
            for start in [START - (1 << 20), START, START + (1 << 20)] {
                reach.allocated(start, start + 100);
            }
            let mut bytes = [0x11; 3 * RUN];
            bytes[offset..offset + 8].copy_from_slice(&(START + 100).to_ne_bytes());
            reach.search(&bytes);
            assert_eq!(reach.found, [START], "at {offset}");
        }
    }

    #[test]
    fn only_the_place_of_an_exposed_allocation_exposes_the_next_one_there() {
        let mut reach = Reach::default();
        for (start, is_exposed) in [(START, true), (START + (1 << 20), false)] {
            reach.allocated(start, start + 100);
            is_exposed.then(|| reach.expose(start));
            reach.freed(start, start + 100);
            reach.found.clear();
            reach.allocated(start + 50, start + 500);
            assert_eq!(!reach.found.is_empty(), is_exposed);
        }
    }
}
