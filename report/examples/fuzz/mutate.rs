//! Damages a trace in ways that get past its syntax and its checksums.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use xpuprof_report::formats::container::{Content, Kind, Reader, Writer};

const CAPTURE: Content = Content { tag: *b"TRCE", version: 1 };
const KINDS: [Kind; 3] = [Kind(*b"STRT"), Kind(*b"EVTS"), Kind(*b"CLOS")];
const NUMBERS: &str = "0 -1 1 7 0.001 1e300 1e-9 inf -nan 5.-3 01 null \"7\" 65535 4194304 4294967295 4294967296 \
    60000001 1750000000000000 2305843009213693 -2305843009213693 2305843009213693951 9223372036854775807 \
    -9223372036854775808 18446744073709551615";
const SYNTAX: [&str; 14] =
    ["\"", "\\", "{", "}", "[", "]", ",", ":", "\0", "\n", "é", "\\ud800", "\\\\", "},{"];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?[0-9][0-9.]*").unwrap());
static STRING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?-u)"[^"\n{}\[\]]*[^"\n:, ]""#).unwrap());
static LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u).*\n").unwrap());

/// Xorshift. Its state is never zero.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }

    pub fn one_in(&mut self, chance: usize) -> bool {
        self.below(chance) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// The first match after some place.
    fn token(&mut self, pattern: &Regex, text: &[u8]) -> Range<usize> {
        let at = self.below(text.len() + 1);
        let mut found = pattern.find_iter(text).map(|found| found.range());
        found.find(|range| range.start >= at).unwrap_or(at..at)
    }
}

/// `other` gives pieces to put in.
pub fn mutated(seed: &[u8], other: &[u8], random: &mut Random) -> Vec<u8> {
    // Of a capture one block is damaged, most often that of the events.
    let chosen = KINDS[*random.pick(&[0, 1, 1, 1, 2])];
    let mut damaged = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        let most = 1 << random.below(4);
        (0..=random.below(most)).for_each(|_| edit(&mut bytes, other, random));
        bytes
    };
    let Ok(mut reader) = Reader::new(seed, CAPTURE) else { return damaged(seed) };
    let mut writer = Writer::new(Vec::new(), CAPTURE).unwrap();
    while let Ok(Some((kind, payload))) = reader.next(&KINDS) {
        writer.block(kind, &if kind == chosen { damaged(payload) } else { payload.to_vec() }).unwrap();
    }
    writer.into_inner()
}

fn edit(bytes: &mut Vec<u8>, other: &[u8], random: &mut Random) {
    let (at, source) = (random.below(bytes.len() + 1), if random.one_in(2) { other } else { &bytes[..] });
    let (range, new): (_, Vec<u8>) = match random.below(12) {
        0..=2 => {
            (random.token(&NUMBER, bytes), random.pick(&Vec::from_iter(NUMBERS.split(' '))).as_bytes().into())
        }
        3 | 4 => (random.token(&NUMBER, bytes), source[random.token(&NUMBER, source)].into()),
        5 | 6 => (random.token(&STRING, bytes), source[random.token(&STRING, source)].into()),
        7 => (random.token(&LINE, bytes), source[random.token(&LINE, source)].repeat(random.below(12))),
        8 => (at..at, random.pick(&SYNTAX).as_bytes().into()),
        9 => (at..bytes.len().min(at + (1 << random.below(14))), Vec::new()),
        // These keep the length, which a block of events states.
        _ => {
            let end = bytes.len().min(at + 1 + random.below(10) * random.below(2));
            (at..end, vec![*random.pick(&[0, 1, 0x7f, 0x80, 0xff, b'9', at as u8]); end - at])
        }
    };
    bytes.splice(range, new);
}
