//! The symbols by which ITT finds a collector, and XPTI a subscriber.

use std::ffi::{c_char, c_int};

use crate::sources::{itt, xpti};

#[unsafe(no_mangle)]
unsafe extern "C" fn __itt_api_init(global: *const itt::Global, _groups: c_int) {
    super::settings();
    // SAFETY: ITT's static part passes its own state, and holds its lock.
    unsafe { itt::init(global) }
}

/// XPTI calls this for each stream that a runtime opens.
#[unsafe(no_mangle)]
unsafe extern "C" fn xptiTraceInit(_major: u32, _minor: u32, _version: *const c_char, stream: *const c_char) {
    super::settings();
    // SAFETY: XPTI passes null or a name.
    unsafe { xpti::open_stream(stream) }
}

/// XPTI takes a library for a subscriber only if it has this too.
#[unsafe(no_mangle)]
extern "C" fn xptiTraceFinish(_stream: *const c_char) {}
