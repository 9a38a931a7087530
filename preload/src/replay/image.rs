//! The shapes of images, from the descriptors that the program made them with. A replay has no driver to ask.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::c_void;
use std::sync::Mutex;

use xpuprof_api::Handle;
use xpuprof_replay_wire::Region;

use crate::level_zero::{self, rows::*};
use crate::opencl::constants::*;
use crate::opencl::rows::*;
use crate::process::lock;
use crate::watch::{Arguments, by_row};

#[derive(Clone, Copy)]
pub struct Format {
    pub pixel_bytes: u64,
    /// Of the colour that OpenCL fills it with.
    pub color_bytes: usize,
    /// In pixels.
    pub extent: [u64; 3],
    /// An OpenCL array of lines, whose slice pitch is what lies between its rows.
    is_line_array: bool,
}

/// Of the images that are alive, each with the number of the program's references to it.
#[derive(Default)]
pub struct Formats(Mutex<HashMap<u64, (Format, u32)>>);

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

impl Format {
    /// The host's side of a copy of `extent` pixels.
    pub fn region(self, address: u64, [width, height, depth]: [u64; 3], pitches: [u64; 2]) -> Region {
        let pitches = if self.is_line_array && pitches[1] != 0 { [pitches[1], 0] } else { pitches };
        Region::boxed(address, [0; 3], [width.wrapping_mul(self.pixel_bytes), height, depth], pitches)
    }

    /// # Safety
    /// `format` is null or a `cl_image_format`.
    unsafe fn of_opencl(format: *const c_void, image: &Description) -> Option<(Self, [u64; 2])> {
        // SAFETY: the caller's promise.
        let &[order, data] = unsafe { format.cast::<[u32; 2]>().as_ref() }?;
        let channels =
            *CHANNELS.get(order.checked_sub(FIRST_ORDER)? as usize).filter(|&&count| count != 0)?;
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
            Self {
                pixel_bytes,
                color_bytes,
                extent,
                is_line_array: image.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY,
            },
            image.pitches,
        ))
    }

    /// The format and the host's pitches of the image that the call would make.
    ///
    /// # Safety
    /// The arguments are as valid as their API requires.
    pub unsafe fn made_by(arguments: Arguments) -> Option<(Self, [u64; 2])> {
        let plain = |kind, size: [usize; 3], pitches: [usize; 2]| Description {
            kind,
            size: size.map(|size| size as u64),
            layers: 0,
            pitches: pitches.map(|pitch| pitch as u64),
        };
        // SAFETY: the caller's promise.
        unsafe {
            by_row! { arguments, |a|
                clCreateImage | clCreateImageWithProperties | clCreateImageWithPropertiesINTEL =>
                    Self::of_opencl(a.image_format, a.image_desc.cast::<Description>().as_ref()?),
                clCreateImage2D => {
                    let size = [a.image_width, a.image_height, 1];
                    Self::of_opencl(a.image_format, &plain(CL_MEM_OBJECT_IMAGE2D, size, [a.image_row_pitch, 0]))
                },
                clCreateImage3D => {
                    let size = [a.image_width, a.image_height, a.image_depth];
                    let pitches = [a.image_row_pitch, a.image_slice_pitch];
                    Self::of_opencl(a.image_format, &plain(CL_MEM_OBJECT_IMAGE3D, size, pitches))
                },
                zeImageCreate | zeImageViewCreateExt | zeImageViewCreateExp => {
                    let (pixel_bytes, extent) = level_zero::image_format(a.desc)?;
                    Some((Self { pixel_bytes, color_bytes: 0, extent, is_line_array: false }, [0; 2]))
                },
                ; None
            }
        }
    }
}

impl Formats {
    pub fn of(&self, image: Handle) -> Option<Format> {
        lock(&self.0).get(&image.key()).map(|&(format, _)| format)
    }

    /// Counts references, before a call after which another thread may be given the handle.
    pub fn forget(&self, arguments: Arguments) {
        let change = by_row! { arguments, |a|
            clRetainMemObject => 1,
            clReleaseMemObject | zeImageDestroy => -1,
            ; return
        };
        if let Entry::Occupied(mut image) = lock(&self.0).entry(arguments.word(0) as u64) {
            image.get_mut().1 = image.get().1.saturating_add_signed(change);
            if image.get().1 == 0 {
                image.remove();
            }
        }
    }

    /// Takes note of the image that a call has made, if it has.
    ///
    /// # Safety
    /// The call has succeeded.
    pub unsafe fn learn(&self, arguments: Arguments, output: u64) {
        // SAFETY: the caller's promise.
        unsafe {
            let Some((format, _)) = Format::made_by(arguments) else { return };
            let image = by_row! { arguments, |a|
                zeImageCreate => (*a.phImage).key(),
                zeImageViewCreateExt | zeImageViewCreateExp => (*a.phImageView).key(),
                ; output
            };
            lock(&self.0).insert(image, (format, 1));
        }
    }
}
