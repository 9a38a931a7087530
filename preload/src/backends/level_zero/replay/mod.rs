//! Level Zero's part in recording and replaying. Here, the memory that each call reads or fills.

pub mod fake_driver;
pub mod record;

use std::ffi::c_void;

use xpuprof_api::Handle;
use xpuprof_replay_wire::Region;
use xpuprof_replay_wire::entry::Invocation;

use super::LevelZero;
use super::abi::{self, Linked, ModuleDesc, ModuleProgramDesc};
use super::entry_points::*;
use super::memory::image_format;
use crate::features::replay::Replayable;
use crate::features::replay::image::{Format, formats};
use crate::features::replay::invocation::{probed, run};
use crate::intercept::arguments::{Arguments, match_call};
use crate::transport::process::Process;

impl Replayable for LevelZero {
    unsafe fn measure(
        &self,
        process: &Process,
        arguments: Arguments,
        invocation: &mut Invocation,
    ) -> Option<()> {
        let images = formats(process);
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
                let extent =
                    part.cast::<abi::Region>().as_ref().map_or(format.extent, |part| wide(part.extent));
                Some(format.region(host as u64, extent, pitches.map(u64::from)))
            };
            match_call! { arguments, |a|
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
                zeImageDestroy => images.count(a.hImage, -1),
                ; {}
            }
        }
        Some(())
    }

    unsafe fn learn(&self, process: &Process, arguments: Arguments, _: u64) -> Option<()> {
        // SAFETY: the caller's promise.
        let (image, (pixel_bytes, extent)) = unsafe {
            match_call! { arguments, |a|
                zeImageCreate => (*a.phImage, image_format(a.desc)?),
                zeImageViewCreateExt | zeImageViewCreateExp => (*a.phImageView, image_format(a.desc)?),
                ; return None
            }
        };
        formats(process).add(image, Format { pixel_bytes, color_bytes: 0, extent, is_line_array: false });
        Some(())
    }
}
