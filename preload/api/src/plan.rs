//! The part of a [`Schema`] that copying needs: which fields lead to more memory, and how much.
//!
//! It is worked out at compile time, and holds no name and no pointer, so it costs the library no relocation.

use crate::schema::{Count, Field, Form, Layout, Schema, Type};
use crate::{COUNT, Class, locate};

/// A field that is a pointer, or a struct that may hold some.
#[derive(Clone, Copy)]
pub struct PointerField {
    pub offset: u16,
    /// Of one element.
    pub size: u16,
    pub kind: Type,
    pub extent: Extent,
    /// Whether what it leads to matters before the call, and after it.
    pub read: bool,
    pub written: bool,
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// The field is the element.
    Inline,
    Fixed(u8),
    /// As many as this number says.
    Sibling(Number),
    /// As many as the number says that the field at this offset points to.
    Pointee(Number),
    Terminated,
}

#[derive(Clone, Copy)]
pub struct Number {
    pub offset: u16,
    pub size: u8,
}

/// A layout's size, and its run of pointer fields.
#[derive(Clone, Copy)]
pub struct LayoutSpan {
    pub size: u16,
    first: u16,
    end: u16,
}

#[derive(Clone, Copy)]
pub struct Plan {
    pointers: &'static [PointerField],
    spans: &'static [LayoutSpan],
    keyed: &'static [(u32, Type)],
}

/// What some of a call's arguments are for. Each is an offset among them.
#[derive(Clone, Copy)]
pub struct Roles {
    pub class: Class,
    /// It may give out a handle.
    pub gives_handles: bool,
    pub returns_code: bool,
    pub status: Option<u8>,
    pub blocking: Option<u8>,
    /// The event that a command signals, or the place for a new one.
    pub event: Option<u8>,
    /// The events that a command waits for, and the lists that it runs: the count, and the array.
    pub waits: Option<(u8, u8)>,
    pub lists: Option<(u8, u8)>,
    pub query: Option<Query>,
    /// A function of the program's. Its own pointer is the next argument.
    pub callback: Option<(u8, CallbackForm)>,
}

/// The offsets of an array for answers, of its room, and of where the driver tells how many answers there are.
#[derive(Clone, Copy)]
pub struct Query {
    pub array: u8,
    pub room: Number,
    pub filled: u8,
}

/// What a callback takes before the program's own pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallbackForm {
    Bare,
    /// An object that is going.
    Object,
    /// A program that has been built, perhaps for one device of several.
    Built,
    /// An event and its status.
    Status,
    /// A text, a pointer to more, and its size.
    Message,
    /// A queue, a count and that many pointers.
    Pointers,
}

impl CallbackForm {
    pub fn arguments(self) -> usize {
        match self {
            Self::Bare => 0,
            Self::Object | Self::Built => 1,
            Self::Status => 2,
            Self::Message | Self::Pointers => 3,
        }
    }

    pub fn runs_once(self) -> bool {
        matches!(self, Self::Object | Self::Status | Self::Pointers)
    }
}

impl Plan {
    /// The plan of the API that has the entry point numbered `function`, and the index of that entry point's layout.
    pub fn of(function: u16) -> (Self, u16) {
        macro_rules! plan {
            ($schema:expr) => {{
                const POINTERS: usize = derive::<0, 0>(&$schema).2;
                static PLAN: ([PointerField; POINTERS], [LayoutSpan; $schema.layouts.len()], usize) =
                    derive(&$schema);
                const KEYED: &[(u32, Type)] = $schema.keyed;
                Self { pointers: &PLAN.0, spans: &PLAN.1, keyed: KEYED }
            }};
        }
        let (number, index) = locate(function);
        (each_api!(api => plan!(api::SCHEMA))[number], index as u16)
    }

    pub fn layout(&self, layout: u16) -> (usize, &'static [PointerField]) {
        let LayoutSpan { size, first, end } = self.spans[usize::from(layout)];
        (size.into(), &self.pointers[first.into()..end.into()])
    }

    /// The layout of the struct that announces itself with `key` in a chain.
    pub fn chained(&self, key: u32) -> Option<u16> {
        match self.keyed[self.keyed.binary_search_by_key(&key, |&(key, _)| key).ok()?] {
            (_, Type::Struct(layout)) => Some(layout),
            _ => None,
        }
    }
}

/// Fills as much of each array as there is. Also returns how many pointer fields there are.
const fn derive<const POINTERS: usize, const LAYOUTS: usize>(
    schema: &Schema,
) -> ([PointerField; POINTERS], [LayoutSpan; LAYOUTS], usize) {
    let blank = PointerField {
        offset: 0,
        size: 0,
        kind: Type::Void,
        extent: Extent::Inline,
        read: false,
        written: false,
    };
    let (mut pointers, mut spans) = ([blank; POINTERS], [LayoutSpan { size: 0, first: 0, end: 0 }; LAYOUTS]);
    let (mut index, mut count) = (0, 0);
    while index < schema.layouts.len() {
        let (layout, first, mut place) = (&schema.layouts[index], count, 0);
        while place < layout.fields.len() {
            if let Some(pointer) = pointer(schema, layout, &layout.fields[place]) {
                if count < POINTERS {
                    pointers[count] = pointer;
                }
                count += 1;
            }
            place += 1;
        }
        if index < LAYOUTS {
            spans[index] = LayoutSpan { size: layout.size, first: first as u16, end: count as u16 };
        }
        index += 1;
    }
    (pointers, spans, count)
}

const fn pointer(schema: &Schema, layout: &Layout, field: &Field) -> Option<PointerField> {
    const fn number(schema: &Schema, field: &Field) -> Number {
        Number { offset: field.offset, size: schema.size_of(field.kind) as u8 }
    }
    let (count, read, written) = match (field.form, field.kind) {
        (Form::Value, Type::Text | Type::Chain | Type::Struct(_)) => (None, true, false),
        (Form::In(count), _) => (Some(count), true, false),
        (Form::Out(count), _) => (Some(count), false, true),
        (Form::InOut(count), _) => (Some(count), true, true),
        _ => return None,
    };
    let extent = match count {
        None => Extent::Inline,
        Some(Count::Fixed(count)) => Extent::Fixed(count),
        Some(Count::Sibling(at) | Count::Filled(at, _)) => {
            Extent::Sibling(number(schema, &layout.fields[at as usize]))
        }
        Some(Count::Pointee(at)) => Extent::Pointee(number(schema, &layout.fields[at as usize])),
        Some(Count::Terminated) => Extent::Terminated,
    };
    let size = schema.size_of(field.kind) as u16;
    Some(PointerField { offset: field.offset, size, kind: field.kind, extent, read, written })
}

const fn layout_of(function: u16) -> &'static Layout {
    let (number, index) = locate(function);
    &each_api!(api => api::SCHEMA.layouts)[number][index]
}

/// The size of the struct of an entry point's arguments.
pub const fn size_of_arguments(function: u16) -> usize {
    layout_of(function).size as usize
}

/// By entry point.
pub static ROLES: [Roles; COUNT] = {
    let mut all = [roles(0); COUNT];
    let mut function = 0;
    while function < COUNT {
        all[function] = roles(function as u16);
        function += 1;
    }
    all
};

const fn roles(function: u16) -> Roles {
    let layout = layout_of(function);
    let mut roles = Roles {
        class: crate::function(function).unwrap().class,
        gives_handles: matches!(layout.returns, Type::Handle(_)),
        returns_code: matches!(layout.returns, Type::Signed(_)),
        status: None,
        blocking: None,
        event: None,
        waits: None,
        lists: None,
        query: None,
        callback: None,
    };
    let mut place = 0;
    while place < layout.fields.len() {
        let Field { name, offset, kind, form } = layout.fields[place];
        assert!(offset <= u8::MAX as u16);
        let at = Some(offset as u8);
        let array = match form {
            Form::In(Count::Sibling(count)) => {
                Some((layout.fields[count as usize].offset as u8, offset as u8))
            }
            _ => None,
        };
        match (name.as_bytes(), form) {
            (_, Form::Status) => roles.status = at,
            ([b'b', b'l', b'o', b'c', b'k', b'i', b'n', b'g', ..], _) => roles.blocking = at,
            (b"event", Form::Out(_)) | (b"hSignalEvent", _) => roles.event = at,
            (b"hEvent", _) if function == crate::level_zero::id::zeCommandListAppendSignalEvent => {
                roles.event = at
            }
            (b"event_wait_list" | b"phWaitEvents" | b"phEvents", _) => roles.waits = array,
            (b"phCommandLists", _) => roles.lists = array,
            (_, Form::Out(Count::Filled(room, filled))) => {
                let (room, filled) =
                    (&layout.fields[room as usize], layout.fields[filled as usize].offset as u8);
                let Type::Unsigned(size) = room.kind else { panic!("room is a number") };
                roles.query =
                    Some(Query { array: offset as u8, room: Number { offset: room.offset, size }, filled });
            }
            (b"pfnCallback" | b"pfnHostFunction", _) => {
                roles.callback = Some((offset as u8, CallbackForm::Bare))
            }
            (b"pfn_free_func", _) => roles.callback = Some((offset as u8, CallbackForm::Pointers)),
            (b"pfn_notify", _) => {
                use crate::opencl::id::{clCreateContext, clCreateContextFromType, clSetEventCallback};
                let form = match roles.class {
                    _ if function == clSetEventCallback => CallbackForm::Status,
                    _ if function == clCreateContext || function == clCreateContextFromType => {
                        CallbackForm::Message
                    }
                    Class::Build => CallbackForm::Built,
                    _ => CallbackForm::Object,
                };
                roles.callback = Some((offset as u8, form));
            }
            _ => {}
        }
        roles.gives_handles |= matches!((kind, form), (Type::Handle(_), Form::Out(_)));
        place += 1;
    }
    roles
}
