//! This process's link to the CLI: the settings that it was given, the shared memory that it hands over, and each
//! thread's writer into that memory.

pub mod gate;
pub mod handover;
pub mod link;
pub mod process;
pub mod state;
pub mod writer;

use std::sync::OnceLock;

use xpuprof_wire::Settings;

use self::state::States;

struct Setup {
    settings: Settings,
    new_states: fn(&Settings) -> States,
}

static SETUP: OnceLock<Setup> = OnceLock::new();

/// Comes before any wrapper or callback is handed out. Each process, a forked one too, calls `new_states` as it
/// attaches.
pub fn install(settings: Settings, new_states: fn(&Settings) -> States) {
    let _ = SETUP.set(Setup { settings, new_states });
}

/// What the CLI asked for; `None` if there is no CLI.
pub fn settings() -> Option<&'static Settings> {
    SETUP.get().map(|setup| &setup.settings)
}
