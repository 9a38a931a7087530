//! The ways into the process, and all that runs in one that makes no GPU call.

mod dlsym;
mod exec;
pub mod forks;
mod isolated;
mod libraries;
mod next;
mod shell;
mod symbols;

use std::ffi::CStr;
use std::sync::OnceLock;

use xpuprof_wire::{Greeting, KnownLibrary, Role, Settings};

pub use libraries::{find_object, library_exports, library_of, pin_library, segment_at, symbol_at};
pub use next::Next;

use crate::heap::guarded;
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
        isolated::rebind_new_objects();
        if replay::role() != Role::Profile {
            replay::at_exit();
        } else if let Some(settings) =
            settings().filter(|_| Process::current().is_none() || annotations::are_in_use())
        {
            let tell = |library| _ = link::send(settings, Greeting::Loaded(library));
            guarded(|| bystanders().into_iter().for_each(tell));
        }
    }
    at_exit
};

/// The loaded libraries that may explain why no call was seen.
fn bystanders() -> Vec<KnownLibrary> {
    let mut found = Vec::new();
    find_object(|object| {
        // SAFETY: every object has a name.
        let path = unsafe { CStr::from_ptr(object.dlpi_name) };
        let file = path.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let known = KnownLibrary::ALL.iter().find(|(_, name)| file.starts_with(name.as_bytes()));
        found.extend(known.map(|(library, _)| library));
        None::<()>
    });
    found
}
