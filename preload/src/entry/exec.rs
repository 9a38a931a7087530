//! Follows a program that starts another with an environment of its own making.
//!
//! These hooks run after `vfork` and in signal handlers. They allocate nothing, take no lock and cannot
//! panic, and the real functions are looked up at load.

use std::arch::naked_asm;
use std::ffi::{CStr, CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use libc::{pid_t, posix_spawn_file_actions_t as Actions, posix_spawnattr_t as Attributes};
use redhook::{hook, real};
use xpuprof_wire::Settings;

type List = *const *const c_char;

const PRELOAD: &[u8] = b"LD_PRELOAD=";
/// An environment with more entries, or a longer `LD_PRELOAD`, is passed on as it is.
const MAX_ENTRIES: usize = 1024;
const MAX_PRELOAD: usize = 4096;

/// What a child's environment needs.
struct Needs {
    library: &'static CStr,
    /// A whole entry.
    settings: CString,
}

static NEEDS: OnceLock<Needs> = OnceLock::new();

unsafe extern "C" {
    static mut environ: List;
}

pub fn prepare(settings: Option<&Settings>) {
    let _ = (real!(execve), real!(execvpe), real!(fexecve), real!(posix_spawn), real!(posix_spawnp));
    let library = super::library_of(&raw const NEEDS as usize);
    let settings =
        settings.and_then(|settings| CString::new(format!("{}={settings}", Settings::VARIABLE)).ok());
    if let Some(((library, _), settings)) = library.zip(settings) {
        let _ = NEEDS.set(Needs { library, settings });
    }
}

/// # Safety
/// `list` is null, or C strings followed by a null.
unsafe fn entries<'a>(list: List) -> impl Iterator<Item = &'a CStr> {
    // SAFETY: the caller's promise; nothing past the null is read.
    (0..).map_while(move |index| unsafe {
        list.as_ref().and_then(|_| (*list.add(index)).as_ref()).map(|entry| CStr::from_ptr(entry))
    })
}

/// Calls `start` with `environment`, to which what the library needs is added if it is missing. Settings
/// that are there stay: they may be those of another xpuprof inside this one.
///
/// # Safety
/// As for [`entries`].
unsafe fn followed(environment: List, start: impl FnOnce(List) -> c_int) -> c_int {
    let Some(needs) = NEEDS.get() else { return start(environment) };
    // SAFETY: the caller's promise.
    let all = || unsafe { entries(environment) }.map(CStr::to_bytes);
    let has_settings = all().any(|entry| {
        entry.strip_prefix(Settings::VARIABLE.as_bytes()).is_some_and(|rest| rest.starts_with(b"="))
    });
    let preloads = all().filter_map(|entry| entry.strip_prefix(PRELOAD)).last().unwrap_or_default();
    let has_library =
        preloads.split(|byte| b": /".contains(byte)).any(|part| part.starts_with(b"libxpuprof"));
    if has_settings && has_library {
        return start(environment);
    }
    let library = if has_library { &[] } else { needs.library.to_bytes() };
    let separator: &[u8] = if preloads.is_empty() || has_library { b"" } else { b":" };
    let settings = (!has_settings).then_some(needs.settings.as_c_str());
    // SAFETY: the caller's promise.
    unsafe { start_with(environment, [PRELOAD, preloads, separator, library, b"\0"], settings, start) }
}

/// Apart from [`followed`], so that only those who need the stack space take it.
#[inline(never)]
unsafe fn start_with(
    environment: List,
    preload: [&[u8]; 5],
    settings: Option<&CStr>,
    start: impl FnOnce(List) -> c_int,
) -> c_int {
    /// Returns whether all of `items` fitted.
    fn fill<T>(buffer: &mut [MaybeUninit<T>], mut items: impl Iterator<Item = T>) -> bool {
        buffer.iter_mut().zip(&mut items).for_each(|(slot, item)| _ = slot.write(item));
        items.next().is_none()
    }
    let (mut text, mut list) = ([MaybeUninit::uninit(); MAX_PRELOAD], [MaybeUninit::uninit(); MAX_ENTRIES]);
    let text_fits = fill(&mut text, preload.into_iter().flatten().copied());
    // SAFETY: the caller's promise.
    let kept = unsafe { entries(environment) }.filter(|entry| !entry.to_bytes().starts_with(PRELOAD));
    let entries = kept.chain(settings).map(CStr::as_ptr).chain([text.as_ptr().cast(), std::ptr::null()]);
    start(if text_fits && fill(&mut list, entries) { list.as_ptr().cast() } else { environment })
}

/// Hooks functions whose last parameter is the environment.
macro_rules! follow {
    ($($name:ident($($param:ident: $type:ty),*) => $hook:ident;)*) => {$(
        hook! {
            unsafe fn $name($($param: $type,)* environment: List) -> c_int => $hook {
                // SAFETY: the caller's arguments, and an environment that is as good as its own.
                unsafe { followed(environment, |environment| real!($name)($($param,)* environment)) }
            }
        }
    )*};
}

follow! {
    execve(path: *const c_char, args: List) => followed_execve;
    execvpe(file: *const c_char, args: List) => followed_execvpe;
    fexecve(file: c_int, args: List) => followed_fexecve;
    posix_spawn(pid: *mut pid_t, path: *const c_char, actions: *const Actions, attributes: *const Attributes, args: List) => followed_spawn;
    posix_spawnp(pid: *mut pid_t, file: *const c_char, actions: *const Actions, attributes: *const Attributes, args: List) => followed_spawnp;
}

// glibc's other forms reach `execve` with no symbol lookup, so each is restated here.

#[unsafe(no_mangle)]
unsafe extern "C" fn execv(path: *const c_char, args: List) -> c_int {
    // SAFETY: the caller's arguments, and the process's environment.
    unsafe { followed_execve(path, args, environ) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn execvp(file: *const c_char, args: List) -> c_int {
    // SAFETY: as above.
    unsafe { followed_execvpe(file, args, environ) }
}

unsafe extern "C" fn listed_execle(path: *const c_char, args: List) -> c_int {
    // SAFETY: the environment follows the null that ends the arguments.
    unsafe { followed_execve(path, args, *args.add(entries(args).count() + 1).cast()) }
}

/// Rust cannot define a variadic function. Each stub lays the arguments that came in registers just
/// below those that came on the stack, which makes them all one array.
macro_rules! variadic {
    ($($name:ident => $listed:ident;)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() -> c_int {
            #[cfg(target_arch = "x86_64")]
            naked_asm!(
                "endbr64", "pop r11", "push r9", "push r8", "push rcx", "push rdx", "push rsi", "mov rsi, rsp",
                "push r11", "call {listed}", "pop r11", "add rsp, 40", "push r11", "ret",
                listed = sym $listed,
            );
            #[cfg(target_arch = "aarch64")]
            naked_asm!(
                "hint 34", "stp x29, x30, [sp, -80]!", "stp x0, x1, [sp, 16]", "stp x2, x3, [sp, 32]",
                "stp x4, x5, [sp, 48]", "stp x6, x7, [sp, 64]", "add x1, sp, 24", "bl {listed}",
                "ldp x29, x30, [sp], 80", "ret",
                listed = sym $listed,
            );
        }
    )*};
}

variadic! {
    execl => execv;
    execlp => execvp;
    execle => listed_execle;
}
