//! The calling thread's Python stack, read without the GIL.
//!
//! A thread that is in a GPU call cannot change its own frames, and they keep their code alive. Each call walks them
//! for a [`RecentKey`]. If that is not known, it walks them for a [`Fingerprint`]. Only for one that is new are any
//! names read.

mod autograd;
mod exit;
mod fingerprint;
mod freed_code;
mod interpreter;
mod memory;
mod names;
mod recent;

use std::cell::Cell;
use std::iter::repeat;
use std::ptr::from_ref;
use std::sync::Mutex;

use xpuprof_wire::python::{Frame, Layout, Memory, RemoteMemory};
use xpuprof_wire::record::{PythonThread, Record};

use self::autograd::{Lenders, Loan};
use self::exit::{ExitGate, Pass};
pub use self::fingerprint::{ByFingerprint, Fingerprint};
use self::interpreter::Interpreter;
pub use self::interpreter::look_again;
use self::memory::LiveMemory;
use self::names::FrameHandles;
use self::recent::RecentKey;
use crate::sys::sync::lock;
use crate::sys::thread::tid;
use crate::transport::writer::ThreadWriter;

/// What is kept for one process.
#[derive(Default)]
pub struct State {
    gate: ExitGate,
    frames: Mutex<FrameHandles>,
    lenders: Mutex<Lenders>,
}

#[derive(Clone, Copy, PartialEq)]
enum ThreadKind {
    Main,
    Autograd,
    Other,
}

#[derive(Clone, Copy)]
struct Thread {
    /// The rest holds while the thread has this writer. In a forked child it has another.
    writer: *const ThreadWriter,
    kind: ThreadKind,
    /// The address and the id of the thread state that the CLI knows of.
    told: (usize, usize),
}

thread_local! {
    static THREAD: Cell<Thread> =
        const { Cell::new(Thread { writer: std::ptr::null(), kind: ThreadKind::Other, told: (0, 0) }) };
}

impl Thread {
    #[inline]
    fn current(writer: &ThreadWriter) -> Self {
        Some(THREAD.get())
            .filter(|thread| thread.writer == from_ref(writer))
            .unwrap_or_else(|| Self::meet(writer))
    }

    #[cold]
    fn meet(writer: &ThreadWriter) -> Self {
        let mut name = [0; 16];
        // SAFETY: a thread's name takes at most 16 bytes.
        unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) };
        let kind = match () {
            () if tid() == std::process::id() => ThreadKind::Main,
            () if name.starts_with(autograd::THREAD_NAME) => ThreadKind::Autograd,
            () => ThreadKind::Other,
        };
        THREAD.set(Self { writer, kind, told: (0, 0) });
        THREAD.get()
    }

    /// Lets the CLI sample the thread.
    #[cold]
    fn tell(self, writer: &ThreadWriter, interpreter: &Interpreter, (state, id): (usize, usize)) {
        let thread = PythonThread {
            layout: interpreter.layout_number,
            code_type: interpreter.code_type as u64,
            code_salts: freed_code::SALTS.as_ptr() as u64,
            state: state as u64,
            id: id as u64,
        };
        if self.kind == ThreadKind::Autograd || writer.define(Record::PythonThread { thread }, &[]) {
            THREAD.set(Self { told: (state, id), ..self });
        }
    }
}

/// The calling thread's Python frames, and those that it has borrowed. They stay readable while this lives.
pub struct PythonStack {
    pub key: RecentKey,
    interpreter: &'static Interpreter,
    /// Zero for a thread that has only borrowed frames.
    state: usize,
    loan: Option<Loan>,
    _pass: Pass,
}

/// A frame of which the CLI has been told.
pub struct NamedFrame {
    pub handle: u64,
    /// An address in the native frame that runs it; `usize::MAX` if it is outside all of this thread's.
    pub native_place: usize,
}

impl PythonStack {
    /// `None` if the thread has none that can be read.
    #[inline(always)]
    pub fn here(writer: &ThreadWriter) -> Option<Self> {
        let (interpreter, thread) = (Interpreter::get(writer)?, Thread::current(writer));
        let python = &writer.process.features().python;
        let pass = python.gate.enter(interpreter, thread.kind == ThreadKind::Main)?;
        let mut state = (interpreter.this_thread_state)();
        let no_frames = RecentKey::of_no_frames(writer);
        let mut key = no_frames;
        if state != 0 && interpreter.fits(writer, state) {
            pass.ensure_gate_will_shut();
            // SAFETY: the state is this thread's, and the pass keeps it.
            let (memory, layout) = (&mut unsafe { LiveMemory::new() }, interpreter.layout);
            let identity = (state, memory.word(state, layout.thread.id)?);
            if thread.told != identity {
                thread.tell(writer, interpreter, identity);
            }
            // SAFETY: as above.
            key = unsafe { fold_frames(layout, state, key, RecentKey::with) }?;
        } else {
            state = 0;
        }
        let loan = if thread.kind == ThreadKind::Autograd {
            autograd::renewed(writer, interpreter.layout).or_else(|| borrow(writer, interpreter, state))
        } else {
            None
        };
        if let Some(loan) = loan {
            pass.ensure_gate_will_shut();
            key = key.under(loan.fingerprint);
        }
        (key != no_frames).then_some(Self { key, interpreter, state, loan, _pass: pass })
    }

    pub fn fingerprint(&self) -> Fingerprint {
        // SAFETY: the state is this thread's, and the pass keeps it.
        let fold = || unsafe {
            fold_frames(self.interpreter.layout, self.state, Fingerprint::NO_FRAMES, Fingerprint::with)
        };
        let own = (self.state != 0).then(fold).flatten().unwrap_or(Fingerprint::NO_FRAMES);
        self.loan.map_or(own, |loan| own.under(loan.fingerprint))
    }

    /// Innermost first, and with native places if `is_placed`. `None` if they could not be read, or the CLI could not
    /// be told.
    pub fn frames(&self, writer: &ThreadWriter, is_placed: bool) -> Option<Vec<NamedFrame>> {
        let (interpreter, python) = (self.interpreter, &writer.process.features().python);
        let (mut handles, mut named) = (lock(&python.frames), Vec::with_capacity(64));
        if self.state != 0 {
            // SAFETY: the state is this thread's, and the pass keeps it.
            let (memory, layout) = (&mut unsafe { LiveMemory::new() }, interpreter.layout);
            let frames = layout.frames(memory, self.state)?;
            let places =
                if is_placed { layout.native_places(memory, self.state, &frames)? } else { Vec::new() };
            for (frame, native_place) in frames.iter().zip(places.into_iter().chain(repeat(usize::MAX))) {
                named.push(NamedFrame {
                    handle: handles.of(writer, interpreter, memory, frame, || true)?,
                    native_place,
                });
            }
        }
        if let Some(loan) = self.loan {
            let memory = &mut RemoteMemory::new(std::process::id());
            let lent = || lock(&python.lenders).frames_of(interpreter, loan);
            for frame in &lent()? {
                let handle = handles.of(writer, interpreter, memory, frame, || lent().is_some())?;
                named.push(NamedFrame { handle, native_place: usize::MAX });
            }
            // The handles are these frames' if the lender has not moved meanwhile.
            lent()?;
        }
        named.retain(|frame| frame.handle != 0);
        Some(named)
    }
}

/// The loop that every call runs. It reads nothing but the frames, and so cannot tell the shims among them.
///
/// # Safety
/// `state` is the calling thread's, and the layout fits.
#[inline(never)]
unsafe fn fold_frames<T>(
    layout: &Layout,
    state: usize,
    mut hash: T,
    with: impl Fn(T, &Frame) -> T,
) -> Option<T> {
    // SAFETY: the caller's promise.
    let memory = &mut unsafe { LiveMemory::new() };
    let mut next = layout.top_frame(memory, state)?;
    while next != 0 {
        let (frame, previous) = layout.frame_at(memory, next)?;
        (hash, next) = (with(hash, &frame), previous);
    }
    Some(hash)
}

#[cold]
fn borrow(writer: &ThreadWriter, interpreter: &Interpreter, own_state: usize) -> Option<Loan> {
    lock(&writer.process.features().python.lenders).borrow(writer, interpreter, own_state)
}
