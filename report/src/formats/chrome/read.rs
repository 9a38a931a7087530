//! Reads a JSON trace, from its outermost braces down to the members of `traceEvents`. Those of other tools go to
//! [`ForeignReader`].
//!
//! Keys may come in any order. A file that ends early gives its whole events; a file that is anything else
//! gives an error that says what it is.

use std::io::Read;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::VERSION;
use super::decode::Decoder;
use crate::formats::error::ReadError;
use crate::formats::foreign::{ForeignReader, unsupported};
use crate::formats::json::{MAX_VALUE_BYTES, Stop, Stream, cause, first_value};
use crate::formats::reader::{Consumer, Ending};
use crate::model::event::{Event, Start};
use crate::model::footer::Footer;

/// Beside `traceEvents`, a trace has a dozen members or so.
const MAX_MEMBERS: usize = 256;
const MAX_OTHER_BYTES: u64 = 72 << 20;
/// Room for the longest name in another tool's event, or the longest command line, with every byte escaped.
const MAX_OWN_EVENT_BYTES: usize = 8 * MAX_VALUE_BYTES;

/// Reads JSON, which may be gzipped.
pub fn read(input: impl Read, consumer: &mut impl Consumer) -> Result<Ending, ReadError> {
    let mut document = Document::new(Stream::new(input)?);
    let cut_off = match document.read(consumer) {
        Ok(()) => false,
        Err(Stop::Ended) => true,
        Err(Stop::Failed(error)) => return Err(error),
    };
    if document.foreign.has_events() && !document.marked {
        return document.foreign.finish(cut_off.then(|| document.stream.length()), consumer);
    }
    if document.start.is_none() && !document.marked {
        let why = if cut_off { "it ends before any trace event" } else { "it is JSON with no trace events" };
        return Err(ReadError::NotATrace(why));
    }
    Ok(match document.footer {
        Some(footer) if document.saw_all_events => Ending::Closed(Box::new(footer)),
        _ => Ending::CutOff { bytes: document.stream.length(), known: None },
    })
}

fn check_version(version: u64) -> Result<(), ReadError> {
    if version > VERSION { Err(ReadError::Newer { found: version, known: VERSION }) } else { Ok(()) }
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Deserialize)]
struct Opening {
    run: Start,
}

#[derive(Deserialize)]
struct FirstEvent {
    name: Option<Box<RawValue>>,
    args: Option<Box<RawValue>>,
}

enum Member {
    Events,
    /// The events again.
    Repeated,
    Other,
}

struct Document<R> {
    stream: Stream<R>,
    /// It has our version marker.
    marked: bool,
    foreign: ForeignReader,
    start: Option<Start>,
    saw_all_events: bool,
    footer: Option<Footer>,
}

impl<R: Read> Document<R> {
    fn new(stream: Stream<R>) -> Self {
        Self {
            stream,
            marked: false,
            foreign: ForeignReader::default(),
            start: None,
            saw_all_events: false,
            footer: None,
        }
    }

    fn read(&mut self, consumer: &mut impl Consumer) -> Result<(), Stop> {
        if self.stream.eat(b'[')? {
            if !matches!(self.stream.peek()?, b'{' | b']') {
                return Err(ReadError::NotATrace("it is an array of something other than events").into());
            }
            self.foreign.events(&mut self.stream, true)?;
            return self.end();
        }
        if !self.stream.eat(b'{')? {
            return Err(ReadError::NotATrace("it does not begin as a JSON object").into());
        }
        let (mut other_bytes, mut follows_member) = (0, false);
        for member in 0.. {
            if self.stream.eat(b'}')? {
                break;
            }
            if member > MAX_MEMBERS || !self.is_ours() && other_bytes > MAX_OTHER_BYTES {
                return Err(ReadError::NotATrace("it holds too much that is not trace events").into());
            }
            let from = self.stream.offset();
            match self.member(std::mem::replace(&mut follows_member, true)) {
                Ok(Member::Events) => self.events(consumer)?,
                Ok(Member::Other) => other_bytes += self.stream.offset() - from,
                Ok(Member::Repeated) => return Err(self.stream.damaged("`traceEvents` comes twice")),
                // torch.profiler escapes neither the file's name nor what the program gives it as metadata.
                Err(Stop::Failed(error @ ReadError::Damaged { .. })) if !self.is_ours() => {
                    follows_member = false;
                    match self.foreign.skip_members(&mut self.stream)? {
                        true => {}
                        false if !self.has_events() => return Err(error.into()),
                        false if self.stream.rest().trim_end().ends_with('}') => return Ok(()),
                        false => return Err(Stop::Ended),
                    }
                }
                Err(stop) => return Err(stop),
            }
        }
        self.end()
    }

    fn is_ours(&self) -> bool {
        self.marked || self.start.is_some() || self.footer.is_some()
    }

    fn has_events(&self) -> bool {
        self.start.is_some() || self.foreign.has_events()
    }

    fn end(&mut self) -> Result<(), Stop> {
        match self.stream.peek() {
            Err(Stop::Ended) => Ok(()),
            Err(stop) => Err(stop),
            Ok(_) if !self.has_events() => Ok(()),
            Ok(_) => Err(self
                .stream
                .damaged("more follows the end of the trace (give each trace as its own file)")),
        }
    }

    /// Reads a member of the outermost object, but of the events only the key.
    fn member(&mut self, follows_member: bool) -> Result<Member, Stop> {
        if follows_member {
            self.stream.expect(b',')?;
            if !self.is_ours() && self.stream.peek()? == b'}' {
                return Ok(Member::Other);
            }
        }
        let key: String = self.stream.value()?;
        self.stream.expect(b':')?;
        match &*key {
            "traceEvents" => return Ok(if self.has_events() { Member::Repeated } else { Member::Events }),
            "xpuprofVersion" => {
                (self.marked, self.stream.limit) = (true, MAX_OWN_EVENT_BYTES);
                check_version(self.stream.value()?)?;
            }
            "xpuprof" => {
                let text = self.own_member()?;
                let footer: Footer = self.versioned(&text)?;
                footer.check().map_err(|what| self.stream.damaged(what))?;
                self.footer = Some(footer);
            }
            "deviceProperties" if self.start.is_some() => _ = self.own_member()?,
            _ => {
                match unsupported::of_key(&key).filter(|_| !self.has_events() && !self.foreign.is_signed()) {
                    Some(unsupported) => return Err(unsupported.into()),
                    None => self.foreign.member(&key, self.stream.value::<Box<RawValue>>()?.get()),
                }
            }
        }
        Ok(Member::Other)
    }

    /// One that has a row for each device or name, and so no bound but the file's size.
    fn own_member(&mut self) -> Result<Box<RawValue>, Stop> {
        let limit = std::mem::replace(&mut self.stream.limit, usize::MAX);
        let text = self.stream.value()?;
        self.stream.limit = limit;
        Ok(text)
    }

    /// Looks at `version` before anything that a newer one may have changed.
    fn versioned<T: for<'a> Deserialize<'a>>(&self, text: &RawValue) -> Result<T, Stop> {
        let damaged = |error| self.stream.damaged(cause(&error));
        check_version(serde_json::from_str::<Versioned>(text.get()).map_err(damaged)?.version)?;
        serde_json::from_str(text.get()).map_err(damaged)
    }

    fn events(&mut self, consumer: &mut impl Consumer) -> Result<(), Stop> {
        if !self.stream.eat(b'[')? || !matches!(self.stream.peek()?, b'{' | b']') {
            return Err(ReadError::NotATrace("its `traceEvents` holds no events").into());
        }
        // The first event tells whose trace this is, wherever a tool has moved the version marker.
        let peek = |text: &str| match first_value(text) {
            Ok(Some((FirstEvent { name: Some(name), args }, length)))
                if name.get() == r#""xpuprof_start""# =>
            {
                Ok(Some((args, length)))
            }
            Ok(None) => Ok(None),
            _ => Ok(Some((None, 0))),
        };
        let first = match self.stream.value_with(peek) {
            // A malformed event may not end.
            Err(Stop::Ended | Stop::Failed(ReadError::TooLong { .. })) if !self.marked => None,
            first => first?,
        };
        let start = match first {
            Some(args) => self.versioned::<Opening>(&args)?.run,
            None if self.marked => return Err(self.stream.damaged("the first event is not `xpuprof_start`")),
            None => return self.foreign.events(&mut self.stream, false),
        };
        consumer.start(self.start.insert(start));
        self.stream.limit = MAX_OWN_EVENT_BYTES;
        let emit = &mut |event: &Event| consumer.event(event);
        let mut decoder = Decoder::default();
        while self.stream.eat(b',')? {
            self.stream.value_with(|text| Ok(decoder.entry(text, emit)?.map(|length| ((), length))))?;
        }
        self.stream.expect(b']')?;
        self.saw_all_events = true;
        Ok(())
    }
}
