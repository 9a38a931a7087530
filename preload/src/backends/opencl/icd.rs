//! Gets between any ICD loader and each vendor's driver.
//!
//! A loader finds a driver by `dlsym` of one of three entries. Wrapping those leads to its platforms, whose
//! dispatch tables we patch, and to every function that is asked for by name. A program may also look up
//! such an entry in a loader; that one leads to no platform, so it changes nothing.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use xpuprof_api::Binding;
use xpuprof_api::opencl::{FIRST, FUNCTIONS};
use xpuprof_wire::Role;

use super::constants::CL_PLATFORM_NOT_FOUND_KHR;
use super::entry_points::{
    clGetExtensionFunctionAddress, clGetExtensionFunctionAddressForPlatform, clIcdGetPlatformIDsKHR, thunk,
};
use super::{Handle, array, command_buffer, dispatch_table, extensions, loader};
use crate::features::{replay, transfers};
use crate::intercept::arguments::Arguments;
use crate::intercept::driver::{DRIVER_SLOTS, DRIVERS, DriverSlots, for_slot};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::libraries::{library_of, pin_library};
use crate::sys::sync::lock;

const ENTRIES: [&CStr; 3] =
    [c"clGetExtensionFunctionAddress", c"clIcdGetPlatformIDsKHR", c"clIcdGetFunctionAddressForPlatformKHR"];

/// The real functions behind each of [`ENTRIES`].
static REAL: [DriverSlots; 3] = [const { DriverSlots::new() }; 3];

/// Every platform that has been patched.
static PLATFORMS: Mutex<Vec<Platform>> = Mutex::new(Vec::new());

#[derive(Clone, Copy)]
struct Platform {
    handle: Handle,
    slot: usize,
    /// Where its driver is loaded.
    library: Option<usize>,
}

pub fn is_driver_entry(name: &CStr) -> bool {
    ENTRIES.contains(&name)
}

/// Our wrapper for a driver's entry. Any other function is returned as it is.
pub fn wrap_driver_entry(name: &CStr, address: usize) -> usize {
    let Some(entry) = ENTRIES.iter().position(|&entry| entry == name) else { return address };
    let wrapper = |slot| match entry {
        0 => for_slot!(slot, extension_address),
        1 => for_slot!(slot, platforms),
        _ => for_slot!(slot, function_address),
    };
    if address == 0 || (0..DRIVER_SLOTS).any(|slot| wrapper(slot) == address) {
        return address;
    }
    REAL[entry].take(address).map_or(address, wrapper)
}

fn find_platform(wanted: impl Fn(&Platform) -> bool) -> Option<Platform> {
    lock(&PLATFORMS).iter().copied().find(wanted)
}

/// Does work of our own for the driver in `slot`, even if the loader is being used by another driver.
fn for_driver<T>(slot: usize, work: impl FnOnce(&CallScope) -> T) -> Option<T> {
    let scope = CallScope::internal(&DRIVERS[slot])?;
    scope.guarded(|| work(&scope))
}

unsafe extern "C-unwind" fn extension_address<const SLOT: usize>(name: *const c_char) -> usize {
    let real = REAL[0].address_in(SLOT);
    // SAFETY: the caller's argument goes to the function that it looked up, which took it for a string.
    unsafe { look_up_in_library(real, clGetExtensionFunctionAddress { func_name: name.cast() }) }
}

/// Whether a lookup of this name is one that loaders make for themselves.
pub fn is_for_loaders(name: &CStr) -> bool {
    name.to_bytes().starts_with(b"clIcd")
        || entry_points_named(name).any(|(_, binding)| matches!(binding, Binding::Table(_)))
}

unsafe fn look_up_in_library(real: usize, args: clGetExtensionFunctionAddress) -> usize {
    // SAFETY: the caller's promise that these are the function and its argument.
    unsafe {
        let name = CStr::from_ptr(args.func_name.cast());
        let mut look_up = || match args.call(real).0 as usize {
            0 => 0,
            found => wrap_library_extension(real, name, found) as u64,
        };
        let mut copy = args;
        let arguments = Arguments::new(clGetExtensionFunctionAddress::ID, (&raw mut copy).cast());
        let is_recorded = replay::role() == Role::Record && !is_for_loaders(name);
        is_recorded
            .then(|| replay::record::call(&super::OpenCl, arguments, &DRIVERS[0], false, &mut look_up))
            .flatten()
            .unwrap_or_else(look_up) as usize
    }
}

fn wrap_library_extension(asked: usize, name: &CStr, found: usize) -> usize {
    if is_driver_entry(name) {
        return wrap_driver_entry(name, found);
    }
    let library = library_of(asked).map(|(_, base)| base);
    find_platform(|platform| platform.library == library)
        .and_then(|platform| for_driver(platform.slot, |scope| wrap_extension(scope, platform, name, found)))
        .unwrap_or(found)
}

unsafe extern "C-unwind" fn platforms<const SLOT: usize>(
    room: u32,
    handles: *mut Handle,
    count: *mut u32,
) -> i32 {
    // SAFETY: the caller's arguments go to the function that it looked up.
    unsafe {
        list_platforms(
            REAL[1].address_in(SLOT),
            clIcdGetPlatformIDsKHR { num_entries: room, platforms: handles, num_platforms: count },
        )
    }
}

/// # Safety
/// `real` is a driver's `clIcdGetPlatformIDsKHR`, and the arguments are fit for it.
unsafe fn list_platforms(real: usize, mut args: clIcdGetPlatformIDsKHR) -> i32 {
    if replay::role() == Role::Replay {
        // A driver that the loader has found in spite of the environment.
        return CL_PLATFORM_NOT_FOUND_KHR;
    }
    let mut count = 0;
    if args.num_platforms.is_null() && !args.platforms.is_null() {
        args.num_platforms = &mut count;
    }
    // No slot is known yet, and none is used: the call goes straight to `real`.
    let code = match CallScope::enter(&DRIVERS[0]) {
        Some(scope) => {
            // SAFETY: the caller's promise.
            let (code, answer) = scope.time::<clIcdGetPlatformIDsKHR>(|| unsafe { args.call(real) });
            // Having no platform is no failure of the program's.
            scope.guarded(
                || if code == 0 { scope.record(answer) } else { scope.writer.slot.clear_open_call() },
            );
            code
        }
        // SAFETY: the caller's promise.
        None => unsafe { args.call(real).0 },
    };
    if code == 0 && !args.platforms.is_null() {
        for_driver(0, |_| loader::note_start());
        // SAFETY: the driver has written this many platforms.
        for &handle in unsafe { array(args.platforms, args.num_entries.min(*args.num_platforms)) } {
            // SAFETY: as an ICD, it has given each a table.
            for_driver(0, |scope| unsafe { adopt_platform(scope, real, handle) });
        }
    }
    code
}

unsafe fn adopt_platform(scope: &CallScope, entry: usize, handle: Handle) {
    if handle == Handle::NULL || find_platform(|platform| platform.handle == handle).is_some() {
        return;
    }
    pin_library(entry);
    let library = library_of(entry);
    // SAFETY: the caller's promise that this is an ICD's platform.
    let patched = unsafe {
        let slot = dispatch_table::slot_of(handle)
            .ok_or_else(|| std::io::Error::other("there are too many drivers"));
        slot.and_then(|slot| dispatch_table::patch(handle, slot).map(|()| slot))
    };
    match patched {
        Ok(slot) => {
            lock(&PLATFORMS).push(Platform { handle, slot, library: library.map(|(_, base)| base) });
            if replay::role() == Role::Record {
                super::replay::record::note_platform(handle, &DRIVERS[slot]);
            }
        }
        Err(error) => {
            let file = library.map_or("?".into(), |(file, _)| file.to_string_lossy());
            scope.writer.untraced(&format!("Calls to the OpenCL driver {file} are not traced: {error}."));
        }
    }
}

/// An ICD 2.0 loader builds a table of its own from this function's answers.
unsafe extern "C-unwind" fn function_address<const SLOT: usize>(
    platform: Handle,
    name: *const c_char,
) -> usize {
    // SAFETY: the two functions have one signature, and the arguments are the caller's.
    unsafe {
        let args = clGetExtensionFunctionAddressForPlatform { platform, func_name: name.cast() };
        let found = args.call(REAL[2].address_in(SLOT)).0 as usize;
        if found == 0 { 0 } else { wrap_table_function(platform, CStr::from_ptr(name), found) }
    }
}

fn entry_points_named(name: &CStr) -> impl Iterator<Item = (u16, Binding)> {
    let entry_points =
        (FIRST..).zip(FUNCTIONS).filter(|(_, function)| function.name.as_bytes() == name.to_bytes());
    entry_points.map(|(id, function)| (id, function.binding))
}

fn wrap_table_function(platform: Handle, name: &CStr, found: usize) -> usize {
    let entry_point = entry_points_named(name).find(|(_, binding)| matches!(binding, Binding::Table(_)));
    let Some(((id, _), Platform { slot, .. })) =
        entry_point.zip(find_platform(|known| known.handle == platform))
    else {
        return found;
    };
    if found != thunk(id, slot) {
        DRIVERS[slot].relearn(id, found);
    }
    thunk(id, slot)
}

/// Our thunk for a function that was asked for by name, if it has a wrapper.
fn wrap_extension(scope: &CallScope, platform: Platform, name: &CStr, found: usize) -> usize {
    if is_driver_entry(name) {
        return wrap_driver_entry(name, found);
    }
    // A loader asks for this in this way, for its own use.
    if name == c"clGetPlatformInfo" {
        return found;
    }
    if entry_points_named(name).next().is_none() {
        let text = name.to_string_lossy();
        if extensions::may_do_work(&text) {
            let name = text.escape_debug();
            scope.writer.untraced(&format!(
                "The program looked up {name}, which xpuprof does not know. Any work or memory from it is missing."
            ));
        }
        transfers::handed_out(scope, name.to_bytes(), extensions::BUFFER_WORDS);
        return found;
    }
    let fits = |(_, binding): &(u16, Binding)| match *binding {
        Binding::Revision(revision) => command_buffer::revision(scope, platform.handle) == Some(revision),
        _ => true,
    };
    let why = match entry_points_named(name).find(fits) {
        Some((id, _)) if found == thunk(id, platform.slot) || scope.driver.learn(id, found) => {
            return thunk(id, platform.slot);
        }
        // The table's function does the same.
        Some((id, Binding::Table(_))) => return thunk(id, platform.slot),
        Some(_) => "the driver has more than one",
        None if command_buffer::version(scope, platform.handle).is_none() => return found,
        None => "this version of cl_khr_command_buffer is unknown",
    };
    scope.writer.untraced(&format!("Calls to {} are not traced: {why}.", name.to_string_lossy()));
    transfers::handed_out(scope, name.to_bytes(), extensions::BUFFER_WORDS);
    found
}

/// Makes a lookup that came through a dispatch table, and wraps what it finds.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn look_up<R: EntryPoint<Output = *mut c_void>>(
    scope: &CallScope,
    args: R,
    platform: Option<Handle>,
    name: *const u8,
) -> *mut c_void {
    // SAFETY: the caller's promise.
    let found = unsafe { scope.call(args) };
    let wrap = || {
        let ours = |known: &Platform| std::ptr::eq(&DRIVERS[known.slot], scope.driver);
        let platform =
            find_platform(|known| ours(known) && platform.is_none_or(|handle| handle == known.handle))?;
        // SAFETY: the driver found a function by that name.
        Some(wrap_extension(scope, platform, unsafe { CStr::from_ptr(name.cast()) }, found as usize) as _)
    };
    if found.is_null() { found } else { scope.guarded(wrap).flatten().unwrap_or(found) }
}

impl clGetExtensionFunctionAddress {
    pub unsafe fn intercept(self, scope: &CallScope) -> *mut c_void {
        // SAFETY: the program's arguments.
        unsafe { look_up(scope, self, None, self.func_name) }
    }
}

impl clGetExtensionFunctionAddressForPlatform {
    pub unsafe fn intercept(self, scope: &CallScope) -> *mut c_void {
        // SAFETY: the program's arguments.
        unsafe { look_up(scope, self, Some(self.platform), self.func_name) }
    }
}
