//! Puts a call as an invocation: its arguments by the row's plan, and the memory that no row can measure.
//!
//! Recording and replaying share this, and it asks no driver. So the targets of a replayed call are what the
//! program's own arguments say, whatever the recording holds.

use std::ffi::c_void;

use xpuprof_api::Handle;
use xpuprof_api::plan::Plan;
use xpuprof_api::schema::Type;
use xpuprof_replay_wire::entry::Invocation;
use xpuprof_replay_wire::{CHUNK, Region};
use xpuprof_wire::pieces::{ARGUMENTS, find_piece, number_at};
use xxhash_rust::xxh3::Xxh3Default;

use super::image::{Format, Formats};
use crate::level_zero::abi::{self, Linked, ModuleDesc, ModuleProgramDesc};
use crate::level_zero::rows::*;
use crate::opencl::constants::{CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_PROGRAM_BINARIES};
use crate::opencl::rows::*;
use crate::process::Process;
use crate::watch::{Arguments, Capture, Probe, by_row, valgrind};

/// Also returns the copy, from which what the driver writes can be had.
///
/// # Safety
/// The arguments are as valid as their API requires.
pub unsafe fn pose(arguments: Arguments, process: &Process) -> (Invocation, Capture) {
    let (images, sizes) = (&process.replay.images, &process.watch.sizes);
    images.forget(arguments);
    sizes.forget(arguments);
    let mut copy = Capture::whole(arguments, sizes);
    let (function, memory, values) = (arguments.function, copy.take(), std::mem::take(&mut copy.values));
    let aside = crate::opencl::is_the_loaders(function);
    let mut invocation = Invocation { function, memory, values, aside, ..Invocation::default() };
    // SAFETY: the caller's promise.
    unsafe {
        match arguments.is_level_zero() {
            true => measure_level_zero(arguments, images, &mut invocation),
            false => measure_opencl(arguments, images, &mut invocation),
        }
    };
    (invocation, copy)
}

/// Of as much of the regions as can be read.
pub fn digest(regions: &[Region]) -> u64 {
    let (mut hasher, mut probe) = (Xxh3Default::new(), Probe::new());
    'all: for (address, length) in regions.iter().flat_map(|region| region.runs(0, usize::MAX)) {
        for offset in (0..length).step_by(CHUNK) {
            let wanted = CHUNK.min(length - offset);
            let found = probe.read(address as usize + offset, wanted);
            hasher.update(found);
            if found.len() < wanted {
                break 'all;
            }
        }
    }
    let mut digest = [hasher.digest()];
    valgrind::define(&mut digest);
    digest[0]
}

/// The bytes of no known type that a call hands to the device: kernels' arguments and patterns.
pub fn opaque_values(invocation: &Invocation) -> impl Iterator<Item = &[u8]> {
    let (plan, layout) = Plan::of(invocation.function);
    let arguments = find_piece(&invocation.memory, ARGUMENTS).unwrap_or_default();
    let leads = plan
        .layout(layout)
        .1
        .iter()
        .filter(|lead| lead.read && matches!(lead.kind, Type::Byte | Type::Answer));
    let addresses =
        leads.filter_map(move |lead| number_at(arguments, lead.offset.into(), 8).filter(|&at| at != 0));
    addresses
        .filter_map(|at| find_piece(&invocation.memory, at))
        .chain(invocation.values.iter().map(Vec::as_slice))
}

/// As many of the words at `first` as can be read. The driver has yet to accept the count.
pub fn probed<T>(first: *const T, count: u32) -> Vec<u64> {
    Arguments::probe_words(first.cast(), count).into_iter().map(Handle::key).collect()
}

fn run<T>(address: *const T, bytes: usize) -> Region {
    Region::run(address as u64, if address.is_null() { 0 } else { bytes as u64 })
}

unsafe fn triple(numbers: *const usize) -> Option<[u64; 3]> {
    // SAFETY: the caller's promise that it is null or three numbers.
    unsafe { numbers.cast::<[u64; 3]>().as_ref().copied() }
}

/// # Safety
/// As for [`pose`].
unsafe fn measure_opencl(arguments: Arguments, images: &Formats, invocation: &mut Invocation) -> Option<()> {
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
        by_row! { arguments, |a|
            clCreateBuffer | clCreateBufferWithProperties | clCreateBufferWithPropertiesINTEL =>
                sources.extend(give(a.flags, run(a.host_ptr, a.size))),
            clCreateImage | clCreateImageWithProperties | clCreateImageWithPropertiesINTEL | clCreateImage2D | clCreateImage3D => {
                let (format, pitches) = Format::made_by(arguments)?;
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
            ; {}
        }
    }
    Some(())
}

/// # Safety
/// As for [`pose`].
unsafe fn measure_level_zero(
    arguments: Arguments,
    images: &Formats,
    invocation: &mut Invocation,
) -> Option<()> {
    let Invocation { sources, targets, .. } = invocation;
    let wide = |numbers: [u32; 3]| numbers.map(u64::from);
    // SAFETY: the caller's promise, for each pointer that is followed.
    unsafe {
        // With no array to fill, the size is only an answer, and may be unset.
        let room = |array: *mut u8, size: *mut usize| {
            Some(run(array, if array.is_null() { 0 } else { *size.as_ref()? }))
        };
        let boxed = |host: *const c_void, part: *const c_void, pitches: [u32; 2]| {
            let abi::Region { mut origin, extent } = *part.cast::<abi::Region>().as_ref()?;
            origin[2] *= u32::from(extent[2] != 0);
            Some(Region::boxed(host as u64, wide(origin), wide(extent), pitches.map(u64::from)))
        };
        let pixels = |image: Handle, host: *const c_void, part: *const c_void, pitches: [u32; 2]| {
            let format = images.of(image)?;
            let extent = part.cast::<abi::Region>().as_ref().map_or(format.extent, |part| wide(part.extent));
            Some(format.region(host as u64, extent, pitches.map(u64::from)))
        };
        by_row! { arguments, |a|
            zeCommandListAppendMemoryCopy
            | zeCommandListAppendMemoryCopyFromContext
            | zeCommandListAppendMemoryCopyWithParameters
            | zexCommandListAppendMemoryCopyWithParameters
            | zeRTASBuilderCommandListAppendCopyExt => {
                sources.push(run(a.srcptr, a.size));
                targets.push(run(a.dstptr, a.size))
            },
            zeCommandListAppendMemoryCopyRegion => {
                sources.extend(boxed(a.srcptr, a.srcRegion, [a.srcPitch, a.srcSlicePitch]));
                targets.extend(boxed(a.dstptr, a.dstRegion, [a.dstPitch, a.dstSlicePitch]))
            },
            zeCommandListAppendMemoryFill | zeCommandListAppendMemoryFillWithParameters
            | zexCommandListAppendMemoryFillWithParameters => targets.push(run(a.ptr, a.size)),
            zexCommandListAppendWriteToMemory => targets.push(run(a.ptr, size_of::<u64>())),
            zeCommandListAppendImageCopyFromMemory =>
                sources.extend(pixels(a.hDstImage, a.srcptr, a.pDstRegion, [0; 2])),
            zeCommandListAppendImageCopyFromMemoryExt =>
                sources.extend(pixels(a.hDstImage, a.srcptr, a.pDstRegion, [a.srcRowPitch, a.srcSlicePitch])),
            zeCommandListAppendImageCopyToMemory =>
                targets.extend(pixels(a.hSrcImage, a.dstptr, a.pSrcRegion, [0; 2])),
            zeCommandListAppendImageCopyToMemoryExt =>
                targets.extend(pixels(a.hSrcImage, a.dstptr, a.pSrcRegion, [a.destRowPitch, a.destSlicePitch])),
            zeCommandListAppendWriteGlobalTimestamp => targets.push(run(a.dstptr, size_of::<u64>())),
            zeCommandListAppendQueryKernelTimestamps => {
                let (offsets, size) = (probed(a.pOffsets, a.numEvents), size_of::<abi::Timestamps>());
                let offset = |index: usize| offsets.get(index).map_or(index * size, |&offset| offset as usize);
                targets.extend((0..probed(a.phEvents, a.numEvents).len()).map(|at| run(a.dstptr.wrapping_byte_add(offset(at)), size)))
            },
            zeModuleCreate => match ModuleProgramDesc::all_in(a.desc).next() {
                Some(parts) => {
                    let sizes = probed(parts.sizes as *const u8, parts.count);
                    let inputs = probed(parts.inputs as *const u8, parts.count);
                    sources.extend(inputs.iter().zip(sizes).map(|(&input, size)| Region::run(input, size)))
                }
                None => sources.extend(ModuleDesc::read(a.desc).map(|desc| run(desc.input as *const u8, desc.bytes))),
            },
            zeModuleGetNativeBinary => targets.push(room(a.pModuleNativeBinary, a.pSize)?),
            zeKernelGetBinaryExp => targets.push(room(a.pKernelBinary, a.pSize)?),
            zeDeviceGetRuntimeRequirements => targets.push(room(a.pRequirements, a.pSize)?),
            zeKernelGetSourceAttributes => {
                let text = *a.pString.as_ref()?;
                targets.push(run(text, if text.is_null() { 0 } else { *a.pSize.as_ref()? as usize }))
            },
            ; {}
        }
    }
    Some(())
}
