//! The demo's workload on OpenCL 1.2, through a loader that is opened at run time.
//!
//! The process ends with the workload, so OpenCL objects are left for that end to release.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};
use libloading::Library;

use super::workload::{self, ROUNDS, SIDE, SOURCE, STEPS_PER_ROUND};

type Handle = *mut c_void;
/// A pointer that is always null here: properties, callbacks, offsets, local sizes and events.
type Unused = *const c_void;

const DEVICE_TYPE_GPU: u64 = 1 << 2;
const DEVICE_TYPE_ALL: u64 = 0xFFFF_FFFF;
const DEVICE_TYPE: u32 = 0x1000;
const DEVICE_NAME: u32 = 0x102B;
const MEM_READ_WRITE: u64 = 1;

macro_rules! loader {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case)]
        #[derive(Clone, Copy)]
        struct Loader {
            $($name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl Loader {
            fn open() -> Result<Self, libloading::Error> {
                // SAFETY: the loader is made to be opened so, these are its functions' signatures, and the
                // leak keeps them mapped.
                unsafe {
                    let library = Box::leak(Box::new(Library::new("libOpenCL.so.1")?));
                    Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* })
                }
            }
        }
    };
}

loader! {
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
    clEnqueueNDRangeKernel(Handle, Handle, u32, Unused, *const usize, Unused, u32, Unused, Unused) -> i32;
    clEnqueueFillBuffer(Handle, Handle, *const f32, usize, usize, usize, u32, Unused, Unused) -> i32;
    clEnqueueWriteBuffer(Handle, Handle, u32, usize, usize, *const f32, u32, Unused, Unused) -> i32;
    clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut f32, u32, Unused, Unused) -> i32;
    clFinish(Handle) -> i32;
}

/// Calls a function that returns its status.
macro_rules! call {
    ($cl:expr, $name:ident($($argument:expr),*)) => {
        check(stringify!($name), ($cl.$name)($($argument),*))
    };
}

/// Calls a function that returns an object, and its status through a last parameter.
macro_rules! create {
    ($cl:expr, $name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        let object = ($cl.$name)($($argument,)* &mut status);
        check(stringify!($name), status).map(|()| object)
    }};
}

fn check(function: &str, status: i32) -> Result<()> {
    ensure!(status == 0, "{function} failed with OpenCL error {status}");
    Ok(())
}

struct Device {
    cl: Loader,
    handle: Handle,
    name: String,
    is_gpu: bool,
}

pub fn devices() -> Result<Vec<Box<dyn workload::Device>>> {
    let cl = Loader::open().ok().context("the OpenCL loader, libOpenCL.so.1, is not installed")?;
    // SAFETY: `list` passes room for `room` handles.
    let platforms = list(|room, handles, count| unsafe { (cl.clGetPlatformIDs)(room, handles, count) });
    ensure!(!platforms.is_empty(), "no OpenCL driver is installed");

    let mut devices: Vec<Box<dyn workload::Device>> = Vec::new();
    for platform in platforms {
        // SAFETY: as above, and the platform is the loader's own.
        let handles = list(|room, handles, count| unsafe {
            (cl.clGetDeviceIDs)(platform, DEVICE_TYPE_ALL, room, handles, count)
        });
        for device in handles.into_iter().flat_map(|handle| Device::describe(cl, handle)) {
            devices.push(Box::new(device));
        }
    }
    ensure!(!devices.is_empty(), "the installed OpenCL drivers have none");
    Ok(devices)
}

/// The handles that a listing function gives. It fails when there are none.
fn list(fill: impl Fn(u32, *mut Handle, *mut u32) -> i32) -> Vec<Handle> {
    let mut handles = vec![null_mut(); 64];
    let mut count = 0;
    let status = fill(handles.len() as u32, handles.as_mut_ptr(), &mut count);
    handles.truncate(if status == 0 { count as usize } else { 0 });
    handles
}

impl Device {
    fn describe(cl: Loader, handle: Handle) -> Result<Self> {
        let (mut name, mut kind) = ([0u8; 1024], 0u64);
        // SAFETY: each size is that of the buffer beside it.
        unsafe {
            call!(
                cl,
                clGetDeviceInfo(handle, DEVICE_NAME, name.len(), name.as_mut_ptr().cast(), null_mut())
            )?;
            call!(cl, clGetDeviceInfo(handle, DEVICE_TYPE, 8, (&raw mut kind).cast(), null_mut()))?;
        }
        let name = CStr::from_bytes_until_nul(&name)?.to_string_lossy().trim().to_owned();
        Ok(Self { cl, handle, name, is_gpu: kind & DEVICE_TYPE_GPU != 0 })
    }
}

impl workload::Device for Device {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_gpu(&self) -> bool {
        self.is_gpu
    }

    fn simulate(&self, heaters: &[f32]) -> Result<Vec<Vec<f32>>> {
        let (cl, none) = (self.cl, null());
        let options = CString::new(format!("-DSIDE={SIDE}u"))?;
        let (plate_bytes, row_bytes) = (size_of_val(heaters), SIDE * size_of::<f32>());
        // SAFETY: every handle comes from a call that succeeded, and every size is that of its buffer. The
        // transfers block, so the driver is done with host memory when they return.
        unsafe {
            let context = create!(cl, clCreateContext(none, 1, &self.handle, none, none))?;
            let queue = create!(cl, clCreateCommandQueue(context, self.handle, 0))?;
            let program =
                create!(cl, clCreateProgramWithSource(context, 1, &SOURCE.as_ptr(), &SOURCE.len()))?;
            call!(cl, clBuildProgram(program, 1, &self.handle, options.as_ptr(), none, none))?;
            let kernel = |name: &CStr| create!(cl, clCreateKernel(program, name.as_ptr()));
            let (add_heat, diffuse, sum_rows) =
                (kernel(c"add_heat")?, kernel(c"diffuse")?, kernel(c"sum_rows")?);
            let buffer = |bytes| create!(cl, clCreateBuffer(context, MEM_READ_WRITE, bytes, none));
            let (plate, spare, sums) = (buffer(plate_bytes)?, buffer(plate_bytes)?, buffer(row_bytes)?);
            let launch = |kernel, from: Handle, to: Handle, size: &[usize]| {
                call!(cl, clSetKernelArg(kernel, 0, size_of::<Handle>(), &from))?;
                call!(cl, clSetKernelArg(kernel, 1, size_of::<Handle>(), &to))?;
                let (rank, size) = (size.len() as u32, size.as_ptr());
                call!(cl, clEnqueueNDRangeKernel(queue, kernel, rank, none, size, none, 0, none, none))
            };

            call!(
                cl,
                clEnqueueFillBuffer(queue, plate, &0.0, size_of::<f32>(), 0, plate_bytes, 0, none, none)
            )?;
            let mut rounds = vec![vec![0.0; SIDE]; ROUNDS];
            for rows in &mut rounds {
                call!(
                    cl,
                    clEnqueueWriteBuffer(queue, spare, 1, 0, plate_bytes, heaters.as_ptr(), 0, none, none)
                )?;
                launch(add_heat, spare, plate, &[SIDE * SIDE])?;
                for _ in 0..STEPS_PER_ROUND / 2 {
                    launch(diffuse, plate, spare, &[SIDE, SIDE])?;
                    launch(diffuse, spare, plate, &[SIDE, SIDE])?;
                }
                launch(sum_rows, plate, sums, &[SIDE])?;
                call!(cl, clFinish(queue))?;
                call!(
                    cl,
                    clEnqueueReadBuffer(queue, sums, 1, 0, row_bytes, rows.as_mut_ptr(), 0, none, none)
                )?;
            }
            Ok(rounds)
        }
    }
}
