//! The shapes of OpenCL's images, from the descriptors that the program makes them with.

use std::ffi::c_void;

use crate::backends::opencl::constants::*;
use crate::backends::opencl::entry_points::*;
use crate::features::replay::image::Format;
use crate::intercept::arguments::{Arguments, match_call};

/// How many channels each order has, from `CL_R` to `CL_ABGR`; zero where that is not plain.
const CHANNELS: [u64; 20] = [1, 1, 2, 2, 3, 4, 4, 4, 1, 1, 2, 3, 4, 1, 0, 3, 4, 4, 4, 4];
const FIRST_ORDER: u32 = 0x10b0;
const CL_DEPTH: u32 = 0x10bd;

/// How many bytes a type of channel takes: for each channel, or for all of a pixel.
#[derive(Clone, Copy)]
enum Size {
    Each(u64),
    All(u64),
}
use Size::{All, Each};

/// From `CL_SNORM_INT8` to `CL_UNORM_INT_101010_2`.
#[rustfmt::skip]
const CHANNEL_TYPES: [Size; 17] = [
    Each(1), Each(2), Each(1), Each(2), All(2), All(2), All(4), Each(1), Each(2), Each(4), Each(1), Each(2), Each(4),
    Each(2), Each(4), Each(0), All(4),
];
const FIRST_TYPE: u32 = 0x10d0;

/// The start of a `cl_image_desc`.
#[repr(C)]
struct Description {
    kind: u32,
    size: [u64; 3],
    layers: u64,
    pitches: [u64; 2],
}

/// # Safety
/// `format` is null or a `cl_image_format`.
unsafe fn parse(format: *const c_void, image: &Description) -> Option<(Format, [u64; 2])> {
    // SAFETY: the caller's promise.
    let &[order, data] = unsafe { format.cast::<[u32; 2]>().as_ref() }?;
    let channels = *CHANNELS.get(order.checked_sub(FIRST_ORDER)? as usize).filter(|&&count| count != 0)?;
    let pixel_bytes = match *CHANNEL_TYPES.get(data.checked_sub(FIRST_TYPE)? as usize)? {
        Each(0) => return None,
        Each(bytes) => bytes * channels,
        All(bytes) => bytes,
    };
    let [width, height, depth] = image.size;
    let extent = match image.kind {
        CL_MEM_OBJECT_IMAGE3D => [width, height, depth],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [width, height, image.layers],
        CL_MEM_OBJECT_IMAGE2D => [width, height, 1],
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, image.layers, 1],
        _ => [width, 1, 1],
    };
    let color_bytes = if order == CL_DEPTH { 4 } else { 16 };
    Some((
        Format { pixel_bytes, color_bytes, extent, is_line_array: image.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY },
        image.pitches,
    ))
}

/// The format and the host's pitches of the image that the call would make.
///
/// # Safety
/// The arguments are as valid as their API requires.
pub unsafe fn made_by(arguments: Arguments) -> Option<(Format, [u64; 2])> {
    let plain = |kind, size: [usize; 3], pitches: [usize; 2]| Description {
        kind,
        size: size.map(|size| size as u64),
        layers: 0,
        pitches: pitches.map(|pitch| pitch as u64),
    };
    // SAFETY: the caller's promise.
    unsafe {
        match_call! { arguments, |a|
            clCreateImage | clCreateImageWithProperties | clCreateImageWithPropertiesINTEL =>
                parse(a.image_format, a.image_desc.cast::<Description>().as_ref()?),
            clCreateImage2D => {
                let size = [a.image_width, a.image_height, 1];
                parse(a.image_format, &plain(CL_MEM_OBJECT_IMAGE2D, size, [a.image_row_pitch, 0]))
            },
            clCreateImage3D => {
                let size = [a.image_width, a.image_height, a.image_depth];
                let pitches = [a.image_row_pitch, a.image_slice_pitch];
                parse(a.image_format, &plain(CL_MEM_OBJECT_IMAGE3D, size, pitches))
            },
            ; None
        }
    }
}
