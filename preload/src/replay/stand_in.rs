//! The driver of a replay. The CLI names this library to each loader as a driver, and the `dlsym` hook gives it
//! the entries of one, which it could not export without hiding the loaders' own.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

use xpuprof_api::level_zero::{FIRST, TABLES};
use xpuprof_api::opencl::id::{clGetExtensionFunctionAddress, clIcdGetPlatformIDsKHR};
use xpuprof_api::{Binding, opencl as cl};
use xpuprof_replay_wire::protocol::{OBJECT_BYTES, Reply, Request};

use super::obey::{ask, stop};
use crate::entry::library_of;
use crate::level_zero::hook::{self, ROOM, members};
use crate::{level_zero, opencl};

/// Any seat will do, since no driver sits there.
const SEAT: usize = 0;

/// Whether `name` is one by which a loader gets into a driver.
pub fn is_entry(name: &CStr) -> bool {
    let bytes = name.to_bytes();
    opencl::is_driver_entry(name) || bytes.starts_with(b"ze") && bytes.ends_with(b"ProcAddrTable")
}

pub fn is_this_library(handle: *mut c_void) -> bool {
    library_of(is_entry as *const () as usize).is_some_and(|(path, _)| {
        // SAFETY: with `RTLD_NOLOAD` no code is loaded or run, and this library is never unloaded.
        handle == unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }
    })
}

/// Zero for an entry that this driver lacks.
pub fn entry(name: &CStr) -> usize {
    extern "C" fn empty_table(_: u32, _: *mut usize) -> i32 {
        0
    }
    match name.to_bytes() {
        b"clGetExtensionFunctionAddress" => extension_address as *const () as usize,
        b"clIcdGetPlatformIDsKHR" => platforms as *const () as usize,
        [b'c', b'l', ..] => 0,
        _ => hook::getter(name, SEAT).unwrap_or(empty_table as *const () as usize),
    }
}

unsafe extern "C-unwind" fn extension_address(name: *const c_char) -> usize {
    type LookUp = unsafe extern "C-unwind" fn(*const c_char) -> usize;
    // SAFETY: a loader passes a name, and the thunk has this function's signature.
    unsafe {
        let text = CStr::from_ptr(name);
        if !opencl::is_for_loaders(text) {
            return std::mem::transmute::<usize, LookUp>(function(Some(clGetExtensionFunctionAddress)))(name);
        }
        match (cl::FIRST..).zip(cl::FUNCTIONS).find(|(_, row)| row.name.as_bytes() == text.to_bytes()) {
            Some((id, row)) if matches!(row.binding, Binding::Table(_)) => function(Some(id)),
            _ => entry(text),
        }
    }
}

unsafe extern "C-unwind" fn platforms(room: u32, handles: *mut usize, count: *mut u32) -> i32 {
    type List = unsafe extern "C-unwind" fn(u32, *mut usize, *mut u32) -> i32;
    opencl::note_start();
    // SAFETY: the loader's arguments go to the thunk of the function that it looked up.
    unsafe {
        std::mem::transmute::<usize, List>(function(Some(clIcdGetPlatformIDsKHR)))(room, handles, count)
    }
}

/// The address of a row's function, or of one that stands for any function with no row.
pub fn function(row: Option<u16>) -> usize {
    extern "C" fn unknown() -> ! {
        ask(Request::Unknown);
        stop()
    }
    match row {
        Some(row @ FIRST..) => level_zero::rows::thunk(row, SEAT),
        Some(row) => opencl::rows::thunk(row, SEAT),
        None => unknown as *const () as usize,
    }
}

/// The rows that the recorded driver had, and the version of the tables that it was asked for.
fn recorded_tables() -> &'static (u32, Vec<u16>) {
    static RECORDED: OnceLock<(u32, Vec<u16>)> = OnceLock::new();
    RECORDED.get_or_init(|| match ask(Request::Tables) {
        Reply::Tables { version, rows } => (version, rows),
        _ => stop(),
    })
}

/// Fills one of a Level Zero loader's tables.
///
/// # Safety
/// `to` is that table, as long as the loader's `version` has it.
pub unsafe fn fill(version: u32, to: *mut usize, table: usize) -> i32 {
    let (recorded_version, rows) = recorded_tables();
    // An older loader's tables are shorter. It exports the functions that they have room for.
    let fits = |row| version >= *recorded_version || loader_exports(hook::name(row));
    for (row, index) in members(table).filter(|&(row, _)| rows.contains(&row) && fits(row)) {
        // SAFETY: the caller's promise.
        unsafe { *to.add(index) = function(Some(row)) };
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

fn leak(words: Vec<usize>) -> usize {
    words.leak().as_ptr() as usize
}

/// What each object holds, which leads a loader to our functions.
pub fn object(is_level_zero: bool) -> [usize; OBJECT_BYTES / 8] {
    static HEADS: [OnceLock<[usize; OBJECT_BYTES / 8]>; 2] = [const { OnceLock::new() }; 2];
    *HEADS[usize::from(is_level_zero)].get_or_init(|| {
        if !is_level_zero {
            let mut table = vec![function(None); ROOM];
            for (id, row) in (cl::FIRST..).zip(cl::FUNCTIONS) {
                if let Binding::Table(index) = row.binding {
                    table[index] = function(Some(id));
                }
            }
            return [leak(table), 0, 0, 0];
        }
        let (version, rows) = recorded_tables();
        let table = |table| {
            let mut entries = vec![0; ROOM];
            members(table)
                .filter(|(row, _)| rows.contains(row))
                .for_each(|(row, at)| entries[at] = function(Some(row)));
            leak(entries)
        };
        // A set of tables starts with its version, and a byte that says whether it is valid.
        let core = std::iter::once(*version as usize | 1 << 32).chain((0..TABLES.len()).map(table));
        let none = leak(vec![0; ROOM]);
        [leak(core.chain([0; ROOM]).collect()), none, none, none]
    })
}
