//! Finds the libc function that a hook of ours stands in front of.

use std::ffi::CStr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The next definition of a name after ours, looked up once.
pub struct Next {
    name: &'static CStr,
    /// Relaxed: every thread that finds it unset works out the same address.
    address: AtomicUsize,
}

impl Next {
    pub const fn new(name: &'static CStr) -> Self {
        Self { name, address: AtomicUsize::new(0) }
    }

    /// Zero if this libc has none.
    pub fn address(&self) -> usize {
        if self.address.load(Relaxed) == 0 {
            self.address.store(self.look_up(), Relaxed);
        }
        self.address.load(Relaxed)
    }

    fn look_up(&self) -> usize {
        let name = self.name.as_ptr();
        // SAFETY: the names are C strings. A failed lookup's message is not left for the program to find.
        unsafe {
            let mut found = libc::dlsym(libc::RTLD_NEXT, name);
            // Before glibc 2.36 that is the oldest version, and the old `posix_spawn` hands a file that
            // it cannot run to the shell.
            let version = |version: &CStr| libc::dlvsym(libc::RTLD_NEXT, name, version.as_ptr());
            if self.name.to_bytes().starts_with(b"posix_spawn") && found == version(c"GLIBC_2.2.5") {
                found = version(c"GLIBC_2.15");
            }
            libc::dlerror();
            found as usize
        }
    }
}

/// Makes redhook look up the functions behind its hooks now. It would panic on one that has no next definition, as when
/// libc is preloaded before us. That earlier definition hides our hook, which is then never called.
macro_rules! look_up_real {
    ($($hook:ident $name:literal),*) => {$(
        if $crate::sys::next::Next::new($name).address() != 0 {
            redhook::real!($hook);
        }
    )*};
}
pub(crate) use look_up_real;
