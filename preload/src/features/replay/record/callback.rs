//! The program's callbacks. Each run of one is a stream of its own, since drivers run them on any thread.

use xpuprof_api::plan::CallbackForm;
use xpuprof_replay_wire::entry::{CallId, Callback, StreamId};

use super::guarded;
use super::recorder::OpenCall;
use crate::features::replay::identity::CallStream;
use crate::intercept::arguments::Arguments;
use crate::intercept::scope::CallScope;
use crate::sys::probe::Probe;
use crate::sys::raw::array;
use crate::sys::sanitizers::Root;
use crate::sys::sync::lock;
use crate::sys::thread::tid;
use crate::transport::process::Process;

const MAX_MESSAGE: usize = 64 << 10;

/// What the program gave. The trampoline gets this for its own pointer.
#[derive(Clone, Copy)]
struct Registration {
    call: CallId,
    form: CallbackForm,
    function: usize,
    user_data: u64,
    process: *const Process,
}

/// Puts a trampoline for the call's callback, if it has one.
pub fn wrap(arguments: Arguments, open: &OpenCall) {
    let Some((at, form)) = arguments.roles().callback.filter(|&(at, _)| arguments.word(at) != 0) else {
        return;
    };
    let trampoline = match form.arguments() {
        0 => trampoline::<0> as *const (),
        1 => trampoline::<1> as _,
        2 => trampoline::<2> as _,
        _ => trampoline::<3> as _,
    };
    let registration = Registration {
        call: open.call,
        form,
        function: arguments.word(at),
        user_data: arguments.word(at + 8) as u64,
        process: Process::current().map_or(std::ptr::null(), std::ptr::from_ref),
    };
    let boxed = Box::new((registration, Root::new(registration.user_data as _)));
    // Only now, since the allocation may unwind.
    arguments.replace(at, trampoline as usize);
    arguments.replace(at + 8, Box::into_raw(boxed) as usize);
}

/// Stands for a callback that takes `BEFORE` words and then the program's pointer. Registers that the driver has
/// not set are only passed on.
unsafe extern "C-unwind" fn trampoline<const BEFORE: usize>(a: u64, b: u64, c: u64, d: u64) {
    let mut words = [a, b, c, d];
    // SAFETY: `wrap` made the box, from a function of this form.
    let (registration, function) = unsafe {
        let boxed = words[BEFORE] as *mut (Registration, Root);
        let registration = if (*boxed).0.form.runs_once() { Box::from_raw(boxed).0 } else { (*boxed).0 };
        (
            registration,
            std::mem::transmute::<usize, unsafe extern "C-unwind" fn(u64, u64, u64, u64)>(
                registration.function,
            ),
        )
    };
    words[BEFORE] = registration.user_data;
    // SAFETY: the driver's arguments, with the program's own pointer.
    let run = || CallScope::call_back(|| unsafe { function(words[0], words[1], words[2], words[3]) });

    let Some(process) = Process::current().filter(|&process| std::ptr::eq(process, registration.process))
    else {
        return run();
    };
    let begin = || {
        let (mut arguments, mut text, mut ended) = (words[..BEFORE].to_vec(), Vec::new(), true);
        match registration.form {
            CallbackForm::Status => {
                arguments[1] = i64::from(b as i32) as u64;
                // A status is zero once the command is complete, and negative if it has failed.
                ended = b as i32 <= 0;
            }
            CallbackForm::Message => text = Probe::new().read_text(a as usize, MAX_MESSAGE).into(),
            CallbackForm::Pointers => {
                // SAFETY: the driver gives that many pointers.
                _ = arguments.splice(1.., unsafe { array(c as *const u64, b as u32) }.iter().copied())
            }
            CallbackForm::Bare | CallbackForm::Object | CallbackForm::Built => {}
        }
        let (within, registration) = (CallStream::with(|current| current.call.get()), registration.call);
        let callback =
            Callback { stream: StreamId(0), tid: tid(), registration, within, arguments, text, needs: None };
        Some(lock(&process.features().replay.recorder).begin_callback(process, callback, ended))
    };
    let Some(stream) = guarded(process, begin) else { return run() };
    CallStream::as_callback(stream, run);
    guarded(process, || {
        Process::current().map(|_| lock(&process.features().replay.recorder).end_callback(process, stream))
    });
}
