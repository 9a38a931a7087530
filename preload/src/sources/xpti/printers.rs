//! Unified Runtime's own functions for spelling results and arguments, whose values and layouts change with its
//! version.
//!
//! Newer SYCL runtimes link it statically and leave those out. For the log alone, the shared build of the same
//! release is then loaded from beside the runtime.

use std::ffi::{CStr, CString, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

use super::{Call, function_of};
use crate::sys::libraries::library_of;

type PrintResult = unsafe extern "C" fn(i32, *mut u8, usize, &mut usize) -> i32;
type PrintArguments = unsafe extern "C" fn(u32, *const c_void, *mut u8, usize, &mut usize) -> i32;

#[derive(Clone, Copy, Default)]
pub struct Printers {
    result: Option<PrintResult>,
    arguments: Option<PrintArguments>,
}

/// `print` takes a buffer, its size, and a place for the size that it needs.
fn printed(print: impl Fn(*mut u8, usize, &mut usize) -> i32) -> Option<Vec<u8>> {
    [1 << 10, 64 << 10].into_iter().find_map(|size| {
        let mut text = vec![0; size];
        (print(text.as_mut_ptr(), size, &mut 0) == 0).then_some(())?;
        Some(CStr::from_bytes_until_nul(&text).ok()?.to_bytes().to_vec())
    })
}

impl Printers {
    /// Those of the runtime that made `call`.
    pub(super) fn find(call: &Call, may_load: bool) -> Self {
        static FOUND: OnceLock<Printers> = OnceLock::new();
        // Nobody waits for the search, since a thread that would may hold the lock that `dlopen` needs.
        FOUND.get().copied().unwrap_or_else(|| {
            let found = Self::beside(call.name as usize, may_load).unwrap_or_default();
            *FOUND.get_or_init(|| found)
        })
    }

    fn beside(address: usize, may_load: bool) -> Option<Self> {
        let runtime = library_of(address)?.0.to_bytes();
        let folder = &runtime[..=runtime.iter().rposition(|&byte| byte == b'/')?];
        let path = CString::new([folder, b"libur_loader.so.0"].concat()).ok()?;
        let find = |name| function_of(&path, if may_load { 0 } else { libc::RTLD_NOLOAD }, name);
        // SAFETY: these are the two functions' signatures.
        unsafe {
            Some(Self {
                result: Some(transmute::<usize, PrintResult>(find(c"urPrintResult")?)),
                arguments: Some(transmute::<usize, PrintArguments>(find(c"urPrintFunctionParams")?)),
            })
        }
    }

    pub(super) fn result(self, result: i32) -> Vec<u8> {
        // SAFETY: it is told the buffer's size.
        let name = self
            .result
            .and_then(|print| printed(|text, size, needed| unsafe { print(result, text, size, needed) }));
        name.unwrap_or_else(|| {
            if result == 0 { "UR_RESULT_SUCCESS".into() } else { format!("error {result}").into() }
        })
    }

    pub(super) fn arguments(self, call: &Call) -> Vec<u8> {
        let text = self.arguments.and_then(|print| {
            // SAFETY: it is told the buffer's size, and the arguments are those of this function.
            printed(|text, size, needed| unsafe { print(call.function, call.arguments, text, size, needed) })
        });
        text.unwrap_or_else(|| "...".into())
    }
}
