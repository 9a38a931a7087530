//! What `--log-calls`, `--serialize` and `--check-transfers` do around a call, and the way to [`replay`]. It wraps
//! the wrapper, so it sees the program's own arguments and results, and none of ours.
//!
//! One function serves every row, by interpreting the row's plan. Without those options, all that a wrapper
//! does for this module is to test [`is_on`].

mod arguments;
mod block;
mod capture;
mod probe;
mod signature;
mod turn;
pub mod valgrind;

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use arguments::Arguments;
pub(crate) use arguments::by_row;
pub use block::{Held, patience};
pub use capture::Capture;
pub use probe::Probe;
use xpuprof_api::Class;
use xpuprof_wire::record::{Record, Waited};
use xpuprof_wire::{Layers, Role, Settings};

use crate::driver::Driver;
use crate::scope::Scope;
use crate::{level_zero, opencl, replay, transfers};

/// Relaxed: it is set along with the settings, before any wrapper is handed out.
static ON: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The wrapper is about to be entered a second time, by [`call`].
    static REPEATING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub struct State {
    pub turns: turn::Turns,
    pub held: Held,
    pub sizes: signature::Sizes,
}

pub fn prepare(settings: &Settings) {
    ON.store(settings.layers.is_on() || settings.role != Role::Profile, Relaxed);
    replay::prepare(settings);
}

#[inline(always)]
pub fn is_on() -> bool {
    ON.load(Relaxed)
}

/// Calls a row's wrapper with the struct of arguments at the address, and gives the result as a word.
pub type Wrapper = unsafe fn(*const u8, &'static Driver) -> u64;

/// Makes the call through `wrapper`, and returns its result. `None` if the caller is to make it as usual.
///
/// # Safety
/// `arguments` is a writable copy of the program's, in the struct of the row `function`, as is `wrapper`.
#[cold]
#[inline(never)]
pub unsafe fn call(
    function: u16,
    arguments: *mut u8,
    driver: &'static Driver,
    wrapper: Wrapper,
) -> Option<u64> {
    if REPEATING.replace(false) {
        return None;
    }
    if replay::role() != Role::Profile {
        // SAFETY: the caller's promise.
        return unsafe {
            replay::call(Arguments::new(function, arguments), driver, &mut || {
                REPEATING.set(true);
                wrapper(arguments, driver)
            })
        };
    }
    let scope = Scope::enter(driver).filter(Scope::is_open)?;
    // SAFETY: the caller's promise.
    let arguments = unsafe { Arguments::new(function, arguments) };
    let (process, roles) = (scope.process(), arguments.roles());
    let Layers { lock, block, check_transfers, ref logged } = process.settings.layers;
    let shown = logged.get(usize::from(function)) == Some(&true) && scope.capturing();
    let sizes = Some(&process.watch.sizes).filter(|_| !logged.is_empty());
    // The CLI names objects as they are made, whether or not it shows that.
    let logged = shown || (!logged.is_empty() && roles.gives_handles);
    let entered = scope.outlet.clock.now_ordered();
    let (mut code, mut event, mut build_log) = (i32::MAX, 0, 0);

    let (turn, mut copy, check) = scope.contain(|| {
        if opencl::is_the_loaders(function) {
            return None;
        }
        sizes.inspect(|sizes| sizes.forget(arguments));
        let mut copy = logged.then(|| capture::Capture::before(arguments, &process.watch.sizes));
        if let Some(copy) = &mut copy {
            scope.outlet.publish_with(entered, Record::Enter { function, shown }, &copy.take());
        }
        let waits = roles.class == Class::Sync || roles.blocking.is_some_and(|at| arguments.count(at) != 0);
        let turn = (lock && !waits).then(|| process.watch.turns.take(&scope, roles.class)).flatten();
        if block && arguments.is_level_zero() {
            level_zero::debug::release_if_idle(&scope, arguments);
        }
        Some((turn, copy, check_transfers.then(|| transfers::before(&scope, arguments)).flatten()))
    })??;
    // Where the program wants no answer, we may.
    let status = roles.status.map(|at| arguments.replace(at, &raw mut code as usize));
    let blocks = block && roles.class == Class::Submit && !arguments.is_level_zero();
    let own_event = roles.event.is_some_and(|at| blocks && arguments.offer(at, &raw mut event));
    let own_log = level_zero::debug::place_for_build_log(function)
        .is_some_and(|at| shown && arguments.offer(at, &raw mut build_log));

    let (outlet, begin) = (scope.outlet, scope.outlet.clock.now());
    drop(scope);
    REPEATING.set(true);
    // SAFETY: the caller's promise. What we have put among the arguments outlives the call.
    let output = unsafe { wrapper(arguments.address(), driver) };
    let end = outlet.clock.now();
    if let Some(wanted) = status.filter(|&wanted| wanted != 0 && code != i32::MAX) {
        // SAFETY: it is where the program asked for the code.
        unsafe { *(wanted as *mut i32) = code };
    }

    // In a child that a callback has forked, the call is still the parent's to tell of.
    let Some(scope) = Scope::enter(driver).filter(|scope| std::ptr::eq(scope.outlet, outlet)) else {
        std::mem::forget(turn);
        return Some(output);
    };
    scope.contain(|| {
        let result = if roles.returns_code {
            output as i32
        } else if code == i32::MAX {
            0
        } else {
            code
        };
        let results = copy.as_mut().filter(|_| result == 0).map(|copy| {
            roles.query.map(|query| copy.narrow(query, arguments));
            copy.after()
        });
        if let Some(sizes) = sizes.filter(|_| result == 0) {
            // SAFETY: the driver has accepted the call.
            unsafe { sizes.learn(arguments) };
        }
        if roles.class == Class::Build && shown {
            let text = match arguments.is_level_zero() {
                true => level_zero::debug::build_log(&scope, arguments, result, own_log),
                false => opencl::debug::build_log(&scope, arguments, result, output),
            };
            if !text.is_empty() {
                scope.outlet.define(Record::BuildLog { entered }, &text);
            }
        }
        if check_transfers && result == 0 {
            // SAFETY: the driver has accepted the call.
            unsafe { transfers::after(&scope, arguments, check, output) };
        }
        drop(turn);
        let waited = match block && result == 0 {
            true => block::wait(&scope, arguments, entered, own_event),
            false => Waited::No,
        };
        if logged || waited != Waited::No {
            let leave = Record::Leave { entered, begin, end, result, output, waited };
            scope.outlet.publish_with(scope.outlet.clock.now(), leave, &results.unwrap_or_default());
        }
    });
    Some(output)
}

/// What a function returns, as a word.
pub trait Word {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

macro_rules! words {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl Word for $type {
            #[inline(always)]
            fn to_word(self) -> u64 {
                $to(self)
            }

            #[inline(always)]
            fn from_word(word: u64) -> Self {
                $from(word)
            }
        }
    )*};
}

words! {
    (): |()| 0, |_| ();
    i32: |code| code as u64, |word| word as i32;
    *mut std::ffi::c_void: |pointer| pointer as u64, |word| word as Self;
    xpuprof_api::Handle: Self::key, |word| Self(word as usize);
}
