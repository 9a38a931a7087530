//! The ways into the process, and all that runs in one that makes no GPU call.

mod dlsym;
mod exec;
mod libraries;
mod next;
mod shell;

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;

use xpuprof_wire::{Bystander, Greeting, Role, Settings};

pub use libraries::{library_exports, library_of, pin_library, symbol_at, while_writable};
pub use next::Next;

use crate::process::Process;
use crate::{annotations, link, replay};

/// What the CLI asked for; `None` if there is no CLI. It is read at load, before the program can change
/// its environment, or earlier if another library's constructor needs it.
pub fn settings() -> Option<&'static Settings> {
    static SETTINGS: OnceLock<Option<Settings>> = OnceLock::new();
    let read = || Settings::parse(&std::env::var(Settings::VARIABLE).ok()?).inspect(crate::watch::prepare);
    SETTINGS.get_or_init(read).as_ref()
}

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = {
    extern "C" fn at_load() {
        exec::prepare(settings());
    }
    at_load
};

#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn at_exit() {
        if replay::role() != Role::Profile {
            replay::at_exit();
        } else if let Some(settings) =
            settings().filter(|_| Process::current().is_none() || annotations::are_in_use())
        {
            for library in bystanders() {
                let _ = link::uncancelled(|| link::send(settings, Greeting::Bystander(library), None));
            }
        }
    }
    at_exit
};

/// The loaded libraries that may explain why no call was seen.
fn bystanders() -> Vec<Bystander> {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the loader passes an object with a name, and the vector below.
        let (path, found) =
            unsafe { (CStr::from_ptr((*object).dlpi_name), &mut *found.cast::<Vec<Bystander>>()) };
        let file = path.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let known = Bystander::ALL.iter().find(|(_, name)| file.starts_with(name.as_bytes()));
        found.extend(known.map(|(library, _)| library));
        0
    }
    let mut found = Vec::new();
    // SAFETY: `visit` takes its last argument for what it is.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    found
}
