//! The compiler's log of a failed OpenCL build, for the call log.

use std::ptr::null_mut;

use super::constants::*;
use super::entry_points::*;
use super::query::Object;
use super::{Handle, OpenCl};
use crate::features::call_log::BuildLogs;
use crate::intercept::arguments::Arguments;
use crate::intercept::scope::CallScope;

impl BuildLogs for OpenCl {
    fn read(&self, scope: &CallScope, arguments: Arguments, result: i32, output: u64, _: bool) -> Vec<u8> {
        // After any other error, the program may be no program.
        let program = match result {
            CL_BUILD_PROGRAM_FAILURE
            | CL_COMPILE_PROGRAM_FAILURE
            | CL_LINK_PROGRAM_FAILURE
            | CL_INVALID_BUILD_OPTIONS
            | CL_INVALID_COMPILER_OPTIONS => Handle(if arguments.of::<clLinkProgram>().is_some() {
                output as usize
            } else {
                arguments.word(0)
            }),
            _ => Handle::NULL,
        };
        let log_for = |device| {
            let mut size = 0;
            let args = clGetProgramBuildInfo {
                program,
                device,
                param_name: CL_PROGRAM_BUILD_LOG,
                param_value_size: 0,
                param_value: null_mut(),
                param_value_size_ret: &raw mut size,
            };
            // SAFETY: the driver has just worked on the program, and is told how much it may write.
            unsafe {
                scope.own_call(args)?;
                let mut text = vec![0u8; size];
                scope.own_call(clGetProgramBuildInfo {
                    param_value_size: size,
                    param_value: text.as_mut_ptr().cast(),
                    ..args
                })?;
                Some(text.into_iter().take_while(|&byte| byte != 0).collect::<Vec<_>>())
            }
        };
        if program == Handle::NULL {
            return Vec::new();
        }
        let devices = Object::program(scope, program).list::<Handle>(CL_PROGRAM_DEVICES);
        let mut logs: Vec<_> = devices.into_iter().filter_map(log_for).collect();
        logs.dedup();
        logs.join(&b'\n')
    }
}
