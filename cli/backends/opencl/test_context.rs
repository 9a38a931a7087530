//! The self-test's context on OpenCL: what the device offers, its memory, and how to enqueue each command.

use std::cell::UnsafeCell;
use std::ptr::{from_ref, null, null_mut};

use anyhow::Result;

use super::Device;
use super::abi::*;
use super::forms::Queue;

use crate::device::Handle;
use crate::device::binding::{call, check, invoke, text};
use crate::device::self_test::{self, CELLS, CommandKind, FILL_BYTE, ITEMS, KERNEL, MOVED_BYTES, require};

const SOURCE: &str = include_str!("../../device/count.cl");
const BYTES: usize = CELLS * size_of::<u32>();

/// Every handle comes from a call that succeeded.
pub struct TestContext {
    pub device: Device,
    pub optional: Optional,
    pub context: Handle,
    pub kernel: Handle,
    cells: Handle,
    /// Where a download goes. It is never freed, since a form that fails leaves commands in flight.
    seen: &'static UnsafeCell<[u32; CELLS / 2]>,
    /// Reads and writes `cells`.
    copier: Handle,
}

impl TestContext {
    pub fn new(device: Device) -> Result<Self> {
        let (cl, (context, kernels)) = (device.cl, device.build(SOURCE, &[KERNEL])?);
        // SAFETY: the handles are live, each size is that of its value, and both searches are by the name.
        unsafe {
            let buffer = || create!(cl, clCreateBuffer(context, MEM_READ_WRITE, BYTES, null()));
            let (kernel, buffers) = (kernels[0], [buffer()?, buffer()?]);
            for (index, buffer) in (0..).zip(&buffers) {
                call!(cl, clSetKernelArg(kernel, index, size_of::<Handle>(), from_ref(buffer).cast()))?;
            }
            let optional = Optional::found_by(|name| {
                let of_driver =
                    |_| invoke!(cl, clGetExtensionFunctionAddressForPlatform(device.platform, name.as_ptr()));
                device.loader.function(&name.to_string_lossy()).unwrap_or_else(of_driver)
            });
            let copier = create!(cl, clCreateCommandQueue(context, device.handle, 0))?;
            let seen = Box::leak(Box::new(UnsafeCell::new([0; CELLS / 2])));
            Ok(Self { device, optional, context, kernel, cells: buffers[0], seen, copier })
        }
    }

    fn about_device(&self, name: u32) -> Result<Vec<u8>> {
        let (Device { cl, handle, .. }, mut bytes) = (&self.device, 0);
        // SAFETY: the device is live, and the size is the buffer's.
        unsafe {
            call!(cl, clGetDeviceInfo(*handle, name, 0, null_mut(), &mut bytes))?;
            let mut answer = vec![0; bytes];
            call!(cl, clGetDeviceInfo(*handle, name, bytes, answer.as_mut_ptr().cast(), null_mut()))
                .map(|()| answer)
        }
    }

    fn flags_of_device(&self, name: u32) -> Result<u64> {
        Ok(self.about_device(name)?.first_chunk().copied().map_or(0, u64::from_ne_bytes))
    }

    pub fn queue(&self, kind: Queue) -> Result<Handle> {
        let (Device { cl, handle, .. }, mut properties) = (&self.device, kind.properties());
        require(
            properties & QUEUE_OUT_OF_ORDER & !self.flags_of_device(DEVICE_QUEUE_PROPERTIES)? == 0,
            "out-of-order queues",
        )?;
        if kind == Queue::CommandBuffer {
            let name = "cl_khr_command_buffer";
            require(text(&self.about_device(DEVICE_EXTENSIONS)?).split(' ').any(|one| one == name), name)?;
            // Early versions of the extension do not have this query.
            properties |= self.flags_of_device(DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES).unwrap_or(0);
        }
        // SAFETY: the handles are live, and a zero ends the list.
        unsafe {
            if kind != Queue::WithProperties {
                return create!(cl, clCreateCommandQueue(self.context, *handle, properties));
            }
            require(!self.about_device(DEVICE_VERSION)?.starts_with(b"OpenCL 1."), "OpenCL 2.0")?;
            let mut status = 0;
            let queue = invoke!(
                self.optional,
                clCreateCommandQueueWithProperties?(self.context, *handle, &0, &mut status)
            )?;
            check("clCreateCommandQueueWithProperties", status).map(|()| queue)
        }
    }

    pub fn set_rounds(&self, rounds: u32) -> Result<()> {
        // SAFETY: the kernel is live, and the size is the value's.
        unsafe { call!(self.device.cl, clSetKernelArg(self.kernel, 2, 4, from_ref(&rounds).cast())) }
    }

    /// # Safety
    /// `waits` holds `count` events, and `event` is null or has room for one.
    pub unsafe fn enqueue(
        &self,
        queue: Handle,
        command: CommandKind,
        (count, waits): (u32, Waits),
        event: *mut Handle,
    ) -> Result<()> {
        const HALF: usize = MOVED_BYTES;
        let (cl, cells) = (&self.device.cl, self.cells);
        let (byte, seen) = (from_ref(&FILL_BYTE).cast(), self.seen.get().cast());
        // SAFETY: the caller's promise, the handles are live, and `seen` has room for ever.
        unsafe {
            match command {
                CommandKind::Kernel => call!(
                    cl,
                    clEnqueueNDRangeKernel(
                        queue,
                        self.kernel,
                        1,
                        null(),
                        &ITEMS,
                        &ITEMS,
                        count,
                        waits,
                        event
                    )
                ),
                CommandKind::Copy => {
                    call!(cl, clEnqueueCopyBuffer(queue, cells, cells, HALF, 0, HALF, count, waits, event))
                }
                CommandKind::Fill => {
                    call!(cl, clEnqueueFillBuffer(queue, cells, byte, 1, 0, HALF, count, waits, event))
                }
                CommandKind::Download => {
                    call!(cl, clEnqueueReadBuffer(queue, cells, 0, HALF, HALF, seen, count, waits, event))
                }
            }
        }
    }
}

impl self_test::TestMemory for TestContext {
    fn write(&self, cells: &[u32; CELLS]) -> Result<()> {
        let (cl, from) = (&self.device.cl, cells.as_ptr().cast());
        // SAFETY: nothing is in flight, the handles are live, and the size is that of both ends.
        unsafe {
            (*self.seen.get()).fill(0);
            call!(
                cl,
                clEnqueueWriteBuffer(self.copier, self.cells, 1, 0, BYTES, from, 0, null(), null_mut())
            )?;
            // A blocking write may return before another queue can see its data.
            call!(cl, clFinish(self.copier))
        }
    }

    fn read(&self) -> Result<Vec<u32>> {
        let mut cells = vec![0; CELLS];
        let (cl, to) = (&self.device.cl, cells.as_mut_ptr().cast());
        // SAFETY: the handles are live, the size is that of both ends, and the copy blocks.
        unsafe {
            call!(cl, clEnqueueReadBuffer(self.copier, self.cells, 1, 0, BYTES, to, 0, null(), null_mut()))
        }?;
        Ok(cells)
    }

    fn seen(&self) -> Vec<u32> {
        // SAFETY: nothing is in flight.
        unsafe { &*self.seen.get() }.to_vec()
    }

    fn kernel_writes_to_host(&self) -> bool {
        false
    }
}
