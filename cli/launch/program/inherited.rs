//! The signal mask, signal dispositions and closed streams that xpuprof inherited.
//!
//! xpuprof changes them for its own needs, and restores them in the program.

use std::mem::MaybeUninit;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::ptr;
use std::sync::OnceLock;

use libc::c_int;

use super::signals::SignalSet;

/// What Rust's runtime changes before `main`: it ignores SIGPIPE, and opens closed standard streams.
#[derive(Clone, Copy, Default)]
struct BeforeMain {
    ignores_sigpipe: bool,
    is_closed: [bool; 3],
}

static BEFORE_MAIN: OnceLock<BeforeMain> = OnceLock::new();

#[used]
// SAFETY: the section holds pointers to C functions, which the dynamic linker calls before `main`.
#[unsafe(link_section = ".init_array")]
static LOOK_BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn look() {
        // SAFETY: the call only asks about a descriptor.
        let is_closed = [0, 1, 2].map(|stream| unsafe { libc::fcntl(stream, libc::F_GETFD) } < 0);
        BEFORE_MAIN.get_or_init(|| BeforeMain { ignores_sigpipe: is_ignored(libc::SIGPIPE), is_closed });
    }
    look
};

pub(super) struct InheritedState {
    mask: SignalSet,
    ignores_sigchld: bool,
    before_main: BeforeMain,
}

impl InheritedState {
    /// Blocks every signal, so that none ends xpuprof and each can be passed on. Threads inherit the mask,
    /// so this has to come before the first one starts.
    pub(super) fn take_over_signals() -> Self {
        let mask = SignalSet::all().mask(libc::SIG_BLOCK);
        let ignores_sigchld = is_ignored(libc::SIGCHLD);
        // While SIGCHLD is ignored, the kernel throws the program's exit status away.
        set_ignored(libc::SIGCHLD, false);
        Self { mask, ignores_sigchld, before_main: BEFORE_MAIN.get().copied().unwrap_or_default() }
    }

    pub(super) fn restore_in(self, command: &mut Command) {
        let restore = move || {
            set_ignored(libc::SIGPIPE, self.before_main.ignores_sigpipe);
            set_ignored(libc::SIGCHLD, self.ignores_sigchld);
            for (stream, _) in (0..).zip(self.before_main.is_closed).filter(|&(_, is_closed)| is_closed) {
                // SAFETY: it is the runtime's /dev/null, which the child does not use before `exec`.
                unsafe { libc::close(stream) };
            }
            self.mask.mask(libc::SIG_SETMASK);
            Ok(())
        };
        // SAFETY: `restore` allocates nothing and makes only async-signal-safe calls.
        unsafe { command.pre_exec(restore) };
    }
}

fn is_ignored(signal: c_int) -> bool {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action the call only fills `action`, for which zeroes are valid too.
    unsafe {
        libc::sigaction(signal, ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}

fn set_ignored(signal: c_int, ignored: bool) {
    // SAFETY: neither disposition runs any code.
    unsafe { libc::signal(signal, if ignored { libc::SIG_IGN } else { libc::SIG_DFL }) };
}
