//! Parses one member of `traceEvents`.
//!
//! Common entries have a parser of their own: with serde_json alone, reading a trace takes 3.3 times the instructions.
//! That fast path takes only our writer's layout, and leaves all else to serde_json. The two never disagree.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::formats::json::{first_value, nanoseconds};
use crate::model::event::{Direction, HostMemory, Untimed};

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Entry<'a> {
    #[serde(borrow)]
    pub ph: Cow<'a, str>,
    #[serde(borrow)]
    pub cat: Cow<'a, str>,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pub pid: Option<u64>,
    pub tid: Option<u64>,
    pub id: Option<u64>,
    pub ts: Nanoseconds,
    pub dur: Nanoseconds,
    pub args: Args,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Args {
    pub correlation: Option<u64>,
    pub stream: Option<u64>,
    pub kernel: Option<u64>,
    pub batch: bool,
    pub global: Option<[u64; 3]>,
    pub local: Option<[u32; 3]>,
    pub direction: Option<Direction>,
    pub bytes: Option<u64>,
    #[serde(rename = "queued ns")]
    pub queued_ns: Option<u64>,
    #[serde(rename = "sampled one in")]
    pub one_in: Option<u32>,
    pub untimed: Option<Untimed>,
    pub thread: Option<u64>,
    pub flow: Option<u64>,
    pub waited: bool,
    pub rebuilt: bool,
    #[serde(rename = "host memory")]
    pub host_memory: Option<HostMemory>,
    pub unfinished: bool,
    pub label: Option<u64>,
    pub stack: Option<u64>,
    /// In format 1, in place of `stack`.
    pub site: Option<u64>,
    pub before: Option<u64>,
    pub after: Option<u64>,
    #[serde(rename = "self ns")]
    pub self_ns: Option<u64>,
    pub error: Option<Box<str>>,
}

/// WriteOutcome as microseconds. `None` if that is missing, or no sane number.
#[derive(Debug, Default, PartialEq)]
pub struct Nanoseconds(pub Option<i64>);

impl<'de> Deserialize<'de> for Nanoseconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|micros| Self(nanoseconds(micros.get())))
    }
}

impl<'a> Entry<'a> {
    /// Fills in the entry that `text` starts with, and returns its length. `None` if the text ends first.
    pub fn parse(&mut self, text: &'a str) -> Result<Option<usize>, String> {
        if let Some(length) = self.fast_path(text) {
            return Ok(Some(length));
        }
        Ok(first_value(text)?.map(|(entry, length)| {
            *self = entry;
            length
        }))
    }

    fn fast_path(&mut self, text: &'a str) -> Option<usize> {
        let at = &mut Cursor { text, at: 0 };
        self.ph = at.member(r#"{"ph":"#, Cursor::string)?.into();
        at.literal(r#","bp":"e""#);
        let title = |at: &mut Cursor<'a>| Some((at.string()?, at.member(r#","name":"#, Cursor::string)?));
        let early_title = at.member(r#","cat":"#, title);
        self.id = at.member(r#","id":"#, Cursor::integer);
        self.pid = at.member(r#","pid":"#, Cursor::integer);
        self.tid = at.member(r#","tid":"#, Cursor::integer);
        self.ts.0 = at.member(r#","ts":"#, Cursor::micros);
        self.dur.0 = at.member(r#","dur":"#, Cursor::micros);
        let (cat, name) = early_title.or_else(|| at.member(r#","cat":"#, title))?;
        (self.cat, self.name) = (cat.into(), name.into());
        let args = &mut self.args;
        if at.literal(r#","args":{"correlation":"#).is_some() {
            args.correlation = Some(at.integer()?);
            args.waited = at.literal(r#","waited":true"#).is_some();
            args.stack = at.stack();
            at.literal("}")?;
        } else if at.member(r#","args":{"device":"#, Cursor::integer).is_some() {
            args.stream = at.member(r#","stream":"#, Cursor::integer);
            args.correlation = at.member(r#","correlation":"#, Cursor::integer);
            args.kernel = at.member(r#","kernel":"#, Cursor::integer);
            at.member(r#","full name":"#, Cursor::string);
            at.member(r#","simd width":"#, Cursor::integer);
            at.member(r#","local memory":"#, Cursor::integer);
            at.member(r#","spill":"#, Cursor::integer);
            at.member(r#","registers per thread":"#, Cursor::integer);
            at.member(r#","dynamic local memory":"#, Cursor::integer);
            args.global = at.member(r#","global":["#, Cursor::triple);
            args.local = at.member(r#","local":["#, Cursor::triple);
            args.stack = at.stack();
            args.queued_ns = at.member(r#","queued ns":"#, Cursor::integer);
            at.literal("}")?;
        }
        at.literal("}").map(|()| at.at)
    }
}

/// By byte, whether it is a quote, a backslash or a control.
const ENDS_PLAIN_TEXT: [bool; 256] = {
    let (mut ends, mut byte) = ([false; 256], 0);
    while byte < ends.len() {
        ends[byte] = matches!(byte as u8, b'"' | b'\\' | ..b' ');
        byte += 1;
    }
    ends
};

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline(always)]
    fn literal(&mut self, expected: &str) -> Option<()> {
        self.rest().starts_with(expected.as_bytes()).then(|| self.at += expected.len())
    }

    /// Moves on only if both the key and a value of this kind are there.
    #[inline(always)]
    fn member<T>(&mut self, key: &str, value: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.at;
        self.literal(key)?;
        value(self).or_else(|| {
            self.at = before;
            None
        })
    }

    /// A stack's id, past the text that is there for viewers.
    #[inline(always)]
    fn stack(&mut self) -> Option<u64> {
        let id = self.member(r#","stack":"#, Self::integer)?;
        self.member(r#","library":"#, Self::string);
        self.member(r#","called from":"#, Self::string);
        self.member(r#","line":"#, Self::string);
        Some(id)
    }

    /// One with no escapes.
    #[inline(always)]
    fn string(&mut self) -> Option<&'a str> {
        self.literal("\"")?;
        let start = self.at;
        self.at += self.rest().iter().position(|&byte| ENDS_PLAIN_TEXT[usize::from(byte)])?;
        self.literal("\"").map(|()| &self.text[start..self.at - 1])
    }

    /// Of up to 15 digits.
    fn integer(&mut self) -> Option<u64> {
        let (rest, mut value, mut length) = (self.rest(), 0, 0);
        for digit in rest.iter().take(15).take_while(|byte| byte.is_ascii_digit()) {
            (value, length) = (value * 10 + u64::from(digit - b'0'), length + 1);
        }
        self.at += length;
        (length == 1 || length > 1 && rest[0] != b'0').then_some(value)
    }

    fn micros(&mut self) -> Option<i64> {
        let whole = self.integer()? as i64;
        let &[b'.', a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', ..] = self.rest() else { return None };
        self.at += 4;
        Some([a, b, c].iter().fold(whole, |ns, digit| ns * 10 + i64::from(digit - b'0')))
    }

    fn triple<T: TryFrom<u64>>(&mut self) -> Option<[T; 3]> {
        let mut next = |end| self.integer().filter(|_| self.literal(end).is_some())?.try_into().ok();
        Some([next(",")?, next(",")?, next("]")?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::sample::Index;

    /// The launches and calls of a real trace, and whatever follows each.
    fn common_entries() -> Vec<&'static str> {
        let lines = include_str!("../../../tests/fixtures/format-1.json").lines();
        let common = [r#""ac2g""#, r#""name":"stencil<double>""#, r#""name":"clEnqueueNDRangeKernel","pid""#];
        lines.filter(|line| common.iter().any(|mark| line.contains(mark))).collect()
    }

    #[test]
    fn launches_take_the_fast_path() {
        assert_eq!(common_entries().iter().filter_map(|text| Entry::default().fast_path(text)).count(), 23);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]
        #[test]
        fn the_fast_path_agrees_with_serde(which: Index, at: Index, cut in 0..3usize, put in r#"[0-9]{0,12}|[-.e",\\} é\x01]"#) {
            let mut text = which.get(&common_entries()).to_string();
            let at = at.index(text.len() - cut);
            text.replace_range(at..at + cut, &put);
            let mut entry = Entry::default();
            if let Some(length) = entry.fast_path(&text) {
                prop_assert_eq!(first_value(&text), Ok(Some((entry, length))));
            }
        }
    }
}
