//! The structs and constants of Level Zero that we read or write. Zero is a value of every field.

use std::ffi::c_void;
use std::iter::successors;
use std::ptr::{from_mut, from_ref};

pub const NOT_READY: i32 = 1;
pub const OUT_OF_HOST_MEMORY: i32 = 0x7000_0002;
pub const UNINITIALIZED: i32 = 0x7800_0001;
pub const UNSUPPORTED_FEATURE: i32 = 0x7800_0003;

pub const INTEL: u32 = 0x8086;
pub const DRIVER_HANDLES_CARRY_TABLES: u32 = 1;
pub const DEVICE_IS_INTEGRATED: u32 = 1;
pub const DEVICE_IS_SUBDEVICE: u32 = 2;
pub const GROUP_COMPUTES: u32 = 1;
pub const QUEUE_IN_ORDER: u32 = 2;
pub const QUEUE_SYNCHRONOUS: u32 = 1;
pub const LIST_IN_ORDER: u32 = 8;
pub const POOL_HOST_VISIBLE: u32 = 1;
pub const POOL_TIMESTAMPS: u32 = 4;
pub const POOL_MAPPED_TIMESTAMPS: u32 = 8;
/// Of a counter-based event, and of a pool of them.
pub const COUNTER_FOR_IMMEDIATE_LISTS: u32 = 1;
pub const COUNTER_FOR_REGULAR_LISTS: u32 = 2;
pub const COUNTER_TIMESTAMPS: u32 = 16;
pub const COUNTER_MAPPED_TIMESTAMPS: u32 = 32;
/// Of Intel's: each replay of a graph that signals the event binds it anew.
pub const COUNTER_EXTERNAL: u32 = 64;
pub const INDIRECT_HOST_OR_SHARED: u32 = 5;
pub const SCOPE_HOST: u32 = 4;
pub const SCOPES: u32 = 7;
pub const MUTABLE_SIGNAL_EVENT: u32 = 16;
pub const MUTABLE_WAIT_EVENTS: u32 = 32;
pub const VISIT_APPENDS_AGAIN: u32 = 1;

/// How every descriptor and set of properties starts.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Link {
    pub kind: u32,
    pub next: usize,
}

impl Link {
    /// `first`, and each that follows it.
    ///
    /// # Safety
    /// `first` is null or starts a chain, which lasts for `'a`.
    pub unsafe fn chain<'a>(first: *const c_void) -> impl Iterator<Item = &'a Self> {
        // SAFETY: the caller's promise.
        unsafe { successors(first.cast::<Self>().as_ref(), |link| (link.next as *const Self).as_ref()) }
    }
}

/// A struct that starts with a [`Link`].
pub trait Linked: Copy {
    const KIND: u32;

    /// All zeroes, but for its kind.
    fn new() -> Self {
        // SAFETY: zero is a value of every field, and the struct starts with its kind.
        unsafe {
            let mut blank = std::mem::zeroed::<Self>();
            *from_mut(&mut blank).cast() = Self::KIND;
            blank
        }
    }

    fn as_in(&self) -> *const c_void {
        from_ref(self).cast()
    }

    fn as_out(&mut self) -> *mut c_void {
        from_mut(self).cast()
    }

    /// # Safety
    /// `pointer` is null, or points to one of these.
    unsafe fn read(pointer: *const c_void) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { pointer.cast::<Self>().as_ref().copied() }
    }

    /// Those of this kind in the chain that starts at `first`.
    ///
    /// # Safety
    /// `first` is null or starts a chain, which outlives the iterator.
    unsafe fn all_in(first: *const c_void) -> impl Iterator<Item = Self> {
        // SAFETY: the caller's promise, and a link's kind says what it is the start of.
        unsafe {
            Link::chain(first).filter(|link| link.kind == Self::KIND).map(|link| *from_ref(link).cast())
        }
    }
}

macro_rules! linked {
    ($($(#[$doc:meta])* $name:ident = $kind:literal { $($field:ident: $type:ty),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $name { pub link: Link, $(pub $field: $type,)* }

        impl Linked for $name {
            const KIND: u32 = $kind;
        }
    )*};
}

linked! {
    DriverProperties = 0x1 { uuid: [u8; 16], version: u32 }
    DriverHandleProperties = 0x20027 { flags: u32 }
    /// The form of Level Zero 1.2, which gives the clock's rate and not its rounded period.
    DeviceProperties = 0x20006 {
        model: u32, vendor: u32, device: u32, flags: u32, subdevice: u32, clock_rate: u32, largest_allocation: u64,
        geometry: [u32; 7],
        ticks_per_second: u64, device_bits: u32, kernel_bits: u32, uuid: [u8; 16], name: [u8; 256]
    }
    IpVersion = 0x1000f { version: u32 }
    MemoryProperties = 0x7 { flags: u32, clock_rate: u32, bus_width: u32, bytes: u64, name: [u8; 256] }
    GroupProperties = 0x6 { flags: u32, longest_pattern: usize, engines: u32 }
    KernelProperties = 0x1e {
        demands: [u32; 6], simd_width: u32, subgroups: u32, local_bytes: u32, private_bytes: u32,
        spill_bytes: u32,
        uuid: [u8; 32]
    }
    KernelDesc = 0x1d { flags: u32, name: usize }
    ModuleDesc = 0x1b { format: u32, bytes: usize, input: usize, options: usize, constants: usize }
    ModuleProgramDesc = 0x20002 { count: u32, sizes: usize, inputs: usize, options: usize, constants: usize }
    QueueDesc = 0xe { group: u32, index: u32, flags: u32, mode: u32, priority: u32 }
    ListDesc = 0xf { group: u32, flags: u32 }
    PoolDesc = 0x10 { flags: u32, count: u32 }
    CounterPoolDesc = 0x20014 { flags: u32 }
    EventDesc = 0x11 { index: u32, signal: u32, wait: u32 }
    /// Intel's extension has the same layout and flags, under another kind.
    CounterEventDesc = 0x2003a { flags: u32, signal: u32, wait: u32 }
    HostMemoryDesc = 0x16 { flags: u32 }
    DeviceMemoryDesc = 0x15 { flags: u32, memory: u32 }
    PhysicalMemoryDesc = 0x20 { flags: u32, bytes: usize }
    ImageDesc = 0x13 {
        flags: u32, shape: u32, layout: u32, channels: [u32; 5], width: u64,
        height: u32, depth: u32, layers: u32
    }
    MutableIdDesc = 0x20017 { flags: u32 }
    MutableGroupCount = 0x2001a { id: u64, count: usize }
    MutableGroupSize = 0x2001b { id: u64, size: [u32; 3] }
    /// Of Intel's `zeGraphVisitExt`. It calls `before` and `after` with `data`, around its `action` on each command.
    VisitDesc = 0x30032 { data: usize, list: usize, before: usize, action: u32, after: usize }
    /// What a program asks of Intel's NPU driver: a table of functions, by name.
    NpuExtension = 0x1 { name: usize, version: u32, table: usize }
}

/// Part of an image, in pixels, or of memory, in bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Region {
    pub origin: [u32; 3],
    pub extent: [u32; 3],
}

/// When a command started and ended: by the device's counter, and by one that stops with its context.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Timestamps {
    pub global: [u64; 2],
    pub context: [u64; 2],
}
