//! What the callbacks need to know of each entry point, worked out at compile time from its schema.

use xpuprof_api::cuda::{FIRST, FUNCTIONS, SCHEMA};
use xpuprof_api::schema::{Form, Layout, Type};
use xpuprof_api::{Binding, Class, Handle};

use super::abi::THREADS_STREAM;

/// Callback ids are below this.
pub const CALLBACK_IDS: usize = 1024;

/// The offset of a parameter or a member, if there is one.
pub type Offset = Option<u8>;

#[derive(Clone, Copy)]
pub struct EntryPoint {
    pub id: u16,
    pub class: Class,
    /// A null stream means the calling thread's own.
    pub per_thread: bool,
    pub stream: Offset,
    pub work: Work,
}

/// What a call submits, and where among its parameters the details are.
#[derive(Clone, Copy)]
pub enum Work {
    None,
    /// The offset is that of the grid, which the block follows.
    Kernel(u8),
    /// The first parameter leads to a `CUlaunchConfig`.
    ConfiguredKernel,
    Graph,
    /// The sizes multiply to the number of elements.
    Fill {
        sizes: [Offset; 2],
        element_bytes: u8,
    },
    /// The offsets are among the parameters, or `in_struct`, in the struct that the first of them leads to.
    Copy {
        in_struct: bool,
        from: End,
        to: End,
        sizes: [Offset; 3],
        /// Between two devices, perhaps by way of the host.
        is_peer: bool,
    },
    /// Many copies.
    Batch,
}

impl Work {
    /// Whether `--sample` may leave it untimed: all but the copies that may involve the host.
    #[inline]
    pub fn is_left_to_chance(&self) -> bool {
        match self {
            Self::Copy { from, to, is_peer, .. } => {
                !is_peer && [from, to].iter().all(|end| end.host.or(end.address).is_none())
            }
            Self::Batch | Self::None => false,
            _ => true,
        }
    }
}

/// One end of a copy. With no `host` and no `address`, it is on a device.
#[derive(Clone, Copy)]
pub struct End {
    pub memory_type: Offset,
    pub host: Offset,
    /// An address that may be anywhere.
    pub address: Offset,
}

const fn starts_with(text: &str, start: &str) -> bool {
    let (text, start) = (text.as_bytes(), start.as_bytes());
    let mut at = 0;
    while at < start.len() && at < text.len() && text[at] == start[at] {
        at += 1;
    }
    at == start.len()
}

const fn offset(layout: &Layout, name: &str) -> Offset {
    let mut at = 0;
    while at < layout.fields.len() {
        let field = &layout.fields[at];
        if field.name.len() == name.len() && starts_with(field.name, name) {
            return Some(field.offset as u8);
        }
        at += 1;
    }
    None
}

const fn either(first: Offset, second: Offset) -> Offset {
    if first.is_some() { first } else { second }
}

const fn copy(layout: &Layout, in_struct: bool) -> Work {
    let [source, target] = if in_struct { ["srcDevice", "dstDevice"] } else { ["src", "dst"] };
    let from = End {
        memory_type: offset(layout, "srcMemoryType"),
        host: offset(layout, "srcHost"),
        address: offset(layout, source),
    };
    let to = End {
        memory_type: offset(layout, "dstMemoryType"),
        host: offset(layout, "dstHost"),
        address: offset(layout, target),
    };
    let width = either(offset(layout, "ByteCount"), offset(layout, "WidthInBytes"));
    let sizes = [width, offset(layout, "Height"), offset(layout, "Depth")];
    Work::Copy { in_struct, from, to, sizes, is_peer: offset(layout, "dstContext").is_some() }
}

const fn work(layout: &Layout) -> Work {
    if let Some(grid) = offset(layout, "gridDimX") {
        Work::Kernel(grid)
    } else if offset(layout, "config").is_some() {
        Work::ConfiguredKernel
    } else if starts_with(layout.name, "cuGraphLaunch") {
        Work::Graph
    } else if starts_with(layout.name, "cuMemset") {
        let element_bytes = match (offset(layout, "uc"), offset(layout, "us")) {
            (Some(_), _) => 1,
            (_, Some(_)) => 2,
            _ => 4,
        };
        let sizes = [either(offset(layout, "N"), offset(layout, "Width")), offset(layout, "Height")];
        Work::Fill { sizes, element_bytes }
    } else if let (Type::Struct(index), Form::In(_)) = (layout.fields[0].kind, layout.fields[0].form) {
        copy(&SCHEMA.layouts[index as usize], true)
    } else if offset(layout, "ByteCount").is_some() {
        copy(layout, false)
    } else {
        Work::Batch
    }
}

/// By callback id.
static ENTRY_POINTS: [Option<EntryPoint>; CALLBACK_IDS] = {
    let (mut all, mut index) = ([None; CALLBACK_IDS], 0);
    while index < FUNCTIONS.len() {
        let (function, layout) = (&FUNCTIONS[index], &SCHEMA.layouts[index]);
        let Binding::Callback(plain, twin) = function.binding else { panic!("CUPTI tells of each call") };
        let entry_point = EntryPoint {
            id: FIRST + index as u16,
            class: function.class,
            per_thread: false,
            stream: offset(layout, "hStream"),
            work: if matches!(function.class, Class::Submit) { work(layout) } else { Work::None },
        };
        all[plain as usize] = Some(entry_point);
        if twin != 0 {
            all[twin as usize] = Some(EntryPoint { per_thread: true, ..entry_point });
        }
        index += 1;
    }
    all
};

impl EntryPoint {
    #[inline]
    pub fn of(callback_id: u32) -> Option<&'static Self> {
        ENTRY_POINTS.get(callback_id as usize)?.as_ref()
    }

    /// What a call of it means by a stream's handle, as any other call would take it.
    pub fn stream_meant(&self, given: Handle) -> Handle {
        if given == Handle::NULL && self.per_thread { Handle(THREADS_STREAM) } else { given }
    }
}

/// The parameters of a call, or a struct that one of them leads to.
#[derive(Clone, Copy)]
pub struct Fields(*const u8);

impl Fields {
    /// # Safety
    /// They outlive the result, and each offset that it is given is that of a field of the type asked for.
    pub unsafe fn at(start: *const u8) -> Self {
        Self(start)
    }

    #[inline]
    pub fn get<T: Copy>(self, offset: u8) -> T {
        // SAFETY: the promise of whoever made `self`.
        unsafe { self.0.add(offset.into()).cast::<T>().read() }
    }

    /// Parameter number `index`, where all up to it take eight bytes.
    #[inline]
    pub fn word(self, index: u8) -> u64 {
        self.get(8 * index)
    }

    /// Of the sizes that there are at these places.
    pub fn product(self, sizes: &[Offset]) -> u64 {
        sizes.iter().flatten().fold(1, |product, &size| product.saturating_mul(self.get(size)))
    }

    /// What parameter number `index` points to.
    ///
    /// # Safety
    /// The driver has accepted the call, and the parameter is a pointer that it requires.
    pub unsafe fn target(self, index: u8) -> Self {
        Self(self.get(8 * index))
    }
}
