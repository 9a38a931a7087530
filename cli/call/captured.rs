//! Reads a call's arguments, and the memory that they point to, from the copy that the library made.
//!
//! The API's schema gives their types and lengths. The copy is untrusted, so every read is checked.

use xpuprof_api::schema::{Count, Field, Form, Layout, Schema, Type};
use xpuprof_wire::pieces::{ARGUMENTS, find_piece, number_at};

use super::handles::HandleNames;

/// A call as the library copied it.
#[derive(Clone, Copy)]
pub struct CapturedCall<'a> {
    pub function: u16,
    pub schema: &'static Schema,
    pub layout: &'static Layout,
    pub arguments: &'a [u8],
    pub before: &'a [u8],
    /// `None` unless the call succeeded.
    pub after: Option<&'a [u8]>,
}

/// A struct, or a call's arguments.
#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub fields: &'static [Field],
    pub bytes: &'a [u8],
}

impl Parent<'_> {
    pub fn word(self, field: &Field) -> Option<u64> {
        number_at(self.bytes, field.offset.into(), 8)
    }
}

impl<'a> CapturedCall<'a> {
    /// `None` if there is no such entry point.
    pub fn new(function: u16, before: &'a [u8], after: Option<&'a [u8]>) -> Option<Self> {
        let (schema, layout) = Schema::of(function)?;
        let arguments = find_piece(before, ARGUMENTS).unwrap_or_default();
        Some(Self { function, schema, layout, arguments, before, after })
    }

    pub fn name(self) -> &'static str {
        // A function's entry points for its older signatures have a suffix.
        self.layout.name.trim_end_matches("_0")
    }

    /// The number among the arguments at `offset`; zero if there is none.
    pub fn number(self, offset: usize, size: usize) -> u64 {
        number_at(self.arguments, offset, size).unwrap_or(0)
    }

    /// The argument of this name, if it is a number, a handle or a pointer.
    pub fn argument(self, name: &str) -> Option<u64> {
        let field = self.layout.fields.iter().find(|field| field.name == name)?;
        let size = if field.form == Form::Value { self.schema.size_of(field.kind) } else { 8 };
        number_at(self.arguments, field.offset.into(), size)
    }

    /// Where an argument lets the driver write, and how many bytes.
    pub fn room(self, field: &Field) -> (u64, usize) {
        let count = match field.form {
            Form::Status => Some(1),
            Form::Out(count) | Form::InOut(count) => Self { after: None, ..self }.count(self.parent(), count),
            _ => None,
        };
        let bytes = (count.unwrap_or(0) as usize).saturating_mul(self.schema.size_of(field.kind));
        (self.parent().word(field).unwrap_or(0), bytes)
    }

    pub fn parent(self) -> Parent<'a> {
        Parent { fields: self.layout.fields, bytes: self.arguments }
    }

    /// How many elements a pointer leads to. `None` for a list that tells its own end.
    pub fn count(self, parent: Parent, count: Count) -> Option<u64> {
        let size = |index: u8| self.schema.size_of(parent.fields[usize::from(index)].kind);
        let sibling =
            |index: u8| number_at(parent.bytes, parent.fields[usize::from(index)].offset.into(), size(index));
        let pointee = |index: u8, memory: Option<&[u8]>| {
            let address = parent.word(&parent.fields[usize::from(index)]).filter(|&address| address != 0)?;
            number_at(find_piece(memory?, address)?, 0, size(index))
        };
        let least = |counts: [Option<u64>; 2]| counts.into_iter().flatten().min();
        match count {
            Count::Fixed(count) => Some(count.into()),
            Count::Sibling(index) => sibling(index),
            Count::Pointee(index) => least([pointee(index, Some(self.before)), pointee(index, self.after)]),
            Count::Filled(room, wanted) => least([sibling(room), pointee(wanted, self.after)]),
            Count::Terminated => None,
        }
    }

    /// The type of a field's elements.
    pub fn element(self, field: &Field) -> Type {
        let key = || self.layout.fields.iter().find(|field| field.name == "param_name");
        let announced = || self.schema.announced_by(number_at(self.arguments, key()?.offset.into(), 4)?);
        if field.kind == Type::Answer { announced().unwrap_or(Type::Answer) } else { field.kind }
    }

    /// Names the objects whose handles the call gave out, `output` among them.
    pub fn name_handles(self, output: u64, handles: &mut HandleNames) {
        let Some(after) = self.after else { return };
        // The driver has accepted these, though it may have given them to the loader alone, as it does platforms.
        for field in self.layout.fields {
            if let (Type::Handle(kind), Form::Value, Some(handle)) =
                (field.kind, field.form, self.parent().word(field))
                && !handles.knows(handle)
            {
                handles.given(handle, self.schema.handles[usize::from(kind)], false);
            }
        }
        let mut given = |kind, handle, doubtful: bool| {
            // Past a query's answer, its buffer may hold any other object's handle.
            if doubtful && handles.knows(handle) {
                return;
            }
            let Type::Handle(kind) = kind else { return };
            handles.given(handle, self.schema.handles[usize::from(kind)], self.layout.creates);
            if let Some(name) = self.kernel_name() {
                handles.label(handle, name.strip_suffix(b"\0").unwrap_or(name));
            }
        };
        given(self.layout.returns, output, false);
        for field in self.layout.fields {
            let (Form::Out(count), kind @ Type::Handle(_)) = (field.form, self.element(field)) else {
                continue;
            };
            let bytes = self
                .count(self.parent(), count)
                .unwrap_or(0)
                .saturating_mul(self.schema.size_of(field.kind) as u64);
            let piece =
                self.parent().word(field).and_then(|address| find_piece(after, address)).unwrap_or_default();
            let words =
                piece[..piece.len().min(bytes as usize)].chunks(8).filter_map(|word| number_at(word, 0, 8));
            words.for_each(|handle| given(kind, handle, field.kind == Type::Answer));
        }
    }

    /// The name that the call asks for a kernel by, in an argument or in a descriptor.
    fn kernel_name(self) -> Option<&'a [u8]> {
        let target =
            |parent: Parent, field| find_piece(self.before, parent.word(field).filter(|&word| word != 0)?);
        self.layout.fields.iter().find_map(|field| match field.kind {
            Type::Text if field.name == "kernel_name" => target(self.parent(), field),
            Type::Struct(layout) => {
                let fields = self.schema.layouts[usize::from(layout)].fields;
                let name = fields.iter().find(|field| field.name == "pKernelName")?;
                target(Parent { fields, bytes: target(self.parent(), field)? }, name)
            }
            _ => None,
        })
    }
}
