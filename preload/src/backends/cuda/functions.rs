//! The real functions of CUPTI and of CUDA's driver that the library calls. Neither library is ever unloaded.
#![allow(non_snake_case, reason = "functions have the names that the headers give them")]

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use xpuprof_api::Handle;

use super::abi::{Callback, GiveBuffer, ManagedCounter, ReadClock, TakeBuffer};
use super::search;

/// CUPTI's number for the one in CUDA 11.8, and in 12.0 and 12.1 too.
const OLDEST_VERSION: u32 = 18;

thread_local! {
    /// The library's own `dlsym` must give this thread the real functions.
    pub static IS_LOOKING_UP: Cell<bool> = const { Cell::new(false) };
}

/// `None` if the file cannot be loaded. A failure leaves no message for the program to find.
fn open(path: &Path, flags: c_int) -> Option<Handle> {
    let path = CString::new(path.as_os_str().as_bytes()).ok()?;
    // SAFETY: the path is a C string, and names a library of NVIDIA's or the user's choice.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | flags);
        libc::dlerror();
        (!library.is_null()).then_some(Handle(library as usize))
    }
}

/// The address of a function of a library that [`open`] gave.
fn look_up(library: Handle, name: &str) -> Option<usize> {
    let name = CString::new(name).ok()?;
    IS_LOOKING_UP.set(true);
    // SAFETY: the library is loaded, and the name is a C string.
    let address = unsafe {
        let address = libc::dlsym(library.0 as _, name.as_ptr());
        libc::dlerror();
        address
    };
    IS_LOOKING_UP.set(false);
    (!address.is_null()).then_some(address as usize)
}

/// A function of the CUPTI that the program has loaded.
pub fn loaded_function(name: &str) -> Option<usize> {
    look_up(open(&search::loaded()?, libc::RTLD_NOLOAD)?, name)
}

macro_rules! functions {
    ($table:ident -> $result:ty { $($name:ident($($type:ty),*);)* }) => {
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($type),*) -> $result,)*
        }

        impl $table {
            /// The error is the name of a function that it lacks.
            fn of(library: Handle) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: this is the function's signature.
                    $($name: unsafe {
                        std::mem::transmute::<usize, unsafe extern "C" fn($($type),*) -> $result>(
                            look_up(library, stringify!($name)).ok_or(stringify!($name))?,
                        )
                    },)*
                })
            }
        }
    };
}

functions!(Cupti -> u32 {
    cuptiGetVersion(*mut u32);
    cuptiGetResultString(u32, *mut *const c_char);
    cuptiSubscribe(*mut Handle, Callback, *mut c_void);
    cuptiEnableCallback(u32, Handle, u32, u32);
    cuptiEnableDomain(u32, Handle, u32);
    cuptiEnableAllDomains(u32, Handle);
    cuptiGetTimestamp(*mut u64);
    cuptiGetDeviceId(Handle, *mut u32);
    cuptiGetStreamIdEx(Handle, Handle, u8, *mut u32);
    cuptiActivityRegisterCallbacks(GiveBuffer, TakeBuffer);
    cuptiActivityRegisterTimestampCallback(ReadClock);
    cuptiActivitySetAttribute(u32, *mut usize, *mut c_void);
    cuptiActivityEnable(u32);
    cuptiActivityDisable(u32);
    cuptiActivityFlushAll(u32);
    cuptiActivityGetNextRecord(*mut u8, usize, *mut *mut u8);
    cuptiActivityGetNumDroppedRecords(Handle, u32, *mut usize);
    cuptiActivityConfigureUnifiedMemoryCounter(*mut ManagedCounter, u32);
});

functions!(Driver -> i32 {
    cuDriverGetVersion(*mut c_int);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetUuid_v2(*mut [u8; 16], c_int);
    cuDeviceGetAttribute(*mut c_int, u32, c_int);
    cuDeviceTotalMem_v2(*mut usize, c_int);
    cuPointerGetAttributes(u32, *const u32, *const *mut u32, u64);
    cuStreamIsCapturing(Handle, *mut u32);
    cuStreamQuery(Handle);
});

static CUPTI: OnceLock<Cupti> = OnceLock::new();

/// Why there is no CUPTI to use.
pub enum Unusable {
    Missing,
    TooOld(PathBuf),
    /// It is that of CUDA 11.8, which gives a later runtime's commands to the wrong calls.
    MayBeTooOld(PathBuf),
    /// It has no function of this name.
    Lacks(PathBuf, &'static str),
}

impl Cupti {
    /// The one that has been chosen, if any has.
    #[inline]
    pub fn chosen() -> Option<&'static Self> {
        CUPTI.get()
    }

    /// Chooses the one that the process has loaded, or else the first of `others` that will do. One of CUDA 11
    /// does not, if the program's runtime is later.
    pub fn choose(
        runtime_major: Option<u32>,
        others: impl FnOnce() -> Vec<PathBuf>,
    ) -> Result<&'static Self, Unusable> {
        if let Some(chosen) = Self::chosen() {
            return Ok(chosen);
        }
        let mut why = Unusable::Missing;
        for path in search::loaded().map_or_else(others, |loaded| vec![loaded]) {
            let Some(library) = open(&path, 0) else { continue };
            why = match Self::of(library) {
                Ok(cupti) if cupti.version() < OLDEST_VERSION => Unusable::TooOld(path),
                Ok(cupti) if cupti.major() == Some(11) && runtime_major > Some(11) => {
                    Unusable::MayBeTooOld(path)
                }
                Ok(cupti) => return Ok(CUPTI.get_or_init(|| cupti)),
                Err(function) => Unusable::Lacks(path, function),
            };
            // SAFETY: the handle is ours, and nothing of the library is kept.
            unsafe { libc::dlclose(library.0 as _) };
        }
        Err(why)
    }

    fn version(&self) -> u32 {
        let mut version = 0;
        // SAFETY: the place is writable.
        unsafe { (self.cuptiGetVersion)(&mut version) };
        version
    }

    /// That of the CUDA that it came with.
    pub fn major(&self) -> Option<u32> {
        search::major_at(self.cuptiGetVersion as usize)
    }

    pub fn error_name(&self, result: u32) -> String {
        let mut name = std::ptr::null();
        // SAFETY: the place is writable, and CUPTI leaves it alone or puts a C string there.
        unsafe {
            (self.cuptiGetResultString)(result, &mut name);
            if name.is_null() {
                format!("error {result}")
            } else {
                CStr::from_ptr(name).to_string_lossy().into()
            }
        }
    }
}

/// The result of a call to CUPTI.
pub fn checked(result: u32) -> Result<(), u32> {
    if result == 0 { Ok(()) } else { Err(result) }
}

impl Driver {
    /// The one that the process has loaded, or why it will not do.
    pub fn loaded() -> Result<Self, String> {
        let library =
            open(Path::new("libcuda.so.1"), libc::RTLD_NOLOAD).ok_or("its driver is not libcuda.so.1")?;
        Self::of(library).map_err(|function| format!("its driver is too old, and has no {function}"))
    }

    /// The major and the minor of the newest CUDA that it runs.
    pub fn version(&self) -> (u32, u32) {
        let mut version = 0;
        // SAFETY: the place is writable, and the function needs no `cuInit`.
        unsafe { (self.cuDriverGetVersion)(&mut version) };
        (version as u32 / 1000, version as u32 % 1000 / 10)
    }
}
