//! Follows what each program is made from, so that its builds have a [`digest`].

use std::sync::Mutex;

use super::constants::{CL_CONTEXT_DEVICES, CL_PROGRAM_DEVICES};
use super::entry_points::*;
use super::objects::retains;
use super::query::Object;
use super::{Handle, array, callback};
use crate::features::digest;
use crate::features::digest::Digest;
use crate::intercept::entry_point::EntryPoint;
use crate::intercept::scope::CallScope;
use crate::sys::raw::{bytes, text};
use crate::sys::sync::lock;

pub type Program = Mutex<Digests>;

#[derive(Clone, Copy, Default)]
pub struct Digests {
    /// Of its source, IL or binaries, and its specialisation constants.
    code: Option<Digest>,
    /// Of its latest build, which is what a link takes from it.
    built: Option<Digest>,
}

fn entry(scope: &CallScope, program: Handle) -> &'static Program {
    scope.process().opencl().programs.entry(program)
}

retains!(clRetainProgram.program in programs);

impl clReleaseProgram {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        scope
            .process()
            .opencl()
            .programs
            .release(scope, self.program, |known| *lock(known) = Digests::default());
        // SAFETY: the program's arguments.
        unsafe { scope.call(self) }
    }
}

/// Each line names entry points that make a program, and the digest of its code.
macro_rules! creations {
    (|$args:ident| $($($call:ident)|+ => $code:expr,)*) => {$($(
        impl $call {
            #[allow(unused_variables)]
            pub unsafe fn intercept(self, scope: &CallScope) -> Handle {
                let $args = self;
                // SAFETY: the program's arguments, which are read once the driver has accepted them.
                unsafe {
                    scope.call_then(self, |program, _| {
                        let code = if scope.is_open() { $code } else { None };
                        *lock(entry(scope, program)) = Digests { code, built: None };
                    })
                }
            }
        }
    )+)*};
}

creations! { |a|
    clCreateProgramWithSource => {
        let lengths = array(a.lengths, a.count).iter().copied().chain(std::iter::repeat(0));
        let piece = |(&first, length)| if length == 0 { text(first) } else { bytes(first, length) };
        let source = array(a.strings, a.count).iter().zip(lengths).map(piece).collect::<Vec<_>>().concat();
        if digest::includes_a_file(&source) { None } else { digest::of(source) }
    },
    clCreateProgramWithBinary => {
        let binaries = array(a.binaries, a.num_devices).iter().zip(array(a.lengths, a.num_devices));
        digest::of(binaries.map(|(&first, &length)| bytes(first, length)).collect::<Vec<_>>())
    },
    clCreateProgramWithIL | clCreateProgramWithILKHR => digest::of(bytes(a.il.cast(), a.length)),
    clCreateProgramWithBuiltInKernels => None,
}

impl clSetProgramSpecializationConstant {
    pub unsafe fn intercept(self, scope: &CallScope) -> i32 {
        // SAFETY: the program's arguments, which are read once the driver has accepted them.
        unsafe {
            scope.call_then(self, |_, _| {
                let value = bytes(self.spec_value.cast(), self.spec_size);
                let mut program = lock(entry(scope, self.program));
                program.code = program.code.and_then(|code| digest::of((code, self.spec_id, value)));
            })
        }
    }
}

/// Each line names an entry point, the program that it builds, the devices that it builds for if it names none, and the
/// digests of its inputs.
macro_rules! builds {
    (|$scope:ident, $args:ident, $output:ident| $($call:ident => $program:expr, $all:expr, $inputs:expr;)*) => {$(
        impl $call {
            pub unsafe fn intercept(mut self, $scope: &CallScope) -> <Self as EntryPoint>::Output {
                callback::wrap_build($scope, &mut self.pfn_notify, &mut self.user_data);
                let $args = self;
                // SAFETY: the program's arguments, and a callback that calls its own. What they point to is
                // read once the driver has accepted them, and only if no callback may have freed it.
                unsafe {
                    let ($output, answer) = $scope.forward(self);
                    $scope.guarded(|| {
                        let digest = || {
                            let devices = match array(self.device_list, self.num_devices) {
                                [] => $all,
                                named => named.to_vec(),
                            };
                            let devices: Vec<_> = devices.into_iter().map(Handle::key).collect();
                            digest::of((Self::ID, $inputs?, text(self.options), devices))
                        };
                        let built = (answer.error == 0 && self.pfn_notify == 0).then(digest).flatten();
                        lock(entry($scope, $program)).built = built;
                        digest::record($scope, answer, built);
                    });
                    $output
                }
            }
        }
    )*};
}

builds! { |scope, a, output|
    clBuildProgram => a.program, Object::program(scope, a.program).list(CL_PROGRAM_DEVICES),
        lock(entry(scope, a.program)).code;
    // Source that uses its headers has no digest.
    clCompileProgram => a.program, Object::program(scope, a.program).list(CL_PROGRAM_DEVICES),
        lock(entry(scope, a.program)).code;
    clLinkProgram => linked(scope, output), Object::context(scope, a.context).list(CL_CONTEXT_DEVICES),
        array(a.input_programs, a.num_input_programs).iter()
            .map(|&input| lock(entry(scope, input)).built).collect::<Option<Vec<_>>>();
}

/// A link makes a program, whose handle may have been another's.
fn linked(scope: &CallScope, program: Handle) -> Handle {
    lock(entry(scope, program)).code = None;
    program
}
