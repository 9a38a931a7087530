//! Devices and streams, by the numbers that CUPTI's records give them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_int};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, OnceLock};

use xpuprof_api::Handle;
use xpuprof_wire::clock::Ticks;
use xpuprof_wire::late::Stream;
use xpuprof_wire::record::Record;

use super::abi::{CallbackData, INTEGRATED, THREADS_STREAM};
use super::functions::{Cupti, Driver};
use crate::sys::sync::lock;
use crate::transport::writer::ThreadWriter;

/// A device's handle is this plus its ordinal. No other API's, which is an address, is so high.
const FIRST_HANDLE: u64 = 0xcd << 56;

struct Device {
    text: Vec<u8>,
    memory_bytes: Option<u64>,
    discrete: bool,
    /// Release and Acquire: whoever finds it set stamps its records after the definition.
    is_defined: AtomicBool,
}

#[derive(Default)]
pub struct Devices {
    /// By ordinal. They are asked for in a call's callback, since one about buffers may not call the driver.
    all: OnceLock<Vec<Device>>,
    /// How many streams have been destroyed. Relaxed: the program orders a handle's reuse after its destruction.
    destroyed: AtomicU32,
    /// The streams that calls have used, by their handles. Default streams are not among them.
    streams: Mutex<BTreeMap<Handle, Placed>>,
    /// The context in which each stream was made, and that context's id. A call may name a stream of any context.
    origins: Mutex<BTreeMap<Handle, (Handle, u32)>>,
}

/// A stream, and the id of its own context.
#[derive(Clone, Copy)]
pub struct Placed {
    pub stream: Stream,
    pub context: u32,
}

/// A context's id, a stream's handle, and [`Devices::destroyed`].
type StreamKey = (u32, Handle, u32);

thread_local! {
    static LAST_STREAM: Cell<Option<(StreamKey, (Placed, Ticks))>> = const { Cell::new(None) };
}

fn describe(driver: &Driver, ordinal: c_int) -> Device {
    let (mut name, mut uuid, mut bytes, mut integrated) = ([0_u8; 256], [0; 16], 0, 0);
    // SAFETY: each place has the room that its function needs.
    unsafe {
        (driver.cuDeviceGetUuid_v2)(&mut uuid, ordinal);
        (driver.cuDeviceGetName)(name.as_mut_ptr().cast(), name.len() as c_int - 1, ordinal);
        (driver.cuDeviceTotalMem_v2)(&mut bytes, ordinal);
        (driver.cuDeviceGetAttribute)(&mut integrated, INTEGRATED, ordinal);
    }
    let (name, (major, minor)) = (CStr::from_bytes_until_nul(&name).unwrap_or_default(), driver.version());
    Device {
        text: [b"CUDA", name.to_bytes(), format!("{major}.{minor}").as_bytes(), &uuid].join(&0),
        memory_bytes: (bytes != 0).then_some(bytes as u64),
        discrete: integrated == 0,
        is_defined: AtomicBool::new(false),
    }
}

impl Devices {
    /// Asks for the devices, once the driver has started.
    #[inline]
    pub fn list(&self, driver: &Driver) {
        if self.all.get().is_none() {
            self.ask_for_all(driver);
        }
    }

    #[cold]
    fn ask_for_all(&self, driver: &Driver) {
        let mut count = 0;
        // SAFETY: the place is writable.
        if unsafe { (driver.cuDeviceGetCount)(&mut count) } == 0 {
            self.all.get_or_init(|| (0..count).map(|ordinal| describe(driver, ordinal)).collect());
        }
    }

    /// The handle of a device, of which the CLI has been told.
    pub fn handle(&self, writer: &ThreadWriter, ordinal: u32) -> Option<u64> {
        let Device { text, memory_bytes, discrete, is_defined } = self.all.get()?.get(ordinal as usize)?;
        let handle = FIRST_HANDLE + u64::from(ordinal);
        if !is_defined.load(Acquire) {
            let record = Record::Device { handle, memory_bytes: *memory_bytes, discrete: *discrete };
            writer.define(record, text).then(|| is_defined.store(true, Release))?;
        }
        Some(handle)
    }

    /// The ordinal of the device of a call's context.
    pub fn ordinal_of(cupti: &Cupti, context: Handle) -> Option<u32> {
        let mut ordinal = 0;
        // SAFETY: the place is writable, and the context is the call's.
        (unsafe { (cupti.cuptiGetDeviceId)(context, &mut ordinal) } == 0).then_some(ordinal)
    }

    /// The stream that a call means by a live handle, and a time by which its device had been defined.
    #[inline]
    pub fn stream(
        &self,
        cupti: &Cupti,
        writer: &ThreadWriter,
        call: &CallbackData,
        handle: Handle,
    ) -> Option<(Placed, Ticks)> {
        let key = (call.contextUid, handle, self.destroyed.load(Relaxed));
        if let Some((_, found)) = LAST_STREAM.get().filter(|&(last, _)| last == key) {
            return Some(found);
        }
        let found = (self.find_stream(cupti, writer, call, handle)?, writer.clock.now_ordered());
        LAST_STREAM.set(Some((key, found)));
        Some(found)
    }

    /// The one that the calling thread last asked for, unless any has been destroyed since.
    pub fn last_stream(&self) -> Option<Handle> {
        let ((_, handle, destroyed), _) = LAST_STREAM.get()?;
        (destroyed == self.destroyed.load(Relaxed)).then_some(handle)
    }

    #[cold]
    fn find_stream(
        &self,
        cupti: &Cupti,
        writer: &ThreadWriter,
        call: &CallbackData,
        handle: Handle,
    ) -> Option<Placed> {
        if let Some(&known) = lock(&self.streams).get(&handle) {
            return Some(known);
        }
        let is_threads = handle.0 == THREADS_STREAM;
        // Both default streams go by null here.
        let asked = if handle.0 <= THREADS_STREAM { Handle::NULL } else { handle };
        let id_in = |context: (Handle, u32)| {
            let mut id = 0;
            // SAFETY: the place is writable, and the stream is live. CUPTI refuses one of another context.
            let result = unsafe { (cupti.cuptiGetStreamIdEx)(context.0, asked, is_threads.into(), &mut id) };
            (result == 0).then_some((id, context))
        };
        let (current, origin) =
            ((call.context, call.contextUid), || lock(&self.origins).get(&handle).copied());
        let (id, (own, context)) =
            id_in(current).or_else(|| id_in(origin()?)).unwrap_or((Stream::UNKNOWN_ID, current));
        let stream = Stream { device: self.handle(writer, Self::ordinal_of(cupti, own).unwrap_or(0))?, id };
        if asked != Handle::NULL && stream.is_known() {
            lock(&self.streams).insert(handle, Placed { stream, context });
        }
        Some(Placed { stream, context })
    }

    pub fn note_origin(&self, handle: Handle, call: &CallbackData) {
        lock(&self.origins).insert(handle, (call.context, call.contextUid));
    }

    /// Returns the stream, if any call has used it.
    pub fn forget_stream(&self, handle: Handle) -> Option<Stream> {
        self.destroyed.fetch_add(1, Relaxed);
        lock(&self.origins).remove(&handle);
        lock(&self.streams).remove(&handle).map(|placed| placed.stream)
    }

    pub fn forget_origins_in(&self, context: Handle) {
        lock(&self.origins).retain(|_, (origin, _)| *origin != context);
    }

    /// A context's streams go with it.
    pub fn forget_streams(&self) {
        self.destroyed.fetch_add(1, Relaxed);
        lock(&self.streams).clear();
    }
}
