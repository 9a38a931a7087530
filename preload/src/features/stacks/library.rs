//! Turns an address into a file and an offset, which mean the same after the file is unloaded or the process is dead.
//!
//! Nothing here takes the lock that `dlopen` holds while constructors run.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use xpuprof_wire::record::{FileIdentity, Record};

use crate::features::digest;
use crate::sys::libraries::{find_object, segment_at};
use crate::sys::mappings;
use crate::transport::writer::ThreadWriter;

/// A stretch of code that the CLI has been told of.
struct Segment {
    addresses: Range<usize>,
    /// How far it is from where its file puts it.
    bias: usize,
    handle: u64,
}

#[derive(Default)]
pub struct Libraries(Vec<Segment>);

/// How many libraries the process has unloaded.
pub fn unloads() -> u64 {
    find_object(|object| Some(object.dlpi_subs)).unwrap_or(0)
}

/// The loader's own name for a file may be empty, or relative to a folder that the program has left.
fn path_at(address: usize) -> Option<Vec<u8>> {
    Some(mappings::read().ok()?.into_iter().find(|mapping| mapping.addresses.contains(&address))?.path)
}

impl Libraries {
    /// The library's handle and the offset in it; zeroes for code in no library. `None` if the CLI could not be told.
    pub fn locate(&mut self, writer: &ThreadWriter, address: usize) -> Option<[u64; 2]> {
        let place = |segment: &Segment| [segment.handle, address.wrapping_sub(segment.bias) as u64];
        if let Some(segment) = self.0.iter().find(|segment| segment.addresses.contains(&address)) {
            return Some(place(segment));
        }
        let segment = find_object(|object| Some((segment_at(object, address)?, object.dlpi_addr as usize)));
        let Some(((addresses, bias), path)) = segment.and_then(|segment| Some((segment, path_at(address)?)))
        else {
            return Some([0, 0]);
        };
        // Whatever has taken a deleted file's name is another file.
        let (path, file_identity) = match path.strip_suffix(b" (deleted)") {
            Some(path) => (path, None),
            None => (&path[..], FileIdentity::of(OsStr::from_bytes(&path).as_ref())),
        };
        let handle = digest::of((
            path,
            file_identity.map(|FileIdentity { bytes, modified_ns }| (bytes, modified_ns)),
        ))?
        .get();
        let segment = Segment { addresses, bias, handle };
        let found = place(&segment);
        writer.define(Record::Library { handle, file_identity }, path).then(|| self.0.push(segment))?;
        Some(found)
    }
}
