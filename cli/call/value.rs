//! Writes a call's arguments as text, by following the schema through the memory that the library copied.
//!
//! That memory is untrusted. Whatever it holds, the text is one line of bounded length with no control character.

use std::fmt::Write;

use xpuprof_api::schema::{Count, Form, Names, Type};
use xpuprof_report::present::text::printable;
use xpuprof_wire::pieces::{find_piece, number_at};

use super::captured::{CapturedCall, Parent};
use super::handles::{HandleNames, write_address};

/// Of a value whose type only the program knows.
const MAX_BYTES: usize = 64;
/// Of a kernel's arguments.
const MAX_VALUES: usize = 64;
/// Pointers in a row. A chain may be a ring.
const MAX_DEPTH: usize = 16;
/// With a line this long, no more pointers are followed.
const MAX_LINE: usize = 64 << 10;

/// Writes every argument by name.
pub fn write_arguments(line: &mut String, call: CapturedCall, handles: &HandleNames) {
    let limit = line.len() + MAX_LINE;
    Writer { call, line, handles, memory: call.before, depth: 0, limit }.fields(call.parent());
}

/// Writes the value of one argument.
pub fn write_argument(line: &mut String, call: CapturedCall, index: usize, handles: &HandleNames) {
    let limit = line.len() + MAX_LINE;
    Writer { call, line, handles, memory: call.before, depth: 0, limit }.field(call.parent(), index);
}

struct Writer<'a> {
    call: CapturedCall<'a>,
    line: &'a mut String,
    handles: &'a HandleNames,
    /// Where pointers lead: the memory before the call, or after it.
    memory: &'a [u8],
    depth: usize,
    limit: usize,
}

impl<'a> Writer<'a> {
    fn fields(&mut self, parent: Parent) {
        for (index, field) in parent.fields.iter().enumerate() {
            self.line.extend([if index == 0 { "" } else { ", " }, field.name, "="]);
            if self.field(parent, index).is_none() {
                self.line.push('?');
            }
        }
    }

    fn field(&mut self, parent: Parent, index: usize) -> Option<()> {
        let field = &parent.fields[index];
        let (size, inline) = (self.call.schema.size_of(field.kind), parent.bytes.get(field.offset.into()..)?);
        match (field.form, self.call.after) {
            _ if field.name == "pArguments" => self.kernel_arguments(parent.word(field)?)?,
            (Form::Value, _) => self.value(field.kind, inline.get(..size)?)?,
            (Form::Array(count), _) => {
                self.array(field.kind, inline.get(..size * usize::from(count))?, true)?
            }
            (Form::In(count), _) | (Form::InOut(count), None) => self.pointer(parent, index, count)?,
            (Form::Out(count) | Form::InOut(count), Some(after)) if parent.word(field)? != 0 => {
                if matches!(field.form, Form::InOut(_)) {
                    self.pointer(parent, index, count)?;
                    self.line.push('=');
                }
                self.line.push('>');
                let before = std::mem::replace(&mut self.memory, after);
                let written = self.pointer(parent, index, count);
                self.memory = before;
                written?;
            }
            _ => write_address(self.line, parent.word(field)?),
        }
        Some(())
    }

    /// Has `write` write what is at `address`, or else writes the address and why.
    fn follow(&mut self, address: u64, write: impl FnOnce(&mut Self, &'a [u8]) -> Option<()>) {
        let start = self.line.len();
        let why = match find_piece(self.memory, address) {
            _ if address == 0 => "",
            None => "(unreadable)",
            Some(bytes) if bytes.is_empty() || self.depth >= MAX_DEPTH || start >= self.limit => "(...)",
            Some(bytes) => {
                self.depth += 1;
                let written = write(self, bytes);
                self.depth -= 1;
                if written.is_some() {
                    return;
                }
                "(unreadable)"
            }
        };
        self.line.truncate(start);
        write_address(self.line, address);
        self.line.push_str(why);
    }

    fn pointer(&mut self, parent: Parent, index: usize, count: Count) -> Option<()> {
        let field = &parent.fields[index];
        let (address, kind) = (parent.word(field)?, self.call.element(field));
        let size = self.call.schema.size_of(field.kind);
        let length = self.call.count(parent, count).map(|count| (count as usize).saturating_mul(size));
        if length == Some(0) && address != 0 {
            self.line.push_str("[]");
            return Some(());
        }
        self.follow(address, |this, piece| {
            let bytes = &piece[..piece.len().min(length.unwrap_or(usize::MAX))];
            let is_one = bytes.len() == this.call.schema.size_of(kind) && size == 1 && kind != Type::Char;
            match kind {
                Type::Property => this.properties(bytes),
                Type::Source => this.sources(
                    bytes,
                    parent.word(parent.fields.get(index + 1)?)?,
                    length == Some(bytes.len()),
                ),
                Type::Byte | Type::Answer => this.array(kind, bytes, length == Some(bytes.len())),
                _ if count == Count::Fixed(1) || is_one => this.value(kind, bytes),
                // An answer in a buffer that is larger than it, with nothing to tell how much is filled.
                Type::Enum(_) if size == 1 => this.value(kind, bytes),
                _ => this.array(kind, bytes, length == Some(bytes.len())),
            }
        });
        Some(())
    }

    fn array(&mut self, kind: Type, bytes: &[u8], whole: bool) -> Option<()> {
        match kind {
            Type::Char => write_text(self.line, bytes, whole),
            Type::Answer if whole && [1, 2, 4, 8].contains(&bytes.len()) => {
                self.value(Type::Unsigned(bytes.len() as u8), bytes)?
            }
            Type::Byte | Type::Answer => self.bytes(bytes, whole),
            _ => {
                let elements = bytes.chunks_exact(self.call.schema.size_of(kind));
                self.list(elements, whole, |this, element| this.value(kind, element))?;
            }
        }
        Some(())
    }

    fn list<T>(
        &mut self,
        elements: impl Iterator<Item = T>,
        whole: bool,
        mut write: impl FnMut(&mut Self, T) -> Option<()>,
    ) -> Option<()> {
        self.line.push('[');
        for (index, element) in elements.enumerate() {
            self.line.push_str(if index == 0 { "" } else { ", " });
            if self.line.len() >= self.limit {
                self.line.push_str("...]");
                return Some(());
            }
            write(self, element)?;
        }
        self.line.push_str(if whole { "]" } else { ", ...]" });
        Some(())
    }

    /// A kernel's argument or a pattern: a handle if it is one, a number if it has a number's size, or else bytes.
    fn bytes(&mut self, bytes: &[u8], whole: bool) {
        match number_at(bytes, 0, bytes.len()).filter(|_| whole && bytes.len().is_power_of_two()) {
            Some(handle) if bytes.len() == 8 && self.handles.knows(handle) => {
                self.handles.write(self.line, handle)
            }
            Some(number) => _ = write!(self.line, "{number:#x}"),
            None => {
                self.line.push('<');
                bytes.iter().take(MAX_BYTES).for_each(|byte| _ = write!(self.line, "{byte:02x}"));
                self.line.push_str(if whole && bytes.len() <= MAX_BYTES { ">" } else { "...>" });
            }
        }
    }

    /// The values that a launch takes along, which have been copied if their sizes were known.
    fn kernel_arguments(&mut self, array: u64) -> Option<()> {
        let Some(pointers) = find_piece(self.memory, array).filter(|_| array != 0) else {
            write_address(self.line, array);
            return Some(());
        };
        self.list(
            pointers.as_chunks().0.iter().take(MAX_VALUES),
            pointers.len() <= 8 * MAX_VALUES,
            |this, &pointer| {
                this.follow(u64::from_le_bytes(pointer), |this, value| {
                    this.bytes(value, true);
                    Some(())
                });
                Some(())
            },
        )
    }

    fn properties(&mut self, bytes: &[u8]) -> Option<()> {
        let pairs = || bytes.chunks_exact(16).take_while(|pair| number_at(pair, 0, 8) != Some(0));
        let whole = number_at(bytes, 16 * pairs().count(), 8) == Some(0);
        self.list(pairs(), whole, |this, pair| {
            let (schema, key) = (this.call.schema, number_at(pair, 0, 8)?);
            write_constant(this.line, &schema.enums[0], key);
            this.line.push('=');
            this.value(
                schema.announced_by(key).filter(|&kind| kind != Type::Char).unwrap_or(Type::Unsigned(8)),
                &pair[8..],
            )
        })
    }

    fn sources(&mut self, pointers: &[u8], lengths: u64, whole: bool) -> Option<()> {
        let lengths = find_piece(self.memory, lengths).filter(|_| lengths != 0).unwrap_or_default();
        self.list(pointers.chunks_exact(8).enumerate(), whole, |this, (index, pointer)| {
            let length = number_at(lengths, 8 * index, 8).filter(|&length| length != 0);
            this.follow(number_at(pointer, 0, 8)?, |this, text| {
                let exact = length.and_then(|length| text.get(..length as usize));
                write_text(this.line, exact.unwrap_or(text), exact.is_some());
                Some(())
            });
            Some(())
        })
    }

    fn value(&mut self, kind: Type, bytes: &[u8]) -> Option<()> {
        let schema = self.call.schema;
        let size = schema.size_of(kind);
        let number = || number_at(bytes, 0, size);
        match kind {
            Type::Struct(layout) => {
                let bytes = bytes.get(..size)?;
                self.line.push('{');
                self.fields(Parent { fields: schema.layouts[usize::from(layout)].fields, bytes });
                self.line.push('}');
            }
            Type::Handle(_) => self.handles.write(self.line, number()?),
            Type::Enum(names) => write_constant(self.line, &schema.enums[usize::from(names)], number()?),
            Type::Signed(_) => {
                _ = write!(self.line, "{}", (number()? as i64) << (64 - 8 * size) >> (64 - 8 * size))
            }
            Type::Float(4) => _ = write!(self.line, "{:?}", f32::from_bits(number()? as u32)),
            Type::Float(_) => _ = write!(self.line, "{:?}", f64::from_bits(number()?)),
            Type::Address => write_address(self.line, number()?),
            Type::Text | Type::Source => self.follow(number()?, |this, text| {
                write_text(this.line, text, false);
                Some(())
            }),
            Type::Chain => {
                self.follow(number()?, |this, link| match schema.announced_by(number_at(link, 0, 4)?) {
                    Some(kind) => this.value(kind, link),
                    None => {
                        let _ = write!(this.line, "{{stype={:#x}, pNext=", number_at(link, 0, 4)?);
                        this.value(Type::Chain, link.get(8..)?)?;
                        this.line.push_str(", ...}");
                        Some(())
                    }
                })
            }
            _ if number()? == u64::MAX => self.line.push_str("UINT64_MAX"),
            _ => _ = write!(self.line, "{}", number()?),
        }
        Some(())
    }
}

/// Bits and values that have no name are shown as numbers.
fn write_constant(line: &mut String, names: &Names, value: u64) {
    if let Some(name) = names.of(value) {
        return line.push_str(name);
    }
    let mut rest = value;
    for (bit, name) in
        names.names.iter().filter(|(bit, _)| names.is_flags && bit.is_power_of_two() && value & bit != 0)
    {
        rest &= !bit;
        line.extend([*name, if rest == 0 { "" } else { "|" }]);
    }
    match (value, rest) {
        (0, _) => line.push('0'),
        (_, 0) => {}
        _ if names.size == 4 && (-9999..0).contains(&(value as i32)) => _ = write!(line, "{}", value as i32),
        _ => _ = write!(line, "{rest:#x}"),
    }
}

/// Up to its NUL. If it has none and is not `whole`, it has been cut.
fn write_text(line: &mut String, bytes: &[u8], whole: bool) {
    let end = bytes.iter().position(|&byte| byte == 0);
    let text = String::from_utf8_lossy(&bytes[..end.unwrap_or(bytes.len())])
        .replace('\\', r"\\")
        .replace('"', "\\\"");
    line.extend(["\"", &printable(&text), if whole || end.is_some() { "\"" } else { "\"..." }]);
}
