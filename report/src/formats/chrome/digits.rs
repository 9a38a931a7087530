//! Writes decimal digits, eight at a time: with itoa alone, writing a trace takes 9% more instructions.
//!
//! Text of a length that is known only at run time costs a call to copy, so these append a whole word and take back
//! what was too much.

/// The least number that has more than eight digits.
const NINE_DIGITS: u64 = 100_000_000;
const ZEROES: u64 = u64::from_le_bytes([b'0'; 8]);

/// The values of the eight digits of a smaller number than [`NINE_DIGITS`], the first in the lowest byte.
#[inline]
fn eight(number: u64) -> u64 {
    // Each step splits every lane of the word in two. The products stand for divisions by 100 and by 10.
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | ((fours - 100 * hundreds) << 16);
    let tens = ((twos * 103) >> 10) & 0xf_000f_000f_000f;
    tens | ((twos - 10 * tens) << 8)
}

/// Digits that are ready to append.
#[derive(Clone, Copy, Default)]
struct Text<T> {
    bytes: T,
    length: usize,
}

impl<const N: usize> Text<[u8; N]> {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.length;
        out.extend_from_slice(&self.bytes);
        out.truncate(end);
    }
}

/// The first `count` of eight digits, less leading zeroes.
#[inline]
fn trimmed(digits: u64, count: u32) -> Text<[u8; 8]> {
    let zeroes = (digits | 1 << (8 * (count - 1))).trailing_zeros() / 8;
    Text { bytes: ((digits | ZEROES) >> (8 * zeroes)).to_le_bytes(), length: (count - zeroes) as usize }
}

/// Appends a point and the last three of eight digits.
#[inline]
fn put_fraction(out: &mut Vec<u8>, digits: u64) {
    out.extend_from_slice(&(((digits | ZEROES) >> 32) as u32 & !0xff | u32::from(b'.')).to_le_bytes());
}

/// Writes numbers, and remembers what the next are likely to share with the latest.
#[derive(Default)]
pub struct Digits {
    /// The latest integer of several digits. A launch's id comes four times in a row.
    integer: (u64, Text<[u8; 8]>),
    /// What came before the last eight digits of the latest long number of thousandths. Nearby times share it.
    head: (u64, Text<[u8; 16]>),
}

impl Digits {
    #[inline(always)]
    pub fn integer(&mut self, out: &mut Vec<u8>, number: u64) {
        if number < 10 {
            out.push(b'0' + number as u8);
        } else if number == self.integer.0 {
            self.integer.1.put(out);
        } else {
            self.new_integer(out, number);
        }
    }

    #[inline(never)]
    fn new_integer(&mut self, out: &mut Vec<u8>, number: u64) {
        if number < NINE_DIGITS {
            self.integer = (number, trimmed(eight(number), 8));
            self.integer.1.put(out);
        } else {
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
    }

    /// Writes a number of thousandths with three decimals.
    pub fn thousandths(&mut self, out: &mut Vec<u8>, number: u64) {
        let (head, digits) = (number / NINE_DIGITS, eight(number % NINE_DIGITS));
        if head == 0 {
            trimmed(digits, 5).put(out);
        } else {
            if head != self.head.0 {
                self.remember_head(head);
            }
            self.head.1.put(out);
            Text { bytes: (digits | ZEROES).to_le_bytes(), length: 5 }.put(out);
        }
        put_fraction(out, digits);
    }

    #[cold]
    fn remember_head(&mut self, head: u64) {
        let mut buffer = itoa::Buffer::new();
        let (text, mut bytes) = (buffer.format(head).as_bytes(), [0; 16]);
        bytes[..text.len()].copy_from_slice(text);
        self.head = (head, Text { bytes, length: text.len() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn check(numbers: impl IntoIterator<Item = u64>) {
        let mut digits = Digits::default();
        for number in numbers {
            let mut out = Vec::new();
            digits.integer(&mut out, number);
            digits.integer(&mut out, number);
            digits.thousandths(&mut out, number);
            assert_eq!(
                String::from_utf8(out),
                Ok(format!("{number}{number}{}.{:03}", number / 1000, number % 1000))
            );
        }
    }

    #[test]
    fn every_value_of_a_lane_and_every_length_is_written_as_std_writes_it() {
        check((0..10_000).flat_map(|lane| [lane, lane * 10_001]));
        check((0..20).flat_map(|power| [10_u64.pow(power) - 1, 10_u64.pow(power), u64::MAX]));
    }

    proptest! {
        #[test]
        fn any_numbers_in_any_order_are_written_as_std_writes_them(numbers: Vec<(u64, u8)>) {
            check(numbers.into_iter().map(|(bits, shift)| bits >> (shift % 64)));
        }
    }
}
