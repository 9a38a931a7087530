//! C arrays and strings as slices. A null pointer gives an empty one.

use std::ffi::CStr;

/// The elements that an array argument points to.
///
/// # Safety
/// `first` is null, or the driver has accepted it with this `count`.
pub unsafe fn array<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

/// As [`array`], for a length in bytes.
///
/// # Safety
/// `first` is null, or the driver has accepted it with this `length`.
pub unsafe fn bytes<'a>(first: *const u8, length: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, length) } }
}

/// A string argument, without its NUL.
///
/// # Safety
/// `first` is null, or a C string that lasts for `'a`.
pub unsafe fn text<'a>(first: *const u8) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { CStr::from_ptr(first.cast()) }.to_bytes() }
}
