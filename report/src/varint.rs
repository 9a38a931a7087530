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
#[inline]
pub fn take(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let (&byte, rest) = bytes.split_first()?;
        *bytes = rest;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

/// The step from `guess` to `value`, small if they are near. Any two values have one.
#[inline]
pub fn step(guess: i64, value: i64) -> u64 {
    let difference = value.wrapping_sub(guess);
    (difference << 1 ^ difference >> 63) as u64
}

/// The value that lies `step` from `guess`.
#[inline]
pub fn stepped(guess: i64, step: u64) -> i64 {
    guess.wrapping_add((step >> 1) as i64 ^ -((step & 1) as i64))
}
