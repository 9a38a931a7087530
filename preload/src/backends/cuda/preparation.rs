//! What comes before a call that submits: its kernel's name, whether it is to be timed, and the records that it needs.

use xpuprof_wire::record::Expect;

use super::call::Call;
use super::entry_points::{Offset, Work};
use super::recording::Recorded;
use super::safepoint::Urgency;
use super::windows::{Plan, Request};
use super::{buffers, names};
use crate::sys::syscall::uncancelled;

/// What stands for a graph's launch until its kernels are known.
const GRAPH_NAME: &[u8] = b"CUDA graph";

#[derive(Clone, Copy)]
pub struct Prepared {
    /// The handle of its kernel's name.
    pub name: u64,
    plan: Plan,
}

impl Call<'_> {
    /// Comes before a call that submits, while capture is on. It switches records, unless another call is in the way.
    #[inline]
    pub fn prepare(&self) -> Prepared {
        let (work, settings) = (&self.entry_point.work, self.writer.process.settings);
        let (windows, recording) = (&self.tracer.windows, &self.tracer.recording);
        let is_sampled = settings.sample_period_ns != 0;
        let (name, is_new) = self.identify(is_sampled);
        if settings.host_only {
            return Prepared { name, plan: Plan::HOST_ONLY };
        }
        let opens = is_new || !windows.is_open();
        if opens {
            windows.open();
        }
        if buffers::are_piling_up() {
            self.wait_for_buffers();
        }
        let (plan, wanted) = match work {
            _ if !is_sampled => (Plan::TIMED, Recorded::All),
            Work::Graph => windows.submit(Request::Graph(self.parameters.word(0))),
            _ if work.is_left_to_chance() => windows.submit(Request::Other),
            _ => windows.submit(Request::HostCopy),
        };
        let loses_a_time = plan.expect == Expect::Completion && plan.needs > recording.recorded();
        let urgency = if loses_a_time { Urgency::Urgent } else { Urgency::Routine };
        recording.switch(self.tracer.cupti, self.writer, wanted, urgency);
        Prepared { name, plan }
    }

    /// What is to be expected of a call during which such records were on.
    #[inline]
    pub fn expect(&self, prepared: Prepared, recorded: Recorded) -> Expect {
        if self.tracer.recording.is_refused() {
            Expect::NoStamps
        } else if recorded >= prepared.plan.needs {
            prepared.plan.expect
        } else if self.writer.process.settings.sample_period_ns != 0 {
            Expect::NotSampled
        } else {
            self.tracer.recording.tell_of_a_miss(self.writer);
            Expect::NoStamps
        }
    }

    /// The handle of its kernel's name, and whether `--sample` has yet to time such a command.
    #[inline]
    fn identify(&self, is_sampled: bool) -> (u64, bool) {
        let (known, work) = (&self.tracer.known, &self.entry_point.work);
        match work {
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
        }
    }

    /// Whether its entry point has had no size that rounds up to the same power of two.
    fn is_new_size(&self, sizes: &[Offset]) -> bool {
        let class = self.parameters.product(sizes).saturating_sub(1).leading_zeros();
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
}
