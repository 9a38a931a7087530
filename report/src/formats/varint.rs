//! Integers in seven bits a byte, lowest first, as protobuf has them.

#[inline]
pub fn put(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Takes one from the front of `bytes`. `None` if they end first, or it has over ten bytes.
#[inline(always)]
pub fn take(bytes: &mut &[u8]) -> Option<u64> {
    let (value, rest) = match **bytes {
        [low @ ..0x80, ref rest @ ..] => (low.into(), rest),
        [low, high @ ..0x80, ref rest @ ..] => (u64::from(low & 0x7f) | u64::from(high) << 7, rest),
        _ => {
            let (value, length) = long(bytes);
            (value, bytes.get(length..)?)
        }
    };
    *bytes = rest;
    Some(value)
}

/// Takes up to eight. Where each is one byte long, as ids and small differences are, it tests them all at once.
#[inline(always)]
pub fn take_several<const N: usize>(bytes: &mut &[u8]) -> Option<[u64; N]> {
    let continuation_bits = const { 0x8080_8080_8080_8080_u64 >> (8 * (8 - N)) };
    if let Some(word) = bytes.first_chunk::<8>()
        && u64::from_le_bytes(*word) & continuation_bits == 0
    {
        *bytes = &bytes[N..];
        return Some(std::array::from_fn(|index| word[index].into()));
    }
    let mut values = [0; N];
    for value in &mut values {
        *value = take(bytes)?;
    }
    Some(values)
}

/// Reads one from a source of bytes. `None` if it has over ten.
#[inline]
pub fn read<E>(mut next: impl FnMut() -> Result<u8, E>) -> Result<Option<u64>, E> {
    let mut bytes = [0; 10];
    for byte in &mut bytes {
        *byte = next()?;
        if *byte < 0x80 {
            break;
        }
    }
    Ok(take(&mut bytes.as_slice()))
}

/// The first value and its length, which is more than that of `bytes` if there is none.
#[inline(never)]
fn long(bytes: &[u8]) -> (u64, usize) {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return (value, index + 1);
        }
    }
    (0, usize::MAX)
}

/// The zigzag-encoded difference from `guess` to `value`, small if they are near. Any two values have one.
#[inline]
pub fn delta(guess: i64, value: i64) -> u64 {
    let difference = value.wrapping_sub(guess);
    (difference << 1 ^ difference >> 63) as u64
}

/// The value that lies `delta` from `guess`.
#[inline]
pub fn apply_delta(guess: i64, delta: u64) -> i64 {
    guess.wrapping_add((delta >> 1) as i64 ^ -((delta & 1) as i64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn several_are_what_one_at_a_time_gives(bytes in prop::collection::vec(0..0x90_u8, 0..16)) {
            let (mut together, mut singly) = (&bytes[..], &bytes[..]);
            let expected: Option<Vec<u64>> = (0..5).map(|_| take(&mut singly)).collect();
            prop_assert_eq!(take_several::<5>(&mut together).map(Vec::from), expected);
            prop_assert_eq!(together, singly);
        }
    }
}
