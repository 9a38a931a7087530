//! OpenCL's part in recording and replaying. Here, the memory that each call reads or fills.

mod fake_driver;
mod image;
pub mod record;

use std::ffi::c_void;

use xpuprof_api::Handle;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::Invocation;

use super::OpenCl;
use super::constants::{CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_PROGRAM_BINARIES};
use super::entry_points::*;
use crate::features::replay::Replayable;
use crate::features::replay::image::formats;
use crate::features::replay::invocation::{probed, run};
use crate::intercept::arguments::{Arguments, match_call};
use crate::sys::probe::Probe;
use crate::transport::process::Process;

unsafe fn triple(numbers: *const usize) -> Option<[u64; 3]> {
    // SAFETY: the caller's promise that it is null or three numbers.
    unsafe { numbers.cast::<[u64; 3]>().as_ref().copied() }
}

impl Replayable for OpenCl {
    unsafe fn measure(
        &self,
        process: &Process,
        arguments: Arguments,
        invocation: &mut Invocation,
    ) -> Option<()> {
        let images = formats(process);
        let Invocation { sources, targets, lent, .. } = invocation;
        let wide = |pitches: [usize; 2]| pitches.map(|pitch| pitch as u64);
        let mut give = |flags: u64, region: Region| {
            *lent = (flags & CL_MEM_USE_HOST_PTR != 0).then_some(region);
            // Lent memory is as often a place for results, which holds nothing yet.
            (flags & CL_MEM_COPY_HOST_PTR != 0).then_some(region)
        };
        // SAFETY: the caller's promise, for each pointer that is followed.
        unsafe {
            let rect = |host: *const c_void, origin, extent, pitches| {
                Some(Region::boxed(host as u64, triple(origin)?, triple(extent)?, wide(pitches)))
            };
            let pixels = |image: Handle, host: *const c_void, extent, pitches| {
                Some(images.of(image)?.region(host as u64, triple(extent)?, wide(pitches)))
            };
            match_call! { arguments, |a|
                clCreateBuffer | clCreateBufferWithProperties | clCreateBufferWithPropertiesINTEL =>
                    sources.extend(give(a.flags, run(a.host_ptr, a.size))),
                clCreateImage | clCreateImageWithProperties | clCreateImageWithPropertiesINTEL | clCreateImage2D | clCreateImage3D => {
                    let (format, pitches) = image::made_by(arguments)?;
                    sources.extend(give(a.flags, format.region(a.host_ptr as u64, format.extent, pitches)))
                },
                clCreateProgramWithSource => {
                    let lengths = probed(a.lengths, a.count);
                    for (index, &text) in probed(a.strings, a.count).iter().enumerate() {
                        let given = lengths.get(index).copied().filter(|&length| length != 0).map(|length| length as usize);
                        let measured = || Probe::new().read_text(text as usize, usize::MAX).len().saturating_sub(1);
                        sources.push(run(text as *const u8, given.unwrap_or_else(measured)));
                    }
                },
                clCreateProgramWithBinary => {
                    let binaries = probed(a.binaries, a.num_devices).into_iter().zip(probed(a.lengths, a.num_devices));
                    sources.extend(binaries.map(|(binary, length)| Region::run(binary, length)))
                },
                clCreateProgramWithIL | clCreateProgramWithILKHR => sources.push(run(a.il, a.length)),
                // Their sizes are those that the program was told before, which whoever fills them must know.
                clGetProgramInfo => if a.param_name == CL_PROGRAM_BINARIES {
                    let places = probed(a.param_value, (a.param_value_size / 8) as u32);
                    targets.extend(places.iter().map(|&place| Region::run(place, 0)))
                },
                clEnqueueWriteBuffer => sources.push(run(a.ptr, a.size)),
                clEnqueueReadBuffer => targets.push(run(a.ptr, a.size)),
                clEnqueueWriteBufferRect =>
                    sources.extend(rect(a.ptr, a.host_origin, a.region, [a.host_row_pitch, a.host_slice_pitch])),
                clEnqueueReadBufferRect =>
                    targets.extend(rect(a.ptr, a.host_origin, a.region, [a.host_row_pitch, a.host_slice_pitch])),
                clEnqueueWriteImage =>
                    sources.extend(pixels(a.image, a.ptr, a.region, [a.input_row_pitch, a.input_slice_pitch])),
                clEnqueueFillImage | clCommandFillImageKHR | clCommandFillImageKHR_0 =>
                    sources.push(run(a.fill_color, images.of(a.image)?.color_bytes)),
                clEnqueueReadImage => targets.extend(pixels(a.image, a.ptr, a.region, [a.row_pitch, a.slice_pitch])),
                clEnqueueSVMMemcpy | clEnqueueMemcpyINTEL | clCommandSVMMemcpyKHR | clCommandSVMMemcpyKHR_0 => {
                    sources.push(run(a.src_ptr, a.size));
                    targets.push(run(a.dst_ptr, a.size))
                },
                clEnqueueSVMMap | clEnqueueSVMMemFill | clCommandSVMMemFillKHR | clCommandSVMMemFillKHR_0 =>
                    targets.push(run(a.svm_ptr, a.size)),
                clEnqueueMemFillINTEL | clEnqueueMemsetINTEL => targets.push(run(a.dst_ptr, a.size)),
                clRetainMemObject => images.count(a.memobj, 1),
                clReleaseMemObject => images.count(a.memobj, -1),
                ; {}
            }
        }
        Some(())
    }

    unsafe fn learn(&self, process: &Process, arguments: Arguments, output: u64) -> Option<()> {
        // SAFETY: the caller's promise.
        unsafe { image::made_by(arguments) }
            .map(|(format, _)| formats(process).add(Handle(output as usize), format))
    }
}
