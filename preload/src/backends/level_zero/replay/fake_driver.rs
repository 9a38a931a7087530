//! The library as a Level Zero driver, for a replay.

use std::ffi::CStr;
use std::sync::OnceLock;

use xpuprof_api::level_zero::TABLES;
use xpuprof_replay_wire::protocol::{OBJECT_BYTES, Reply, Request};

use crate::backends::level_zero::LevelZero;
use crate::backends::level_zero::entry_points::thunk;
use crate::backends::level_zero::hook::{self, members};
use crate::features::replay::client::{request, stop};
use crate::features::replay::fake_driver::{FakeDriver, ROOM, SLOT, leak};

impl FakeDriver for LevelZero {
    fn is_entry(&self, name: &CStr) -> bool {
        name.to_bytes().starts_with(b"ze") && name.to_bytes().ends_with(b"ProcAddrTable")
    }

    fn entry(&self, name: &CStr) -> usize {
        extern "C" fn empty_table(_: u32, _: *mut usize) -> i32 {
            0
        }
        hook::getter(name, SLOT).unwrap_or(empty_table as *const () as usize)
    }

    fn thunk(&self, function: u16) -> usize {
        thunk(function, SLOT)
    }

    fn object(&self) -> [usize; OBJECT_BYTES / 8] {
        static HEAD: OnceLock<[usize; OBJECT_BYTES / 8]> = OnceLock::new();
        *HEAD.get_or_init(|| {
            let (version, entry_points) = recorded_tables();
            let table = |table| {
                let mut entries = vec![0; ROOM];
                members(table)
                    .filter(|(id, _)| entry_points.contains(id))
                    .for_each(|(id, at)| entries[at] = thunk(id, SLOT));
                leak(entries)
            };
            // A set of tables starts with its version, and a byte that says whether it is valid.
            let core = std::iter::once(*version as usize | 1 << 32).chain((0..TABLES.len()).map(table));
            let none = leak(vec![0; ROOM]);
            [leak(core.chain([0; ROOM]).collect()), none, none, none]
        })
    }
}

/// The entry points that the recorded driver had, and the version of the tables that it was asked for.
fn recorded_tables() -> &'static (u32, Vec<u16>) {
    static RECORDED: OnceLock<(u32, Vec<u16>)> = OnceLock::new();
    RECORDED.get_or_init(|| match request(Request::Tables) {
        Reply::Tables { version, entry_points } => (version, entry_points),
        _ => stop(),
    })
}

/// Fills one of a Level Zero loader's tables.
///
/// # Safety
/// `to` is that table, as long as the loader's `version` has it.
pub unsafe fn fill(version: u32, to: *mut usize, table: usize) -> i32 {
    let (recorded_version, entry_points) = recorded_tables();
    // An older loader's tables are shorter. It exports the functions that they have room for.
    let fits = |entry_point| version >= *recorded_version || loader_exports(hook::name(entry_point));
    for (entry_point, index) in
        members(table).filter(|&(entry_point, _)| entry_points.contains(&entry_point) && fits(entry_point))
    {
        // SAFETY: the caller's promise.
        unsafe { *to.add(index) = thunk(entry_point, SLOT) };
    }
    0
}

fn loader_exports(name: &str) -> bool {
    let Ok(name) = std::ffi::CString::new(name) else { return false };
    // SAFETY: with `RTLD_NOLOAD` no code is loaded or run. The loader is calling us, so it stays.
    unsafe {
        let loader = libc::dlopen(c"libze_loader.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        !loader.is_null() && !libc::dlsym(loader, name.as_ptr()).is_null()
    }
}
