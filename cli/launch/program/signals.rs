//! Sets of signals, and taking blocked signals one at a time. xpuprof installs no handler.

use std::mem::MaybeUninit;
use std::time::Duration;
use std::{io, iter, ptr};

use libc::{c_int, pid_t};

/// The signals of job control that stop a process and can be caught.
pub const STOPS: [c_int; 3] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

#[derive(Clone, Copy)]
pub struct SignalSet(libc::sigset_t);

/// A signal that was taken.
pub struct Received {
    pub number: c_int,
    /// The process that sent it, unless the kernel did.
    pub sender: Option<pid_t>,
    /// What `sigqueue` attached to it.
    value: Option<usize>,
}

impl SignalSet {
    pub fn all() -> Self {
        let mut set = Self::of(&[]);
        // SAFETY: the pointer is to a live set.
        unsafe { libc::sigfillset(&mut set.0) };
        set
    }

    pub fn of(signals: &[c_int]) -> Self {
        // SAFETY: a set is a plain bit mask, which is empty when zeroed.
        let mut set = unsafe { MaybeUninit::zeroed().assume_init() };
        for &signal in signals {
            // SAFETY: the pointer is to a live set, and a bad number is only an error.
            unsafe { libc::sigaddset(&mut set, signal) };
        }
        Self(set)
    }

    pub fn pending() -> Self {
        let mut set = Self::of(&[]);
        // SAFETY: the pointer is to a live set.
        unsafe { libc::sigpending(&mut set.0) };
        set
    }

    pub fn contains(&self, signal: c_int) -> bool {
        // SAFETY: the pointer is to a live set.
        unsafe { libc::sigismember(&self.0, signal) == 1 }
    }

    /// Changes this thread's mask as `how` says, and returns the mask as it was. Safe after `fork`.
    pub fn mask(&self, how: c_int) -> Self {
        let mut before = Self::of(&[]);
        // SAFETY: both pointers are to live sets.
        unsafe { libc::pthread_sigmask(how, &self.0, &mut before.0) };
        before
    }

    /// Takes a pending signal of this set, waiting at most `limit` for one, or for ever without it.
    pub fn take(&self, limit: Option<Duration>) -> Option<Received> {
        let timeout = limit
            .map(|time| libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos() as _ });
        let timeout = timeout.as_ref().map_or(ptr::null(), ptr::from_ref);
        let mut info = MaybeUninit::zeroed();
        // SAFETY: the set and `info` are live, and the timeout is live or null.
        while unsafe { libc::sigtimedwait(&self.0, info.as_mut_ptr(), timeout) } < 0 {
            if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return None;
            }
        }
        // SAFETY: the call succeeded, so it filled `info`.
        Some(Received::from(unsafe { info.assume_init() }))
    }

    /// Returns whether there was any to discard.
    pub fn discard_pending(&self) -> bool {
        iter::from_fn(|| self.take(Some(Duration::ZERO))).count() > 0
    }
}

impl From<libc::siginfo_t> for Received {
    fn from(info: libc::siginfo_t) -> Self {
        let from_process = [libc::SI_USER, libc::SI_QUEUE, libc::SI_TKILL].contains(&info.si_code);
        Self {
            number: info.si_signo,
            // SAFETY: these codes come with a pid.
            sender: from_process.then(|| unsafe { info.si_pid() }),
            // SAFETY: this code comes with a value.
            value: (info.si_code == libc::SI_QUEUE).then(|| unsafe { info.si_value() }.sival_ptr as usize),
        }
    }
}

impl Received {
    /// Sends it on, with its value if it has one. A negative `target` is a process group.
    pub fn send_to(&self, target: pid_t) {
        // SAFETY: neither call touches our memory.
        unsafe {
            match self.value.filter(|_| target > 0) {
                Some(value) => libc::sigqueue(target, self.number, libc::sigval { sival_ptr: value as _ }),
                None => libc::kill(target, self.number),
            };
        }
    }
}
