//! The calls that submit commands, and those that wait for them.

use std::ffi::CStr;

use xpuprof_api::cuda::id;
use xpuprof_api::{Handle, cuda};
use xpuprof_wire::clock::Ticks;
use xpuprof_wire::late::{Awaited, Late, Operation, Side, Stream, Submission};
use xpuprof_wire::record::Expect;

use super::abi::{BY_ADDRESS, MEMORY_TYPE, ON_HOST};
use super::call::Call;
use super::devices::Placed;
use super::entry_points::{End, Fields, Offset, Work};
use super::recording::Recorded;
use super::safepoint::Urgency;
use super::tracer::publish;
use super::windows::Request;
use super::{buffers, names};
use crate::sys::syscall::uncancelled;

/// What stands for a graph's launch until its kernels are known.
const GRAPH_NAME: &[u8] = b"CUDA graph";

/// What is settled before a call submits anything.
#[derive(Clone, Copy, Default)]
pub struct Prepared {
    /// The handle of its kernel's name.
    name: u64,
    /// The chance by which its commands are to be timed, or zero if they are not.
    one_in: u32,
    /// The records that are to be on for it.
    pub wanted: Recorded,
    pub urgency: Urgency,
}

/// A command that the driver has taken.
pub struct Submitted {
    pub submission: Submission,
    /// Its device had been defined by then.
    pub known_at: Ticks,
    /// The call waited for the device.
    pub waited: bool,
    /// The command had ended when the call returned.
    pub has_ended: bool,
}

impl Call<'_> {
    /// Of a call that launches one.
    #[inline]
    pub fn kernel_handle(&self) -> u64 {
        self.parameters.word(matches!(self.entry_point.work, Work::ConfiguredKernel).into())
    }

    pub fn kernel_name(&self) -> &[u8] {
        if self.data.symbolName.is_null() {
            b""
        } else {
            // SAFETY: CUPTI gives the name of a launch's kernel, or null.
            unsafe { CStr::from_ptr(self.data.symbolName) }.to_bytes()
        }
    }

    /// Comes before a call that submits, while capture is on.
    #[inline]
    pub fn prepare(&self) -> Prepared {
        let (known, settings) = (&self.tracer.known, self.writer.process.settings);
        let (work, is_sampled) = (&self.entry_point.work, settings.sample_period_ns != 0);
        let (name, is_new) = match work {
            Work::Kernel(_) | Work::ConfiguredKernel => {
                let mut is_new = false;
                let key =
                    if is_sampled { self.with_shape(self.kernel_handle()) } else { self.kernel_handle() };
                let name = self.tracer.launched.name(key, || self.meet_kernel(is_sampled, &mut is_new));
                (name, is_new)
            }
            Work::Graph => {
                let (name, _) = known.kernel(self.writer, GRAPH_NAME);
                // Under `--sample`, the nodes of a graph are learnt from a launch that is timed for certain.
                let edition = names::variant_of(
                    self.parameters.word(0),
                    self.tracer.graph_edition(self.parameters.word(0)).reverse_bits(),
                );
                (name, is_sampled && known.add(edition, || true))
            }
            Work::Fill { sizes, .. } if is_sampled => (0, self.is_new_size(sizes)),
            Work::Copy { in_struct: false, sizes, .. } if is_sampled && work.is_left_to_chance() => {
                (0, self.is_new_size(sizes))
            }
            _ => (0, false),
        };
        if settings.host_only {
            return Prepared { name, ..Prepared::default() };
        }
        let windows = &self.tracer.windows;
        let opens = is_new || !windows.is_open();
        if opens {
            windows.open();
        }
        if buffers::are_piling_up() {
            self.wait_for_buffers();
        }
        let (one_in, wanted) = match work {
            _ if !is_sampled => (1, Recorded::All),
            Work::Graph => windows.submit(Request::Graph(self.parameters.word(0))),
            _ if work.is_left_to_chance() => windows.submit(Request::Other),
            _ => windows.submit(Request::HostCopy),
        };
        let is_certain = opens || !is_sampled || !work.is_left_to_chance();
        let urgency = if is_certain && wanted > self.tracer.recording.recorded() {
            Urgency::Urgent
        } else {
            Urgency::Routine
        };
        Prepared { name, one_in, wanted, urgency }
    }

    /// Whether its entry point has had no size that rounds up to the same power of two.
    fn is_new_size(&self, sizes: &[Offset]) -> bool {
        let class = product(self.parameters, sizes).saturating_sub(1).leading_zeros();
        let entry_point = names::variant_of(self.entry_point.id.into(), 0);
        self.tracer.known.add(names::variant_of(entry_point, class.into()), || true)
    }

    /// The handle of its kernel's name, and whether that may be kept. Under `--sample` a shape may be new too.
    #[cold]
    fn meet_kernel(&self, is_sampled: bool, is_new: &mut bool) -> (u64, bool) {
        let (name, is_told) = self.tracer.known.kernel(self.writer, self.kernel_name());
        *is_new = is_sampled && self.tracer.known.add(self.with_shape(name), || true);
        (name, is_told && !self.data.symbolName.is_null())
    }

    /// Graphs can make records faster than the CLI reads them. The program then waits, as it does for a full ring.
    #[cold]
    fn wait_for_buffers(&self) {
        let since = self.writer.clock.now();
        uncancelled(|| buffers::wait_for_room(|| self.has_caught_up()));
        self.writer.slot.stalled.add(self.writer.clock.now().0.saturating_sub(since.0));
    }

    /// Whether the streams of this call and of the thread's last are idle. Asking during a capture could end that.
    fn has_caught_up(&self) -> bool {
        let lacks_config =
            matches!(self.entry_point.work, Work::ConfiguredKernel) && self.parameters.word(0) == 0;
        // SAFETY: the driver is about to read the same struct and to use the same stream, and the last one is live.
        !lacks_config
            && !self.any_capture()
            && unsafe {
                let streams = [Some(self.stream_handle()), self.tracer.devices.last_stream()];
                streams.into_iter().flatten().all(|stream| (self.tracer.driver.cuStreamQuery)(stream) == 0)
            }
    }

    /// A hash of a launch's kernel and shape, which together are what `--sample` estimates the time of.
    fn with_shape(&self, kernel: u64) -> u64 {
        let sizes: [u32; 6] = match self.entry_point.work {
            Work::Kernel(grid) => self.parameters.get(grid),
            // SAFETY: the driver is about to read the same struct, which starts with these, unless it is null.
            _ => unsafe { self.parameters.get::<*const [u32; 6]>(0).as_ref() }.copied().unwrap_or_default(),
        };
        let pairs = [0, 2, 4].map(|at| u64::from(sizes[at]) << 32 | u64::from(sizes[at + 1]));
        // The kernel is hashed first: two functions' handles may differ in just the bits in which two sizes do.
        pairs.into_iter().fold(names::variant_of(kernel, 0), names::variant_of)
    }

    /// What is to be expected of a call during which such records were on.
    #[inline]
    fn expect(&self, prepared: Prepared, recorded: Recorded) -> Expect {
        let settings = self.writer.process.settings;
        match prepared.one_in {
            _ if settings.host_only => Expect::HostOnly,
            _ if self.tracer.recording.is_refused() => Expect::NoStamps,
            _ if recorded < prepared.wanted && settings.sample_period_ns == 0 => {
                self.tracer.recording.tell_of_a_miss(self.writer);
                Expect::NoStamps
            }
            _ if !self.entry_point.work.is_left_to_chance() && recorded >= Recorded::Copies => {
                Expect::Completion
            }
            _ if recorded < prepared.wanted => Expect::NotSampled,
            0 => Expect::NotSampled,
            1 => Expect::Completion,
            one_in => Expect::Sampled { one_in },
        }
    }

    /// `None` if the command went into a graph.
    ///
    /// # Safety
    /// The driver has accepted the call.
    #[inline]
    pub unsafe fn submitted(&self, prepared: Prepared, recorded: Recorded) -> Option<Submitted> {
        // SAFETY: the caller's promise.
        let (handle, operation) = unsafe { (self.stream_handle(), self.operation(prepared.name)?) };
        if self.is_captured(handle) {
            return None;
        }
        let expect = self.expect(prepared, recorded);
        // What CUDA's manual promises of copies, under "API synchronization behavior". One from pageable memory waits
        // for the stream, but may return once its data are staged.
        let (waited, has_ended) = match (operation, self.entry_point.stream.is_some()) {
            (Operation::Copy { from: Side::Device, to: Side::Pageable, .. }, _) => (true, true),
            (Operation::Copy { from: Side::Device, to: Side::Pinned, .. }, false) => (true, true),
            (Operation::Copy { from: Side::Pageable | Side::Pinned, .. }, false) => (true, false),
            _ => (false, false),
        };
        let correlation = self.data.correlationId;
        let (Placed { stream, context }, known_at) = self.stream(handle)?;
        let submission = Submission { correlation, context, stream, expect, operation };
        Some(Submitted { submission, known_at, waited, has_ended })
    }

    /// `None` if there is nothing to do.
    unsafe fn operation(&self, name: u64) -> Option<Operation> {
        let kernel = |fields: Fields, at| Operation::Kernel {
            kernel: name,
            grid: fields.get(at),
            block: fields.get(at + 12),
        };
        // SAFETY: the caller's promise, and these calls' first parameter is a pointer to their struct.
        let first = || unsafe { self.parameters.target(0) };
        Some(match self.entry_point.work {
            Work::None => return None,
            Work::Kernel(grid) => kernel(self.parameters, grid),
            Work::ConfiguredKernel => kernel(first(), 0),
            Work::Graph => Operation::Graph { graph: self.parameters.word(0), name },
            Work::Fill { sizes, element_bytes } => {
                let bytes = product(self.parameters, &sizes).saturating_mul(element_bytes.into());
                Operation::Fill { bytes: Some((bytes != 0).then_some(bytes)?) }
            }
            Work::Copy { in_struct, from, to, sizes, .. } => {
                let fields = if in_struct { first() } else { self.parameters };
                let bytes = Some(product(fields, &sizes)).filter(|&bytes| bytes != 0)?;
                Operation::Copy {
                    from: self.side(fields, from),
                    to: self.side(fields, to),
                    bytes: Some(bytes),
                }
            }
            Work::Batch => Operation::Copy { from: Side::Unknown, to: Side::Unknown, bytes: None },
        })
    }

    #[inline(never)]
    fn side(&self, fields: Fields, end: End) -> Side {
        let pointer = match end.memory_type.map(|at| fields.get(at)) {
            None => end.host.or(end.address),
            Some(ON_HOST) => end.host,
            Some(BY_ADDRESS) => end.address,
            Some(_) => None,
        };
        let Some(pointer) = pointer else { return Side::Device };
        let mut memory_type = 0;
        // SAFETY: the one attribute has a place. This form takes any address, and leaves zero for one that is not CUDA's.
        let result = unsafe {
            (self.tracer.driver.cuPointerGetAttributes)(
                1,
                &MEMORY_TYPE,
                &&raw mut memory_type,
                fields.get(pointer),
            )
        };
        match memory_type {
            _ if result != 0 => Side::Unknown,
            0 => Side::Pageable,
            ON_HOST => Side::Pinned,
            _ => Side::Device,
        }
    }

    /// Tells what a call that has succeeded waited for, or what its event now stands for. That bounds the times of
    /// commands.
    #[inline(never)]
    pub fn tell_of_order(&self, begin: Ticks) -> Option<()> {
        let stream = || -> Option<Stream> {
            // SAFETY: these calls take no struct.
            let handle = unsafe { self.stream_handle() };
            (!self.is_captured(handle)).then(|| Some(self.stream(handle)?.0.stream))?
        };
        let context = Awaited::Context { context: self.data.contextUid };
        let late = match self.entry_point.id {
            id::cuStreamSynchronize => Late::Awaited { work: Awaited::Stream { stream: stream()? } },
            id::cuEventSynchronize => {
                Late::Awaited { work: Awaited::Event { event: self.parameters.word(0) } }
            }
            id::cuCtxSynchronize => Late::Awaited { work: context },
            id::cuCtxSynchronize_v2
                if [Handle::NULL, self.data.context].contains(&self.parameters.get(0)) =>
            {
                Late::Awaited { work: context }
            }
            id::cuEventRecord | id::cuEventRecordWithFlags => {
                Late::Marked { event: self.parameters.word(0), stream: stream()?, since: begin }
            }
            id::cuStreamWaitEvent if self.writer.process.settings.stacks => {
                Late::Waits { event: self.parameters.word(1), stream: stream()? }
            }
            _ => return None,
        };
        publish(self.writer, late);
        Some(())
    }
}

fn product(fields: Fields, sizes: &[Offset]) -> u64 {
    sizes.iter().flatten().fold(1, |product, &size| product.saturating_mul(fields.get(size)))
}

/// A call's result as an error. "Not ready" is an answer.
#[inline]
pub fn error_in(result: i32) -> i32 {
    Some(cuda::error_code(result)).filter(|&code| code != cuda::NOT_READY).unwrap_or(0)
}
