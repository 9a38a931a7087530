//! Reads a compact capture, one block at a time. A file that ends early gives its whole blocks.

use std::io::Read;

use serde::de::DeserializeOwned;

use super::decode::{DecodeError, Decoder};
use super::{CONTENT, EVENTS, FOOTER, PART, REMEMBERED_CALLS, START};
use crate::formats::container::{Error, Reader};
use crate::formats::error::ReadError;
use crate::formats::expansion::{self, MAX_EXPANSION};
use crate::formats::json::cause;
use crate::formats::reader::{Consumer, Ending};
use crate::model::footer::Footer;

pub fn read(input: impl Read, consumer: &mut impl Consumer) -> Result<Ending, ReadError> {
    match blocks(input, consumer) {
        Err(ReadError::Container(Error::CutOff(bytes))) => Ok(Ending::CutOff { bytes, known: None }),
        outcome => outcome,
    }
}

fn blocks(input: impl Read, consumer: &mut impl Consumer) -> Result<Ending, ReadError> {
    let mut reader = Reader::new(input, CONTENT)?;
    let (mut decoder, mut started, mut expanded) = (Decoder::<REMEMBERED_CALLS>::default(), false, 0);
    let mut parts = Vec::new();
    while reader.next(&[START, EVENTS, FOOTER, PART])?.is_some() {
        let ((kind, payload), offset) = (reader.block(), reader.block_offset());
        let damaged = |what: &str| ReadError::Damaged { offset, what: what.to_owned() };
        expanded += payload.len() as u64;
        if expansion::is_excessive(reader.offset(), expanded) {
            return Err(damaged(&format!("it expands over {MAX_EXPANSION} times, which no capture does")));
        }
        if kind == PART || !parts.is_empty() {
            parts.extend_from_slice(payload);
        }
        if kind == PART {
            continue;
        }
        let joined = std::mem::take(&mut parts);
        let payload = if joined.is_empty() { payload } else { &joined };
        match (kind, std::mem::replace(&mut started, true)) {
            (START, false) => consumer.start(&from_json(payload).map_err(|what| damaged(&what))?),
            (EVENTS, true) => decoder.block(payload, consumer).map_err(|fault| match fault {
                DecodeError::Short => damaged("a block's columns do not end with its last event"),
                DecodeError::Undefined => {
                    damaged("an event refers to something that was not defined before it")
                }
                DecodeError::OutOfTurn => damaged("a definition does not have the id that was due"),
                DecodeError::BadValue => damaged("an event has a value that cannot be true"),
                DecodeError::UnknownKind => ReadError::UnknownEvent(offset),
            })?,
            (FOOTER, true) => {
                let footer: Footer = from_json(payload).map_err(|what| damaged(&what))?;
                footer.check().map_err(damaged)?;
                if matches!(reader.next(&[]), Ok(None)) {
                    return Ok(Ending::Closed(Box::new(footer)));
                }
                let what = "more follows the end of the trace (give each trace as its own file)".to_owned();
                return Err(ReadError::Damaged { offset: reader.block_offset(), what });
            }
            _ => return Err(damaged("the run's start is not its first block and no other")),
        }
    }
    Ok(Ending::CutOff { bytes: reader.offset(), known: None })
}

fn from_json<T: DeserializeOwned>(payload: &[u8]) -> Result<T, String> {
    serde_json::from_slice(payload).map_err(|error| cause(&error))
}
