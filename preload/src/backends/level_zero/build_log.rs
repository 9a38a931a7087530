//! The compiler's log of a failed Level Zero build, for the call log.

use std::mem::offset_of;
use std::ptr::null_mut;

use super::entry_points::*;
use super::{Handle, LevelZero, id};
use crate::features::call_log::BuildLogs;
use crate::intercept::arguments::Arguments;
use crate::intercept::scope::CallScope;

impl BuildLogs for LevelZero {
    fn place(&self, function: u16) -> Option<u8> {
        match function {
            id::zeModuleCreate => Some(offset_of!(zeModuleCreate, phBuildLog) as u8),
            id::zeModuleDynamicLink => Some(offset_of!(zeModuleDynamicLink, phLinkLog) as u8),
            _ => None,
        }
    }

    fn read(&self, scope: &CallScope, arguments: Arguments, result: i32, _: u64, ours: bool) -> Vec<u8> {
        const BUILD_OR_LINK_FAILURE: [i32; 2] = [0x7000_0004, 0x7000_0005];
        let Some(place) = self.place(arguments.function) else { return Vec::new() };
        // After any other error the driver may have left the program's variable as it was.
        if !ours && !BUILD_OR_LINK_FAILURE.contains(&result) {
            return Vec::new();
        }
        // SAFETY: the place is ours, or the driver has written to it.
        let hModuleBuildLog = unsafe { *(arguments.word(place) as *const Handle) };
        let (mut size, mut text) = (0, Vec::new());
        let args = zeModuleBuildLogGetString { hModuleBuildLog, pSize: &raw mut size, pBuildLog: null_mut() };
        // SAFETY: the log is alive, and the driver is told how much it may write.
        unsafe {
            if hModuleBuildLog != Handle::NULL && result != 0 && scope.own_call(args).is_some() {
                text.resize(size, 0);
                scope.own_call(zeModuleBuildLogGetString { pBuildLog: text.as_mut_ptr(), ..args });
            }
            if hModuleBuildLog != Handle::NULL && ours {
                scope.own_call(zeModuleBuildLogDestroy { hModuleBuildLog });
            }
        }
        text.into_iter().take_while(|&byte| byte != 0).collect()
    }
}
