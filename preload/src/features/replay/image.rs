//! The formats and sizes of images, kept from their creation, since a replay has no driver to ask.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Mutex;

use xpuprof_api::Handle;
use xpuprof_replay_wire::Region;

use crate::sys::sync::lock;
use crate::transport::process::Process;

#[derive(Clone, Copy)]
pub struct Format {
    pub pixel_bytes: u64,
    /// Of the colour that a fill takes.
    pub color_bytes: usize,
    /// In pixels.
    pub extent: [u64; 3],
    /// An array of lines, whose slice pitch is what lies between its rows.
    pub is_line_array: bool,
}

/// Of the images that are alive, each with the number of the program's references to it.
#[derive(Default)]
pub struct Formats(Mutex<HashMap<u64, (Format, u32)>>);

impl Format {
    /// The host's side of a copy of `extent` pixels.
    pub fn region(self, address: u64, [width, height, depth]: [u64; 3], pitches: [u64; 2]) -> Region {
        let pitches = if self.is_line_array && pitches[1] != 0 { [pitches[1], 0] } else { pitches };
        Region::boxed(address, [0; 3], [width.wrapping_mul(self.pixel_bytes), height, depth], pitches)
    }
}

pub fn formats(process: &Process) -> &'static Formats {
    &process.features().replay.images
}

impl Formats {
    pub fn of(&self, image: Handle) -> Option<Format> {
        lock(&self.0).get(&image.key()).map(|&(format, _)| format)
    }

    pub fn add(&self, image: Handle, format: Format) {
        lock(&self.0).insert(image.key(), (format, 1));
    }

    /// Counts references, before a call after which another thread may be given the handle.
    pub fn count(&self, image: Handle, change: i32) {
        if let Entry::Occupied(mut image) = lock(&self.0).entry(image.key()) {
            image.get_mut().1 = image.get().1.saturating_add_signed(change);
            if image.get().1 == 0 {
                image.remove();
            }
        }
    }
}
