//! The library's own `clGet*Info` queries, all of which have one signature. None is recorded.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::constants::CL_DEVICE_TYPE_ALL;
use super::entry_points::clGetDeviceIDs;
use super::{Handle, id};
use crate::intercept::scope::CallScope;

/// A type for which any bits are a value.
pub trait Plain: Copy + Default {}
impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}
impl Plain for Handle {}
impl Plain for [u8; 16] {}

/// An object that the program has just passed to its driver, or had from it, and the function that tells of it.
#[derive(Clone, Copy)]
pub struct Object {
    function: usize,
    handle: Handle,
}

macro_rules! objects {
    ($($kind:ident $function:ident,)*) => {
        impl Object {$(
            #[inline]
            pub fn $kind(scope: &CallScope, handle: Handle) -> Self {
                Self { function: scope.driver.function(id::$function), handle }
            }
        )*}
    };
}

objects! {
    platform clGetPlatformInfo,
    device clGetDeviceInfo,
    context clGetContextInfo,
    queue clGetCommandQueueInfo,
    memory clGetMemObjectInfo,
    image clGetImageInfo,
    program clGetProgramInfo,
    kernel clGetKernelInfo,
    event clGetEventInfo,
    stamps clGetEventProfilingInfo,
}

impl Object {
    /// For a platform whose driver has no slot yet.
    ///
    /// # Safety
    /// `function` is zero, or the `clGetPlatformInfo` of `handle`'s driver.
    pub unsafe fn new_platform(function: usize, handle: Handle) -> Self {
        Self { function, handle }
    }

    #[inline]
    fn ask<T: Plain>(self, name: u32, into: &mut [T], size: *mut usize) -> Option<()> {
        type Info = unsafe extern "C" fn(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
        let value = if into.is_empty() { null_mut() } else { into.as_mut_ptr().cast() };
        // SAFETY: the function has this signature, and is told how much it may write.
        let code = unsafe {
            std::mem::transmute::<usize, Option<Info>>(self.function)?(
                self.handle,
                name,
                size_of_val(into),
                value,
                size,
            )
        };
        (code == 0).then_some(())
    }

    #[inline]
    pub fn get<T: Plain>(self, name: u32) -> Option<T> {
        let mut value = [T::default()];
        self.ask(name, &mut value, null_mut()).map(|()| value[0])
    }

    /// Empty if the driver does not answer.
    pub fn list<T: Plain>(self, name: u32) -> Vec<T> {
        let mut size = 0;
        self.ask::<T>(name, &mut [], &mut size);
        let mut values = vec![T::default(); size / size_of::<T>()];
        self.ask(name, &mut values, null_mut()).map_or(Vec::new(), |()| values)
    }

    pub fn text(self, name: u32) -> Vec<u8> {
        self.list(name).into_iter().take_while(|&byte| byte != 0).collect()
    }
}

pub fn devices_of(scope: &CallScope, platform: Handle) -> Vec<Handle> {
    let mut count = 0;
    let device_type = CL_DEVICE_TYPE_ALL;
    let args = clGetDeviceIDs {
        platform,
        device_type,
        num_entries: 0,
        devices: null_mut(),
        num_devices: &mut count,
    };
    // SAFETY: the driver writes only the count.
    unsafe { scope.own_call(args) };
    let mut devices = vec![Handle::NULL; count as usize];
    let args =
        clGetDeviceIDs { num_entries: count, devices: devices.as_mut_ptr(), num_devices: null_mut(), ..args };
    // SAFETY: there is room for `count` devices.
    unsafe { scope.own_call(args) }.map_or(Vec::new(), |_| devices)
}
