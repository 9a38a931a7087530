//! Sizes and times as users type them: a decimal number, then a unit.

use std::time::Duration;

const KIB: f64 = 1024.0;
#[rustfmt::skip]
const BYTES: &[(&str, f64)] = &[
    ("", 1.0), ("b", 1.0),
    ("kb", 1e3), ("k", KIB), ("kib", KIB),
    ("mb", 1e6), ("m", KIB * KIB), ("mib", KIB * KIB),
    ("gb", 1e9), ("g", KIB * KIB * KIB), ("gib", KIB * KIB * KIB),
    ("tb", 1e12), ("t", KIB * KIB * KIB * KIB), ("tib", KIB * KIB * KIB * KIB),
];
const NANOSECONDS: &[(&str, f64)] =
    &[("", 1e9), ("us", 1e3), ("ms", 1e6), ("s", 1e9), ("m", 60e9), ("min", 60e9), ("h", 3600e9)];

/// Low enough that a delay, a duration and a clock reading add up within an `i64`.
const LIMIT: f64 = (1u64 << 60) as f64;

pub fn size(text: &str) -> Result<u64, &'static str> {
    scaled(text, BYTES, "expected a size such as 500MB or 2GiB")
}

pub fn time(text: &str) -> Result<Duration, &'static str> {
    scaled(text, NANOSECONDS, "expected a time such as 500ms, 1.5s, 2m or 1h").map(Duration::from_nanos)
}

pub fn percent(text: &str) -> Result<f64, String> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent| (0.01..=100.0).contains(percent));
    percent.ok_or_else(|| "give a percentage from 0.01 to 100, such as 2".to_owned())
}

pub fn positive_time(text: &str) -> Result<Duration, &'static str> {
    Some(time(text)?)
        .filter(|time| !time.is_zero())
        .ok_or("nothing would be captured; give a time above zero")
}

fn scaled(text: &str, units: &[(&str, f64)], expected: &'static str) -> Result<u64, &'static str> {
    let unit = text.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let number: f64 = text[..text.len() - unit.len()].parse().map_err(|_| expected)?;
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.trim())).ok_or(expected)?;
    let value = (number * scale).round();
    if value < LIMIT { Ok(value as u64) } else { Err("that is too large") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_decimal_and_binary_units() {
        for (text, bytes) in
            [("4096", 4096), ("2kB", 2000), ("2K", 2048), ("1.5 MiB", 3 << 19), ("1gib", 1 << 30)]
        {
            assert_eq!(size(text), Ok(bytes), "{text}");
        }
    }

    #[test]
    fn a_time_without_a_unit_is_in_seconds() {
        for (text, milliseconds) in [("2", 2000), ("0.25", 250), ("30ms", 30), ("2m", 120_000), ("0", 0)] {
            assert_eq!(time(text), Ok(Duration::from_millis(milliseconds)), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "-1", "s", "1.2.3", "1e3", "nan", "inf", "5 parsecs", "99999999999999999999", "１"]
        {
            assert!(size(text).is_err() && time(text).is_err(), "{text}");
        }
        assert!(positive_time("0s").is_err());
    }
}
