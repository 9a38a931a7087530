//! Installs the wrappers between any loader and each driver.
//!
//! A loader, shared or static, finds a driver's functions by `dlsym` of a getter for each table. We wrap the
//! getters, and put thunks in what they fill. A driver whose handles carry its tables has those patched when it
//! first hands out a handle. Functions that are asked for by name are wrapped in [`super::lookup`].

use std::ffi::CStr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use xpuprof_api::Binding;
use xpuprof_api::level_zero::{FIRST, FUNCTIONS, TABLES};
use xpuprof_wire::Role;

use super::abi::{
    DRIVER_HANDLES_CARRY_TABLES, DriverHandleProperties, DriverProperties, Linked, UNINITIALIZED,
};
use super::entry_points::*;
use super::{DRIVER_SLOTS, Handle, for_slot, proxy, redirect, tools};
use crate::features::replay;
use crate::features::replay::fake_driver::ROOM;
use crate::intercept::driver::{DRIVERS, DriverSlots};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::libraries::{library_exports, library_of, pin_library};
use crate::sys::mappings::while_writable;
use crate::sys::raw::array;

/// Drivers, by the handle under which the loader has opened them. Their getters may lie in several libraries.
static TAKEN_SLOTS: DriverSlots = DriverSlots::new();
static GETTERS: [[AtomicUsize; TABLES.len()]; DRIVER_SLOTS] =
    [const { [const { AtomicUsize::new(0) }; TABLES.len()] }; DRIVER_SLOTS];

/// Only this much of the entry points is linked in: the rest would cost every process its relocations.
static ENTRY_POINTS: [(&str, Binding); FUNCTIONS.len()] = {
    let (mut entry_points, mut index) = ([("", Binding::Lookup); FUNCTIONS.len()], 0);
    while index < entry_points.len() {
        entry_points[index] = (FUNCTIONS[index].name, FUNCTIONS[index].binding);
        index += 1;
    }
    entry_points
};

/// The entry points of a table's functions, each with its index there.
pub fn members(table: usize) -> impl Iterator<Item = (u16, usize)> {
    (FIRST..).zip(&ENTRY_POINTS).filter_map(move |(id, (_, binding))| match *binding {
        Binding::Member(of, index) if usize::from(of) == table => Some((id, usize::from(index))),
        _ => None,
    })
}

pub fn name(entry_point: u16) -> &'static str {
    ENTRY_POINTS[usize::from(entry_point - FIRST)].0
}

pub fn entry_point_named(name: &CStr) -> Option<u16> {
    (FIRST..)
        .zip(&ENTRY_POINTS)
        .find(|(_, (known, _))| known.as_bytes() == name.to_bytes())
        .map(|(entry_point, _)| entry_point)
}

fn table_of(getter: &CStr) -> Option<usize> {
    let name = getter.to_bytes().strip_prefix(b"zeGet")?.strip_suffix(b"ProcAddrTable")?;
    TABLES.iter().position(|table| table.as_bytes() == name)
}

pub fn is_table_getter(name: &CStr) -> bool {
    table_of(name).is_some() || tools::function_of(name).is_some()
}

/// Our wrapper for a driver's getter. The loader and its layers export the same names, and keep theirs.
pub fn wrap_table_getter(name: &CStr, address: usize, handle: usize) -> usize {
    let Some((file, _)) = library_of(address) else { return address };
    if [c"zelLoaderGetVersion", c"zelLoaderGetVersions"].iter().any(|name| library_exports(address, name)) {
        return address;
    }
    if replay::role() == Role::Replay {
        // A driver that the loader has found in spite of the environment.
        return 0;
    }
    // A loader unloads a driver that finds no device, and the next might be loaded in its place.
    pin_library(address);
    let Some(slot) = TAKEN_SLOTS.take(handle).filter(|&slot| slot < DRIVER_SLOTS) else {
        if let Some(scope) = CallScope::internal(&DRIVERS[0]) {
            let file = file.to_string_lossy();
            let why =
                format!("Calls to the Level Zero driver {file} are not traced: there are too many drivers.");
            scope.guarded(|| scope.writer.untraced(&why));
        }
        return address;
    };
    let Some(table) = table_of(name) else {
        return tools::function_of(name)
            .map_or(address, |function| tools::wrap_getter(function, address, slot));
    };
    // Release: whoever is given the wrapper finds the getter behind it.
    GETTERS[slot][table].store(address, Release);
    getter(name, slot).unwrap_or(address)
}

/// Our getter of this name, for the driver in `slot`.
pub fn getter(name: &CStr, slot: usize) -> Option<usize> {
    let table = table_of(name)?;
    macro_rules! getters {
        ($($table:literal)*) => {{
            const { assert!([$($table),*].len() == TABLES.len()) };
            match table {
                $($table => {
                    unsafe extern "C-unwind" fn get<const SLOT: usize>(version: u32, to: *mut usize) -> i32 {
                        // SAFETY: the loader's arguments.
                        unsafe { fill(version, to, SLOT, $table) }
                    }
                    Some(for_slot!(slot, get))
                })*
                _ => None,
            }
        }};
    }
    getters!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
}

/// A table's length depends on the version. So a second copy shows which entries the driver writes, and only
/// those are touched.
#[inline(never)]
unsafe fn fill(version: u32, to: *mut usize, slot: usize, table: usize) -> i32 {
    type Getter = unsafe extern "C-unwind" fn(u32, *mut usize) -> i32;
    let mut written = [0; ROOM];
    // SAFETY: the getter is the driver's, the arguments are the loader's, and `written` holds any table.
    unsafe {
        match replay::role() {
            Role::Profile => {}
            Role::Record => super::replay::record::note_table_version(version),
            Role::Replay => return super::replay::fake_driver::fill(version, to, table),
        }
        let getter = std::mem::transmute::<usize, Getter>(GETTERS[slot][table].load(Acquire));
        let result = getter(version, to);
        if result == 0 && !to.is_null() && getter(version, written.as_mut_ptr()) == 0 {
            // A newer API's functions are not wrapped, and those of lists and events would take events unseen.
            let known = members(table).map(|(_, index)| index + 1).max().unwrap_or(0);
            let takes_events = TABLES[table].starts_with("CommandList") || TABLES[table].starts_with("Event");
            let newer = || (known..ROOM).filter(|&index| written[index] != 0);
            // A loader that comes after the first proxy does without them.
            if takes_events && newer().next().is_some() && !redirect::forbid_if_none() {
                newer().for_each(|index| *to.add(index) = 0);
                if let Some(scope) = CallScope::internal(&DRIVERS[slot]) {
                    scope.guarded(|| proxy::report_refusal(&scope, "a function newer than Level Zero 1.17"));
                }
            }
            for (id, index) in members(table).filter(|&(_, index)| written[index] != 0) {
                // A driver may fill the table from its own, which we have patched.
                if written[index] != thunk(id, slot) {
                    DRIVERS[slot].relearn(id, written[index]);
                }
                *to.add(index) = thunk(id, slot);
            }
        }
        result
    }
}

pub fn slot_of(scope: &CallScope) -> usize {
    DRIVERS.iter().position(|driver| std::ptr::eq(driver, scope.driver)).unwrap_or_default()
}

/// Patches the tables that a driver's handles lead to, if they do.
///
/// # Safety
/// The driver has just handed out `hDriver`.
unsafe fn patch_carried_tables(scope: &CallScope, hDriver: Handle) -> std::io::Result<()> {
    let (mut properties, mut handles) = (DriverProperties::new(), DriverHandleProperties::new());
    properties.link.next = handles.as_out() as usize;
    // SAFETY: the caller's promise.
    unsafe { scope.own_call(zeDriverGetProperties { hDriver, pDriverProperties: properties.as_out() }) };
    if handles.flags & DRIVER_HANDLES_CARRY_TABLES == 0 {
        return Ok(());
    }
    // SAFETY: the driver has said that its handles carry tables.
    unsafe { tools::patch_carried_tables(slot_of(scope), hDriver) }?;
    let mut patches = Vec::new();
    for table in 0..TABLES.len() {
        // The driver has no table or entry beyond those that its getters gave.
        for (id, index) in members(table).filter(|&(id, _)| scope.driver.function(id) != 0) {
            // SAFETY: a handle starts with the address of a word of version and then the tables' addresses.
            let entry = unsafe {
                let entries = *(*(hDriver.0 as *const *const *const AtomicUsize)).add(1 + table);
                if entries.is_null() { continue } else { &*entries.add(index) }
            };
            // Relaxed: it is only compared.
            if entry.load(Relaxed) == scope.driver.function(id) {
                patches.push((entry, thunk(id, slot_of(scope))));
            }
        }
    }
    let addresses = || patches.iter().map(|(entry, _)| entry.as_ptr() as usize);
    let Some((first, last)) = addresses().min().zip(addresses().max()) else { return Ok(()) };
    // Release: a caller that finds the thunk finds the function behind it.
    let write = || patches.iter().for_each(|&(entry, thunk)| entry.store(thunk, Release));
    while_writable(first, last - first + size_of::<usize>(), write)
}

/// Makes a call with which the loader also probes every driver that is installed.
///
/// # Safety
/// As for [`EntryPoint::intercept`].
unsafe fn probe<R: EntryPoint<Output = i32>>(
    scope: &CallScope,
    args: R,
    count: *mut u32,
    drivers: *mut Handle,
) -> i32 {
    // SAFETY: the caller's promise.
    let room = unsafe { count.as_ref() }.map_or(0, |&room| room);
    // SAFETY: as above.
    let (result, answer) = unsafe { scope.forward(args) };
    scope.guarded(|| {
        // That a driver has no device is no failure of the program's.
        if result == UNINITIALIZED {
            scope.writer.slot.clear_open_call()
        } else {
            scope.record(answer)
        }
        if result != 0 || room == 0 {
            return;
        }
        // SAFETY: the driver has written the count, and that many handles.
        for &driver in unsafe { array(drivers, room.min(*count)) } {
            // SAFETY: as above.
            if let Err(error) = unsafe { patch_carried_tables(scope, driver) } {
                scope.writer.untraced(&format!("Some calls to a Level Zero driver are not traced: {error}."));
            }
        }
    });
    result
}

impl zeInit {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { probe(scope, self, std::ptr::null_mut(), std::ptr::null_mut()) }
    }
}

impl zeInitDrivers {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { probe(scope, self, self.pCount, self.phDrivers) }
    }
}

impl zeDriverGet {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments.
        unsafe { probe(scope, self, self.pCount, self.phDrivers) }
    }
}
