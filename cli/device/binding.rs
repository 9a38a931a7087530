//! Calls into libraries that are opened at run time, so that xpuprof links no loader. None is ever closed.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use anyhow::{Result, anyhow, ensure};
use libloading::os::unix;

use super::Handle;

/// A pointer that is always null here.
pub type Unused = *const c_void;

#[derive(Clone, Copy)]
pub struct Library(Handle);

impl Library {
    pub fn open(name: &str) -> Result<Self> {
        // SAFETY: loaders and drivers are made to be opened so, and this process exists to take the risk.
        Ok(Self(unsafe { unix::Library::new(name) }?.into_raw()))
    }

    /// With links resolved, which often shows the version.
    pub fn path(&self) -> PathBuf {
        let mut map: *const [*const c_char; 2] = std::ptr::null();
        // SAFETY: this request cannot fail on an open library, and a link map's second word is its name.
        let name = unsafe {
            libc::dlinfo(self.0, libc::RTLD_DI_LINKMAP, (&raw mut map).cast());
            CStr::from_ptr((*map)[1])
        };
        let path = Path::new(OsStr::from_bytes(name.to_bytes()));
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    /// # Safety
    /// `F` is the function's type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the handle came from `into_raw` and is never closed, and the caller vouches for the type.
        unsafe {
            let library = std::mem::ManuallyDrop::new(unix::Library::from_raw(self.0));
            let found = library.get::<F>(name.as_bytes());
            found.map(|symbol| *symbol).map_err(|_| anyhow!("{} has no {name}", self.path().display()))
        }
    }
}

/// Declares `Functions`, a table of a loader's functions.
macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case)]
        #[derive(Clone, Copy)]
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl Functions {
            pub fn of(loader: &crate::device::binding::Library) -> anyhow::Result<Self> {
                // SAFETY: these are the functions' signatures.
                unsafe { Ok(Self { $($name: loader.function(stringify!($name))?,)* }) }
            }
        }
    };
}

/// Declares `Optional`, a table of functions that a loader or a driver may lack.
macro_rules! optional_functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case)]
        pub struct Optional {
            $(pub $name: Option<unsafe extern "C" fn($($parameter),*) -> $result>,)*
        }

        impl Optional {
            /// # Safety
            /// `find` gives null, or the function of that name.
            pub unsafe fn found_by(find: impl Fn(&std::ffi::CStr) -> crate::device::Handle) -> Self {
                let find = |name| find(&std::ffi::CString::new(name).expect("a name has no zero byte"));
                // SAFETY: the caller's promise, and these are the functions' signatures.
                unsafe {
                    Self {$(
                        $name: std::mem::transmute::<
                            crate::device::Handle,
                            Option<unsafe extern "C" fn($($parameter),*) -> $result>,
                        >(find(stringify!($name))),
                    )*}
                }
            }
        }
    };
}

/// Calls a function, and gives what it returns. With `?` the table is `Optional`.
macro_rules! invoke {
    ($table:expr, $name:ident($($argument:expr),*)) => {{
        let _call = crate::device::open_call::Entered::now(stringify!($name));
        ($table.$name)($($argument),*)
    }};
    ($table:expr, $name:ident?($($argument:expr),*)) => {{
        let _call = crate::device::open_call::Entered::now(stringify!($name));
        match $table.$name {
            Some(function) => Ok(function($($argument),*)),
            None => Err(crate::device::self_test::Unsupported(stringify!($name).into())),
        }
    }};
}

/// Calls a function that returns its status.
macro_rules! call {
    ($table:expr, $name:ident($($argument:expr),*)) => {
        crate::device::binding::check(
            stringify!($name),
            crate::device::binding::invoke!($table, $name($($argument),*)),
        )
    };
}

pub(crate) use {call, functions, invoke, optional_functions};

pub fn check(function: &str, status: i32) -> Result<()> {
    ensure!(status == 0, "{function} failed with {}", status_name(status));
    Ok(())
}

pub fn status_name(status: i32) -> String {
    match status {
        0 => "success".into(),
        _ => xpuprof_api::error_name(status).map_or_else(|| format!("error {status}"), str::to_owned),
    }
}

/// The handles that a listing function gives, from its room, which it turns into their count.
pub fn list(fill: impl FnOnce(&mut u32, *mut Handle) -> Result<()>) -> Result<Vec<Handle>> {
    let mut handles = vec![null_mut(); 256];
    let mut count = handles.len() as u32;
    fill(&mut count, handles.as_mut_ptr())?;
    handles.truncate(count as usize);
    handles.retain(|handle| !handle.is_null());
    Ok(handles)
}

/// A C string that a driver wrote.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}
