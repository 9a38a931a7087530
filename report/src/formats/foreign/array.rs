//! Walks the array of events. These tools print their JSON by hand, so one event may be no JSON at all: that costs
//! the event, and reading goes on at the next.

use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;

use super::entry::{JsonObject, repaired};
use crate::formats::error::ReadError;
use crate::formats::json::{Stop, Stream, first_value};

/// What may be the brace that opens an event, or the one member that every event has.
static EVENT_MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)[},\n]\s*\{|"ph"\s*:"#).expect("the pattern is valid"));
static ARRAY_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)\}\s*,?\s*\]\s*(?:\}|,\s*"|$)"#).expect("the pattern is valid"));

pub trait Visitor {
    fn event(&mut self, event: &JsonObject) -> Result<(), ReadError>;
    /// `text` is of one event, or of what stood between two.
    fn malformed(&mut self, offset: u64, text: &str);
}

/// How the file went on after the last event that was read.
pub enum End {
    Closed,
    /// It ended between two events.
    LeftOpen,
}

/// Reads from an array's first event to its end. A comma may be missing after any event, and may follow the last.
pub fn read(stream: &mut Stream<impl Read>, visitor: &mut impl Visitor) -> Result<End, Stop> {
    // A malformed event can pass for the start of one that holds all the rest. After the first, each event's end is
    // found before it is parsed, so no text is parsed many times over.
    let mut is_well_formed = true;
    loop {
        match stream.peek() {
            Ok(b']') => return stream.expect(b']').map(|()| End::Closed),
            Ok(b',') => stream.expect(b',')?,
            Ok(_) if is_well_formed && whole_event(stream, visitor)? => {}
            Ok(_) => is_well_formed &= recover_event(stream, visitor)?,
            Err(Stop::Ended) => return Ok(End::LeftOpen),
            Err(stop) => return Err(stop),
        }
    }
}

fn is_out_of_text(stop: &Stop) -> bool {
    matches!(stop, Stop::Ended | Stop::Failed(ReadError::TooLong { .. }))
}

/// Consumes an event if it is valid JSON.
fn whole_event(stream: &mut Stream<impl Read>, visitor: &mut impl Visitor) -> Result<bool, Stop> {
    let outcome = stream.value_with(|text| match first_value(text) {
        Ok(event) => Ok(event.map(|(event, length)| (visitor.event(&event).map(|()| true), length))),
        Err(_) => Ok(Some((Ok(false), 0))),
    });
    match outcome {
        Err(stop) if is_out_of_text(&stop) => Ok(false),
        outcome => Ok(outcome??),
    }
}

/// Consumes all up to the next event, or to the array's end. Returns whether that was one event.
fn recover_event(stream: &mut Stream<impl Read>, visitor: &mut impl Visitor) -> Result<bool, Stop> {
    let next = match stream.value_with(|text| Ok(next_event(text).map(|at| (at, 0)))) {
        Err(stop) if !is_out_of_text(&stop) => return Err(stop),
        next => next,
    };
    let (offset, text) = (stream.offset(), stream.rest());
    let text = next.as_ref().map_or(text, |&at| &text[..at]);
    let (read, is_cut) = match repaired(text, |event| visitor.event(event)) {
        Ok(Some((outcome, length))) => (outcome.map(|()| length)?, false),
        failed => (0, failed.is_ok()),
    };
    let from = read.saturating_sub(1);
    let end = match (next, array_end(text, from)) {
        _ if read > 0 && text[read..].trim_start_matches(is_filler).starts_with(']') => read,
        (Ok(at), _) => at,
        // A quote too many makes the last event look cut off, but a file that is cut off does not end in a bracket.
        (Err(_), Some(end)) if !is_cut || text.trim_end().ends_with(['}', ']']) => end,
        (Err(Stop::Ended), _) if read > 0 && text[read..].chars().all(is_filler) => text.len(),
        (Err(stop), _) => return Err(stop),
    };
    let is_one = text[read..end].chars().all(is_filler);
    if !is_one {
        visitor.malformed(offset + read as u64, &text[read..end]);
    }
    stream.consume(end);
    Ok(is_one)
}

/// Where the last event ends. An array within that event looks alike, but the tools close theirs on a line of its own.
fn array_end(text: &str, from: usize) -> Option<usize> {
    let ends = || ARRAY_END.find_iter(&text[from..]);
    let on_its_line = ends().find(|end| end.as_str().split(']').next().is_some_and(|gap| gap.contains('\n')));
    Some(from + on_its_line.or_else(|| ends().next())?.start() + 1)
}

fn is_filler(c: char) -> bool {
    c == ',' || c.is_ascii_whitespace()
}

/// Where the event after the one that `text` starts with begins.
fn next_event(text: &str) -> Option<usize> {
    let mut brace = None;
    for marker in EVENT_MARKER.find_iter(text) {
        if marker.as_str().ends_with('{') {
            brace = Some(marker.end() - 1);
        } else if brace.is_some() {
            return brace;
        }
    }
    None
}
