//! Translates a recorded call's result to the live call's handles and addresses.
//!
//! Each write starts at a pointer of the live call, and is no longer than the buffer that the live call gave. The
//! recording supplies only the bytes.

use anyhow::{Result, ensure};
use xpuprof_api::plan::ROLES;
use xpuprof_api::schema::{Field, Form, Type};
use xpuprof_replay_wire::entry::Leave;
use xpuprof_replay_wire::protocol::{Reply, Write};
use xpuprof_wire::pieces::{find_piece, number_at};

use super::connection::Connection;
use super::memory::AddressSpace;
use super::objects::Objects;
use crate::backends::effect;
use crate::backends::replay_rules::Effect;
use crate::call::{CapturedCall, Parent};

/// Links in a chain. The library copies no more.
const MAX_DEPTH: usize = 16;

/// What a call gives back.
pub struct CallResult {
    pub writes: Vec<Write>,
    pub output: u64,
}

impl CallResult {
    pub fn of(code: i32) -> Self {
        Self { writes: Vec::new(), output: code as u64 }
    }

    /// Adds a write of as many of `bytes` as the argument has room for.
    pub fn fill(&mut self, live: CapturedCall, field: &Field, bytes: &[u8]) {
        let (address, room) = live.room(field);
        if address != 0 && room != 0 && !bytes.is_empty() {
            self.writes.push(Write { address, bytes: bytes[..bytes.len().min(room)].into() });
        }
    }

    pub fn fill_named(&mut self, live: CapturedCall, name: &str, bytes: &[u8]) {
        live.layout
            .fields
            .iter()
            .filter(|field| field.name == name)
            .for_each(|field| self.fill(live, field, bytes));
    }

    pub fn into_reply(self) -> Reply {
        Reply::Return { writes: self.writes, output: self.output }
    }
}

pub struct ResultBuilder<'a> {
    pub live: CapturedCall<'a>,
    pub recorded: CapturedCall<'a>,
    pub leave: &'a Leave,
    pub connection: &'a mut Connection,
    pub objects: &'a mut Objects,
    pub space: &'a mut AddressSpace,
}

impl ResultBuilder<'_> {
    pub fn reply(mut self) -> Result<CallResult> {
        let lent = self.objects.lent_to(self.live);
        let made = self
            .leave
            .made
            .map(|made| self.space.make(self.connection, self.leave.call, made, lent))
            .transpose()?;
        if let Some(promised) = self.promised() {
            ensure!(
                made.is_some_and(|made| made.bytes() >= promised),
                "the recording is damaged: its {} gives less memory than was asked for",
                self.live.name()
            );
        }
        let made = made.map(|made| made.address);
        let output = self.word(self.live.layout.returns, self.leave.output, made)?;
        let mut reply = CallResult { writes: Vec::new(), output };
        let (query, effect) = (ROLES[usize::from(self.live.function)].query, effect(self.live));
        for field in self.live.layout.fields {
            let is_count = query.is_some_and(|query| u16::from(query.filled) == field.offset);
            match (field.form, self.leave.filled) {
                (Form::Status, _) => self
                    .leave
                    .status
                    .iter()
                    .for_each(|code| reply.fill(self.live, field, &code.to_le_bytes())),
                (_, Some(filled)) if is_count => reply.fill(self.live, field, &filled.to_le_bytes()),
                // The pointers there are the program's, and the call's targets.
                _ if field.kind == Type::Answer && effect == Some(Effect::QueryBinaries) => {}
                (Form::Out(_) | Form::InOut(_), _) => self.output(field, made, &mut reply)?,
                _ => {}
            }
        }
        Ok(reply)
    }

    /// How many bytes the program may use, if the answer is a pointer to as many as it asked for.
    fn promised(&self) -> Option<u64> {
        let gives = match self.live.layout.returns {
            Type::Address => self.leave.output != 0,
            _ => self.leave.output as i32 == 0 && self.live.argument("pptr").is_some(),
        };
        self.live.argument("size").filter(|_| gives)
    }

    fn output(&mut self, field: &Field, made: Option<u64>, reply: &mut CallResult) -> Result<()> {
        let (Form::Out(count) | Form::InOut(count)) = field.form else { return Ok(()) };
        let (parent, size) = (self.recorded.parent(), self.live.schema.size_of(field.kind));
        let written =
            self.recorded.count(parent, count).map_or(0, |count| (count as usize).saturating_mul(size));
        let (address, room) = self.live.room(field);
        let bytes = self.written_at(parent.word(field).unwrap_or(0));
        let mut bytes = bytes[..bytes.len().min(written).min(room)].to_vec();
        match self.live.element(field) {
            _ if address == 0 => {}
            Type::Struct(layout) if field.kind != Type::Answer => {
                let blanks = find_piece(self.live.before, address).unwrap_or_default();
                for (index, (blank, answer)) in
                    blanks.chunks_exact(size).zip(bytes.chunks_exact(size)).enumerate()
                {
                    self.fill_struct(layout, address + (index * size) as u64, blank, answer, 0, reply)?;
                }
                return Ok(());
            }
            kind @ (Type::Handle(_) | Type::Address | Type::Text | Type::Answer) => {
                for word in bytes.as_chunks_mut().0 {
                    *word = self.word(kind, u64::from_le_bytes(*word), made)?.to_le_bytes();
                }
            }
            _ => {}
        }
        if effect(self.live) == Some(Effect::QueryBinarySizes) && !bytes.is_empty() {
            let program = self.live.argument("program").and_then(|program| self.objects.get_mut(program));
            let sizes = bytes.as_chunks().0.iter().map(|&size| u64::from_le_bytes(size));
            program.into_iter().for_each(|program| program.binary_sizes = sizes.clone().collect());
        }
        reply.fill(self.live, field, &bytes);
        Ok(())
    }

    fn written_at(&self, recorded: u64) -> Vec<u8> {
        find_piece(&self.leave.memory, recorded).filter(|_| recorded != 0).unwrap_or_default().into()
    }

    /// The live value of a recorded word. `made` is the memory that this call gives.
    fn word(&mut self, kind: Type, recorded: u64, made: Option<u64>) -> Result<u64> {
        Ok(match kind {
            _ if recorded == 0 => 0,
            Type::Handle(_) => {
                self.objects.give(self.connection, self.live.function, recorded, self.live.layout.creates)?
            }
            Type::Address if effect(self.live) == Some(Effect::LookUpFunction) => {
                self.connection.execute(&Reply::Function(self.leave.found))?
            }
            Type::Address => {
                let lent = self.objects.lent_to(self.live).and_then(|lent| lent.rest_from(recorded));
                made.or(lent.map(|lent| lent.address)).unwrap_or_else(|| self.space.live(recorded))
            }
            Type::Text => {
                let text = self.written_at(recorded);
                self.space.keep(self.connection, &text)?
            }
            // Lists of properties hold handles.
            Type::Answer => self.objects.find(recorded).unwrap_or(recorded),
            _ => recorded,
        })
    }

    /// Fills the program's struct at `address`, which holds `blank`, and those chained to it.
    fn fill_struct(
        &mut self,
        layout: u16,
        address: u64,
        blank: &[u8],
        answer: &[u8],
        depth: usize,
        reply: &mut CallResult,
    ) -> Result<()> {
        let (schema, mut filled) = (self.live.schema, blank.to_vec());
        let fields = schema.layouts[usize::from(layout)].fields;
        let [live, recorded] = [blank, answer].map(|bytes| Parent { fields, bytes });
        for field in fields {
            let length = match (field.form, field.kind) {
                (Form::Value, Type::Chain) => {
                    let next = live.word(field).filter(|&next| next != 0 && depth < MAX_DEPTH);
                    if let Some(next) = next {
                        self.fill_link(next, recorded.word(field).unwrap_or(0), depth + 1, reply)?;
                    }
                    continue;
                }
                (Form::Value, kind) if field.name != "stype" => schema.size_of(kind),
                (Form::Array(count), kind) => schema.size_of(kind) * usize::from(count),
                _ => continue,
            };
            let range = usize::from(field.offset)..usize::from(field.offset) + length;
            let (Some(to), Some(from)) = (filled.get_mut(range.clone()), answer.get(range)) else { continue };
            to.copy_from_slice(from);
            if let (Form::Value, Type::Handle(_) | Type::Address, Some(word)) =
                (field.form, field.kind, recorded.word(field))
            {
                to.copy_from_slice(&self.word(field.kind, word, None)?.to_le_bytes());
            }
        }
        // The library leaves alone what holds these bytes already, such as a constant that the driver only reads.
        reply.writes.push(Write { address, bytes: filled });
        Ok(())
    }

    fn fill_link(&mut self, live: u64, recorded: u64, depth: usize, reply: &mut CallResult) -> Result<()> {
        let (blank, answer) =
            (find_piece(self.live.before, live).unwrap_or_default(), self.written_at(recorded));
        let Some(kind) = number_at(blank, 0, 4).filter(|&kind| number_at(&answer, 0, 4) == Some(kind)) else {
            return Ok(());
        };
        match (self.live.schema.announced_by(kind), number_at(blank, 8, 8), number_at(&answer, 8, 8)) {
            (Some(kind @ Type::Struct(layout)), ..) => {
                let blank = &blank[..blank.len().min(self.live.schema.size_of(kind))];
                self.fill_struct(layout, live, blank, &answer, depth, reply)
            }
            (_, Some(live @ 1..), Some(recorded)) if depth < MAX_DEPTH => {
                self.fill_link(live, recorded, depth + 1, reply)
            }
            _ => Ok(()),
        }
    }
}
