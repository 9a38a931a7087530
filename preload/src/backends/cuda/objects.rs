//! The calls that make and destroy things: memory, modules, streams and contexts. They are followed while capture is
//! off too.

use std::ffi::CStr;
use std::sync::Once;

use xpuprof_api::Handle;
use xpuprof_api::cuda::id;
use xpuprof_wire::late::Late;
use xpuprof_wire::record::{MemoryKind, Record};

use super::abi::*;
use super::call::Call;
use super::devices::Devices;
use super::functions::checked;
use super::kinds::{self, MIGRATIONS};
use super::safepoint::Urgency;
use super::tracer::publish;
use crate::features::digest;
use crate::sys::sync::lock;

impl Call<'_> {
    /// Comes before the call, after which another thread may be given the address or the handle that it gives up.
    #[cold]
    pub fn before_objects(&self) {
        let (word, ledger) = (|index| self.parameters.word(index), || lock(&self.tracer.ledger));
        match self.entry_point.id {
            id::cuMemFree | id::cuMemFreeHost | id::cuMemFreeAsync if word(0) != 0 => {
                ledger().free(word(0));
                self.free([word(0)]);
            }
            id::cuMemRelease => self.free(ledger().release(word(0))),
            id::cuMemUnmap => self.free(ledger().unmap(word(0), word(1))),
            id::cuCtxDestroy => {
                self.tracer.devices.forget_origins_in(self.parameters.get(0));
                self.destroy_context(|context, _| context.key() == word(0))
            }
            id::cuDevicePrimaryCtxReset => {
                self.destroy_context(|_, device| device == self.parameters.get::<u32>(0))
            }
            id::cuModuleUnload | id::cuLibraryUnload | id::cuDevicePrimaryCtxRelease => {
                self.tracer.launched.forget()
            }
            id::cuMemAllocManaged if self.scope.may_time() => self.count_migrations(),
            id::cuStreamDestroy => {
                if let Some(stream) = self.tracer.devices.forget_stream(self.parameters.get(0)) {
                    publish(self.writer, Late::StreamDestroyed { stream });
                }
            }
            _ => self.before_graphs(),
        }
    }

    fn destroy_context(&self, is_it: impl Fn(Handle, u32) -> bool) {
        self.tracer.devices.forget_streams();
        self.tracer.launched.forget();
        self.free(lock(&self.tracer.ledger).free_all(is_it));
    }

    fn free(&self, keys: impl IntoIterator<Item = u64>) {
        keys.into_iter().for_each(|key| _ = self.writer.define(Record::Free { key }, &[]));
    }

    /// Returns the size of what the call allocated or built.
    ///
    /// # Safety
    /// The driver has accepted the call.
    #[cold]
    pub unsafe fn after_objects(&self) -> Option<u64> {
        let (word, ledger) = (|index| self.parameters.word(index), || lock(&self.tracer.ledger));
        // SAFETY: the caller's promise, and each use is of a pointer through which the call has given a word.
        let given = |index| unsafe { self.parameters.target(index) }.word(0);
        let ordinal = || Devices::ordinal_of(self.tracer.cupti, self.data.context);
        let owned = |bytes, device: Option<u32>| {
            ordinal().into_iter().for_each(|ordinal| ledger().allocate(given(0), self.data.context, ordinal));
            self.allocate(
                given(0),
                bytes,
                if device.is_some() { MemoryKind::Device } else { MemoryKind::Host },
                device,
            )
        };
        match self.entry_point.id {
            id::cuMemAlloc | id::cuMemAllocManaged => return owned(word(1), ordinal()),
            id::cuMemAllocPitch => return owned(given(1).saturating_mul(word(3)), ordinal()),
            id::cuMemAllocHost | id::cuMemHostAlloc => return owned(word(1), None),
            // In a capture these only add a node to the graph.
            id::cuMemAllocAsync | id::cuMemAllocFromPoolAsync
                // SAFETY: they take no struct.
                if !self.is_captured(unsafe { self.stream_handle() }) =>
            {
                return self.allocate(given(0), word(1), MemoryKind::Device, ordinal());
            }
            id::cuMemCreate => {
                // SAFETY: the caller's promise.
                let [place, device] =
                    unsafe { (*self.parameters.get::<*const AllocationProperties>(16)).location };
                let key = ledger().create(given(0));
                return self.allocate(
                    key,
                    word(1),
                    MemoryKind::Buffer,
                    (place == LOCATED_ON_DEVICE).then_some(device),
                );
            }
            id::cuStreamCreate | id::cuStreamCreateWithPriority => {
                self.tracer.devices.note_origin(Handle(given(0) as usize), self.data)
            }
            id::cuMemMap => ledger().map(word(0), word(3)),
            id::cuMemRetainAllocationHandle => _ = ledger().retain(given(0)),
            // SAFETY: the caller's promise.
            id::cuModuleLoadData | id::cuModuleLoadDataEx => return unsafe { self.built() },
            id::cuLinkAddData => return Some(word(3)),
            _ => {}
        }
        None
    }

    fn allocate(&self, key: u64, bytes: u64, kind: MemoryKind, ordinal: Option<u32>) -> Option<u64> {
        let device = ordinal
            .and_then(|ordinal| self.tracer.devices.handle(self.writer, ordinal))
            .map(u64::to_le_bytes);
        if key != 0 {
            self.writer.define(
                Record::Allocation { key, bytes, kind },
                device.as_ref().map_or(&[], |handle| handle),
            );
        }
        Some(bytes)
    }

    /// Tells the digest of a module that is PTX, and so was compiled, unless options had a part in that.
    unsafe fn built(&self) -> Option<u64> {
        // SAFETY: the driver has accepted the image, which is a C string or starts with a binary header that has a zero.
        let image = unsafe { CStr::from_ptr(self.parameters.get(8)) }.to_bytes();
        image.windows(8).any(|word| word == b".version").then_some(())?;
        let has_options =
            self.entry_point.id == id::cuModuleLoadDataEx && self.parameters.get::<u32>(16) != 0;
        if let Some(digest) =
            digest::of((image, self.data.context.0)).filter(|_| self.scope.capturing() && !has_options)
        {
            self.writer.define(Record::Build { digest: digest.get() }, &[]);
        }
        Some(image.len() as u64)
    }

    /// Asks for the records of managed memory, which only a program that has some should pay for.
    fn count_migrations(&self) {
        static ASKED: Once = Once::new();
        ASKED.call_once(|| {
            let cupti = self.tracer.cupti;
            self.writer.process.gate.tell(self.writer);
            let not_reported = |why: &str| {
                self.writer.notice(&format!(
                    "The program uses managed memory, whose migrations and page faults CUPTI does not report here ({why})."
                ))
            };
            let Some(stopped) = self.tracer.recording.safepoint.stop(Urgency::Urgent) else {
                return not_reported("another thread was blocked in a CUDA call");
            };
            let kinds = [MOVED_TO_DEVICE, MOVED_TO_HOST, HOST_FAULT, DEVICE_FAULTS, MOVED_BETWEEN_DEVICES];
            let mut counters = kinds.map(|kind| ManagedCounter { scope: ALL_DEVICES, kind, deviceId: 0, enable: 1 });
            // SAFETY: the array has this many.
            let result = unsafe {
                (cupti.cuptiActivityConfigureUnifiedMemoryCounter)(counters.as_mut_ptr(), counters.len() as u32)
            };
            if let Err(error) = checked(result).and_then(|()| kinds::set_ours(cupti, MIGRATIONS, true)) {
                drop(stopped);
                not_reported(&cupti.error_name(error));
            }
        });
    }
}
