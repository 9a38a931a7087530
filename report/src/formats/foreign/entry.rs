//! One event of another tool's trace. Values stay text until they are wanted, since each tool gives them other types.
//!
//! These tools print their JSON by hand. What they are known to get wrong is repaired here, and nothing else.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::formats::json::{first_value, nanoseconds};

/// An object's members. Of two with one key, the last counts.
#[derive(Default)]
pub struct JsonObject<'a>(Vec<(Key<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for JsonObject<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect;
        impl<'de> Visitor<'de> for Collect {
            type Value = JsonObject<'de>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an event")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::with_capacity(16);
                while let Some(member) = map.next_entry()? {
                    members.push(member);
                }
                Ok(JsonObject(members))
            }
        }
        deserializer.deserialize_map(Collect)
    }
}

impl<'a> JsonObject<'a> {
    /// Empty unless `text` is an object.
    pub fn of(text: &'a str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }

    /// Inlined, it compares each key with a constant and calls nothing.
    #[inline(always)]
    fn raw(&self, key: &str) -> &'a str {
        self.0.iter().rfind(|member| member.0.0 == key).map_or("", |member| member.1.get())
    }

    #[inline]
    pub fn object(&self, key: &str) -> Self {
        Self::of(self.raw(key))
    }

    /// A string's content, or how another value is spelled. Empty if it is missing.
    #[inline(always)]
    pub fn text(&self, key: &str) -> Cow<'a, str> {
        text(self.raw(key))
    }

    #[inline]
    pub fn integer(&self, key: &str) -> Option<u64> {
        integer(self.raw(key))
    }

    /// Of a value in microseconds.
    #[inline(always)]
    pub fn nanoseconds(&self, key: &str) -> Option<i64> {
        nanoseconds(&self.text(key))
    }

    pub fn triple(&self, key: &str) -> Option<[u64; 3]> {
        let mut sizes = self.raw(key).strip_prefix('[')?.strip_suffix(']')?.splitn(3, ',').map(integer);
        Some([sizes.next()??, sizes.next()??, sizes.next()??])
    }
}

fn text(raw: &str) -> Cow<'_, str> {
    match raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.as_bytes().contains(&b'\\') => plain.into(),
        Some(escaped) => {
            serde_json::from_str(raw).map_or(escaped.into(), |text: String| text.replace('\0', "").into())
        }
        None if raw == "null" => "".into(),
        // A data frame that a trace went through has made floats of its ids.
        None => raw.strip_suffix(".0").unwrap_or(raw).into(),
    }
}

/// Of a whole number, which may have a point or quotes.
pub fn integer(value: &str) -> Option<u64> {
    let digits = value.trim().trim_matches('"');
    digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
}

/// Gives `take` the event that `text` starts with, once repaired, and returns its length too. `None` if the text ends
/// first.
pub fn repaired<T>(text: &str, take: impl FnOnce(&JsonObject) -> T) -> Result<Option<(T, usize)>, String> {
    let cause = match first_value(text) {
        Ok(event) => return Ok(event.map(|(event, length)| (take(&event), length))),
        Err(cause) if !text.starts_with('{') => return Err(cause),
        Err(cause) => cause,
    };
    let (repaired, length) = repair(text);
    match (first_value(&repaired)?, length) {
        (Some((event, _)), Some(length)) => Ok(Some((take(&event), length))),
        (None, None) => Ok(None),
        _ => Err(cause),
    }
}

/// The object that `text` starts with, as valid JSON, and its length if it ends. Strings lose their NULs, and have
/// other controls and stray backslashes escaped; `inf` and `nan` become null.
fn repair(text: &str) -> (String, Option<usize>) {
    let (mut repaired, mut depth, mut in_string, mut at) = (String::new(), 0_usize, false, 0);
    while let Some(next) = text[at..].chars().next() {
        let rest = &text[at..];
        let mut length = next.len_utf8();
        match (in_string, next) {
            (true, '\0') => {}
            (true, ..' ') => repaired += &format!("\\u{:04x}", u32::from(next)),
            (true, '\\') if rest[1..].starts_with(['"', '\\', '/', 'b', 'f', 'n', 'r', 't', 'u']) => {
                length = 2;
                repaired += &rest[..2];
            }
            (true, '\\') => repaired += r"\\",
            (false, 'a'..='z' | 'A'..='Z') => {
                // The window may end inside the word.
                let Some(end) = rest.find(|c: char| !c.is_ascii_alphabetic()) else { break };
                length = end;
                match &rest[..end] {
                    "inf" | "nan" | "NaN" | "Infinity" => {
                        repaired.truncate(repaired.trim_end_matches('-').len());
                        repaired += "null";
                    }
                    word => repaired += word,
                }
            }
            (_, '"') => {
                in_string = !in_string;
                repaired.push(next);
            }
            _ => {
                depth =
                    depth + usize::from(!in_string && next == '{') - usize::from(!in_string && next == '}');
                repaired.push(next);
            }
        }
        at += length;
        if depth == 0 {
            return (repaired, Some(at));
        }
    }
    (repaired, None)
}
