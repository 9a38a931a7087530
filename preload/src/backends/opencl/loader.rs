//! Tells the queries that an ICD loader makes as it starts from those of the program.
//!
//! Both come through the dispatch table, and nothing marks the end of the start-up. But it happens in a
//! call that one of the loader's exported functions makes: a query is the loader's while the frame of that
//! call is still on the stack. A statically linked loader exports nothing, so its queries count.

use std::cell::Cell;

use super::entry_points::{clGetDeviceIDs, clGetPlatformInfo};
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::libraries::symbol_at;
use crate::sys::unwind;
use crate::sys::unwind::Frame;

/// A loader's exported function is no further than this from its driver.
const MAX_FRAMES: usize = 32;

thread_local! {
    /// The call under which this thread last listed a driver's platforms, until it is seen to be over.
    static STARTING: Cell<Option<Frame>> = const { Cell::new(None) };
}

fn innermost_frames() -> Vec<Frame> {
    let mut frames = Vec::with_capacity(MAX_FRAMES);
    unwind::walk(|frame| {
        frames.push(frame);
        frames.len() < MAX_FRAMES
    });
    frames
}

/// Notes that a loader is listing a driver's platforms on this thread.
pub fn note_start() {
    let is_in_the_api = |frame: &Frame| {
        symbol_at(frame.address).is_some_and(|name| matches!(name.to_bytes(), [b'c', b'l', b'A'..=b'Z', ..]))
    };
    STARTING.set(innermost_frames().into_iter().find(is_in_the_api));
}

fn is_starting() -> bool {
    STARTING.set(STARTING.get().filter(|frame| innermost_frames().contains(frame)));
    STARTING.get().is_some()
}

macro_rules! loaders_ask {
    ($($call:ident),*) => {
        /// Whether the call of this entry point that the thread is about to make is the loader's.
        pub fn is_the_loaders(function: u16) -> bool {
            [$($call::ID),*].contains(&function) && is_starting()
        }
    $(
        impl $call {
            pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
                let loaders = scope.guarded(is_starting) == Some(true);
                // SAFETY: the caller's arguments.
                unsafe { if loaders { self.call(scope.driver.function(Self::ID)).0 } else { scope.call(self) } }
            }
        }
    )*};
}
loaders_ask!(clGetPlatformInfo, clGetDeviceIDs);
