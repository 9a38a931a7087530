//! Devices and queues on OpenCL 1.2.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};

use super::binding::{Library, Unused, call, check, functions, list, text};
use super::{Buffer, Command, Description, Devices, Form, Handle, Kernel, Launch, Stamps};

const SOURCE: &str = include_str!("heat.cl");

const DEVICE_NOT_FOUND: i32 = -1;
const PLATFORM_NOT_FOUND: i32 = -1001;
const DEVICE_TYPE_CPU: u8 = 1 << 1;
const DEVICE_TYPE_GPU: u8 = 1 << 2;
const DEVICE_TYPE_ALL: u64 = 0xFFFF_FFFF;
const DEVICE_TYPE: u32 = 0x1000;
const DEVICE_VENDOR_ID: u32 = 0x1001;
const DEVICE_NAME: u32 = 0x102B;
const DRIVER_VERSION: u32 = 0x102D;
const MEM_READ_WRITE: u64 = 1;
const QUEUE_PROFILING_ENABLE: u64 = 2;
const PROFILING_COMMAND_START: u32 = 0x1282;
const PROFILING_COMMAND_END: u32 = 0x1283;

type ListPlatforms = unsafe extern "C" fn(u32, *mut Handle, *mut u32) -> i32;

functions! {
    clGetPlatformIDs(u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
    clGetDeviceInfo(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    clCreateContext(Unused, u32, *const Handle, Unused, Unused, *mut i32) -> Handle;
    clCreateCommandQueue(Handle, Handle, u64, *mut i32) -> Handle;
    clCreateProgramWithSource(Handle, u32, *const *const u8, *const usize, *mut i32) -> Handle;
    clBuildProgram(Handle, u32, *const Handle, *const c_char, Unused, Unused) -> i32;
    clCreateKernel(Handle, *const c_char, *mut i32) -> Handle;
    clCreateBuffer(Handle, u64, usize, Unused, *mut i32) -> Handle;
    clSetKernelArg(Handle, u32, usize, *const Handle) -> i32;
    clEnqueueNDRangeKernel(Handle, Handle, u32, Unused, *const usize, Unused, u32, Unused, *mut Handle) -> i32;
    clEnqueueFillBuffer(Handle, Handle, *const f32, usize, usize, usize, u32, Unused, Unused) -> i32;
    clEnqueueWriteBuffer(Handle, Handle, u32, usize, usize, *const f32, u32, Unused, Unused) -> i32;
    clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut f32, u32, Unused, Unused) -> i32;
    clGetEventProfilingInfo(Handle, u32, usize, *mut u64, Unused) -> i32;
    clFinish(Handle) -> i32;
}

/// Calls a function that returns an object, and its status through a last parameter.
macro_rules! create {
    ($cl:expr, $name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        let object = ($cl.$name)($($argument,)* &mut status);
        check(stringify!($name), status).map(|()| object)
    }};
}

/// The devices of `driver`, or of all.
pub fn devices(loader: &Library, driver: Option<&Library>) -> Result<Devices> {
    let cl = Functions::of(loader)?;
    let mut platforms = platforms_from(cl.clGetPlatformIDs)?;
    if let Some(driver) = driver {
        // Some loaders, such as CUDA's, load the system's drivers whatever they are told.
        let own = platforms_of(driver)?;
        platforms.retain(|platform| own.contains(platform));
        ensure!(own.is_empty() || !platforms.is_empty(), "{} does not load it", loader.path().display());
    }
    let mut devices: Devices = Vec::new();
    for platform in platforms {
        // SAFETY: there is room for `count` handles, and the platform is the loader's own.
        let handles = list(|count, handles| unsafe {
            let status = (cl.clGetDeviceIDs)(platform, DEVICE_TYPE_ALL, *count, handles, count);
            if status == DEVICE_NOT_FOUND { Ok(()) } else { check("clGetDeviceIDs", status) }
        });
        for handle in handles? {
            devices.push(Box::new(Device { cl, handle, description: describe(cl, handle)? }));
        }
    }
    Ok(devices)
}

fn platforms_from(function: ListPlatforms) -> Result<Vec<Handle>> {
    // SAFETY: there is room for `count` handles.
    list(|count, handles| match unsafe { function(*count, handles, count) } {
        PLATFORM_NOT_FOUND => Ok(()),
        status => check("clGetPlatformIDs", status),
    })
}

/// Asks as a loader does.
fn platforms_of(driver: &Library) -> Result<Vec<Handle>> {
    type LookUp = unsafe extern "C" fn(*const c_char) -> Option<ListPlatforms>;
    const NAME: &CStr = c"clIcdGetPlatformIDsKHR";
    // SAFETY: these are the two functions' signatures.
    let function = unsafe { driver.function::<LookUp>("clGetExtensionFunctionAddress")?(NAME.as_ptr()) };
    platforms_from(function.context("it is no installable OpenCL driver")?)
}

fn describe(cl: Functions, device: Handle) -> Result<Description> {
    let ask = |name| {
        let mut answer = [0u8; 1024];
        // SAFETY: the size is the buffer's.
        unsafe {
            call!(cl, clGetDeviceInfo(device, name, answer.len(), answer.as_mut_ptr().cast(), null_mut()))
        }
        .map(|()| answer)
    };
    Ok(Description {
        name: text(&ask(DEVICE_NAME)?),
        // A simulator claims to be of every type.
        is_gpu: ask(DEVICE_TYPE)?[0] & (DEVICE_TYPE_CPU | DEVICE_TYPE_GPU) == DEVICE_TYPE_GPU,
        vendor_id: ask(DEVICE_VENDOR_ID).map_or(0, |[a, b, c, d, ..]| u32::from_ne_bytes([a, b, c, d])),
        driver_version: text(&ask(DRIVER_VERSION)?),
    })
}

struct Device {
    cl: Functions,
    handle: Handle,
    description: Description,
}

impl super::Device for Device {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn start(&self) -> Result<Box<dyn super::Queue>> {
        let (cl, device, none) = (self.cl, self.handle, null());
        // SAFETY: every handle comes from a call that succeeded, and the length is the source's.
        unsafe {
            let context = create!(cl, clCreateContext(none, 1, &device, none, none))?;
            let queue = create!(cl, clCreateCommandQueue(context, device, 0))?;
            let program =
                create!(cl, clCreateProgramWithSource(context, 1, &SOURCE.as_ptr(), &SOURCE.len()))?;
            call!(cl, clBuildProgram(program, 1, &device, c"".as_ptr(), none, none))?;
            let kernels =
                Kernel::NAMES.iter().map(|name| create!(cl, clCreateKernel(program, name.as_ptr())));
            let kernels = kernels.collect::<Result<_>>()?;
            Ok(Box::new(Queue { cl, device, context, queue, profiling_queue: None, kernels }))
        }
    }
}

/// Every handle comes from a call that succeeded.
struct Queue {
    cl: Functions,
    device: Handle,
    context: Handle,
    queue: Handle,
    profiling_queue: Option<Handle>,
    kernels: Vec<Handle>,
}

impl Queue {
    fn launch(&self, queue: Handle, launch: Launch, event: Option<&mut Handle>) -> Result<()> {
        let (cl, kernel, none) = (self.cl, self.kernels[launch.kernel as usize], null());
        let (size, event) = (launch.size.as_ptr(), event.map_or(null_mut(), std::ptr::from_mut));
        // SAFETY: the handles are live, and each size is that of the value beside it.
        unsafe {
            call!(cl, clSetKernelArg(kernel, 0, size_of::<Handle>(), &launch.from.handle))?;
            call!(cl, clSetKernelArg(kernel, 1, size_of::<Handle>(), &launch.to.handle))?;
            call!(cl, clEnqueueNDRangeKernel(queue, kernel, 2, none, size, none, 0, none, event))
        }
    }
}

impl super::Queue for Queue {
    fn allocate(&mut self, cells: usize) -> Result<Buffer> {
        let bytes = cells * size_of::<f32>();
        // SAFETY: the context is live.
        let handle =
            unsafe { create!(self.cl, clCreateBuffer(self.context, MEM_READ_WRITE, bytes, null())) }?;
        Ok(Buffer { handle, bytes })
    }

    fn submit(&mut self, command: Command) -> Result<()> {
        let (cl, queue, none) = (self.cl, self.queue, null());
        // SAFETY: the handles are live, and each size is that of the host memory beside it. The copies block, so
        // the driver is done with that memory when they return.
        unsafe {
            match command {
                Command::Zero(to) => {
                    call!(cl, clEnqueueFillBuffer(queue, to.handle, &0.0, 4, 0, to.bytes, 0, none, none))
                }
                Command::Write(from, to) => {
                    let (bytes, from) = (size_of_val(from), from.as_ptr());
                    call!(cl, clEnqueueWriteBuffer(queue, to.handle, 1, 0, bytes, from, 0, none, none))
                }
                Command::Read(from, to) => {
                    let (bytes, to) = (size_of_val(to), to.as_mut_ptr());
                    call!(cl, clEnqueueReadBuffer(queue, from.handle, 1, 0, bytes, to, 0, none, none))
                }
                Command::Launch(launch) => self.launch(queue, launch, None),
            }
        }
    }

    fn finish(&mut self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(self.cl, clFinish(self.queue)) }
    }

    fn forms(&self) -> Vec<Form> {
        vec![Form::NoEvent, Form::TimestampEvent, Form::PlainEvent]
    }

    fn launch_as(&mut self, form: Form, launch: Launch) -> Result<Option<Stamps>> {
        let (cl, mut event) = (self.cl, null_mut());
        if form != Form::TimestampEvent {
            self.launch(self.queue, launch, (form == Form::PlainEvent).then_some(&mut event))?;
            return self.finish().map(|()| None);
        }
        let (mut start, mut end) = (0, 0);
        // SAFETY: the handles are live, and each answer has eight bytes of room.
        unsafe {
            let queue = match self.profiling_queue {
                Some(queue) => queue,
                None => create!(cl, clCreateCommandQueue(self.context, self.device, QUEUE_PROFILING_ENABLE))?,
            };
            self.profiling_queue = Some(queue);
            self.launch(queue, launch, Some(&mut event))?;
            call!(cl, clFinish(queue))?;
            call!(cl, clGetEventProfilingInfo(event, PROFILING_COMMAND_START, 8, &mut start, null()))?;
            call!(cl, clGetEventProfilingInfo(event, PROFILING_COMMAND_END, 8, &mut end, null()))?;
        }
        Ok(Some(Stamps { start, end, ticks_per_second: 1_000_000_000, bits: 64 }))
    }
}
