//! Unwinds the calling thread, and gives each distinct stack a handle.
//!
//! A handle is a hash of what it stands for, so a stack that is forgotten and told again adds nothing to the CLI's
//! tables.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::sync::Mutex;

use xpuprof_wire::record::Record;

use super::library;
use super::library::Libraries;
use crate::features::digest;
use crate::intercept::layer;
use crate::sys::sync::lock;
use crate::sys::syscall::uncancelled;
use crate::sys::unwind;
use crate::transport::writer::ThreadWriter;

/// SYCL takes about 25 of these between the program and the driver.
const MAX_FRAMES: usize = 48;
/// Each call layer is one more frame of ours.
const LAYER_FRAMES: usize = 8;
/// With this many, all are forgotten, and told again as they come.
const MAX_STACKS: usize = 1 << 15;

#[derive(Default)]
pub struct Stacks(Mutex<Known>);

#[derive(Default)]
struct Known {
    stacks: HashMap<Box<[usize]>, u64, BuildHasherDefault<DefaultHasher>>,
    libraries: Libraries,
    /// [`library::unloads`], when all these were true.
    unloads: u64,
}

impl Stacks {
    /// The handle of the calling thread's stack, of which the CLI has been told. Zero if it could not be.
    pub fn here(&self, writer: &ThreadWriter) -> u64 {
        let (mut addresses, mut count) = ([0; MAX_FRAMES + LAYER_FRAMES], 0);
        let most = if layer::is_on() { addresses.len() } else { MAX_FRAMES };
        unwind::walk(|frame| {
            addresses[count] = frame.address;
            count += 1;
            count < most
        });
        let (addresses, unloads) = (&addresses[..count], library::unloads());
        let mut known = lock(&self.0);
        // Another library may now be where one was.
        if unloads > known.unloads || known.stacks.len() == MAX_STACKS {
            *known = Known { unloads, ..Known::default() };
        }
        if let Some(&handle) = known.stacks.get(addresses) {
            return handle;
        }
        uncancelled(|| known.define(writer, addresses)).unwrap_or(0)
    }
}

impl Known {
    fn define(&mut self, writer: &ThreadWriter, addresses: &[usize]) -> Option<u64> {
        let mut text = Vec::new();
        for &address in addresses {
            let place = self.libraries.locate(writer, address)?;
            text.extend(place.into_iter().flat_map(u64::to_le_bytes));
        }
        let handle = digest::of(&text)?.get();
        writer.define(Record::Stack { handle }, &text).then(|| {
            self.stacks.insert(addresses.into(), handle);
            handle
        })
    }
}
