//! An in-order queue on OpenCL 1.2.

use std::ptr::{null, null_mut};

use anyhow::Result;

use super::Device;
use super::abi::*;
use crate::device::binding::call;
use crate::device::{self, Buffer, Command, Form, Handle, Kernel, Launch, Timestamps};

const SOURCE: &str = include_str!("../../device/heat.cl");

/// Every handle comes from a call that succeeded.
pub struct Queue {
    device: Device,
    context: Handle,
    queue: Handle,
    profiling_queue: Option<Handle>,
    kernels: Vec<Handle>,
}

impl Queue {
    pub fn new(device: Device) -> Result<Self> {
        let (context, kernels) = device.build(SOURCE, &Kernel::NAMES)?;
        // SAFETY: the handles are live.
        let queue = unsafe { create!(device.cl, clCreateCommandQueue(context, device.handle, 0)) }?;
        Ok(Self { device, context, queue, profiling_queue: None, kernels })
    }

    fn launch(&self, queue: Handle, launch: Launch, event: Option<&mut Handle>) -> Result<()> {
        let (cl, kernel, none) = (self.device.cl, self.kernels[launch.kernel as usize], null());
        let (size, event) = (launch.size.as_ptr(), event.map_or(null_mut(), std::ptr::from_mut));
        // SAFETY: the handles are live, and each size is that of the value beside it.
        unsafe {
            call!(
                cl,
                clSetKernelArg(kernel, 0, size_of::<Handle>(), (&raw const launch.from.handle).cast())
            )?;
            call!(cl, clSetKernelArg(kernel, 1, size_of::<Handle>(), (&raw const launch.to.handle).cast()))?;
            call!(cl, clEnqueueNDRangeKernel(queue, kernel, 2, none, size, null(), 0, null(), event))
        }
    }
}

impl device::Queue for Queue {
    fn allocate(&mut self, cells: usize) -> Result<Buffer> {
        let bytes = cells * size_of::<f32>();
        // SAFETY: the context is live.
        let handle =
            unsafe { create!(self.device.cl, clCreateBuffer(self.context, MEM_READ_WRITE, bytes, null())) }?;
        Ok(Buffer { handle, bytes })
    }

    fn submit(&mut self, command: Command) -> Result<()> {
        let (cl, queue) = (self.device.cl, self.queue);
        // SAFETY: the handles are live, and each size is that of the host memory beside it. The copies block, so
        // the driver is done with that memory when they return.
        unsafe {
            match command {
                Command::Zero(to) => {
                    call!(
                        cl,
                        clEnqueueFillBuffer(
                            queue,
                            to.handle,
                            [0f32].as_ptr().cast(),
                            4,
                            0,
                            to.bytes,
                            0,
                            null(),
                            null_mut()
                        )
                    )
                }
                Command::Write(from, to) => {
                    let (bytes, from) = (size_of_val(from), from.as_ptr().cast());
                    call!(
                        cl,
                        clEnqueueWriteBuffer(queue, to.handle, 1, 0, bytes, from, 0, null(), null_mut())
                    )
                }
                Command::Read(from, to) => {
                    let (bytes, to) = (size_of_val(to), to.as_mut_ptr().cast());
                    call!(cl, clEnqueueReadBuffer(queue, from.handle, 1, 0, bytes, to, 0, null(), null_mut()))
                }
                Command::Launch(launch) => self.launch(queue, launch, None),
            }
        }
    }

    fn finish(&mut self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(self.device.cl, clFinish(self.queue)) }
    }

    fn forms(&self) -> Vec<Form> {
        vec![Form::NoEvent, Form::TimestampEvent, Form::PlainEvent]
    }

    fn launch_as(&mut self, form: Form, launch: Launch) -> Result<Option<Timestamps>> {
        let (cl, mut event) = (self.device.cl, null_mut());
        if form != Form::TimestampEvent {
            self.launch(self.queue, launch, (form == Form::PlainEvent).then_some(&mut event))?;
            return self.finish().map(|()| None);
        }
        // SAFETY: the handles are live.
        unsafe {
            let queue = match self.profiling_queue {
                Some(queue) => queue,
                None => create!(
                    cl,
                    clCreateCommandQueue(self.context, self.device.handle, QUEUE_PROFILING_ENABLE)
                )?,
            };
            self.profiling_queue = Some(queue);
            self.launch(queue, launch, Some(&mut event))?;
            call!(cl, clFinish(queue))?;
        }
        self.device.stamps(event).map(Some)
    }
}
